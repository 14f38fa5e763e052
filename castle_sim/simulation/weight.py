"""A weight that rides on the cards: where its foot rests, and how it presses."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from castle_sim.arrays import Floats, Ints
from castle_sim.cards.bends import Tracked
from castle_sim.cards.boxes import Boxes, points_under
from castle_sim.cards.poses import Poses
from castle_sim.castle.structure import is_upright
from castle_sim.physics.world import Grip
from castle_sim.simulation.replay import bend_terms
from castle_sim.simulation.stage import Stage
from castle_sim.units import MM, G

AS_HIGH = 1 * MM  # Edges this little below the highest take their share, as they would once it gave a little.
# The weight is out of plumb by a thousandth, towards no axis. With none, a perfectly built castle would
# balance past its limit for as long as rounding errors took to grow, and a quicker test would find more.
PLUMB = np.array([0.8e-3, 0.6e-3, -1.0])
_CORNERS = np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)])


class Footing(NamedTuple):
    """The points that carry equal shares of a weight."""

    cards: Ints
    points: Floats  # (points, 3), each in its card's own frame.


def middle_of_top(plates: Boxes) -> Floats:
    """(2,): the middle of the highest card's top, be that a face or an edge."""
    corners = plates.corners[plates.owners == plates.owners[plates.bounds[1][:, 2].argmax()]].reshape(-1, 3)
    height = np.ptp(corners[:, 2])
    is_flat = height < np.ptp(corners[:, :2], axis=0).min() / 4
    top = corners if is_flat else corners[corners[:, 2] > corners[:, 2].max() - AS_HIGH]
    return (top[:, :2].min(axis=0) + top[:, :2].max(axis=0)) / 2


def plates_of(stage: Stage, poses: Poses) -> Boxes:
    """The cards in play, without their tabs, which a weight would push aside or sit between."""
    boxes = Boxes.of(stage.castle.shapes, poses)
    return boxes[~boxes.are_tabs & ~np.isin(boxes.owners, list(stage.absent))]


def footing(stage: Stage, poses: Poses, middle: Floats, width: float) -> Footing | None:
    """Where a square foot comes to rest when it is lowered level. None if only the table is under it."""
    plates, low, high = plates_of(stage, poses), middle - width / 2, middle + width / 2
    is_near = ((plates.bounds[0][:, :2] < high) & (plates.bounds[1][:, :2] > low)).all(axis=1)
    under = {}
    for card in np.unique(plates.owners[is_near]).tolist():
        points = points_under(plates[plates.owners == card], low, high)
        if len(above := points[points[:, 2] > stage.castle.shapes[card].thickness / 4]):
            under[card] = above[above[:, 2] > above[:, 2].max() - AS_HIGH]
    if not under:
        return None
    tops, upright = (
        {card: points[:, 2].max() for card, points in under.items()},
        is_upright(poses) | stage.castle.folded,
    )
    highest = max(tops, key=tops.__getitem__)
    # A flat card hides whatever is under it, however close.
    reach = AS_HIGH if upright[highest] else stage.castle.shapes[highest].thickness / 2
    cards, own_points = [], []
    for card in (card for card, top in tops.items() if top > tops[highest] - reach):
        own = poses[card].inverse().apply(_nearest(under[card], middle + _CORNERS * width / 2))
        cards += [card] * len(own)
        own_points.append(stage.castle.shapes[card].nearest_points(own))
    return Footing(np.array(cards), np.concatenate(own_points))


def _nearest(points: Floats, corners: Floats) -> Floats:
    """For each corner of the foot, the point that is nearest to it, at the height of the highest."""
    raised = np.column_stack([corners, np.full(len(corners), points[:, 2].max())])
    return points[np.linalg.norm(points - raised[:, None], axis=-1).argmin(axis=1)]


class RidingWeight:
    """A mass that is shared among the points of a footing, and moves with them.

    A bare force would fling the cards once they gave way, since it is many times their own weight. So each
    point is tied, for one frame at a time, to where its share would get to in free fall. That is the
    implicit Euler step of a point mass: at rest it presses down with its weight, and holds nothing sideways.
    """

    def __init__(self, stage: Stage, footing: Footing, poses: Poses) -> None:
        self.stage, self.footing, self._as_set = stage, footing, replace(stage.castle, poses=poses)
        shapes = [stage.castle.shapes[card] for card in footing.cards]
        self._tracked = Tracked.on(shapes, footing.points, max(bend_terms(poses), 1))
        self.places = self._places(poses)

    def press(self, mass: float, poses: Poses, frame_s: float) -> None:
        """Bear on the cards for the next frame."""
        before, self.places = self.places, self._places(poses)
        stiffness = mass / len(self.places) / frame_s**2
        targets, velocities = self.places + PLUMB * G * frame_s**2, (self.places - before) / frame_s
        for hand, (card, point) in enumerate(zip(*self.footing, strict=True)):
            grip = Grip(
                self.stage.bodies[card], point, targets[hand], velocities[hand], stiffness, 1e3 * mass
            )
            self.stage.world.hold(grip, hand)

    def lift(self) -> None:
        for hand in range(len(self.places)):
            self.stage.world.hold(None, hand)

    def forces(self, mass: float) -> Floats:
        """(cards, 3): its weight on each card."""
        shares = np.bincount(self.footing.cards, minlength=len(self.stage.castle.cards)) / len(self.places)
        return np.outer(shares, PLUMB * mass * G)

    def has_come_down(self, poses: Poses) -> bool:
        """Whether a card under it has fallen since it was set on."""
        return bool(self._as_set.has_fallen(poses)[self.footing.cards].any())

    def _places(self, poses: Poses) -> Floats:
        under = poses[self.footing.cards]
        return under.apply(self.footing.points if under.bend is None else self._tracked.bent(under.bend))
