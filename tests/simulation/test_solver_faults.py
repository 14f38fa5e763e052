"""What the step or the solver causes is not laid on the castle."""

import numpy as np
import pytest

import castle_sim
from castle_sim.cards.poses import Poses, turned
from castle_sim.motion.carry import recorded_carry
from castle_sim.motion.record import Record, Recorded
from castle_sim.motion.signals import Sine, Still
from castle_sim.physics.solver.world import RigidWorld
from castle_sim.physics.world import SupportMotion
from castle_sim.simulation.loop import Run, Script
from castle_sim.simulation.stage import set_up
from castle_sim.units import G

TIMES = np.arange(10_001) * 1e-4


def wave(hz, g=0.3):
    return g * G * np.sin(2 * np.pi * hz * TIMES)


def played(motion):
    return Run(
        set_up(castle_sim.load({"bending": False, "castle": {"storeys": 2}})), Script("shake", motion)
    ).finish()


@pytest.mark.parametrize("hz", [751, 1001])  # Near multiples of the carry's tables and of the step.
@pytest.mark.parametrize("motion", [lambda record: Recorded(record, 0.0), recorded_carry])
def test_a_hum_that_barely_moves_the_table_moves_no_card(motion, hz):
    result = played(motion(Record(1e-4, {"x": wave(hz)})))
    assert (result.verdict, result.max_drift_mm < 0.1) == ("stands", True)
    assert "filtered above 200 Hz" in result.notes[-1]


def test_the_filter_keeps_slow_motion_in_size_and_phase():
    slow = wave(3) + wave(90, 0.1) + 0.5
    followed = Recorded(Record(1e-4, {"x": slow + wave(1001)}), 0.0).at_step(0.001)
    np.testing.assert_allclose(followed.acceleration(TIMES)[300:-300, 0], slow[300:-300], atol=0.005)


@pytest.mark.parametrize(
    ("dt", "values"), [(0.005, np.random.default_rng(0).normal(size=500)), (1e-4, wave(2))]
)
def test_an_ordinary_record_is_played_as_it_is(dt, values):
    motion = Recorded(Record(dt, {"x": values}), 0.0)
    assert motion.at_step(0.001) is motion


def test_a_sine_that_the_step_would_alias_is_refused():
    with pytest.raises(castle_sim.InputError, match="cannot follow a shake of 1001 Hz"):
        played(Sine(G, 1001, 0.0, 1.0))


def test_a_fall_in_building_that_only_a_long_step_causes_is_the_solvers(monkeypatch):
    pytest.importorskip("pybullet")
    monkeypatch.setattr("castle_sim.physics.bullet.MAX_PARTS", 1)  # Splitting the step would save it.
    result = castle_sim.stand(castle_sim.load("tower", {"engine": "bullet", "step_ms": 10}), 0.1)
    assert (result.verdict, result.first_fall) == ("diverged", None)
    assert "step_ms at 10" in result.notes[-1]


@pytest.mark.parametrize("event", [castle_sim.stand, castle_sim.shake])
def test_so_is_a_fall_at_rest(monkeypatch, event):
    true_step = RigidWorld.step

    def step(world, support, frames=1, wind=None):  # Its long steps go wrong, once the building is done.
        if world.step_s > world.own_step_s and frames == Script.frames_per_act:
            support = SupportMotion(support.gravity + np.array([0.4 * G, 0, 0]), *support[1:])
        return true_step(world, support, frames, wind)

    monkeypatch.setattr(RigidWorld, "step", step)
    result = event({"bending": False, "castle": {"storeys": 0}, "step_ms": 2})
    assert (result.verdict, result.collapse) == ("diverged", None)
    assert "at rest with step_ms at 2" in result.notes[-1]


def test_a_long_step_is_named_but_excuses_no_true_fall():
    unbuildable = castle_sim.stand(
        {"bending": False, "step_ms": 2, "castle": {"parts": [{"tent": {"lean_deg": 65}}]}}
    )
    shaken = castle_sim.shake(
        {"bending": False, "step_ms": 2, "castle": {"storeys": 2}, "shake": {"rate_g_per_s": 0.5}}
    )
    assert (unbuildable.verdict, shaken.verdict) == ("unbuildable", "collapsed")
    assert any("2 ms is longer than the engine's own" in note for note in shaken.notes)


def test_unconverged_steps_are_reported_once(monkeypatch):
    monkeypatch.setattr(RigidWorld, "unconverged_steps", 3)
    parts = [{"floor": {"card": "heki", "at_mm": [x, 0]}} for x in (-100, 100)]
    first, second = castle_sim.pulls({"bending": False, "castle": {"parts": parts}}, [0, 1])
    assert (first.to_dict()["unconverged_steps"], first.notes) == (
        3,
        ("The solver did not converge in 3 steps.",),
    )
    assert (second.unconverged_steps, second.notes) == (0, ())


@pytest.mark.parametrize(
    ("place", "crossed"), [((0, 0, 0.04), "Heki #1"), ((0.3, 0, 0.005), "the table"), ((0.3, 0, 0.1), None)]
)
def test_a_card_that_ends_through_another_or_the_table_is_noted(place, crossed):
    run = Run(set_up(castle_sim.load("karigoya")), Script("stand", Still(0.1)))
    run.poses = Poses.concatenate([run.poses[:2], Poses.at(place, turned(0.4, axis=1))[None]])
    notes = run.result().notes
    assert [f"passing through {crossed}" in note for note in notes] == [True] * bool(crossed)
