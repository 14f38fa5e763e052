"""The report's pictures, as SVG. They hold no names: those are in the page, where they can wrap."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from castle_sim.batch.stats.agreement import Agreement
from castle_sim.batch.stats.curves import Curve
from castle_sim.batch.storage.measures import MEASURES
from castle_sim.output.plotting import COLOURS, as_svg, tidy_axes
from castle_sim.report.document import Graphic

STATE_COLOURS = {"damaged": "#e69f00", "collapsed": "#a4262c"}
REAL_COLOUR = "#1a1a1a"
AXIS_LABELS = {key: measure.axis_label for key, measure in MEASURES.items()} | {
    "shindo": "JMA intensity (shindo)"
}
_CHANCE_OF = {"collapsed": "collapse", "damaged": "losing a card"}
_MOST_ERROR_BARS = 25
_NARROWEST = 0.05  # The axis's span, as a share of its end, so that one step of a ramp looks like a step.


def fragility_charts(curves: Sequence[Curve], observed: Sequence[Agreement], most: int) -> list[Graphic]:
    """All the subjects together, and then a chart for each of the first so many."""
    real = {each.name: each for each in observed}
    # Each subject's curves are side by side, one for each limit state.
    subjects = [curves[start : start + len(_CHANCE_OF)] for start in range(0, len(curves), len(_CHANCE_OF))]
    return [*_overlays(curves), *(_subject_chart(own, real.get(own[0].name)) for own in subjects[:most])]


def _overlays(curves: Sequence[Curve]) -> Iterator[Graphic]:
    """All the designs in one picture, if they can be told apart."""
    for state, axis in itertools.product(_CHANCE_OF, AXIS_LABELS):
        own = [curve for curve in curves if (curve.state, curve.axis) == (state, axis)]
        if 1 < len(own) <= len(COLOURS):
            title = f"Every design: {state}"
            legend = [(curve.name, COLOURS[index]) for index, curve in enumerate(own)]
            picture = _fragility_svg(own, COLOURS[: len(own)], _CHANCE_OF[state])
            yield Graphic(picture, f"Fragility curves: {title}", title, legend=legend)


def _subject_chart(curves: Sequence[Curve], real: Agreement | None) -> Graphic:
    title, colours = curves[0].name, [STATE_COLOURS[curve.state] for curve in curves]
    labels = [curve.state + (f". {curve.statement}" if curve.statement else "") for curve in curves]
    legend = [*zip(labels, colours, strict=True), *[("real castles, collapsed", REAL_COLOUR)] * bool(real)]
    picture = _fragility_svg(curves, colours, "failing", real)
    return Graphic(picture, f"Fragility curves: {title}", title, legend=legend)


def _fragility_svg(
    curves: Sequence[Curve], colours: Sequence[str], chance_of: str, real: Agreement | None = None
) -> bytes:
    figure = Figure(figsize=(4.8, 3.2))
    axes = figure.add_axes((0.145, 0.15, 0.835, 0.83))
    for curve, colour in zip(curves, colours, strict=True):
        _draw_trials(axes, curve, colour)
    for curve, colour in zip(curves, colours, strict=True):
        _draw_fit(axes, curve, colour)
    if real:
        style, points = "D-" if curves[0].is_ramp else "D", np.transpose(real.points)
        axes.plot(*points, style, color=REAL_COLOUR, markersize=5, linewidth=1, drawstyle="steps-post")
    axes.set(xlabel=AXIS_LABELS[curves[0].axis], ylabel=f"Chance of {chance_of}", ylim=(-0.03, 1.03))
    low, high = axes.get_xlim()
    margin = max(0.0, _NARROWEST * high - (high - low)) / 2
    axes.set_xlim(low - margin, high + margin)
    axes.locator_params(axis="x", nbins=7)
    axes.yaxis.set_major_formatter(PercentFormatter(1.0))
    tidy_axes(figure)
    return as_svg(figure)


def _draw_trials(axes: Axes, curve: Curve, colour: str) -> None:
    at = [point.intensity for point in curve.points]
    share = np.array([point.failed / point.trials for point in curve.points])
    is_sparse = len(at) <= _MOST_ERROR_BARS
    if curve.fit is None:  # Joined up only to guide the eye.
        axes.plot(at, share, ":", color=colour, linewidth=1)
    if is_sparse and not curve.is_ramp:
        ends = np.array([point.interval for point in curve.points]).T
        axes.vlines(at, *ends, color=colour, linewidth=0.8, alpha=0.6)
    axes.plot(at, share, "o", color=colour, markersize=4 if is_sparse else 2)


def _draw_fit(axes: Axes, curve: Curve, colour: str) -> None:
    if curve.fit is None:
        return
    axes.plot(curve.fit.intensities, curve.fit.probability, color=colour, linewidth=1.8)
    if curve.fit.band:
        axes.fill_between(curve.fit.intensities, *curve.fit.band, color=colour, alpha=0.16, linewidth=0)
