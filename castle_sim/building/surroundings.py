"""What is near a piece: the cards in the hand's way, and the runs of a plan that stand apart."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from castle_sim.arrays import Bools, Floats
from castle_sim.cards.boxes import Boxes
from castle_sim.cards.poses import Poses
from castle_sim.cards.shapes import Shape
from castle_sim.cards.stock import Kind, Stock
from castle_sim.castle.plan import Cell, Hand, Heap, Piece, Single, Tent, card_count
from castle_sim.units import MM

Circle = tuple[float, float, float]  # Its x, y and radius.

MARGIN = 10 * MM  # Round each piece, for moving into a seat or making way, besides
WORST_SLIP = 6  # so many standard deviations of the hand's shift.
FEWEST_CARDS = 20  # Smaller runs are joined to the next, since each run has a cost of its own.


class Surroundings:
    """The cards as the course found them, and those that it has added. A look takes only what is near."""

    def __init__(self, shapes: Sequence[Shape], poses: Poses) -> None:
        self._shapes, self._poses = list(shapes), poses
        self._found = len(shapes)
        self._added: list[Poses] = []
        reaches = [shape.reach for shape in shapes]
        self._circles: Floats = np.column_stack([poses.position[:, :2], reaches])

    def add(self, shape: Shape, pose: Poses) -> None:
        self._shapes.append(shape)
        self._added.append(pose)
        self._circles = np.concatenate([self._circles, [(*pose.position[:2], shape.reach)]])

    def near(self, circle: Circle, as_found: bool = False) -> Boxes:
        """The cards that may reach into a circle. `as_found` leaves out those of this course."""
        cards = np.flatnonzero(self._overlapping(circle)[: self._found if as_found else None])
        poses = self._poses[cards[cards < self._found]]
        if added := [self._added[card - self._found] for card in cards[cards >= self._found]]:
            poses = Poses.concatenate([poses, Poses.stack(added)])
        boxes = Boxes.of([self._shapes[card] for card in cards], poses)
        return Boxes(boxes.poses, boxes.halves, cards[boxes.owners], boxes.are_tabs)

    def reach_into(self, circle: Circle) -> bool:
        """Whether any card may."""
        return bool(self._overlapping(circle).any())

    def _overlapping(self, circle: Circle) -> Bools:
        (x, y, radius), (xs, ys, reaches) = circle, self._circles.T
        return np.asarray((xs - x) ** 2 + (ys - y) ** 2 < (reaches + radius) ** 2)


def bounding_circle(piece: Piece, stock: Stock, hand: Hand) -> Circle:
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
    circles: Floats = np.array([bounding_circle(piece, stock, hand) for piece in pieces])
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
