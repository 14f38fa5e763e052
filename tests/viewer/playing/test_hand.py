"""Careful and rough hands in a real window. benchmarks/hand.py tries the same paths over many seeds."""

from pathlib import Path

import pytest

from benchmarks.pointer_paths import Player, tempting_pulls
from castle_sim import Carry, Game, load_variant
from castle_sim.games.table import next_seat
from tests.games.test_saving import exactly

pytestmark = pytest.mark.slow

SIZE = ("--size", "640x440")
ALONE = {"players.fewest": 1}
HEAP = Path(__file__).parents[2] / "games/samples/kitzune-version-3.json"


def play(screen, game, folder):
    game.save(folder / "my.game")
    return screen.open("play", "my.game", *SIZE, cwd=folder)


def saved(window, folder):
    window.key("ctrl+s")
    window.type("built.game")
    window.key("Return")
    return Game.load(folder / "built.game")


def siote():
    return Game.new(load_variant("siote", ALONE).by_hand(), "West")


def test_a_slow_hand_builds_siote_and_its_game_is_replayed_exactly(screen, tmp_path):
    with play(screen, siote(), tmp_path) as window:
        assert Player(window).build(4, "slow")
        game = saved(window, tmp_path)
    again = game.restarted()
    for turn in game.state.history:
        again.repeat(turn)
    assert exactly(again) == exactly(game) and game.castles[0].levels == 5


@pytest.mark.parametrize("style", ["hasty", "trembling"])
def test_a_rough_hand_knocks_it_down(screen, tmp_path, style):
    with play(screen, siote(), tmp_path) as window:
        player = Player(window, seed=3)
        assert not player.build(4, style) and player.state("side.collapses") == 1


@pytest.mark.parametrize("style", ["gentle", "jerk"])
def test_a_gentle_pull_frees_a_card_that_a_jerk_does_not(screen, tmp_path, style):
    game = Game.load(HEAP)
    with play(screen, game, tmp_path) as window:
        player = Player(window)
        assert player.pull(*tempting_pulls(game.state)[0], style) == (style == "gentle")
        assert player.state("sides[0].collapses") == (style == "jerk")


@pytest.fixture(scope="module")
def three_storeys():
    game = Game.new(load_variant("hakkobu", ALONE), "West")
    while game.state.round < 3 or game.refusal(Carry()):
        game.play_bot()
    return game


@pytest.mark.parametrize("style", ["careful", "sharp"])
def test_a_careful_carry_survives_where_a_sharp_turn_fails(screen, tmp_path, three_storeys, style):
    with play(screen, three_storeys, tmp_path) as window:
        assert Player(window).carry(next_seat(three_storeys.state), style) == (style == "careful")
        assert window.ask("mode.session.recent_moves[-1].replay.times[-1]") < 15, "no machine walked"
