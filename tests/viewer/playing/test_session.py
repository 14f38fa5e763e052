"""Pace, background work and saving."""

import threading

import pytest

from benchmarks.pointer_paths import BAY
from castle_sim.errors import InputError
from castle_sim.games.game import Game
from castle_sim.games.moves import Place
from castle_sim.viewer.playing.mode import game_viewer
from tests.viewer.playing.seats import Seat

LOW = {"goal.antei": 1}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def held_physics(monkeypatch):
    """No move is simulated until this event is set."""
    go, play = threading.Event(), Game.attempt
    monkeypatch.setattr(Game, "attempt", lambda *move, **options: go.wait(60) and play(*move, **options))
    yield go
    go.set()


def test_bots_play_by_themselves_the_game_that_they_play_with_no_window():
    seat = Seat.at("siote", "bot,bot:hasty", LOW, seed=3)
    unseen = seat.session.position.game.copy().play_out()
    seat.key("space")
    seat.session.wait()
    seat.wait(5)
    assert seat.state.turns == 0, "paused"
    seat.key("space")
    seat.wait_for_turn()
    assert (seat.state.clocks, seat.session.position.winners) == (unseen.state.clocks, unseen.winners)


def test_a_part_is_seen_to_come_down_and_speed_shortens_that():
    def heights(speed_keys):
        seat = Seat.at("siote")
        seat.key(*speed_keys)
        seat.click_point(seat.mode.area.places[0])
        seat.until(lambda: seat.session.playback)
        while seat.session.playback:
            yield seat.mode.scene().solid.poses.position[0, 2]
            seat.viewer.tick(0.02)

    slow, fast = list(heights("")), list(heights("m"))
    assert slow[0] > 0.04 > slow[5] > slow[10] > 0.001 > slow[-1]
    assert len(slow) > 3 * len(fast)


def test_a_collapse_is_shown_and_then_cleared_away():
    seat = Seat.at("yakata", "West", {"stock.table_friction": 0.01, "stock.friction": 0.01})
    seat.key("2")
    seat.click_point((0, 0, 0))
    seat.until(lambda: seat.session.playback and seat.session.playback.shows_outcome)
    assert seat.mode.scene().solid.poses.position[:, 2].max() < 0.01
    seat.wait_for_turn()
    assert "It collapses. The foot of a wall on level 1 slipped" in seat.message
    assert not seat.mode.scene().solid.cards


def test_the_window_answers_while_the_physics_works(held_physics):
    seat = Seat.at("siote")
    seat.click_point(seat.mode.area.places[0])
    yaw = seat.viewer.camera.yaw
    seat.key("left", "ctrl+q")
    assert seat.viewer.camera.yaw != yaw and isinstance(seat.session.pending, Place)
    assert seat.viewer.dialog.title == "Save the game first?", "the move in hand is unsaved work"
    held_physics.set()
    seat.key("enter", "enter")
    assert seat.viewer.is_closed and Game.load("siote.game").state.turns == 1


def test_a_move_that_fails_pauses_the_game_with_the_reason(monkeypatch):
    def fail(*move, **options):
        raise InputError("No room.")

    monkeypatch.setattr(Game, "attempt", fail)
    seat = Seat.at("siote", "bot,West")
    seat.until(lambda: seat.session.is_paused)
    assert (seat.message, seat.state.turns) == ("No room.", 0)


def test_a_game_is_saved_and_resumed_and_nothing_is_lost_unasked(tmp_path):
    earlier = '{"format": "castle-sim game"}'
    (tmp_path / "idzzi.game").write_text(earlier)
    seat = Seat.at("idzzi", "West,bot")
    assert not seat.session.is_unsaved
    seat.build((0, 0, 0), (BAY, 0, 0))
    seat.key("ctrl+q", "enter", "enter", "enter")
    assert seat.viewer.dialog.title == "Replace the file?" and not seat.viewer.is_closed
    assert (tmp_path / "idzzi.game").read_text() == earlier
    seat.key("escape")
    seat.viewer.dialog.type("evening")
    seat.key("enter")
    assert seat.viewer.is_closed

    resumed = Seat(game_viewer(Game.load("evening.game"), tmp_path / "evening.game"))
    assert resumed.mode.hud().extra == seat.mode.hud().extra and not resumed.session.is_unsaved
    resumed.build((-BAY, 0, 0))
    assert len(resumed.state.castles[0].cards) == 5 and resumed.session.is_unsaved
    assert resumed.mode.saveable().suggestion == tmp_path / "evening.game"


@pytest.mark.parametrize("size", [(640, 440), (1280, 800)])
def test_no_panel_covers_another_at_the_fullest_game(size):
    names = ",".join(letter * 40 for letter in "WMA")
    seat = Seat.at("saiten", names)
    seat.viewer.resize(size)
    seat.key("enter")
    boxes = [(*sheet.corner, *sheet.size) for sheet in seat.viewer.picture().sprites[3:]]  # After the tags.
    for index, (x, y, width, height) in enumerate(boxes):
        assert x >= 0 and y >= 0 and x + width <= size[0] and y + height <= size[1]
        for left, top, across, down in boxes[:index]:
            assert x >= left + across or left >= x + width or y >= top + down or top >= y + height


def test_a_game_that_bends_is_exaggerated_except_while_a_person_aims():
    seat = Seat.at("siote")
    while len(seat.state.castle.cards) < 3:  # In a race, either player may be next.
        seat.build((-BAY if seat.state.castle.cards else 0, 0, 0))
    seat.key("x", "x")

    def enlargement():
        shown, true = seat.viewer.picture().scene.solid, seat.mode.scene().solid
        return abs(shown.poses.bend[:, 2]).max() / abs(true.poses.bend[:, 2]).max()

    assert enlargement() == 1
    table = seat.state.site
    seat.click_point(seat.mode.area.places[table] + (BAY, 0, 0))
    assert seat.session.is_busy and enlargement() == pytest.approx(10)
    seat.wait_for_turn()
    assert len(seat.state.castles[table].cards) == 5


def test_a_click_while_a_part_settles_does_not_take_it_back():
    seat = Seat.at("siote")
    place = seat.mode.area.places[0]
    seat.lower(place)
    assert seat.session.hand.is_let_go
    seat.click_point(place)
    seat.wait_for_turn()
    assert len(seat.state.castles[0].cards) == 1
