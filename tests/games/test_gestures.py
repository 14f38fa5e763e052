"""Placing, pulling and carrying by hand: each is kept, resumed and replayed exactly."""

import json
import math

import numpy as np
import pytest

from benchmarks.pointer_paths import eased
from castle_sim import Carry, Game, Gesture, Place, Pull, Tent, load_variant
from castle_sim.errors import InputError
from castle_sim.games.game import IllegalMoveError
from castle_sim.games.table import next_seat
from tests.games.test_saving import SAMPLES, exactly

DOWN = np.outer(np.append(eased(1.0), np.ones(10)), (0, 0, -0.0305))


def by_hand(game, move, path):
    live = game.begin(move)
    for point in path:
        live.stroke(point)
    return game.play(live)


def replayed(game):
    again = game.restarted()
    for turn in game.state.history:
        again.repeat(turn)
    return again


def test_a_round_of_hakkobu_by_hand_is_saved_resumed_and_replayed_exactly(tmp_path):
    game = Game.new("hakkobu", "West,East")
    while game.refusal(Carry()):
        game.save(tmp_path / "my.game")
        resumed, move = Game.load(tmp_path / "my.game"), game.suggestion()
        assert by_hand(game, move, DOWN).text == by_hand(resumed, move, DOWN).text
        assert exactly(resumed) == exactly(game) and not game.state.side.collapses
    up, seat = np.array([0, 0, 0.05]), next_seat(game.state)
    path = [*[up] * 25, *(up + np.outer(eased(4.0), seat)), *(seat + np.outer(1 - 1.3 * eased(1.5), up))]
    assert by_hand(game, Carry(), path).outcome.seconds < 6 and game.scores == (1, 0)
    game.save(tmp_path / "my.game")
    assert exactly(replayed(Game.load(tmp_path / "my.game"))) == exactly(game)


def test_the_kept_kitzune_of_version_3_opens_and_a_card_that_is_let_go_keeps_the_turn():
    game = Game.load(SAMPLES / "kitzune-version-3.json")
    card = game.suggestion().card
    assert by_hand(game, Pull(card), [(0.001, 0, 0)] * 5).text.endswith("It is not out yet.")
    assert (game.state.seat, game.state.history[-1].move.hand.path[-1]) == (0, (0.001, 0, 0))


def test_a_new_game_has_air_and_an_edge_and_a_stored_one_goes_on_without():
    new, old = Game.new("siote"), Game.load(SAMPLES / "siote-version-2.json")
    replays = [game.play_bot(record=True).replay for game in (new, old)]
    assert [(one.result["air"], one.top is not None) for one in replays] == [(True, True), (False, False)]
    with pytest.raises(InputError, match="saved before its moves were kept"):
        old.restarted()


@pytest.mark.parametrize(
    ("hand", "reason"),
    [
        (Gesture(help=0.6), "Help runs from 0 to 0.5"),
        (Gesture(((0, 0, math.nan),)), "an x, a y and a z"),
        (Gesture(((0, 0, 0),) * 3001), "up to 60 s"),
    ],
)
def test_an_impossible_hand_is_refused(hand, reason):
    game = Game.new(load_variant("yakata", {"house_rules.most_help": 0.5}))
    with pytest.raises(IllegalMoveError, match=reason):
        game.play(Place(Tent(), hand=hand))


def test_a_history_that_is_no_list_of_moves_is_refused(tmp_path):
    game = Game.new("siote")
    game.play_bot()
    game.save(path := tmp_path / "my.game")
    data = json.loads(path.read_text())
    data["history"][0]["move"]["type"] = "Game"
    path.write_text(json.dumps(data))
    with pytest.raises(InputError, match="its history is not a list of moves"):
        Game.load(path)
