"""Folded cards in the solver and in events. Their closed forms are cases of `validate`."""

import math

import numpy as np
import pytest

import castle_sim
from castle_sim.cards.bends import bent_points
from castle_sim.cards.crossing import crossings
from castle_sim.cards.poses import Poses, turned
from castle_sim.physics.world import Grip, Load, SupportMotion
from castle_sim.units import GRAM, MM, G
from castle_sim.validation import folds

CORNER = {"size_mm": [76, 127], "folds": [{"at_mm": 38, "angle_deg": 90}]}


def column(keys=None, **changes):
    return castle_sim.load(
        {"cards": {"own": CORNER}, "castle": {"parts": [{"column": {"card": "own", **(keys or {})}}]}}
        | changes
    )


def surface(world, shape, points):
    pose = world.poses()[0]
    return pose.apply(bent_points(shape, pose.bend, points))


def rest(world, seconds):
    world.step(SupportMotion.at_rest(round(seconds / world.step_s)))


def held_by_one_panel(crease_length_mm):
    """A corner whose other panel is a level flap, and the middle of that flap's free edge."""
    world, shape = folds.folded_card("native", folds.CORNER, np.eye(3), crease_length_mm=crease_length_mm)
    world.move(0, Poses.at((0, 0, 1), turned(math.pi, axis=0) @ shape.rectangles.rotation[1].T))
    held = folds.points_along(shape, np.linspace(-0.9, 0.9, 5), across=(-0.9, 0.0, 0.6, 0.95))[0]
    for hand, point in enumerate(held.reshape(-1, 3)):
        world.hold(Grip(0, point, world.poses()[0].apply(point), np.zeros(3), 1e4, max_force=1e3), hand)
    rest(world, 1.0)
    return world, shape, folds.points_along(shape, np.zeros(1), across=(1,))[1, 0]


def press(world, tip, start, end):
    for force in np.linspace(start, end, 40):
        world.push([Load(0, np.array([0, 0, -force]), tip[0])])
        rest(world, 0.03)
    rest(world, 0.5)


@pytest.mark.parametrize("crease_length_mm", [60, 150])
def test_a_crease_gives_under_a_coin_as_calibrate_supposes_and_springs_back(crease_length_mm):
    world, shape, tip = held_by_one_panel(crease_length_mm)
    before, coin = surface(world, shape, tip)[0, 2], 7.5 * GRAM * G
    press(world, tip, 0, coin)
    drop_mm = (before - surface(world, shape, tip)[0, 2]) / MM
    found = castle_sim.calibrate(
        {
            "deck": {"size_mm": [127, 76], "cards": 100, "grams": 100 * shape.mass / GRAM},
            "droop_across": {"overhang_mm": 60, "tip_grams": 7.5, "droop_mm": 5},
            "droop_along": {"overhang_mm": 90, "tip_grams": 7.5, "droop_mm": 24},
            "crease": {"flap_mm": 38, "tip_grams": 7.5, "drop_mm": drop_mm},
        }
    ).stock
    # Only the ratio is the crease's own stiffness, so these droops need not be the paper's exactly.
    give = found["crease_length_mm"] / found["stiffness_mnm"][1]
    assert give == pytest.approx(crease_length_mm / (folds.STIFFNESS / MM), rel=0.1)
    press(world, tip, coin, 0)
    assert surface(world, shape, tip)[0, 2] == pytest.approx(before, abs=0.05 * drop_mm * MM)


def test_panels_that_are_pressed_together_do_not_pass_through_each_other():
    world, shape = folds.folded_card("native", [(20, 115.0), (56, 115.0)], np.eye(3), crease_length_mm=2000)
    tips = folds.points_along(shape, np.zeros(1))[[0, 2], [0, 1], 0]
    for force in np.linspace(0, 0.3, 30):
        world.push([Load(0, np.array([0, 0, -force]), tip) for tip in tips])
        rest(world, 0.03)
        assert not crossings([shape], world.poses())
    # The two outer panels, of 20 mm, close over one of 36 mm until their edges meet.
    assert surface(world, shape, tips)[:, 2] == pytest.approx(math.sqrt(20**2 - 18**2) * MM, abs=0.5 * MM)


@pytest.mark.parametrize("bending", [False, True])
def test_where_a_column_stands_and_how_it_is_turned_do_not_matter(bending):
    def limit(at, turn):
        shake = {"motion": "tilt", "direction_deg": turn + 45}
        scenario = column({"at_mm": at, "turn_deg": turn}, hand="perfect", bending=bending, shake=shake)
        return castle_sim.shake(scenario, until_verdict=True).collapse.peak_g

    assert limit([300, -200], 110) == pytest.approx(limit([0, 0], 0), rel=0.03)


def test_a_column_with_no_turn_has_its_first_panel_along_x_and_its_second_along_y():
    castle = castle_sim.set_up(column({"at_mm": [40, 10]}, hand="perfect", bending=False)).castle
    panels = castle.poses[0] @ castle.shapes[0].rectangles
    assert panels.rotation[:, :, 0] == pytest.approx(np.eye(3)[:2], abs=1e-3)
    assert castle.poses.position[0] / MM == pytest.approx((40, 10, 63.5), abs=0.1)


def test_a_fan_sags_far_less_than_a_flat_card():
    castle = castle_sim.set_up("bridges").castle
    flat, fan = (np.abs(castle.poses.bend[card, 2]).max() for card in (4, 5))
    assert [castle.cards[card].kind for card in (4, 5)] == ["index", "fan"] and flat > 5 * fan


@pytest.mark.slow
def test_a_colonnade_falls_with_no_cards_crossed_and_its_replay_opens_again(tmp_path):
    scenario = castle_sim.load(
        {
            "castle": {"parts": [{"colonnade": {"storeys": 2}}]},
            "shake": {"direction_deg": 30, "rate_g_per_s": 0.3},
        }
    )
    result = castle_sim.shake(scenario, record=True)
    castle_sim.save_replay(result.replay, tmp_path / "fall.replay")
    replay = castle_sim.load_replay(tmp_path / "fall.replay")
    shapes = castle_sim.set_up(scenario).castle.shapes
    assert result.verdict == "collapsed" and not crossings(shapes, replay.poses[-1])
    assert (
        replay.stock.spec(replay.cards[0].kind).folds
        == scenario.to_stock().spec(replay.cards[0].kind).folds
        != ()
    )
    assert replay.poses.bend == pytest.approx(result.replay.poses.bend, abs=0.01 * MM)


@pytest.mark.parametrize("event", [castle_sim.stand, castle_sim.carry, castle_sim.blow, castle_sim.pull])
@pytest.mark.slow
def test_every_event_takes_folded_cards(event):
    parts = [{"colonnade": {"storeys": 1}}, {"tent": {"card": "corner", "at_mm": [200, 0]}}]
    keys = {"blow": {"direction_deg": 0, "rate_m_s2": 2}, "carry": {"distance_m": 1}, "pull": {"card": 0}}
    result = event({"castle": {"parts": parts}} | keys, until_verdict=True)
    assert result.verdict in {"blow": ["collapsed"], "stand": ["stands"]}.get(
        event.__name__, ["stands", "damaged", "collapsed"]
    )
