"""A built castle: its cards, where they are, and what carries what."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from castle_sim.arrays import Bools, Floats
from castle_sim.cards.boxes import Boxes
from castle_sim.cards.poses import Poses
from castle_sim.cards.shapes import Shape, card_shape
from castle_sim.cards.stock import Kind, Stock
from castle_sim.castle.falling import are_folded, has_fallen, wall_heights
from castle_sim.castle.structure import NONE, Structure


@dataclass(frozen=True)
class Card:
    """One card, or a weight. Its `id` is its place in building order, from 0."""

    id: int
    kind: Kind
    value: int  # 1 to 4 for a Heki, else 0.
    part: str  # The label of the part that placed it.
    piece: int  # Its floor, tent, cell, card, heap or weight, in building order. A tent's walls share one.
    loose: bool = False  # In a heap: it belongs to no castle, and never counts as fallen.

    @property
    def name(self) -> str:
        return f"{self.kind.label} #{self.id} ({self.part})"


def card_total(cards: Iterable[Card]) -> int:
    """How many are cards, and not weights."""
    return sum(not card.kind.is_weight for card in cards)


def thickest(cards: Iterable[Card], stock: Stock) -> float:
    """Of some cards. Weights do not count."""
    kinds = {card.kind for card in cards}
    return max((stock.spec(kind).thickness for kind in kinds if not kind.is_weight), default=stock.thickness)


@dataclass(frozen=True, eq=False)
class Castle:
    """Everything on the table, which may be several separate castles; see `Structure.castle_of`."""

    stock: Stock
    cards: tuple[Card, ...]
    poses: Poses
    structure: Structure
    names: Mapping[int, str] = field(default_factory=dict)  # Of those castles that have one, by number.

    @cached_property
    def shapes(self) -> tuple[Shape, ...]:
        return tuple(card_shape(card.kind, self.stock) for card in self.cards)

    @property
    def kit(self) -> dict[Kind, int]:
        """How many cards of each kind it uses."""
        used = Counter(card.kind for card in self.cards if not card.kind.is_weight)
        return dict.fromkeys(self.stock.specs, 0) | used

    @property
    def weights(self) -> tuple[Card, ...]:
        return tuple(card for card in self.cards if card.kind.is_weight)

    @cached_property
    def table_friction(self) -> float:
        """The most that any card has with the table. Past it, in g, everything slides."""
        kinds = {card.kind for card in self.cards if NONE in self.structure.supports[card.id]}
        frictions = (self.stock.spec(kind).material.table_friction for kind in kinds if not kind.is_weight)
        return max(frictions, default=self.stock.table_friction)

    def has_fallen(self, now: Poses) -> Bools:
        """Which cards and weights have fallen from their places. `now` may have a leading axis of frames."""
        return has_fallen(self.poses, now, self._wall_heights, self.folded, self.structure.base)

    @cached_property
    def folded(self) -> Bools:
        return are_folded([card.kind for card in self.cards], self.stock)

    @cached_property
    def _wall_heights(self) -> Floats:
        return wall_heights([card.kind for card in self.cards], self.stock)

    @property
    def levels(self) -> int:
        return self.structure.levels

    @cached_property
    def height(self) -> float:
        """Of the highest point above the table."""
        return float(Boxes.of(self.shapes, self.poses).bounds[1][:, 2].max(initial=0.0))
