"""A picture of a run: what moved the cards, how far each level swayed, and when its cards fell."""

import math
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator
from matplotlib.typing import ColorType

from castle_sim.arrays import Bools, Floats
from castle_sim.castle.structure import is_upright
from castle_sim.output.plotting import AXIS_COLOURS, AXIS_NAMES, extremes, save_plot, tidy_axes
from castle_sim.report.document import one_line
from castle_sim.simulation.history import causes
from castle_sim.simulation.replay import Replay
from castle_sim.simulation.results import in_grams
from castle_sim.units import MM, G

HEAP = 0  # The row of the loose cards, under level 1.
LINEAR_MM = 0.1  # The sway's scale is linear up to here, and logarithmic beyond.
MOST_LABELS = 12
FALL_COLOUR = "#c1121f"
_BESIDE: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1), "frameon": False, "fontsize": 9}


def plot_run(replay: Replay, path: str | PathLike[str]) -> None:
    """Plot a recorded run: what moved the cards, how far each level swayed, and when its cards fell.

    `replay` is a result's `replay`, or one from `load_replay`. `path` ends in .png, .svg, .pdf or .jpg.
    """
    save_plot(run_figure(replay), Path(path))


def run_figure(replay: Replay) -> Figure:
    rows = _rows(replay)
    heights = (2.0, 3.2, min(0.55 + 0.16 * len(rows), 2.6))
    figure = Figure(figsize=(11.5, 1.5 + sum(heights)), layout="constrained")
    cause, sway, falls = figure.subplots(3, sharex=True, height_ratios=heights)
    colours = _colours(list(rows))
    _draw_cause(cause, replay)
    _draw_sway(sway, replay, colours)
    _draw_falls(falls, replay, rows, colours)
    _mark_moments(figure.axes, replay.result)
    cause.legend(**_BESIDE)
    end = replay.times[-1] or 1.0
    falls.set(xlabel="Time (s)", xlim=(0, end))
    tidy_axes(figure)
    figure.suptitle(_title(replay.result), fontweight="bold", parse_math=False)
    return figure


def sway_by_level(replay: Replay) -> dict[int, Floats]:
    """The farthest that any of a level's walls has moved sideways on the support, in each frame.

    A wall counts until it falls, so that flying cards do not swamp the rest. NaN once none is left.
    """
    walls = is_upright(replay.poses[0])
    sways = {}
    for level, cards in _rows(replay).items():
        cards = cards & walls if level != HEAP and (cards & walls).any() else cards
        places = replay.poses.position[:, cards, :2]
        moved = np.linalg.norm(places - places[0], axis=-1)
        moved[replay.times[:, None] > replay.fall_times[cards] + 1e-9] = np.nan
        sways[level] = np.fmax.reduce(moved, axis=1)
    return sways


def _pulled(replay: Replay) -> Bools:
    return np.array([card.id == replay.result.get("card") for card in replay.cards], bool)


def _rows(replay: Replay) -> dict[int, Bools]:
    """The cards of the heap and of each level, from the bottom. A pulled card is in none."""
    level = np.where([card.loose for card in replay.cards], HEAP, replay.levels)
    watched = ~_pulled(replay)
    return {row: watched & (level == row) for row in np.unique(level[watched]).tolist()}


def _colours(levels: list[int]) -> dict[int, ColorType]:
    top = max([2, *levels])
    ramp = colormaps["viridis"]
    return {level: "0.6" if level == HEAP else ramp(0.85 * (level - 1) / (top - 1)) for level in levels}


def _title(result: dict[str, Any]) -> str:
    headline = f"{one_line(result['event'], 20).capitalize()}: {result['verdict']}"
    fall = result["collapse"] or result["first_fall"]
    borne = _borne(result, fall)
    if fall and fall.get("cause") == "slid":  # Older replays have no cause.
        headline += f", sliding from {borne or '0.00 g'} and off the table at {fall['time_s']:.2f} s"
    elif fall and fall["time_s"] > 0:
        headline += f" at {fall['time_s']:.2f} s" + (f" and {borne}" if borne else "")
    elif borne:
        headline += f" after {borne}"
    if result["verdict"] == "diverged":
        return headline
    if len(castles := result["castles"]) > 1:
        down = sum(castle["verdict"] in ("collapsed", "unbuildable") for castle in castles)
        return f"{headline}; {down} of {len(castles)} castles down"
    if result["levels"]:
        return f"{headline}; levels standing: {result['levels_standing']} of {result['levels']}"
    return headline


def _borne(result: dict[str, Any], fall: dict[str, Any] | None) -> str:
    """What the castle bore until a fall, or else in the whole run; empty if nothing."""
    found, peak = (fall, "") if fall else (result, "peak_")
    if found["peak_g"]:
        return f"{found['peak_g']:.2f} g"
    grams, speed = found.get(f"{peak}load_grams"), found.get(f"{peak}speed_m_s")
    if grams and isinstance(grams, int | float):
        return in_grams(grams)
    return f"{speed:.2f} m/s" if speed and isinstance(speed, int | float) else ""


def _draw_cause(axes: Axes, replay: Replay) -> None:
    columns = causes(replay.result["event"], None, replay.puff, replay.applied)
    if _pulled(replay).any():
        _draw_pull(axes, replay)
    elif "load_grams" in columns:
        _draw_amount(axes, replay, columns["load_grams"], "weight", "Weight (grams)")
    elif replay.wind is not None and not replay.acceleration.any():
        _draw_amount(axes, replay, np.linalg.norm(replay.wind, axis=1), "wind", "Speed (m/s)")
    elif replay.puff is not None and not replay.acceleration.any():
        _draw_amount(axes, replay, columns["puff_speed_m_s"], "puff, at the mouth", "Speed (m/s)")
    else:
        _draw_acceleration(axes, replay)


def _draw_acceleration(axes: Axes, replay: Replay) -> None:
    felt = replay.acceleration / G
    peaks = np.abs(felt).max(axis=0)
    for index in np.flatnonzero(peaks >= 1e-3 * peaks.max()):
        axis, shown = "xyz"[index], extremes(felt[:, index])
        style: dict[str, Any] = {"color": AXIS_COLOURS[axis], "label": AXIS_NAMES[axis], "linewidth": 0.9}
        axes.plot(replay.times[shown], felt[shown, index], **style)
    height = max(1.15 * peaks.max(), 0.01)
    axes.set(ylim=(-height, height), ylabel="Acceleration (g)")
    support = "Hand" if replay.result["event"] == "carry" else "Table"
    _caption(axes, f"{support}: {replay.result['motion']}")


def _draw_pull(axes: Axes, replay: Replay) -> None:
    """The table is still during a pull, so the card's own travel takes its place."""
    places = replay.poses.position[:, _pulled(replay).argmax()]
    travel = np.linalg.norm(places - places[0], axis=1) / MM
    _draw_amount(axes, replay, travel, "pulled card", "Travel (mm)")


def _draw_amount(axes: Axes, replay: Replay, amounts: Floats, name: str, label: str) -> None:
    axes.plot(replay.times, amounts, color=AXIS_COLOURS["x"], linewidth=1.1, label=name)
    axes.set(ylim=(0, max(1.1 * amounts.max(), 1.0)), ylabel=label)
    _caption(axes, replay.result["motion"])


def _draw_sway(axes: Axes, replay: Replay, colours: dict[int, ColorType]) -> None:
    largest, every = LINEAR_MM, math.ceil(len(colours) / MOST_LABELS)
    for level, sway in sway_by_level(replay).items():
        millimetres = sway[np.isfinite(sway)] / MM
        if not len(millimetres):
            continue
        shown, last = extremes(millimetres), len(millimetres) - 1
        label = "heap" if level == HEAP else f"level {level}" if (level - 1) % every == 0 else None
        axes.plot(replay.times[shown], millimetres[shown], color=colours[level], linewidth=1, label=label)
        if last < len(sway) - 1:
            axes.plot(
                replay.times[last], millimetres[last], "X", color=colours[level], mec="w", ms=8, zorder=3
            )
        largest = max(largest, millimetres.max())
    axes.set_yscale("symlog", linthresh=LINEAR_MM, linscale=0.6)
    axes.set(ylim=(-LINEAR_MM / 30, 1.6 * largest), ylabel="Sway (mm)")
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    _caption(
        axes, "Sway: the farthest that a level's standing walls have moved sideways; ✖ where the last fell"
    )
    if len(replay.times) == 1:
        axes.text(0.5, 0.5, "The run ended before the event began.", ha="center", transform=axes.transAxes)
    if axes.get_legend_handles_labels()[0]:
        axes.legend(reverse=True, **_BESIDE)


def _draw_falls(axes: Axes, replay: Replay, rows: dict[int, Bools], colours: dict[int, ColorType]) -> None:
    for level, cards in rows.items():
        times = replay.fall_times[cards]
        whole_for = min(times.min(), replay.times[-1])
        axes.barh(level, whole_for, height=0.6, color=colours[level], alpha=0.7)
        fell = times[np.isfinite(times)]
        axes.plot(fell, np.full(len(fell), level), "|", color=FALL_COLOUR, markersize=8, clip_on=False)
    axes.set(ylim=(min(rows, default=1) - 0.6, max(rows, default=1) + 0.6), ylabel="Level")
    axes.yaxis.set_major_locator(MaxNLocator(MOST_LABELS, integer=True, min_n_ticks=1))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}" if value else "heap"))
    _caption(axes, "Falls: a bar while the level is whole, and a tick for each card that fell")


def _mark_moments(panels: list[Axes], result: dict[str, Any]) -> None:
    first, collapse = result["first_fall"], result["collapse"]
    moments = [("first fall", None if first == collapse else first, ":"), ("collapse", collapse, "--")]
    for name, fall, style in moments:
        if fall is None:
            continue
        label = "left the table" if fall.get("cause") == "slid" else f"{name}, level {fall['level']}"
        for axes in panels:
            named = label if axes is panels[0] else None
            axes.axvline(fall["time_s"], color=FALL_COLOUR, linestyle=style, linewidth=1, label=named)


def _caption(axes: Axes, text: str) -> None:
    axes.set_title(one_line(text, 120), loc="left", fontsize=10, parse_math=False)
