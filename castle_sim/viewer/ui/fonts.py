"""Typefaces: the best that the machine has, or else those that come with matplotlib."""

import importlib.util
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, TypeAlias

from PIL import Image, ImageDraw, ImageFont

Face: TypeAlias = Literal["plain", "bold", "title"]

_SYSTEM_FONTS: dict[Face, tuple[str, ...]] = {
    "plain": ("segoeui.ttf", "Lato-Regular.ttf", "LiberationSans-Regular.ttf", "Arial.ttf"),
    "bold": ("seguisb.ttf", "Lato-Bold.ttf", "LiberationSans-Bold.ttf", "Arial Bold.ttf"),
    "title": (),
}
# Each with the scale that makes it about as wide as the others.
_SPARE_FONTS: dict[Face, tuple[str, float]] = {
    "plain": ("DejaVuSans.ttf", 0.9),
    "bold": ("DejaVuSans-Bold.ttf", 0.85),
    "title": ("STIXGeneral.ttf", 1.0),
}
_MEASURING_SIZE = 400


@lru_cache(maxsize=4096)
def text_width(text: str, size: float, face: Face = "plain") -> float:
    """The same at any scale, so that a layout does not depend on the screen."""
    return _font(face, _MEASURING_SIZE).getlength(text) * size / _MEASURING_SIZE


@lru_cache(maxsize=1024)
def text_mask(text: str, size: float, face: Face) -> Image.Image:
    """One line, with the middle of its capitals half way up. Drawn large and reduced, to space it evenly."""
    font = _font(face, 3 * size)
    drawn, height = font.getlength(text), 2 * int(0.9 * size)
    mask = Image.new("L", (int(drawn) + 6, 3 * height))
    ImageDraw.Draw(mask).text((0, 3 * (height // 2 + round(0.35 * size))), text, 255, font, anchor="ls")
    width = round(text_width(text, size, face) * mask.width / drawn) if drawn else 1
    return mask.resize((max(width, 1), height), Image.Resampling.HAMMING)


def wrapped(text: str, width: float, size: float) -> list[str]:
    lines: list[str] = []
    for word in text.split():
        if lines and text_width(f"{lines[-1]} {word}", size) <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(shortened(word, width, size))
    return lines


def shortened(text: str, width: float, size: float, face: Face = "plain") -> str:
    """The text on one line, or as much of its end as fits."""
    text = "".join(letter if letter.isprintable() else "?" for letter in text[-200:])
    while len(text) > 2 and text_width(text, size, face) > width:
        text = "…" + text[2:]
    return text


@lru_cache(maxsize=64)
def _font(face: Face, size: float) -> ImageFont.FreeTypeFont:
    path, scale = _font_file(face)
    return ImageFont.truetype(path, size * scale, layout_engine=ImageFont.Layout.BASIC)


@cache
def _font_file(face: Face) -> tuple[str, float]:
    for name in _SYSTEM_FONTS[face]:
        try:
            return str(ImageFont.truetype(name).path), 1.0
        except OSError:
            continue
    matplotlib = importlib.util.find_spec("matplotlib")  # Found, not imported: that is slow.
    assert matplotlib is not None and matplotlib.origin is not None
    name, scale = _SPARE_FONTS[face]
    return str(Path(matplotlib.origin).parent / "mpl-data" / "fonts" / "ttf" / name), scale
