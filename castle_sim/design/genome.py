"""A castle as the search varies it: storeys of floors and tents that may stand anywhere, at any turn.

Cards come in symmetrical groups, so that one change moves them all and the castle stays balanced.
A folded card takes a tent's place as a column, and its storey has a lean of 0.
"""

import cmath
import math
from collections import Counter
from collections.abc import Iterator
from enum import StrEnum
from itertools import groupby
from typing import Any, NamedTuple, TypeAlias

from castle_sim.cards.folds import panel_headings
from castle_sim.cards.stock import Kind, Stock
from castle_sim.castle.plan import QUARTER_TURN, Colonnade, Floor, Tent, Tower, column_places, pieces

Plain: TypeAlias = Tower | Colonnade  # What people build with no search.


class Symmetry(StrEnum):
    """How a group's one piece is repeated about the middle of its storey."""

    NONE = "none"
    HALF_TURN = "half_turn"
    MIRROR = "mirror"
    TWO_MIRRORS = "two_mirrors"
    PINWHEEL = "pinwheel"


class PieceSlot(NamedTuple):
    """One floor or one tent, turned as in a plan; or a column, turned as its profile is."""

    kind: Kind
    at: complex
    turn: float


class Group(NamedTuple):
    kind: Kind
    at: complex = 0j
    turn: float = 0.0
    symmetry: Symmetry = Symmetry.NONE

    def slots(self, storey_turn: float = 0.0) -> list[PieceSlot]:
        places = [(self.at, self.turn)]
        if self.symmetry in (Symmetry.MIRROR, Symmetry.TWO_MIRRORS):
            places.append((-self.at.conjugate(), -self.turn))
        if self.symmetry is Symmetry.PINWHEEL:
            places.append((self.at * 1j, self.turn + QUARTER_TURN))
        if self.symmetry not in (Symmetry.NONE, Symmetry.MIRROR):
            places += [(-at, turn + math.pi) for at, turn in places]
        axis = cmath.rect(1.0, storey_turn)
        return [PieceSlot(self.kind, at * axis, turn + storey_turn) for at, turn in places]


class Storey(NamedTuple):
    """Floors side by side, and the tents on them. One on the table needs no floor; a roof has no tent."""

    floors: tuple[Group, ...]
    tents: tuple[Group, ...]
    lean: float  # Of every tent, so that their ridges are level.
    turn: float = 0.0
    ballast: tuple[Kind, ...] = ()  # Spare cards, laid flat under each floor.

    @property
    def floor_slots(self) -> list[PieceSlot]:
        return [slot for group in self.floors for slot in group.slots(self.turn)]

    @property
    def tent_slots(self) -> list[PieceSlot]:
        return [slot for group in self.tents for slot in group.slots(self.turn)]

    @property
    def cards(self) -> Counter[Kind]:
        flat = [kind for floor in self.floor_slots for kind in (floor.kind, *self.ballast)]
        return Counter(flat + (2 if self.lean else 1) * [tent.kind for tent in self.tent_slots])


class Buttress(NamedTuple):
    """Cards that stand on the table and lean on the castle, evenly spaced around it."""

    kind: Kind
    heading: float  # From the castle's middle to the first of them.
    aside: float  # How far it is moved along its foot.
    lean: float
    copies: int


class Genome(NamedTuple):
    storeys: tuple[Storey, ...]
    buttresses: tuple[Buttress, ...] = ()

    @classmethod
    def of_tower(cls, tower: Plain, stock: Stock) -> "Genome":
        if isinstance(tower, Tower):
            return cls(tuple(_tower_storeys(tower, stock)))
        at, turn = column_places(tower, stock)[0]
        columns = (
            Group(tower.kind, complex(*at), turn - first_panel(tower.kind, stock), Symmetry.TWO_MIRRORS),
        )
        storey = Storey((Group(tower.floor),), columns, 0.0)
        return cls((storey._replace(floors=()), *[storey] * (tower.storeys - 1), storey._replace(tents=())))

    @property
    def levels(self) -> int:
        return sum(bool(storey.tents) for storey in self.storeys)

    @property
    def cards(self) -> Counter[Kind]:
        leaning = Counter(one.kind for one in self.buttresses for _ in range(one.copies))
        return sum((storey.cards for storey in self.storeys), leaning)

    @property
    def is_symmetrical(self) -> bool:
        """Whether a half turn leaves its floors and tents where they are."""
        return all(
            group.symmetry not in (Symmetry.NONE, Symmetry.MIRROR) or not group.at
            for storey in self.storeys
            for group in storey.floors + storey.tents
        )

    def with_storey(self, index: int, storey: Storey) -> "Genome":
        return self._replace(storeys=(*self.storeys[:index], storey, *self.storeys[index + 1 :]))

    def to_data(self) -> list[Any]:
        """Nested lists for JSON."""

        def rows(groups: tuple[Group, ...]) -> list[Any]:
            return [[kind, at.real, at.imag, turn, symmetry] for kind, at, turn, symmetry in groups]

        return [[[rows(one.floors), rows(one.tents), *one[2:]] for one in self.storeys], self.buttresses]

    @classmethod
    def from_data(cls, data: list[Any]) -> "Genome":
        def groups(rows: list[Any]) -> tuple[Group, ...]:
            return tuple(
                Group(Kind.named(kind), complex(x, y), float(turn), Symmetry(symmetry))
                for kind, x, y, turn, symmetry in rows
            )

        storeys, buttresses = data
        return cls(
            tuple(
                Storey(
                    groups(floors), groups(tents), float(lean), float(turn), tuple(map(Kind.named, ballast))
                )
                for floors, tents, lean, turn, ballast in storeys
            ),
            tuple(
                Buttress(Kind.named(kind), float(heading), float(aside), float(lean), int(count))
                for kind, heading, aside, lean, count in buttresses
            ),
        )


def first_panel(kind: Kind, stock: Stock) -> float:
    """What a plan adds to a column's turn."""
    spec = stock.spec(kind)
    return float(panel_headings(spec.size[0], spec.folds)[0])


def _tower_storeys(tower: Tower, stock: Stock) -> Iterator[Storey]:
    courses = [
        tuple(Group(one.kind, complex(*one.at), one.turn) for one in course if isinstance(one, Floor | Tent))
        for _, course in groupby(pieces((tower,), stock), type)
    ]
    for floors, tents in zip(courses[::2], [*courses[1::2], ()], strict=False):
        if len(tents) == 2 and tents[0].turn == tents[1].turn:
            tents = (tents[0]._replace(symmetry=Symmetry.HALF_TURN),)
        yield Storey(
            floors, tents, stock.karigoya_lean if floors[0].kind is Kind.SMALL_YANEGAE else stock.lean
        )
