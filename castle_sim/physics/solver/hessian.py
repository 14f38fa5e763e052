"""The Hessian of the step's cost, assembled into the columns that `ordering` laid out."""

from castle_sim.physics.solver.blocks import Rows, add_to, empty_row
from castle_sim.physics.solver.bodies import mass_row
from castle_sim.physics.solver.compiling import inline
from castle_sim.physics.solver.lanes import Vec6, like, plus, scaled, store, transposed, vec6, with_lane
from castle_sim.physics.solver.records import Array, Record
from castle_sim.physics.solver.state import PRESSED, PRESSED_HARD, SLIPPING, STUCK
from castle_sim.physics.solver.vectors import ZERO, Vec, row, scale, vec

Triple = tuple[Vec6, Vec6, Vec6]


@inline
def start_column(body: Record, blocks: Array) -> None:
    """Clear a body's column, and put its mass on the diagonal."""
    diagonal, nothing = blocks[body.first_block].rows, empty_row(blocks)
    for index in range(body.first_block + 1, body.end_block):
        for k in range(6):
            store(blocks[index].rows, k, nothing)
    for k in range(3):
        store(diagonal, k, like(nothing, mass_row(body, k)))
        store(diagonal, 3 + k, like(nothing, vec6(ZERO, row(body.inertia, k))))


@inline
def _plus_cross(base: Triple, arm: Vec, rows: Triple) -> Triple:
    x, y, z = rows
    return (
        plus(plus(base[0], arm[1], z), -arm[2], y),
        plus(plus(base[1], arm[2], x), -arm[0], z),
        plus(plus(base[2], arm[0], y), -arm[1], x),
    )


@inline
def _plus_outer(base: Triple, left: Vec, right: Vec6) -> Triple:
    return plus(base[0], left[0], right), plus(base[1], left[1], right), plus(base[2], left[2], right)


@inline
def _along(direction: Vec, rows: Triple) -> Vec6:
    return plus(plus(scaled(direction[0], rows[0]), direction[1], rows[1]), direction[2], rows[2])


@inline
def point_stiffness(pair: Record, contact: Record, motion: Triple) -> Triple:
    """How each component of a contact's force changes with some velocities, given how its own does."""
    normal, regime = vec(contact.normal), contact.regime
    pressing = pair.stiffness if regime & PRESSED else contact.secant
    pressing += pair.hard_stiffness if regime & PRESSED_HARD else 0.0
    shearing = contact.shear_stiffness if regime & STUCK else 0.0
    trial, inverse_size = vec(contact.trial), 0.0
    if regime & SLIPPING:
        inverse_size = contact.inverse_trial
        shearing = contact.shear_stiffness * contact.cap * inverse_size
    rows = scaled(shearing, motion[0]), scaled(shearing, motion[1]), scaled(shearing, motion[2])
    rows = _plus_outer(rows, normal, scaled(pressing - shearing, _along(normal, motion)))
    if regime & SLIPPING:
        # Primal-dual Newton (Chan, Golub and Mulet, 1999): a slip has no stiffness along itself only once the
        # estimate agrees. With the exact Hessian, a contact that is about to stick overshoots back and forth.
        estimate, slip = vec(contact.estimate), scale(-0.5 * shearing * inverse_size, trial)
        rows = _plus_outer(_plus_outer(rows, slip, _along(estimate, motion)), estimate, _along(slip, motion))
    return rows


@inline
def _pair_stiffness(pair: Record, contacts: Array, nothing: Vec6) -> Rows:
    """The stiffness of a pair against the relative twist at the centre of `a`."""
    forces = torques = nothing, nothing, nothing
    shifts = with_lane(nothing, 0, 1.0), with_lane(nothing, 1, 1.0), with_lane(nothing, 2, 1.0)
    turns = with_lane(nothing, 3, 1.0), with_lane(nothing, 4, 1.0), with_lane(nothing, 5, 1.0)
    for index in range(pair.first_contact, pair.end_contact):
        contact = contacts[index]
        if contact.regime:
            motion = _plus_cross(shifts, scale(-1.0, vec(contact.arm)), turns)
            x, y, z = rows = point_stiffness(pair, contact, motion)
            forces = plus(forces[0], 1.0, x), plus(forces[1], 1.0, y), plus(forces[2], 1.0, z)
            torques = _plus_cross(torques, vec(contact.arm), rows)
    return forces[0], forces[1], forces[2], torques[0], torques[1], torques[2]


@inline
def _shifted(rows: Rows, offset: Vec) -> Rows:
    """A block's rows, taken about the centre of `b` instead of `a`."""
    x, y, z = _plus_cross((rows[3], rows[4], rows[5]), offset, (rows[0], rows[1], rows[2]))
    return rows[0], rows[1], rows[2], x, y, z


@inline
def coupling_index(body: Record, other: int, blocks: Array) -> int:
    index = body.first_block + 1
    while blocks[index].body != other:
        index += 1
    return index


@inline
def add_pair(scene: Record, pair: Record, bodies: Array, contacts: Array, blocks: Array) -> None:
    """Add a loaded pair. A body outside the island counts as held still."""
    a, b = bodies[pair.a], bodies[pair.b]
    has_a, has_b = a.island == pair.island, b.island == pair.island
    weight = scene.step * scene.step
    stiffness = _pair_stiffness(pair, contacts, empty_row(blocks))
    if has_a:
        add_to(blocks[a.first_block].rows, weight, stiffness)
    if not has_b:
        return
    b_by_a = _shifted(stiffness, vec(pair.offset))
    a_by_b = transposed(b_by_a)
    if has_a and a.rank < b.rank:
        add_to(blocks[coupling_index(a, pair.b, blocks)].rows, -weight, a_by_b)
    elif has_a:
        add_to(blocks[coupling_index(b, pair.a, blocks)].rows, -weight, b_by_a)
    add_to(blocks[b.first_block].rows, weight, _shifted(a_by_b, vec(pair.offset)))
