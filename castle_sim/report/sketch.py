"""Small pictures of some cards, for a notebook or a report."""

from collections.abc import Collection, Sequence

import numpy as np
from PIL import Image, ImageOps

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
MARK_OPACITY = 0.7


def sketch(stock: Stock, cards: Sequence[Card], poses: Poses, marked: Collection[int] = ()) -> Image.Image:
    """Those that are `marked` are red."""
    outlines = raster.panel_corners(stock, cards, poses)
    span = raster.span(outlines)
    scale = SIDE / max(span.max(), SMALLEST_SPAN)
    width, height = (round(side * scale + 2 * MARGIN) * FINENESS for side in span)
    projection = raster.Projection.on(outlines, scale * FINENESS, (width, height))
    image = raster.background(projection, outlines, TABLE, SHADOW)
    owners = raster.paint(stock, cards, poses, projection, image)
    image.paste(RIM, mask=Image.fromarray(raster.borders(owners)))
    image.paste(MARK, mask=Image.fromarray(np.isin(owners, list(marked)) * np.uint8(255 * MARK_OPACITY)))
    return image.reduce(FINENESS)


def squared(picture: Image.Image) -> Image.Image:
    """With more table at two of its sides, so that pictures in a row are alike."""
    return ImageOps.pad(picture, (max(picture.size),) * 2, color=TABLE)
