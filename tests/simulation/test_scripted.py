"""`castle_sim.Simulation`, against closed forms."""

from dataclasses import replace

import numpy as np
import pytest

import castle_sim
from castle_sim import InputError, Simulation
from castle_sim.motion.signals import Sine
from castle_sim.physics.world import DivergedError
from castle_sim.units import G


def flat_cards(engine="native", count=1, friction=0.4):
    parts = [{"floor": {"card": "heki", "at_mm": [0, 200 * index]}} for index in range(count)]
    scenario = {"engine": engine, "hand": "perfect", "stock": {"table_friction": friction}}
    return Simulation(scenario | {"bending": False, "castle": {"parts": parts}})


@pytest.mark.parametrize("heading", [(1, 0, 0), (0.6, -0.8, 0)])
def test_a_pushed_card_starts_to_slide_at_its_friction(engine, heading):
    sim = flat_cards(engine, count=2)
    limit, start = 0.4 * sim.masses[0] * G * np.array(heading), sim.poses.position
    sim.push(0, 0.98 * limit)
    sim.push(1, 1.02 * limit)
    sim.step(0.3)
    held, slid = (sim.poses.position - start) @ heading
    assert abs(held) < 5e-5
    assert slid == pytest.approx(0.02 * 0.4 * G * 0.3**2 / 2, rel=0.25)


def test_contacts_bear_the_weight_and_the_push(engine):
    sim = flat_cards(engine)
    weight = sim.masses[0] * G
    sim.push(0, (0.2 * weight, 0, -weight), point_m=(0.01, 0, 0))
    sim.step(0.1)
    assert sim.contacts().force.sum(axis=0) / weight == pytest.approx((-0.2, 0, 2), abs=0.02)
    assert sim.result().history()["base_shear_x_n"][-1] / weight == pytest.approx(-0.2, abs=0.005)
    sim.release()
    sim.step(0.1)
    assert sim.contacts().force.sum(axis=0) / weight == pytest.approx((0, 0, 1), abs=0.02)


def test_each_held_card_follows_its_own_hand_until_it_is_released(engine):
    sim = flat_cards(engine, count=2)
    sim.hold(0, velocity_m_s=(0.05, 0, 0))
    for corner in (-0.02, 0.02):
        sim.hold(1, (corner, 0, 0), velocity_m_s=(-0.05, 0, 0))
    sim.step(0.2)
    assert sim.poses.position[:, 0] == pytest.approx((0.01, -0.01), abs=0.001)
    sim.release(1)
    sim.step(0.2)
    assert sim.poses.position[:, 0] == pytest.approx((0.02, -0.01), abs=0.001)
    assert np.isnan(sim.result().history()["base_shear_x_n"][1:]).all()


def test_a_card_slides_down_a_tilted_table_and_off_it(engine):
    sim = flat_cards(engine)
    sim.tilt(21, direction_deg=0)  # tan 21° = 0.384
    sim.step(0.1)
    assert sim.result().max_drift_mm < 0.1
    sim.tilt(45, direction_deg=0)
    sim.step(0.4)
    assert sim.velocities[0, 0] == pytest.approx(-0.6 * G * 0.5**0.5 * 0.4, rel=0.02)
    assert (sim.result().collapse.cause, sim.result().collapse.tilt_deg) == ("slid", 45)


def test_the_table_keeps_the_speed_that_it_was_given():
    sim = flat_cards()
    sim.accelerate((0.1, 0, 0))
    sim.step(0.1)
    sim.accelerate((0, 0, 0))
    sim.step(0.1)
    history = sim.result().history()
    assert history["table_displacement_x_mm"][-1] == pytest.approx(1000 * 0.1 * G * 0.015)
    assert history["table_acceleration_x_g"][[5, 15]] == pytest.approx((0.1, 0))


def test_a_motion_starts_when_it_is_given_and_then_ends():
    sim = flat_cards()
    sim.step(0.1)
    sim.move_table(Sine(0.2 * G, 2.5, 0.0, seconds=0.2))
    sim.step(0.4)
    assert sim.result().history()["table_acceleration_x_g"][[5, 20, 40]] == pytest.approx(
        (0, 0.2, 0), abs=1e-3
    )


def test_its_shake_is_the_events_shake():
    scenario = {"bending": False, "castle": {"storeys": 2}, "shake": {"rate_g_per_s": 0.5}}
    sim, event = Simulation(scenario), castle_sim.shake(scenario, until_verdict=True)
    sim.shake()
    sim.step(event.simulated_s)
    assert (sim.result().first_fall, sim.result().collapse) == (event.first_fall, event.collapse)


def test_short_steps_add_up():
    sim = flat_cards()
    for _ in range(25):
        sim.step(0.0004)
    assert sim.time == 0.01
    assert np.diff(sim.result().history()["time_s"]) == pytest.approx(0.001)


def test_restoring_takes_back_the_falls_the_hands_and_the_history(engine):
    sim = Simulation({"bending": False, "air": False, "engine": engine, "castle": {"storeys": 0}})
    sim.push(0, (0.001, 0, 0))
    sim.step(0.05)
    state, before = sim.save(), sim.result()

    def wreck():
        sim.push(1, (0, 0.05, 0), point_m=(0.02, 0, 0))
        sim.hold(2, velocity_m_s=(0.3, 0, 0))
        sim.accelerate((0.3, 0, 0))
        sim.step(0.4)
        return sim.result()

    first = wreck()
    assert first.verdict == "collapsed"
    sim.restore(state)
    assert (sim.result(), len(sim.result().history()["time_s"])) == (before, 6)
    sim.step(0.1)
    assert (sim.verdict, sim.result().peak_g, sim.result().max_drift_mm < 0.2) == ("stands", 0, True)
    assert sim.contacts().where(sim.contacts().second < 0).force[:, 0].sum() == pytest.approx(-0.001, rel=0.2)
    if engine == "native":
        sim.restore(state)
        assert replace(wreck(), wall_s=0) == replace(first, wall_s=0)


def test_a_failed_solver_stops_the_script_until_a_state_is_restored(monkeypatch):
    def fail(*_):
        raise DivergedError("on purpose")

    sim = flat_cards()
    state = sim.save()
    with monkeypatch.context() as patch, pytest.raises(DivergedError, match="on purpose"):
        patch.setattr(sim._world, "step", fail)
        sim.step(1)
    assert sim.result().verdict == "diverged"
    sim.restore(state)
    sim.step(0.1)
    assert (sim.time, sim.verdict) == (0.1, "stands")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda sim: sim.push(1, (0, 0, 0)), "no card 1: the ids run from 0 to 0"),
        (lambda sim: sim.hold(-1), "no card -1"),
        (lambda sim: sim.release(0.5), "no card 0.5"),
        (lambda sim: sim.push(0, 0.02), "force_n is 0.02; it must be three"),
        (lambda sim: sim.push(0, (np.nan, 0, 0)), "three finite numbers"),
        (lambda sim: sim.push(0, (1e9, 0, 0)), "at most 100"),
        (lambda sim: sim.push(0, (0, 0, 0), point_m=(20, 0, 0)), "off Heki #0.*in metres"),
        (lambda sim: sim.hold(0, max_force_n=-1), "max_force_n is -1"),
        (lambda sim: sim.step(-1), "seconds is -1"),
        (lambda sim: sim.step("1"), "must be a number"),
        (lambda sim: sim.tilt(100), "from -90 to 90"),
        (lambda sim: sim.move_table((1, 0, 0)), "use accelerate or tilt"),
        (lambda sim: sim.restore(flat_cards().save()), "not a state that this simulation"),
    ],
)
def test_bad_values_are_refused_by_name(call, message):
    with pytest.raises(InputError, match=message):
        call(flat_cards())
