"""Trying placements in the mind: by the rules, then by geometry, and last by a short simulation."""

from collections.abc import Iterable
from itertools import islice

import numpy as np

from castle_sim.games import outlook, referee
from castle_sim.games.moves import Built, Move, Place
from castle_sim.games.sites import outcome_of
from castle_sim.games.state import State
from castle_sim.physics.world import DivergedError

MOST_JUDGED, MOST_SIMULATED = 24, 4  # For one move.


def is_sound(state: State, move: Move) -> bool:
    return referee.refusal(state, move) is None and outlook.warning(state, move) is None


def first_that_stands(state: State, moves: Iterable[Move], rng: np.random.Generator) -> Move | None:
    """The first sound move after which nothing falls, in a world of the bot's own."""
    sound = (move for move in islice(moves, MOST_JUDGED) if is_sound(state, move))
    return next((move for move in islice(sound, MOST_SIMULATED) if _stands(state, move, rng)), None)


def _stands(state: State, move: Move, rng: np.random.Generator) -> bool:
    if not isinstance(move, Place):
        return True
    try:
        built, _ = outcome_of(state, move, "native", rng, record=False)
    except DivergedError:
        return False
    return isinstance(built, Built) and not built.removed
