"""A card's mesh wrapped in its art: one picture holds the face, the back and the bare edge."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from castle_sim.arrays import Floats, Ints
from castle_sim.cards.art import card_face, edge_colour
from castle_sim.cards.mesh import SAME_PLANE, divided_mesh, shape_mesh
from castle_sim.cards.shapes import card_shape
from castle_sim.cards.simegu import Tab, folded_tabs
from castle_sim.cards.stock import Kind, Stock
from castle_sim.units import MM

FACE, EDGE, BACK = 1, 0, -1
LONGEST_SIDE = 1024  # Pixels of one side of a card.
BAND = 1 / 32  # The share of the picture's height that is bare paper, between the face and the back.


class Skin(NamedTuple):
    """Separate triangles, three rows for each."""

    positions: Floats  # (n, 3)
    normals: Floats  # (n, 3)
    uv: Floats  # (n, 2), from the top left of the atlas.


def atlas(kind: Kind, value: int, stock: Stock, pixels: int = LONGEST_SIDE) -> Image.Image:
    """The face above the back, each so many pixels long."""
    resolution = pixels / (max(stock.size(kind)) / MM)
    face, back = (card_face(kind, value, stock, resolution, back) for back in (False, True))
    picture = Image.new("RGB", (face.width, round(2 * face.height / (1 - BAND))), edge_colour(kind))
    picture.paste(face)
    picture.paste(back, (0, picture.height - back.height))
    return picture


def skin(kind: Kind, stock: Stock, is_divided: bool = False) -> Skin:
    """Of a card at rest. A divided one has enough triangles to be bent."""
    shape = card_shape(kind, stock)
    mesh = divided_mesh(shape) if is_divided else shape_mesh(shape)
    corners, normals = np.array(mesh.triangles), np.array(mesh.face_normals)
    panels = shape.nearest_panels(corners.mean(axis=1))
    to_panels = shape.rectangles[panels].inverse()
    local = to_panels[:, None].apply(corners)
    on_plate = np.abs(local[..., 2]).max(axis=1) < shape.thickness / 2 + SAME_PLANE
    facing = np.einsum("ni,ni->n", to_panels.rotation[:, 2], normals)
    sides = np.where(on_plate, facing.round(), EDGE).astype(np.int64)
    for tab in folded_tabs(kind, stock):
        _unfold(tab, stock, corners, normals, local, sides)
    across, down = np.moveaxis(shape.face_places(panels[:, None], local), -1, 0)
    down = down * (1 - BAND) / 2 + np.where(sides == BACK, (1 + BAND) / 2, 0)[:, None]
    uv = np.where((sides == EDGE)[:, None, None], 0.5, np.stack([across, down], axis=-1))
    return Skin(corners.reshape(-1, 3), np.repeat(normals, 3, axis=0), uv.reshape(-1, 2))


def _unfold(tab: Tab, stock: Stock, corners: Floats, normals: Floats, flat: Floats, sides: Ints) -> None:
    """Lay a tab's triangles back in its cut-out. Folding turned the card's face away from the tent."""
    x0, x1, y0, y1 = tab.footprint(stock, -stock.thickness, 0.0)
    outside = np.maximum((x0, y0) - corners[..., :2], corners[..., :2] - (x1, y1)).max(axis=(1, 2))
    own = (outside < SAME_PLANE) & (np.abs(normals[:, tab.axis]) > 0.5)
    rise = np.maximum(corners[own, :, 2] - stock.thickness / 2, 0.0)
    flat[own, :, tab.axis] = (tab.x, tab.y)[tab.axis] + tab.facing * rise
    sides[own] = np.where(normals[own, tab.axis] * tab.facing < 0, FACE, BACK)
