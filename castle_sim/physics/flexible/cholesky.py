"""Sparse Cholesky, UᵀU, in place, on blocks as large as their bodies need.

A body's column, as `native.ordering` lays it out, holds its rows of U: a block for itself, then one for each
later neighbour. Each 8 × 8 tile on the diagonal ends up as the inverse of its part of Uᵀ.
"""

import math

from castle_sim.physics.flexible.dense import add_product, add_tile, load_double, product, zeros_for
from castle_sim.physics.native.compiling import inline, kernel
from castle_sim.physics.native.lanes import (
    WIDTH,
    inner,
    lane,
    load,
    number_at,
    plus,
    reciprocal,
    scaled,
    store,
    with_lane,
    zeros,
)
from castle_sim.physics.native.records import Array, Record
from castle_sim.physics.native.state import GROUND


@kernel
def _invert_tile(factors: Array, start: int, stride: int, inverse: Array) -> None:
    """Eliminate the tile, and do the same to an identity."""
    for row in range(WIDTH):
        store(inverse, row, with_lane(zeros_for(factors), row, 1.0))
    for row in range(WIDTH):
        pivots, divisor = (
            load(factors, start + row * stride),
            reciprocal(number_at(factors, start + row * stride, row)),
        )
        found = load(inverse, row)
        for later in range(row + 1, WIDTH):
            multiple, at = -lane(pivots, later) * divisor, start + later * stride
            store(factors, at, plus(load(factors, at), multiple, pivots))
            store(inverse, later, plus(load(inverse, later), multiple, found))
        store(factors, start + row * stride, scaled(math.sqrt(divisor), found))


@inline
def _divide_tile(factors: Array, start: int, stride: int, inverse: Array) -> None:
    tile = (
        load(factors, start),
        load(factors, start + stride),
        load(factors, start + 2 * stride),
        load(factors, start + 3 * stride),
        load(factors, start + 4 * stride),
        load(factors, start + 5 * stride),
        load(factors, start + 6 * stride),
        load(factors, start + 7 * stride),
    )
    for row in range(WIDTH):
        total = zeros_for(factors)
        for k in range(WIDTH):
            total = plus(total, number_at(inverse, row, k), tile[k])
        store(factors, start + row * stride, total)


@kernel
def _factorise_column(
    body: Record, bodies: Array, blocks: Array, factors: Array, size: int, inverse: Array
) -> None:
    own, diagonal = body.chunks, body.first_block * size
    for row in range(own):
        above = diagonal + row, own
        for index in range(body.first_block, body.end_block):
            width, is_diagonal = bodies[blocks[index].body].chunks, index == body.first_block
            for column in range(row if is_diagonal else 0, width):
                top = index * size + column
                tile = top + row * WIDTH * width
                if row:
                    add_tile(factors, (tile, width), -1.0, factors, above, factors, (top, width), row * WIDTH)
                if is_diagonal and column == row:
                    _invert_tile(factors, tile, width, inverse)
                    for k in range(WIDTH):
                        store(inverse, k, load(factors, tile + k * width))
                else:
                    _divide_tile(factors, tile, width, inverse)


@kernel
def _update_later(body: Record, bodies: Array, blocks: Array, factors: Array, size: int) -> None:
    for left in range(body.first_block + 1, body.end_block):
        owner = bodies[blocks[left].body]
        target = int(owner.first_block)
        for right in range(left, body.end_block):
            while blocks[target].body != blocks[right].body:
                target += 1
            width = bodies[blocks[right].body].chunks
            one, other = (left * size, owner.chunks), (right * size, width)
            shape, depth = (owner.chunks, width), body.chunks * WIDTH
            add_product(
                factors, target * size, shape, left == right, -1.0, factors, one, factors, other, depth
            )


@kernel
def factorise(head: int, bodies: Array, blocks: Array, factors: Array, size: int, inverse: Array) -> None:
    while head != GROUND:
        _factorise_column(bodies[head], bodies, blocks, factors, size, inverse)
        _update_later(bodies[head], bodies, blocks, factors, size)
        head = bodies[head].later


@inline
def _forward(body: Record, bodies: Array, blocks: Array, factors: Array, size: int) -> None:
    own, diagonal = body.chunks, body.first_block * size
    for row in range(own):
        side, solved = load(body.direction, row), zeros()
        for k in range(WIDTH):
            solved = with_lane(
                solved, k, inner(side, load_double(factors, diagonal + (row * WIDTH + k) * own + row))
            )
        store(body.direction, row, solved)
        for index in range(body.first_block, body.end_block):
            other = bodies[blocks[index].body]
            for column in range(row + 1 if index == body.first_block else 0, other.chunks):
                total, tile = zeros(), index * size + row * WIDTH * other.chunks + column
                for k in range(WIDTH):
                    total = plus(total, lane(solved, k), load_double(factors, tile + k * other.chunks))
                store(other.direction, column, plus(load(other.direction, column), -1.0, total))


@inline
def _backward(body: Record, bodies: Array, blocks: Array, factors: Array, size: int) -> None:
    own, diagonal = body.chunks, body.first_block * size
    for index in range(body.first_block + 1, body.end_block):
        other = bodies[blocks[index].body]
        for row in range(own * WIDTH):
            body.direction[row] -= product(
                other.direction, factors, index * size + row * other.chunks, other.chunks
            )
    for row in range(own - 1, -1, -1):
        solved = zeros()
        for k in range(WIDTH):
            start, side = diagonal + (row * WIDTH + k) * own, number_at(body.direction, row, k)
            for column in range(row + 1, own):
                side -= inner(load_double(factors, start + column), load(body.direction, column))
            solved = plus(solved, side, load_double(factors, start + row))
        store(body.direction, row, solved)


@kernel
def substitute(head: int, bodies: Array, blocks: Array, factors: Array, size: int) -> None:
    """Solve in place: each body's `direction` holds the right-hand side, and then the solution."""
    last = head
    while head != GROUND:
        _forward(bodies[head], bodies, blocks, factors, size)
        last, head = head, bodies[head].later
    while last != GROUND:
        _backward(bodies[last], bodies, blocks, factors, size)
        last = bodies[last].earlier
