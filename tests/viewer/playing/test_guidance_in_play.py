"""What keeps a new player on the way to the goal, and the moves that are made by dragging."""

import math

import numpy as np
import pytest

from castle_sim.games.game import Game
from castle_sim.games.moves import STROKE_S, Carry, Pull, Stand, TakeBack
from castle_sim.games.variants import load_variant
from castle_sim.viewer.playing.mode import game_viewer
from castle_sim.viewer.ui import theme
from tests.viewer.playing.seats import SMALL_HEAP, Seat, plainest_heki

ALONE = {"players.fewest": 1}


def test_the_middle_seat_is_a_dead_end_that_is_marked_asked_about_and_left_by_a_hint():
    seat = Seat.at("siote", "West", ALONE)
    seat.build((0, 0, 0))
    assert [pin.colour for pin in sorted(seat.mode.scene().pins, key=lambda pin: pin.point[0])] == [
        theme.JADE,
        theme.GOLD,
        theme.JADE,
    ]
    seat.point_at((0, 0, 0))
    assert "no seat for the other" in seat.mode.hud().hint and seat.mode.hud().hint_colour == theme.GOLD
    seat.click_point((0, 0, 0))
    assert not seat.session.is_busy
    seat.click_button("Place it anyway")
    seat.wait_for_turn()
    seat.point_at((0.055, -0.02, 0))
    assert "leaves no seat" in seat.mode.hud().hint
    seat.click_point((0.055, -0.02, 0))
    assert "is in the way" in seat.message
    seat.ask_for_a_hint()
    assert seat.mode.controls.advice == TakeBack()


def test_the_table_is_under_every_place_and_nothing_is_built_past_it():
    seat = Seat.at("siote", "West,East,North,South")
    radius = seat.mode.area.top.high[0]
    assert radius > np.abs(seat.mode.area.places).max() + 0.1
    seat.key("g")
    seat.point_at((-radius - 0.05, 0, 0))
    assert seat.mode.controls.placer.ghost is None


def test_ones_own_castle_keeps_still_while_the_others_make_room():
    seat = Seat.at("siote", "West,bot")
    place = seat.mode.area.places[0].copy()
    seat.key("g")
    seat.build((0.06, 0, 0))
    seat.wait(2.0, tick=0.2)
    assert seat.mode.area.places[0] == pytest.approx(place)
    assert seat.mode.area.places[1, 0] > -place[0] + 0.04


def test_the_tools_have_the_keys_that_they_have_in_build(empty):
    seat = Seat.at("siote")
    for key in "234":
        seat.key(key)
        empty.key(key)
        assert seat.mode.controls.placer.tool is empty.mode.placer.tool
    seat.key("1")
    assert "three moves" in seat.message


def test_a_finished_game_is_left_without_a_question():
    seat = Seat.at("siote", "bot,bot", {"house_rules.turn_limit": 2})
    seat.wait_for_turn()
    assert seat.mode.hud().banner.rows[0].text == "No winner"
    seat.click_button("Play again")
    assert seat.viewer.dialog is None and seat.session.is_dealing
    seat.session.wait()


def test_in_kitzune_a_person_stands_the_karigoya_drags_a_heki_out_and_plays_a_hint():
    seat = Seat(game_viewer(Game.new(load_variant("kitzune", SMALL_HEAP).by_hand(), "West")))
    seat.click_point((0.2, 0.1, 0))
    assert seat.message.startswith("Not placed.")
    seat.click_button("Turn")
    seat.point_at((0.03, 0, 0.003))
    assert len(seat.mode.scene().ghost.cards) == 3
    seat.click_point((0.03, 0, 0.003))
    assert seat.session.pending == Stand(pytest.approx((0.03, 0), abs=0.004), math.pi / 2)
    seat.wait_for_turn()
    assert len(seat.state.karigoya) == 1

    card, yaw = plainest_heki(seat.state), seat.viewer.camera.yaw
    middle = seat.state.castle.poses.position[card]
    seat.click_button("Hand")
    seat.drag(middle, middle + np.array([-0.08, 0, 0]), release=False)
    seat.mouse.move(*seat.viewer.pixel_of(middle))
    seat.mouse.release()
    assert not seat.session.is_busy and seat.mode.controls.chosen is None, "dragged back"
    seat.drag(middle, middle + np.array([-0.08, 0, 0]))
    assert seat.session.pending.card == card and math.cos(seat.session.pending.direction) == pytest.approx(-1)
    assert seat.viewer.camera.yaw == yaw
    seat.wait_for_turn()

    seat.ask_for_a_hint()
    seat.viewer.key("t")
    assert isinstance(seat.session.pending, Pull) and seat.session.pending == seat.session.position.advice
    seat.session.wait()


def test_in_namatsu_a_person_shakes_the_table_within_its_limits_and_sees_the_true_falls():
    castles = [{"castle": {"storeys": 2}}, {"castle": {"storeys": 3}}]
    seat = Seat.at("namatsu", "West,bot", {"house_rules.hand_shake_g": 0.8}, castles=castles)
    seat.click_button("Drag table")
    seat.drag((0, -0.1, 0), (0, -0.1, 0), release=False)
    live, felt, reach = seat.mode.controls.live, [], []
    pixels = [seat.viewer.pixel_of(np.array([0, y, 0])) for y in (-0.35, 0.15)]
    while seat.session.awaits_a_person:
        seat.mouse.move(*pixels[int(live.time / 0.3) % 2])
        seat.viewer.tick(0.04)
        felt.append(live.felt_g)
        reach.append(np.linalg.norm(seat.mode.scene().table.position))
    assert max(felt) == pytest.approx(0.8) and 0.05 < max(reach) < 0.152 and live.time < 5
    last_seen = seat.mode.scene().solid.poses.position
    seat.until(lambda: seat.session.playback)
    assert seat.session.playback.time == pytest.approx(len(live.move.path) * STROKE_S)
    assert np.abs(seat.mode.scene().solid.poses.position - last_seen).max() < 1e-3
    seat.wait_for_turn()
    assert seat.session.position.game.is_over


@pytest.mark.parametrize("frame", [0.02, 0.1])
def test_a_steady_drag_of_the_table_is_gentle_however_slowly_the_pictures_come(frame):
    seat = Seat.at("namatsu", "West,bot", castles=[{"castle": {"storeys": 2}}] * 2)
    seat.click_button("Drag table")
    seat.drag((0, -0.1, 0), (0, -0.1, 0), release=False)
    controls = seat.mode.controls
    for count in range(1, round(0.4 / frame) + 1):
        controls.drag_goal = np.array([0.1 * frame * count, 0])
        controls.tick(frame)
    assert np.diff(controls.live.move.path, axis=0)[:, 0] == pytest.approx(0.002)
    assert abs(controls.live.felt_g) < 0.01 and controls.dragged_to[0] > 0.03


def test_a_part_that_was_lowered_leaves_no_warning_where_the_pointer_ends():
    seat = Seat.at("siote", "West", ALONE)
    assert seat.mode.session.position.game.goal_text_for(0).startswith("Build 4 Antei")
    seat.lower((0, 0, 0), points=110)
    seat.wait_for_turn()
    seat.wait(0.1)
    assert seat.mode.scene().ghost is None and "green dots" in seat.mode.hud().hint
    seat.point_at((0.0325, 0, 0))
    seat.point_at((0, -0.15, 0))
    assert seat.mode.hud().hint.startswith("It would be wasted there")


def test_no_red_ghost_covers_a_karigoya_that_has_just_been_stood():
    seat = Seat(
        game_viewer(Game.new(load_variant("kitzune", {**SMALL_HEAP, "karigoya": 2}).by_hand(), "West"))
    )
    seat.click_point((0.03, 0, 0.003))
    seat.wait_for_turn()
    seat.wait(0.1)
    assert len(seat.state.karigoya) == 1 and seat.mode.scene().ghost is None
    seat.click_point((0.03, 0, 0.003))
    assert "another Karigoya" in seat.message


def test_a_castle_follows_the_pointer_sideways_while_it_is_lifted():
    game = Game.new(load_variant("hakkobu", ALONE), "West")
    while game.refusal(Carry()):
        game.play_bot()
    seat = Seat(game_viewer(game))
    seat.wait(0.1)
    seat.wait_for_turn()
    middle = seat.mode.area.places[0] + (0, 0, 0.04)
    x, y = seat.viewer.pixel_of(middle)
    seat.mouse.press(x, y)
    for step in range(1, 51):
        seat.mouse.move(x - 2 * step, y - step)
    assert "Keep dragging up" in seat.mode.hud().hint
    assert seat.viewer.pixel_of(middle + seat.session.hand.goal)[0] == pytest.approx(x - 100, abs=15)


def test_a_heap_that_is_played_by_hand_offers_no_click():
    seat = Seat.at("kitzune", "West", {**SMALL_HEAP, "house_rules.hand_only": True})
    middle = seat.state.castle.poses.position[plainest_heki(seat.state)]
    seat.point_at(middle)
    assert seat.mode.hud().hint.endswith("Drag it out.")
    seat.click_point(middle)
    assert seat.mode.controls.chosen is None and "by hand" in seat.message
