"""The game's constructions in a built castle, recognised from where the cards are and what carries what."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TypeVar

import numpy as np

from castle_sim.cards.stock import Kind
from castle_sim.castle.model import Castle
from castle_sim.castle.plan import QUARTER_TURN, Layout
from castle_sim.castle.structure import NONE, beneath
from castle_sim.castle.walls import ASKEW, BuiltTent, angle_between, find_tents
from castle_sim.units import MM

NESTED_WITHIN = 10 * MM  # Tents whose ridges are nearer than this stand one over the other.


@dataclass(frozen=True)
class BuiltStorey:
    """Tents of Heki on one Yanegae."""

    floor: int
    tents: tuple[BuiltTent, ...]
    ceilings: frozenset[int]  # The flat cards that all its tents carry, directly or through others.
    level: int
    castle: int  # The number of its separate castle.

    @property
    def walls(self) -> tuple[int, ...]:
        return tuple(wall for tent in self.tents for wall in tent.walls)


@dataclass(frozen=True)
class Karigoya(BuiltStorey):
    """One tent on a small Yanegae."""


@dataclass(frozen=True)
class Antei(BuiltStorey):
    """Two tents on a large Yanegae. It is open until it has a ceiling."""

    layout: Layout


@dataclass(frozen=True)
class Stack:
    """Antei from level 1 up, each the ceiling of the one before, and the Karigoya on the last, if any."""

    antei: tuple[Antei, ...] = ()
    cap: Karigoya | None = None

    @property
    def is_capped(self) -> bool:
        return self.cap is not None


@dataclass(frozen=True)
class Constructions:
    """All that `recognise` finds."""

    tents: tuple[BuiltTent, ...]
    karigoya: tuple[Karigoya, ...]
    antei: tuple[Antei, ...]
    stacks: tuple[Stack, ...]  # The tallest of each separate castle; empty where its base is no Antei.
    karigoya_stacks: tuple[tuple[Karigoya, ...], ...]  # From level 1 up; a lone Karigoya is a stack of one.

    @property
    def tallest(self) -> Stack:
        return _tallest(self.stacks)


AnyStorey = TypeVar("AnyStorey", bound=BuiltStorey)


def recognise(castle: Castle) -> Constructions:
    """The constructions in a castle, however its parts were written."""
    tents = find_tents(castle)
    finder = _Finder(castle, tents)
    karigoya = [found for floor in finder.floors(Kind.SMALL_YANEGAE) if (found := finder.karigoya(floor))]
    antei = [pair for floor in finder.floors(Kind.LARGE_YANEGAE) if (pair := finder.antei(floor))]
    stacks = [Stack(chain, _cap(chain[-1], karigoya)) for chain in _chains(antei)]
    tallest = (
        _tallest(stack for stack in stacks if stack.antei[0].castle == number)
        for number in range(castle.structure.castles)
    )
    return Constructions(tuple(tents), tuple(karigoya), tuple(antei), tuple(tallest), _chains(karigoya))


def bridges(castle: Castle, one: Sequence[BuiltStorey], other: Sequence[BuiltStorey]) -> list[int]:
    """The flat Gamen that rest on walls of both groups of storeys."""
    structure = castle.structure
    sides = [{wall for storey in group for wall in storey.walls} for group in (one, other)]
    return [
        card.id
        for card in castle.cards
        if card.kind is Kind.GAMEN
        and not structure.upright[card.id]
        and all(side & beneath(card.id, structure.supports, structure.upright) for side in sides)
    ]


class _Finder:
    """Finds the storey that stands on a floor."""

    def __init__(self, castle: Castle, tents: Sequence[BuiltTent]) -> None:
        self._cards, self._structure = castle.cards, castle.structure
        self._tents = [tent for tent in tents if all(self._cards[w].kind is Kind.HEKI for w in tent.walls)]
        flats = np.flatnonzero(~self._structure.upright & (self._structure.castle_of != NONE)).tolist()
        self._under = {
            flat: beneath(flat, self._structure.supports, self._structure.upright) for flat in flats
        }

    def floors(self, kind: Kind) -> list[int]:
        return [flat for flat in self._under if self._cards[flat].kind is kind]

    def karigoya(self, floor: int) -> Karigoya | None:
        tents = tuple(self._tents_on(floor)[:1])
        return Karigoya(floor, tents, self._ceilings(tents), *self._place(tents)) if tents else None

    def antei(self, floor: int) -> Antei | None:
        """Where the floor holds more than two tents, the pair that is best covered and farthest apart."""
        found = [
            Antei(floor, pair, self._ceilings(pair), *self._place(pair), layout)
            for pair in combinations(self._tents_on(floor), 2)
            if (layout := _layout(*pair))
        ]
        return max(
            found, key=lambda one: (len(one.ceilings), math.dist(*(t.at for t in one.tents))), default=None
        )

    def _tents_on(self, floor: int) -> list[BuiltTent]:
        return [tent for tent in self._tents if floor in tent.floors]

    def _ceilings(self, tents: Sequence[BuiltTent]) -> frozenset[int]:
        return frozenset(
            flat for flat, under in self._under.items() if all(under.intersection(t.walls) for t in tents)
        )

    def _place(self, tents: Sequence[BuiltTent]) -> tuple[int, int]:
        wall = tents[0].walls[0]
        return int(self._structure.level[wall]), int(self._structure.castle_of[wall])


def _layout(one: BuiltTent, other: BuiltTent) -> Layout | None:
    angle = angle_between(one.heading, other.heading)
    if math.dist(one.at, other.at) < NESTED_WITHIN or ASKEW < angle < QUARTER_TURN - ASKEW:
        return None
    return "parallel" if angle <= ASKEW else "perpendicular"


def _tallest(stacks: Iterable[Stack]) -> Stack:
    return max(stacks, key=lambda stack: (len(stack.antei), stack.is_capped), default=Stack())


def _cap(top: Antei, karigoya: Sequence[Karigoya]) -> Karigoya | None:
    return next((one for one in karigoya if one.floor in top.ceilings), None)


def _chains(storeys: Sequence[AnyStorey]) -> tuple[tuple[AnyStorey, ...], ...]:
    """For each storey on level 1, the longest run of storeys that stand one on another from it."""
    longest: dict[int, tuple[AnyStorey, ...]] = {}
    for storey in sorted(storeys, key=lambda storey: -storey.level):
        above = (longest[floor] for floor in sorted(storey.ceilings) if floor in longest)
        longest[storey.floor] = (storey, *max(above, key=len, default=()))
    return tuple(longest[storey.floor] for storey in storeys if storey.level == 1)
