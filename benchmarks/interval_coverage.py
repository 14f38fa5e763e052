"""How often a batch's 95% intervals hold the truth, on synthetic trials with a known lognormal strength.

Run: python benchmarks/interval_coverage.py [REPEATS]
"""

import math
import sys
from collections.abc import Callable

import numpy as np
from scipy.special import ndtr

from castle_sim.arrays import Floats, Ints
from castle_sim.batch.stats.curves import ramp_brackets
from castle_sim.batch.storage.batch_folder import Ramp
from castle_sim.motion.signals import Rising
from castle_sim.stats.fragility import NoFitError, fit_lognormal

MEDIAN, BETA = 0.3, 0.2
PEAKS = np.array([0.2, 0.25, 0.3, 0.35, 0.4])
BAND_AT = np.array([MEDIAN * math.exp(-BETA)])

Brackets = tuple[Floats, Floats, Ints]
Case = Callable[[np.random.Generator, int], Brackets]


def rising(ceiling: float) -> Case:
    """A castle falls a little after the sine first exceeds its strength, and reports the peak so far."""
    sine = Rising(rate=0.1, frequency=2.0, peak=ceiling, direction=0.0)
    times = np.arange(0.0005, sine.duration, 0.001)
    peaks = np.maximum.accumulate(np.abs(sine.acceleration(times)[:, 0])).round(6)

    def trials(rng: np.random.Generator, count: int) -> Brackets:
        moments = np.searchsorted(peaks, rng.lognormal(math.log(MEDIAN), BETA, count))
        noticed = np.minimum(moments + rng.integers(0, 150, count), len(peaks) - 1)
        took = np.where(moments < len(peaks), peaks[noticed], np.inf)
        ramp = Ramp(rate_g_per_s=sine.rate, frequency_hz=sine.frequency)
        return *ramp_brackets(ramp, took, np.minimum(took, peaks[-1])), np.arange(count)

    return trials


def at_peaks(shared: float) -> Case:
    """Each seed is tried at five peaks. Its strength has this share of its variance in common at them all."""

    def trials(rng: np.random.Generator, count: int) -> Brackets:
        common, own = rng.normal(size=(count, 1)), rng.normal(size=(count, len(PEAKS)))
        fell = MEDIAN * np.exp(BETA * (math.sqrt(shared) * common + math.sqrt(1 - shared) * own)) <= PEAKS
        low, high = np.where(fell, 0.0, PEAKS), np.where(fell, PEAKS, np.inf)
        return low.ravel(), high.ravel(), np.repeat(np.arange(count), len(PEAKS))

    return trials


CASES = {
    "rising": rising(2.0),
    "rising, half survive": rising(MEDIAN),
    "five peaks, independent": at_peaks(0.0),
    "five peaks, partly the seed's": at_peaks(0.7),
    "five peaks, wholly the seed's": at_peaks(1.0),
}


def coverage(case: Case, trials: int, repeats: int) -> dict[str, float]:
    """The share of fits whose intervals hold the truth, and the share of repeats that gave a fit."""
    rng, held = np.random.default_rng(0), []
    for _ in range(repeats):
        try:
            fit = fit_lognormal(*case(rng, trials))
        except NoFitError:
            continue
        checks = ((fit.median_interval, MEDIAN), (fit.beta_interval, BETA), (fit.band(BAND_AT), ndtr(-1)))
        held.append([ends is None or bool(ends[0] <= truth <= ends[1]) for ends, truth in checks])
    return dict(
        zip(("median", "beta", "band"), np.mean(held, axis=0), strict=True), fitted=len(held) / repeats
    )


def main() -> None:
    repeats = int(sys.argv[1]) if sys.argv[1:] else 2_000
    print(f"| Case | Trials | Median | β | Band | Fitted |\n{'|---' * 6}|")
    for name, case in CASES.items():
        for trials in (5, 20, 200):
            shares = " | ".join(f"{share:.1%}" for share in coverage(case, trials, repeats).values())
            print(f"| {name} | {trials} | {shares} |", flush=True)


if __name__ == "__main__":
    main()
