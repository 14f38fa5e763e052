"""Cards that are not the game's: a playing card, a plain one of the user's own, and a brass weight."""

import zlib
from itertools import pairwise

import numpy as np
from PIL import Image

from castle_sim.cards.art.canvas import CardCanvas, Colour, centred, rounded, shade, thin

WHITE = (246, 244, 238)
RED, BLUE = (186, 38, 46), (38, 72, 140)
BRASS = (200, 162, 72)
TINTS = ((176, 206, 226), (190, 218, 176), (240, 214, 150), (232, 184, 178), (204, 190, 224), (168, 214, 206))
LATTICE = 4.0


def paint_playing_card(canvas: CardCanvas, colour: Colour) -> Image.Image:
    """Upright: five diamonds."""
    width, height = canvas.width, canvas.height
    canvas.fill(WHITE)
    size = min(width, height) / 8
    for x, y in ((0.31, 0.22), (0.69, 0.22), (0.5, 0.5), (0.31, 0.78), (0.69, 0.78)):
        _diamond(canvas, x * width, y * height, size, colour)
    for x, y in ((0.09, 0.075), (0.91, 0.925)):
        _diamond(canvas, x * width, y * height, size / 2.2, colour)
    return canvas.finish()


def paint_playing_back(canvas: CardCanvas, colour: Colour) -> Image.Image:
    """A lattice inside a white border."""
    x, y = canvas.width / 2, canvas.height / 2
    canvas.fill(colour)
    for across in centred(x, x + y, LATTICE):
        for slope in (-1, 1):
            canvas.line([(across - slope * y, 0), (across + slope * y, 2 * y)], 0.35, thin(WHITE, 0.6))
    canvas.frame(0, 3.6, WHITE)
    canvas.frame(3.6, 0.7, colour)
    return canvas.finish()


def paint_own_card(canvas: CardCanvas, name: str, back: bool) -> Image.Image:
    """A tint that its name chooses, so that two kinds can be told apart. The face bears the name."""
    tint = TINTS[zlib.crc32(name.encode()) % len(TINTS)]
    canvas.fill(shade(tint, 0.55) if back else tint)
    least = min(canvas.width, canvas.height)
    canvas.frame(least / 20, least / 120, shade(tint, -0.3))
    if not back:
        size = min(least / 6, 1.2 * canvas.width / len(name))
        canvas.text(canvas.width / 2, canvas.height / 2, name.replace("_", " "), size, shade(tint, -0.5))
    return canvas.finish()


def paint_weight(canvas: CardCanvas, mass: str, back: bool) -> Image.Image:
    """Brass, struck with a rim and its mass."""
    middle, dark = canvas.width / 2, shade(BRASS, -0.5)
    canvas.fill(BRASS)
    canvas.disc(middle, middle, 0.9 * middle, shade(BRASS, 0.22))
    canvas.ring(middle, middle, 0.9 * middle, 0.06 * middle, dark)
    if not back:
        canvas.text(middle, middle, mass, min(0.7, 2.6 / len(mass)) * middle, dark)
    return canvas.finish()


def _diamond(canvas: CardCanvas, x: float, y: float, size: float, colour: Colour) -> None:
    """With sides that curve inward."""
    tips = np.array([(0, -1.0), (0.75, 0), (0, 1.0), (-0.75, 0), (0, -1.0)])
    sides = [rounded([one, 0.44 * (one + other), other]) for one, other in pairwise(tips)]
    canvas.polygon(np.concatenate(sides) * size + (x, y), colour)
