"""The physics of a game. Each move sets its site (a side's place, or the heap) up in a new world.

No world outlives a move, so nothing that a solver remembers, and a saved game lacks, can affect the next.
"""

import numpy as np

from castle_sim.castle.model import Castle
from castle_sim.games.hand import Underway
from castle_sim.games.moves import Built, Draw, Move, Outcome, Pass, Pull, Shake, Stand, Wait
from castle_sim.games.placing import castle_of
from castle_sim.games.sites.heap import begin_pull, lay_heap, stand_karigoya
from castle_sim.games.sites.shaking import begin_shake
from castle_sim.games.sites.site import begin_on_castle
from castle_sim.games.state import GameState
from castle_sim.games.variants import Variant
from castle_sim.simulation.replay import Replay


def lay_sites(variant: Variant, players: int, engine: str, rng: np.random.Generator) -> tuple[Castle, ...]:
    """The castles as a game begins."""
    if variant.mechanism != "pulling":
        return (castle_of(variant.stock.to_stock()),) * variant.players.sides(players)
    return (lay_heap(variant, engine, rng),)


def outcome_of(
    state: GameState, move: Move, engine: str, rng: np.random.Generator, record: bool
) -> tuple[Outcome, Replay | None]:
    """What a legal move does. Raises `DivergedError` if the solver fails."""
    match move:
        case Draw() | Pass():
            return None, None
        case Wait():
            return Built(state.castle), None
        case Stand():
            return stand_karigoya(state, move, engine, rng, record)
    return begin(state, move, engine, rng, record).conclude()


def begin(state: GameState, move: Move, engine: str, rng: np.random.Generator, record: bool) -> Underway:
    """Set up a move on a castle, a pull or a shake."""
    if isinstance(move, Shake):
        return begin_shake(state, engine, move.path if len(move.path) else None, record)
    if isinstance(move, Pull):
        return begin_pull(state, move, engine, record)
    return begin_on_castle(state, move, engine, rng, record)
