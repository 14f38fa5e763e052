"""Small dense vectors and matrices, in chunks of eight numbers. Every start and stride counts chunks."""

from typing import Any

from numba import types
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic

from castle_sim.physics.native.compiling import inline, kernel
from castle_sim.physics.native.lanes import (
    WIDTH,
    Vec6,
    lane_sum,
    like,
    load,
    number_at,
    plus,
    plus_product,
    scaled,
    store,
    zeros,
)
from castle_sim.physics.native.records import Array


@intrinsic
def _rows_at_once(_typing: Any, array: Any) -> Any:
    """In double precision, only AVX-512 has the registers for a whole tile's sums. The result is the same."""
    fits = array.dtype == types.float32 or "+avx512f" in get_host_cpu_features()
    rows = WIDTH if fits else WIDTH // 2
    return types.intp(array), lambda context, *_: context.get_constant(types.intp, rows)


@inline
def zeros_for(array: Array) -> Vec6:
    return like(load(array, 0), zeros())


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
        total = plus_product(total, load(vector, chunk), load_double(other, other_start + chunk))
    return lane_sum(total)


@kernel
def add_rows(
    target: Array,
    start: int,
    factor: float,
    weights: Array,
    chunks: int,
    matrix: Array,
    first: int,
    width: int,
) -> None:
    """Add the rows of a matrix, each times its weight and the factor. There is a row for each weight."""
    # Four rows at a time, each from end to end: a wide matrix is too large for the cache, and must stream.
    for row in range(0, chunks * WIDTH, 4):
        one, two = factor * number_at(weights, 0, row), factor * number_at(weights, 0, row + 1)
        three, four = factor * number_at(weights, 0, row + 2), factor * number_at(weights, 0, row + 3)
        for chunk in range(width):
            at = first + row * width + chunk
            total = plus(scaled(one, load(matrix, at)), two, load(matrix, at + width))
            total = plus(plus(total, three, load(matrix, at + 2 * width)), four, load(matrix, at + 3 * width))
            store(target, start + chunk, plus(load(target, start + chunk), 1.0, total))


@inline
def add_tile(
    target: Array,
    at: tuple[int, int],
    sign: float,
    left: Array,
    left_at: tuple[int, int],
    right: Array,
    right_at: tuple[int, int],
    depth: int,
) -> None:
    """Add sign × leftᵀ · right to 8 × 8 numbers. Each is at a first chunk, with a stride for rows."""
    at_once = _rows_at_once(target)
    for top in range(0, WIDTH, at_once):
        t0 = t1 = t2 = t3 = t4 = t5 = t6 = t7 = zeros_for(target)
        for k in range(depth):
            row, here = load(right, right_at[0] + k * right_at[1]), left_at[0] + k * left_at[1]
            t0 = plus(t0, number_at(left, here, top), row)
            t1 = plus(t1, number_at(left, here, top + 1), row)
            t2 = plus(t2, number_at(left, here, top + 2), row)
            t3 = plus(t3, number_at(left, here, top + 3), row)
            if at_once == WIDTH:
                t4, t5 = plus(t4, number_at(left, here, 4), row), plus(t5, number_at(left, here, 5), row)
                t6, t7 = plus(t6, number_at(left, here, 6), row), plus(t7, number_at(left, here, 7), row)
        totals = t0, t1, t2, t3, t4, t5, t6, t7
        for k in range(at_once):
            place = at[0] + (top + k) * at[1]
            store(target, place, plus(load(target, place), sign, totals[k]))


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
        for column in range(row if is_symmetric else 0, across):
            at = start + row * WIDTH * across + column, across
            one, other = (left_at[0] + row, left_at[1]), (right_at[0] + column, right_at[1])
            add_tile(target, at, sign, left, one, right, other, depth)
