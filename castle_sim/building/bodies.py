"""Which of a world's bodies each card is. Nothing else may take a card's id for a body's number."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from castle_sim.arrays import Ints
from castle_sim.physics.world import TABLE, Contacts

NOT_A_CARD = -2  # In contacts, for a body that is neither a card nor the table.


@dataclass(frozen=True)
class CardBodies:
    """`bodies[card]` is a card's body, and `world.poses()[bodies.rows]` are the cards' poses."""

    numbers: tuple[int, ...] = ()

    def __getitem__(self, card: int) -> int:
        return self.numbers[card]

    def with_card(self, body: int) -> "CardBodies":
        """The map once the next card has been added as this body."""
        return CardBodies((*self.numbers, body))

    @cached_property
    def rows(self) -> slice | Ints:
        """Picks the cards, in order, from anything with a row for each body. A slice copies nothing."""
        count = len(self.numbers)
        return slice(count) if self.numbers == tuple(range(count)) else np.array(self.numbers)

    def between_cards(self, contacts: Contacts) -> Contacts:
        """A world's contacts, with cards' ids in place of bodies' numbers."""
        cards = {TABLE: TABLE} | {body: card for card, body in enumerate(self.numbers)}
        first, second = (
            np.array([cards.get(body, NOT_A_CARD) for body in side.tolist()], np.int64)
            for side in (contacts.first, contacts.second)
        )
        return contacts._replace(first=first, second=second)
