"""Confidence intervals for a probability and for a mean."""

import math
from statistics import NormalDist

from scipy import special

from castle_sim.arrays import Floats

CONFIDENCE = 0.95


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
