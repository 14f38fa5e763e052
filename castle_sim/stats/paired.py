"""Tests of a difference between two designs, from trials that share their seeds."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from castle_sim.arrays import Floats
from castle_sim.stats.intervals import CONFIDENCE, normal_quantile, student_margin

LARGE = 0.2  # A change of so many points in a share, or of this part of an amount, must not pass for none.


class Difference(NamedTuple):
    mean: float
    interval: tuple[float, float] | None
    p_value: float


def are_too_few(found: Difference, pairs: int, comparisons: int, scale: float = 1.0) -> bool:
    """Whether a test that found nothing had too few pairs to tell. `scale` is the size of an amount.

    It had if no result at all would have counted, or if the interval leaves out 0 or holds a large change.
    """
    if found.p_value * comparisons < 1 - CONFIDENCE:
        return False
    low, high = found.interval or (found.mean, found.mean)
    is_hopeless = 2.0 ** (1 - pairs) * comparisons >= 1 - CONFIDENCE
    return is_hopeless or not -LARGE * scale <= low <= 0 <= high <= LARGE * scale


def paired_outcomes(differences: Floats, confidence: float) -> Difference:
    """For differences of −1, 0 and 1: McNemar's exact test, and Bonett and Price's (2012) interval."""
    gains, losses, pairs = int((differences > 0).sum()), int((differences < 0).sum()), len(differences)
    p_value = min(1.0, 2 * special.bdtr(min(gains, losses), gains + losses, 0.5))
    up, down = (gains + 1) / (pairs + 2), (losses + 1) / (pairs + 2)
    spread = normal_quantile(confidence) * math.sqrt((up + down - (up - down) ** 2) / (pairs + 2))
    interval = (max(-1.0, up - down - spread), min(1.0, up - down + spread))
    return Difference((gains - losses) / pairs, interval, float(p_value))


def paired_amounts(differences: Floats, confidence: float) -> Difference:
    """Student's paired test and interval.

    A few equal differences, as a stepped measure gives, would pass that test with any margin. So p is never
    under the chance that all the differences would have the same sign.
    """
    pairs, mean = len(differences), float(differences.mean())
    same_sign = min(1.0, 2.0 ** (1 - int(np.count_nonzero(differences))))
    if np.ptp(differences) < 1e-12:
        return Difference(mean, None, same_sign)
    error = float(differences.std(ddof=1)) / math.sqrt(pairs)
    spread = student_margin(differences, confidence)
    p_value = 2 * float(special.stdtr(pairs - 1, -abs(mean) / error))
    return Difference(mean, (mean - spread, mean + spread), max(p_value, same_sign))
