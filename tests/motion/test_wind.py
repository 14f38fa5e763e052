import math

import numpy as np
import pytest

from castle_sim.errors import InputError
from castle_sim.motion.series import integral
from castle_sim.motion.signals import Bump
from castle_sim.motion.wind import GustyWind, Puff, RisingWind, SteadyWind
from castle_sim.simulation.airflow import Airflow
from castle_sim.simulation.everyday import beside_speeds, beside_weights

TIMES = np.arange(0, 4, 1e-3)


def gusts(seed, seconds=200):
    return GustyWind(2.0, 0.3, 0.0, seconds, np.random.default_rng(seed))


def test_a_bump_leaves_the_table_at_rest_where_its_track_says():
    bump = Bump(5.0, 0.4, 0.1)
    velocity = integral(bump.acceleration(TIMES), 1e-3)
    assert velocity[-1] == pytest.approx(0, abs=1e-9)
    assert integral(velocity, 1e-3) == pytest.approx(bump.track(TIMES).position, abs=1e-5)
    with pytest.raises(InputError, match=r"0\.2 s or longer"):
        bump.at_step(0.02)


def test_gusts_have_their_mean_and_spread_and_follow_the_seed():
    times = np.arange(1, 200, 0.02)
    velocity = gusts(0).velocity(times)
    assert velocity.mean(axis=0) == pytest.approx([2, 0, 0], abs=0.05)
    assert velocity.std(axis=0) == pytest.approx([0.6, 0.45, 0], rel=0.02)
    assert np.array_equal(velocity, gusts(0).velocity(times))
    assert not np.allclose(velocity, gusts(1).velocity(times))


@pytest.mark.parametrize(
    "draught", [RisingWind(1, 3, 1, start=1), SteadyWind(3, 1, 2), SteadyWind(3, 1, 9, onset=0), gusts(0, 2)]
)
def test_no_wind_jumps_when_it_begins_is_replaced_or_ends(draught):
    flow = Airflow().joined_by(draught, 0.1).joined_by(SteadyWind(1, 4, 1, onset=0), 2.5)
    wind = flow.wind(TIMES)
    assert 2 < flow.peak(4) < 4
    assert np.linalg.norm(np.diff(wind, axis=0), axis=1).max() < 0.04
    assert wind[3450] == pytest.approx([math.cos(4), math.sin(4), 0], abs=0.05)


def test_a_puff_goes_where_it_is_aimed_and_then_stops():
    mouth = np.array([0.0, 0.3, 0.5])
    flow = Airflow().joined_by(Puff.aimed(5.0, mouth, np.array([0, 0, 0.1])), 1.0)
    before, during, after = flow.puff(np.array([0.5, 1.25, 2.0]))
    assert during == pytest.approx([*mouth, 0, -3, -4])
    assert not before.any()
    assert not after.any()


def test_answers_are_told_beside_everyday_things():
    assert beside_speeds(0.1).startswith("less than the air in a quiet room")
    assert beside_speeds(1.52) == "about a small desk fan (1.5 m/s)"
    assert beside_speeds(3) == "between a small desk fan (1.5 m/s) and a sneeze (4.5 m/s)"
    assert beside_weights(0.5).startswith("less than")
    assert beside_weights(14) == "2 US quarters or 1 one-euro coin"
    assert beside_weights(1000).endswith("about a litre of water (1,000 grams)")
