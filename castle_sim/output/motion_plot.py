"""A picture of a record: a trace for each component, and the spectrum."""

import warnings
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter

from castle_sim.cards.poses import Floats, Ints
from castle_sim.errors import InputError
from castle_sim.files import writing
from castle_sim.motion.measures import spectrum
from castle_sim.motion.record import Record
from castle_sim.motion.summary import Summary
from castle_sim.units import G

SUFFIXES = (".png", ".svg", ".pdf", ".jpg", ".jpeg")
_COLOURS = {"x": "#0072b2", "y": "#d55e00", "z": "#009e73"}
_NAMES = {"x": "x", "y": "y", "z": "z (up)"}
_MOST_POINTS = 20_000  # Of a line. More would take time and show nothing.
_TITLE_LENGTH = 100


def plot_motion(record: Record, path: Path) -> None:
    """Write the picture, in the format that the suffix names."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: a plot's name must end in one of {', '.join(SUFFIXES)}.")
    figure = motion_figure(record)
    with writing(path) as scratch, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # A file's name may be in any script.
        figure.savefig(scratch, dpi=130)


def motion_figure(record: Record) -> Figure:
    summary = Summary.of(record)
    figure = Figure(figsize=(11.5, max(4.0, 1.0 + 1.7 * len(record.components))), layout="constrained")
    grid = figure.add_gridspec(len(record.components), 2, width_ratios=(1.9, 1))
    for row, axis in enumerate(record.components):
        axes = figure.add_subplot(grid[row, 0])
        _draw_trace(axes, record, axis, summary)
        axes.tick_params(labelbottom=row == len(record.components) - 1)
    figure.axes[0].set_title("Acceleration; strong motion shaded", loc="left", fontsize=10)
    figure.axes[-1].set_xlabel("Time (s)")
    _draw_spectrum(figure.add_subplot(grid[:, 1]), record, summary)
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25, linewidth=0.6)
    figure.suptitle(_title(summary), fontweight="bold", parse_math=False)
    return figure


def _title(summary: Summary) -> str:
    names = "".join(character if character.isprintable() else "?" for character in ", ".join(summary.files))
    names = names if len(names) <= _TITLE_LENGTH else names[: _TITLE_LENGTH - 1] + "…"
    return names if summary.shindo is None else f"{names}: shindo {summary.shindo:.1f}"


def _draw_trace(axes: Axes, record: Record, axis: str, summary: Summary) -> None:
    times, values = record.times, record.components[axis] / G
    if summary.strong_motion_s is not None and summary.strong_motion_start_s is not None:
        start = summary.strong_motion_start_s
        axes.axvspan(start, start + summary.strong_motion_s, color="0.94", linewidth=0)
    shown, peak = _extremes(values), np.argmax(np.abs(values))
    axes.plot(times[shown], values[shown], color=_COLOURS[axis], linewidth=0.7)
    axes.plot(times[peak], values[peak], "o", color=_COLOURS[axis], markersize=4)
    label = f"peak {abs(values[peak]):.3f} g at {times[peak]:.2f} s"
    axes.text(0.995, 0.98, label, transform=axes.transAxes, ha="right", va="top", fontsize=9)
    height = 1.25 * (max(summary.peak_g.values()) or 1.0)
    axes.set(xlim=(0, record.duration), ylim=(-height, height), ylabel=f"{_NAMES[axis]}, g")


def _extremes(values: Floats) -> Ints:
    """The samples to draw: all of a short record, or the lowest and highest of each stretch."""
    stride = -(-2 * len(values) // _MOST_POINTS)
    stretches = np.pad(values, (0, -len(values) % stride), "edge").reshape(-1, stride)
    starts = np.arange(len(stretches)) * stride
    return np.union1d(starts + stretches.argmin(axis=1), starts + stretches.argmax(axis=1))


def _draw_spectrum(axes: Axes, record: Record, summary: Summary) -> None:
    hz, amplitudes = spectrum(record)
    lowest = min(0.1, hz[-1] / 100, (summary.main_frequency_hz or 1.0) / 2)
    shown = np.unique(
        np.searchsorted(hz, np.geomspace(lowest, hz[-1], _MOST_POINTS // 10)).clip(0, len(hz) - 1)
    )
    for axis, amplitude in amplitudes.items():
        axes.plot(hz[shown], amplitude[shown] / G, color=_COLOURS[axis], linewidth=1.1, label=_NAMES[axis])
    if summary.main_frequency_hz is not None:
        label = f"main: {summary.main_frequency_hz:g} Hz"
        axes.axvline(summary.main_frequency_hz, color="0.3", linestyle=":", linewidth=1, label=label)
    axes.set(xscale="log", xlim=(lowest, hz[-1]), xlabel="Frequency (Hz)", ylabel="Amplitude (g·s)")
    axes.set_ylim(bottom=0)
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.set_title("Fourier spectrum, smoothed", loc="left", fontsize=10)
    axes.legend(frameon=False, fontsize=9)
