"""Sparse Cholesky on tiles of 8 × 8, in place, with blocks as large as their bodies need.

A body's column, as `solver.ordering` lays it out, holds its rows: a block for itself, then one for each later
neighbour. Each tile on the diagonal ends up as the inverse of its part of Uᵀ, where the matrix is UᵀU.
"""

import math

from castle_sim.physics.flexible.dense import add_product, add_tile
from castle_sim.physics.flexible.slots import FIRST_MODE
from castle_sim.physics.solver.cholesky import cleared
from castle_sim.physics.solver.compiling import inline, kernel
from castle_sim.physics.solver.lanes import (
    WIDTH,
    Vec6,
    lane,
    lane_sums_of_tile,
    load,
    load_like,
    number_at,
    plus,
    plus_product,
    reciprocal,
    scaled,
    single_zeros,
    store,
    up_to_lane,
    wide_zeros,
    with_lane,
)
from castle_sim.physics.solver.records import Array, Record
from castle_sim.physics.solver.state import GROUND

Tile = tuple[Vec6, ...]


@inline
def _tile(nothing: Vec6, factors: Array, start: int, stride: int) -> Tile:
    return (
        load_like(nothing, factors, start),
        load_like(nothing, factors, start + stride),
        load_like(nothing, factors, start + 2 * stride),
        load_like(nothing, factors, start + 3 * stride),
        load_like(nothing, factors, start + 4 * stride),
        load_like(nothing, factors, start + 5 * stride),
        load_like(nothing, factors, start + 6 * stride),
        load_like(nothing, factors, start + 7 * stride),
    )


@inline
def _pivot(rows: Tile, k: int) -> Tile:
    """Clear column k with the first row, which then goes last. The inverse's column takes its place."""
    inverse = reciprocal(lane(rows[0], k))
    divided = scaled(inverse, with_lane(rows[0], k, 1.0))
    return (
        cleared(rows[1], k, divided),
        cleared(rows[2], k, divided),
        cleared(rows[3], k, divided),
        cleared(rows[4], k, divided),
        cleared(rows[5], k, divided),
        cleared(rows[6], k, divided),
        cleared(rows[7], k, divided),
        up_to_lane(scaled(math.sqrt(inverse), with_lane(rows[0], k, 1.0)), k),
    )


@kernel
def _invert_tile(factors: Array, start: int, stride: int) -> None:
    rows = _tile(single_zeros(), factors, start, stride)
    for k in range(WIDTH):
        rows = _pivot(rows, k)
        store(factors, start + k * stride, rows[7])


@inline
def _reduce_tile(nothing: Vec6, factors: Array, diagonal: Record, row: int, top: int, stride: int) -> None:
    """Finish a tile off the diagonal, so many tiles down from `top`."""
    own, start = diagonal.chunks, top + row * WIDTH * stride
    if row:
        above = diagonal.at + row, own
        add_tile(nothing, factors, (start, stride), -1.0, factors, above, factors, (top, stride), row * WIDTH)
    tile, inverse = _tile(nothing, factors, start, stride), diagonal.at + row * WIDTH * own + row
    for line in range(WIDTH):
        total = nothing
        for k in range(line + 1):
            total = plus(total, number_at(factors, inverse + line * own, k), tile[k])
        store(factors, start + line * stride, total)


@kernel
def _factorise_column(body: Record, blocks: Array, factors: Array) -> None:
    diagonal, own = blocks[body.first_block], body.chunks
    for row in range(own):
        above, pivot = (diagonal.at + row, own), (diagonal.at + row * WIDTH * own + row, own)
        if row:
            add_tile(single_zeros(), factors, pivot, -1.0, factors, above, factors, above, row * WIDTH)
        _invert_tile(factors, pivot[0], own)
        for index in range(body.first_block, body.end_block):
            block = blocks[index]
            for column in range(row + 1 if index == body.first_block else 0, block.chunks, 2):
                if column + 1 < block.chunks:
                    _reduce_tile(wide_zeros(), factors, diagonal, row, block.at + column, block.chunks)
                else:
                    _reduce_tile(single_zeros(), factors, diagonal, row, block.at + column, block.chunks)


@kernel
def _update_later(body: Record, bodies: Array, blocks: Array, factors: Array) -> None:
    for left in range(body.first_block + 1, body.end_block):
        one, target = blocks[left], int(bodies[blocks[left].body].first_block)
        for right in range(left, body.end_block):
            other = blocks[right]
            while blocks[target].body != other.body:
                target += 1
            shape, at, depth = (one.chunks, other.chunks), blocks[target].at, body.chunks * WIDTH
            left_at, right_at = (one.at, one.chunks), (other.at, other.chunks)
            add_product(factors, at, shape, left == right, -1.0, factors, left_at, factors, right_at, depth)


@inline
def _diagonal_at(body: Record, blocks: Array, slot: int) -> int:
    return (blocks[body.first_block].at + slot * body.chunks) * WIDTH + slot


@inline
def _has_sound_pivots(body: Record, blocks: Array, factors: Array) -> bool:
    """No pivot can be less than the body's own inertia, unless rounding has lost that."""
    turning, are_sound = min(body.principal[0], body.principal[1], body.principal[2]), True
    for slot in range(body.chunks * WIDTH):
        least = body.haste * (turning if 3 <= slot < FIRST_MODE else body.mass)
        are_sound &= factors[_diagonal_at(body, blocks, slot)] ** 2 * least < 4.0
    return are_sound


@kernel
def shift_diagonal(head: int, bodies: Array, blocks: Array, factors: Array, share: float) -> None:
    while head != GROUND:
        for slot in range(bodies[head].chunks * WIDTH):
            factors[_diagonal_at(bodies[head], blocks, slot)] *= 1.0 + share
        head = bodies[head].later


@kernel
def factorise(head: int, bodies: Array, blocks: Array, factors: Array) -> bool:
    """False if single precision was not enough."""
    while head != GROUND:
        _factorise_column(bodies[head], blocks, factors)
        if not _has_sound_pivots(bodies[head], blocks, factors):
            return False
        _update_later(bodies[head], bodies, blocks, factors)
        head = bodies[head].later
    return True


@inline
def _rows_mixed(weights: Array, chunk: int, factors: Array, start: int, stride: int) -> Vec6:
    """The transpose of a tile, times a chunk."""
    even = odd = single_zeros()
    for k in range(0, WIDTH, 2):
        even = plus(even, number_at(weights, chunk, k), load(factors, start + k * stride))
        odd = plus(odd, number_at(weights, chunk, k + 1), load(factors, start + (k + 1) * stride))
    return plus(even, 1.0, odd)


@inline
def _with_products(sums: Tile, tile: Tile, side: Vec6) -> Tile:
    return (
        plus_product(sums[0], tile[0], side),
        plus_product(sums[1], tile[1], side),
        plus_product(sums[2], tile[2], side),
        plus_product(sums[3], tile[3], side),
        plus_product(sums[4], tile[4], side),
        plus_product(sums[5], tile[5], side),
        plus_product(sums[6], tile[6], side),
        plus_product(sums[7], tile[7], side),
    )


@inline
def _empty_tile() -> Tile:
    nothing = single_zeros()
    return nothing, nothing, nothing, nothing, nothing, nothing, nothing, nothing


@inline
def _forward(body: Record, bodies: Array, blocks: Array, factors: Array) -> None:
    own, diagonal = body.chunks, blocks[body.first_block].at
    for row in range(own):
        inverse = _tile(single_zeros(), factors, diagonal + row * WIDTH * own + row, own)
        store(
            body.direction,
            row,
            lane_sums_of_tile(_with_products(_empty_tile(), inverse, load(body.direction, row))),
        )
        for index in range(body.first_block, body.end_block):
            block = blocks[index]
            side = bodies[block.body].direction
            for column in range(row + 1 if index == body.first_block else 0, block.chunks):
                tile = block.at + row * WIDTH * block.chunks + column
                total = _rows_mixed(body.direction, row, factors, tile, block.chunks)
                store(side, column, plus(load(side, column), -1.0, total))


@inline
def _backward(body: Record, bodies: Array, blocks: Array, factors: Array) -> None:
    own, diagonal = body.chunks, blocks[body.first_block].at
    for row in range(own - 1, -1, -1):
        sums = _empty_tile()
        for index in range(body.first_block, body.end_block):
            block = blocks[index]
            side = bodies[block.body].direction
            for column in range(row + 1 if index == body.first_block else 0, block.chunks):
                start = block.at + row * WIDTH * block.chunks + column
                tile = _tile(single_zeros(), factors, start, block.chunks)
                sums = _with_products(sums, tile, load(side, column))
        store(body.direction, row, plus(load(body.direction, row), -1.0, lane_sums_of_tile(sums)))
        store(
            body.direction,
            row,
            _rows_mixed(body.direction, row, factors, diagonal + row * WIDTH * own + row, own),
        )


@kernel
def substitute(head: int, bodies: Array, blocks: Array, factors: Array) -> None:
    """Solve in place: each body's `direction` holds the right-hand side, and then the solution."""
    last = head
    while head != GROUND:
        _forward(bodies[head], bodies, blocks, factors)
        last, head = head, bodies[head].later
    while last != GROUND:
        _backward(bodies[last], bodies, blocks, factors)
        last = bodies[last].earlier
