"""What every plot shares: its look, and how it is written."""

import io
import warnings
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.font_manager import FontEntry, fontManager
from matplotlib.text import Text

from castle_sim.arrays import Floats, Ints
from castle_sim.errors import InputError
from castle_sim.files import writing
from castle_sim.typefaces import JAPANESE, japanese_font

SUFFIXES = (".png", ".svg", ".pdf", ".jpg", ".jpeg")
# Okabe and Ito's palette, told apart under the common kinds of colour blindness, with grey for its yellow.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#7f7f7f")
AXIS_COLOURS = dict(zip("xyz", COLOURS, strict=False))
AXIS_NAMES = {"x": "x", "y": "y", "z": "z (up)"}
MOST_POINTS = 20_000  # Of a line. More would take time and show nothing.


class Plot(Figure):
    """A figure that a notebook shows without pyplot."""

    def _repr_png_(self) -> bytes:
        return _rendered(self, "png")


def finished(figure: Plot, path: str | PathLike[str] | None) -> Plot:
    """The figure, ready for its user to show or to save. It is written if there is a path."""
    _choose_fonts(figure)
    if path is not None:
        require_plot_name(path := Path(path))
        with writing(path) as scratch:
            scratch.write_bytes(_rendered(figure, path.suffix[1:].lower(), dpi=130))
    return figure


def require_plot_name(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: a plot's name must end in one of {', '.join(SUFFIXES)}.")


def _choose_fonts(figure: Figure) -> None:
    for text in figure.findobj(Text):
        if JAPANESE.search(text.get_text()) and _japanese_family() not in text.get_fontfamily():
            text.set_fontfamily([*text.get_fontfamily(), _japanese_family()])


def _rendered(figure: Figure, format: str, **options: Any) -> bytes:
    """The content of a figure's file."""
    _choose_fonts(figure)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # A file's name may be in any script.
        figure.savefig(stream := io.BytesIO(), format=format, **options)
    return stream.getvalue()


def as_svg(figure: Figure) -> bytes:
    """For a report. The same figure always gives the same bytes, and needs no font."""
    with matplotlib.rc_context({"svg.hashsalt": "castle-sim", "svg.fonttype": "path"}):
        return _rendered(figure, "svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))


@cache
def _japanese_family() -> str:
    """The name by which matplotlib now knows the font for Japanese. Its one weight serves for bold too."""
    name = "castle-sim Japanese"
    fontManager.ttflist += [
        FontEntry(str(japanese_font()), name=name, weight=weight, size="scalable") for weight in (400, 700)
    ]
    return name


def tidy_axes(figure: Figure) -> None:
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25, linewidth=0.6)


def extremes(values: Floats) -> Ints:
    """The samples to draw: all of a short series, or the lowest and highest of each stretch."""
    stride = -(-2 * len(values) // MOST_POINTS)
    stretches = np.pad(values, (0, -len(values) % stride), "edge").reshape(-1, stride)
    starts = np.arange(len(stretches)) * stride
    return np.union1d(starts + stretches.argmin(axis=1), starts + stretches.argmax(axis=1))
