"""A supersampled drawing surface. Lengths are about millimetres, from the top left corner."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageChops, ImageDraw, ImageFont

from castle_sim.arrays import Floats

Colour: TypeAlias = tuple[int, ...]  # Red, green, blue, and perhaps opacity, each 0 to 255.
Bounds: TypeAlias = tuple[float, float, float, float]  # Left, top, right, bottom.

SMOOTH_PIXELS = 1000  # Pictures up to this size are drawn three times too large, and others twice.


class CardCanvas:
    """An image of `pixels`, measured in a unit that makes it at least `least` wide and high."""

    def __init__(self, pixels: tuple[int, int], least: tuple[float, float]) -> None:
        self._oversize = 3 if max(pixels) <= SMOOTH_PIXELS else 2
        self._image = Image.new("RGB", (pixels[0] * self._oversize, pixels[1] * self._oversize))
        self._covering, self._blending = (ImageDraw.Draw(self._image, mode) for mode in ("RGB", "RGBA"))
        self._scale = min(self._image.width / least[0], self._image.height / least[1])
        self.width, self.height = self._image.width / self._scale, self._image.height / self._scale
        self.random = np.random.default_rng(1609)

    def fill(self, colour: Colour) -> None:
        self.box((0, 0, self.width, self.height), colour)

    def box(self, box: Bounds, colour: Colour, radius: float = 0.0) -> None:
        left, top, right, bottom = (round(side * self._scale) for side in box)
        if right <= left or bottom <= top:
            return
        corners = (left, top, right - 1, bottom - 1)
        if radius:
            self._pen(colour).rounded_rectangle(corners, int(radius * self._scale), colour)
        else:
            self._pen(colour).rectangle(corners, colour)

    def frame(self, inset: float, width: float, colour: Colour) -> None:
        """A border that follows the edge of the picture."""
        right, bottom, inner = self.width - inset, self.height - inset, inset + width
        self.box((inset, inset, right, inner), colour)
        self.box((inset, bottom - width, right, bottom), colour)
        self.box((inset, inner, inner, bottom - width), colour)
        self.box((right - width, inner, right, bottom - width), colour)

    def fade(self, box: Bounds, colour: Colour, above: float, below: float) -> None:
        """A wash whose opacity, from 0 to 1, changes from the top of the box to the bottom."""
        left, top, right, bottom = box
        steps = 16
        for step in range(steps):
            y0, y1 = (top + (bottom - top) * end / steps for end in (step, step + 1))
            self.box((left, y0, right, y1), thin(colour, above + (below - above) * (step + 0.5) / steps))

    def disc(self, x: float, y: float, radius: float, colour: Colour) -> None:
        self._pen(colour).ellipse(self._square(x, y, radius), colour)

    def ring(self, x: float, y: float, radius: float, width: float, colour: Colour) -> None:
        self._pen(colour).ellipse(self._square(x, y, radius), outline=colour, width=self._pixels(width))

    def polygon(self, points: ArrayLike, colour: Colour) -> None:
        self._pen(colour).polygon(self._flat(points), colour)

    def line(self, points: ArrayLike, width: float, colour: Colour) -> None:
        self._pen(colour).line(self._flat(points), colour, self._pixels(width), joint="curve")

    def brush(self, points: ArrayLike, widths: Sequence[float], colour: Colour) -> None:
        """A stroke with round ends, whose width passes through `widths` along its length."""
        path = np.asarray(points, float)
        half = np.interp(np.linspace(0, 1, len(path)), np.linspace(0, 1, len(widths)), widths) / 2
        along = np.gradient(path, axis=0)
        across = along[:, ::-1] * (1, -1) * (half / np.hypot(*along.T))[:, None]
        self.polygon(np.concatenate([path + across, (path - across)[::-1]]), colour)
        for end in (0, -1):
            self.disc(path[end, 0], path[end, 1], half[end], colour)

    def text(self, x: float, y: float, text: str, size: float, colour: Colour) -> None:
        """Bold text, centred on a point."""
        font, weight = _font(self._pixels(size)), round(size * self._scale / 36)
        left, top, right, bottom = self._pen(colour).textbbox((0, 0), text, font)
        corner = (x * self._scale - (left + right) / 2, y * self._scale - (top + bottom) / 2)
        self._pen(colour).text(corner, text, colour, font, stroke_width=weight)

    def vary(self, colour: Colour, amount: float) -> Colour:
        """The colour, lighter or darker by chance."""
        return shade(colour, self.random.uniform(-amount, amount))

    def finish(self) -> Image.Image:
        """The picture at its true size, with the grain of paper."""
        image = self._image.reduce(self._oversize)
        grain = Image.fromarray(self.random.integers(0, 7, (image.height, image.width), np.uint8))
        return ImageChops.add(image, grain.convert("RGB"), offset=-3)

    def _pen(self, colour: Colour) -> ImageDraw.ImageDraw:
        """Blending is slow, even with nothing to show through."""
        return self._blending if colour[3:] else self._covering

    def _pixels(self, length: float) -> int:
        return max(1, round(length * self._scale))

    def _flat(self, points: ArrayLike) -> list[float]:
        return (np.asarray(points, float).ravel() * self._scale).tolist()

    def _square(self, x: float, y: float, radius: float) -> list[float]:
        return [side * self._scale for side in (x - radius, y - radius, x + radius, y + radius)]


def shade(colour: Colour, amount: float) -> Colour:
    """Towards white for an amount over 0, and towards black for one under."""
    goal = 255 if amount > 0 else 0
    return tuple(round(part + (goal - part) * abs(amount)) for part in colour[:3])


def thin(colour: Colour, opacity: float) -> Colour:
    return (*colour[:3], round(255 * opacity))


def rounded(points: ArrayLike, closed: bool = False, cut: float = 0.25, times: int = 3) -> Floats:
    """A smooth curve, made by cutting the corners off a path again and again."""
    path = np.asarray(points, float)
    for _ in range(times):
        starts, ends = (path, np.concatenate([path[1:], path[:1]])) if closed else (path[:-1], path[1:])
        step = (ends - starts) * cut
        inner = np.concatenate([starts + step, ends - step], axis=1).reshape(-1, 2)
        path = inner if closed else np.concatenate([path[:1], inner, path[-1:]])
        cut = 0.25
    return path


def mirrored(half: ArrayLike, x: float) -> Floats:
    """A shape that is symmetrical about `x`, from its right half given as offsets from that line."""
    right = np.asarray(half, float)
    return np.concatenate([right[::-1] * (-1, 1), right]) + np.array([x, 0])


def spaced(start: float, end: float, pitch: float) -> list[float]:
    """Even steps from `start` to `end`, both included, about `pitch` apart."""
    return np.linspace(start, end, max(1, round(abs(end - start) / pitch)) + 1).tolist()


def centred(middle: float, reach: float, pitch: float) -> list[float]:
    """Steps of exactly `pitch` that go at least `reach` to each side of `middle`."""
    count = math.ceil(reach / pitch)
    return [middle + pitch * step for step in range(-count, count + 1)]


@lru_cache(maxsize=8)
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)
