"""The Yanegae: a hipped roof seen from above, with its Simegu picked out in vermilion."""

from itertools import pairwise

import numpy as np
from PIL import Image

from castle_sim.arrays import Floats
from castle_sim.cards.art import motifs
from castle_sim.cards.art.canvas import Bounds, CardCanvas, Colour, shade, spaced, thin
from castle_sim.cards.art.motifs import GOLD, INK, PLASTER, SLATE, VERDIGRIS, VERMILION

RIB_PITCH = 5.0
COURSE = 3.4
LIGHT = (0.1, -0.14, -0.02, 0.02)  # On the top, right, bottom and left slopes.


def paint_roof(canvas: CardCanvas, tabs: list[Bounds], is_copper: bool) -> Image.Image:
    tile = VERDIGRIS if is_copper else SLATE
    width, height = canvas.width, canvas.height
    corners = np.array([(0, 0), (width, 0), (width, height), (0, height)])
    run = min(width, height) / 2
    canvas.fill(shade(tile, -0.4))
    for side, light in enumerate(LIGHT):
        _slope(canvas, corners[side], corners[(side + 1) % 4], run, shade(tile, light))
    _ridges(canvas, corners, run, tile, tabs)
    for left, top, right, bottom in tabs:
        canvas.box((left - 0.9, top - 0.9, right + 0.9, bottom + 0.9), PLASTER, radius=0.8)
    for left, top, right, bottom in tabs:
        canvas.box((left - 0.3, top - 0.3, right + 0.3, bottom + 0.3), VERMILION)
    return canvas.finish()


def _slope(canvas: CardCanvas, start: Floats, end: Floats, run: float, tile: Colour) -> None:
    """The tiles that drain to one edge: troughs in courses, and a round rib over each joint."""
    length = float(np.hypot(*(end - start)))
    along = (end - start) / length
    axes = np.array([along, (-along[1], along[0])])

    def strip(first: float, last: float, low: float, high: float, colour: Colour) -> None:
        near, far = (min(high, max(low, min(run, at, length - at))) for at in (first, last))
        if max(near, far) > low:
            canvas.polygon(start + [(first, low), (last, low), (last, far), (first, near)] @ axes, colour)

    ribs = spaced(0, length, RIB_PITCH)
    for first, last in pairwise(ribs):
        for low in np.arange(0, min(run, last, length - first), COURSE).tolist():
            strip(first, last, low + 0.4, low + COURSE, canvas.vary(shade(tile, -0.14), 0.06))
    for rib in ribs[1:-1]:
        strip(rib - 1.35, rib + 1.35, 0, run, shade(tile, -0.48))
        strip(rib - 1.0, rib + 1.0, 0, run, canvas.vary(tile, 0.04))
        strip(rib - 0.5, rib + 0.15, 0, run, shade(tile, 0.26))
    strip(0, length, 0, 0.9, shade(tile, -0.5))
    for rib in ribs[1:-1]:
        x, y = start + (rib, 1.7) @ axes
        canvas.disc(x, y, 1.5, shade(tile, -0.55))
        canvas.disc(x, y, 1.2, GOLD)
        canvas.disc(x, y, 0.6, shade(GOLD, -0.4))


def _ridges(canvas: CardCanvas, corners: Floats, run: float, tile: Colour, tabs: list[Bounds]) -> None:
    peaks = corners + run * np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)])
    ridges = [*zip(corners, peaks, strict=True), (peaks[0], peaks[2])]
    layers = ((6.0, thin(INK, 0.25)), (4.4, shade(tile, -0.55)), (3.6, shade(PLASTER, -0.12)))
    for width, colour in (*layers, (2.7, shade(tile, -0.2)), (0.9, shade(tile, 0.25))):
        for ends in ridges:
            canvas.line(np.array(ends), width, colour)
    tips = corners + (peaks - corners) * min(1.0, 4.5 / run)
    for x, y in [*tips, peaks[0], peaks[2]]:
        if any(x0 - 3 < x < x1 + 3 and y0 - 3 < y < y1 + 3 for x0, y0, x1, y1 in tabs):
            continue  # A crest half under a Simegu would look like a misprint.
        motifs.medallion(canvas, x, y, 3.6, INK)
        motifs.blossom(canvas, x, y, 2.5, GOLD, INK)
