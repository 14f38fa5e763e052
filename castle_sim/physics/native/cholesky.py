"""Sparse LDLᵀ on 6 × 6 blocks, in place: a column ends up as D⁻¹, then D⁻¹ times each of its couplings."""

from typing import TypeAlias

from castle_sim.physics.native.compiling import inline, kernel
from castle_sim.physics.native.lanes import Six, inner, load, plus, six, store, with_lane, zeros
from castle_sim.physics.native.state import GROUND, Record, Table

Rows: TypeAlias = tuple[Six, Six, Six, Six, Six, Six]


@inline
def _rows(block: Table) -> Rows:
    return load(block, 0), load(block, 1), load(block, 2), load(block, 3), load(block, 4), load(block, 5)


@inline
def _mix(weights: Table, rows: Rows) -> Six:
    """The sum of the rows, each times its weight."""
    first = plus(plus(plus(zeros(), weights[0], rows[0]), weights[1], rows[1]), weights[2], rows[2])
    second = plus(plus(plus(zeros(), weights[3], rows[3]), weights[4], rows[4]), weights[5], rows[5])
    return plus(first, 1.0, second)


@inline
def _row(block: Table, k: int) -> tuple[float, ...]:
    return block[k, 0], block[k, 1], block[k, 2], block[k, 3], block[k, 4], block[k, 5]


@inline
def _column(block: Table, k: int) -> tuple[float, ...]:
    return block[0, k], block[1, k], block[2, k], block[3, k], block[4, k], block[5, k]


@inline
def _invert(block: Table) -> None:
    """Gauss-Jordan in place. The block is positive definite, so it needs no pivoting."""
    for k in range(6):
        # Column k of the inverse takes the place of the column being cleared.
        pivot_row = plus(zeros(), 1.0 / block[k, k], with_lane(load(block, k), k, 1.0))
        for other in range(6):
            store(block, other, plus(with_lane(load(block, other), k, 0.0), -block[other, k], pivot_row))
        store(block, k, pivot_row)


@inline
def _eliminate(body: Record, bodies: Table, blocks: Table, undivided: Table) -> None:
    diagonal = blocks[body.first_block].rows
    _invert(diagonal)
    # From the last coupling back, so that each meets only couplings that are already divided by D.
    for left in range(body.end_block - 1, body.first_block, -1):
        coupling = blocks[left].rows
        rows = _rows(coupling)
        for k in range(6):
            store(undivided, k, load(coupling, k))
            store(coupling, k, _mix(_row(diagonal, k), rows))
        target = int(bodies[blocks[left].body].first_block)
        for right in range(left, body.end_block):
            while blocks[target].body != blocks[right].body:
                target += 1
            divided, result = _rows(blocks[right].rows), blocks[target].rows
            for k in range(6):
                store(result, k, plus(load(result, k), -1.0, _mix(_column(undivided, k), divided)))


@kernel
def factorise(scene: Record, head: int, bodies: Table, blocks: Table) -> None:
    while head != GROUND:
        _eliminate(bodies[head], bodies, blocks, scene.stiffness)
        head = bodies[head].later


@kernel
def substitute(head: int, bodies: Table, blocks: Table) -> None:
    """Solve in place: the bodies' `direction` holds the right-hand side, and then the solution."""
    last = head
    while head != GROUND:
        body = bodies[head]
        for index in range(body.first_block + 1, body.end_block):
            other = bodies[blocks[index].body].direction
            store(other, 0, plus(load(other, 0), -1.0, _mix(body.direction, _rows(blocks[index].rows))))
        last, head = head, body.later
    while last != GROUND:
        body = bodies[last]
        solution = _mix(body.direction, _rows(blocks[body.first_block].rows))
        for index in range(body.first_block + 1, body.end_block):
            rows, known = _rows(blocks[index].rows), load(bodies[blocks[index].body].direction, 0)
            moved = inner(rows[0], known), inner(rows[1], known), inner(rows[2], known)
            turned = inner(rows[3], known), inner(rows[4], known), inner(rows[5], known)
            solution = plus(solution, -1.0, six(moved, turned))
        store(body.direction, 0, solution)
        last = body.earlier
