"""The step: find contacts, solve for the velocities, move."""

import math

from castle_sim.physics.solver import rigid, tuning
from castle_sim.physics.solver.air.impulses import apply_air, follow_bodies, remember_air
from castle_sim.physics.solver.air.survey import note_time, survey
from castle_sim.physics.solver.broad_phase import find_pairs, note_swept
from castle_sim.physics.solver.compiling import entry_point, inline, kernel
from castle_sim.physics.solver.forces import remember_forces
from castle_sim.physics.solver.newton import has_converged, solve
from castle_sim.physics.solver.pacing import (
    choose_step,
    is_calm,
    keeps_stride,
    support_during,
    waits_for_python,
)
from castle_sim.physics.solver.records import Array, Record
from castle_sim.physics.solver.state import (
    BLOCKS_FULL,
    CONTACTS_FULL,
    DIVERGED,
    DONE,
    GROUND,
    PAIRS_FULL,
    PAUSED,
    State,
)
from castle_sim.physics.solver.vectors import Vec, add_scaled, put, put_row, row, scale, sub, vec

UNCHANGED, TOO_LONG = -1, -2
# The steps to take, from the first to before the second, and how far into a window step 0 is.
Span = tuple[int, int, int]


@inline
def _is_outrun(slack: float, distance: float, retry: bool) -> bool:
    """Whether a list is too short for this step: by a safe margin beforehand, in fact afterwards."""
    if retry:
        return distance > slack + tuning.MARGIN_OVERRUN
    return tuning.MARGIN_FACTOR * distance + tuning.MARGIN_FLOOR > slack


@inline
def _detect(state: State, retry: bool) -> int:
    """Make the contacts cover the motion at the current velocities, and find their forces."""
    scene, bodies = state.scene[0], state.bodies
    outrun, total_travel = False, 0.0
    for index in range(1, scene.bodies):
        body = bodies[index]
        body.travel = rigid.body_travel(state, body)
        outrun |= _is_outrun(body.slack, body.travel, retry)
        total_travel += body.travel
    if not math.isfinite(total_travel):
        return DIVERGED
    if outrun:
        if not find_pairs(scene, bodies, state.sweep_order, state.pairs, state.links, retry):
            return PAIRS_FULL
        note_swept(scene, bodies, state.swept)
    status = UNCHANGED if retry else DONE
    for index in range(scene.pairs):
        pair = state.pairs[index]
        a, b = bodies[pair.a], bodies[pair.b]
        put(pair.offset, sub(vec(a.position), vec(b.position)))
        pair.travel = rigid.pair_travel(state, pair, a, b)
        outrun = _is_outrun(pair.slack, pair.travel, retry)
        if outrun and not rigid.list_contacts(state, pair):
            return CONTACTS_FULL
        if not retry:
            rigid.forget_impulse(state, pair)
        is_stale = outrun or not retry or rigid.misses_contacts(state, pair)
        if is_stale and (pair.loaded or pair.end_contact > pair.first_contact):
            status = rigid.apply_contacts(state, pair)
            if status != DONE:
                break
    return status


@kernel
def _end_step(scene: Record, pairs: Array, hands: Array, contacts: Array) -> None:
    scene.passing_speed = 0.0
    for index in range(scene.pairs):
        pair = pairs[index]
        pair.slack -= pair.travel
        speed = pair.travel / scene.step
        is_near = (
            pair.b != GROUND and pair.slack < tuning.LOOK_AHEAD * speed * scene.whole_step * scene.stride
        )
        if is_near and speed > scene.passing_speed:
            scene.passing_speed = speed
        remember_forces(pair, hands, contacts)
    scene.steps += 1
    scene.parts_left -= 1


@inline
def _start_air(state: State, wind: Vec, spin: Vec, jet: float) -> None:
    scene, room, bodies = state.scene[0], state.room[0], state.bodies
    if room.until_survey <= 0.0:
        follow_bodies(scene.bodies, bodies, state.rectangles, state.plates)
        survey(state.plates, scene.bodies, state.wakes, room, wind, scale(-1.0, spin), jet)
    for index in range(1, scene.bodies):
        if bodies[index].present:
            apply_air(bodies[index], state.plates[index], state.rectangles, room, wind, spin, jet, scene.step)


@inline
def _finish_air(state: State) -> None:
    note_time(state.room[0], state.scene[0].step)
    for index in range(1, state.scene[0].bodies):
        remember_air(state.bodies[index], state.plates[index], state.scene[0].step)


@inline
def _start_bodies(state: State, support: Array, step: int) -> None:
    gravities, spins, spin_rates, wind, jet = support
    gravity, spin = support_during(state, gravities, step), support_during(state, spins, step)
    spin_rate, last = support_during(state, spin_rates, step), step + state.scene[0].stride - 1
    for index in range(1, state.scene[0].bodies):
        if state.bodies[index].present:
            rigid.start_body(state, index, gravity, spin, spin_rate)
    if state.room[0].density > 0.0:
        _start_air(state, row(wind, last), spin, jet[last])
    for index in range(1, state.scene[0].bodies):
        if state.bodies[index].present:
            rigid.guess_velocity(state, state.bodies[index])


@inline
def _find_velocities(state: State, is_survey: bool) -> int:
    """A struck card may outrun the contacts listed for it: then list more, and solve again."""
    scene = state.scene[0]
    for attempt in range(tuning.MAX_RETRIES + 2):
        status = _detect(state, attempt > 0)
        if status > DONE or is_survey:
            return status
        if status == UNCHANGED or attempt > tuning.MAX_RETRIES:
            break
        if not solve(state, attempt > 0):
            return BLOCKS_FULL
        if not keeps_stride(state):
            return TOO_LONG
    scene.unconverged += not has_converged(state)
    return DONE


@inline
def _move_bodies(state: State) -> None:
    scene, farthest = state.scene[0], 0.0
    _end_step(scene, state.pairs, state.hands, state.contacts)
    rigid.review_step(state)
    if state.room[0].density > 0.0:
        _finish_air(state)
    for index in range(1, scene.bodies):
        body = state.bodies[index]
        if body.present:
            farthest = max(farthest, body.travel)
            rigid.finish_body(state, body)
            for hand in state.hands:
                if hand.body == body.number:
                    put(hand.target, add_scaled(vec(hand.target), scene.step, vec(hand.velocity)))
    scene.calm_steps = (
        scene.calm_steps + scene.stride if is_calm(scene, farthest) else min(scene.calm_steps, 0)
    )


@inline
def _record_frame(state: State, seen: Array, forces: Array, frame: int) -> None:
    grips, air = forces
    for index in range(1, state.scene[0].bodies):
        body = state.bodies[index]
        put_row(air[frame], body.number - 1, scale(body.present, vec(state.plates[index].force)))
        rigid.record_body(state, body, seen, frame, body.number - 1)
        for number in range(len(state.hands)):
            hand = state.hands[number]
            if hand.body == body.number:
                grips[frame, number], hand.force = hand.force, 0.0


@inline
def take_steps(state: State, support: Array, span: Span, seen: Array, forces: Array) -> tuple[int, int]:
    """Take some of the steps, filling in frames at equal intervals, with the hands' and the air's forces.

    Returns a status and the step reached. After an array has been enlarged, call again from that step.
    With no steps at all, it only finds the contacts.
    """
    scene, (step, stop, phase) = state.scene[0], span
    gravity, _, _, _, _ = support
    grips, _ = forces
    per_frame, recorded = len(gravity) // len(grips), step
    note_swept(scene, state.bodies, state.swept)
    while True:
        for index in range(1, scene.bodies):
            rigid.place_body(state, state.bodies[index])
        if scene.parts_left == 0 and per_frame:
            if step > recorded and step % per_frame == 0:
                _record_frame(state, seen, forces, step // per_frame - 1)
            if step == stop:
                return DONE, step
            # Strides end with the windows, so that it does not matter how many steps are asked for at once.
            most = min(
                stop - step, per_frame - step % per_frame, tuning.WINDOW - (step + phase) % tuning.WINDOW
            )
            if (step + phase) % tuning.WINDOW == 0 and waits_for_python(state):
                return PAUSED, step
            choose_step(state, support, step, most)
        recorded = step
        if per_frame:
            _start_bodies(state, support, step)
        status = _find_velocities(state, per_frame == 0)
        if status == TOO_LONG:
            scene.parts_left = 0
            continue
        if status != DONE or per_frame == 0:
            return status, step
        _move_bodies(state)
        step += scene.stride if scene.parts_left == 0 else 0


@entry_point
def advance(state: State, support: Array, span: Span, seen: Array, forces: Array) -> tuple[int, int]:
    """`take_steps` for rigid bodies. `seen` holds their positions and rotations."""
    return take_steps(state, support, span, seen, forces)
