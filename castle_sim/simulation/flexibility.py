"""What bending does to a castle at rest."""

from dataclasses import dataclass

import numpy as np

from castle_sim.cards.bends import placed_points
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
    """A folded floor is not level to begin with, so its sag is from where it would lie with no load."""
    shape, pose, count = castle.shapes[card], castle.poses[card], len(castle.shapes[card].panels)
    points = shape.rectangles[:count, None].apply(_ACROSS_A_FLOOR * shape.half_extents[:count, None])
    heights = placed_points(shape, pose, points)[..., 2]
    if shape.folds:
        heights -= points[..., ::2] @ pose.rotation[2, ::2]
    return float(np.ptp(heights))


def _buckling_margin(castle: Castle, card: int, contacts: Contacts) -> float:
    from castle_sim.physics.flexible.buckling import buckling_factor
    from castle_sim.physics.flexible.panels import stiffness_of_panel
    from castle_sim.physics.flexible.plates import plate_of

    shape, own = castle.shapes[card], contacts.where((contacts.first == card) | (contacts.second == card))
    forces = np.where(own.first == card, 1, -1)[:, None] * own.force
    stiffness = castle.stock.spec(castle.cards[card].kind).material.stiffness
    owners, factors = shape.nearest_panels(castle.poses[card].inverse().apply(own.point)), []
    for number, panel in enumerate(shape.panels):
        pose, is_own = castle.poses[card] @ shape.rectangles[number], owners == number
        plate = plate_of(panel, stiffness_of_panel(shape, panel, stiffness) if shape.folds else stiffness)
        places, in_plane = pose.inverse().apply(own.point[is_own]), forces[is_own] @ pose.rotation
        creases = [side for side in (-1, 1) if 0 <= number + side < len(shape.panels)]
        factors.append(buckling_factor(plate, places[:, :2], in_plane[:, :2], steeper_axis(pose), creases))
    return min(factors)
