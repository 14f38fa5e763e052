"""Castles of cards that bend: their check and their sag."""

import json

import numpy as np
import pytest
from click.testing import CliRunner

import castle_sim
from castle_sim.cards.poses import Poses
from castle_sim.cards.stock import Kind, Stock
from castle_sim.castle.falling import has_fallen, wall_heights
from castle_sim.cli import main
from castle_sim.motion.signals import Still
from castle_sim.simulation.events import run_script
from castle_sim.simulation.loop import Script
from castle_sim.simulation.stage import set_up
from castle_sim.units import MM


def roofed(storeys, turned=True, **keys):
    return {"hand": "perfect", "castle": {"storeys": storeys, "cap": "roof", "quarter_turn": turned}, **keys}


def at_rest(storeys, turned):
    scenario = roofed(storeys, turned, stock={"stiffness_mnm": 10})
    return castle_sim.check(scenario, directions=1, statics_only=True).to_dict()


def test_the_quarter_turn_keeps_the_floors_level():
    turned, unturned = at_rest(4, True), at_rest(4, False)
    # Finite elements give 0.14 and 0.97 mm for the first ceiling. The cards' polynomials add up to 0.1 mm.
    assert turned["floors"][1]["sag_mm"] == pytest.approx(0.14, abs=0.12)
    assert unturned["floors"][1]["sag_mm"] == pytest.approx(0.97, abs=0.12)
    assert unturned["sag_mm"] > 3 * turned["sag_mm"]
    # The four lowest walls share 0.33 N, and each buckles at about 0.74 N.
    assert 5 < turned["buckling_margin"] < 9
    assert len(turned["walls"]) == 16


def test_check_agrees_with_a_slow_tilt_and_is_below_rigid_cards():
    scenario = roofed(2, stock={"stiffness_mnm": 4}, shake={"motion": "tilt", "direction_deg": 0})
    found = castle_sim.check(scenario, directions=1)
    tilted = castle_sim.shake(scenario, until_verdict=True)
    assert found.strength.castle_min_g == pytest.approx(tilted.collapse.peak_g, rel=0.1)
    assert found.strength.castle_min_g < found.strength.static_by_direction[0.0]


def test_a_tower_of_thin_paper_does_not_stand():
    line = "check tower --json --set stock.grammage_gsm=40 --set castle.storeys=2"
    done = CliRunner().invoke(main, line.split())
    found = json.loads(done.stdout)
    assert (done.exit_code, found["ok"], found["sag_mm"]) == (1, False, None)
    assert set(found["limit_g"]["by_direction"].values()) == {0}


def heki_has_fallen(before, now, side=88):
    walls = wall_heights([Kind.HEKI], Stock.of(heki_mm=[side, 31]))
    return has_fallen(before, now, walls, folded=np.array([False]))[0]


def test_a_sag_is_not_a_fall():
    before, bend = Poses.at((0, 0, 0.1))[None], np.zeros((3, 6))
    bend[2, 3] = 22 * MM  # Its ends are that far above its centre, and so still where they were.
    assert not heki_has_fallen(before, before.shifted((0, 0, -22 * MM)).bent_by(bend))
    assert heki_has_fallen(before, before.shifted((0, 0, -22 * MM)))
    assert heki_has_fallen(before, before.shifted((0, 0, -45 * MM)).bent_by(bend))


def test_the_drop_that_is_a_fall_follows_the_size_of_the_cards():
    before = Poses.at((0, 0, 0.1))[None]
    now = before.shifted((0, 0, -15 * MM))
    assert [heki_has_fallen(before, now, side) for side in (88, 44)] == [False, True]


def test_a_castle_that_bends_is_not_built_on_its_ruins():
    stage = set_up(castle_sim.load(roofed(8, stock={"grammage_gsm": 40})))
    result = run_script(stage, Script("stand", Still(1.0)), record=True)
    assert (result.verdict, result.cards, result.levels) == ("unbuildable", 41, 8)
    assert result.levels_standing < 3
    assert any("Building stopped there" in note for note in result.notes)
    assert 40 in stage.absent and 0 not in stage.absent
    assert len(result.replay.poses[0]) == 41
