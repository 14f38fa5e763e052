"""People's turns, made with the pointer and the keys, with no window."""

import math

import numpy as np
import pytest

from benchmarks.pointer_paths import BAY, STOREY, tower_places
from castle_sim.cards.stock import Kind
from castle_sim.games.moves import Carry, Pull
from castle_sim.games.variants import load_variant, variant_names
from castle_sim.viewer.playing.scoreboard import ScoreLine
from tests.viewer.playing.seats import SMALL_HEAP, Seat, outside, plainest_heki

STOREY_CLICKS = list(tower_places(1))[:3]


def standings(seat):
    return [row for row in seat.mode.hud().extra.rows if isinstance(row, ScoreLine)]


def pull(seat, card, towards):
    middle = seat.state.castle.poses.position[card]
    seat.click_point(middle)
    assert seat.mode.controls.chosen == card
    seat.click_point(towards)


@pytest.mark.slow
@pytest.mark.parametrize("name", variant_names())
def test_a_person_can_complete_a_turn_in_every_variant(name):
    count = load_variant(name).players.counts[-1]
    seat = Seat.at(name, count, SMALL_HEAP if name == "kitzune" else None, people=1)
    if name == "kitzune":
        card = plainest_heki(seat.state)
        pull(seat, card, outside(seat.state.castle.poses.position[card]))
        seat.until(lambda: seat.state.turns == 1)
        assert seat.state.sides[0].hand == (seat.state.castle.cards[card].value,)
    else:
        seat.build((0, 0, 0))
        assert seat.state.castles[0].cards[0].kind is Kind.LARGE_YANEGAE
        assert np.abs(seat.state.castles[0].poses.position[0]).max() < 0.002
        if count == len(seat.state.sides):  # Else a team mate may have been quicker.
            seat.build((-BAY, 0, 0))
            assert seat.state.castles[0].levels == 1
    assert len(standings(seat)) == len(seat.state.sides)


def test_a_variant_file_is_played_to_the_winners_screen_and_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "low.yaml").write_text("extends: siote\ngoal: {antei: 1}\nkit: {large_yanegae: 1, heki: 6}\n")
    seat = Seat.at("low.yaml", "West,bot")
    seat.click_button("Haste", 0.99)
    seat.build(*tower_places(1))
    assert "meets the goal" in seat.mode.hud().hint
    seat.click_button("Finish")
    seat.wait_for_turn()
    assert seat.mode.hud().banner.rows[0].text == "West wins"
    assert seat.state.clocks[0] < 5 * 4, "haste"

    seat.key("ctrl+s", "enter")
    seat.click_button("Play again")
    seat.until(lambda: seat.state.turns == 0)
    assert (seat.session.position.game.seed, seat.mode.hud().banner) == (1, None)
    seat.key("ctrl+s", "enter")
    assert seat.viewer.dialog.title == "Replace the file?", "it holds the last game"


def test_refusals_give_the_reason_and_cost_nothing():
    seat = Seat.at("siote", "West,bot")
    seat.click_button("Finish")
    assert seat.message.startswith("The goal is 4 Antei")
    seat.key("g")
    seat.click_point(seat.mode.area.places[1])
    assert seat.message == "Not placed. That is the place of Bot 2."
    seat.mode.controls.placer.choose(seat.mode.controls.placer.tool, Kind.GAMEN)
    seat.click_point(seat.mode.area.places[0])
    assert "your kit has none left" in seat.message
    assert not seat.session.is_busy and seat.state.turns == 0

    seat.click_button("Large")
    seat.click_point(seat.mode.area.places[0])
    seat.click_point(seat.mode.area.places[0])
    assert seat.message == "Wait for the cards to be still."
    seat.until(lambda: seat.state.turns == 1)
    seat.key("enter")
    assert seat.message == "It is the turn of Bot 2."


def test_each_person_keeps_their_own_haste_and_clock():
    seat = Seat.at("siote")
    seat.key("]", "]")
    seat.build((0, 0, 0), (0, 0, 0))
    assert [played.move.haste for played in seat.session.recent_moves] == [0.2, 0.0]
    assert [row.detail for row in standings(seat)] == [f"{at:.1f} s · 22 in kit" for at in seat.state.clocks]


def test_a_bot_carries_on_a_team_mates_tower_however_its_tents_are_turned():
    changes = {"goal.antei": 2, "players.fewest": 2, "players.most": 2, "players.teams": 1}
    seat = Seat.at("issyo", "West,East", changes)
    seat.build((0, 0, 0), (BAY, 0, 0))  # Begun from this bay, it is the mirror image of the bots' design.
    game = seat.session.position.game.copy().play_out()
    assert (game.ended_by, game.state.sides[0].collapses, len(game.castles[0].cards)) == ("goal", 0, 13)


def test_tents_face_as_in_an_antei_until_they_are_turned():
    def facings(castle):
        walls = castle.poses.rotation[castle.structure.upright][::2]
        return "".join("xy"[np.abs(wall[:2, 2]).argmax()] for wall in walls)

    seat = Seat.at("issyo", "West", {"players.fewest": 1, "players.most": 1, "players.teams": 1})
    seat.build(*list(tower_places(3))[:7])
    assert facings(seat.state.castle) == "xyyx"
    seat.key("r")
    seat.click_point((-BAY, 0, 2 * STOREY))
    seat.click_button("Place it anyway")  # It leaves no way to make the quarter turn.
    seat.wait_for_turn()
    assert facings(seat.state.castle) == "xyyxy"


def test_taking_back_and_clearing():
    seat = Seat.at("yakata", "West")
    seat.build(*STOREY_CLICKS)
    seat.key("ctrl+z")
    seat.wait_for_turn()
    seat.key("delete", "enter", "escape")
    assert len(seat.state.castle.cards) == 3 and not seat.session.is_busy
    seat.key("delete")
    seat.click_button("Take it down")
    seat.wait_for_turn()
    assert not seat.state.castle.cards


def test_drawing_from_the_piles_and_placing_what_is_held():
    seat = Seat.at("saiten", changes={"deck.ones": 1})
    seat.click_button("Draw")
    assert seat.message.startswith("Click a pile first")
    seat.click_button("Twos")
    assert seat.message == "No twos may be drawn while ones are left."
    for label in ("Ones", "Twos", "Draw"):
        seat.click_button(label)
    seat.wait_for_turn()
    assert (seat.state.sides[0].hand, seat.state.seat) == ((1, 2), 1)
    seat.key("p")
    seat.build((0, 0, 0))
    seat.point_at(seat.mode.area.places[0] + (BAY, 0, 0))
    assert [card.value for card in seat.mode.scene().ghost.cards] == [1, 2]
    seat.build((BAY, 0, 0))
    assert (seat.state.sides[0].hand, standings(seat)[0].score) == ((), "3")


def test_a_carry_is_watched_before_its_outcome_is_told():
    seat = Seat.at("hakkobu")
    seat.build(*STOREY_CLICKS, (0, 0, STOREY))
    seat.click_button("Carry")
    seat.until(lambda: seat.session.playback and seat.session.playback.time > 2)
    assert np.linalg.norm(seat.mode.scene().table.position) > 0.05
    assert "stands" not in seat.mode.hud().hint and standings(seat)[0].score == "0"
    seat.wait_for_turn()
    assert (seat.message, standings(seat)[0].score) == ("West carries the castle. It stands.", "1")

    seat.key("j")
    assert isinstance(seat.session.playback.played.move, Carry)
    seat.wait_for_turn()
    assert seat.state.turns == 5 and len(seat.session.recent_moves) == 3


def test_saved_castles_stand_on_one_table_and_are_shaken_together():
    castles = [{"castle": {"storeys": 4}}, {"castle": {"storeys": 2}}]
    seat = Seat.at("namatsu", changes={"house_rules.shake_rate_g_per_s": 0.4}, castles=castles)
    standing = seat.mode.scene().solid.poses.position
    assert len(standing) == 23 + 13
    seat.click_button("Shake")
    seat.until(lambda: seat.session.playback)
    assert np.abs(seat.mode.scene().solid.poses.position - standing).max() < 0.001
    seat.until(lambda: seat.session.playback.shows_outcome)
    fallen = seat.mode.scene().solid.poses.position
    seat.wait_for_turn()
    assert np.allclose(seat.mode.scene().solid.poses.position, fallen) and fallen[22, 2] < standing[22, 2] / 2
    assert seat.mode.hud().banner.rows[0].text == seat.session.position.end_text.partition(":")[0]


def test_a_pull_goes_towards_the_pointer_at_the_chosen_speed():
    seat = Seat.at("kitzune", changes=SMALL_HEAP)
    cards, places = seat.state.castle.cards, seat.state.castle.poses.position
    seat.click_point(places[-1])
    assert "part of a Karigoya" in seat.message
    seat.key("n")
    assert seat.mode.scene().ghost is not None
    seat.key("escape", "enter")
    assert seat.message == "Click a Heki of the heap first."

    seat.click_button("Speed", 0.5)
    card = plainest_heki(seat.state)
    way = math.copysign(0.12, places[card, 0])
    pull(seat, card, places[card] + (way, 0, 0))
    assert seat.session.pending == Pull(
        card, pytest.approx(seat.mode.controls.direction), pytest.approx(0.31)
    )
    assert math.cos(seat.session.pending.direction) * way == pytest.approx(0.12)
    seat.wait_for_turn()
    assert [one.id for one in seat.mode.scene().solid.cards] == [one.id for one in cards if one.id != card]


def test_a_hint_shows_a_move_and_then_makes_it():
    seat = Seat.at("siote")
    seat.ask_for_a_hint()
    assert seat.mode.hud().hint.startswith("In your place, a bot lays a large Yanegae.")
    assert len(seat.mode.scene().ghost.cards) == 1 and not seat.session.is_busy
    seat.click_button("Hint")
    assert seat.session.pending == seat.session.position.advice
    seat.wait_for_turn()
    seat.ask_for_a_hint()
    seat.click_point(seat.mode.area.places[1] + (0.05, 0.02, 0))  # On the hint's ghost.
    assert seat.session.pending == seat.session.position.advice
