from dataclasses import replace

import numpy as np
import pytest

from castle_sim.building.settling import rest
from castle_sim.cards.crossing import crossings
from castle_sim.games.bots import pulling
from castle_sim.games.bots.pulling import Rehearsal
from castle_sim.games.game import Game
from castle_sim.games.sight import as_seen
from castle_sim.games.variants import load_variant
from castle_sim.physics.world import DivergedError


def topples(game, move):
    trial = game.copy()
    trial.play(move)
    return len(trial.state.karigoya) < len(game.state.karigoya)


def test_a_rehearsal_tells_the_pulls_that_topple_from_those_that_do_not(small_kitzune):
    game = Game.new(small_kitzune, seed=1000)
    moves = [replace(move, speed=pulling.THINKING_SPEED) for move in game.candidates()[::5]]
    rehearsal = Rehearsal(as_seen(game.state))
    forecasts = [rehearsal.forecast(move) for move in moves]
    toppled = np.array([topples(game, move) for move in moves])
    falls = np.array([forecast.fall for forecast in forecasts])
    assert toppled[falls > 0.5].mean() > 0.8
    assert toppled[falls < 0.1].mean() < 0.2
    assert rehearsal.forecast(moves[0]) == forecasts[0]


@pytest.mark.slow
def test_it_topples_far_fewer_karigoya_than_the_careful_bot(small_kitzune):
    own = other = 0
    for seed in range(1000, 1008):
        seat = seed % 2
        players = "bot:careful,bot:thinking" if seat else "bot:thinking,bot:careful"
        sides = Game.new(small_kitzune, players, seed=seed).play_out().state.sides
        own, other = own + sides[seat].collapses, other + sides[1 - seat].collapses
    assert own < 0.7 * other


def test_a_hint_goes_by_the_map_if_the_solver_fails(small_kitzune, monkeypatch):
    game, rehearsed = Game.new(small_kitzune, seed=1000), []

    def fail(state):
        rehearsed.append(state.variant.bending)
        raise DivergedError

    monkeypatch.setattr(pulling, "Rehearsal", fail)
    assert game.refusal(game.hint()) is None
    assert rehearsed == [False]


def test_a_heap_that_bends_is_rehearsed_with_flat_cards_that_do_not_cross(small_kitzune):
    rules = load_variant(small_kitzune, {"bending": True, "house_rules.heap_mm": [250, 200]})
    game = Game.new(rules, seed=1000)
    heap, stage = game.state.castle, Rehearsal(game.state)._stage
    rest(stage.world, 1.0)
    assert heap.poses.bend is not None and not stage.world.bends
    assert not crossings(heap.shapes, stage.poses()) and not heap.has_fallen(stage.poses()).any()
    assert game.refusal(game.hint()) is None
