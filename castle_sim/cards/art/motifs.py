"""The colours and ornaments that several cards share."""

import math

import numpy as np

from castle_sim.cards.art.canvas import Bounds, CardCanvas, Colour, rounded, shade, spaced, thin

INK = (28, 25, 27)
PLASTER = (244, 239, 226)
GOLD = (222, 176, 78)
VERMILION = (208, 62, 36)
INDIGO = (32, 60, 108)
PINE = (42, 92, 62)
TIMBER = (74, 52, 40)
SLATE = (86, 99, 118)
VERDIGRIS = (78, 142, 126)

# The outline of a level stroke from x = -1 to 1: the brush lands on its tip, thins, and is pressed down.
_LEVEL = np.array(
    [
        (-1.08, -0.7),
        (-0.75, -0.35),
        (0.2, -0.75),
        (0.8, -1.35),
        (1.08, 0.1),
        (0.95, 0.7),
        (0.3, 0.2),
        (-0.8, 1.0),
    ]
)
# The level strokes of 一, 二 and 三: each one's height, half length and weight.
_BARS: dict[int, list[tuple[float, float, float]]] = {
    1: [(0, 0.95, 0.22)],
    2: [(-0.44, 0.58, 0.17), (0.42, 0.92, 0.18)],
    3: [(-0.62, 0.58, 0.15), (-0.04, 0.47, 0.14), (0.56, 0.88, 0.16)],
}
# The strokes of 四: a path in a square from -1 to 1, and the widths along it.
_FOUR: tuple[tuple[list[tuple[float, float]], tuple[float, ...]], ...] = (
    ([(-0.78, -0.58), (-0.7, 0), (-0.66, 0.66)], (0.16, 0.21, 0.18, 0.11)),
    ([(-0.72, -0.5), (0, -0.55), (0.74, -0.58)], (0.13, 0.14, 0.19)),
    ([(0.75, -0.57), (0.73, 0), (0.63, 0.68)], (0.25, 0.2, 0.22, 0.12)),
    ([(-0.2, -0.5), (-0.2, -0.05), (-0.5, 0.22)], (0.18, 0.16, 0.04)),
    ([(0.18, -0.52), (0.15, 0.05), (0.22, 0.15), (0.5, 0.12)], (0.17, 0.15, 0.14)),
    ([(-0.66, 0.5), (0, 0.46), (0.64, 0.47)], (0.13, 0.13, 0.15)),
)


def gold_leaf(canvas: CardCanvas, box: Bounds, leaf: float) -> None:
    """Squares of gold, each a little unlike the next, and darker where they overlap."""
    left, top, right, bottom = box
    canvas.box(box, shade(GOLD, -0.07))
    for y in np.arange(top, bottom, leaf).tolist():
        for x in np.arange(left - canvas.random.uniform(0, leaf), right, leaf).tolist():
            square = (max(x, left), y, min(x + leaf - 0.18, right), min(y + leaf - 0.18, bottom))
            canvas.box(square, shade(GOLD, canvas.random.uniform(-0.03, 0.14)))


def blossom(canvas: CardCanvas, x: float, y: float, radius: float, colour: Colour, ground: Colour) -> None:
    """A plum-blossom crest."""
    for petal in range(5):
        angle = 2 * math.pi * petal / 5
        at = (x + 0.62 * radius * math.sin(angle), y - 0.62 * radius * math.cos(angle))
        canvas.disc(*at, 0.35 * radius, colour)
    canvas.disc(x, y, 0.3 * radius, ground)
    canvas.disc(x, y, 0.19 * radius, colour)


def medallion(canvas: CardCanvas, x: float, y: float, radius: float, colour: Colour) -> None:
    """A lacquered disc with a gilt rim."""
    canvas.disc(x + 0.2, y + 0.6, radius + 0.3, thin(INK, 0.3))
    canvas.disc(x, y, radius, shade(GOLD, -0.35))
    canvas.disc(x, y, radius - 0.2, shade(GOLD, 0.15))
    canvas.disc(x, y, radius * 0.94 - 0.35, colour)


def kanji(canvas: CardCanvas, x: float, y: float, reach: float, value: int, colour: Colour) -> None:
    """一, 二, 三 or 四, as if written with a brush."""
    for height, half_length, weight in _BARS.get(value, ()):
        outline = rounded(_LEVEL, closed=True, cut=0.16) * (half_length, weight) + (0, height)
        canvas.polygon(outline * reach + (x, y), colour)
    for path, widths in _FOUR if value == 4 else ():
        canvas.brush(rounded(path) * reach + (x, y), [width * reach for width in widths], colour)


def eaves(canvas: CardCanvas, bottom: float, tile: Colour, trim: Colour) -> None:
    """A tiled roof across the top of a wall, with its rafters and its shadow."""
    width, edge = canvas.width, bottom - 2.6
    canvas.fade((0, bottom, width, bottom + 7), INK, 0.38, 0)
    canvas.box((0, edge, width, bottom), shade(TIMBER, -0.5))
    canvas.box((0, 0, width, edge), shade(tile, -0.22))
    for y in spaced(2.5, edge, 1.7):
        canvas.box((0, y - 0.3, width, y), shade(tile, -0.5))
    for x in spaced(0, width, 2.2):
        canvas.box((x - 0.5, bottom - 1.4, x + 0.5, bottom - 0.2), trim)
    for x in spaced(0, width, 4.4):
        canvas.box((x - 1.05, 0, x + 1.45, edge), shade(tile, -0.5))
        canvas.box((x - 1.05, 0, x + 1.05, edge), canvas.vary(tile, 0.05))
        canvas.box((x - 0.65, 0, x - 0.1, edge), shade(tile, 0.3))
        canvas.disc(x, edge - 0.2, 1.35, shade(tile, -0.55))
        canvas.disc(x, edge - 0.3, 1.15, shade(tile, 0.3))
        canvas.disc(x, edge - 0.3, 0.65, shade(tile, -0.3))
    canvas.fade((0, 2.2, width, 5), INK, 0.45, 0)
    canvas.box((0, 0, width, 2.2), shade(tile, -0.15))
    canvas.box((0, 1.5, width, 1.9), trim)
