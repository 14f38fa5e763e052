"""The range in which most further values will lie, from a small sample."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from castle_sim.arrays import Floats

COVERAGE = 0.8


class Range(NamedTuple):
    """Eight values in ten lie from `low` to `high`, which are None if there was only one to go by."""

    median: float
    low: float | None
    high: float | None


def prediction_range(values: Floats) -> Range:
    """For amounts that are not negative. The ends are those for one more value, not for the sample.

    A new value is as likely to fall in any of the n + 1 gaps of a sample, whatever its distribution. So
    the ends are at ranks 0.1 (n + 1) and 0.9 (n + 1), smoothed by Harrell and Davis's (1982) weights.
    Fewer than nine values have no such ranks, and are taken to be lognormal.
    """
    count, median = len(values), float(np.median(values))
    if count == 1:
        return Range(median, None, None)
    ends = np.array([1 - COVERAGE, 1 + COVERAGE]) / 2
    if ends[0] * (count + 1) < 1 - 1e-9 and values.all():
        logs = np.log(values)
        reach = special.stdtrit(count - 1, ends) * logs.std(ddof=1) * math.sqrt(1 + 1 / count)
        low, high = np.exp(logs.mean() + reach)
    else:
        ranks = ends[:, None] * (count + 1)
        weights = np.diff(special.betainc(ranks, count + 1 - ranks, np.linspace(0, 1, count + 1)))
        low, high = weights @ np.sort(values)
    return Range(median, min(float(low), median), max(float(high), median))
