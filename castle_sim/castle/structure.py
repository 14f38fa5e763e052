"""What carries what, and the levels and castles that follow from it, worked out from contacts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from castle_sim.arrays import Bools, Floats, Ints
from castle_sim.cards.poses import Poses
from castle_sim.cards.shapes import Shape
from castle_sim.cards.stock import Kind

NONE = -1  # No card: the table, where a support is expected. No castle, where a castle is.
UPRIGHT_WITHIN = math.radians(45)  # Of the vertical.
RIDGE_UP = math.cos(math.radians(30))
BEARING_NORMAL = 0.25  # A contact bears weight if its normal rises at least this much; a nested wall's does.


class Touches(Protocol):
    """Points at which cards touch. Normals point into `first`; `second` is `NONE` for the table."""

    @property
    def first(self) -> Ints: ...
    @property
    def second(self) -> Ints: ...
    @property
    def point(self) -> Floats: ...
    @property
    def normal(self) -> Floats: ...


class Joints(NamedTuple):
    """Points at which cards touched at rest. Each is kept in both cards' own frames, to move with them."""

    cards: Ints  # (joints, 2): the upper card, then the lower, or `NONE` for the table.
    points: Floats  # (joints, 2, 3)
    normals: Floats  # (joints, 3): into the upper card, in the frame of the lower.

    def where(self, keep: Bools) -> "Joints":
        return Joints(self.cards[keep], self.points[keep], self.normals[keep])


@dataclass(frozen=True, eq=False)
class Structure:
    """Each field but `joints` has one entry for each card."""

    supports: tuple[frozenset[int], ...]  # The cards that it rests on, with `NONE` for the table.
    loads: tuple[frozenset[int], ...]  # The cards that rest on it.
    upright: Bools
    level: Ints  # A flat card is on the level of the walls that it carries, or else of those under it.
    castle_of: Ints  # Castles are numbered from 0 in building order; `NONE` for loose cards and weights.
    base: Ints  # The card that its drop is measured from, if its castle stands on a heap; else `NONE`.
    expendable: Bools  # A cap, a roof or a card that carries nothing: its fall is only damage.
    joints: Joints

    @property
    def levels(self) -> int:
        return int(self.level[self.upright].max(initial=0))

    @property
    def castles(self) -> int:
        return int(self.castle_of.max(initial=NONE)) + 1


def is_upright(poses: Poses) -> Bools:
    return np.abs(poses.rotation[..., 2, 2]) <= math.sin(UPRIGHT_WITHIN) + 1e-9


def are_walls(shapes: Sequence[Shape], poses: Poses) -> Bools:
    """As `is_upright`. A folded card is a wall if it stands on its edge, or as a tent with one ridge."""
    walls = is_upright(poses)
    for card, shape in enumerate(shapes):
        if shape.folds:
            _, along_folds, face = poses.rotation[card, 2]
            is_tent = len(shape.folds) == 1 and -face * math.copysign(1.0, shape.folds[0]) > RIDGE_UP
            walls[card] = is_tent or abs(along_folds) >= math.cos(UPRIGHT_WITHIN)
    return walls


def analyse(
    kinds: Sequence[Kind], shapes: Sequence[Shape], loose: Bools, poses: Poses, touches: Touches
) -> Structure:
    """The structure of cards at rest. `loose` marks the cards of a heap."""
    weights = np.array([kind.is_weight for kind in kinds], bool)
    upright = are_walls(shapes, poses) & ~loose & ~weights
    heights = poses.position[:, 2]
    supports, loads = _carrying(touches, upright, heights)
    castle_of = np.where(weights, NONE, _castles(touches, upright, loose))
    return Structure(
        supports=supports,
        loads=loads,
        upright=upright,
        level=_levels(supports, upright, heights),
        castle_of=castle_of,
        base=_bases(supports, castle_of, loose, upright),
        expendable=np.array(
            [_is_expendable(card, kinds, loads, upright) for card in range(len(kinds))], bool
        ),
        joints=_joints(touches, poses),
    )


def _joints(touches: Touches, poses: Poses) -> Joints:
    is_upper = (touches.normal[:, 2] > 0)[:, None]
    pairs = np.column_stack([touches.first, touches.second])
    cards = np.where(is_upper, pairs, pairs[:, ::-1])
    # The table's frame goes last, where `NONE` picks it.
    into_own = Poses.concatenate([poses.bent_by(None), Poses.at((0, 0, 0))[None]]).inverse()[cards]
    normals = np.where(is_upper, touches.normal, -touches.normal)
    return Joints(
        cards,
        into_own.apply(touches.point[:, None]),
        np.einsum("jik,jk->ji", into_own.rotation[:, 1], normals),
    )


def _carrying(
    touches: Touches, upright: Bools, heights: Floats
) -> tuple[tuple[frozenset[int], ...], tuple[frozenset[int], ...]]:
    supports: list[set[int]] = [set() for _ in heights]
    loads: list[set[int]] = [set() for _ in heights]
    rise = touches.normal[:, 2]
    uppers, lowers = np.where(rise > 0, (touches.first, touches.second), (touches.second, touches.first))
    # A wall rests on what is under its foot. What it leans on, such as its tent's other wall, does not count.
    bearing = (np.abs(rise) > BEARING_NORMAL) & (~upright[uppers] | (touches.point[:, 2] < heights[uppers]))
    for upper, lower in set(zip(uppers[bearing].tolist(), lowers[bearing].tolist(), strict=True)):
        supports[upper].add(lower)
        if lower != NONE:
            loads[lower].add(upper)
    return tuple(map(frozenset, supports)), tuple(map(frozenset, loads))


def beneath(card: int, supports: Sequence[frozenset[int]], upright: Bools) -> set[int]:
    """The cards under a card, down through any flat ones, as far as the first uprights."""
    found: set[int] = set()
    frontier = [card]
    while frontier:
        new = supports[frontier.pop()] - found - {NONE, card}
        found |= new
        frontier.extend(below for below in new if not upright[below])
    return found


def _levels(supports: Sequence[frozenset[int]], upright: Bools, heights: Floats) -> Ints:
    level = np.zeros(len(heights), np.int64)
    floor_level = level.copy()
    # Uprights from the bottom up, then the flat cards. A wall nested on another shares its level.
    for card in np.lexsort((heights, ~upright)).tolist():
        under = beneath(card, supports, upright)
        walls = [below for below in under if upright[below]]
        if not upright[card]:
            level[card] = floor_level[card] or max(level[walls].max(initial=0), 1)
            continue
        floors = under.difference(walls)
        # A floor's end may press on the foot of a wall beside it, which is not beneath it for that.
        top = max((heights[floor] for floor in floors), default=math.inf)
        walls = [wall for wall in walls if wall in supports[card] or heights[wall] < top]
        level[card] = max((level[wall] + (wall not in supports[card]) for wall in walls), default=1)
        for floor in floors:
            floor_level[floor] = floor_level[floor] or level[card]
    return level


def _castles(touches: Touches, upright: Bools, loose: Bools) -> Ints:
    """Cards that touch are one castle. Flat cards that touch no wall are none, unless there is no wall."""
    joins = (touches.second != NONE) & ~loose[touches.first] & ~loose[touches.second]
    if not upright.any():
        return np.where(loose, NONE, 0)
    groups = component_labels(len(loose), touches.first[joins], touches.second[joins])
    with_walls = np.unique(groups[upright])
    return np.where(np.isin(groups, with_walls), np.searchsorted(with_walls, groups), NONE)


def _bases(supports: Sequence[frozenset[int]], castle_of: Ints, loose: Bools, upright: Bools) -> Ints:
    base = np.full(len(loose), NONE)
    for card in reversed(np.flatnonzero(~loose & ~upright & (castle_of != NONE)).tolist()):
        if any(below != NONE and loose[below] for below in supports[card]):
            base[castle_of == castle_of[card]] = card
    return base


def _is_expendable(card: int, kinds: Sequence[Kind], loads: Sequence[frozenset[int]], upright: Bools) -> bool:
    carries_one_bare_tent = len(loads[card]) <= 2 and all(
        upright[wall] and not loads[wall] for wall in loads[card]
    )
    return not loads[card] or (kinds[card] is Kind.SMALL_YANEGAE and carries_one_bare_tent)


def component_labels(count: int, first: Ints, second: Ints) -> Ints:
    """For each of `count` things, the lowest that the pairs (`first`, `second`) link it to, or itself.

    This is hooking and pointer jumping, after Shiloach and Vishkin (1982). SciPy's is slow to import.
    """
    lowest = np.arange(count)
    while True:
        ends = lowest[first], lowest[second]
        if np.array_equal(*ends):
            return lowest
        np.minimum.at(lowest, np.maximum(*ends), np.minimum(*ends))
        while not np.array_equal(lowest[lowest], lowest):
            lowest = lowest[lowest]
