"""A subject's fragility curves: what was seen, and what was fitted to it."""

import math
from dataclasses import dataclass, replace

import numpy as np

from castle_sim.arrays import Floats, Ints
from castle_sim.batch.stats.subjects import Subject
from castle_sim.batch.storage.batch_folder import Ramp
from castle_sim.batch.storage.measures import MEASURES
from castle_sim.batch.storage.tally import STATES
from castle_sim.simulation.loop import FRAME
from castle_sim.stats.fragility import FEWEST_SEEDS, LognormalFit, NoFitError, fit_lognormal
from castle_sim.stats.intervals import wilson

SAMPLES = 60  # Of a fitted curve.
MOST_POINTS = 100  # Of a ramp's observed curve.
ROUNDING = 1e-6  # g: of a row's accelerations.
SMOOTH_STEP = 0.01  # A wind or a load grows by about this share, or less, between two looks at the cards.

_FINER = "A lower shake.rate_g_per_s takes finer steps."
_HAPPENED = {"damaged": "lost a card", "collapsed": "collapsed"}

Interval = tuple[float, float]


@dataclass(frozen=True)
class CurvePoint:
    """How many trials had reached the limit state at an intensity."""

    intensity: float
    failed: int
    trials: int
    interval: Interval


@dataclass(frozen=True)
class Fitted:
    """A lognormal curve. An interval is None if the trials do not bound it."""

    median: float
    median_interval: Interval | None
    beta: float
    beta_interval: Interval | None
    intensities: list[float]
    probability: list[float]
    band: tuple[list[float], list[float]] | None


@dataclass(frozen=True)
class Curve:
    """The chance of reaching a limit state, against `peak_g`, `shindo`, `speed_m_s` or `load_grams`."""

    name: str
    state: str
    axis: str
    is_ramp: bool
    points: list[CurvePoint]
    fit: Fitted | None
    statement: str | None  # Why there is no fit, or what to bear in mind about it.


def curves_of(subject: Subject) -> list[Curve]:
    if not (subject.ramp or subject.axis) or not any(tally.judged.any() for tally in subject.tallies):
        return []
    return [_curve(subject, state) for state in STATES]


def ramp_brackets(ramp: Ramp, took: Floats, peaks: Floats) -> tuple[Floats, Floats]:
    """A ramp tries only certain accelerations, so a fall shows only that the limit lay between two of them.

    Those of a sine are its crests, which is why many trials share one collapse acceleration.
    """
    fell = np.isfinite(took)
    if ramp.rate_g_per_s is None:
        return np.where(fell, (1 - SMOOTH_STEP) * took, peaks), np.maximum(took, ROUNDING)
    tried = _tried(ramp.rate_g_per_s, ramp.frequency_hz, float(np.where(fell, took, 0.0).max()))
    step = np.searchsorted(tried, np.where(fell, took, 0.0) - ROUNDING).clip(1)
    low = np.where(fell, tried[step - 1], _as_tried(tried, peaks))
    end = low[~fell].min(initial=np.inf)  # The ramp may have ended on its way to a crest.
    return low, np.where(fell, np.where(low < end, np.minimum(tried[step], end), tried[step]), np.inf)


def _tried(rate: float, frequency: float | None, top: float) -> Floats:
    """From 0 to beyond `top`."""
    if frequency is None:
        step = max(rate * FRAME, 10 * ROUNDING)
        return step * np.arange(top / step + 2)
    omega = math.tau * frequency
    angles = math.pi * (0.5 + np.arange(top * omega / (math.pi * rate) + 2))
    # The crests of t·sin t, to second order, which errs only upward.
    return np.append(0.0, rate / omega * (angles + 0.5 / angles))


def _as_tried(tried: Floats, peaks: Floats) -> Floats:
    """A survivor's peak, moved on to the crest that it is a sampling of, if it is one."""
    crests = tried[np.searchsorted(tried, peaks - ROUNDING).clip(max=len(tried) - 1)]
    return np.where(np.isclose(crests, peaks, rtol=1e-3), crests, peaks)


def _curve(subject: Subject, state: str) -> Curve:
    axis = subject.axis_name
    points, low, high, seeds = (
        _ramp_data(subject, state) if subject.ramp else _series_data(subject, state, axis)
    )
    curve = Curve(subject.name, state, axis, subject.ramp is not None, points, None, None)
    if statement := _all_alike(curve, low, high) or _in_one_step(curve, low, high):
        return replace(curve, statement=statement)
    try:
        fit = fit_lognormal(low, high, seeds)
    except NoFitError as error:
        return replace(curve, statement=f"No curve: {error}.")
    fitted = _sampled(fit, axis, points)
    return replace(curve, fit=fitted, statement=_caution(fit, fitted, curve))


def _ramp_data(subject: Subject, state: str) -> tuple[list[CurvePoint], Floats, Floats, Ints]:
    assert subject.ramp is not None
    tally = subject.tallies[0]
    seeds = np.flatnonzero(tally.judged)
    low, high = ramp_brackets(subject.ramp, tally.took(state)[seeds], tally.peak[seeds])
    ends = np.unique(np.append(high[np.isfinite(high)], [low.min(), low.max()]))
    ends = ends[np.unique(np.linspace(0, len(ends) - 1, MOST_POINTS).round().astype(int))]
    failed = np.searchsorted(np.sort(high), ends, side="right")
    return [_point(end, count, len(seeds)) for end, count in zip(ends, failed, strict=True)], low, high, seeds


def _series_data(subject: Subject, state: str, axis: str) -> tuple[list[CurvePoint], Floats, Floats, Ints]:
    seeds = np.concatenate([np.flatnonzero(tally.judged) for tally in subject.tallies])
    failed = np.concatenate([tally.reached(state)[tally.judged] for tally in subject.tallies])
    levels = np.repeat(subject.intensities, [tally.judged.sum() for tally in subject.tallies])
    points = [_point(at, failed[levels == at].sum(), (levels == at).sum()) for at in np.unique(levels)]
    sizes = _to_size(levels, axis)
    return points, np.where(failed, 0.0, sizes), np.where(failed, sizes, np.inf), seeds


def _point(intensity: float, failed: int, trials: int) -> CurvePoint:
    return CurvePoint(float(intensity), int(failed), int(trials), wilson(int(failed), int(trials)))


def _to_size(intensities: Floats, axis: str) -> Floats:
    """Shindo is already a logarithm: it rises by 2 when the acceleration grows tenfold."""
    return 10 ** (intensities / 2) if axis == "shindo" else intensities


def _from_size(size: float, axis: str) -> float:
    return 2 * math.log10(size) if axis == "shindo" else size


def amount(intensity: float, axis: str) -> str:
    number = f"{float(f'{intensity:.3g}'):g}"  # With no exponent, for a load of 1,000 grams or more.
    return f"shindo {number}" if axis == "shindo" else f"{number} {MEASURES[axis].unit}"


def _all_alike(curve: Curve, low: Floats, high: Floats) -> str | None:
    weakest, strongest = (amount(curve.points[end].intensity, curve.axis) for end in (0, -1))
    if np.isinf(high).all():
        return f"No trial {_HAPPENED[curve.state]}, up to {strongest}."
    if not low.any() and not curve.is_ramp:
        return f"Every trial {_HAPPENED[curve.state]}, even at {weakest}."
    return None


def _in_one_step(curve: Curve, low: Floats, high: Floats) -> str | None:
    """What to say if some one intensity could be every trial's limit."""
    if not 0 < low.max() <= high.min():
        return None
    stood, fell = (amount(_from_size(end, curve.axis), curve.axis) for end in (low.max(), high.min()))
    happened = _HAPPENED[curve.state]
    if stood != fell:
        return f"No curve: none had {happened} at {stood}, and all had at {fell}."
    if curve.is_ramp:
        then = f" or the next step. {_FINER}" if curve.axis == "peak_g" else "."
        return f"No curve: every trial that {happened} did so at {fell}{then}"
    return f"No curve: only {fell} gave mixed results. Try more intensities near it."


def _sampled(fit: LognormalFit, axis: str, points: list[CurvePoint]) -> Fitted:
    first, last = points[0].intensity, points[-1].intensity
    margin = (last - first) / 8
    intensities = np.linspace(max(first - margin, last / 1_000), last + margin, SAMPLES)
    sizes = _to_size(intensities, axis)
    band, around = fit.band(sizes), fit.median_interval
    return Fitted(
        median=_from_size(fit.median, axis),
        median_interval=around and (_from_size(around[0], axis), _from_size(around[1], axis)),
        beta=fit.beta,
        beta_interval=fit.beta_interval,
        intensities=_short(intensities),
        probability=_short(fit.probability(sizes)),
        band=band and (_short(band[0]), _short(band[1])),
    )


def _short(values: Floats) -> list[float]:
    return values.round(6).tolist()


def _caution(fit: LognormalFit, fitted: Fitted, curve: Curve) -> str | None:
    if fit.critical_value is None:
        return f"Intervals need at least {FEWEST_SEEDS} trials."
    if fitted.median_interval is None:
        return "These trials do not bound the median."
    if not curve.points[0].intensity <= fitted.median <= curve.points[-1].intensity:
        return "The median lies outside the range that was tried."
    return None
