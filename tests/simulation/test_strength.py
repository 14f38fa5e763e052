import math

import numpy as np
import pytest

import castle_sim
from castle_sim.building.builder import drawn
from castle_sim.errors import InputError
from castle_sim.simulation.stage import set_up
from castle_sim.simulation.strength import strength
from castle_sim.units import DEG, G


def as_drawn(castle, **stock):
    scenario = castle_sim.load({"bending": False, "castle": castle, "stock": stock})
    return drawn(scenario.to_plan(), scenario.to_stock()).castle()


def roofed(storeys):
    return {"storeys": storeys, "cap": "roof"}


@pytest.mark.slow
@pytest.mark.parametrize("storeys", range(6, 10))
def test_a_tall_tower_tips_on_its_first_ridges_as_the_closed_form_says(storeys):
    found = strength(as_drawn(roofed(storeys)), directions=4)
    assert found.by_direction[90] == pytest.approx(0.488 / (storeys - 1), rel=0.01)
    assert (found.direction_deg, found.gives_way) == (90, (5,))
    assert found.moves == tuple(range(5, 5 * storeys + 1))


@pytest.mark.parametrize(("storeys", "within"), [(4, 0.08), (5, 0.02)])
def test_a_lower_tower_gives_way_earlier_in_its_first_walls(storeys, within):
    found = strength(as_drawn(roofed(storeys)), directions=4)
    assert 1 - within < found.min_g / (0.488 / (storeys - 1)) < 1
    assert {1, 2} < set(found.gives_way) <= {1, 2, 3, 4, 5}


@pytest.mark.slow
def test_no_tent_is_wedged_between_its_simegu_so_the_limit_is_that_of_the_dynamics():
    scenario = castle_sim.load({"bending": False, "castle": roofed(4), "hand": "perfect"})
    limit = strength(set_up(scenario).castle, directions=4).by_direction[90]
    tilt = {"motion": "tilt", "rate_g_per_s": limit / 40}  # Slow, since a fall takes time to show.
    assert castle_sim.shake(scenario.changed({"shake": tilt})).first_fall.peak_g == pytest.approx(
        limit, rel=0.05
    )


def test_a_direction_means_what_it_does_in_a_tilt():
    scenario = castle_sim.load({"bending": False, "castle": roofed(6), "hand": "perfect"})
    limits = strength(set_up(scenario).castle).by_direction
    for direction in (45, 225):
        tilt = {"motion": "tilt", "rate_g_per_s": 0.004, "direction_deg": direction}
        result = castle_sim.shake(scenario.changed({"shake": tilt}), until_verdict=True)
        assert result.first_fall.peak_g == pytest.approx(limits[direction], rel=0.05)
    assert limits[45] > 1.1 * limits[225]


def test_a_free_ridge_slips_across_and_the_whole_slides_along():
    found = strength(as_drawn({"storeys": 0}))
    assert found.min_g == pytest.approx(0.6 * math.tan(28 * DEG) ** 2, rel=0.03)
    assert (found.direction_deg, found.gives_way, found.by_direction[90]) == (0, (1, 2), 0.5)


@pytest.mark.parametrize(("share", "stands"), [(0.95, False), (1.05, True)])
def test_a_bare_tent_needs_friction_of_half_the_tangent_of_its_lean(share, stands):
    tent = as_drawn({"parts": [{"tent": {}}]}, table_friction=share * math.tan(18 * DEG) / 2)
    assert strength(tent, directions=1).stands == stands


@pytest.mark.parametrize(("tab_mm", "stands"), [(4, True), (0, False)])
def test_simegu_hold_a_slippery_antei(tab_mm, stands):
    assert strength(as_drawn(roofed(1), friction=0.1, simegu_height_mm=tab_mm), 1).stands == stands


def test_turning_a_castle_turns_its_strength():
    straight, turned = (
        list(
            strength(as_drawn({"parts": [{"tower": {"storeys": 2, "turn_deg": turn}}]})).by_direction.values()
        )
        for turn in (0, 45)
    )
    assert turned == pytest.approx(np.roll(straight, 1), abs=1e-3)


def test_each_floor_bears_the_weight_above_it():
    castle = as_drawn({"storeys": 3})
    weights, loads = [shape.mass * G for shape in castle.shapes], strength(castle, 1).loads
    for floor in (0, 5, 10, 15):
        assert loads[floor] == pytest.approx(sum(weights[floor + 1 :]), rel=1e-3)
    assert loads[1:5] == pytest.approx([sum(weights[5:]) / 4] * 4, rel=0.05)


def test_each_castle_has_its_own_strength():
    parts = [
        {"tower": {"storeys": 0, "at_mm": [-300, 0]}},
        {"tent": {}},
        {"floor": {"at_mm": [20, 0]}},
    ]
    found = strength(as_drawn({"parts": parts}), directions=2)
    assert (found.stands, found.min_g, found.gives_way) == (False, 0, (5,))
    assert [(one.stands, round(one.min_g, 2)) for one in found.castles] == [(True, 0.17), (False, 0)]


def test_a_card_pinned_under_a_heap_bears_no_more_than_the_tables_friction():
    parts = [{"floor": {"card": "gamen"}}, {"heap": {"count": 3, "size_mm": [70, 70]}}]
    assert strength(as_drawn({"parts": parts}), directions=2).min_g == 0.5


def test_too_few_directions_are_refused():
    with pytest.raises(InputError, match="from 1 to 360"):
        strength(as_drawn({"storeys": 0}), directions=0)
