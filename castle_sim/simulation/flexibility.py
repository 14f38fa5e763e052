"""What bending does to a castle at rest."""

from dataclasses import dataclass

import numpy as np

from castle_sim.cards.bends import bent_points
from castle_sim.castle.model import Castle
from castle_sim.castle.structure import NONE
from castle_sim.castle.walls import steeper_axis
from castle_sim.physics.world import Contacts

_ACROSS_A_FLOOR = np.stack(np.meshgrid(*[np.linspace(-1, 1, 13)] * 2, 0.0), axis=-1).reshape(-1, 3)


@dataclass(frozen=True)
class Flexing:
    """How a castle of cards that bend stands at rest. Both are by card."""

    sags: dict[int, float]  # How far each floor is out of level, from its lowest point to its highest.
    buckling_margins: dict[int, float]  # How many times its load each wall could take. It may be infinite.

    @property
    def overloaded(self) -> list[int]:
        """The walls with a margin under 1, the worst first."""
        margins = self.buckling_margins
        return sorted((wall for wall in margins if margins[wall] < 1), key=margins.__getitem__)


def flexing(castle: Castle, contacts: Contacts) -> Flexing:
    """Of a castle whose poses have bends, from the forces between its cards."""
    built, upright = castle.structure.castle_of != NONE, castle.structure.upright
    return Flexing(
        {card: _sag(castle, card) for card in np.flatnonzero(built & ~upright).tolist()},
        {card: _buckling_margin(castle, card, contacts) for card in np.flatnonzero(built & upright).tolist()},
    )


def _sag(castle: Castle, card: int) -> float:
    shape, pose = castle.shapes[card], castle.poses[card]
    points = _ACROSS_A_FLOOR * shape.half_extents[0]
    return float(
        np.ptp(pose.apply(points if pose.bend is None else bent_points(shape, pose.bend, points))[:, 2])
    )


def _buckling_margin(castle: Castle, card: int, contacts: Contacts) -> float:
    from castle_sim.physics.flexible.buckling import buckling_factor
    from castle_sim.physics.flexible.plates import plate_of

    pose, own = castle.poses[card], contacts.where((contacts.first == card) | (contacts.second == card))
    forces = np.where(own.first == card, 1, -1)[:, None] * own.force @ pose.rotation
    plate = plate_of(castle.shapes[card], castle.stock.spec(castle.cards[card].kind).material.stiffness)
    return buckling_factor(plate, pose.inverse().apply(own.point)[:, :2], forces[:, :2], steeper_axis(pose))
