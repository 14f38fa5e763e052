"""The Japan Meteorological Agency's instrumental seismic intensity, the shindo."""

import bisect
import math

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.motion.record import Record
from castle_sim.motion.series import filtered

GAL = 0.01
SUSTAINED_SECONDS = 0.3
_HIGH_CUT = (1.0, 0.694, 0.241, 0.0557, 0.009664, 0.00134, 0.000155)  # Rising powers of (f / 10 Hz)².
_CLASS_STARTS = (0.5, 1.5, 2.5, 3.5, 4.5, 5.0, 5.5, 6.0, 6.5)
_CLASSES = ("0", "1", "2", "3", "4", "5 lower", "5 upper", "6 lower", "6 upper", "7")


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
