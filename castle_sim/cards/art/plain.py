"""Cards that are not the game's: a playing card, a plain one of the user's own, and a brass weight."""

import zlib
from functools import cache
from itertools import pairwise

import numpy as np
from PIL import Image

from castle_sim.arrays import Floats
from castle_sim.cards.art.canvas import CardCanvas, Colour, centred, rounded, shade, thin

DECK, RANKS = 52, ("A", *map(str, range(2, 11)), "J", "Q", "K")
WHITE, BLACK = (255, 254, 250), (28, 28, 34)
RED, BLUE = (186, 38, 46), (38, 72, 140)
BRASS = (200, 162, 72)
TINTS = ((176, 206, 226), (190, 218, 176), (240, 214, 150), (232, 184, 178), (204, 190, 224), (168, 214, 206))
LATTICE = 4.0


def paint_playing_card(canvas: CardCanvas, number: int) -> Image.Image:
    """Upright. The numbers from 0 run through a whole deck, in an order that looks shuffled."""
    rank, suit = divmod((number * 23 + 17) % DECK, 4)
    width, height, colour = canvas.width, canvas.height, RED if suit < 2 else BLACK
    canvas.fill(WHITE)
    size = min(width, height) / 9
    for x, y in _pips(rank + 1):
        _pip(canvas, x * width, y * height, size * (2.2 if rank == 0 else 1) * (-1 if y > 0.5 else 1), suit)
    if rank >= 10:
        canvas.frame(0.19 * width, 0.5, colour)
        canvas.text(width / 2, height / 2, RANKS[rank], 3 * size, colour)
    canvas.text(0.1 * width, 0.08 * height, RANKS[rank], 1.1 * size, colour)
    _pip(canvas, 0.1 * width, 0.17 * height, size / 2.2, suit)
    _pip(canvas, 0.9 * width, 0.91 * height, -size / 2.2, suit)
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


def _pips(rank: int) -> list[tuple[float, float]]:
    """Where they go, in shares of the card. A court card has one above its letter, and one below."""
    if rank > 10:
        return [(0.5, 0.27), (0.5, 0.73)]
    rows = np.linspace(0.2, 0.8, (0, 0, 0, 2, 2, 3, 3, 3, 4, 4)[rank - 1]).tolist()
    middles = {2: (0.2, 0.8), 3: (0.2, 0.5, 0.8), 7: (0.35,), 8: (0.35, 0.65), 10: (0.3, 0.7)}
    return [(x, y) for x in (0.31, 0.69) for y in rows] + [
        (0.5, y) for y in middles.get(rank, (0.5,) * (rank % 2))
    ]


def _pip(canvas: CardCanvas, x: float, y: float, size: float, suit: int) -> None:
    """With a negative size it is upside down."""
    for shape in _suit_outlines(suit):
        canvas.polygon(shape * size + (x, y), RED if suit < 2 else BLACK)


@cache
def _suit_outlines(suit: int) -> list[Floats]:
    """A diamond, a heart, a spade or a club."""
    angles = np.linspace(0, 2 * np.pi, 40)
    dip = 13 * np.cos(angles) - 5 * np.cos(2 * angles) - 2 * np.cos(3 * angles) - np.cos(4 * angles)
    heart = np.column_stack([0.85 * np.sin(angles) ** 3, -(dip + 2.5) / 16])
    tips = np.array([(0, -1.0), (0.75, 0), (0, 1.0), (-0.75, 0), (0, -1.0)])
    diamond = np.concatenate([rounded([one, 0.44 * (one + other), other]) for one, other in pairwise(tips)])
    stem, leaf = (
        np.array([(0, -0.1), (0.3, 1.0), (-0.3, 1.0)]),
        0.42 * np.column_stack([np.cos(angles), np.sin(angles)]),
    )
    leaves = [np.add(leaf, at) for at in ((0, -0.52), (-0.44, 0.2), (0.44, 0.2))]
    return ([diamond], [heart], [heart * (1, -0.9) - (0, 0.15), stem], [*leaves, stem])[suit]
