"""The report's pictures, as SVG. They hold no names: those are in the page, where they can wrap."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from castle_sim.batch.stats.agreement import Agreement
from castle_sim.batch.stats.curves import Curve
from castle_sim.batch.storage.measures import MEASURES
from castle_sim.output.plotting import as_svg, tidy_axes

STATE_COLOURS = {"damaged": "#e69f00", "collapsed": "#a4262c"}
REAL_COLOUR = "#1a1a1a"
AXIS_LABELS = {key: measure.axis_label for key, measure in MEASURES.items()} | {
    "shindo": "JMA intensity (shindo)"
}
_MOST_ERROR_BARS = 25
_NARROWEST = 0.05  # The axis's span, as a share of its end, so that one step of a ramp looks like a step.


def fragility_svg(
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
