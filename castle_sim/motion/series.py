"""Arithmetic on evenly spaced samples, held as (samples, columns)."""

from collections.abc import Callable

import numpy as np

from castle_sim.arrays import Floats

# Slower motion than this is mostly a sensor's bias, which integration would blow up into metres.
DRIFT_HZ = 0.2
# In cycles for each time step. A step follows a wave up to the first. Past a half it would see a slower
# wave that is not there, so nothing beyond the second is played.
FOLLOWED, NOT_FOLLOWED = 0.2, 0.4


def sample(table: Floats, dt: float, times: Floats) -> Floats:
    """Rows at any times, by linear interpolation, held at either end. The cost ignores the table's length."""
    place = np.clip(np.asarray(times, float) / dt, 0, len(table) - 1)
    before = np.minimum(place.astype(np.int64), len(table) - 2)
    share = (place - before)[..., None]
    return table.take(before, 0) * (1 - share) + table.take(before + 1, 0) * share


def eased(times: Floats, seconds: float) -> Floats:
    """From 0 to 1 over so many seconds, smoothly."""
    return np.sin(np.pi / 2 * np.clip(times / seconds, 0, 1)) ** 2 if seconds else np.ones_like(times)


def frequencies(length: int, dt: float) -> Floats:
    """The positive frequencies, in Hz, of a Fourier transform of `length` samples."""
    return np.fft.rfftfreq(length, dt)[1:].astype(float)


def filtered(table: Floats, dt: float, gain: Callable[[Floats], Floats]) -> Floats:
    """Apply a gain, given as a function of positive frequencies in Hz. The mean is dropped."""
    length = 1 << (2 * len(table) - 1).bit_length()  # Padding keeps the end from wrapping onto the start.
    spectrum = np.fft.rfft(table - table.mean(axis=0), length, axis=0)
    spectrum[0] = 0
    spectrum[1:] *= gain(frequencies(length, dt))[:, None]
    return np.fft.irfft(spectrum, length, axis=0)[: len(table)]


def low_passed(table: Floats, dt: float, keep_hz: float, stop_hz: float) -> Floats:
    """All that is slower than `keep_hz` and nothing faster than `stop_hz`, with no shift in time."""
    from scipy.fft import dct, idct  # A cosine transform mirrors the ends, so it finds no jump there.

    hz = np.arange(len(table)) / (2 * len(table) * dt)
    gain = (1 + np.cos(np.pi * np.clip((hz - keep_hz) / (stop_hz - keep_hz), 0, 1))) / 2
    return np.asarray(idct(dct(table, axis=0) * gain[:, None], axis=0))


def displacement(acceleration: Floats, dt: float) -> Floats:
    """The double integral, from zero, less whatever is slower than `DRIFT_HZ`."""
    travel = filtered(acceleration, dt, lambda hz: -1 / (2 * np.pi * hz) ** 2 / (1 + (DRIFT_HZ / hz) ** 8))
    return travel - travel[0]


def integral(table: Floats, dt: float) -> Floats:
    """The running integral from zero, by trapezoids."""
    return (np.cumsum(table, axis=0) - (table + table[0]) / 2) * dt
