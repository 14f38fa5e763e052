"""A card's surface for glTF: its mesh wrapped in its art, and its bends as changes that a player can blend.

One picture holds the face, the back and the bare edge.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from PIL import Image

from castle_sim.arrays import Floats, Ints
from castle_sim.cards.art import card_face, edge_colour
from castle_sim.cards.bends import bent_frames, trimmed
from castle_sim.cards.bent_surfaces import card_terms
from castle_sim.cards.mesh import DIVISIONS, SAME_PLANE, triangles
from castle_sim.cards.poses import Poses
from castle_sim.cards.shapes import Shape, card_shape
from castle_sim.cards.simegu import Tab, folded_tabs
from castle_sim.cards.stock import Kind, Stock
from castle_sim.units import MM

FACE, EDGE, BACK = 1, 0, -1
LONGEST_SIDE = 1024  # Pixels of one side of a card.
BAND = 1 / 32  # The share of the picture's height that is bare paper, between the face and the back.

MOST_AT_ONCE = 8  # Targets with a weight in one frame: the least that glTF asks a player to blend.
CLOSE_ENOUGH = 0.05 * MM
UNUSED = 1e-9  # Of a component whose length is 1: a way that it goes only by rounding.
CELLS = (10, 10)  # The error is measured at the corners of these.


class Skin(NamedTuple):
    """Separate triangles, three rows for each."""

    positions: Floats  # (n, 3)
    normals: Floats  # (n, 3)
    uv: Floats  # (n, 2), from the top left of the atlas.


def atlas(kind: Kind, value: int, stock: Stock, pixels: int) -> Image.Image:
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
    corners, normals = triangles(shape, DIVISIONS if is_divided else 0)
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


class Morph(NamedTuple):
    """In each frame, the bend is about `first + weights @ changes`."""

    first: Floats  # (3, terms)
    changes: Floats  # (targets, 3, terms)
    weights: Floats  # (frames, targets), from 0 to 1.
    error: float  # The farthest that this leaves the surface from its true place.


def morphs_of(shapes: Sequence[Shape], frames: Poses) -> list[Morph]:
    """One for each card of (frames, cards), or none if the cards are flat."""
    return [] if frames.bend is None else list(map(_morph, shapes, frames.bend.swapaxes(0, 1)))


def _morph(shape: Shape, bends: Floats) -> Morph:
    """The fewest principal components of (frames, 3, terms) that are close enough."""
    bends = trimmed(shape, bends)
    # In the triangular factor's terms, lengths are those of the surface's movement.
    basis, factor = np.linalg.qr(card_terms(shape, CELLS, bends.shape[-1]))
    since = bends - bends[0]
    left = since @ factor.T
    flat = left.reshape(len(bends), -1)
    components = np.linalg.svd(flat, full_matrices=False)[0].T[:MOST_AT_ONCE]
    for kept in range(len(components) + 1):
        error = float(np.linalg.norm(left @ basis.T, axis=1).max())
        if error <= CLOSE_ENOUGH or kept == len(components):
            break
        left = left - np.multiply.outer(components[kept], np.tensordot(components[kept], left, 1))
    # Importers may clamp a negative weight to 0, so a component has a target for each way that it goes.
    both_ways = np.concatenate([components[:kept], -components[:kept]])
    both_ways = both_ways[both_ways.max(axis=1) > UNUSED]
    peaks = both_ways.max(axis=1, keepdims=True)
    return Morph(bends[0], np.tensordot(both_ways * peaks, since, 1), (both_ways / peaks).clip(0).T, error)


@lru_cache(maxsize=16)
def shared_skin(kind: Kind, stock: Stock) -> tuple[Skin, Ints]:
    """A divided skin with each vertex once, and the corners of its triangles."""
    rows = np.column_stack(skin(kind, stock, is_divided=True)).round(9) + 0.0  # Without any -0.
    rows, corners = np.unique(rows, axis=0, return_inverse=True)
    return Skin(*np.split(rows, (3, 6), axis=1)), corners.ravel()


def bent_skins(kind: Kind, stock: Stock, first: Floats, changes: Floats) -> tuple[Floats, Floats]:
    """Positions and normals, each (1 + targets, vertices, 3): those of the first frame, then the changes."""
    flat, _ = shared_skin(kind, stock)
    bends = first + np.concatenate([[0 * first], changes, -changes])
    frames = bent_frames(card_shape(kind, stock), bends, flat.positions)
    normals = np.einsum("...ij,...j->...i", frames.rotation, flat.normals)

    def with_changes(values: Floats) -> Floats:
        more, less = np.split(values[1:], 2)
        return np.concatenate([values[:1], (more - less) / 2])

    return with_changes(frames.position), with_changes(normals)
