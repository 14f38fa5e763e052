"""The first five minutes: the welcome, the lesson, the challenges, the rules and the pictures of files."""

import numpy as np
import pytest

from castle_sim.cards.art import card_face
from castle_sim.cards.stock import Kind, Stock
from castle_sim.errors import InputError
from castle_sim.games.challenges import challenges
from castle_sim.games.narration import rules_of
from castle_sim.games.variants import load_variant, variant_names
from castle_sim.viewer.app import make_viewer
from tests.viewer.playing.seats import Seat


def choose(seat, *labels):
    for label in labels:
        seat.click_button(label)
    seat.wait_for_dialog()
    seat.wait_for_turn()


def test_a_new_user_is_welcomed_once_and_the_marks_lead_through_the_lesson(bests):
    bests.path.unlink()
    seat = Seat(make_viewer(welcomes=True))
    choose(seat, "Take the lesson")
    seat.click_point((0, 0, 0))
    assert "by hand" in seat.message
    while marks := seat.mode.scene().pins:
        seat.lower(marks[0].point)
        seat.wait_for_turn()
        assert seat.state.turns < 5
    seat.click_button("Finish")
    seat.wait_for_turn()
    seat.wait(0.02)
    assert seat.mode.hud().banner.rows[0].text == "It stands" and list(bests.read()) == ["The lesson"]
    assert make_viewer(welcomes=True).dialog is None


def gatehouse(seat, seconds):
    choose(seat, "Learn", "Gatehouse")
    for point in ((0, 0, 0), (-0.0325, 0, 0), (0.0325, 0, 0), (0, 0, 0.0845), (0, 0, 0.0845)):
        seat.lower(point, seconds=seconds)
        seat.wait_for_turn()
    seat.click_button("Finish")
    seat.wait_for_turn()
    seat.wait(0.02)
    return seat.state.sides[0].finished_at


@pytest.mark.slow
def test_only_a_quicker_castle_is_a_new_best_and_a_damaged_list_is_left_alone(bests):
    seat = Seat(make_viewer())
    slow, quick, slower = (gatehouse(seat, seconds) for seconds in (1.5, 0.8, 2.0))
    assert quick < slow - 2 < slower and bests.read() == {"Gatehouse": quick}
    assert seat.mode.hud().banner.rows[0].reason == f"Your best is {quick:.1f} s."
    bests.path.write_text("{")
    with pytest.raises(InputError, match="damaged"):
        bests.record(seat.state)
    assert bests.path.read_text() == "{"


def test_ten_challenges_give_ever_less_help():
    helps = [challenge.variant.house_rules.most_help for challenge in challenges()]
    assert len(helps) == 10 and helps == sorted(helps, reverse=True) and helps[-1] == 0


def test_each_variant_has_rules_of_its_own():
    books = {name: " ".join(rules_of(load_variant(name))) for name in variant_names()}
    assert len(set(books.values())) == 11
    assert "seat on your left" in books["hakkobu"] and "costs 8" in books["kitzune"]


def test_the_menu_takes_names_and_an_expert():
    seat = Seat(make_viewer())
    seat.click_button("Games")
    seat.viewer.dialog.type("West")
    choose(seat, "Expert: West", "Start")
    assert (seat.state.players[0].name, seat.state.goal(0).antei, seat.state.goal(1).antei) == ("West", 5, 4)
    seat.session.wait()
    seat.click_button("Games")
    seat.viewer.picture()
    button = seat.viewer.overlay.spot("Kitzune").box
    seat.click_button("Kitzune")
    seat.viewer.picture()
    assert seat.viewer.overlay.spot("Kitzune").box == button, "it stays under the pointer"
    assert [player.name for player in seat.viewer.dialog.seated()] == ["West", "Bot 2"]


@pytest.mark.slow
def test_open_shows_a_picture_of_every_castle_and_none_of_a_broken_file(empty, tmp_path):
    (tmp_path / "broken.yaml").write_text("castle: [")
    empty.click_button("Open")
    thumbnails = empty.viewer.dialog.thumbnails
    thumbnails.job.result()
    lacking = [path.name for path, picture in thumbnails.pictures.items() if not picture and path.is_file()]
    assert lacking == ["broken.yaml"]
    assert len(thumbnails.pictures) > 15


def test_poker_cards_differ():
    faces = {
        np.array(card_face(Kind.named("poker"), number, Stock.of(), 2)).tobytes() for number in range(52)
    }
    assert len(faces) == 52
