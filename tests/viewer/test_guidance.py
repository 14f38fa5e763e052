"""The ghost and the camera keep a click where the hand means it."""

import numpy as np
import pytest

from castle_sim.viewer.scene import table_radius
from castle_sim.viewer.ui import theme

STOREY, BAY = 0.084, 0.0325  # m


def plan(hands):
    return hands.mode.document.draft.plan


def lay_a_floor(hands):
    hands.key("3")
    hands.click_point((0, 0, 0))
    hands.key("2")


def test_a_click_in_the_middle_of_the_window_builds_in_the_middle_of_the_table(empty):
    empty.click(*np.divide(empty.viewer.camera.size, 2))
    assert plan(empty)[0].at == (0, 0)


def test_free_seats_are_dotted_while_a_tent_is_in_hand(empty):
    lay_a_floor(empty)
    assert sorted(pin.point[0] for pin in empty.mode.scene().pins) == [-BAY, 0, BAY]
    empty.click_point((-BAY, 0, 0))
    assert [(pin.point[0], pin.colour) for pin in empty.mode.scene().pins] == [(BAY, theme.JADE)]
    empty.key("3")
    assert not empty.mode.scene().pins


def test_a_blocked_seat_names_the_tent_in_the_way_and_its_ghost_stays_on_the_floor(empty):
    lay_a_floor(empty)
    empty.click_point((0, 0, 0))
    empty.point_at((0, 0, 0))
    assert empty.mode.placer.ghost is None, "a part that was just placed is left uncovered"
    empty.key("2")
    empty.point_at((0.055, -0.02, 0))
    ghost = empty.mode.placer.ghost
    assert "the tent of Heki #" in ghost.problem and ghost.cards.corners()[:, 2].min() < 0.002


@pytest.mark.parametrize(("tool", "floor", "cards"), [("2", True, 2), ("2", False, 2), ("3", False, 1)])
def test_a_second_click_on_one_spot_doubles_a_part_only_with_snapping_off(empty, tool, floor, cards):
    if floor:
        lay_a_floor(empty)
    empty.key(tool)
    pixel = empty.viewer.pixel_of(np.array([BAY * floor, 0, 0]))
    empty.click(*pixel)
    placed = len(empty.mode.site.castle.cards)
    empty.click(*pixel)
    assert len(empty.mode.site.castle.cards) == placed and "here already" in empty.viewer.message.text
    empty.key("g")
    empty.click(*pixel)
    assert len(empty.mode.site.castle.cards) == placed + cards


def test_nothing_is_built_on_or_past_the_edge_of_the_table(empty):
    empty.key("g")
    edge = table_radius(empty.mode.site.cards)
    empty.click_point((-edge + 0.02, 0, 0))
    assert "past the edge" in empty.viewer.message.text
    empty.click_point((-edge - 0.05, 0, 0))
    assert not plan(empty) and empty.mode.placer.ghost is None


def test_pointing_just_above_a_storey_or_a_seat_gives_its_ghost(empty):
    empty.click_point((0, 0, 0))
    empty.key("3")
    empty.point_at((0, 0, 1.9 * STOREY))
    assert empty.mode.placer.ghost.remark == "On the ridges"
    empty.click_point((0, 0, 1.9 * STOREY))
    empty.key("2")
    empty.point_at((BAY, 0, 1.7 * STOREY))
    assert (empty.mode.placer.ghost.parts[0].at, empty.mode.placer.ghost.problem) == ((BAY, 0), None)


def test_the_pointer_stays_on_what_it_was_on_and_a_growing_tower_stays_in_view(empty):
    viewer = empty.viewer
    for storey in range(4):
        point = np.array([0, 0, storey * STOREY])
        pixel = viewer.pixel_of(point)
        empty.click(*pixel)
        empty.wait(1.0, tick=0.1)
        assert viewer.pixel_of(point) == pytest.approx(pixel, abs=0.01)
        assert viewer.pixel_of(point + np.array([0, 0, 1.5 * STOREY]))[1] > 0
    assert empty.mode.site.castle.levels == 4
    empty.mouse.move(600, 10)
    empty.wait(1.5, tick=0.1)
    assert viewer.camera == viewer.camera.framing(empty.mode.framing_points())


@pytest.mark.slow
def test_a_castle_that_is_carried_off_centre_stays_in_view(testing):
    parts = {"parts": [{"tower": {"storeys": 1, "cap": "none", "at_mm": [-110, 160]}}]}
    hands = testing(castle=parts)
    hands.key("c")
    hands.viewer.resize(hands.viewer.camera.size)
    trial, camera = hands.mode.trial, hands.viewer.camera
    assert np.ptp(trial.route.rotation[:, 0, 0]) > 0.5, "the carry turns"
    pixels = camera.project(trial.route.rotation @ (-0.11, 0.16, 0.04))
    assert (pixels > 60).all() and (pixels < np.subtract(camera.size, (300, 100))).all()
