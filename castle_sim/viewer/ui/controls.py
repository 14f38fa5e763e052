"""The things that can be clicked. Equal controls look the same, whatever they do."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeAlias

from castle_sim.viewer.ui import theme
from castle_sim.viewer.ui.canvas import Canvas, Rect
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
