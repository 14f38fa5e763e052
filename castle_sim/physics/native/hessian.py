"""The Hessian of the step's cost, assembled into the columns that `ordering` laid out."""

import math

from castle_sim.physics.native import tuning
from castle_sim.physics.native.compiling import inline, kernel
from castle_sim.physics.native.lanes import load, plus, six, store, zeros
from castle_sim.physics.native.state import PRESSED, PRESSED_HARD, SLIPPING, STUCK, Record, Table
from castle_sim.physics.native.vectors import UP, ZERO, Axes, Vec, add_scaled, cross, dot, row, scale, vec


@kernel
def start_column(body: Record, blocks: Table) -> None:
    """Clear a body's column, and put its mass on the diagonal."""
    for index in range(body.first_block, body.end_block):
        for k in range(6):
            store(blocks[index].rows, k, zeros())
    diagonal = blocks[body.first_block].rows
    for k in range(3):
        diagonal[k, k] = body.mass
        store(diagonal, 3 + k, six(ZERO, row(body.inertia, k)))


@inline
def _plus_outer(matrix: Axes, factor: float, left: Vec, right: Vec) -> Axes:
    return (
        add_scaled(matrix[0], factor * left[0], right),
        add_scaled(matrix[1], factor * left[1], right),
        add_scaled(matrix[2], factor * left[2], right),
    )


@inline
def _point_stiffness(contact: Record) -> Axes:
    """How a contact's force changes as its point moves."""
    normal, regime = vec(contact.normal), contact.regime
    pressing = tuning.STIFFNESS if regime & PRESSED else 0.0
    pressing += tuning.HARD_STIFFNESS if regime & PRESSED_HARD else 0.0
    shearing = contact.shear_stiffness if regime & STUCK else 0.0
    trial, inverse_size = vec(contact.trial), 0.0
    if regime & SLIPPING:
        inverse_size = 1.0 / math.sqrt(dot(trial, trial))
        shearing = contact.shear_stiffness * contact.cap * inverse_size
    matrix = (shearing, 0.0, 0.0), (0.0, shearing, 0.0), scale(shearing, UP)
    matrix = _plus_outer(matrix, pressing - shearing, normal, normal)
    if regime & SLIPPING:
        # Primal-dual Newton: a slip has no stiffness along itself only once the estimate agrees with it.
        # With the exact Hessian, a contact that is about to stick overshoots back and forth.
        estimate, half = vec(contact.estimate), -0.5 * shearing * inverse_size
        matrix = _plus_outer(_plus_outer(matrix, half, trial, estimate), half, estimate, trial)
    return matrix


@inline
def _add_moments(target: Table, arm: Vec, x: Table, y: Table, z: Table) -> None:
    """Add arm × (x, y, z) to the three angular rows."""
    store(target, 3, plus(plus(load(target, 3), arm[1], z), -arm[2], y))
    store(target, 4, plus(plus(load(target, 4), arm[2], x), -arm[0], z))
    store(target, 5, plus(plus(load(target, 5), arm[0], y), -arm[1], x))


@inline
def _pair_stiffness(pair: Record, contacts: Table, target: Table) -> None:
    """The stiffness of a pair against the relative twist at the centre of `a`."""
    for k in range(6):
        store(target, k, zeros())
    for index in range(pair.first_contact, pair.end_contact):
        contact = contacts[index]
        if contact.regime:
            arm, (x, y, z) = vec(contact.arm), _point_stiffness(contact)
            along_x, along_y, along_z = six(x, cross(arm, x)), six(y, cross(arm, y)), six(z, cross(arm, z))
            store(target, 0, plus(load(target, 0), 1.0, along_x))
            store(target, 1, plus(load(target, 1), 1.0, along_y))
            store(target, 2, plus(load(target, 2), 1.0, along_z))
            _add_moments(target, arm, along_x, along_y, along_z)


@inline
def _add_block(target: Table, factor: float, source: Table) -> None:
    for k in range(6):
        store(target, k, plus(load(target, k), factor, load(source, k)))


@inline
def _shift(block: Table, offset: Vec) -> None:
    """Take a block's rows about the centre of `b` instead of `a`."""
    _add_moments(block, offset, load(block, 0), load(block, 1), load(block, 2))


@inline
def _coupling(body: Record, other: int, blocks: Table) -> Record:
    index = body.first_block + 1
    while blocks[index].body != other:
        index += 1
    return blocks[index]


@kernel
def add_pair(scene: Record, pair: Record, bodies: Table, contacts: Table, blocks: Table) -> None:
    """Add a loaded pair. A body outside the group counts as held still."""
    a, b = bodies[pair.a], bodies[pair.b]
    has_a, has_b = a.group == pair.group, b.group == pair.group
    weight = scene.step * scene.step
    block, transposed = scene.stiffness, scene.shifted
    _pair_stiffness(pair, contacts, block)
    if has_a:
        _add_block(blocks[a.first_block].rows, weight, block)
    if not has_b:
        return
    _shift(block, vec(pair.offset))
    for k in range(6):
        store(
            transposed,
            k,
            six((block[0, k], block[1, k], block[2, k]), (block[3, k], block[4, k], block[5, k])),
        )
    if has_a and a.rank < b.rank:
        _add_block(_coupling(a, pair.b, blocks).rows, -weight, transposed)
    elif has_a:
        _add_block(_coupling(b, pair.a, blocks).rows, -weight, block)
    _shift(transposed, vec(pair.offset))
    _add_block(blocks[b.first_block].rows, weight, transposed)
