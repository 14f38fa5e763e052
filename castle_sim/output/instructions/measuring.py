"""Where a part goes, as two distances that a ruler can take from something that is already there."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.cards.poses import turned
from castle_sim.output.instructions.placements import Form, PlacedPart
from castle_sim.units import DEG, MM

RULER = 0.5 * MM  # Distances are rounded to this.
SQUARE = 1 * DEG  # A smaller turn or lean is not worth a word.
SAME_HEIGHT = 10 * MM  # A ruler can reach from one part to another that is this much higher or lower.
BESIDE = 25 * MM  # A neighbour is measured from only if it is this much handier than what the part rests on.
NEIGHBOURS = 24  # Only the nearest parts are tried, and those that it rests on.
LOW, HIGH = 0, 1  # The left or front side, and the right or back.


class Offset(NamedTuple):
    """From one side of an earlier part to one side of a new one, along an axis of the `Location`."""

    axis: int
    side: int
    from_side: int
    start: float
    end: float

    @property
    def distance(self) -> float:
        return rounded(self.end - self.start)


class Location(NamedTuple):
    """How to find a part's place. Parts that are askew together are measured along their own sides."""

    reference: PlacedPart
    is_from_top: bool  # Of the reference. Otherwise from its base.
    turn: float  # Of the axes, from the table's.
    own: Floats  # (n, 3), in those axes: the outline that is measured to,
    other: Floats  # and the one that is measured from.
    offsets: tuple[Offset, Offset]


def rounded(length: float) -> float:
    return round(length / RULER) * RULER


def is_square(angle: float) -> bool:
    return abs(math.remainder(angle, math.pi / 2)) < SQUARE


def extent(points: Floats) -> Floats:
    """(2, 2): the `LOW` and `HIGH` sides of some points, along x and y."""
    return np.array([points[:, :2].min(axis=0), points[:, :2].max(axis=0)])


def position(new: PlacedPart, earlier: Sequence[PlacedPart]) -> Location | None:
    """The shortest pair of measurements. None for the first part, and for a tent that Simegu locate."""
    if not earlier or new.is_seated:
        return None
    covered = {card for one in earlier if one.form is Form.FLAT for card in one.rests_on}
    nearest = set(sorted(earlier, key=lambda one: math.dist(one.middle, new.middle))[:NEIGHBOURS])
    tried = (one for one in earlier if one in nearest or one.carries(new))
    return min((_measured(new, one) for one in tried), key=lambda found: _awkwardness(new, found, covered))


def directly_over(new: PlacedPart, earlier: Sequence[PlacedPart]) -> PlacedPart | None:
    """The nearest flat card below with the same outline, which the eye can line it up with."""
    for one in reversed(earlier):
        if one.form is new.form is Form.FLAT and math.dist(one.middle[:2], new.middle[:2]) < RULER:
            apart = np.linalg.norm(new.base[:, None, :2] - one.base[:, :2], axis=2)
            if apart.min(axis=1).max() < RULER:
                return one
    return None


def _measured(new: PlacedPart, reference: PlacedPart) -> Location:
    foot = new.base[:, 2].min()
    is_from_top = abs(reference.top[:, 2].mean() - foot) <= abs(reference.base[:, 2].mean() - foot)
    is_alike = new.form in (Form.WEIGHT, Form.COLUMN) or is_square(new.heading - reference.heading)
    is_askew = is_alike and not is_square(reference.heading)
    turn = math.remainder(reference.heading, math.pi / 2) if is_askew else 0.0
    own = _landmarks(new, new.base) @ turned(turn)
    other = _landmarks(reference, reference.top if is_from_top else reference.base) @ turned(turn)
    ends, starts = extent(own), extent(other)
    x, y = (
        min(
            (
                Offset(axis, side, from_side, starts[from_side, axis], ends[side, axis])
                for side, from_side in ((LOW, LOW), (HIGH, HIGH), (LOW, HIGH), (HIGH, LOW))
            ),
            key=lambda offset: abs(offset.distance),
        )
        for axis in (0, 1)
    )
    return Location(reference, bool(is_from_top), turn, own, other, (x, y))


def _landmarks(part: PlacedPart, outline: Floats) -> Floats:
    """Coins differ in size, so a weight is known by its middle. A cell is known by its square."""
    middle = outline.mean(axis=0)
    if part.form is Form.CELL:
        edges = outline.reshape(-1, 2, 3)
        return edges[range(len(edges)), np.linalg.norm(edges - middle, axis=2).argmin(axis=1)]
    return middle[None] if part.form is Form.WEIGHT else outline


def _awkwardness(new: PlacedPart, found: Location, covered: set[int]) -> tuple[bool, bool, float]:
    """A ruler cannot reach to another height or under a floor, and a heap has no edges to speak of."""
    is_out_of_reach = abs(found.other[:, 2].mean() - new.base[:, 2].min()) > SAME_HEIGHT
    is_hidden = found.is_from_top and found.reference.cards[0] in covered and not found.reference.carries(new)
    length = sum(abs(offset.distance) for offset in found.offsets)
    length += 0.0 if found.reference.carries(new) else BESIDE
    return bool(is_out_of_reach or is_hidden), found.reference.form is Form.HEAP, round(length, 6)
