"""What describes a record: its spectrum, when its energy arrives, and its shindo.

The shindo is the Japan Meteorological Agency's instrumental seismic intensity.
"""

import bisect
import math
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.motion.record import Record
from castle_sim.motion.series import filtered, frequencies
from castle_sim.units import G

# The agency's definition of the shindo.
GAL = 0.01
SUSTAINED_SECONDS = 0.3
_HIGH_CUT = (1.0, 0.694, 0.241, 0.0557, 0.009664, 0.00134, 0.000155)  # Rising powers of (f / 10 Hz)².
_CLASS_STARTS = (0.5, 1.5, 2.5, 3.5, 4.5, 5.0, 5.5, 6.0, 6.5)
_CLASSES = ("0", "1", "2", "3", "4", "5 lower", "5 upper", "6 lower", "6 upper", "7")

_SMOOTHING = 0.05  # Of each frequency, either side: enough to calm a raw spectrum, and to keep a pure tone.


@dataclass(frozen=True)
class MotionSummary:
    """What a record holds, in users' units. A figure is None where it is too short or still to have it."""

    files: list[str]
    samples: int
    dt_s: float
    duration_s: float
    peak_g: dict[str, float]
    shindo: float | None
    shindo_class: str | None
    main_frequency_hz: float | None
    strong_motion_s: float | None
    strong_motion_start_s: float | None
    notes: list[str]

    @classmethod
    def of(cls, record: Record) -> "MotionSummary":
        felt, frequency, strong = shindo(record), main_frequency(record), strong_motion(record)
        return cls(
            files=list(record.names),
            samples=record.samples,
            dt_s=_rounded(record.dt),
            duration_s=_rounded(record.duration),
            peak_g={axis: _rounded(peak / G) for axis, peak in record.peaks.items()},
            shindo=felt,
            shindo_class=None if felt is None else shindo_class(felt),
            main_frequency_hz=None if frequency is None else _rounded(frequency, 3),
            strong_motion_s=None if strong is None else _rounded(strong[1] - strong[0]),
            strong_motion_start_s=None if strong is None else _rounded(strong[0]),
            notes=list(record.notes),
        )

    def to_dict(self) -> dict[str, Any]:
        return {"format": 1, **asdict(self)}


def sustained_acceleration(record: Record) -> float:
    """The filtered vector magnitude that is exceeded for 0.3 s in all; 0 for a shorter record."""
    rank = max(1, round(SUSTAINED_SECONDS / record.dt))
    if rank > record.samples:
        return 0.0
    magnitude = np.linalg.norm(filtered(record.vectors(), record.dt, _felt_gain), axis=1)
    return float(np.partition(magnitude, -rank)[-rank])


def intensity(record: Record) -> float | None:
    """The intensity before rounding, or None for a record that is still or under 0.3 s long."""
    sustained = sustained_acceleration(record)
    return 2 * math.log10(sustained / GAL) + 0.94 if sustained > 0 else None


def shindo(record: Record) -> float | None:
    """The intensity as the agency gives it: rounded to two decimals, then cut to one."""
    exact = intensity(record)
    return None if exact is None else math.trunc(round(exact * 100) / 10) / 10


def shindo_class(value: float) -> str:
    """The step of the ten-step scale that is announced for a shindo, such as "5 upper"."""
    return _CLASSES[bisect.bisect_right(_CLASS_STARTS, value)]


def _felt_gain(hz: Floats) -> Floats:
    low_cut = 1 - np.exp(-((hz / 0.5) ** 3))
    high_cut = np.polyval(_HIGH_CUT[::-1], (hz / 10) ** 2)
    return np.sqrt(low_cut / (hz * high_cut))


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


def _rounded(value: float, digits: int = 7) -> float:
    return float(f"{value:.{digits}g}")
