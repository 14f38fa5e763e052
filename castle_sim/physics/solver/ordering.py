"""The order in which an island's bodies are eliminated, and the blocks that this fills in."""

from typing import Any

from numba import types, uint64
from numba.extending import intrinsic

from castle_sim.physics.solver.compiling import inline, kernel
from castle_sim.physics.solver.records import Array, Record
from castle_sim.physics.solver.state import GROUND

ELIMINATED = 2**30  # In place of a degree.


@intrinsic
def _count_bits(_typing: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda _context, builder, _signature, args: builder.ctpop(args[0])


@inline
def _bit(slot: int) -> int:
    return uint64(1) << uint64(slot & 63)


@inline
def _connect(
    bodies: Array, members: Array, size: int, pairs: Array, links: Array, degrees: Array, graph: Array
) -> None:
    words = size // 64 + 1
    for index in range(size * words):
        graph[index] = 0
    for slot in range(size):
        body = bodies[members[slot]]
        degrees[slot] = 0
        for link in range(body.first_link, body.end_link):
            other = bodies[links[link].other]
            if other.island == body.island and pairs[links[link].pair].loaded:
                graph[slot * words + (other.slot >> 6)] |= _bit(other.slot)
                degrees[slot] += 1


@inline
def _least_connected(degrees: Array, size: int) -> int:
    # Degree and slot in one number, so that the loop is a plain minimum and vectorises.
    least = ELIMINATED << 32
    for slot in range(size):
        key = int(degrees[slot]) << 32 | slot
        least = key if key < least else least
    return least & 0xFFFFFFFF


@inline
def _eliminate(
    slot: int, words: int, members: Array, degrees: Array, graph: Array, blocks: Array, end: int
) -> int:
    """Give a member a block for each of its neighbours, and join them all to each other."""
    for word in range(words):
        bits = graph[slot * words + word]
        while bits:
            rest = bits & (bits - uint64(1))
            neighbour = 64 * word + _count_bits((bits ^ rest) - uint64(1))
            bits = rest
            blocks[end].body = members[neighbour]
            end += 1
            degree = -2
            for other in range(words):
                graph[neighbour * words + other] |= graph[slot * words + other]
                degree += _count_bits(graph[neighbour * words + other])
            graph[neighbour * words + (slot >> 6)] ^= _bit(slot)
            graph[neighbour * words + (neighbour >> 6)] ^= _bit(neighbour)
            degrees[neighbour] = degree
    degrees[slot] = ELIMINATED
    return end


@inline
def _sort_column(body: Record, bodies: Array, blocks: Array) -> None:
    for end in range(body.first_block + 2, body.end_block):
        moving, place = blocks[end].body, end
        while bodies[blocks[place - 1].body].rank > bodies[moving].rank:
            blocks[place].body = blocks[place - 1].body
            place -= 1
        blocks[place].body = moving


@kernel
def order_island(
    bodies: Array,
    members: Array,
    size: int,
    pairs: Array,
    links: Array,
    degrees: Array,
    graph: Array,
    blocks: Array,
    start: int,
) -> tuple[int, int]:
    """Order by minimum degree (Tinney and Walker, 1967), and lay out the columns from block `start` on.

    Returns the first body, and the end of the blocks used, or -1 if they do not fit.
    """
    _connect(bodies, members, size, pairs, links, degrees, graph)
    previous, end = GROUND, start
    for rank in range(size):
        slot = _least_connected(degrees, size)
        if end + degrees[slot] >= len(blocks):
            return GROUND, -1
        body = bodies[members[slot]]
        body.rank, body.earlier, body.later, body.first_block = rank, previous, GROUND, end
        blocks[end].body = bodies[previous].later = previous = members[slot]
        body.end_block = end = _eliminate(slot, size // 64 + 1, members, degrees, graph, blocks, end + 1)
    for slot in range(size):
        _sort_column(bodies[members[slot]], bodies, blocks)
    return bodies[GROUND].later, end
