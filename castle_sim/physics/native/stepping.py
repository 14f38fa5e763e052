"""The step: find contacts, solve for the velocities, move."""

import math

from castle_sim.physics.native import rigid, tuning
from castle_sim.physics.native.air.impulses import apply_air, remember_air, survey_air
from castle_sim.physics.native.air.survey import note_time
from castle_sim.physics.native.broad_phase import find_pairs
from castle_sim.physics.native.compiling import entry_point, inline, kernel
from castle_sim.physics.native.forces import remember_forces
from castle_sim.physics.native.newton import solve
from castle_sim.physics.native.records import Array, Record
from castle_sim.physics.native.state import (
    BLOCKS_FULL,
    CONTACTS_FULL,
    DIVERGED,
    DONE,
    GROUND,
    PAIRS_FULL,
    State,
)
from castle_sim.physics.native.vectors import Vec, add_scaled, clamp, put, row, sub, vec

UNCHANGED = -1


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
    if outrun and not find_pairs(scene, bodies, state.sweep_order, state.pairs, state.links, retry):
        return PAIRS_FULL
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
        if (outrun or not retry) and (pair.loaded or pair.end_contact > pair.first_contact):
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
        is_near = pair.b != GROUND and pair.slack < tuning.LOOK_AHEAD * speed * scene.whole_step
        if is_near and speed > scene.passing_speed:
            scene.passing_speed = speed
        remember_forces(scene, pair, contacts)
    for index in range(len(hands)):
        hand = hands[index]
        put(hand.target, add_scaled(vec(hand.target), scene.step, vec(hand.velocity)))
    scene.steps += 1
    scene.parts_left -= 1


@inline
def _divide_step(scene: Record) -> None:
    parts = scene.passing_speed * scene.whole_step / tuning.MAX_PASSING
    scene.parts_left = 1 + int(clamp(parts, 0.0, tuning.MAX_PARTS - 1.0))
    scene.step = scene.whole_step / scene.parts_left


@inline
def _start_air(state: State, wind: Vec, spin: Vec, jet: float) -> None:
    scene, room, bodies = state.scene[0], state.room[0], state.bodies
    if room.until_survey <= 0.0:
        survey_air(scene.bodies, room, bodies, state.rectangles, state.plates, wind, spin, jet)
    for index in range(1, scene.bodies):
        if bodies[index].present:
            apply_air(bodies[index], state.plates[index], state.rectangles, room, wind, spin, jet, scene.step)


@inline
def _finish_air(state: State) -> None:
    note_time(state.room[0], state.scene[0].step)
    for index in range(1, state.scene[0].bodies):
        remember_air(state.bodies[index], state.plates[index])


@inline
def take_steps(state: State, support: Array, start: int, seen: Array, grip_forces: Array) -> tuple[int, int]:
    """Take the steps from `start` on, filling in frames at equal intervals.

    Returns a status and the step reached. After an array has been enlarged, call again from that step.
    With no steps at all, it only finds the contacts.
    """
    scene, bodies = state.scene[0], state.bodies
    gravity, spin, spin_rate, wind, jet = support
    steps = len(gravity)
    step = start
    while True:
        for index in range(1, scene.bodies):
            rigid.place_body(state, bodies[index])
        is_between_steps = scene.parts_left == 0 and steps > 0
        if is_between_steps and step > start and step * len(grip_forces) % steps == 0:
            frame = step * len(grip_forces) // steps - 1
            for index in range(1, scene.bodies):
                rigid.record_body(state, bodies[index], seen, frame, index - 1)
            grip_forces[frame], scene.grip_force = scene.grip_force, 0.0
        if is_between_steps:
            if step == steps:
                return DONE, step
            _divide_step(scene)
        for index in range(1, scene.bodies if steps else 0):
            if bodies[index].present:
                rigid.start_body(state, index, row(gravity, step), row(spin, step), row(spin_rate, step))
        if state.room[0].density > 0.0 and steps > 0:
            _start_air(state, row(wind, step), row(spin, step), jet[step])
        # A struck card may outrun the contacts listed for it: then list more, and solve again.
        for attempt in range(tuning.MAX_RETRIES + 2):
            status = _detect(state, attempt > 0)
            if status > DONE or steps == 0:
                return status, step
            if status == UNCHANGED or attempt > tuning.MAX_RETRIES:
                break
            if not solve(state, attempt > 0):
                return BLOCKS_FULL, step
        _end_step(scene, state.pairs, state.hands, state.contacts)
        if state.room[0].density > 0.0:
            _finish_air(state)
        for index in range(1, scene.bodies):
            if bodies[index].present:
                rigid.finish_body(state, bodies[index])
        step += scene.parts_left == 0


@entry_point
def advance(state: State, support: Array, start: int, seen: Array, grip_forces: Array) -> tuple[int, int]:
    """`take_steps` for rigid bodies. `seen` holds their positions and rotations."""
    return take_steps(state, support, start, seen, grip_forces)
