"""The median of what a rising shake, wind or load took, assuming no distribution."""

import bisect
import math
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr

from castle_sim.arrays import Floats
from castle_sim.stats.intervals import CONFIDENCE


@dataclass(frozen=True)
class Median:
    """A figure is None where survivors hide it: it is then over `survived`."""

    median: float | None
    interval: tuple[float | None, float | None] | None  # None with under six trials.
    survivors: int
    survived: float | None  # The least that any survivor met.


def censored_median(took: Floats, peaks: Floats) -> Median:
    """`took` is infinite for a survivor. Survivors have met the whole ramp, so they simply rank last.

    The interval is a pair of order statistics. It is exact, and ties only make it safer.
    """
    ranked, count = np.sort(took), len(took)
    survivors = np.isinf(took)

    def at(rank: int) -> float | None:
        return None if math.isinf(value := float(ranked[rank - 1])) else value

    rank = bisect.bisect(range(count), (1 - CONFIDENCE) / 2, key=lambda below: bdtr(below, count, 0.5))
    return Median(
        median=at(math.ceil(count / 2)),
        interval=(at(rank), at(count + 1 - rank)) if rank else None,
        survivors=int(survivors.sum()),
        survived=float(peaks[survivors].min()) if survivors.any() else None,
    )
