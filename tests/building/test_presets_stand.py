from typing import get_args

import pytest

import castle_sim
from castle_sim.castle.rules import broken_rules
from castle_sim.scenario.bundle import bundled_scenarios
from castle_sim.scenario.castle import Preset
from castle_sim.simulation.stage import set_up

LEVELS = {"siote": 5, "nanatsu": 7, "issyo": 8, "kentikussi": 10, "keudzyou": 6, "yakata": 22, "spire": 17}


@pytest.mark.slow
@pytest.mark.parametrize("name", get_args(Preset))
def test_every_preset_stands_for_ten_seconds(name):
    result = castle_sim.stand({"castle": {"preset": name}}, 10)
    assert (result.verdict, result.levels) == ("stands", LEVELS.get(name, 1))
    assert len(result.castles) == (6 if name == "kitzune" else 1)
    assert sum(castle.cards for castle in result.castles) == result.cards - 90 * (name == "kitzune")


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(bundled_scenarios().keys() - get_args(Preset)))
def test_every_other_bundled_scenario_stands(name):
    scenario = castle_sim.load(name)
    assert scenario.bending and castle_sim.stand(scenario, 5).verdict == "stands"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["yakata", "pinnacle", "stronghold"])
def test_the_boldest_castles_stand_with_limper_paper_too(name):
    limper = castle_sim.load(name, {"seed": 1, "stock.stiffness_mnm": [0.85 * 13, 0.85 * 6]})
    assert castle_sim.stand(limper, 5).verdict == "stands"


# The larger ones take too long here; benchmarks/presets.py runs them all.
@pytest.mark.slow
@pytest.mark.parametrize("name", ["karigoya", "antei", "siote"])
def test_the_small_presets_stand_on_pybullet(name):
    pytest.importorskip("pybullet")
    assert castle_sim.stand({"castle": {"preset": name}, "engine": "bullet"}, 2).verdict == "stands"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["antei", *LEVELS, "kitzune"])
def test_the_presets_break_no_rule(name):
    stage = set_up(castle_sim.load({"castle": {"preset": name}}))
    assert (stage.notes, broken_rules(stage.castle)) == ((), [])
