"""What panels are made of: buttons, sliders and other rows. Equal ones look the same, whatever they do.

A row paints itself at a place, and returns its height.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol, TypeAlias

import numpy as np
from PIL import Image

from castle_sim.viewer.ui import theme
from castle_sim.viewer.ui.canvas import Canvas, Rect
from castle_sim.viewer.ui.fonts import shortened, text_width, wrapped
from castle_sim.viewer.ui.theme import Colour


@dataclass(frozen=True)
class Button:
    """A command. Its `key`, such as "r", "space" or "ctrl+z", works too, and is listed in the help."""

    label: str
    action: Callable[[], object] = field(compare=False)
    icon: str = ""
    key: str = ""
    tip: str = ""  # What it does: shown under the pointer, and in the help.
    is_on: bool = False
    is_enabled: bool = True

    def paint_face(self, canvas: Canvas, box: Rect, rest: Colour | None = None) -> Colour:
        """Paint its background, and return the colour for what goes on it."""
        is_hovered = canvas.control(box) and self.is_enabled
        if fill := theme.GOLD if self.is_on else theme.HOVERED if is_hovered else rest:
            canvas.box(box, fill, radius=8 if box.height > 30 else 6)
        return theme.INK if self.is_on else theme.PAPER if self.is_enabled else theme.FAINT


@dataclass(frozen=True)
class Slider:
    """A row that sets a number between `low` and `high`, in multiples of `step`."""

    label: str
    text: str
    value: float
    low: float
    high: float
    step: float
    action: Callable[[float], object] = field(compare=False)
    tip: str = ""

    def paint(self, canvas: Canvas, x: float, y: float, width: float) -> float:
        canvas.text(self.label, x, y + 10, colour=theme.MUTED)
        canvas.text(self.text, x + width, y + 10, align="right")
        is_hovered = canvas.control(Rect(x, y + 16, width, 22))
        filled = width * self.share
        canvas.box(Rect(x, y + 26, width, 4), theme.HOVERED, 2)
        canvas.box(Rect(x, y + 26, filled, 4), theme.GOLD, 2)
        canvas.dot(x + filled, y + 28, 7 if is_hovered else 6, theme.PAPER)
        return 39

    @property
    def share(self) -> float:
        return min(max((self.value - self.low) / ((self.high - self.low) or 1.0), 0.0), 1.0)

    def slide_to(self, share: float) -> None:
        value = round((self.low + share * (self.high - self.low)) / self.step) * self.step
        self.action(min(max(value, self.low), self.high))


@dataclass(frozen=True)
class Scrubber(Slider):
    """A timeline: a slider over a chart, with marks at shares of its length."""

    chart: tuple[float, ...] = ()
    marks: tuple[tuple[float, Colour], ...] = ()

    def paint(self, canvas: Canvas, x: float, y: float, width: float) -> float:
        track = Rect(x, y, width - 108, 30)
        canvas.control(track)
        canvas.area(track._replace(height=26), self.chart, theme.FAINT)
        canvas.box(Rect(x, y + 26, track.width, 3), theme.HOVERED, 1)
        canvas.box(Rect(x, y + 26, track.width * self.share, 3), theme.GOLD, 1)
        for share, colour in self.marks:
            canvas.box(Rect(x + track.width * share - 1, y + 2, 2, 27), colour, 1)
        canvas.box(Rect(x + track.width * self.share - 1, y, 2, 27), theme.PAPER, 1)
        canvas.dot(x + track.width * self.share, y + 27.5, 6, theme.PAPER)
        canvas.text(self.text, x + width, y + 17, align="right")
        return 32


Control: TypeAlias = Button | Slider


def key_name(key: str) -> str:
    """A key as it is printed: "ctrl+z" is "Ctrl+Z"."""
    names = {"escape": "Esc", "left": "←", "right": "→"}
    return "+".join(names.get(part, part.capitalize()) for part in key.split("+"))


def slider(
    owner: object, name: str, label: str, text: str, low: float, high: float, step: float, tip: str = ""
) -> Slider:
    """One that sets an attribute. `text` is the format of its value."""
    value = getattr(owner, name)
    return Slider(label, text.format(value), value, low, high, step, partial(setattr, owner, name), tip)


def toggle(owner: object, flag: str, label: str, icon: str = "", key: str = "", tip: str = "") -> Button:
    """A button that turns an attribute on and off."""
    is_on = getattr(owner, flag)
    return Button(label, partial(setattr, owner, flag, not is_on), icon, key, tip, is_on)


def option(owner: object, name: str, value: object, label: str, tip: str = "") -> Button:
    """One of several buttons that each give an attribute a value."""
    return Button(label, partial(setattr, owner, name, value), tip=tip, is_on=getattr(owner, name) == value)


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
            colour = button.paint_face(canvas, box, theme.RAISED)
            canvas.text(button.label, *box.middle, size, colour, align="middle")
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
            self.paint_label(canvas, index, box, button.paint_face(canvas, box, theme.RAISED))
        return math.ceil(len(self.buttons) / self.columns) * pitch + 3

    def paint_label(self, canvas: Canvas, index: int, box: Rect, colour: Colour) -> None:
        label = shortened(self.buttons[index].label, box.width - 12, 12.5)
        canvas.text(label, *box.middle, 12.5, colour, align="middle")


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
        colours = load_colours(np.linspace(0, 1, steps)).astype(int).tolist()
        for step, (red, green, blue) in enumerate(colours):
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
    return np.column_stack([np.interp(shares, stops, part) for part in np.transpose(theme.LOAD_COLOURS)])


@dataclass(frozen=True)
class Stacks(ButtonRow):
    """A button for each stack of cards, with how many it holds."""

    counts: tuple[str, ...] = ()

    def paint(self, canvas: Canvas, x: float, y: float, width: float) -> float:
        each = (width + 4) / len(self.buttons)
        for index, (button, count) in enumerate(zip(self.buttons, self.counts, strict=True)):
            box = Rect(x + index * each, y + 2, each - 4, 44)
            colour = button.paint_face(canvas, box, theme.RAISED)
            figure = theme.FAINT if count == "0" and not button.is_on else colour
            canvas.text(count, box.middle[0], y + 18, 17, figure, "bold", "middle")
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
        colour = button.paint_face(canvas, Rect(x, y + 2, width, 32), theme.RAISED)
        canvas.text(button.label, x + 12, middle, 13, colour, "bold")
        canvas.text(self.text, x + 124, middle, 12, theme.MUTED)
        canvas.text(self.result, x + width - 12, middle, 12, theme.GOLD, align="right")
        return 36


@dataclass(frozen=True)
class Gallery(ButtonGrid):
    """Buttons with a picture over each label."""

    pictures: tuple[RowImage | None, ...] = ()

    def paint_label(self, canvas: Canvas, index: int, box: Rect, colour: Colour) -> None:
        if (drawing := self.pictures[index]) is not None:
            canvas.picture(Rect(box.x + 5, box.y + 5, box.width - 10, box.height - 27), drawing.image)
        label = shortened(self.buttons[index].label, box.width - 6, 11.5)
        canvas.text(label, box.middle[0], box.y + box.height - 11, 11.5, colour, align="middle")
