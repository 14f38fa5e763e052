"""The card solver's loop and Newton's method, with each operation replaced by one for cards that bend."""

from castle_sim.physics.flexible import bodies, cholesky, dense, features, forces, geometry, hessian, tuning
from castle_sim.physics.flexible.layout import FIRST_MODE, FIRST_TERM, PLANE_TERMS
from castle_sim.physics.flexible.state import FlexibleState
from castle_sim.physics.native import bodies as rigid_bodies
from castle_sim.physics.native import newton, rigid
from castle_sim.physics.native.compiling import entry_point, inline
from castle_sim.physics.native.dispatch import replaces
from castle_sim.physics.native.forces import relative_twist
from castle_sim.physics.native.lanes import WIDTH, load, store
from castle_sim.physics.native.line_search import step_length
from castle_sim.physics.native.records import Array, Record
from castle_sim.physics.native.state import DONE, ROWS_FULL
from castle_sim.physics.native.stepping import Span, take_steps
from castle_sim.physics.native.tuning import MAX_PASSING
from castle_sim.physics.native.vectors import Vec


@replaces(rigid.place_body, FlexibleState)
def _place_body(state: FlexibleState, body: Record) -> None:
    rigid_bodies.place(body, state.rectangles)
    bodies.bend(body, state.rectangles, state.matrices, state.bases[0], state.scratch[0])
    state.scene[0].rows = 0  # Every contact is about to be measured again.


@replaces(rigid.record_body, FlexibleState)
def _record_body(state: FlexibleState, body: Record, seen: Array, frame: int, index: int) -> None:
    positions, rotations, bends = seen
    rigid_bodies.record_pose(body, positions, rotations, frame, index)
    for term in range(PLANE_TERMS):
        bends[frame, index, 0, term] = body.shift_x[FIRST_TERM + term]
        bends[frame, index, 1, term] = body.shift_y[FIRST_TERM + term]
    for slot in range(FIRST_MODE, body.chunks * WIDTH):
        bends[frame, index, 2, slot - FIRST_TERM] = body.deflection[slot]


@replaces(rigid.start_body, FlexibleState)
def _start_body(state: FlexibleState, index: int, gravity: Vec, spin: Vec, spin_rate: Vec) -> None:
    scene, body = state.scene[0], state.bodies[index]
    rigid_bodies.start_step(body, gravity, spin, spin_rate, scene.step)
    bodies.start_modes(body, scene, state.matrices)
    for number in range(len(state.point_loads) if body.pushed else 0):
        point_load, plate = state.point_loads[number], state.rectangles[body.first_rectangle]
        if point_load.body == body.number:
            bodies.apply_load(body, plate, point_load, scene.step, state.bases[0], state.scratch[0].load_rows)


@replaces(rigid.guess_velocity, FlexibleState)
def _guess_velocity(state: FlexibleState, body: Record) -> None:
    """A card that vibrates has no trend to follow."""


@replaces(rigid.finish_body, FlexibleState)
def _finish_body(state: FlexibleState, body: Record) -> None:
    scene = state.scene[0]
    rigid_bodies.finish_step(body, scene.step)
    bodies.finish_modes(body, scene.step)
    # The speed that decides into how many parts the next step is split.
    speed = body.flex_travel / scene.step
    if body.slope > tuning.STEEP_SLOPE:
        speed = max(speed, (tuning.STEEP_PARTS - 0.5) * MAX_PASSING / scene.whole_step)
    scene.passing_speed = max(scene.passing_speed, speed)


@replaces(rigid.body_travel, FlexibleState)
def _body_travel(state: FlexibleState, body: Record) -> float:
    step = state.scene[0].step
    body.flex_travel = bodies.flex_travel(body, step, state.matrices, state.scratch[0].moves)
    return rigid_bodies.travel(load(body.velocity, 0), body.radius, step) + body.flex_travel


@replaces(rigid.pair_travel, FlexibleState)
def _pair_travel(state: FlexibleState, pair: Record, a: Record, b: Record) -> float:
    twist = relative_twist(pair, a.velocity, b.velocity)
    travel = rigid_bodies.travel(twist, a.radius, state.scene[0].step) + a.flex_travel + b.flex_travel
    if pair.row_step == state.scene[0].steps and travel > pair.row_reach:
        pair.slack = -1.0  # It may reach a contact that has no rows.
    return travel


@replaces(rigid.list_contacts, FlexibleState)
def _list_contacts(state: FlexibleState, pair: Record) -> bool:
    return features.find_features(
        state.scene[0],
        pair,
        state.bodies,
        state.rectangles,
        state.hands,
        state.bases[0],
        state.scratch[0],
        state.contacts,
    )


@replaces(rigid.forget_impulse, FlexibleState)
def _forget_impulse(state: FlexibleState, pair: Record) -> None:
    if pair.loaded:
        dense.clear(pair.impulse, 0, state.bodies[pair.a].chunks + state.bodies[pair.b].chunks)


@inline
def _update_forces(state: FlexibleState, pair: Record, length: float) -> None:
    step = state.scene[0].step
    forces.update_forces(pair, state.bodies, state.contacts, state.rows, state.scratch[0], step, length)


@replaces(rigid.apply_contacts, FlexibleState)
def _apply_contacts(state: FlexibleState, pair: Record) -> int:
    scene, width = state.scene[0], state.bodies[pair.a].chunks + state.bodies[pair.b].chunks
    if (scene.rows + 3 * width * int(pair.end_contact - pair.first_contact)) * WIDTH > len(state.rows):
        return ROWS_FULL
    geometry.measure_contacts(
        scene, pair, state.bodies, state.rectangles, state.hands, state.bases, state.contacts, state.rows
    )
    forces.find_velocities(pair, state.bodies, state.contacts, state.rows, state.scratch[0])
    _update_forces(state, pair, 0.0)
    return DONE


@replaces(newton.imbalance, FlexibleState)
def _imbalance(state: FlexibleState, body: Record) -> float:
    total = newton.rigid_imbalance(body)
    for slot in range(FIRST_MODE, body.chunks * WIDTH):
        total += (body.residual[slot] / tuning.MODE_LEEWAY) ** 2
    return total


@replaces(newton.refactorise, FlexibleState)
def _refactorise(state: FlexibleState, size: int, pair_count: int) -> None:
    scene, cards, scratch = state.scene[0], state.bodies, state.scratch[0]
    for slot in range(size):
        hessian.start_column(
            scene, cards[state.members[slot]], cards, state.blocks, state.matrices, state.factors
        )
    for index in range(pair_count):
        pair = state.pairs[state.island_pairs[index]]
        if pair.loaded:
            hessian.add_pair(
                scene, pair, cards, state.contacts, state.rows, state.blocks, state.factors, scratch
            )
    head = int(cards[state.members[0]].layout_head)
    cholesky.factorise(head, cards, state.blocks, state.factors, scene.block_size, scratch.inverse)


@inline
def _find_direction(state: FlexibleState, size: int) -> tuple[float, float]:
    """Returns the cost's slope along the Newton direction, and its curvature from the cards alone."""
    scene, cards = state.scene[0], state.bodies
    for slot in range(size):
        body = cards[state.members[slot]]
        dense.add_multiple(body.direction, -1.0, body.residual, 0, body.chunks)
    cholesky.substitute(
        int(cards[state.members[0]].layout_head), cards, state.blocks, state.factors, scene.block_size
    )
    slope = inertia = 0.0
    for slot in range(size):
        body = cards[state.members[slot]]
        chunks = body.chunks
        dense.clear(body.push, 0, chunks)
        store(body.push, 0, rigid_bodies.momentum(body, load(body.direction, 0)))
        dense.add_rows(
            body.push, 0, 1.0, body.direction, chunks, state.matrices, bodies.inertia_at(body, scene), chunks
        )
        slope += dense.product(body.direction, body.residual, 0, chunks)
        inertia += dense.product(body.direction, body.push, 0, chunks)
    return slope, inertia


@replaces(newton.improve, FlexibleState)
def _improve(state: FlexibleState, size: int, pair_count: int, is_full: bool) -> None:
    """Always with the line search, which costs little beside so large a factor."""
    slope, inertia = _find_direction(state, size)
    count, step = 0, state.scene[0].step
    for index in range(pair_count):
        pair = state.pairs[state.island_pairs[index]]
        count = forces.add_probes(
            pair, state.bodies, state.contacts, state.rows, state.scratch[0], step, state.probes, count
        )
    length = step_length(state.probes, count, slope, inertia)
    for slot in range(size):
        body = state.bodies[state.members[slot]]
        dense.add_multiple(body.velocity, length, body.direction, 0, body.chunks)
        dense.add_multiple(body.residual, length, body.push, 0, body.chunks)
        dense.clear(body.direction, 0, body.chunks)
    for index in range(pair_count):
        _update_forces(state, state.pairs[state.island_pairs[index]], length)


@entry_point
def advance(state: FlexibleState, support: Array, span: Span, seen: Array, forces: Array) -> tuple[int, int]:
    """`take_steps` for cards that bend. `seen` holds their positions, rotations and bends."""
    return take_steps(state, support, span, seen, forces)  # type: ignore[arg-type]
