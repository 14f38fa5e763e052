"""The physics of a game: a world for each site (a side's place, or the heap), where moves are played."""

import numpy as np

from castle_sim.castle.model import Castle
from castle_sim.games.moves import Draw, Move, Outcome, Pass, Pull, Shake, Stand
from castle_sim.games.placing import castle_of
from castle_sim.games.sites.heap import HeapSite, lay_heap, stand_karigoya
from castle_sim.games.sites.shared import shake_together
from castle_sim.games.sites.site import Site
from castle_sim.games.state import State
from castle_sim.games.variants import Variant
from castle_sim.simulation.replay import Replay


class Sites:
    """Keeps each world alive from move to move, and sets it up afresh whenever the state has moved on."""

    def __init__(self, engine: str) -> None:
        self.engine = engine
        self._sites: dict[int, Site] = {}
        self._heap: HeapSite | None = None

    def lay(self, variant: Variant, players: int, rng: np.random.Generator) -> tuple[Castle, ...]:
        """The castles as a game begins."""
        if variant.mechanism != "pulling":
            return (castle_of(variant.stock.to_stock()),) * variant.players.sides(players)
        self._heap = lay_heap(variant, self.engine, rng)
        return (self._heap.stage.castle,)

    def play(
        self, state: State, move: Move, rng: np.random.Generator, record: bool
    ) -> tuple[Outcome, Replay | None]:
        """What a legal move does. Raises `DivergedError` if the solver fails."""
        # A world is taken out while it is in use, so that one left in mid-move is never used again.
        match move:
            case Draw() | Pass():
                return None, None
            case Shake():
                return shake_together(state, self.engine, record, move.path)
            case Stand():
                return stand_karigoya(state, move, self.engine, rng, record)
            case Pull():
                heap, self._heap = self._heap, None
                if heap is None or heap.stage.castle is not state.castle:
                    heap = HeapSite.of(state.castle, state.absent, self.engine, state.variant.bending)
                pulled, self._heap = heap.pull(move, state.variant, record), heap
                return pulled
        site = self._sites.pop(state.site, None)
        if site is None or site.castle is not state.castle:
            site = Site(state.castle, self.engine, state.variant.bending)
        built, self._sites[state.site] = site.play(state, move, rng, record), site
        return built
