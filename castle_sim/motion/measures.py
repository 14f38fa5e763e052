"""What describes a record beyond its peaks: its spectrum, and when its energy arrives."""

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.motion.record import Record
from castle_sim.motion.series import frequencies

_SMOOTHING = 0.05  # Of each frequency, either side: enough to calm a raw spectrum, and to keep a pure tone.


def spectrum(record: Record) -> tuple[Floats, dict[str, Floats]]:
    """Positive frequencies in Hz, and each component's smoothed Fourier amplitude in m/s."""
    length = 1 << max(13, (record.samples - 1).bit_length())  # Padding lets a short record's peak be located.
    hz = frequencies(length, record.dt)
    amplitudes = {}
    for axis, values in record.components.items():
        power = np.abs(np.fft.rfft(values - values.mean(), length)[1:] * record.dt) ** 2
        amplitudes[axis] = np.sqrt(_smoothed(_smoothed(power)))  # Twice, so that a peak is not flat-topped.
    return hz, amplitudes


def main_frequency(record: Record) -> float | None:
    """Where the horizontal spectrum peaks (or the vertical's, if it is alone); None for a steady record."""
    hz, amplitudes = spectrum(record)
    axes = _shaking_axes(record)
    if not any(np.ptp(record.components[axis]) for axis in axes):
        return None
    return float(hz[np.argmax(np.sum([amplitudes[axis] ** 2 for axis in axes], axis=0))])


def strong_motion(record: Record) -> tuple[float, float] | None:
    """The times by which 5% and 95% of the horizontal Arias intensity have arrived; None if it is still."""
    energy = np.cumsum(np.sum([record.components[axis] ** 2 for axis in _shaking_axes(record)], axis=0))
    if not energy[-1]:
        return None
    first, last = np.searchsorted(energy, np.array([0.05, 0.95]) * energy[-1]) * record.dt
    return float(first), float(last)


def _shaking_axes(record: Record) -> list[str]:
    return [axis for axis in record.components if axis != "z" or not record.horizontal_peak]


def _smoothed(power: Floats) -> Floats:
    """A running mean whose width grows with the frequency."""
    index = np.arange(len(power))
    reach = (_SMOOTHING * (index + 1)).astype(int)
    low, high = index - reach, np.minimum(index + reach + 1, len(power))
    # Summed from the weak, high end, so that rounding does not swamp it.
    tail = np.append(np.cumsum(power[::-1])[::-1], 0.0)
    return (tail[low] - tail[high]) / (high - low)
