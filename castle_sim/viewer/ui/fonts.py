"""Typefaces: the best that the machine has, or else those that come with matplotlib."""

import unicodedata
from functools import cache, lru_cache
from typing import Literal, TypeAlias

from PIL import Image, ImageDraw, ImageFont

from castle_sim.typefaces import JAPANESE, japanese_font, matplotlib_font

FontFace: TypeAlias = Literal["plain", "bold", "title"]

_SYSTEM_FONTS: dict[FontFace, tuple[str, ...]] = {
    "plain": ("segoeui.ttf", "Lato-Regular.ttf", "LiberationSans-Regular.ttf", "Arial.ttf"),
    "bold": ("seguisb.ttf", "Lato-Bold.ttf", "LiberationSans-Bold.ttf", "Arial Bold.ttf"),
    "title": (),
}
# Each with the scale that makes it about as wide as the others.
_FALLBACK_FONTS: dict[FontFace, tuple[str, float]] = {
    "plain": ("DejaVuSans.ttf", 0.9),
    "bold": ("DejaVuSans-Bold.ttf", 0.85),
    "title": ("STIXGeneral.ttf", 1.0),
}
_JAPANESE_SCALE = 0.92
_MEASURING_SIZE = 400


@lru_cache(maxsize=4096)
def text_width(text: str, size: float, face: FontFace = "plain") -> float:
    """The same at any scale, so that a layout does not depend on the screen."""
    return _length(_runs(text, face, _MEASURING_SIZE)) * size / _MEASURING_SIZE


@lru_cache(maxsize=1024)
def text_mask(text: str, size: float, face: FontFace) -> Image.Image:
    """One line, with the middle of its capitals half way up. Drawn large and reduced, to space it evenly."""
    runs = _runs(text, face, 3 * size)
    drawn, height = _length(runs), 2 * int(0.9 * size)
    mask = Image.new("L", (int(drawn) + 6, 3 * height))
    for index, (run, font) in enumerate(runs):
        corner = _length(runs[:index]), 3 * (height // 2 + round(0.35 * size))
        ImageDraw.Draw(mask).text(corner, run, 255, font, anchor="ls")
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


def shortened(text: str, width: float, size: float, face: FontFace = "plain") -> str:
    """The text on one line, or as much of its end as fits."""
    text = "".join(letter if letter.isprintable() else "?" for letter in text[-200:].replace("\u3000", " "))
    while len(text) > 2 and text_width(text, size, face) > width:
        text = "…" + text[2:]
    return text


def _runs(text: str, face: FontFace, size: float) -> list[tuple[str, ImageFont.FreeTypeFont]]:
    """The text in pieces, each with a font that has its letters. macOS spells ガ as two in a file's name."""
    files = _font_file(face), (str(japanese_font()), _JAPANESE_SCALE)
    pieces = JAPANESE.split(unicodedata.normalize("NFC", text))
    return [(piece, _font(*files[index % 2], size)) for index, piece in enumerate(pieces) if piece]


def _length(runs: list[tuple[str, ImageFont.FreeTypeFont]]) -> float:
    return sum(font.getlength(run) for run, font in runs)


@lru_cache(maxsize=64)
def _font(path: str, scale: float, size: float) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size * scale, layout_engine=ImageFont.Layout.BASIC)


@cache
def _font_file(face: FontFace) -> tuple[str, float]:
    for name in _SYSTEM_FONTS[face]:
        try:
            return str(ImageFont.truetype(name).path), 1.0
        except OSError:
            continue
    name, scale = _FALLBACK_FONTS[face]
    return str(matplotlib_font(name)), scale
