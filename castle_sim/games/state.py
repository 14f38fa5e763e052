"""A game at one moment, as plain immutable data."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

from castle_sim.cards.stock import Kind
from castle_sim.castle.model import Card, Castle
from castle_sim.games.moves import Turn
from castle_sim.games.players import Player, expert_sides
from castle_sim.games.variants import VALUE_NAMES, Goal, Variant

Ending: TypeAlias = Literal["goal", "last_standing", "pile_empty", "last_karigoya", "blocked", "turn_limit"]


@dataclass(frozen=True)
class Side:
    """A player, or a team, with one castle and one score."""

    kit: Mapping[Kind, int]  # The cards that it has yet to place.
    hand: tuple[int, ...] = ()  # The values of the shared Heki that it holds: drawn, kept or pulled.
    collapses: int = 0  # Of its castle, or the Karigoya that it has toppled.
    finished_at: float | None = None  # When its castle was finished, or carried in this round.
    is_out: bool = False
    endured: float = 0.0  # Carries, or seconds of shaking.

    @property
    def is_building(self) -> bool:
        return self.finished_at is None and not self.is_out


@dataclass(frozen=True, eq=False)
class GameState:
    """Seats are numbered from 0 in playing order, and seat n is on side n modulo the number of sides."""

    variant: Variant
    players: tuple[Player, ...]
    sides: tuple[Side, ...]
    castles: tuple[Castle, ...]  # Each side's castle, or the one heap.
    piles: Mapping[int, int]  # The shared Heki by value; all 0 where there are no piles.
    clocks: tuple[float, ...]  # The seconds that each seat has spent.
    seat: int = 0  # Whose move it is.
    turns: int = 0  # Moves so far.
    round: int = 1  # Of carries.
    passes: int = 0  # In a row.
    absent: frozenset[int] = frozenset()  # The cards that have left the heap.
    ended_by: Ending | None = None
    history: tuple[Turn, ...] = ()  # Every move, unless the game was saved before these were kept.

    @classmethod
    def start(cls, variant: Variant, players: tuple[Player, ...], castles: tuple[Castle, ...]) -> "GameState":
        kits = (variant.kit_for(len(players), expert) for expert in expert_sides(players, variant))
        piles = variant.heki_by_value if variant.mechanism == "piles" else dict.fromkeys(VALUE_NAMES, 0)
        return cls(variant, players, tuple(map(Side, kits)), castles, piles, (0.0,) * len(players))

    def side_of(self, seat: int) -> int:
        return seat % len(self.sides)

    def seats_of(self, side: int) -> range:
        return range(side, len(self.players), len(self.sides))

    def side_name(self, side: int) -> str:
        return " and ".join(self.players[seat].name for seat in self.seats_of(side))

    @property
    def side(self) -> Side:
        """The side whose move it is."""
        return self.sides[self.side_of(self.seat)]

    @property
    def site(self) -> int:
        """Which of `castles` the move is made on."""
        return self.seat % len(self.castles)

    @property
    def castle(self) -> Castle:
        return self.castles[self.site]

    @property
    def heap(self) -> list[Card]:
        """The Heki that are left to pull."""
        return [card for card in self.castle.cards if card.loose and card.id not in self.absent]

    @property
    def karigoya(self) -> list[Card]:
        """The floors of the Karigoya that still stand on the heap."""
        floors = (card for card in self.castle.cards if card.kind is Kind.SMALL_YANEGAE)
        return [card for card in floors if card.id not in self.absent]

    @property
    def to_stand(self) -> int:
        """How many Karigoya have yet to be stood on the heap."""
        if not self.variant.karigoya or not self.castles:
            return 0
        return self.variant.karigoya - self.castle.kit[Kind.SMALL_YANEGAE]

    def dealt(self, side: int | None = None) -> dict[Kind, int]:
        """The kit that a side began with; by default, the side to move."""
        return self.variant.kit_for(len(self.players), self._is_expert(side))

    def goal(self, side: int | None = None) -> Goal:
        """What a side must build; by default, the side to move."""
        return self.variant.goal_for(self._is_expert(side))

    def _is_expert(self, side: int | None) -> bool:
        return expert_sides(self.players, self.variant)[self.side_of(self.seat) if side is None else side]

    def with_side(self, **changes: Any) -> "GameState":
        """A copy in which the side to move is changed."""
        sides = list(self.sides)
        sides[self.side_of(self.seat)] = replace(self.side, **changes)
        return replace(self, sides=tuple(sides))

    def with_castle(self, castle: Castle) -> "GameState":
        """A copy in which the castle of the side to move is changed."""
        return replace(self, castles=(*self.castles[: self.site], castle, *self.castles[self.site + 1 :]))


def heki_values(cards: tuple[Card, ...] | list[Card]) -> Counter[int]:
    return Counter(card.value for card in cards if card.kind is Kind.HEKI)
