"""Where a part goes, as two distances that a ruler can take from something that is already there."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.output.instructions.placements import Form, Placement
from castle_sim.units import MM

RULER = 0.5 * MM  # Distances are rounded to this.
SAME_HEIGHT = 10 * MM  # A ruler can reach from one part to another that is this much higher or lower.
BESIDE = 25 * MM  # A neighbour is measured from only if it is this much handier than what the part rests on.
LOW, HIGH = 0, 1  # The left or front side, and the right or back.


class Offset(NamedTuple):
    """From one side of an earlier part to one side of a new one, along x or y."""

    axis: int
    side: int
    from_side: int
    start: float
    end: float

    @property
    def distance(self) -> float:
        return rounded(self.end - self.start)


class Position(NamedTuple):
    """How to find a part's place."""

    reference: Placement
    outline: Floats  # (n, 3): the edge or ridge of the reference that is measured from.
    offsets: tuple[Offset, Offset]


def rounded(length: float) -> float:
    return round(length / RULER) * RULER


def extent(points: Floats) -> Floats:
    """(2, 2): the `LOW` and `HIGH` sides of some points, along x and y."""
    return np.array([points[:, :2].min(axis=0), points[:, :2].max(axis=0)])


def position(new: Placement, earlier: Sequence[Placement]) -> Position | None:
    """The shortest pair of measurements. None for the first part, and for a tent that Simegu locate."""
    if not earlier or (new.form is Form.TENT and len(new.simegu) > 1):
        return None
    return min((_measured(new, one) for one in earlier), key=lambda found: _awkwardness(new, found))


def directly_over(new: Placement, earlier: Sequence[Placement]) -> Placement | None:
    """The nearest flat card below with the same outline, which the eye can line it up with."""
    for one in reversed(earlier):
        if one.form is new.form is Form.FLAT:
            apart = np.linalg.norm(new.base[:, None, :2] - one.base[:, :2], axis=2)
            if apart.min(axis=1).max() < RULER:
                return one
    return None


def _measured(new: Placement, reference: Placement) -> Position:
    foot = new.base[:, 2].min()
    outline = min(reference.top, reference.base, key=lambda points: abs(points[:, 2].mean() - foot))
    own, other = extent(new.base), extent(outline)
    x, y = (
        min(
            (
                Offset(axis, side, from_side, other[from_side, axis], own[side, axis])
                for side, from_side in ((LOW, LOW), (HIGH, HIGH), (LOW, HIGH), (HIGH, LOW))
            ),
            key=lambda offset: abs(offset.distance),
        )
        for axis in (0, 1)
    )
    return Position(reference, outline, (x, y))


def _awkwardness(new: Placement, found: Position) -> tuple[bool, bool, float]:
    """A heap has no edges to speak of, and a ruler cannot reach to another height."""
    is_out_of_reach = abs(found.outline[:, 2].mean() - new.base[:, 2].min()) > SAME_HEIGHT
    is_support = found.reference.carries(new)
    length = sum(abs(offset.distance) for offset in found.offsets) + (0.0 if is_support else BESIDE)
    return found.reference.form is Form.HEAP, bool(is_out_of_reach), round(length, 6)
