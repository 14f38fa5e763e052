"""Finding cards that were put at an exact pose with nothing to hold them."""

from dataclasses import replace

import numpy as np

from castle_sim.cards.boxes import Boxes, deepest_overlap, first_touch
from castle_sim.units import MM

NEAR = 1 * MM  # A card let go this close to another, or to the table, is as good as on it.


def airborne(boxes: Boxes, first: int) -> list[tuple[int, float]]:
    """The cards from `first` on that no chain of neighbours joins to the table or to an earlier card.

    Each comes with the height from which it would drop.
    """
    held = boxes.owners < first
    lowest_first = boxes.owners[~held][np.argsort(boxes.bounds[0][~held, 2], kind="stable")]
    pending = list(dict.fromkeys(lowest_first.tolist()))
    while True:
        waiting = []
        for card in pending:
            own = boxes.owners == card
            if _is_near(boxes[own], boxes[held]):
                held |= own
            else:
                waiting.append(card)
        if len(waiting) == len(pending):
            return [(card, _drop(boxes[boxes.owners == card], boxes[held])) for card in sorted(waiting)]
        pending = waiting


def _is_near(card: Boxes, others: Boxes) -> bool:
    grown = replace(card, halves=card.halves + NEAR)
    return bool(card.bounds[0][:, 2].min() < NEAR) or deepest_overlap(grown, others)[1] is not None


def _drop(card: Boxes, others: Boxes) -> float:
    """Onto the nearest of the cards that are not above it."""
    lifts = first_touch(card, others[others.bounds[0][:, 2] < card.bounds[0][:, 2].min()])[0]
    return -lifts if lifts < 0 else float(card.bounds[0][:, 2].min())
