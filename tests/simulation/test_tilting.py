from pathlib import Path

import numpy as np
import pytest

import castle_sim
from castle_sim.simulation.stage import set_up
from castle_sim.simulation.tilting import tilt_limits
from castle_sim.units import DEG, MM

GRID_CELL = Path(__file__).with_name("grid-cell.yaml")


def tower(storeys, cap="karigoya", **keys):
    return castle_sim.load(
        {"bending": False, "castle": {"storeys": storeys, "cap": cap}, "hand": "perfect", **keys}
    )


def slow_tilt(scenario, limit, direction):
    tilt = {"motion": "tilt", "rate_g_per_s": limit / 40, "direction_deg": direction}
    return castle_sim.shake(scenario.changed({"shake": tilt, "hand": "perfect"}), until_verdict=True)


def on_edge(y=0, turn=0):
    return {"card": {"position_mm": [0, y, 31], "rotation_deg": [90, 0, turn]}}


@pytest.mark.slow
@pytest.mark.parametrize("storeys", [2, 3, 5])
def test_the_castle_outlasts_its_loose_top_tents_as_in_a_slow_tilt(storeys):
    scenario = tower(storeys, "none")
    found = castle_sim.check(scenario, directions=4).strength
    assert found.min_g == pytest.approx(0.065, abs=0.002)
    assert found.castle_min_g > 1.5 * found.min_g
    # Tilts differ among themselves by up to a fifth, according to where the fallen tent lands.
    limit = found.castle_by_direction[90]
    assert limit == pytest.approx(slow_tilt(scenario, limit, 90).collapse.peak_g, rel=0.15)
    assert min(found.gives_way) > 5 * (storeys - 1) > max(found.castle_gives_way)


@pytest.mark.parametrize("source", [GRID_CELL, "antei"])
def test_where_the_statics_are_too_hopeful_both_limits_are_the_tilts(source):
    scenario = castle_sim.load(source, {"bending": False})
    found = castle_sim.check(scenario, directions=4).strength
    tilt = slow_tilt(scenario, found.castle_min_g, found.castle_direction_deg).collapse.peak_g
    assert (found.min_g, found.castle_min_g) == pytest.approx((tilt, tilt), rel=0.04)
    assert min(found.static_by_direction.values()) > 1.05 * tilt


def test_the_limit_does_not_depend_on_the_first_guess_and_the_stage_is_left_as_it_was():
    stage = set_up(tower(3))
    low, near, high = (tilt_limits(stage, 90 * DEG, guess)[0].collapse.g for guess in (0, 0.1, 0.45))
    assert (low, high) == pytest.approx((near, near), rel=0.02)
    assert (stage.world.poses().position == stage.castle.poses.position).all()


def test_a_limp_tower_is_not_set_swinging_by_the_start_of_its_tilt():
    limp = {"castle": {"storeys": 6, "cap": "roof", "quarter_turn": False}, "hand": "perfect"}
    stage, leans = set_up(limp), []
    top = stage.castle.poses.position[-1, 1]
    tilt_limits(stage, 90 * DEG, 0.01, lambda run: leans.append(top - run.poses.position[-1, 1]))
    assert (np.maximum.accumulate(leans) - leans).max() < 1 * MM


@pytest.mark.parametrize("friction", [0.12, 0.3])
def test_a_castle_that_slides_first_bears_the_tables_friction(friction):
    stage = set_up(tower(0, stock={"table_friction": friction}))
    assert tilt_limits(stage, 90 * DEG, 0.1)[0].collapse.g == friction


def test_each_castle_has_its_own_limit():
    towers = [{"tower": {"storeys": count, "at_mm": [400 * count, 0]}} for count in (1, 3)]
    found = castle_sim.check({"bending": False, "castle": {"parts": towers}}, directions=4).strength
    alone = [castle_sim.check(tower(count), directions=4).strength.castle_min_g for count in (1, 3)]
    assert [one.castle_min_g for one in found.castles] == pytest.approx(alone, rel=0.06)
    assert found.castle_min_g == found.castles[1].castle_min_g


@pytest.mark.parametrize(
    ("parts", "card"),
    [
        ([on_edge()], 0),
        ([on_edge(turn=30)], 0),
        ([on_edge(-20), on_edge(20), {"floor": {"card": "heki"}}], 0),
        ([{"tent": {}}, {"floor": {}}], 2),
        ([{"tower": {"storeys": 1}}, on_edge(200)], 8),
    ],
)
@pytest.mark.parametrize("statics_only", [False, True])
def test_what_stands_only_in_exact_balance_is_a_problem(parts, card, statics_only, monkeypatch):
    if len(parts) == 3:  # A stride's rounding is enough to tip this one while it is being built.
        monkeypatch.setattr("castle_sim.physics.solver.tuning.LONGEST_STRIDE", 0.001)
    found = castle_sim.check(
        {"bending": False, "castle": {"parts": parts}}, directions=1, statics_only=statics_only
    )
    assert found.stands and not found.ok and "knife edge" in found.problems[0]
    assert card in [one["card"] for one in found.to_dict()["knife_edge"]]


def test_the_statics_alone_claim_no_limit_for_the_castle():
    found = castle_sim.check("antei", directions=1, statics_only=True).to_dict()
    assert found["castle_limit_g"] is None and found["limit_g"] == found["static_limit_g"]
