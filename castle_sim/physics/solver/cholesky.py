"""Sparse LDLᵀ on 6 × 6 blocks, in place: a column ends up as D⁻¹, then D⁻¹ times each of its couplings."""

from castle_sim.physics.solver.blocks import Rows, diagonal_of, rows_of
from castle_sim.physics.solver.compiling import inline, kernel
from castle_sim.physics.solver.lanes import (
    Vec6,
    lane,
    load,
    plus,
    reciprocal,
    scaled,
    store,
    transposed,
    with_lane,
)
from castle_sim.physics.solver.records import Array, Record
from castle_sim.physics.solver.state import GROUND


@inline
def _mix(weights: tuple[float, ...], rows: Rows) -> Vec6:
    """The sum of the rows, each times its weight."""
    first = plus(plus(scaled(weights[0], rows[0]), weights[1], rows[1]), weights[2], rows[2])
    second = plus(plus(scaled(weights[3], rows[3]), weights[4], rows[4]), weights[5], rows[5])
    return plus(first, 1.0, second)


@inline
def _row(block: Array, k: int) -> tuple[float, ...]:
    return block[k, 0], block[k, 1], block[k, 2], block[k, 3], block[k, 4], block[k, 5]


@inline
def _column(block: Array, k: int) -> tuple[float, ...]:
    return block[0, k], block[1, k], block[2, k], block[3, k], block[4, k], block[5, k]


@inline
def _lanes(value: Vec6) -> tuple[float, ...]:
    return lane(value, 0), lane(value, 1), lane(value, 2), lane(value, 3), lane(value, 4), lane(value, 5)


@inline
def cleared(row: Vec6, k: int, pivot_row: Vec6) -> Vec6:
    return plus(with_lane(row, k, 0.0), -lane(row, k), pivot_row)


@inline
def _pivot(rows: Rows, k: int) -> Rows:
    """Clear column k with the first row, which then goes last. The inverse's column takes its place."""
    pivot_row = scaled(reciprocal(lane(rows[0], k)), with_lane(rows[0], k, 1.0))
    return (
        cleared(rows[1], k, pivot_row),
        cleared(rows[2], k, pivot_row),
        cleared(rows[3], k, pivot_row),
        cleared(rows[4], k, pivot_row),
        cleared(rows[5], k, pivot_row),
        pivot_row,
    )


@inline
def _invert(block: Array) -> None:
    """Gauss-Jordan. The block is positive definite, so it needs no search for pivots."""
    rows = rows_of(block)
    for k in range(6):
        rows = _pivot(rows, k)
    for k in range(6):
        store(block, k, rows[k])


@inline
def _eliminate(body: Record, bodies: Array, blocks: Array, undivided: Array) -> None:
    diagonal = blocks[body.first_block].rows
    _invert(diagonal)
    # From the last coupling back, so that each meets only couplings that are already divided by D.
    for left in range(body.end_block - 1, body.first_block, -1):
        coupling = blocks[left].rows
        rows = rows_of(coupling)
        for k in range(6):
            store(undivided, k, load(coupling, k))
            store(coupling, k, _mix(_row(diagonal, k), rows))
        target = int(bodies[blocks[left].body].first_block)
        for right in range(left, body.end_block):
            while blocks[target].body != blocks[right].body:
                target += 1
            divided, result = rows_of(blocks[right].rows), blocks[target].rows
            for k in range(6):
                store(result, k, plus(load(result, k), -1.0, _mix(_column(undivided, k), divided)))


@kernel
def factorise(head: int, bodies: Array, blocks: Array, scratch: Record) -> None:
    while head != GROUND:
        _eliminate(bodies[head], bodies, blocks, scratch.rows)
        head = bodies[head].later


@kernel
def substitute(head: int, bodies: Array, blocks: Array) -> None:
    """Solve in place: each diagonal block's `side` holds the right-hand side, and then the solution."""
    last = head
    while head != GROUND:
        body = bodies[head]
        diagonal = blocks[body.first_block]
        known = _lanes(load(diagonal.side, 0))
        for index in range(body.first_block + 1, body.end_block):
            other = diagonal_of(bodies[blocks[index].body], blocks).side
            store(other, 0, plus(load(other, 0), -1.0, _mix(known, rows_of(blocks[index].rows))))
        store(diagonal.side, 0, _mix(known, rows_of(diagonal.rows)))
        last, head = head, body.later
    while last != GROUND:
        body = bodies[last]
        solution = load(diagonal_of(body, blocks).side, 0)
        for index in range(body.first_block + 1, body.end_block):
            known = _lanes(load(diagonal_of(bodies[blocks[index].body], blocks).side, 0))
            solution = plus(solution, -1.0, _mix(known, transposed(rows_of(blocks[index].rows))))
        store(diagonal_of(body, blocks).side, 0, solution)
        last = body.earlier
