"""The Hessian of the step's cost, assembled into the columns that `solver.ordering` laid out."""

from castle_sim.physics.flexible.dense import add_product, clear, store_rounded
from castle_sim.physics.flexible.slots import FIRST_MODE
from castle_sim.physics.flexible.state import BATCH
from castle_sim.physics.solver.bodies import mass_row
from castle_sim.physics.solver.compiling import inline, kernel
from castle_sim.physics.solver.hessian import coupling_index, point_stiffness
from castle_sim.physics.solver.lanes import WIDTH, load, scaled, store, vec6
from castle_sim.physics.solver.records import Array, Record
from castle_sim.physics.solver.state import GROUND
from castle_sim.physics.solver.vectors import ZERO, row


@kernel
def start_columns(head: int, bodies: Array, blocks: Array, factors: Array) -> None:
    """Pack an island's blocks into the start of the pool, clear but for each body's inertia."""
    end = 0
    while head != GROUND:
        body, diagonal = bodies[head], end
        for index in range(body.first_block, body.end_block):
            block = blocks[index]
            block.at, block.chunks = end, bodies[block.body].chunks
            end += WIDTH * body.chunks * block.chunks
        clear(factors, diagonal, end - diagonal)
        for k in range(3):
            store_rounded(factors, diagonal + k * body.chunks, scaled(body.haste, mass_row(body, k)))
            turning = scaled(body.haste, vec6(ZERO, row(body.inertia, k)))
            store_rounded(factors, diagonal + (3 + k) * body.chunks, turning)
        for slot in range(FIRST_MODE, body.chunks * WIDTH):
            factors[(diagonal + slot * body.chunks) * WIDTH + slot] = body.inertias[slot]
        head = body.later


@inline
def _add_batch(
    scene: Record, pair: Record, bodies: Array, blocks: Array, factors: Array, scratch: Record, depth: int
) -> None:
    """Add leftᵀ · right to the blocks of both bodies. One outside the island counts as held still."""
    a, b = bodies[pair.a], bodies[pair.b]
    width, weight = a.chunks + b.chunks, scene.step * scene.step
    for one, start in ((pair.a, 0), (pair.b, a.chunks)):
        for two, other_start in ((pair.a, 0), (pair.b, a.chunks)):
            body, other = bodies[one], bodies[two]
            if body.island == other.island == pair.island and body.rank <= other.rank:
                block = int(body.first_block) if one == two else int(coupling_index(body, two, blocks))
                shape, left, right = (body.chunks, other.chunks), (start, width), (other_start, width)
                at = blocks[block].at
                add_product(
                    factors, at, shape, one == two, weight, scratch.left, left, scratch.right, right, depth
                )


@kernel
def add_pair(
    scene: Record,
    pair: Record,
    bodies: Array,
    contacts: Array,
    pool: Array,
    blocks: Array,
    factors: Array,
    scratch: Record,
) -> None:
    """Add a loaded pair: for each contact, its rows on either side of its 3 × 3 stiffness."""
    width, depth = bodies[pair.a].chunks + bodies[pair.b].chunks, 0
    for index in range(pair.first_contact, pair.end_active):
        contact = contacts[index]
        if contact.regime:
            for chunk in range(width):
                at = contact.first_row + chunk
                motion = load(pool, at), load(pool, at + width), load(pool, at + 2 * width)
                weighted = point_stiffness(pair, contact, motion)
                for k in range(3):
                    store(scratch.left, (depth + k) * width + chunk, motion[k])
                    store(scratch.right, (depth + k) * width + chunk, weighted[k])
            depth += 3
        if depth == 3 * BATCH or (depth and index + 1 == pair.end_active):
            _add_batch(scene, pair, bodies, blocks, factors, scratch, depth)
            depth = 0
