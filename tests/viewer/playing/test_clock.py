"""Races on the real clock, and what a game has to share."""

from pathlib import Path

import pytest

from castle_sim import Game, load_variant
from castle_sim.viewer.app.menu import Menu
from castle_sim.viewer.playing.mode import game_viewer
from tests.viewer.playing.seats import Seat


def race(players, **changes):
    return Seat(game_viewer(Game.new(load_variant("siote", changes).by_hand(), players)))


def test_a_bot_builds_and_wins_while_a_person_does_nothing():
    seat = race("West,bot", goal={"antei": 1})
    seat.until(lambda: seat.session.now > 12)
    assert 1 <= len(seat.state.castles[1].cards) <= 5 and seat.session.awaits_a_person
    seat.until(lambda: seat.session.position.game.is_over)
    assert seat.session.position.winners == (1,)


def test_people_who_share_the_mouse_are_charged_their_own_time():
    seat = race("West,East")
    for dawdle in (8, 0):
        seat.wait(dawdle, tick=0.2)
        seat.lower(seat.mode.area.places[seat.state.site])
        seat.wait_for_turn()
    west, east = seat.state.clocks
    assert west - east == pytest.approx(8, abs=0.5) and seat.state.seat == 1


@pytest.mark.slow
def test_a_fall_in_a_game_is_marked_explained_and_shared(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    seat = Seat.at("namatsu", "West,bot", {"house_rules.shake_rate_g_per_s": 1}, castles=["siote", "siote"])
    Menu(seat.viewer)
    seat.click_button("Shake")
    seat.until(lambda: seat.session.playback and seat.session.playback.shows_outcome)
    played = seat.session.playback.played
    assert played.outcome.why and played.outcome.why in seat.mode.hud().hint
    assert any(pin.text.endswith(" here") for pin in seat.mode.scene().pins)
    seat.wait_for_turn()
    for label in ("Share", "Next"):
        seat.click_button(label)
    seat.viewer.key("enter")
    seat.wait_for_dialog()
    assert Path("namatsu-fall.html").exists()
