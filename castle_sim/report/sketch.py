"""Small pictures of some cards, for a notebook or a report."""

from collections.abc import Collection, Sequence

import numpy as np
from PIL import Image

from castle_sim.cards.poses import Poses
from castle_sim.cards.stock import Stock
from castle_sim.castle.model import Card
from castle_sim.report import raster
from castle_sim.units import MM

SIDE = 320  # Pixels: the most that the cards take up, either way.
MARGIN = 12
FINENESS = 2  # It is drawn at twice its size, and reduced.
SMALLEST_SPAN = 160 * MM  # So that one card does not fill the picture.
TABLE, SHADOW = (232, 216, 190), (200, 182, 154)
MARK, RIM = (255, 40, 24), (60, 60, 60)


def sketches(
    stock: Stock, cards: Sequence[Card], moments: Sequence[Poses], marked: Collection[int] = ()
) -> list[Image.Image]:
    """A picture of the cards at each moment, all of one scale and height. Those marked are red."""
    outlines = [raster.panel_corners(stock, cards, poses) for poses in moments]
    spans = np.array([raster.span(points) for points in outlines])
    scale = SIDE / max(spans.max(), SMALLEST_SPAN)
    pictures = []
    for poses, points, span in zip(moments, outlines, spans, strict=True):
        width, height = (round(side * scale + 2 * MARGIN) * FINENESS for side in (span[0], spans[:, 1].max()))
        projection = raster.Projection.on(points, scale * FINENESS, (width, height))
        to_the_foot = (spans[:, 1].max() - span[1]) / 2 * projection.scale
        projection = projection._replace(shift=projection.shift + np.array([0, to_the_foot, 0]))
        pixels = raster.background(projection, points, TABLE, SHADOW)
        owners = raster.paint(stock, cards, poses, projection, pixels)
        pixels[raster.borders(owners)] = RIM
        is_marked = np.isin(owners, list(marked))
        pixels[is_marked] = 0.3 * pixels[is_marked] + 0.7 * np.array(MARK)
        pictures.append(Image.fromarray(pixels).reduce(FINENESS))
    return pictures
