"""What is in the hand's way during one course, in which nothing moves."""

from collections.abc import Sequence

import numpy as np

from castle_sim.arrays import Bools, Floats
from castle_sim.cards.boxes import Boxes
from castle_sim.cards.poses import Poses
from castle_sim.cards.shapes import Shape

Circle = tuple[float, float, float]  # Its x, y and radius.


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
