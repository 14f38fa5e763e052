"""The Gamen: a folding screen in gold leaf, painted with a mountain, waves and a pine."""

import math

import numpy as np
from PIL import Image

from castle_sim.cards.art import motifs
from castle_sim.cards.art.canvas import CardCanvas, Colour, mirrored, rounded, shade, spaced, thin
from castle_sim.cards.art.motifs import GOLD, INDIGO, INK, PINE, PLASTER, TIMBER, VERMILION

PANELS = 6
# The pine, with heights measured down from the card's foot: each limb's path and widths, and each
# cushion of needles as its middle and half its width.
_LIMBS = (
    ([(17, -9), (21, -23), (11, -36), (17, -49), (29, -56), (24, -73)], (8.5, 6, 5, 3.8, 1.6)),
    ([(16, -33), (27, -39), (35, -32), (49, -35)], (3.2, 2.2, 1)),
    ([(24, -53), (36, -50), (43, -57), (53, -55)], (2.8, 1.8, 0.8)),
    ([(17, -47), (13, -53), (10, -55)], (2.4, 1)),
    ([(27, -60), (34, -64), (40, -68)], (1.8, 0.8)),
)
_CUSHIONS = (
    (24, -72, 11),
    (40, -68, 8),
    (14, -65, 7),
    (53, -56, 8),
    (39, -56, 6.5),
    (11, -54, 7),
    (29, -38.5, 6),
    (48, -36, 9),
)
_CRAGS = (  # Behind the trunk, and in front of it.
    ([(0, 0), (0, -25), (8, -24), (13, -17), (27, -19), (34, -11), (36, 0)], (66, 112, 84)),
    ([(3, 0), (10, -10), (24, -13), (31, -9), (40, -11), (47, 0)], (88, 132, 88)),
)


def paint_screen(canvas: CardCanvas) -> Image.Image:
    width, foot = canvas.width, canvas.height
    motifs.gold_leaf(canvas, (0, 0, width, foot), 9.5)
    canvas.disc(width - 23, foot - 66, 10, VERMILION)
    _mountain(canvas, width - 42, foot - 66)
    for left, right, height in ((-36, 4, 57), (-84, -48, 39), (-34, 4, 36), (-70, -16, 31)):
        _mist(canvas, width + left, width + right, foot - height)
    _waves(canvas, foot - 21)
    _rock(canvas, *_CRAGS[0])
    _pine(canvas)
    _rock(canvas, *_CRAGS[1])
    for x, height, size in ((-62, 75, 2.6), (-55, 71, 2.1), (-51, 77, 1.7)):
        _bird(canvas, width + x, foot - height, size)
    _mount(canvas)
    return canvas.finish()


def _mountain(canvas: CardCanvas, x: float, top: float) -> None:
    flank = rounded([(4.5, 0), (11, 14), (26, 32), (52, 50)])
    outline = mirrored(np.vstack([(0, 0.7), (2, 0), flank]) + np.array([0, top]), x)
    canvas.polygon(outline, (58, 92, 134))
    canvas.polygon(np.vstack([(x + 2, top), flank + np.array([x, top]), (x + 14, top + 50)]), (44, 74, 118))
    cap = flank[flank[:, 1] < 15]
    hem = np.linspace(cap[-1, 0], -cap[-1, 0], 13)[1:-1]
    tongues = np.column_stack([hem * 0.92, np.resize([11, 18.5, 12.5, 21, 12, 17], len(hem))])
    snow = np.vstack([cap[::-1] * (-1, 1), (-2, 0), (0, 0.7), (2, 0), cap, tongues]) + np.array([x, top])
    canvas.polygon(snow, (252, 250, 244))
    canvas.polygon(np.vstack([(2, 0), cap, tongues[:3]]) + np.array([x, top]), (214, 222, 232))


def _mist(canvas: CardCanvas, left: float, right: float, y: float) -> None:
    """Two long bands of gold cloud, one stepped under the other."""
    bands = ((left, y - 2, right - 8, y + 2), (left + 9, y + 1.4, right, y + 5.2))
    for grow, colour in ((0.3, shade(GOLD, -0.2)), (0, shade(GOLD, 0.42))):
        for x0, y0, x1, y1 in bands:
            canvas.box((x0 - grow, y0 - grow, x1 + grow, y1 + grow), colour, radius=1.9 + grow)
    for across, down in canvas.random.random((40, 2)).tolist():
        canvas.disc(left + 10 + across * (right - left - 20), y - 1.2 + down * 5.6, 0.16, shade(GOLD, -0.1))


def _waves(canvas: CardCanvas, top: float) -> None:
    """Seigaiha: rows of ringed fans, each overlapping the row behind."""
    radius = 5.6
    for row, y in enumerate(spaced(top, canvas.height, radius / 2)):
        for x in np.arange(row % 2 * radius, canvas.width + radius, 2 * radius).tolist():
            water = canvas.vary(shade(INDIGO, 0.2 - 0.04 * row), 0.05)
            for ring in (1.0, 0.74, 0.48, 0.22):
                canvas.disc(x, y + 2, radius * ring, PLASTER if ring == 1 else shade(water, 0.5))
                canvas.disc(x, y + 2, radius * ring - 0.36, water)


def _rock(canvas: CardCanvas, corners: list[tuple[int, int]], colour: Colour) -> None:
    outline = rounded(corners, cut=0.12, times=2) + np.array([0, canvas.height - 2])
    canvas.polygon(outline, colour)
    canvas.polygon(outline + np.array([-1.5, 3.5]), shade(colour, -0.25))
    canvas.line(outline, 0.45, shade(GOLD, 0.1))


def _pine(canvas: CardCanvas) -> None:
    limbs = [(rounded(path) + np.array([0, canvas.height]), widths) for path, widths in _LIMBS]
    for path, widths in limbs:
        canvas.brush(path, widths, shade(TIMBER, -0.4))
    for path, widths in limbs:
        canvas.brush(path - (0.3, 0.25), [0.62 * width for width in widths], shade(TIMBER, 0.12))
    for x, y in limbs[0][0][2:-8] + canvas.random.uniform(-1.3, 1.3, limbs[0][0][2:-8].shape):
        canvas.line([(x - 0.7, y), (x, y + 0.4), (x + 0.7, y)], 0.25, shade(TIMBER, -0.4))
    for x, y, reach in _CUSHIONS:
        _needles(canvas, x, canvas.height + y, reach)


def _needles(canvas: CardCanvas, x: float, y: float, reach: float) -> None:
    """A cushion of fan-shaped tufts."""
    angles = np.linspace(0, math.pi, 9)
    fan = np.column_stack([np.cos(angles), -np.sin(angles)])
    for rise, part, light in ((3.6, 0.35, 0.14), (1.8, 0.7, 0.04), (0, 1.0, -0.14)):
        for across in spaced(-part * (reach - 2), part * (reach - 2), 3.4):
            root = np.array([x + across, y - rise + canvas.random.uniform(-0.4, 0.4)])
            canvas.polygon(
                np.vstack([root + fan * 3.2, root + np.array([0, 1.1])]), shade(PINE, light - 0.12)
            )
            for tip in root + fan[1:-1] * 2.9:
                canvas.line([root, tip], 0.17, shade((104, 156, 96), light))


def _bird(canvas: CardCanvas, x: float, y: float, size: float) -> None:
    for wing in ([(0, 0), (-0.5, -0.7), (-1.3, -0.4)], [(0, 0), (0.4, -0.9), (1.2, -0.9)]):
        canvas.brush(rounded(wing) * size + (x, y), (0.5, 0.45, 0.1), INK)


def _mount(canvas: CardCanvas) -> None:
    """The folds between the panels, a border of brocade, and a lacquered frame."""
    for panel in range(1, PANELS):
        x = canvas.width * panel / PANELS
        for reach in (0.2, 1, 2.2, 4):
            canvas.box((x, 0, x + reach, canvas.height), thin(INK, 0.2 if reach < 1 else 0.025))
    canvas.frame(0, 4.3, shade(GOLD, 0.35))
    canvas.frame(0, 3.9, (112, 36, 38))
    for x in spaced(2.8, canvas.width - 2.8, 3):
        for y in (2.8, canvas.height - 2.8):
            canvas.disc(x, y, 0.42, GOLD)
    for y in spaced(2.8, canvas.height - 2.8, 3):
        for x in (2.8, canvas.width - 2.8):
            canvas.disc(x, y, 0.42, GOLD)
    canvas.frame(0, 1.7, INK)
