"""Bots. They choose from the state alone, and their moves are refereed and simulated like anyone's."""

import numpy as np

from castle_sim.games.bots.building import building_move, goal_move
from castle_sim.games.bots.piles import piles_move
from castle_sim.games.bots.pulling import pulling_move, safest_pull
from castle_sim.games.candidates import OWN_STREAM
from castle_sim.games.moves import Move
from castle_sim.games.sight import as_seen
from castle_sim.games.spots import good_stands
from castle_sim.games.state import GameState


def choose_move(state: GameState, rng: np.random.Generator) -> Move:
    """A legal move for the player whose turn it is, in that player's style."""
    if state.players[state.seat].thinks:
        return thinking_move(state)
    if state.to_stand:
        return good_stands(state.castle, 1, rng)[0]
    return pulling_move(state, rng) if state.variant.mechanism == "pulling" else building_move(state)


def thinking_move(state: GameState) -> Move:
    """A legal move from any position, found from what a player sees. It does not depend on the seed."""
    state, rng = as_seen(state), np.random.default_rng([0, OWN_STREAM, state.turns])
    if state.to_stand:
        return good_stands(state.castle, 1, rng)[0]
    choose = {"pulling": safest_pull, "piles": piles_move}.get(state.variant.mechanism, goal_move)
    return choose(state, rng)
