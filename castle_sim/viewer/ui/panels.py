"""Panels, toolbars and labels: the separate pictures that lie over the scene, and their places on it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from PIL import Image

from castle_sim.viewer.ui import theme
from castle_sim.viewer.ui.canvas import Canvas, Rect, rounded_mask
from castle_sim.viewer.ui.fonts import text_width, wrapped
from castle_sim.viewer.ui.rows import Button, ButtonRow, Control, Row, Slider
from castle_sim.viewer.ui.theme import Colour

PANEL_WIDTH = 239

GAP = 12  # Points between panels, and round the window's edge.
_VEIL = Image.new("RGBA", (1, 1), (12, 12, 18, 150))


@dataclass(frozen=True)
class Panel:
    """Rows, one under another."""

    rows: tuple[Row, ...]
    width: float = PANEL_WIDTH
    padding: float = 14

    def controls(self) -> list[Control]:
        """In the order in which they are painted."""
        nested = (row.buttons if isinstance(row, ButtonRow) else [row] for row in self.rows)
        return [item for items in nested for item in items if isinstance(item, Button | Slider)]

    def paint(self, canvas: Canvas) -> Image.Image:
        y = self.padding - 2
        for row in self.rows:
            y += row.paint(canvas, self.padding + 2, y, self.width - 2 * self.padding - 4)
        return canvas.finish(self.width, y + self.padding - 2)


@dataclass(frozen=True)
class Toolbar:
    """Groups of buttons in a line: each with its icon over its label, or beside it if `is_slim`."""

    groups: tuple[tuple[Button, ...], ...]
    is_slim: bool = False
    has_labels: bool = True

    def controls(self) -> list[Control]:
        return [button for group in self.groups for button in group]

    def paint(self, canvas: Canvas) -> Image.Image:
        x, height = 5.0, 31 if self.is_slim else 52
        for index, group in enumerate(self.groups):
            if index:
                canvas.box(Rect(x + 3, 13, 1, height - 16), theme.HOVERED)
                x += 9
            for button in group:
                shown = button if self.has_labels else replace(button, label="")
                x += (_paint_slim if self.is_slim else _paint_tall)(canvas, shown, x, height) + 2
        return canvas.finish(x + 3, height + 10)


@dataclass(frozen=True)
class TextLabel:
    """A few words on a pill, after a dot if they have a colour."""

    text: str
    colour: Colour | None = None
    widest: float = 600

    def controls(self) -> list[Control]:
        return []

    def paint(self, canvas: Canvas) -> Image.Image:
        indent, lines = 25 if self.colour else 12, wrapped(self.text, self.widest - 37, 12.5)
        if self.colour:
            canvas.dot(14, 13, 4, self.colour)
        for index, line in enumerate(lines):
            canvas.text(line, indent, 13 + 17 * index, 12.5)
        width = max((text_width(line, 12.5) for line in lines), default=0)
        return canvas.finish(indent + width + 12, 9 + 17 * len(lines), radius=13)


@dataclass(frozen=True)
class Marker:
    """A ringed dot, with a leader of some length to its right, or to its left if that is negative."""

    colour: Colour
    leader: float = 0

    def controls(self) -> list[Control]:
        return []

    def paint(self, canvas: Canvas) -> Image.Image:
        side, line = 2 * round(6 * canvas.scale), max(round(1.5 * canvas.scale), 1)
        image = Image.new("RGBA", (side + round(abs(self.leader) * canvas.scale), side), (*theme.PAPER, 0))
        image.paste((*theme.PAPER, 230), (side // 2, (side - line) // 2, image.width, (side + line) // 2))
        for inset, colour in ((0, theme.PAPER), (line, self.colour)):
            across = side - 2 * inset
            image.paste((*colour, 255), (inset, inset), rounded_mask((across, across), across // 2))
        return image if self.leader >= 0 else image.transpose(Image.Transpose.FLIP_LEFT_RIGHT)


Widget: TypeAlias = Panel | Toolbar | TextLabel | Marker


def _paint_tall(canvas: Canvas, button: Button, x: float, height: float) -> float:
    box = Rect(x, 5, max(54, text_width(button.label, 11.5) + 14), height)
    colour = button.paint_face(canvas, box)
    canvas.icon(button.icon, box.middle[0], 24, 22, colour)
    canvas.text(button.label, box.middle[0], 46, 11.5, colour, align="middle")
    return box.width


def _paint_slim(canvas: Canvas, button: Button, x: float, height: float) -> float:
    indent, right = (32, 11 if button.label else 4) if button.icon else (15, 15)
    box = Rect(x, 5, indent + text_width(button.label, 13) + right, height)
    colour = button.paint_face(canvas, box)
    if button.icon:
        canvas.icon(button.icon, x + 18, box.middle[1], 16, colour)
    canvas.text(button.label, x + indent, box.middle[1], 13, colour)
    return box.width


class Sprite(NamedTuple):
    """A picture to lay over the scene."""

    image: Image.Image
    corner: tuple[int, int]
    size: tuple[int, int]

    @classmethod
    def trimmed(cls, whole: Image.Image) -> "Sprite":
        """What has been drawn on a clear picture as large as the window."""
        bounds = whole.getbbox() or (0, 0, 1, 1)
        image = whole.crop(bounds)
        return cls(image, bounds[:2], image.size)


@dataclass(frozen=True)
class PlacedControl:
    """A control, and where it is."""

    control: Control
    box: Rect


class Overlay:
    """The sprites of one frame, from the bottom up. Places are in pixels, of which `scale` make a point."""

    def __init__(
        self, size: tuple[int, int], scale: float, pointer: tuple[float, float] | None = None
    ) -> None:
        self.size, self.scale, self.gap = size, scale, round(GAP * scale)
        self.pointer = pointer
        self.sprites: list[Sprite] = []
        self.spots: list[PlacedControl] = []
        self._solid: list[Rect] = []

    def place(
        self, widget: Widget, x: float, y: float, align: tuple[float, float] = (0, 0), tallest: float = 1e9
    ) -> Rect:
        """Put a widget's point `align`, in shares of its size, at (x, y). It shrinks if it must."""
        scale = self.scale
        image, boxes = _painted(widget, scale, None)
        if (fit := min(tallest / image.height, (self.size[0] - 2 * self.gap) / image.width)) < 1:
            scale = max(int(scale * fit * 40) / 40, 0.3)
            image, boxes = _painted(widget, scale, None)
        left, top = round(x - align[0] * image.width), round(y - align[1] * image.height)
        for index, (control, box) in enumerate(zip(widget.controls(), boxes, strict=True)):
            on_screen = Rect(left + box.x * scale, top + box.y * scale, box.width * scale, box.height * scale)
            spot = PlacedControl(control, on_screen)
            self.spots.append(spot)
            if self.pointer and spot.box.holds(*self.pointer):
                image = _painted(widget, scale, index)[0]
        self.sprites.append(Sprite(image, (left, top), image.size))
        whole = Rect(left, top, *image.size)
        if isinstance(widget, Panel | Toolbar):
            self._solid.append(whole)
        return whole

    def dim(self) -> None:
        """Dim all that has been placed, and put it out of reach."""
        self.sprites.append(Sprite(_VEIL, (0, 0), self.size))
        self.spots, self._solid = [], [Rect(0, 0, *self.size)]

    def covers(self, x: float, y: float) -> bool:
        return any(box.holds(x, y) for box in self._solid)

    def spot_at(self, x: float, y: float) -> PlacedControl | None:
        return next(self._near(x, y, 0), None) or next(self._near(x, y, 7 * self.scale), None)

    def spot(self, label: str) -> PlacedControl:
        """The control with a label."""
        return {spot.control.label: spot for spot in self.spots}[label]

    def _near(self, x: float, y: float, slack: float) -> Iterator[PlacedControl]:
        """A slider's knob overhangs its ends, so some slack is allowed sideways."""
        for spot in self.spots:
            if spot.box._replace(x=spot.box.x - slack, width=spot.box.width + 2 * slack).holds(x, y):
                yield spot


@lru_cache(maxsize=48)
def _painted(widget: Widget, scale: float, hovered: int | None) -> tuple[Image.Image, list[Rect]]:
    canvas = Canvas(scale, hovered)
    return widget.paint(canvas), canvas.controls
