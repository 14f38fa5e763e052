from typing import get_args

import pytest

import castle_sim
from castle_sim.castle.rules import broken_rules
from castle_sim.scenario.castle import Preset
from castle_sim.simulation.stage import set_up

LEVELS = {"siote": 5, "nanatsu": 7, "issyo": 8, "kentikussi": 10, "keudzyou": 6, "yakata": 22, "spire": 17}


@pytest.mark.parametrize("name", get_args(Preset))
def test_every_preset_stands_for_ten_seconds(name):
    result = castle_sim.stand({"castle": {"preset": name}}, 10)
    assert (result.verdict, result.levels) == ("stands", LEVELS.get(name, 1))
    assert len(result.castles) == (6 if name == "kitzune" else 1)
    assert sum(castle.cards for castle in result.castles) == result.cards - 90 * (name == "kitzune")


# The larger ones take too long here; benchmarks/presets.py runs them all.
@pytest.mark.parametrize("name", ["karigoya", "antei", "siote"])
def test_the_small_presets_stand_on_pybullet(name):
    pytest.importorskip("pybullet")
    assert castle_sim.stand({"castle": {"preset": name}, "engine": "bullet"}, 2).verdict == "stands"


@pytest.mark.parametrize("name", ["antei", *LEVELS, "kitzune"])
def test_the_presets_break_no_rule(name):
    stage = set_up(castle_sim.load({"castle": {"preset": name}}))
    assert (stage.notes, broken_rules(stage.castle)) == ((), [])
