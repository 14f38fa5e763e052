"""Placing painted widgets in the window, and finding the control under the pointer. All in pixels."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from PIL import Image

from castle_sim.viewer.ui.canvas import Canvas, Rect
from castle_sim.viewer.ui.controls import Control
from castle_sim.viewer.ui.panels import Panel, Toolbar, Widget

GAP = 12  # Points between panels, and round the window's edge.
_VEIL = Image.new("RGBA", (1, 1), (12, 12, 18, 150))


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
    """The sprites of one frame, from the bottom up. `scale` is pixels to the point."""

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
            spot = PlacedControl(
                control,
                Rect(left + box.x * scale, top + box.y * scale, box.width * scale, box.height * scale),
            )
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
