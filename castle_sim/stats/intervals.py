"""Confidence intervals for a probability and for a mean, and the range of further values."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from scipy import special

from castle_sim.arrays import Floats

CONFIDENCE = 0.95

COVERAGE = 0.8


def normal_quantile(confidence: float = CONFIDENCE) -> float:
    """How many standard errors a two-sided interval reaches: 1.96 at 95%."""
    return NormalDist().inv_cdf((1 + confidence) / 2)


def wilson(successes: int, trials: int) -> tuple[float, float]:
    """Wilson's (1927) score interval for a probability. With no trials it is (0, 1)."""
    if not 0 <= successes <= trials:
        raise ValueError(f"{successes} successes in {trials} trials")
    z = normal_quantile()
    spread = z * math.sqrt(z * z / 4 + successes * (trials - successes) / max(trials, 1))
    middle, weight = successes + z * z / 2, trials + z * z
    return (
        (middle - spread) / weight if successes else 0.0,
        (middle + spread) / weight if successes < trials else 1.0,
    )


def student_margin(values: Floats, confidence: float = CONFIDENCE) -> float:
    """How far Student's interval for the mean of two or more values reaches on either side."""
    error = values.std(ddof=1) / math.sqrt(len(values))
    return float(special.stdtrit(len(values) - 1, (1 + confidence) / 2) * error)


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
