import pickle

import numpy as np
import pytest

from castle_sim.motion.signals import Rising, Sine, Still, Tilt
from castle_sim.units import G

ALONG_Y = np.pi / 2
SIGNALS = [Rising(1.0, 2.0, 3.0, 0.5), Sine(2.0, 1.5, 0.5, 3.0), Tilt(1.0, 3.0, 0.5), Still(3.0)]


def test_rising_grows_at_its_rate_along_its_direction():
    crests = np.array([0.125, 1.125, 2.125])
    found = Rising(0.5, 2.0, 9.0, ALONG_Y).acceleration(crests)
    np.testing.assert_allclose(found, np.outer(0.5 * crests, [0, 1, 0]), atol=1e-12)


def test_sine_reaches_its_peak_a_quarter_cycle_in():
    np.testing.assert_allclose(Sine(3.0, 2.0, 0.0, 5.0).acceleration(np.array([0.125])), [[3, 0, 0]])


@pytest.mark.parametrize(("limit", "expected"), [(None, 6.0), (4.0, 4.0), (10.0, 6.0)])
def test_ramps_end_at_their_peak_or_their_limit(limit, expected):
    assert Rising(0.5, 2.0, 3.0, 0.0, limit).duration == Tilt(0.5, 3.0, 0.0, limit).duration == expected


@pytest.mark.parametrize("signal", SIGNALS)
def test_signals_are_at_rest_outside_their_time(signal):
    support = signal.support(np.array([-0.1, 3.1, 50.0]))
    np.testing.assert_array_equal(support.gravity, [[0, 0, -G]] * 3)
    assert pickle.loads(pickle.dumps(signal)) == signal


@pytest.mark.parametrize("signal", [*SIGNALS[:2], Rising(1.0, 2.0, 3.0, 0.5, start_angle=2.0)])
def test_the_track_has_the_signals_acceleration(signal):
    times, step = np.linspace(0.1, 2.9, 50), 1e-4
    before, now, after = (signal.track(times + shift).position for shift in (-step, 0, step))
    np.testing.assert_allclose((before - 2 * now + after) / step**2, signal.acceleration(times), atol=1e-4)


def test_tilt_is_drawn_so_that_gravity_points_the_way_the_cards_feel_it():
    tilt, times = Tilt(1.0, 3.0, 0.5), np.array([2.0])
    felt = tilt.support(times).gravity[0]
    np.testing.assert_allclose(tilt.track(times).rotation[0].T @ [0, 0, -1], felt / np.linalg.norm(felt))


def test_descriptions_are_in_g_and_degrees():
    assert Rising(0.1 * G, 2, G, ALONG_Y).describe() == "2 Hz sine rising by 0.1 g/s, towards 90°"
