"""A picture of a record: a trace for each component, and the spectrum."""

from collections.abc import Sequence
from os import PathLike
from typing import Any, TypeAlias

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

from castle_sim.errors import InputError
from castle_sim.motion.measures import MotionSummary, spectrum
from castle_sim.motion.record import AXES, Record
from castle_sim.output.plotting import (
    AXIS_COLOURS,
    AXIS_NAMES,
    MOST_POINTS,
    Plot,
    extremes,
    finished,
    tidy_axes,
)
from castle_sim.records import read_record
from castle_sim.report.document import one_line
from castle_sim.simulation.replay import Replay
from castle_sim.simulation.replay_file import RecordedRun, as_replay
from castle_sim.simulation.results import Result
from castle_sim.simulation.scripted import Simulation
from castle_sim.units import G

ROUNDING = 1e-9  # m/s²: what a motion along one axis leaves on another.
RecordSource: TypeAlias = Record | RecordedRun | Sequence[str | PathLike[str]]


def plot_motion(record: RecordSource, path: str | PathLike[str] | None = None) -> Figure:
    """Plot a record, the one in some files, or the table's motion in a recorded result.

    Returns the figure, which is also written to `path` if there is one.
    """
    record = _as_record(record)
    summary = MotionSummary.of(record)
    figure = Plot(figsize=(11.5, max(4.0, 1.0 + 1.7 * len(record.components))), layout="constrained")
    grid = figure.add_gridspec(len(record.components), 2, width_ratios=(1.9, 1))
    for row, axis in enumerate(record.components):
        axes = figure.add_subplot(grid[row, 0])
        _draw_trace(axes, record, axis, summary)
        axes.tick_params(labelbottom=row == len(record.components) - 1)
    figure.axes[0].set_title("Acceleration; strong motion shaded", loc="left", fontsize=10)
    figure.axes[-1].set_xlabel("Time (s)")
    _draw_spectrum(figure.add_subplot(grid[:, 1]), record, summary)
    tidy_axes(figure)
    figure.suptitle(_title(summary), fontweight="bold", parse_math=False)
    return finished(figure, path)


def _as_record(source: RecordSource) -> Record:
    if isinstance(source, Record):
        return source
    if isinstance(source, Result | Replay | Simulation):
        return _table_record(as_replay(source))
    files: Sequence[Any] = source if isinstance(source, list | tuple) else [source]
    if not all(isinstance(file, str | PathLike) for file in files):
        kind = type(source).__name__
        raise InputError(f"A motion to plot is a Record, its files or a recorded result, not a {kind}.")
    return read_record(files)


def _table_record(replay: Replay) -> Record:
    """At the replay's frame rate."""
    felt = dict(zip(AXES, replay.acceleration.T, strict=True))
    moving = {axis: values for axis, values in felt.items() if np.abs(values).max() > ROUNDING}
    if not moving or len(replay.times) < 2:
        raise InputError("The table did not move in this run, so it has no motion to plot.")
    return Record(float(replay.times[1]), moving, names=(replay.result["motion"],))


def _title(summary: MotionSummary) -> str:
    names = one_line(", ".join(summary.files))
    return names if summary.shindo is None else f"{names}: shindo {summary.shindo:.1f}"


def _draw_trace(axes: Axes, record: Record, axis: str, summary: MotionSummary) -> None:
    times, values = record.times, record.components[axis] / G
    if summary.strong_motion_s is not None and summary.strong_motion_start_s is not None:
        start = summary.strong_motion_start_s
        axes.axvspan(start, start + summary.strong_motion_s, color="0.94", linewidth=0)
    shown, peak = extremes(values), np.argmax(np.abs(values))
    axes.plot(times[shown], values[shown], color=AXIS_COLOURS[axis], linewidth=0.7)
    axes.plot(times[peak], values[peak], "o", color=AXIS_COLOURS[axis], markersize=4)
    label = f"peak {abs(values[peak]):.3f} g at {times[peak]:.2f} s"
    axes.text(0.995, 0.98, label, transform=axes.transAxes, ha="right", va="top", fontsize=9)
    height = 1.25 * (max(summary.peak_g.values()) or 1.0)
    axes.set(xlim=(0, record.duration), ylim=(-height, height), ylabel=f"{AXIS_NAMES[axis]}, g")


def _draw_spectrum(axes: Axes, record: Record, summary: MotionSummary) -> None:
    hz, amplitudes = spectrum(record)
    lowest = min(0.1, hz[-1] / 100, (summary.main_frequency_hz or 1.0) / 2)
    shown = np.unique(
        np.searchsorted(hz, np.geomspace(lowest, hz[-1], MOST_POINTS // 10)).clip(0, len(hz) - 1)
    )
    for axis, amplitude in amplitudes.items():
        axes.plot(
            hz[shown], amplitude[shown] / G, color=AXIS_COLOURS[axis], linewidth=1.1, label=AXIS_NAMES[axis]
        )
    if summary.main_frequency_hz is not None:
        label = f"main: {summary.main_frequency_hz:g} Hz"
        axes.axvline(summary.main_frequency_hz, color="0.3", linestyle=":", linewidth=1, label=label)
    axes.set(xscale="log", xlim=(lowest, hz[-1]), xlabel="Frequency (Hz)", ylabel="Amplitude (g·s)")
    axes.set_ylim(bottom=0)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.set_title("Fourier spectrum, smoothed", loc="left", fontsize=10)
    axes.legend(frameon=False, fontsize=9)
