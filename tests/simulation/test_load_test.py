import math

import numpy as np
import pytest
from click.testing import CliRunner

import castle_sim
from castle_sim.cli import main

TENT = {"hand": "perfect", "bending": False, "castle": {"parts": [{"tent": {}}]}}
# A weight on the ridge thrusts twice as hard as the walls, so feet that hold those may slip under it.
SLIPPERY = {"stock.table_friction": 0.29}


def loaded(changes, **options):
    return castle_sim.load_test(castle_sim.load(TENT, changes), **options)


@pytest.mark.parametrize("doubling_s", [0.3, 1])
def test_a_rigid_tents_feet_slip_at_the_load_that_statics_gives(doubling_s):
    stage = castle_sim.set_up(castle_sim.load(TENT, SLIPPERY))
    slope, walls = math.tan(stage.castle.stock.lean), 2000 * stage.castle.shapes[0].mass
    expected = walls * (0.29 - slope / 2) / (slope - 0.29)
    result = loaded(SLIPPERY | {"load.doubling_s": doubling_s}, record=True)
    assert result.collapse.load_grams == pytest.approx(expected, rel=0.1)
    assert result.history()["load_grams"].max() == pytest.approx(result.peak_load_grams, abs=1e-3)
    # Nothing is flung: no card goes faster than a fall from the ridge allows.
    assert np.abs(np.diff(result.replay.poses.position, axis=0)).max() / 0.01 < 1.5


def test_a_weight_that_flattens_the_cap_starts_again_on_the_roof():
    changes = {
        "castle": {"storeys": 1},
        "stock.simegu_height_mm": 0,
        "stock.friction": 0.4,
        "load": {"max_grams": 50},
    }
    result = loaded(changes)
    assert result.verdict == "damaged"
    assert result.first_fall.load_grams < result.peak_load_grams == 50


def test_the_command_says_when_nothing_gave_way_and_when_the_weight_misses():
    line = "load antei --no-bending --max-grams 3 --set load.doubling_s=0.2"
    said = " ".join(CliRunner().invoke(main, line).stdout.split())
    assert "Nothing gave way under 3.0 grams" in said
    assert "rigid, so they cannot buckle" in said
    missed = CliRunner().invoke(main, f"{line} --at 500 0")
    assert missed.exit_code == 2
    assert "no card under (500, 0)" in missed.stderr


@pytest.mark.slow
def test_the_weight_does_not_wait_for_cards_that_only_rattle():
    tower = castle_sim.load({"castle": {"storeys": 2, "cap": "roof"}})
    quick, slow = (
        castle_sim.load_test(tower.changed({"load.doubling_s": doubling_s}), until_verdict=True).collapse
        for doubling_s in (0.5, 1)
    )
    assert quick.time_s < 15 and quick.load_grams == pytest.approx(slow.load_grams, rel=0.1)
