"""A built castle: its cards, where they are, and what carries what."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from castle_sim.cards.boxes import Boxes
from castle_sim.cards.poses import Poses
from castle_sim.cards.shapes import Shape, card_shape
from castle_sim.cards.stock import Kind, Stock
from castle_sim.castle.structure import Structure


@dataclass(frozen=True)
class Card:
    """One card. Its `id` is its place in building order, from 0."""

    id: int
    kind: Kind
    value: int  # 1 to 4 for a Heki, else 0.
    part: str  # The label of the part that placed it.
    piece: int  # Its floor, tent, single card or heap, counted in building order. A tent's walls share one.
    loose: bool = False  # In a heap: it belongs to no castle, and never counts as fallen.

    @property
    def name(self) -> str:
        return f"{self.kind.label} #{self.id} ({self.part})"


@dataclass(frozen=True, eq=False)
class Castle:
    """Everything on the table, which may be several separate castles; see `Structure.castle_of`."""

    stock: Stock
    cards: tuple[Card, ...]
    poses: Poses
    structure: Structure

    @cached_property
    def shapes(self) -> tuple[Shape, ...]:
        return tuple(card_shape(card.kind, self.stock) for card in self.cards)

    @property
    def kit(self) -> dict[Kind, int]:
        """How many cards of each kind it uses."""
        used = Counter(card.kind for card in self.cards)
        return {kind: used[kind] for kind in self.stock.specs}

    @property
    def levels(self) -> int:
        return self.structure.levels

    @cached_property
    def height(self) -> float:
        """Of the highest point above the table."""
        return float(Boxes.of(self.shapes, self.poses).bounds[1][:, 2].max(initial=0.0))
