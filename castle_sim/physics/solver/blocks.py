"""6 × 6 blocks as six rows, which live in registers.

Where the cards allow, they are in single precision, which halves the registers that they need. The Hessian
only chooses Newton's direction: forces and residuals are in double precision, so the solution loses nothing.
"""

from typing import TypeAlias

from castle_sim.physics.solver.compiling import inline
from castle_sim.physics.solver.lanes import Vec6, like, load, plus, store, zeros
from castle_sim.physics.solver.records import Array, Record

Rows: TypeAlias = tuple[Vec6, Vec6, Vec6, Vec6, Vec6, Vec6]


@inline
def rows_of(block: Array) -> Rows:
    return load(block, 0), load(block, 1), load(block, 2), load(block, 3), load(block, 4), load(block, 5)


@inline
def empty_row(blocks: Array) -> Vec6:
    return like(load(blocks[0].side, 0), zeros())


@inline
def diagonal_of(body: Record, blocks: Array) -> Record:
    return blocks[body.first_block]


@inline
def add_to(block: Array, factor: float, rows: Rows) -> None:
    store(block, 0, plus(load(block, 0), factor, rows[0]))
    store(block, 1, plus(load(block, 1), factor, rows[1]))
    store(block, 2, plus(load(block, 2), factor, rows[2]))
    store(block, 3, plus(load(block, 3), factor, rows[3]))
    store(block, 4, plus(load(block, 4), factor, rows[4]))
    store(block, 5, plus(load(block, 5), factor, rows[5]))
