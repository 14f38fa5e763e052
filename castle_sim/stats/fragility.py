"""The lognormal fragility curve P(fails at x) = Φ(ln(x / median) / β), by maximum likelihood.

Every observation is a bracket (low, high] around the intensity that a trial could bear. A rising shake
gives a narrow one; a shake at one intensity x gives (0, x] if the castle failed, and (x, ∞) if not.
The curve is fitted as Φ(a + b·u), with u = ln x − centre, in which the log-likelihood is concave.
This is a probit model with interval censoring; see Baker (2015), Earthquake Spectra 31(1), for fragility.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import linalg, special

from castle_sim.arrays import Floats, Ints
from castle_sim.stats.intervals import CONFIDENCE

FEWEST_SEEDS = 5  # With fewer, the intervals cannot keep their promise.
NEWTON_STEPS = 100
_FAR = 50.0  # In ln x: an end of an interval that lies beyond this is no end at all.


class NoFitError(Exception):
    """The data do not determine a curve. The message says why."""


@dataclass(frozen=True, eq=False)
class LognormalFit:
    centre: float
    probit: Floats  # a and b.
    covariance: Floats  # Of a and b.
    critical_value: float | None  # Standard errors to the ends of an interval; None with too few seeds.

    @property
    def median(self) -> float:
        return math.exp(self.centre - self.probit[0] / self.probit[1])

    @property
    def beta(self) -> float:
        return float(1 / self.probit[1])

    @property
    def median_interval(self) -> tuple[float, float] | None:
        """Where the band crosses one half (Fieller's interval); None if it never does."""
        if self.critical_value is None:
            return None
        form = np.outer(self.probit, self.probit) - self.critical_value**2 * self.covariance
        if form[1, 1] <= 0:
            return None
        spread = math.sqrt(form[0, 1] ** 2 - form[0, 0] * form[1, 1])
        low, high = ((-form[0, 1] + side * spread) / form[1, 1] for side in (-1, 1))
        return (math.exp(self.centre + low), math.exp(self.centre + high)) if high - low < _FAR else None

    @property
    def beta_interval(self) -> tuple[float, float] | None:
        if self.critical_value is None:
            return None
        spread = self.critical_value * math.sqrt(self.covariance[1, 1]) * self.beta
        return (self.beta * math.exp(-spread), self.beta * math.exp(spread)) if spread < _FAR else None

    def probability(self, intensities: Floats) -> Floats:
        return special.ndtr(_terms(np.log(intensities) - self.centre) @ self.probit)

    def band(self, intensities: Floats) -> tuple[Floats, Floats] | None:
        """The interval of the probability at each intensity, one at a time."""
        if self.critical_value is None:
            return None
        terms = _terms(np.log(intensities) - self.centre)
        spread = self.critical_value * np.sqrt(np.einsum("ni,ij,nj->n", terms, self.covariance, terms))
        return special.ndtr(terms @ self.probit - spread), special.ndtr(terms @ self.probit + spread)


def fit_lognormal(low: Floats, high: Floats, seeds: Ints) -> LognormalFit:
    """The curve for brackets (low, high]. Those that share a seed are not independent. Raises NoFitError."""
    telling = ((low > 0) | np.isfinite(high)) & (high > 0)
    with np.errstate(divide="ignore"):
        brackets = np.log(np.column_stack([low, high])[telling])
    _require_maximum(brackets)
    distinct, kinds, counts = np.unique(brackets, axis=0, return_inverse=True, return_counts=True)
    ends = brackets[np.isfinite(brackets)]
    centre = float(ends.mean())
    likelihood = _Likelihood(distinct - centre, counts)
    probit = likelihood.maximum(np.array([0.0, 1 / ends.std()]))
    if abs(probit[0] / probit[1]) > _FAR:
        raise NoFitError("failures hardly grew more common with intensity")
    scores, information = likelihood.slopes(probit)
    groups = np.unique(seeds[telling], return_inverse=True)[1]
    by_seed = np.array([np.bincount(groups, score[kinds.ravel()]) for score in scores.T], float).T
    count = len(by_seed)
    student = special.stdtrit(count - 1, (1 + CONFIDENCE) / 2) * math.sqrt(count / max(1, count - 1))
    covariance = _covariance(information, by_seed)
    return LognormalFit(centre, probit, covariance, float(student) if count >= FEWEST_SEEDS else None)


def _require_maximum(brackets: Floats) -> None:
    """The likelihood has no maximum if a step, or a flat line, explains the data best."""
    low, high = brackets.T
    if not np.isfinite(high).any() or not np.isfinite(low).any():
        raise NoFitError("every shaken trial ended alike")
    if low.max() <= high.min():
        raise NoFitError("the change is too sharp for these steps")
    is_yes_or_no = np.isinf(brackets).any(axis=1).all()
    if is_yes_or_no and high[np.isfinite(high)].mean() <= low[np.isfinite(low)].mean() + 1e-9:
        raise NoFitError("failures did not grow more common with intensity")


def _covariance(information: Floats, scores_by_seed: Floats) -> Floats:
    """In every direction, the larger of the model's own variance and the sandwich one, clustered by seed.

    A seed builds the same castle and quake at every intensity, which the model alone would count as
    fresh evidence each time; the sandwich alone is too small when seeds are few.
    """
    ratios, axes = linalg.eigh(scores_by_seed.T @ scores_by_seed, information)
    return (axes * np.maximum(ratios, 1.0)) @ axes.T


class _Likelihood:
    def __init__(self, brackets: Floats, counts: Ints) -> None:
        self._brackets, self._counts = brackets, counts
        self._terms = _terms(np.where(np.isfinite(brackets), brackets, 0.0))  # (kinds, ends, a and b)

    def maximum(self, probit: Floats) -> Floats:
        """Newton's method, halving any step that does not climb."""
        for _ in range(NEWTON_STEPS):
            scores, information = self.slopes(probit)
            gradient = self._counts @ scores
            step = np.linalg.solve(information, gradient)
            if gradient @ step < 1e-10 * self._counts.sum():
                return probit + step
            height = self._total(probit)
            while not self._total(probit + step) >= height:
                step /= 2
            probit = probit + step
        raise NoFitError("the likelihood has no clear maximum")

    def slopes(self, probit: Floats) -> tuple[Floats, Floats]:
        """Each bracket's score (kinds, 2), and the observed information (2, 2) of them all."""
        z = probit[0] + probit[1] * self._brackets
        density = np.exp(-z * z / 2 - self._log_chances(probit)[:, None]) * [-1, 1] / math.sqrt(math.tau)
        scores = np.einsum("ke,kei->ki", density, self._terms)
        bend = self._counts[:, None] * density * (self._terms @ probit)
        information = np.einsum("ke,kei,kej->ij", bend, self._terms, self._terms)
        return scores, information + (scores.T * self._counts) @ scores

    def _total(self, probit: Floats) -> float:
        return float(self._counts @ self._log_chances(probit)) if probit[1] > 0 else -math.inf

    def _log_chances(self, probit: Floats) -> Floats:
        """ln(Φ(high) − Φ(low)), mirrored into the lower tail, where Φ keeps its precision."""
        low, high = (probit[0] + probit[1] * self._brackets).T
        smaller, larger = special.log_ndtr(np.where(low > 0, [-high, -low], [low, high]))
        with np.errstate(divide="ignore"):
            return larger + np.log(-np.expm1(smaller - larger))


def _terms(u: Floats) -> Floats:
    return np.stack([np.ones_like(u), u], axis=-1)
