"""Small dense vectors and matrices, in chunks of eight numbers. Every start and stride counts chunks.

A card's own vectors are in double precision. What is tabulated or linearised is in single.
"""

from castle_sim.physics.solver.compiling import inline, kernel
from castle_sim.physics.solver.lanes import (
    WIDTH,
    Vec6,
    lane,
    lane_sum,
    larger,
    like,
    load,
    load_like,
    number_at,
    plus,
    plus_product,
    single_zeros,
    store,
    wide_zeros,
    zeros,
)
from castle_sim.physics.solver.records import Array


@inline
def load_double(array: Array, index: int) -> Vec6:
    return like(zeros(), load(array, index))


@inline
def store_rounded(array: Array, index: int, chunk: Vec6) -> None:
    """In the array's own precision."""
    store(array, index, like(load(array, index), chunk))


@inline
def clear(vector: Array, start: int, chunks: int) -> None:
    for chunk in range(start, start + chunks):
        store_rounded(vector, chunk, zeros())


@inline
def copy(target: Array, start: int, source: Array, source_start: int, chunks: int) -> None:
    for chunk in range(chunks):
        store_rounded(target, start + chunk, load(source, source_start + chunk))


@inline
def add_multiple(target: Array, factor: float, source: Array, source_start: int, chunks: int) -> None:
    for chunk in range(chunks):
        store(target, chunk, plus(load(target, chunk), factor, load_double(source, source_start + chunk)))


@inline
def product(vector: Array, other: Array, other_start: int, chunks: int) -> float:
    total = zeros()
    for chunk in range(chunks):
        total = plus_product(total, load_double(vector, chunk), load_double(other, other_start + chunk))
    return lane_sum(total)


@inline
def largest_lane(chunk: Vec6) -> float:
    most = lane(chunk, 0)
    for index in range(1, WIDTH):
        most = lane(chunk, index) if lane(chunk, index) > most else most
    return most


@inline
def largest_size(sizes: Vec6, chunk: Vec6) -> Vec6:
    return larger(sizes, larger(chunk, plus(chunk, -2.0, chunk)))


@inline
def mixed(weights: Array, first: int, end: int, table: Array, start: int) -> Vec6:
    """The sum of an even number of a table's rows, from one to before another, each times its weight."""
    even = odd = single_zeros()
    for row in range(first, end, 2):
        even = plus(even, number_at(weights, 0, row), load(table, start + row))
        odd = plus(odd, number_at(weights, 0, row + 1), load(table, start + row + 1))
    return plus(even, 1.0, odd)


@inline
def add_tile(
    nothing: Vec6,
    target: Array,
    at: tuple[int, int],
    sign: float,
    left: Array,
    left_at: tuple[int, int],
    right: Array,
    right_at: tuple[int, int],
    depth: int,
) -> None:
    """Add sign × leftᵀ · right to 8 rows as wide as `nothing`. Each is at a first chunk, with a stride."""
    t0 = t1 = t2 = t3 = t4 = t5 = t6 = t7 = nothing
    for k in range(depth):
        row, here = load_like(nothing, right, right_at[0] + k * right_at[1]), left_at[0] + k * left_at[1]
        t0, t1 = plus(t0, number_at(left, here, 0), row), plus(t1, number_at(left, here, 1), row)
        t2, t3 = plus(t2, number_at(left, here, 2), row), plus(t3, number_at(left, here, 3), row)
        t4, t5 = plus(t4, number_at(left, here, 4), row), plus(t5, number_at(left, here, 5), row)
        t6, t7 = plus(t6, number_at(left, here, 6), row), plus(t7, number_at(left, here, 7), row)
    totals = t0, t1, t2, t3, t4, t5, t6, t7
    for k in range(WIDTH):
        place = at[0] + k * at[1]
        store(target, place, plus(load_like(nothing, target, place), sign, totals[k]))


@kernel
def add_product(
    target: Array,
    start: int,
    size: tuple[int, int],
    is_symmetric: bool,
    sign: float,
    left: Array,
    left_at: tuple[int, int],
    right: Array,
    right_at: tuple[int, int],
    depth: int,
) -> None:
    """`add_tile` for a matrix of so many chunks down and across. Of a symmetric one, only the upper tiles."""
    down, across = size
    for row in range(down):
        for column in range(row if is_symmetric else 0, across, 2):
            at = start + row * WIDTH * across + column, across
            one, other = (left_at[0] + row, left_at[1]), (right_at[0] + column, right_at[1])
            if column + 1 < across:
                add_tile(wide_zeros(), target, at, sign, left, one, right, other, depth)
            else:
                add_tile(single_zeros(), target, at, sign, left, one, right, other, depth)
