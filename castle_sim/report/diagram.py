"""A diagram as plain data, which PDF and SVG show alike. Millimetres of paper, from the top left corner."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from castle_sim.arrays import Floats

INK, GREY, FAINT, CREAM, WHITE = "#22262e", "#6b7280", "#b9bec7", "#f6f3ec", "#ffffff"
ORANGE, PALE_ORANGE, BLUE, RED = "#d9540b", "#fde3cb", "#0b63a8", "#c1121f"
AMBER, PALE_AMBER = "#8a5a00", "#fff4d6"
SMALL = 2.6  # The size of lettering in a diagram.
LETTER_WIDTH = 0.68  # Of that size: a little over a bold figure's, in any common font.
ARROW = 1.5
DASHES = (1.0, 0.7)  # Ink, and then a gap.

Anchor: TypeAlias = Literal["start", "middle", "end"]


class Paper(NamedTuple):
    name: str
    width: float
    height: float


PAPERS = {"a4": Paper("A4", 210, 297), "letter": Paper("Letter", 215.9, 279.4), "a3": Paper("A3", 297, 420)}


class Polyline(NamedTuple):
    """A line through some points, or a polygon if it has a fill."""

    points: Floats
    colour: str | None
    width: float
    fill: str | None = None
    opacity: float = 1.0  # Of the fill.
    dashes: tuple[float, ...] = ()


class Lettering(NamedTuple):
    """One line of text, placed by the middle of its height."""

    x: float
    y: float
    text: str
    colour: str
    size: float = SMALL
    is_bold: bool = False
    anchor: Anchor = "middle"

    @property
    def baseline(self) -> float:
        return self.y + 0.36 * self.size


class Bitmap(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    image: Image.Image | bytes  # Bytes are an SVG.


class Inset(NamedTuple):
    x: float
    y: float
    diagram: "Diagram"


@dataclass
class Diagram:
    """Later marks cover earlier ones, and whatever is beyond its size is cut off."""

    width: float
    height: float
    marks: list[Polyline | Lettering | Bitmap | Inset] = field(default_factory=list)
    _taken: list[tuple[Floats, Floats]] = field(default_factory=list)  # Each tag's middle and half size.

    def line(self, points: ArrayLike, colour: str, width: float = 0.25, is_dashed: bool = False) -> None:
        self.marks.append(Polyline(np.array(points, float), colour, width, dashes=DASHES * is_dashed))

    def polygon(
        self,
        points: ArrayLike,
        fill: str,
        colour: str | None = None,
        width: float = 0.25,
        opacity: float = 1.0,
    ) -> None:
        self.marks.append(Polyline(np.array(points, float), colour, width, fill, opacity))

    def box(
        self,
        x: float,
        y: float,
        width: float,
        height: float,
        fill: str | None,
        colour: str | None = None,
        line_width: float = 0.25,
    ) -> None:
        corners = [(x, y), (x + width, y), (x + width, y + height), (x, y + height), (x, y)]
        self.marks.append(Polyline(np.array(corners, float), colour, line_width, fill))

    def arrow(self, start: Floats, end: Floats) -> None:
        """A dimension line. If it is short, its heads are outside it and point in."""
        length = float(np.linalg.norm(end - start))
        along = (end - start) / length * ARROW * (1 if length > 2.5 * ARROW else -1)
        across = np.array([-along[1], along[0]]) * 0.3
        self.line([start, end], BLUE)
        for tip, back in ((start, along), (end, -along)):
            self.polygon([tip, tip + back + across, tip + back - across], BLUE)

    def tag(self, places: Sequence[Floats], text: str, colour: str, fill: str | None = None) -> None:
        """Bold text on a lozenge, at the first of some places that is clear of other tags."""
        half = _half_size(text)
        middle = min((self._inside(place, half) for place in places), key=lambda at: self.crowding(at, text))
        self._taken.append((middle, half))
        if fill is not None:
            angles = np.linspace(-np.pi / 2, np.pi / 2, 9)
            end = np.column_stack([half[0] + half[1] * (np.cos(angles) - 1), half[1] * np.sin(angles)])
            self.polygon(middle + np.concatenate([end, -end]), fill, WHITE, 0.2)
        self.marks.append(Lettering(middle[0], middle[1], text, colour, is_bold=True))

    def crowding(self, middle: Floats, text: str) -> float:
        """The area of other tags that one here would cover."""
        half = _half_size(text)
        return sum(float(np.maximum(half + size - np.abs(middle - at), 0).prod()) for at, size in self._taken)

    def _inside(self, middle: Floats, half: Floats) -> Floats:
        return np.clip(middle, half + 0.3, np.array([self.width, self.height]) - half - 0.3)


def _half_size(text: str) -> Floats:
    return np.array([max(len(text) * LETTER_WIDTH * SMALL / 2 + 0.7, 1.8), 1.8])
