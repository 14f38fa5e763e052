from dataclasses import replace

import numpy as np
import pytest

from castle_sim.building.builder import drawn
from castle_sim.cards.stock import Stock
from castle_sim.games import referee
from castle_sim.games.bots import choose_move
from castle_sim.games.moves import Bring, Built, Draw, Pass, Place, StartAgain, TakeBack
from castle_sim.games.placing import castle_of
from castle_sim.games.players import seat_players
from castle_sim.games.referee.building import last_part, with_part
from castle_sim.games.state import GameState
from castle_sim.games.variants import load_variant

STOCK = Stock.of()


class PaperGame:
    """The referee with no physics: parts stay where they are aimed, and the test says what falls."""

    def __init__(self, name, players=None, changes=None):
        variant = load_variant(name, changes)
        seated = seat_players(players, variant)
        self.state = GameState.start(
            variant, seated, (castle_of(STOCK),) * variant.players.sides(len(seated))
        )

    def refusal(self, move):
        return referee.refusal(self.state, move)

    def play(self, *moves, collapses=False, seconds=1.0, share=1.0):
        for move in moves:
            assert self.refusal(move) is None
            move = referee.spelt_out(self.state, move)
            outcome = None if isinstance(move, Draw | Pass) else self._outcome(move, collapses)
            outcome = outcome and replace(outcome, seconds=seconds, share_survived=share)
            self.state = referee.after(self.state, move, outcome)
        return self.state

    def build(self, *parts):
        """Place parts for the player to move, whatever the order of play."""
        seat = self.state.seat
        for part in parts:
            self.state = replace(self.play(Place(part), seconds=0.0), seat=seat)

    def turn_of(self, seat):
        self.state = replace(self.state, seat=seat)
        return self

    def suggestion(self):
        return choose_move(self.state, np.random.default_rng(0))

    def _outcome(self, move, collapses):
        castle = self.state.castle
        if isinstance(move, Place):
            castle = with_part(self.state, move.part)
        if isinstance(move, Bring):
            castle = drawn(move.plan, STOCK).castle()
        kept = len(castle.cards) - (len(last_part(castle)) if isinstance(move, TakeBack) else 0)
        kept = 0 if collapses or isinstance(move, StartAgain) else kept
        left = (
            castle
            if kept == len(castle.cards)
            else castle_of(STOCK, castle.cards[:kept], castle.poses[:kept])
        )
        return Built(left, castle.cards[kept:], collapses)


@pytest.fixture(scope="session")
def paper_game():
    return PaperGame


@pytest.fixture(scope="session")
def small_kitzune():
    """Of rigid cards, since tests lay them out by hand, and play many games."""
    return load_variant(
        "kitzune",
        {
            "bending": False,
            "deck": {"ones": 4, "twos": 3, "threes": 2},
            "karigoya": 2,
            "house_rules.heap_mm": [400, 300],
        },
    )
