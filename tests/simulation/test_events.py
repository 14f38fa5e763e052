import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import castle_sim
from castle_sim.cards.crossing import crossings
from castle_sim.cards.shapes import card_shape
from castle_sim.errors import InputError
from castle_sim.motion.signals import Still
from castle_sim.physics.world import DivergedError
from castle_sim.simulation.loop import Run, Script
from castle_sim.simulation.stage import set_up

SHORT_SHAKE = {"castle": {"storeys": 2}, "shake": {"motion": "sine", "peak_g": 0.45, "duration_s": 0.5}}


def test_a_rising_shake_says_how_much_the_tower_took():
    result = castle_sim.shake("tower.yaml")
    assert (result.verdict, result.cards, result.levels) == ("collapsed", 23, 5)
    assert result.first_fall.time_s <= result.collapse.time_s < result.simulated_s
    # The peak so far trails the envelope of 0.1 g/s by at most half a cycle.
    assert 0.1 * (result.collapse.time_s - 0.25) <= result.collapse.peak_g <= 0.1 * result.collapse.time_s
    assert result.levels_standing < 4


def test_steady_hands_give_siote_its_known_range():
    results = (
        castle_sim.shake({"bending": False, "seed": seed, "castle": {"preset": "siote"}}, until_verdict=True)
        for seed in range(12)
    )
    peaks = [result.collapse.peak_g for result in results]
    assert 0.2 <= np.median(peaks) <= 0.36
    assert len(set(peaks)) > 1


def test_nine_storeys_stand_for_a_minute():
    result = castle_sim.stand({"bending": False, "castle": {"storeys": 9}}, seconds=60)
    assert (result.verdict, result.levels_standing) == ("stands", 10)
    assert result.simulated_s >= 60
    assert result.max_drift_mm < 0.1


@pytest.mark.slow
def test_the_same_seed_gives_the_same_bits(engine):
    one, again, other = (
        castle_sim.shake(SHORT_SHAKE | {"engine": engine, "seed": seed}, record=True) for seed in (3, 3, 4)
    )
    assert replace(one, wall_s=0) == replace(again, wall_s=0)
    assert np.array_equal(one.replay.poses.rotation, again.replay.poses.rotation)
    assert not np.array_equal(one.replay.poses.position[0], other.replay.poses.position[0])


def test_sliding_whole_is_not_a_fall(engine):
    scenario = {"engine": engine, "stock": {"table_friction": 0.02}, "castle": {"storeys": 1, "cap": "roof"}}
    shake = {"motion": "sine", "peak_g": 0.3, "duration_s": 0.25}
    result = castle_sim.shake(scenario | {"slide_limit_mm": None, "shake": shake})
    assert result.verdict == "stands"
    assert result.max_drift_mm > 100


def test_losing_only_the_cap_is_damage():
    shake = {"motion": "tilt", "direction_deg": 0, "peak_g": 0.22, "rate_g_per_s": 0.05}
    result = castle_sim.shake({"bending": False, "hand": "perfect", "castle": {"storeys": 1}, "shake": shake})
    assert (result.verdict, result.collapse, result.first_fall.level, result.levels_standing) == (
        "damaged",
        None,
        2,
        1,
    )


def test_a_lone_karigoya_that_falls_has_collapsed(engine):
    shake = {"motion": "tilt", "direction_deg": 0, "rate_g_per_s": 0.5}
    result = castle_sim.shake({"engine": engine, "castle": {"storeys": 0}, "shake": shake})
    assert (result.verdict, result.levels_standing) == ("collapsed", 0)


def test_what_falls_before_the_event_is_unbuildable(engine):
    stock = {"friction": 0.1, "simegu_height_mm": 0}
    result = castle_sim.shake({"engine": engine, "stock": stock, "castle": {"storeys": 2}})
    assert (result.verdict, result.simulated_s, result.levels) == ("unbuildable", 0, 3)
    assert "fell before the event began" in result.notes[-1]


def test_a_failed_solver_is_never_a_collapse(monkeypatch):
    def fail(*_):
        raise DivergedError("on purpose")

    stage = set_up(castle_sim.load("tower.yaml"))
    monkeypatch.setattr(stage.world, "step", fail)
    result = Run(stage, Script("stand", Still(1.0)), record=True).finish()
    assert (result.verdict, result.collapse, result.castles[0].verdict) == ("diverged", None, "diverged")


def test_stopping_at_the_verdict_changes_nothing_before_it():
    whole, short = castle_sim.shake("tower.yaml"), castle_sim.shake("tower.yaml", until_verdict=True)
    assert (whole.first_fall, whole.collapse) == (short.first_fall, short.collapse)
    assert short.simulated_s < whole.simulated_s


def test_a_run_goes_on_until_the_cards_are_still():
    result = castle_sim.shake(
        {
            "bending": False,
            "castle": {"storeys": 5},
            "shake": {"motion": "sine", "peak_g": 0.6, "frequency_hz": 1, "duration_s": 0.3},
        }
    )
    assert result.collapse.time_s > 0.3
    assert result.peak_g == pytest.approx(0.6, rel=1e-3)


def test_a_quake_that_outlasts_the_castle_is_stopped_and_says_so():
    result = castle_sim.shake({"castle": {"storeys": 6}, "shake": {"motion": "quake", "peak_g": 1}})
    assert result.simulated_s < result.collapse.time_s + 3.3
    assert result.notes[-1].startswith("The record was stopped at")


def test_the_thinnest_stock_does_not_cross_when_it_falls():
    shake = {"motion": "sine", "peak_g": 0.8, "frequency_hz": 1}
    scenario = {"bending": False, "stock": {"thickness_mm": 0.1}, "castle": {"storeys": 8}, "shake": shake}
    replay = castle_sim.shake(scenario, record=True).replay
    assert replay.result["verdict"] == "collapsed"
    assert (
        len(crossings([card_shape(card.kind, replay.stock) for card in replay.cards], replay.poses[-1])) == 0
    )


@pytest.mark.parametrize("seconds", [0, -1, 3601, float("nan")])
def test_impossible_times_are_refused(seconds):
    with pytest.raises(InputError, match="at most 3,600"):
        castle_sim.stand("tower.yaml", seconds)


def test_importing_prints_nothing_and_loads_nothing_heavy():
    program = "import sys, castle_sim; sys.exit(bool({'numba', 'numpy', 'pyglet'} & set(sys.modules)))"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    assert done.stdout + done.stderr == b""


def test_a_card_is_named_by_its_part_in_one_pair_of_brackets(tmp_path):
    (tmp_path / "own.yaml").write_text("castle:\n  parts:\n    - tower: {storeys: 0}\n")
    own = set_up(castle_sim.load(tmp_path / "own.yaml")).castle
    assert own.cards[1].name == "Heki #1 (castle.parts[0], line 3, cap)"
    assert castle_sim.load({"castle": {"preset": "kitzune"}}).to_plan()[0].label == "castle.parts[0]"


@pytest.mark.parametrize("castle", [{"storeys": 4}, {"parts": [{"tent": {"turn_deg": 90}}]}])
def test_toppling_is_not_sliding(castle):
    result = castle_sim.shake(
        {"bending": False, "castle": castle, "shake": {"motion": "tilt", "rate_g_per_s": 0.1}}
    )
    assert (result.verdict, result.slid_at_g) == ("collapsed", None)
    assert not result.notes


def test_a_heap_alone_is_said_to_be_no_castle():
    result = castle_sim.stand({"castle": {"parts": [{"heap": {"count": 3}}]}}, seconds=0.1)
    assert result.notes == ("There is no castle, only a heap, whose cards never count as fallen.",)


@pytest.mark.parametrize(
    ("lean", "friction", "verdict"), [(65, 0.5, "unbuildable"), (80, 0.5, "unbuildable"), (65, 2, "stands")]
)
def test_a_wide_tent_that_slides_flat_has_fallen(lean, friction, verdict):
    # Its feet need a friction of tan(lean) / 2: 1.07 at 65°.
    scenario = {
        "bending": False,
        "castle": {"parts": [{"tent": {"lean_deg": lean}}]},
        "stock": {"table_friction": friction},
    }
    assert castle_sim.stand(scenario, seconds=0.5).verdict == verdict


def test_a_scenarios_key_given_as_an_option_is_pointed_to_load():
    with pytest.raises(TypeError, match=r"'seed' is not an option.*until_verdict.*castle_sim\.load"):
        castle_sim.shake("karigoya", seed=3)
