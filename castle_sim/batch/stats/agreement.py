"""Whether a user's real castles agree with a batch's curve."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from castle_sim.arrays import Bools, Floats
from castle_sim.batch.stats.curves import Curve, amount, curves_of
from castle_sim.batch.stats.subjects import Subject
from castle_sim.batch.storage.observed import TILT, Observation
from castle_sim.errors import counted
from castle_sim.stats.intervals import CONFIDENCE
from castle_sim.stats.survival import gehan_scores, kaplan_meier, permutation_test

_ALPHA = 1 - CONFIDENCE


@dataclass(frozen=True)
class Agreement:
    """Real castles beside the curve of collapse that has this name."""

    name: str
    axis: str
    castles: int
    collapsed: int
    points: list[tuple[float, float]]  # An intensity, and the share of real castles that had collapsed.
    p_value: float
    agrees: bool | None  # None if they are too few for any outcome to have disagreed.
    statement: str


def observable_columns(subjects: Iterable[Subject]) -> dict[str, list[str]]:
    """For each subject that has a curve, the columns that can give a real castle's intensity."""
    return {
        subject.name: [subject.axis_name, *[TILT] * bool(subject.ramp and subject.ramp.is_tilt)]
        for subject in subjects
        if subject.ramp or subject.axis
    }


def agreements(subjects: Iterable[Subject], observations: Sequence[Observation]) -> Iterator[Agreement]:
    for subject in subjects:
        own = [o for o in observations if o.design in (None, subject.name) and o.axis == subject.axis_name]
        if own and (curves := curves_of(subject)):
            own.sort(key=lambda each: (each.intensity, not each.collapsed))
            met, fell = np.array([each.intensity for each in own]), np.array([each.collapsed for each in own])
            yield (_with_ramp if subject.ramp else _with_series)(subject, curves[-1], met, fell)


def _with_ramp(subject: Subject, curve: Curve, met: Floats, fell: Bools) -> Agreement:
    tally = subject.tallies[0]
    collapsed = tally.reached("collapsed")[tally.judged]
    took = np.where(collapsed, tally.took("collapsed")[tally.judged], tally.peak[tally.judged])
    # A castle that was left alone before any trial had collapsed says nothing.
    counts = np.flatnonzero(fell | (met >= took[collapsed].min(initial=np.inf)))
    # Real castles share one stock, whichever it is. Against trials that each drew their own, they count once.
    counts = counts[(len(counts) - 1) // 2 :][:1] if subject.draws_stock else counts
    scores = gehan_scores(np.append(met[counts], took), np.append(fell[counts], collapsed))
    p_value, least_p = permutation_test(scores, len(counts))
    points = kaplan_meier(met, fell)
    yours, theirs = _median(met, fell, subject), _median(took, collapsed, subject)
    facts = f"the median of your {counted(len(met), 'castle')} is {yours}, and that of the trials {theirs}"
    if subject.draws_stock and len(took) < 2 / _ALPHA:
        facts += f". With drawn stocks, the test needs at least {round(2 / _ALPHA)} trials"
    is_weaker = scores[: len(counts)].sum() < 0
    return _judged(curve, fell, points, p_value, least_p, facts, is_weaker)


def _with_series(subject: Subject, curve: Curve, met: Floats, fell: Bools) -> Agreement:
    """The number that collapsed, against whichever edge of the curve's band is kinder to it."""
    lows, highs = np.transpose([_chances(curve, intensity) for intensity in met])
    fewest, most = (
        reduce(np.convolve, ([1 - p, p] for p in chances), np.ones(1)) for chances in (lows, highs)
    )
    count = int(fell.sum())
    too_few, too_many = float(fewest[: count + 1].sum()), float(most[count:].sum())
    points = [(float(at), float(fell[met == at].mean())) for at in np.unique(met)]
    expected = f"{lows.sum():.1f} to {highs.sum():.1f}"
    facts = f"{count} of your {counted(len(met), 'castle')} collapsed, where the trials expect {expected}"
    if subject.draws_stock:
        facts += " on average over the drawn stocks, of which yours is only one"
    p_value, least_p = min(1.0, 2 * too_few, 2 * too_many), 2 * min(fewest[0], most[-1])
    return _judged(curve, fell, points, p_value, least_p, facts, too_many < too_few)


def _judged(
    curve: Curve,
    fell: Bools,
    points: list[tuple[float, float]],
    p_value: float,
    least_p: float,
    facts: str,
    is_weaker: bool,
) -> Agreement:
    agrees = None if least_p >= _ALPHA else p_value >= _ALPHA
    chance = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.2g}"
    if agrees is None:
        statement = f"There is too little to tell whether they agree: {facts}."
    elif agrees:
        statement = f"They agree, as far as chance lets one tell: {facts} ({chance})."
    else:
        how = "weaker" if is_weaker else "stronger"
        statement = f"They disagree, and the real castles are {how}: {facts} ({chance})."
    return Agreement(curve.name, curve.axis, len(fell), int(fell.sum()), points, p_value, agrees, statement)


def _median(met: Floats, fell: Bools, subject: Subject) -> str:
    half = next((at for at, share in kaplan_meier(met, fell) if share >= 0.5), None)
    intensity = met.max() if half is None else half
    words = "over " * (half is None) + amount(intensity, subject.axis_name)
    is_tilt = subject.ramp and subject.ramp.is_tilt
    return f"{words} (a tilt of {math.degrees(math.atan(intensity)):.1f}°)" if is_tilt else words


def _chances(curve: Curve, intensity: float) -> tuple[float, float]:
    """The least and the greatest chance of a collapse that the trials allow."""
    fit = curve.fit
    if fit and fit.band and fit.intensities[0] <= intensity <= fit.intensities[-1]:
        low, high = (float(np.interp(intensity, fit.intensities, edge)) for edge in fit.band)
        return low, high
    below = [point.interval[0] for point in curve.points if point.intensity <= intensity]
    above = [point.interval[1] for point in curve.points if point.intensity >= intensity]
    low, high = sorted((max(below, default=0.0), min(above, default=1.0)))
    return low, high
