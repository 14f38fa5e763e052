"""The bot that looks ahead. It is given only what a player sees, and has random numbers of its own."""

import numpy as np

from castle_sim.games.bots.thinking.goals import goal_move
from castle_sim.games.bots.thinking.piles import piles_move
from castle_sim.games.bots.thinking.pulling import safest_pull
from castle_sim.games.candidates import OWN_STREAM
from castle_sim.games.moves import Move
from castle_sim.games.sight import as_seen
from castle_sim.games.spots import good_stands
from castle_sim.games.state import State


def thinking_move(state: State) -> Move:
    """A legal move from any position. The same position always gives the same move, whatever the seed."""
    state, rng = as_seen(state), np.random.default_rng([0, OWN_STREAM, state.turns])
    if state.to_stand:
        return good_stands(state.castle, 1, rng)[0]
    if state.variant.mechanism == "pulling":
        return safest_pull(state, rng)
    return piles_move(state, rng) if state.variant.mechanism == "piles" else goal_move(state, rng)
