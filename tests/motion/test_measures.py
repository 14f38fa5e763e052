import numpy as np
import pytest

from castle_sim.motion.measures import GAL, intensity, main_frequency, shindo, shindo_class, strong_motion
from castle_sim.motion.record import Record

TIMES = np.arange(6000) * 0.01


def circling(hz, gal):
    """A motion whose vector magnitude is steady, between a gentle start and end."""
    size = gal * GAL * np.sin(np.pi * TIMES / 60) ** 2
    return Record(
        0.01, {"x": size * np.cos(2 * np.pi * hz * TIMES), "y": size * np.sin(2 * np.pi * hz * TIMES)}
    )


@pytest.mark.parametrize(("hz", "gain"), [(0.5, 1.1234), (1, 0.9964), (10, 0.2235)])
def test_intensity_follows_the_filters_gain(hz, gain):
    assert intensity(circling(hz, 100)) == pytest.approx(2 * np.log10(100 * gain) + 0.94, abs=0.005)


@pytest.mark.parametrize(("exact", "reported"), [(4.994, 4.9), (4.996, 5.0), (5.09, 5.0), (5.1, 5.1)])
def test_shindo_is_rounded_and_then_cut(exact, reported):
    record = circling(1, 100)
    assert shindo(record.scaled(10 ** ((exact - intensity(record)) / 2))) == reported


def test_classes_begin_at_their_bounds():
    found = [shindo_class(value) for value in (0.4, 4.4, 4.5, 5.0, 6.4, 6.5)]
    assert found == ["0", "4", "5 lower", "5 upper", "6 upper", "7"]


@pytest.mark.parametrize("hz", [0.3, 2, 17])
def test_main_frequency_of_a_tone(hz):
    assert main_frequency(circling(hz, 10)) == pytest.approx(hz, rel=0.02)


def test_strong_motion_is_the_middle_nine_tenths_of_a_steady_burst():
    burst = Record(0.01, {"x": np.sin(4 * np.pi * TIMES) * ((TIMES >= 10) & (TIMES < 30))})
    assert strong_motion(burst) == pytest.approx((11, 29), abs=0.1)


def test_a_still_or_brief_record_has_no_figures():
    still = Record(0.01, {"x": np.zeros(100)})
    assert shindo(still) is main_frequency(still) is strong_motion(still) is None
    assert shindo(Record(0.01, {"x": np.arange(10.0)})) is None
