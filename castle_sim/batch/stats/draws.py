"""The stocks that a design's trials drew, and how much each key had to do with their fate."""

from dataclasses import dataclass

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.batch.storage.manifest import Design
from castle_sim.batch.storage.tally import Tally
from castle_sim.stats.intervals import CONFIDENCE, normal_quantile

FEWEST_TRIALS = 10  # For a correlation.


@dataclass(frozen=True)
class Drawn:
    """One key of the stock, over the judged trials."""

    key: str
    median: float
    least: float
    greatest: float
    correlation: float | None  # Spearman's, with the castle's strength in a ramp, or else its survival.
    matters: bool  # Whether that is beyond chance, allowing for the number of keys.


def draws_of(design: Design, tally: Tally) -> list[Drawn]:
    """The stiffness of rigid cards is left out, since only chance could make it seem to matter."""
    keys = [key for key in tally.drawn if design.scenario.get("bending") or not key.startswith("stiffness")]
    strengths = tally.took("collapsed") if design.ramp else 1.0 - tally.reached("collapsed")
    reach = normal_quantile(1 - (1 - CONFIDENCE) / max(1, len(keys)))
    found = []
    for key in keys:
        trials, stored = tally.drawn[key]
        values = np.array(stored)
        correlation = _rank_correlation(values, strengths[np.array(trials)])
        matters = correlation is not None and abs(correlation) * (len(values) - 1) ** 0.5 > reach
        median = float(f"{np.median(values):.5g}")
        found.append(Drawn(key, median, float(values.min()), float(values.max()), correlation, matters))
    return found


def _rank_correlation(first: Floats, second: Floats) -> float | None:
    ranks = [_ranks(first), _ranks(second)]
    if len(first) < FEWEST_TRIALS or not all(map(np.ptp, ranks)):
        return None
    return round(float(np.corrcoef(ranks).flat[1]), 6)


def _ranks(values: Floats) -> Floats:
    """Ties share the mean of their ranks."""
    _, kinds, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - counts / 2)[kinds]
