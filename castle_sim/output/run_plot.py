"""A picture of a run: what moved the cards, how far each level swayed, and when its cards fell."""

import math
import textwrap
from os import PathLike
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.typing import ColorType
from pydantic import TypeAdapter

from castle_sim.arrays import Bools, Floats
from castle_sim.building.builder import drawn
from castle_sim.castle.model import Castle
from castle_sim.castle.structure import NONE, is_upright
from castle_sim.output.plotting import AXIS_COLOURS, AXIS_NAMES, COLOURS, Plot, extremes, finished, tidy_axes
from castle_sim.report.document import one_line
from castle_sim.report.result import LONGEST_LABEL, marked_picture
from castle_sim.simulation.replay import Replay, causes
from castle_sim.simulation.replay_file import RecordedRun, as_replay
from castle_sim.simulation.results import CastleResult, Fall, Verdict, in_grams
from castle_sim.units import MM, G

HEAP = 0  # The row of the loose cards, under level 1.
LINEAR_MM = 0.1  # The sway's scale is linear up to here, and logarithmic beyond.
MOST_LABELS, MOST_EXPLAINED = 12, 5
PANELS_WIDTH, PICTURE_WIDTH, LINE_HEIGHT = 11.5, 3.0, 0.17  # Inches.
FALL_COLOUR = "#c1121f"
_BESIDE: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1), "frameon": False, "fontsize": 9}


def plot_run(replay: RecordedRun, path: str | PathLike[str] | None = None) -> Figure:
    """Plot a run: what moved the cards, how far each level swayed, when its cards fell, and where it began.

    It takes a recorded result, its replay or a replay's file, and returns the figure. That is also written to
    `path`, if there is one, which ends in .png, .svg, .pdf or .jpg.
    """
    replay = as_replay(replay)
    rows, falls = _rows(replay), _explained_falls(replay)
    heights = (2.0, 3.2, min(0.55 + 0.16 * len(rows), 2.6))
    has_picture = bool(falls or replay.names)
    width = PANELS_WIDTH + PICTURE_WIDTH * has_picture
    figure = Plot(figsize=(width, 1.5 + sum(heights)))
    # A layout engine cannot fit a picture of fixed shape with text under it, so that is placed by hand.
    figure.set_layout_engine("constrained", rect=(0, 0, PANELS_WIDTH / width, 1))
    cause, sway, fallen = figure.subplots(3, sharex=True, height_ratios=heights)
    colours = _colours(list(rows), _is_by_castle(replay))
    _draw_cause(cause, replay)
    _draw_sway(sway, replay, colours)
    _draw_falls(fallen, replay, rows, colours)
    _mark_moments(figure.axes, replay.result)
    cause.legend(**_BESIDE)
    fallen.set(xlabel="Time (s)", xlim=(0, replay.times[-1] or 1.0))
    tidy_axes(figure)
    if has_picture:
        _draw_origins(figure, replay, falls)
    figure.suptitle(_title(replay.result), fontweight="bold", parse_math=False)
    return finished(figure, path)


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


def _is_by_castle(replay: Replay) -> bool:
    return len(replay.result["castles"]) > 1 and replay.castle_of is not None


def _rows(replay: Replay) -> dict[int, Bools]:
    """The cards of the heap, and then of each level or each castle, from 1. A pulled card is in none."""
    is_loose = np.array([card.loose for card in replay.cards], bool)
    row_of, watched = replay.levels, ~_pulled(replay)
    if _is_by_castle(replay) and replay.castle_of is not None:
        row_of, watched = replay.castle_of + 1, watched & (is_loose | (replay.castle_of != NONE))
    row_of = np.where(is_loose, HEAP, row_of)
    return {row: watched & (row_of == row) for row in np.unique(row_of[watched]).tolist()}


def _row_name(replay: Replay, row: int) -> str:
    if row == HEAP:
        return "heap"
    if not _is_by_castle(replay):
        return f"level {row}"
    # Escaped, since a tick's or a legend's text would otherwise be read as mathematics, or left out.
    name = one_line(replay.names.get(row - 1, f"castle {row - 1}"), LONGEST_LABEL).replace("$", r"\$")
    return " " * name.startswith("_") + name


def _colours(rows: list[int], is_by_castle: bool) -> dict[int, ColorType]:
    top, ramp = max([2, *rows]), colormaps["viridis"]
    colours: dict[int, ColorType] = {
        row: COLOURS[(row - 1) % len(COLOURS)] if is_by_castle else ramp(0.85 * (row - 1) / (top - 1))
        for row in rows
    }
    return colours | {HEAP: "0.6"}


def _explained_falls(replay: Replay) -> list[tuple[str, Fall]]:
    """Each castle's title and its worst fall, in order of time. Older replays do not say why."""
    castles = TypeAdapter(list[CastleResult]).validate_python(replay.result["castles"])
    falls = [(one.title, fall) for one in castles if (fall := one.collapse or one.first_fall) and fall.why]
    return sorted(falls, key=lambda titled: titled[1].time_s)


def _as_it_stood(replay: Replay) -> Castle | Replay:
    """The replay of a castle that fell in building has only its ruins, so its plan is drawn instead."""
    if replay.result["verdict"] != Verdict.UNBUILDABLE or replay.scenario is None:
        return replay
    castle = drawn(replay.scenario.to_plan(), replay.scenario.to_stock()).castle()
    return castle if len(castle.cards) == len(replay.cards) else replay


def _draw_origins(figure: Figure, replay: Replay, falls: list[tuple[str, Fall]]) -> None:
    has_titles = len(replay.result["castles"]) > 1
    lines = [f"{title}: " * has_titles + fall.why for title, fall in falls[:MOST_EXPLAINED]]
    lines += [f"And {len(falls) - MOST_EXPLAINED} more."] * (len(falls) > MOST_EXPLAINED)
    text = "\n\n".join(textwrap.fill(one_line(line, 200), 34) for line in lines)
    width, height = figure.get_size_inches()
    bottom = min(0.3 + LINE_HEIGHT * (text.count("\n") + 1), height - 2)
    place = (PANELS_WIDTH + 0.05, bottom, PICTURE_WIDTH - 0.2, height - 0.55 - bottom)
    axes = figure.add_axes(tuple(np.divide(place, (width, height) * 2)), anchor="NW")
    axes.imshow(marked_picture(_as_it_stood(replay), [fall for _, fall in falls]), interpolation="lanczos")
    axes.set_axis_off()
    _caption(axes, "Where the fall began" if falls else "The castles")
    axes.annotate(
        text,
        (0, 0),
        (0, -8),
        xycoords="axes fraction",
        textcoords="offset points",
        va="top",
        parse_math=False,
    )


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
    largest, every = LINEAR_MM, math.ceil(len(_rows(replay)) / MOST_LABELS) or 1
    for level, sway in sway_by_level(replay).items():
        millimetres = sway[np.isfinite(sway)] / MM
        if not len(millimetres):
            continue
        shown, last = extremes(millimetres), len(millimetres) - 1
        label = _row_name(replay, level) if level == HEAP or (level - 1) % every == 0 else None
        axes.plot(replay.times[shown], millimetres[shown], color=colours[level], linewidth=1, label=label)
        if last < len(sway) - 1:
            axes.plot(
                replay.times[last], millimetres[last], "X", color=colours[level], mec="w", ms=8, zorder=3
            )
        largest = max(largest, millimetres.max())
    axes.set_yscale("symlog", linthresh=LINEAR_MM, linscale=0.6)
    axes.set(ylim=(-LINEAR_MM / 30, 1.6 * largest), ylabel="Sway (mm)")
    axes.yaxis.set_major_formatter("{x:g}")
    row = "castle" if _is_by_castle(replay) else "level"
    _caption(
        axes, f"Sway: the farthest that a {row}'s standing walls have moved sideways; ✖ where the last fell"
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
    axes.set(ylim=(min(rows, default=1) - 0.6, max(rows, default=1) + 0.6))
    ticks = list(rows)[:: math.ceil(len(rows) / MOST_LABELS) or 1]
    axes.set_yticks(ticks, [_row_name(replay, row) for row in ticks])
    row = "castle" if _is_by_castle(replay) else "level"
    _caption(axes, f"Falls: a bar while the {row} is whole, and a tick for each card that fell")


def _mark_moments(panels: list[Axes], result: dict[str, Any]) -> None:
    first, collapse = result["first_fall"], result["collapse"]
    moments = [("first fall", None if first == collapse else first, ":"), ("collapse", collapse, "--")]
    lines = [
        ("left the table" if fall.get("cause") == "slid" else name, fall["time_s"], style, FALL_COLOUR)
        for name, fall, style in moments
        if fall is not None
    ]
    if (worst := collapse or first) and worst.get("origin_time_s"):
        onset = f"{'collapse' if collapse else 'fall'} began: {worst['mechanism']}"
        lines.insert(0, (onset, worst["origin_time_s"], "-.", "0.2"))
    for label, time, style, colour in lines:
        for axes in panels:
            named = label if axes is panels[0] else None
            axes.axvline(time, color=colour, linestyle=style, linewidth=1, label=named)


def _caption(axes: Axes, text: str) -> None:
    axes.set_title(one_line(text, 120), loc="left", fontsize=10, parse_math=False)
