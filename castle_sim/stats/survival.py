"""Survival analysis of what castles took, where those that stood are censored. It assumes no distribution."""

import bisect
import math
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr

from castle_sim.arrays import Bools, Floats
from castle_sim.stats.intervals import CONFIDENCE

PERMUTATIONS = 4_000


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


def gehan_scores(met: Floats, fell: Bools) -> Floats:
    """Gehan's (1965) score of each castle: how many were surely weaker, less how many surely stronger."""
    falls, stands = np.sort(met[fell]), np.sort(met[~fell])
    weaker = np.where(fell, np.searchsorted(falls, met), np.searchsorted(falls, met, side="right"))
    stronger = len(met) - np.searchsorted(falls, met, side="right") - np.searchsorted(stands, met)
    return (weaker - np.where(fell, stronger, 0)).astype(float)


def permutation_test(scores: Floats, count: int) -> tuple[float, float]:
    """The two-sided p-value of the sum of the first scores, and the least that so few castles could give."""
    rng, total = np.random.default_rng(0), scores[:count].sum()
    sums = np.array([rng.choice(scores, count, replace=False).sum() for _ in range(PERMUTATIONS)])
    tail = (1 + min(int((sums <= total).sum()), int((sums >= total).sum()))) / (1 + PERMUTATIONS)
    return min(1.0, 2 * tail), 2 / math.comb(len(scores), count)


def kaplan_meier(met: Floats, fell: Bools) -> list[tuple[float, float]]:
    """Kaplan and Meier's (1958) estimate of the share that had collapsed by each intensity in `met`."""
    at, kinds, counts = np.unique(met, return_inverse=True, return_counts=True)
    left = len(met) - np.cumsum(counts) + counts
    shares = 1 - np.cumprod(1 - np.bincount(kinds, fell) / left)
    return list(zip(at.tolist(), shares.round(9).tolist(), strict=True))
