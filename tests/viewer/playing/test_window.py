"""`castle-sim play` in a real window, with events from the X server."""

import math

import numpy as np
import pytest

from benchmarks.pointer_paths import tower_places
from castle_sim.games.game import Game
from castle_sim.viewer.ui import theme
from tests.viewer.playing.seats import outside, plainest_heki

OPTIONS = ("--size", "640x440", "--seed", 1, "--players", "West,bot")
STATE = "mode.session.position.state"


def pixels_of(colour, picture, box):
    return int((np.abs(np.asarray(picture.crop(box).convert("RGB"), int) - colour).max(axis=2) < 14).sum())


@pytest.mark.slow
def test_a_whole_game_of_siote_against_a_bot(screen, tmp_path):
    with screen.open("play", "siote", *OPTIONS, cwd=tmp_path) as window:
        window.key("m", "m", "Return")
        assert window.ask("viewer.message.text").startswith("The goal is 4 Antei")
        window.click(*window.control("Haste", 0.4))
        for point in tower_places(4):
            window.wait_for("mode.session.awaits_a_person")
            window.click_point(np.add(window.ask("mode.area.places[0]"), point))
        window.wait_for("mode.session.awaits_a_person")
        assert window.ask(f"{STATE}.castles[0].levels") == 5
        window.click_button("Finish")
        window.wait_for("mode.hud().banner is not None")
        assert window.ask("mode.hud().banner.rows[0].text") == "West wins"
        assert window.ask(f"len({STATE}.castles[1].cards)") > 10, "the bot has been building"
        assert pixels_of(theme.GOLD, window.screenshot(), (250, 310, 390, 355)) > 50, "the banner"

        window.click_button("Save")
        window.key("Return")
        window.click_button("Quit", sync=False)
        assert window.wait_for_exit() == 0
    assert Game.load(tmp_path / "siote.game").winners == (0,)


@pytest.mark.slow
def test_a_turn_of_kitzune_from_a_saved_game(screen, tmp_path):
    game = Game.new("kitzune", "West,East", seed=3)
    game.save(tmp_path / "heap.game")
    card = plainest_heki(game.state)
    middle = game.state.castle.poses.position[card]
    with screen.open("play", "heap.game", "--size", "800x560", cwd=tmp_path) as window:
        window.key("m", "y")
        window.drag(window.pixel_of(middle), window.pixel_of(outside(middle)), steps=2, release=False)
        assert window.ask("mode.controls.chosen") == card
        window.release()
        window.wait_for(f"{STATE}.turns == 1")
        direction = window.ask("mode.session.recent_moves[-1].move.direction")
        assert math.cos(direction - math.atan2(middle[1], middle[0])) > 0.99
        score, toppled = window.ask(f"mode.session.position.scores[0], {STATE}.sides[0].collapses")
        assert score == (-8 * toppled if toppled else game.state.castle.cards[card].value)
        assert window.ask("mode.hud().rows[0].text") == "East to play"

        window.key("t")
        window.wait_for("mode.controls.advice is not None")
        window.key("t", "ctrl+q")  # Quit in the middle of the next pull.
        window.click_button("Don't save", sync=False)
        assert window.wait_for_exit() == 0
    assert Game.load(tmp_path / "heap.game").state.turns == 0
