"""Bots that pull. They look at the heap from above, and know nothing of forces or of hidden cards."""

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.games.candidates import DIRECTIONS
from castle_sim.games.moves import Pull
from castle_sim.games.sight import Sight, look
from castle_sim.games.state import State
from castle_sim.units import MM

CLOSE = 75 * MM  # A card whose path passes this near a Karigoya's middle is likely to disturb it.
WHIM = 0.3  # Points of chance in a choice, so that a card which has stuck is not tried for ever.
SPEEDS = {"careful": 0.1, "hasty": 0.3}  # m/s
CAUTION = {"careful": 1.0, "hasty": 0.1}  # How much the penalty weighs against a card's value.


def pulling_move(state: State, rng: np.random.Generator) -> Pull:
    """The card and direction with the best balance of value and risk."""
    sight, pace = look(state), state.players[state.seat].pace
    if not len(sight.cards):  # All that is left lies under the Karigoya.
        return Pull(state.heap[int(rng.integers(len(state.heap)))].id, speed=SPEEDS[pace])
    worth = sight.values[:, None] - CAUTION[pace] * 2 * state.variant.penalty * _risks(sight)
    worth = worth + WHIM * (rng.standard_normal((len(worth), 1)) + 0.1 * rng.standard_normal(worth.shape))
    card, direction = np.unravel_index(worth.argmax(), worth.shape)
    return Pull(int(sight.cards[card]), float(DIRECTIONS[direction]), SPEEDS[pace])


def _risks(sight: Sight) -> Floats:
    """(cards, directions): about how many Karigoya a pull would topple. A buried card drags others."""
    ahead = np.column_stack([np.cos(DIRECTIONS), np.sin(DIRECTIONS)])
    towards = sight.karigoya - sight.places[:, None]
    along = np.maximum(towards @ ahead.T, 0.0)
    passing = np.linalg.norm(towards[:, :, None] - along[..., None] * ahead, axis=3)
    in_the_way = 1 + np.minimum(along / CLOSE, 1.0)
    return (in_the_way * np.exp(-((passing / CLOSE) ** 2))).sum(axis=1) * (1.5 - sight.showing[:, None])
