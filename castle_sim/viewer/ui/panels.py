"""Panels, toolbars and labels: the separate pictures that lie over the scene."""

from dataclasses import dataclass, replace
from typing import TypeAlias

from PIL import Image

from castle_sim.viewer.ui import theme
from castle_sim.viewer.ui.canvas import Canvas, Rect, rounded_mask
from castle_sim.viewer.ui.controls import Button, Control, Slider
from castle_sim.viewer.ui.fonts import text_width, wrapped
from castle_sim.viewer.ui.rows import ButtonRow, Row
from castle_sim.viewer.ui.theme import Colour

PANEL_WIDTH = 239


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
