"""What counts as strength."""

import pytest

from castle_sim.design import measuring
from castle_sim.motion.signals import Rising
from castle_sim.scenario import load
from castle_sim.simulation.stage import set_up
from castle_sim.units import G


def stage_of(castle, **keys):
    return set_up(load({"bending": False, "castle": castle, **keys}))


def test_a_castle_is_credited_with_only_so_much_more_than_its_cap_took():
    stage, motion = stage_of({"storeys": 1}), Rising(0.1 * G, 2, 2 * G, 0.0)
    cap = measuring.shaken(stage, motion, cap_allowance=1.0)
    assert cap < 0.25 < 0.35 < measuring.shaken(stage, motion, cap_allowance=100.0)
    assert measuring.shaken(stage, motion, cap_allowance=1.5) == pytest.approx(1.5 * cap)


def test_sliding_is_not_strength():
    stage = stage_of({"storeys": 1, "cap": "roof"}, stock={"table_friction": 0.1})
    assert measuring.shaken(stage, Rising(0.1 * G, 2, 2 * G, 0.0), 1.0) == pytest.approx(0.1, abs=0.02)


def test_a_castle_holds_under_its_limit_and_not_over_it():
    stage = stage_of({"storeys": 0})  # Its ridge slips at 0.6·tan²(28°), or 0.17 g.
    assert measuring.holds(stage, 0.0, 0.15) and not measuring.holds(stage, 0.0, 0.2)


def test_only_one_whole_castle_is_sound():
    assert measuring.is_sound(stage_of({"storeys": 1}), levels=2)
    assert not measuring.is_sound(stage_of({"storeys": 1}), levels=3)
    assert not measuring.is_sound(stage_of({"parts": ["tent", {"tent": {"at_mm": [200, 0]}}]}), levels=1)
