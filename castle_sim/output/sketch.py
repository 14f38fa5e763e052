"""A small picture of some cards, drawn with no OpenGL. A depth buffer keeps even a ruin in order."""

from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache

import numpy as np
from PIL import Image, ImageDraw

from castle_sim.arrays import Floats
from castle_sim.cards.art import card_face
from castle_sim.cards.bent_surfaces import TILE_OVERLAP, tiles
from castle_sim.cards.poses import Poses, turned
from castle_sim.cards.stock import Kind, Stock
from castle_sim.castle.model import Card
from castle_sim.units import DEG, MM

SIDE = 320  # Pixels: the most that the cards take up, either way.
MARGIN = 12
FINENESS = 2  # It is drawn at twice its size, and reduced.
SMALLEST_SPAN = 160 * MM  # So that one card does not fill the picture.
TILES = (6, 4)  # A bent card is drawn as so many flat pieces.
TABLE, SHADOW, MARK = (232, 216, 190), (200, 182, 154), (255, 40, 24)
# From the front, to the right and above. Its rows are right, down and towards the eye.
_VIEW = np.diag([1, -1, 1]) @ turned(-66 * DEG, axis=0) @ turned(-32 * DEG)
_LAMP = np.array([-0.25, -0.35, 0.9])
_CORNERS = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)])


def sketches(
    stock: Stock, cards: Sequence[Card], moments: Sequence[Poses], marked: Collection[int] = ()
) -> list[Image.Image]:
    """A picture of the cards at each moment, all of one scale and height. Those marked are red."""
    halves = np.array([(*stock.size(card.kind), 0.0) for card in cards]).reshape(-1, 1, 3) / 2
    corners = [poses[:, None].apply(_CORNERS * halves) for poses in moments]
    seen = [points @ _VIEW.T for points in corners]
    spans = np.array([np.ptp(points[..., :2], axis=(0, 1)) for points in seen])
    scale = SIDE / max(spans.max(), SMALLEST_SPAN)
    pictures = []
    for poses, points, view, span in zip(moments, corners, seen, spans, strict=True):
        width, height = (round(side * scale + 2 * MARGIN) * FINENESS for side in (span[0], spans[:, 1].max()))
        left_foot = np.array([view[..., 0].min(), view[..., 1].max(), 0.0])
        to_pixels = _VIEW.T * scale * FINENESS
        shift = (MARGIN * FINENESS, height - MARGIN * FINENESS, 0.0) - left_foot * scale * FINENESS
        shadows = points - points[..., 2:] * _LAMP / _LAMP[2]
        pixels = _table_under(shadows @ to_pixels + shift, (width, height))
        nearness = np.full((height, width), -np.inf)
        for index, card in enumerate(cards):
            for corners_seen, normal, window in _pieces(halves[index], poses[index : index + 1]):
                face = _lit_face(stock, card, normal, index in marked)
                _draw_piece(pixels, nearness, corners_seen @ to_pixels + shift, face, window)
        pictures.append(Image.fromarray(pixels.astype(np.uint8)).reduce(FINENESS))
    return pictures


def _pieces(halves: Floats, pose: Poses) -> Iterator[tuple[Floats, Floats, Floats]]:
    """One card's flat pieces: the corners, the normal, and the top left and size of that part of its face."""
    if pose.bend is None:
        yield pose.apply(_CORNERS * halves), pose.rotation[0, :, 2], np.array([(0.0, 0.0), (1.0, 1.0)])
        return
    middles, along_x, along_y = (part[0] for part in tiles(halves[:, :2], pose, TILES))
    size = (1 + TILE_OVERLAP) / np.array(TILES)
    for tile in np.ndindex(TILES):
        sides = (1 + TILE_OVERLAP) * np.array([along_x[tile], along_y[tile]])
        normal = np.cross(*sides)
        middle = np.array([tile[0] + 0.5, TILES[1] - tile[1] - 0.5]) / TILES
        window = np.array([middle - size / 2, size])
        yield middles[tile] + _CORNERS[:, :2] @ sides, normal / np.linalg.norm(normal), window


def _table_under(shadows: Floats, size: tuple[int, int]) -> Floats:
    image = Image.new("RGB", size, TABLE)
    for outline in shadows:
        ImageDraw.Draw(image).polygon(outline[:, :2].ravel().tolist(), SHADOW)
    return np.array(image, float)


def _lit_face(stock: Stock, card: Card, normal: Floats, is_marked: bool) -> Floats:
    """The side of a card that the eye sees."""
    is_back = bool(normal @ _VIEW[2] < 0)
    light = 0.75 + 0.25 * float(normal @ _LAMP) * (-1 if is_back else 1)
    face = _face(card.kind, card.value, stock, is_back) * light
    return 0.3 * face + 0.7 * np.array(MARK) if is_marked else face


@lru_cache(maxsize=32)
def _face(kind: Kind, value: int, stock: Stock, is_back: bool) -> Floats:
    """(rows, columns, 3), with a dark rim that parts it from its neighbours."""
    pixels_per_mm = 120 * MM / max(stock.size(kind))
    face = np.array(card_face(kind, value, stock, pixels_per_mm, is_back), float)
    face[[0, -1]] = face[:, [0, -1]] = 60.0
    return face


def _draw_piece(pixels: Floats, nearness: Floats, corners: Floats, face: Floats, window: Floats) -> None:
    """Paint part of a face wherever it is the nearest so far. `corners` is (4, 3), in pixels."""
    origin = corners[3]  # The face's top left.
    sides = corners[[2, 0]] - origin
    if abs(np.linalg.det(sides[:, :2])) < 1e-6:  # Edge on.
        return
    (left, top), (right, bottom) = corners[:, :2].min(axis=0), corners[:, :2].max(axis=0) + 1
    y, x = np.mgrid[int(top) : int(bottom), int(left) : int(right)]
    shares = (np.stack([x, y], axis=-1) + 0.5 - origin[:2]) @ np.linalg.inv(sides[:, :2])
    near = origin[2] + shares @ sides[:, 2]
    shows = ((shares >= 0) & (shares < 1)).all(axis=-1) & (near > nearness[y, x])
    on_face = (window[0] + shares[shows] * window[1]).clip(0, 1 - 1e-9)
    column, row = (on_face * face.shape[1::-1]).astype(int).T
    pixels[y[shows], x[shows]], nearness[y[shows], x[shows]] = face[row, column], near[shows]
