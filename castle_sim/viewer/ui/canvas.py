"""Painting smooth shapes and text in points, at any number of pixels to the point."""

from functools import lru_cache
from typing import Literal, NamedTuple

from PIL import Image, ImageDraw, ImageOps

from castle_sim.viewer.ui import theme
from castle_sim.viewer.ui.fonts import FontFace, text_mask, text_width
from castle_sim.viewer.ui.icons import icon_mask
from castle_sim.viewer.ui.theme import Colour


class Rect(NamedTuple):
    """A rectangle, measured from the top left."""

    x: float
    y: float
    width: float
    height: float

    def holds(self, x: float, y: float) -> bool:
        return self.x <= x < self.x + self.width and self.y <= y < self.y + self.height

    @property
    def middle(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2


class Canvas:
    """Collects marks, and the boxes of controls, until the size of the whole is known."""

    def __init__(self, scale: float, hovered: int | None = None) -> None:
        self.scale, self._hovered = scale, hovered
        self.controls: list[Rect] = []
        self._marks: list[tuple[Colour | Image.Image, tuple[int, int], Image.Image]] = []

    def control(self, box: Rect) -> bool:
        """Note where the next control is. Returns whether the pointer is on it."""
        self.controls.append(box)
        return self._hovered == len(self.controls) - 1

    def box(self, box: Rect, colour: Colour, radius: float = 0) -> None:
        edges = box.x, box.y, box.x + box.width, box.y + box.height
        x, y, right, bottom = (round(edge * self.scale) for edge in edges)
        size = (max(right - x, 1), max(bottom - y, 1))
        self._marks.append((colour, (x, y), rounded_mask(size, round(radius * self.scale))))

    def dot(self, x: float, y: float, radius: float, colour: Colour) -> None:
        side = 2 * round(radius * self.scale)
        self._centred(x, y, colour, rounded_mask((side, side), side // 2))

    def icon(self, name: str, x: float, y: float, side: float, colour: Colour) -> None:
        self._centred(x, y, colour, icon_mask(name, round(side * self.scale)))

    def text(
        self,
        text: str,
        x: float,
        y: float,
        size: float = 13,
        colour: Colour = theme.PAPER,
        face: FontFace = "plain",
        align: Literal["left", "middle", "right"] = "left",
    ) -> None:
        """One line, centred on `y`."""
        left = x - text_width(text, size, face) * {"left": 0, "middle": 0.5, "right": 1}[align]
        mask = text_mask(text, size * self.scale, face)
        corner = round(left * self.scale), round(y * self.scale) - mask.height // 2
        self._marks.append((colour, corner, mask))

    def area(self, box: Rect, heights: tuple[float, ...], colour: Colour) -> None:
        """A chart of evenly spaced heights from 0 to 1, filled from the bottom of the box."""
        size = (round(box.width * self.scale), round(box.height * self.scale))
        self._centred(*box.middle, colour, _area_mask(size, heights))

    def picture(self, box: Rect, image: Image.Image) -> None:
        """As large as fits in the box, in its middle."""
        size = (round(box.width * self.scale), round(box.height * self.scale))
        fitted = ImageOps.contain(image, size, Image.Resampling.LANCZOS)
        self._centred(*box.middle, fitted, rounded_mask(fitted.size, round(8 * self.scale)))

    def finish(self, width: float, height: float, radius: float = 12) -> Image.Image:
        """The marks on a rounded panel, in RGBA."""
        size = (round(width * self.scale), round(height * self.scale))
        image = Image.new("RGB", size, theme.INK)
        for colour, corner, mask in self._marks:
            image.paste(colour, corner, mask)
        image.putalpha(rounded_mask(size, round(radius * self.scale), theme.PANEL_OPACITY))
        return image

    def _centred(self, x: float, y: float, colour: Colour | Image.Image, mask: Image.Image) -> None:
        corner = (round(x * self.scale - mask.width / 2), round(y * self.scale - mask.height / 2))
        self._marks.append((colour, corner, mask))


@lru_cache(maxsize=256)
def rounded_mask(size: tuple[int, int], radius: int, level: int = 255) -> Image.Image:
    mask = Image.new("L", size, level)
    if radius := min(radius, min(size) // 2):
        disc = Image.new("L", (8 * radius,) * 2)
        ImageDraw.Draw(disc).ellipse((0, 0, 8 * radius - 1, 8 * radius - 1), level)
        disc = disc.reduce(4)
        for right, low in ((0, 0), (0, 1), (1, 0), (1, 1)):
            quarter = disc.crop((right * radius, low * radius, (right + 1) * radius, (low + 1) * radius))
            mask.paste(quarter, (right * (size[0] - radius), low * (size[1] - radius)))
    return mask


@lru_cache(maxsize=8)
def _area_mask(size: tuple[int, int], heights: tuple[float, ...]) -> Image.Image:
    width, height = 3 * size[0], 3 * size[1]
    outline = [
        (width * index / max(len(heights) - 1, 1), height * (1 - h)) for index, h in enumerate(heights)
    ]
    mask = Image.new("L", (width, height))
    ImageDraw.Draw(mask).polygon([(0, height), *outline, (width, height)], 255)
    return mask.reduce(3)
