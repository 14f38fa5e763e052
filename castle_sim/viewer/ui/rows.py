"""The rows of a panel. Each paints itself at a place, and returns its height."""

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from PIL import Image

from castle_sim.viewer.ui import theme
from castle_sim.viewer.ui.canvas import Canvas, Rect
from castle_sim.viewer.ui.controls import Button
from castle_sim.viewer.ui.fonts import shortened, text_width, wrapped
from castle_sim.viewer.ui.theme import Colour


class Row(Protocol):
    """Rows must be hashable, and equal only when they look the same: painted panels are cached."""

    def paint(self, canvas: Canvas, x: float, y: float, width: float) -> float: ...


@dataclass(frozen=True)
class Title:
    """Large text, after a dot if it has a colour."""

    text: str
    colour: Colour | None = None

    def paint(self, canvas: Canvas, x: float, y: float, width: float) -> float:
        indent = 18 if self.colour else 0
        if self.colour:
            canvas.dot(x + 5, y + 14, 5, self.colour)
        canvas.text(shortened(self.text, width - indent, 24, "title"), x + indent, y + 13, 24, face="title")
        return 32


@dataclass(frozen=True)
class Heading:
    """The start of a section, under a rule."""

    text: str

    def paint(self, canvas: Canvas, x: float, y: float, width: float) -> float:
        canvas.box(Rect(x, y + 7, width, 1), theme.RAISED)
        canvas.text(shortened(self.text.upper(), width, 10.5, "bold"), x, y + 22, 10.5, theme.GOLD, "bold")
        return 32


@dataclass(frozen=True)
class Readout:
    """A name and its value."""

    label: str
    value: str
    colour: Colour = theme.PAPER

    def paint(self, canvas: Canvas, x: float, y: float, width: float) -> float:
        room = width - text_width(self.value, 13) - 8
        canvas.text(shortened(self.label, room, 13), x, y + 10, colour=theme.MUTED)
        canvas.text(self.value, x + width, y + 10, colour=self.colour, align="right")
        return 21


@dataclass(frozen=True)
class Note:
    """A sentence or two."""

    text: str
    colour: Colour = theme.MUTED
    size: float = 12

    def paint(self, canvas: Canvas, x: float, y: float, width: float) -> float:
        lines, leading = wrapped(self.text, width, self.size), self.size + 4
        for index, line in enumerate(lines):
            canvas.text(line, x, y + leading * (index + 0.5), self.size, self.colour)
        return leading * len(lines) + 5


@dataclass(frozen=True)
class ButtonRow:
    """Buttons side by side."""

    buttons: tuple[Button, ...]
    height: float = 26

    def paint(self, canvas: Canvas, x: float, y: float, width: float) -> float:
        size = 12 if self.height < 30 else 13
        words = [text_width(button.label, size) for button in self.buttons]
        padding = (width + 4 - sum(words)) / len(words)
        for button, word in zip(self.buttons, words, strict=True):
            box = Rect(x, y + 3, word + padding - 4, self.height)
            canvas.text(
                button.label, *box.middle, size, button.paint_face(canvas, box, theme.RAISED), align="middle"
            )
            x += word + padding
        return self.height + 5


@dataclass(frozen=True)
class ButtonGrid(ButtonRow):
    """Buttons of one width, in as many lines as they need."""

    columns: int = 4

    def paint(self, canvas: Canvas, x: float, y: float, width: float) -> float:
        each, pitch = (width + 4) / self.columns, self.height + 4
        for index, button in enumerate(self.buttons):
            line, column = divmod(index, self.columns)
            box = Rect(x + column * each, y + 3 + line * pitch, each - 4, self.height)
            colour = button.paint_face(canvas, box, theme.RAISED)
            canvas.text(
                shortened(button.label, box.width - 12, 12.5), *box.middle, 12.5, colour, align="middle"
            )
        return math.ceil(len(self.buttons) / self.columns) * pitch + 3


@dataclass(frozen=True, eq=False)
class RowImage:
    """A picture for a row. It equals only itself, so that rows are quick to compare."""

    image: Image.Image


@dataclass(frozen=True)
class Illustration:
    """A picture of a fixed height, with any rows of text beside it."""

    drawing: RowImage | None
    height: float
    beside: tuple[Row, ...] = ()

    def paint(self, canvas: Canvas, x: float, y: float, width: float) -> float:
        taken = 0.0 if self.drawing is None else 0.42 * width if self.beside else width
        if self.drawing is not None:
            canvas.picture(Rect(x + width - taken, y + 6, taken, self.height), self.drawing.image)
        low = y + 6
        for row in self.beside:
            low += row.paint(canvas, x, low, width - taken - 12)
        return max(self.height + 12, low - y)


@dataclass(frozen=True)
class ProgressBar:
    """A bar that is filled to a share of its length."""

    share: float

    def paint(self, canvas: Canvas, x: float, y: float, width: float) -> float:
        canvas.box(Rect(x, y + 6, width, 6), theme.RAISED, 3)
        canvas.box(Rect(x, y + 6, width * min(self.share, 1.0), 6), theme.GOLD, 3)
        return 20


@dataclass(frozen=True)
class TextField:
    """A line of typed text, with its caret."""

    text: str
    is_selected: bool = False

    def paint(self, canvas: Canvas, x: float, y: float, width: float) -> float:
        text = shortened(self.text, width - 24, 14)
        canvas.box(Rect(x, y + 2, width, 34), theme.RAISED, 6)
        if self.is_selected:
            canvas.box(Rect(x + 8, y + 9, text_width(text, 14) + 3, 20), theme.FAINT, 3)
        canvas.text(text, x + 10, y + 19, 14)
        canvas.box(Rect(x + 11 + text_width(text, 14), y + 10, 1.5, 18), theme.GOLD)
        return 44


@dataclass(frozen=True)
class Legend:
    """The colours of the load overlay, and what its two ends mean."""

    low: str
    high: str

    def paint(self, canvas: Canvas, x: float, y: float, width: float) -> float:
        steps = 40
        for step, (red, green, blue) in enumerate(
            load_colours(np.linspace(0, 1, steps)).astype(int).tolist()
        ):
            canvas.box(Rect(x + width * step / steps, y + 3, width / steps, 7), (red, green, blue))
        canvas.text(self.low, x, y + 21, 12, theme.MUTED)
        canvas.text(self.high, x + width, y + 21, 12, theme.MUTED, align="right")
        return 30


@dataclass(frozen=True)
class KeyTable:
    """Columns of help, each a heading and its pairs of a key and what it does."""

    columns: tuple[tuple[str, tuple[tuple[str, str], ...]], ...]

    def paint(self, canvas: Canvas, x: float, y: float, width: float) -> float:
        each = (width + 24) / len(self.columns)
        for heading, entries in self.columns:
            top = y + Heading(heading).paint(canvas, x, y, each - 24) + 2
            indent = max((text_width(key, 11.5) for key, _ in entries), default=0) + 22
            for index, (key, meaning) in enumerate(entries):
                canvas.box(Rect(x, top + 24 * index, text_width(key, 11.5) + 12, 20), theme.RAISED, 5)
                canvas.text(key, x + 6, top + 24 * index + 10, 11.5)
                canvas.text(meaning, x + indent, top + 24 * index + 10, 12.5, theme.MUTED)
            x += each
        return 34 + 24 * max(len(entries) for _, entries in self.columns)


def load_colours(shares: np.ndarray) -> np.ndarray:
    """(n, 3) colours from 0 to 255, for shares of the heaviest load."""
    stops = np.linspace(0, 1, len(theme.LOAD_COLOURS))
    return np.column_stack(
        [np.interp(shares, stops, channel) for channel in zip(*theme.LOAD_COLOURS, strict=True)]
    )


@dataclass(frozen=True)
class Stacks(ButtonRow):
    """A button for each stack of cards, with how many it holds."""

    counts: tuple[str, ...] = ()

    def paint(self, canvas: Canvas, x: float, y: float, width: float) -> float:
        each = (width + 4) / len(self.buttons)
        for index, (button, count) in enumerate(zip(self.buttons, self.counts, strict=True)):
            box = Rect(x + index * each, y + 2, each - 4, 44)
            colour = button.paint_face(canvas, box, theme.RAISED)
            is_faint = count == "0" and not button.is_on
            canvas.text(
                count, box.middle[0], y + 18, 17, theme.FAINT if is_faint else colour, "bold", "middle"
            )
            label = colour if button.is_on else theme.MUTED
            canvas.text(button.label, box.middle[0], y + 36, 11, label, align="middle")
        return 51


@dataclass(frozen=True)
class ListItem(ButtonRow):
    """One wide button, with a line about it and a result."""

    text: str = ""
    result: str = ""

    def paint(self, canvas: Canvas, x: float, y: float, width: float) -> float:
        (button,), middle = self.buttons, y + 18
        canvas.text(
            button.label,
            x + 12,
            middle,
            13,
            button.paint_face(canvas, Rect(x, y + 2, width, 32), theme.RAISED),
            "bold",
        )
        canvas.text(self.text, x + 124, middle, 12, theme.MUTED)
        canvas.text(self.result, x + width - 12, middle, 12, theme.GOLD, align="right")
        return 36


@dataclass(frozen=True)
class Gallery(ButtonGrid):
    """Buttons with a picture over each label."""

    pictures: tuple[RowImage | None, ...] = ()

    def paint(self, canvas: Canvas, x: float, y: float, width: float) -> float:
        each, pitch = (width + 4) / self.columns, self.height + 4
        for index, (button, drawing) in enumerate(zip(self.buttons, self.pictures, strict=True)):
            line, column = divmod(index, self.columns)
            box = Rect(x + column * each, y + 3 + line * pitch, each - 4, self.height)
            colour, label = (
                button.paint_face(canvas, box, theme.RAISED),
                shortened(button.label, each - 10, 11.5),
            )
            if drawing is not None:
                canvas.picture(Rect(box.x + 5, box.y + 5, box.width - 10, box.height - 27), drawing.image)
            canvas.text(label, box.middle[0], box.y + box.height - 11, 11.5, colour, align="middle")
        return math.ceil(len(self.buttons) / self.columns) * pitch + 3
