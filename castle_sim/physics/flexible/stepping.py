"""The card solver's loop and Newton's method, with each operation replaced by one for cards that bend."""

from castle_sim.physics.flexible import (
    bodies,
    cholesky,
    dense,
    features,
    forces,
    geometry,
    hessian,
    integration,
    pacing,
    review,
    tuning,
)
from castle_sim.physics.flexible.state import KEEP, NO_ROWS, FlexibleState
from castle_sim.physics.solver import bodies as rigid_bodies
from castle_sim.physics.solver import newton, rigid
from castle_sim.physics.solver import pacing as rigid_pacing
from castle_sim.physics.solver.compiling import entry_point, inline
from castle_sim.physics.solver.dispatch import replaces
from castle_sim.physics.solver.forces import relative_twist
from castle_sim.physics.solver.lanes import WIDTH, inner, lane, load, scaled, store
from castle_sim.physics.solver.line_search import step_length
from castle_sim.physics.solver.records import Array, Record, prefetch
from castle_sim.physics.solver.state import DONE, ROWS_FULL
from castle_sim.physics.solver.stepping import Span, take_steps
from castle_sim.physics.solver.tuning import MAX_ITERATIONS, RESIDUAL, STEP
from castle_sim.physics.solver.vectors import Vec, dot, sub, vec
from castle_sim.units import G


@replaces(rigid_pacing.choose_step, FlexibleState)
def _choose_step(state: FlexibleState, support: Array, step: int, most: int) -> None:
    pacing.choose_step(state.scene[0], support, step, most)


@replaces(rigid_pacing.support_during, FlexibleState)
def _support_during(state: FlexibleState, rows: Array, step: int) -> Vec:
    return pacing.mean_row(rows, step, state.scene[0].stride)


@replaces(rigid_pacing.keeps_stride, FlexibleState)
def _keeps_stride(state: FlexibleState) -> bool:
    scene = state.scene[0]
    if scene.stride > 1 and not newton.has_converged(state):  # type: ignore[arg-type]
        scene.wanted_step = scene.step / 2
        return False
    return pacing.judge_step(scene, state.bodies)


@replaces(rigid_pacing.waits_for_python, FlexibleState)
def _waits_for_python(state: FlexibleState) -> bool:
    wishes = 0
    for index in range(1, state.scene[0].bodies):
        wishes += state.bodies[index].wish != KEEP
    return wishes > 0


@replaces(rigid.place_body, FlexibleState)
def _place_body(state: FlexibleState, body: Record) -> None:
    bodies.place(body, state.rectangles, state.tables, state.samples[0], state.scratch[0])
    state.scene[0].rows = 0  # Every contact is about to be measured again.


@replaces(rigid.record_body, FlexibleState)
def _record_body(state: FlexibleState, body: Record, seen: Array, frame: int, index: int) -> None:
    positions, rotations, bends = seen
    rigid_bodies.record_pose(body, positions, rotations, frame, index)
    bodies.record_bend(body, state.tables, bends[frame, index])


@replaces(rigid.start_body, FlexibleState)
def _start_body(state: FlexibleState, index: int, gravity: Vec, spin: Vec, spin_rate: Vec) -> None:
    step, body = state.scene[0].step, state.bodies[index]
    integration.start_step(body, gravity, spin, spin_rate, step)
    for number in range(len(state.point_loads) if body.pushed else 0):
        point_load, plate = state.point_loads[number], state.rectangles[body.first_rectangle]
        if point_load.body == body.number:
            jacobian = state.scratch[0].load_rows
            integration.apply_load(body, plate, state.tables, point_load, step, state.samples[0], jacobian)
    integration.time_new_loads(body, step)


@replaces(rigid.guess_velocity, FlexibleState)
def _guess_velocity(state: FlexibleState, body: Record) -> None:
    integration.follow_trend(body, state.scene[0].step)


@replaces(rigid.review_step, FlexibleState)
def _review_step(state: FlexibleState) -> None:
    scene = state.scene[0]
    scene.until_review -= scene.step
    forces.sum_loads(scene, state.bodies, state.pairs, state.contacts)
    if scene.until_review < 1e-9:
        scene.until_review = tuning.REVIEW_EVERY
        for index in range(1, scene.bodies):
            body = state.bodies[index]
            if body.present and review.is_due(body):
                body.wish = review.review(state, index)


@replaces(rigid.finish_body, FlexibleState)
def _finish_body(state: FlexibleState, body: Record) -> None:
    scene = state.scene[0]
    integration.finish_step(body, scene.step, newton.is_balanced(state, body))  # type: ignore[arg-type]
    body.unreviewed += body.travel
    # The speed that decides how long the next step may be.
    speed = body.flex_travel / scene.step
    if body.slope > tuning.STEEP_SLOPE:
        speed = max(speed, (tuning.STEEP_PARTS - 0.5) * tuning.MAX_PASSING / scene.whole_step)
    scene.passing_speed = max(scene.passing_speed, speed)


@replaces(rigid.body_travel, FlexibleState)
def _body_travel(state: FlexibleState, body: Record) -> float:
    step = state.scene[0].step
    body.flex_travel = bodies.flex_travel(body, step, state.tables, state.scratch[0].joined)
    return rigid_bodies.travel(load(body.velocity, 0), body.radius, step) + body.flex_travel


@replaces(rigid.pair_travel, FlexibleState)
def _pair_travel(state: FlexibleState, pair: Record, a: Record, b: Record) -> float:
    twist = relative_twist(pair, a.velocity, b.velocity)
    return rigid_bodies.travel(twist, a.radius, state.scene[0].step) + a.flex_travel + b.flex_travel


@replaces(rigid.misses_contacts, FlexibleState)
def _misses_contacts(state: FlexibleState, pair: Record) -> bool:
    """It may reach a contact that has no rows."""
    return pair.end_active < pair.end_contact and pair.travel > pair.row_reach


@replaces(rigid.list_contacts, FlexibleState)
def _list_contacts(state: FlexibleState, pair: Record) -> bool:
    is_listed = features.find_features(
        state.scene[0],
        pair,
        state.bodies,
        state.rectangles,
        state.hands,
        state.tables,
        state.samples[0],
        state.contacts,
    )
    pair.end_active = pair.first_contact
    return is_listed


@replaces(rigid.forget_impulse, FlexibleState)
def _forget_impulse(state: FlexibleState, pair: Record) -> None:
    pair.impulse_at, pair.end_active = NO_ROWS, pair.first_contact


@inline
def _update_forces(state: FlexibleState, pair: Record, length: float) -> None:
    step = state.scene[0].step
    forces.update_forces(pair, state.bodies, state.contacts, state.rows, state.scratch[0], step, length)


@replaces(rigid.apply_contacts, FlexibleState)
def _apply_contacts(state: FlexibleState, pair: Record) -> int:
    scene, a, b = state.scene[0], state.bodies[pair.a], state.bodies[pair.b]
    width = a.chunks + b.chunks
    if (scene.rows + width * (1 + 3 * int(pair.end_contact - pair.first_contact))) * WIDTH > len(state.rows):
        return ROWS_FULL
    if pair.loaded and pair.impulse_at != NO_ROWS:
        forces.withdraw_impulse(pair, a, b, state.rows)
    pair.impulse_at, scene.rows = scene.rows, scene.rows + width
    dense.clear(state.rows, pair.impulse_at, width)
    geometry.measure_contacts(
        scene,
        pair,
        state.bodies,
        state.rectangles,
        state.hands,
        state.tables,
        state.samples,
        state.contacts,
        state.rows,
    )
    forces.find_velocities(pair, a, b, state.contacts, state.rows, state.scratch[0])
    _update_forces(state, pair, 0.0)
    return DONE


@replaces(newton.most_iterations, FlexibleState)
def _most_iterations(state: FlexibleState) -> int:
    return tuning.MAX_STRIDE_ITERATIONS if state.scene[0].stride > 1 else MAX_ITERATIONS


@replaces(newton.reach, FlexibleState)
def _reach(state: FlexibleState, body: Record) -> int:
    scene = state.scene[0]
    if scene.stride >= tuning.LONGEST_LIVELY_STRIDE:
        return int(scene.bodies)
    return 1 + int(tuning.REACH_IN_STEP * scene.step / STEP + tuning.REACH_IN_TRY * body.tries)


@replaces(newton.is_balanced, FlexibleState)
def _is_balanced(state: FlexibleState, body: Record) -> bool:
    first, step = load(body.residual, 0), state.scene[0].step
    modes = lane(first, 6) ** 2 + lane(first, 7) ** 2
    for chunk in range(1, body.chunks):
        modes += inner(load(body.residual, chunk), load(body.residual, chunk))
    change = sub(vec(body.velocity), vec(body.last_velocity))
    allowed = (tuning.RESIDUAL_LEEWAY * RESIDUAL * body.mass * G * step) ** 2
    allowed += (tuning.MOMENTUM_SHARE * body.mass) ** 2 * dot(change, change)
    allowed += (tuning.FRICTION_SHARE * body.most_friction * min(step, state.scene[0].whole_step)) ** 2
    return newton.residual_norm_squared(body) + modes * tuning.MODE_LEEWAY**-2 <= allowed


@inline
def _island_pair(state: FlexibleState, index: int, count: int, loaded_only: bool) -> Record:
    """One of the island's pairs. In a large island, the data of those that come next is fetched meanwhile."""
    if count > tuning.PAIRS_IN_CACHE and index + 2 * tuning.FETCH_AHEAD < count:
        prefetch(state.pairs, int(state.island_pairs[index + 2 * tuning.FETCH_AHEAD]), 1)
        pair = state.pairs[state.island_pairs[index + tuning.FETCH_AHEAD]]
        active = int(pair.end_active - pair.first_contact)
        if active and (pair.loaded or not loaded_only):
            width = WIDTH * (state.bodies[pair.a].chunks + state.bodies[pair.b].chunks)
            prefetch(state.contacts, int(pair.first_contact), active)
            prefetch(state.rows, WIDTH * pair.impulse_at, width * (1 + 3 * active))
    return state.pairs[state.island_pairs[index]]


@replaces(newton.refactorise, FlexibleState)
def _refactorise(state: FlexibleState, size: int, pair_count: int) -> None:
    """If rounding spoils the factor, the diagonal is raised until it does not (Nocedal and Wright, 3.4)."""
    scene, cards, shift = state.scene[0], state.bodies, 0.0
    head = int(cards[state.members[0]].layout_head)
    while shift < 1.0:
        hessian.start_columns(head, cards, state.blocks, state.factors)
        for index in range(pair_count):
            pair = _island_pair(state, index, pair_count, True)
            if pair.loaded:
                hessian.add_pair(
                    scene,
                    pair,
                    cards,
                    state.contacts,
                    state.rows,
                    state.blocks,
                    state.factors,
                    state.scratch[0],
                )
        if shift:
            cholesky.shift_diagonal(head, cards, state.blocks, state.factors, shift)
        if cholesky.factorise(head, cards, state.blocks, state.factors):
            break
        shift = max(tuning.FIRST_SHIFT, 10 * shift)


@inline
def _find_direction(state: FlexibleState, size: int) -> tuple[float, float]:
    """Returns the cost's slope along the Newton direction, and its curvature from the cards alone."""
    cards = state.bodies
    for slot in range(size):
        body = cards[state.members[slot]]
        for chunk in range(body.chunks):
            dense.store_rounded(body.direction, chunk, scaled(-1.0, load(body.residual, chunk)))
    cholesky.substitute(int(cards[state.members[0]].layout_head), cards, state.blocks, state.factors)
    slope = inertia = 0.0
    for slot in range(size):
        body = cards[state.members[slot]]
        for chunk in range(body.chunks):
            direction = dense.load_double(body.direction, chunk)
            store(body.push, chunk, integration.momentum(body, chunk, direction))
            slope += inner(direction, load(body.residual, chunk))
            inertia += inner(direction, load(body.push, chunk))
    return slope, inertia


@inline
def _find_rates(state: FlexibleState, pair: Record) -> None:
    a, b = state.bodies[pair.a], state.bodies[pair.b]
    forces.find_rates(pair, a, b, a.direction, b.direction, state.contacts, state.rows, state.scratch[0])


@replaces(newton.improve, FlexibleState)
def _improve(state: FlexibleState, size: int, pair_count: int, is_full: bool) -> None:
    slope, inertia = _find_direction(state, size)
    probed, length = 0, 1.0
    if not is_full:
        for index in range(pair_count):
            pair = state.pairs[state.island_pairs[index]]
            _find_rates(state, pair)
            probed = forces.add_probes(pair, state.contacts, state.scene[0].step, state.probes, probed)
        length = step_length(state.probes, probed, slope, inertia)
    for slot in range(size):
        body = state.bodies[state.members[slot]]
        dense.add_multiple(body.velocity, length, body.direction, 0, body.chunks)
        dense.add_multiple(body.residual, length, body.push, 0, body.chunks)
        body.factor_expiry = 0  # The next island takes its place.
    for index in range(pair_count):
        pair = _island_pair(state, index, pair_count, False)
        if pair.end_active > pair.first_contact:
            if is_full:
                _find_rates(state, pair)
            _update_forces(state, pair, length)
    for slot in range(size):
        body = state.bodies[state.members[slot]]
        dense.clear(body.direction, 0, body.chunks)


@entry_point
def advance(state: FlexibleState, support: Array, span: Span, seen: Array, forces: Array) -> tuple[int, int]:
    """`take_steps` for cards that bend. `seen` holds their positions, rotations and bends."""
    return take_steps(state, support, span, seen, forces)  # type: ignore[arg-type]
