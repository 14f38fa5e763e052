"""Building freely by hand, and with folded cards."""

import numpy as np
import pytest

import castle_sim
from castle_sim.castle.plan import Column, Gable


def lower(hands, point, **how):
    hands.mode.study.wait()
    hands.lower(point, **how)
    hands.wait_until(lambda: hands.mode.held is None)
    hands.viewer.resize(hands.viewer.camera.size)
    return hands.mode.document.draft.castle


@pytest.mark.slow
def test_a_castle_that_was_built_by_hand_is_saved_as_it_stands(empty):
    for key, point in (("3", (0, 0, 0)), ("2", (-0.0325, 0, 0)), ("2", (0.0325, 0, 0)), ("3", (0, 0, 0.08))):
        empty.key(key)
        castle = lower(empty, point)
    empty.key("ctrl+s", "enter")
    result = castle_sim.stand("castle.yaml", record=True)
    assert (result.verdict, result.cards) == ("stands", 6)
    assert np.abs(result.replay.poses.position[-1] - castle.poses.position).max() < 0.001


def test_a_part_that_is_let_go_high_up_is_put_back(empty):
    empty.key("2")
    assert not lower(empty, (0, 0, 0), points=15).cards
    assert "put back" in empty.viewer.message.text


def test_a_drag_on_a_card_never_orbits(empty):
    empty.click_point((0, 0, 0))
    yaw = empty.viewer.camera.yaw
    empty.drag((0.03, -0.01, 0.04), (0.1, -0.01, 0.04))
    assert empty.viewer.camera.yaw == yaw


def test_poker_cards_stay_in_hand_from_tents_to_a_floor(empty):
    for label in ("Tent", "Poker", "Floor"):
        empty.click_button(label)
    assert empty.mode.placer.kind == "poker"


def test_columns_are_clicked_into_place_and_a_floor_snaps_onto_them(empty):
    empty.click_button("Column")
    for fold, x in (("Triangle", 0.0), ("Channel", 0.07)):
        empty.click_button(fold)
        empty.click_point((x, 0, 0))
    empty.click_button("Floor")
    empty.click_point((0.02, 0, 0.1))
    *columns, floor = empty.mode.document.draft.plan
    assert [(type(one), one.kind) for one in columns] == [(Column, "triangle"), (Column, "channel")]
    assert (floor.kind, floor.at) == ("index", pytest.approx((0.035, 0), abs=0.002))
    empty.key("ctrl+s", "enter")
    assert castle_sim.stand("castle.yaml").verdict == "stands"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tool", "fold", "height"),
    [("Column", "Corner", 0.127), ("Tent", "Corner", 0.027), ("Floor", "Fan", 0.011)],
)
def test_a_folded_card_is_lowered_by_hand(empty, tool, fold, height):
    empty.click_button(tool)
    empty.click_button(fold)
    empty.point_at((0, 0, 0))
    assert isinstance(empty.mode.placer.ghost.parts[0], Gable) == (tool == "Tent")
    assert lower(empty, (0, 0, 0)).height == pytest.approx(height, abs=0.002)
    empty.key("ctrl+s", "enter")
    assert castle_sim.stand("castle.yaml").verdict == "stands"


@pytest.mark.slow
def test_a_card_falls_off_the_edge_of_a_table_that_does_not_grow(testing):
    hands = testing(castle={"parts": [{"floor": {}}]})
    top = hands.mode.scene().top
    hands.drag((0, 0, 0), (top.high[0] + 0.1, 0, 0), release=False)
    hands.wait(1.5)
    hands.mouse.release()
    hands.wait(3.0)
    scene = hands.mode.scene()
    assert scene.top == top and scene.solid.poses.position[0, 2] == pytest.approx(-top.drop, abs=0.01)
