"""What a builder's hands put down in one movement, and how those movements are grouped into steps."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property, lru_cache
from itertools import groupby, pairwise
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.cards.poses import turned
from castle_sim.cards.simegu import Tab, folded_tabs
from castle_sim.cards.stock import Kind, Stock
from castle_sim.castle.model import Castle
from castle_sim.castle.rules import uses_tab
from castle_sim.castle.structure import NONE
from castle_sim.castle.walls import Wall, find_tents, find_walls
from castle_sim.physics.engines import touching
from castle_sim.report.raster import panel_corners
from castle_sim.units import MM

MOST_IN_A_STEP = 4
LARGEST_STEP = (400 * MM, 280 * MM)  # A wider or deeper plan would be too small to read.
CENTRED = 1 * MM
STACKED_WITHIN = 10 * MM  # A card that is farther aside overhangs, and has a step of its own.
SAME_COURSE = 20 * MM  # Parts whose feet differ more in height go up in separate steps.
STEEP = math.sqrt(0.5)  # The sine of the slope of folds that are nearer upright than level.
LEANS_WITHIN = 1 * MM  # Walls this near each other touch, as far as a hand can tell.


class Form(StrEnum):
    FLAT = "flat"
    TENT = "tent"
    WALL = "wall"
    CELL = "cell"
    COLUMN = "column"
    HEAP = "heap"
    WEIGHT = "weight"


class Simegu(NamedTuple):
    """A tab of one floor card, and the letter by which the booklet knows it."""

    floor: int
    letter: str
    tab: Tab


@dataclass(frozen=True, eq=False)
class PlacedPart:
    """A card that lies, a tent, a lone wall, a cell of four, a folded column, a heap or a weight.

    A folded card that lies, even as a tent, is measured as a flat one, by the box that holds it.
    """

    form: Form
    cards: tuple[int, ...]
    kind: Kind
    base: Floats  # (n, 3): the corners of what it stands on. For walls and panels, the ends of each foot.
    top: Floats  # (n, 3): the corners of what it offers to the cards above. For walls, two for each top edge.
    rests_on: tuple[int, ...]  # With `NONE` for the table.
    simegu: tuple[Simegu, ...] = ()  # That its feet are against.
    leans_on: tuple[int, ...] = ()  # For a lone wall, the other walls that it touches.
    is_seated: bool = False  # A tent that is centred between two Simegu, and so needs no ruler.

    @property
    def number(self) -> str:
        """As messages number its cards: "#7", or "#3–4"."""
        return f"#{self.cards[0]}" + (f"–{self.cards[-1]}" if self.cards[1:] else "")

    def carries(self, other: "PlacedPart") -> bool:
        return any(card in other.rests_on for card in self.cards)

    @property
    def is_upright(self) -> bool:
        return self.form in (Form.TENT, Form.WALL, Form.CELL, Form.COLUMN)

    @cached_property
    def middle(self) -> list[float]:
        """Of its base."""
        return list(self.base.mean(axis=0).tolist())

    @cached_property
    def heading(self) -> float:
        """Of a ridge, a wall's foot or a flat card's long side: from 0 up to a half turn."""
        if self.form is Form.COLUMN:  # It is measured by its box.
            return 0.0
        sides = self.base[1:2] - self.base[0] if self.is_upright else np.diff(self.base[:3], axis=0)
        x, y, _ = sides[np.linalg.norm(sides, axis=1).round(9).argmax()]
        return math.atan2(y, x) % math.pi

    @property
    def spread(self) -> float:
        """Between a tent's feet."""
        return float(np.linalg.norm(self.base[:2].mean(axis=0) - self.base[2:].mean(axis=0)))

    @property
    def reach(self) -> float:
        """How far the top of its first wall leans from over its foot."""
        return float(np.linalg.norm((self.top[:2] - self.base[:2]).mean(axis=0)[:2]))

    @property
    def height(self) -> float:
        return float(self.top[:, 2].mean() - self.base[:, 2].mean())


def lettered_tabs(kind: Kind, stock: Stock) -> dict[str, Tab]:
    """A card's Simegu, lettered as one reads a page."""
    tabs = sorted(folded_tabs(kind, stock), key=lambda tab: (-round(tab.y, 6), tab.x))
    return dict(zip(ascii_uppercase.replace("I", ""), tabs, strict=False))


@lru_cache(maxsize=1)
def card_outlines(castle: Castle) -> list[Floats]:
    """For each card, (panels, 4, 3): round its edge, or round each panel if it is folded."""
    outlines = panel_corners(castle.stock, castle.cards, castle.poses)
    return np.split(outlines, np.cumsum([len(shape.panels) for shape in castle.shapes])[:-1])


def profile_of(castle: Castle, card: int) -> Floats:
    """(folds + 2, 3): the middle of each edge and fold of a folded card, in order."""
    outlines = card_outlines(castle)[card]
    return np.concatenate([outlines[:1, [0, 3]], outlines[:, [1, 2]]]).mean(axis=1)


def find_placements(castle: Castle) -> list[PlacedPart]:
    """Every card of a castle, in building order."""
    outlines = card_outlines(castle)
    walls = {wall.card: wall for wall in find_walls(castle)}
    near = touching(castle.shapes, castle.poses, LEANS_WITHIN)
    pairs = {*zip(near.first.tolist(), near.second.tolist(), strict=True)}
    found = []
    for form, cards in _movements(castle):
        under = sorted({below for card in cards for below in castle.structure.supports[card]} - {*cards})
        simegu = tuple(
            Simegu(floor, letter, tab)
            for floor in under
            if floor != NONE and form in (Form.TENT, Form.WALL)
            for letter, tab in lettered_tabs(castle.cards[floor].kind, castle.stock).items()
            if any(card in walls and _is_held(walls[card], tab, floor, castle) for card in cards)
        )
        leans_on = tuple(
            wall
            for wall in (walls if form is Form.WALL else ())
            if wall not in under and {(wall, cards[0]), (cards[0], wall)} & pairs
        )
        base, top = _base_and_top(form, np.concatenate([outlines[card] for card in cards]))
        kind = castle.cards[cards[0]].kind
        tabs = [castle.poses[one.floor].apply((one.tab.x, one.tab.y, 0.0)) for one in simegu]
        is_seated = (
            form is Form.TENT
            and len(tabs) == 2
            and math.dist(np.mean(tabs, axis=0), base.mean(axis=0)) < CENTRED
        )
        found.append(PlacedPart(form, cards, kind, base, top, tuple(under), simegu, leans_on, is_seated))
    return found


def simegu_in_use(placements: Iterable[PlacedPart]) -> dict[int, tuple[str, ...]]:
    """For each floor card that has any, the letters of the Simegu that a foot rests against."""
    used = sorted({(one.floor, one.letter) for part in placements for one in part.simegu})
    return {floor: tuple(letter for _, letter in own) for floor, own in groupby(used, lambda one: one[0])}


def in_steps(placements: Sequence[PlacedPart]) -> list[tuple[PlacedPart, ...]]:
    """In order: a whole stack, or a few parts of one form, near each other, and none on top of another."""
    runs: list[list[PlacedPart]] = []
    for stack in _stacks(placements):
        if runs and not stack[1:] and not is_stack(runs[-1]) and _may_join(runs[-1], stack[0]):
            runs[-1] += stack
        else:
            runs.append(stack)
    return [
        tuple(run[index] for index in share)
        for run in runs
        for share in np.array_split(
            range(len(run)), 1 if is_stack(run) else math.ceil(len(run) / MOST_IN_A_STEP)
        )
    ]


def is_stack(parts: Sequence[PlacedPart]) -> bool:
    """Whether they are flat cards, each on the one before, and all over the middle of the first."""
    return len(parts) > 1 and all(_is_next_in(parts[0], *pair) for pair in pairwise(parts))


def _stacks(placements: Iterable[PlacedPart]) -> list[list[PlacedPart]]:
    """Any part that is in no stack is one by itself."""
    stacks: list[list[PlacedPart]] = []
    for part in placements:
        if stacks and _is_next_in(stacks[-1][0], stacks[-1][-1], part):
            stacks[-1].append(part)
        else:
            stacks.append([part])
    return stacks


def _is_next_in(bottom: PlacedPart, top: PlacedPart, new: PlacedPart) -> bool:
    aside = math.dist(bottom.middle[:2], new.middle[:2])
    return new.form is top.form is Form.FLAT and top.carries(new) and aside < STACKED_WITHIN


def _is_held(wall: Wall, tab: Tab, floor: int, castle: Castle) -> bool:
    """A tab that only a corner of the foot meets belongs to the next seat."""
    aside = np.linalg.norm(castle.poses[floor].apply((tab.x, tab.y, 0.0)) - wall.foot)
    return uses_tab(wall, tab, floor, castle) and bool(aside < np.linalg.norm(wall.half_edge) - LEANS_WITHIN)


def _may_join(step: Sequence[PlacedPart], new: PlacedPart) -> bool:
    bases = np.concatenate([one.base for one in (*step, new)])
    return (
        new.form is step[0].form
        and new.form is not Form.HEAP
        and not any(one.carries(new) for one in step)
        and bool((np.ptp(bases[:, :2], axis=0) <= LARGEST_STEP).all())
        and abs(new.base[:, 2].min() - step[0].base[:, 2].min()) < SAME_COURSE
    )


def _movements(castle: Castle) -> Iterator[tuple[Form, tuple[int, ...]]]:
    """Two cards in a row that lean together are a tent, even if they were written one by one."""
    piece = [card.piece for card in castle.cards]
    for one, other in (tent.walls for tent in find_tents(castle)):
        is_alike = castle.cards[one].kind is castle.cards[other].kind
        if other == one + 1 and is_alike and piece.count(piece[one]) == piece.count(piece[other]) == 1:
            piece[other] = piece[one]
    for _, group in groupby(range(len(piece)), piece.__getitem__):
        cards = tuple(group)
        if castle.cards[cards[0]].loose:
            yield Form.HEAP, cards
        elif castle.cards[cards[0]].kind.is_weight:
            yield Form.WEIGHT, cards
        elif len(cards) > 1:
            yield Form.TENT if len(cards) == 2 else Form.CELL, cards
        elif castle.folded[cards[0]]:
            yield Form.COLUMN if abs(castle.poses.rotation[cards[0], 2, 1]) > STEEP else Form.FLAT, cards
        else:
            yield Form.WALL if castle.structure.upright[cards[0]] else Form.FLAT, cards


def _base_and_top(form: Form, outlines: Floats) -> tuple[Floats, Floats]:
    if form is Form.HEAP:
        base, top = _box(outlines)
        return base * (1, 1, 0), top
    if form is Form.FLAT and len(outlines) > 1:
        along_folds = outlines[0, 3] - outlines[0, 0]
        axes = turned(math.atan2(along_folds[1], along_folds[0]))
        base, top = _box(outlines @ axes)
        return base @ axes.T, top @ axes.T
    if form in (Form.FLAT, Form.WEIGHT):
        return outlines[0], outlines[0]
    rising = [outline[np.argsort(outline[:, 2])] for outline in outlines]
    feet, tops = np.concatenate([one[:2] for one in rising]), np.concatenate([one[2:] for one in rising])
    return feet, tops if form in (Form.CELL, Form.COLUMN) else tops[:2]


def _box(outlines: Floats) -> tuple[Floats, Floats]:
    (left, front, low), (right, back, high) = outlines.min(axis=(0, 1)), outlines.max(axis=(0, 1))
    plan = np.array([(left, front, 0.0), (right, front, 0.0), (right, back, 0.0), (left, back, 0.0)])
    return plan + np.array([0, 0, low]), plan + np.array([0, 0, high])
