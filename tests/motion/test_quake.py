import numpy as np
import pytest

from castle_sim.errors import InputError
from castle_sim.motion.measures import shindo
from castle_sim.motion.quake import synthetic_quake
from castle_sim.units import G


def quake(seed=0, **options):
    return synthetic_quake(np.random.default_rng(seed), **options)


def test_by_default_three_components_for_twenty_seconds_at_three_tenths_of_g():
    record = quake()
    assert record.duration == pytest.approx(20)
    assert record.peaks == pytest.approx({"x": 0.3 * G, "y": 0.255 * G, "z": 0.195 * G})


def test_the_seed_decides():
    np.testing.assert_array_equal(quake(1).vectors(), quake(1).vectors())
    assert not np.allclose(quake(1).vectors(), quake(2).vectors())


@pytest.mark.parametrize("target", [0.5, 3.0, 4.9, 5.0, 6.5])
def test_it_reaches_the_shindo_asked_for(target):
    assert shindo(quake(shindo=target, seconds=8)) == target


def test_it_reaches_the_peak_asked_for():
    assert quake(peak=1.5, seconds=0.5).horizontal_peak == pytest.approx(1.5)


def test_over_seeds_it_has_the_models_spectrum_and_envelope():
    traces = np.array([quake(seed).components["x"] for seed in range(200)])
    omega = 2 * np.pi * np.fft.rfftfreq(traces.shape[1], 0.01)
    soil = (15**4 + (18 * omega) ** 2) / ((15**2 - omega**2) ** 2 + (18 * omega) ** 2)
    high_pass = omega**4 / ((1.5**2 - omega**2) ** 2 + (1.8 * omega) ** 2)
    band = (omega > 1) & (omega < 50)
    ratio = (np.abs(np.fft.rfft(traces)) ** 2).mean(axis=0)[band] / (soil * high_pass)[band]
    assert ratio.std() / ratio.mean() < 0.1  # 200 draws alone scatter by 7%.

    strength = np.sqrt((traces[:, :2000] ** 2).reshape(200, 20, 100).mean(axis=(0, 2)))
    assert np.argmax(strength) in (3, 4)
    assert strength[-1] / strength.max() == pytest.approx(0.055, abs=0.01)


@pytest.mark.parametrize("options", [{"peak": 1, "shindo": 5}, {"seconds": 0.01}, {"seconds": 1e9}])
def test_impossible_quakes_are_refused(options):
    with pytest.raises(InputError):
        quake(**options)
