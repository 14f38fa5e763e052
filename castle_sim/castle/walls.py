"""The walls of a built castle, and the tents that they form, found from their poses alone."""

import math
from dataclasses import dataclass

import numpy as np

from castle_sim.arrays import Floats, Ints
from castle_sim.cards.poses import Poses
from castle_sim.castle.model import Castle
from castle_sim.castle.structure import NONE
from castle_sim.units import DEG, MM

RIDGE_GAP = 4 * MM  # A tent's top edges are no farther apart, across the ridge or in height.
ASKEW = 20 * DEG  # Ridges this near to parallel, or to square, count as such.
LEAST_SPREAD = 2 * MM  # Walls whose feet are closer are doubled, and no tent.

DOUBLED_ANGLE = 10 * DEG  # Walls this near to parallel,
DOUBLED_GAP = 3 * MM  # and this near face to face, are doubled if one covers the other's middle.


@dataclass(frozen=True, eq=False)
class Wall:
    """An upright card, by the middles of its top and bottom edges."""

    card: int
    top: Floats
    foot: Floats
    half_edge: Floats  # From the middle of either edge to one end.

    @property
    def heading(self) -> float:
        return math.atan2(self.half_edge[1], self.half_edge[0])


@dataclass(frozen=True)
class BuiltTent:
    """Two walls that lean together."""

    walls: tuple[int, int]
    floors: frozenset[int]  # The cards under both feet, with `NONE` for the table.
    at: tuple[float, float]  # The middle of the ridge.
    heading: float  # Of the ridge.


def angle_between(one: float, other: float) -> float:
    """Between two lines with these headings: from 0 to a quarter turn."""
    return abs(math.remainder(one - other, math.pi))


def steeper_axis(pose: Poses) -> int:
    """Which of a wall's own x and y runs from its foot to its top."""
    return int(np.abs(pose.rotation[2, :2]).argmax())


def find_walls(castle: Castle) -> list[Wall]:
    return [_wall(castle, card) for card in _flat_walls(castle).tolist()]


def _flat_walls(castle: Castle) -> Ints:
    return np.flatnonzero(castle.structure.upright & ~castle.folded)


def find_tents(castle: Castle) -> list[BuiltTent]:
    """Every tent, in building order. A wall is in one at most: that with the nearest top edge."""
    walls = find_walls(castle)
    tops = np.array([wall.top for wall in walls]).reshape(-1, 3)
    apart = np.linalg.norm(tops[:, None] - tops, axis=2)
    near = np.argwhere(np.triu(apart < min(min(spec.size) for spec in castle.stock.specs.values()) / 2, 1))
    free, tents = set(range(len(walls))), []
    for one, other in sorted(near.tolist(), key=lambda pair: apart[pair[0], pair[1]]):
        if {one, other} <= free and _lean_together(walls[one], walls[other]):
            free -= {one, other}
            tents.append(_tent(castle, walls[one], walls[other]))
    return sorted(tents, key=lambda tent: tent.walls)


def _wall(castle: Castle, card: int) -> Wall:
    pose = castle.poses[card]
    halves = pose.rotation[:, :2].T * castle.shapes[card].half_sizes[0][:, None]
    steeper = steeper_axis(pose)
    up = halves[steeper] * np.sign(halves[steeper, 2])
    return Wall(card, pose.position + up, pose.position - up, halves[1 - steeper])


def _lean_together(one: Wall, other: Wall) -> bool:
    across = np.array([-math.sin(one.heading), math.cos(one.heading), 0.0])
    gap = one.top - other.top
    spreads = sorted(float((wall.foot - wall.top) @ across) for wall in (one, other))
    return (
        angle_between(one.heading, other.heading) < ASKEW
        and max(abs(gap @ across), abs(gap[2])) < RIDGE_GAP
        and spreads[0] < -LEAST_SPREAD / 2
        and spreads[1] > LEAST_SPREAD / 2
    )


def _tent(castle: Castle, one: Wall, other: Wall) -> BuiltTent:
    structure = castle.structure
    under_both = structure.supports[one.card] & structure.supports[other.card]
    floors = frozenset(card for card in under_both if card == NONE or not structure.upright[card])
    x, y, _ = ((one.top + other.top) / 2).tolist()
    return BuiltTent((one.card, other.card), floors, (x, y), one.heading)


def doubled_pairs(castle: Castle) -> list[list[int]]:
    """The walls that lie face to face, each pair in building order."""
    walls = _flat_walls(castle)
    poses = castle.poses[walls]
    reach = np.array([(*castle.shapes[wall].half_sizes[0], DOUBLED_GAP) for wall in walls]).reshape(-1, 3)
    middles = poses.inverse()[:, None].apply(poses.position)
    covers = (np.abs(middles) <= reach[:, None]).all(axis=2)
    normals = poses.rotation[:, :, 2]
    pieces = np.array([castle.cards[wall].piece for wall in walls])
    parallel = (np.abs(normals @ normals.T) > math.cos(DOUBLED_ANGLE)) & (pieces[:, None] != pieces)
    return walls[np.argwhere(np.triu((covers | covers.T) & parallel, 1))].tolist()
