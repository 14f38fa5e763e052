"""Dividing a plan into runs of pieces that stand apart, so that each can be built by itself."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.building.surroundings import Circle
from castle_sim.cards.stock import Kind, Stock
from castle_sim.castle.plan import Cell, Hand, Heap, Piece, Single, Tent, card_count
from castle_sim.units import MM

MARGIN = 10 * MM  # Round each piece, for moving into a seat or making way, besides
WORST_SLIP = 6  # so many standard deviations of the hand's shift.
FEWEST_CARDS = 20  # Smaller runs are joined to the next, since each run has a cost of its own.


def circle(piece: Piece, stock: Stock, hand: Hand) -> Circle:
    """The x, y and radius of a circle that holds a piece, seen from above, wherever the hand puts it."""
    size = stock.size(Kind.HEKI if isinstance(piece, Heap) else piece.kind)
    radius = math.hypot(*size) / 2
    if isinstance(piece, Heap):
        radius += math.hypot(*piece.size) / 2
    elif isinstance(piece, Tent):
        height, ridge = stock.wall_size(piece.kind)
        lean = piece.lean or max(stock.lean, stock.karigoya_lean)
        radius = max(radius, math.hypot(height * math.sin(lean), ridge / 2))
    elif isinstance(piece, Cell):
        radius = max(size)
    x, y = piece.position[:2] if isinstance(piece, Single) else piece.at
    return x, y, radius + MARGIN + WORST_SLIP * hand.shift


def runs_apart(pieces: Sequence[Piece], stock: Stock, hand: Hand) -> Iterator[list[Piece]]:
    """The pieces in order, cut wherever nothing before can touch anything after."""
    circles: Floats = np.array([circle(piece, stock, hand) for piece in pieces])
    run: list[Piece] = []
    cards = last = 0
    for index, (piece, (x, y, radius)) in enumerate(zip(pieces, circles.tolist(), strict=True)):
        later = circles[last:]
        near = np.flatnonzero(np.hypot(later[:, 0] - x, later[:, 1] - y) < later[:, 2] + radius)
        last = max(last + int(near.max(initial=0)), index)
        run.append(piece)
        cards += card_count(piece)
        if index == len(pieces) - 1 or (index == last and cards >= FEWEST_CARDS):
            yield run
            run, cards = [], 0
