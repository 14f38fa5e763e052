"""What a measured quantity may truly be, as samples that can be carried through any formula."""

import zlib
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy import special

from castle_sim.arrays import Floats

SAMPLES = 2_000
# A few readings say little of their own scatter, so what is usual for the test counts as this many more.
USUAL_SCATTER_WEIGHT = 3


def within(name: str, low: float, high: float) -> Floats:
    """Anywhere between two ends. As in all samples, the first is the best estimate.

    The rest are evenly spread, and shuffled by the name, so each quantity is independent of the others and
    no interval depends on which other tests were made.
    """
    shares = np.random.default_rng(zlib.crc32(name.encode())).permutation(SAMPLES) + 0.5
    return low + (high - low) * np.append(0.5, shares / SAMPLES)


def measured(name: str, readings: Sequence[float], error: float, usual_scatter: float = 0.0) -> Floats:
    """The mean of readings, with Student's t for their scatter, and an instrument's error common to all."""
    mean, count = float(np.mean(readings)), len(readings)
    freedom = USUAL_SCATTER_WEIGHT + count - 1
    squares = USUAL_SCATTER_WEIGHT * usual_scatter**2 + float(np.sum((np.array(readings) - mean) ** 2))
    student = _student(name, freedom)
    # As a factor, so that no sample is negative; the bound keeps the far tail finite.
    factor = np.exp(np.clip(student * np.sqrt(squares / freedom / count) / mean, -5, 5))
    return np.maximum(mean + within(name, -error, error), mean / 100) * factor


@lru_cache
def _student(name: str, freedom: int) -> Floats:
    return special.stdtrit(freedom, within(f"{name} scatter", 0, 1))


def interval(samples: Floats) -> tuple[float, float]:
    """The middle 95%."""
    low, high = np.quantile(samples[1:], (0.025, 0.975))
    return min(float(low), samples[0]), max(float(high), samples[0])
