"""Cards painted into pixels with no OpenGL. A depth buffer keeps even a ruin in order."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple, TypeAlias

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from castle_sim.arrays import Bools, Floats, Ints
from castle_sim.cards.art import card_face, picture_number
from castle_sim.cards.art.plain import BRASS
from castle_sim.cards.bent_surfaces import TILE_OVERLAP, tiles
from castle_sim.cards.panels import Panels
from castle_sim.cards.poses import Poses, turned
from castle_sim.cards.shapes import Shape, card_shape
from castle_sim.cards.simegu import Tab
from castle_sim.cards.stock import Kind, Stock
from castle_sim.castle.model import Card
from castle_sim.typefaces import JAPANESE, japanese_font, matplotlib_font
from castle_sim.units import DEG, MM

Colour: TypeAlias = str | tuple[int, int, int]

NOTHING = -1  # The owner of a pixel that shows no card.
TILES = (6, 4)  # A bent card is drawn as so many flat facets.
SIMEGU_COLOUR = (240, 172, 60)
FINEST_FACE = 400  # Pixels along a face's picture, at most.
BLEED = 4  # Pixels round it, since facets reach a little beyond a card's edge.
RING_RADIUS, LETTER_HEIGHT = 11, 13  # Pixels.
# From the front, to the right and above. Its rows are right, down and towards the eye.
VIEW = np.diag([1, -1, 1]) @ turned(-64 * DEG, axis=0) @ turned(-32 * DEG)
_LAMP = np.array([-0.25, -0.35, 0.9])
_CORNERS = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)])
_WHOLE_FACE = np.array([(0.0, 0.0), (1.0, 1.0)])


class Projection(NamedTuple):
    """A parallel projection along `VIEW`, onto a picture of `size` pixels."""

    scale: float  # Pixels in a metre.
    shift: Floats  # (3,): where the origin appears.
    size: tuple[int, int]

    @classmethod
    def on(cls, points: Floats, scale: float, size: tuple[int, int]) -> "Projection":
        """With some points (..., 3) in the middle of the picture."""
        seen = points.reshape(-1, 3) @ VIEW.T
        return cls(scale, np.array([*size, 0]) / 2 - (seen.min(axis=0) + seen.max(axis=0)) / 2 * scale, size)

    def see(self, points: Floats) -> Floats:
        """Points (..., 3) as column, row and nearness."""
        return points @ VIEW.T * self.scale + self.shift


class _Facet(NamedTuple):
    """A flat parallelogram of a card's surface."""

    corners: Floats  # (4, 3)
    normal: Floats
    window: Floats = _WHOLE_FACE  # The top left and the size of its part of the face's picture.
    colour: tuple[int, int, int] | None = None  # In place of the picture.


class _Uncovered(NamedTuple):
    """The pixels at which a facet is the nearest so far."""

    box: tuple[slice, slice]
    shows: Bools  # Within the box.
    shares: Floats  # (2, 3): how far along each of two sides a place lies, from its (x, y, 1) in the box.


def corners(stock: Stock, cards: Sequence[Card], poses: Poses) -> Floats:
    """(cards, 4, 3): round the edge of each card as if it were flat. A folded one keeps its folded width."""
    halves = np.array([card_shape(card.kind, stock).half_box for card in cards]).reshape(-1, 1, 3)
    return poses[:, None].apply(_CORNERS * halves)


def panel_corners(stock: Stock, cards: Sequence[Card], poses: Poses) -> Floats:
    """(panels, 4, 3): as `corners`, for each flat card and each panel of a folded one."""
    panels = Panels.of([card_shape(card.kind, stock) for card in cards], poses)
    return panels.poses[:, None].apply(_CORNERS * np.pad(panels.half_sizes, ((0, 0), (0, 1)))[:, None])


def tab_outline(tab: Tab, stock: Stock) -> Floats:
    """(4, 3) in its card's frame: a Simegu as it lies before it is folded. The fold is the first side."""
    half, tip = stock.simegu_width / 2, tab.facing * stock.simegu_height
    outline = np.array([(0, -half, 0), (0, half, 0), (tip, half, 0), (tip, -half, 0)])
    return (outline if tab.axis == 0 else outline[:, [1, 0, 2]]) + np.array([tab.x, tab.y, 0])


def span(points: Floats) -> Floats:
    """The width and height, in metres, that points (..., 3) take up in a picture."""
    return np.ptp(points.reshape(-1, 3) @ VIEW[:2].T, axis=0)


def background(projection: Projection, outlines: Floats, colour: Colour, shadow: Colour) -> Image.Image:
    """A background, with the shadows of outlines (n, 4, 3)."""
    image = Image.new("RGB", projection.size, colour)
    for outline in projection.see(outlines - outlines[..., 2:] * _LAMP / _LAMP[2]):
        ImageDraw.Draw(image).polygon(outline[:, :2].ravel().tolist(), shadow)
    return image


def paint(
    stock: Stock, cards: Sequence[Card], poses: Poses, projection: Projection, onto: Image.Image
) -> Ints:
    """Paint the cards onto a picture. Returns the index of the card at each pixel."""
    owners = np.full(projection.size[::-1], NOTHING, np.int16)
    nearness = np.full(projection.size[::-1], -np.inf, np.float32)
    # The nearest go first, so that few pixels are coloured twice.
    for index in np.argsort(-poses.position @ VIEW[2], kind="stable").tolist():
        card = cards[index]
        surface = _block if card.kind.is_weight else _facets
        for facet in surface(card_shape(card.kind, stock), poses[index : index + 1]):
            if found := _uncovered(nearness, projection.see(facet.corners)):
                np.copyto(owners[found.box], index, where=found.shows)
                corner = found.box[1].start, found.box[0].start
                onto.paste(
                    _patch(stock, card, facet, found, projection), corner, Image.fromarray(found.shows)
                )
    return owners


@lru_cache(maxsize=128)
def face(kind: Kind, value: int, stock: Stock, is_back: bool, length: int) -> Image.Image:
    """One side of a card, so many pixels long, and with its edge drawn out by `BLEED`. It is shared."""
    pixels = np.asarray(card_face(kind, value, stock, length * MM / max(stock.size(kind)), is_back))
    return Image.fromarray(np.pad(pixels, ((BLEED, BLEED), (BLEED, BLEED), (0, 0)), "edge"))


def borders(owners: Ints) -> Bools:
    """(rows, columns): true along a line one pixel wide, wherever the owner changes."""
    found = np.zeros(owners.shape, bool)
    found[1:] |= owners[1:] != owners[:-1]
    found[:, 1:] |= owners[:, 1:] != owners[:, :-1]
    return found


def annotated(picture: Image.Image, rings: Floats, labels: Sequence[tuple[Floats, str]]) -> Image.Image:
    """With a ring round each of some pixels (n, 2), and texts above others. It grows to hold the texts."""
    fonts = [_font(bool(JAPANESE.search(text))) for _, text in labels]
    boxes: list[Floats] = []  # Left, top, right and bottom.
    for ((x, y), text), font in zip(labels, fonts, strict=True):
        half = font.getlength(text) / 2 + 4
        box = np.array([x - half, y - LETTER_HEIGHT - 8, x + half, y - 2])
        while any((box[:2] < other[2:]).all() and (other[:2] < box[2:]).all() for other in boxes):
            box[1::2] -= LETTER_HEIGHT / 2
        boxes.append(box)
    extents = np.array([(0, 0, *picture.size), *boxes])
    low, high = np.floor(extents[:, :2].min(axis=0)).astype(int), np.ceil(extents[:, 2:].max(axis=0))
    grown = Image.new("RGB", tuple((high - low).astype(int).tolist()), picture.getpixel((0, 0)))
    grown.paste(picture, tuple((-low).tolist()))
    draw = ImageDraw.Draw(grown)
    for centre in rings - low:
        for colour, margin in (("white", 2), ("black", 0)):
            bounds = [*(centre - RING_RADIUS - margin), *(centre + RING_RADIUS + margin)]
            draw.ellipse(bounds, outline=colour, width=3 + 2 * margin)
    for box, font, (_, text) in zip(boxes, fonts, labels, strict=True):
        middle = tuple((box[:2] + box[2:]) / 2 - low)
        draw.text(middle, text, "black", font, "mm", stroke_width=2, stroke_fill="white")
    return grown


@lru_cache(maxsize=2)
def _font(is_japanese: bool) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(
        japanese_font() if is_japanese else matplotlib_font("DejaVuSans.ttf"), LETTER_HEIGHT
    )


def _facets(shape: Shape, pose: Poses) -> Iterator[_Facet]:
    """The facets of one card, with its Simegu."""
    if shape.folds:
        panels = Panels.of([shape], pose).poses
        for number, (panel, (start, width)) in enumerate(zip(shape.panels, shape.face_spans, strict=True)):
            for facet in _facets(panel, panels[number : number + 1]):
                yield facet._replace(window=facet.window * (width, 1.0) + ((start, 0.0), (0.0, 0.0)))
        return
    if pose.bend is None:
        for index, halves in enumerate(shape.half_extents):
            frame = pose[0] @ shape.rectangles[index]
            colour = SIMEGU_COLOUR if index else None
            yield _Facet(frame.apply(_CORNERS * halves), frame.rotation[:, 2], colour=colour)
        return
    middles, along_x, along_y = (part[0] for part in tiles(shape.half_sizes[:1], pose, TILES))
    size = (1 + TILE_OVERLAP) / np.array(TILES)
    for tile in np.ndindex(TILES):
        sides = (1 + TILE_OVERLAP) * np.array([along_x[tile], along_y[tile]])
        normal = np.cross(*sides)
        middle = np.array([tile[0] + 0.5, TILES[1] - tile[1] - 0.5]) / TILES
        window = np.array([middle - size / 2, size])
        yield _Facet(middles[tile] + _CORNERS[:, :2] @ sides, normal / np.linalg.norm(normal), window)
    half_tile = shape.half_sizes[0] / TILES
    for index in range(1, len(shape.half_sizes)):  # Each Simegu stands on the tile that it is cut from.
        tab = shape.rectangles[index]
        place = ((tab.position[:2] + shape.half_sizes[0]) // (2 * half_tile)).clip(0, np.subtract(TILES, 1))
        tile = tuple(place.astype(int))
        x, y = along_x[tile] / half_tile[0], along_y[tile] / half_tile[1]
        flat_middle = (2 * place + 1) * half_tile - shape.half_sizes[0]
        frame = Poses(middles[tile], np.column_stack([x, y, np.cross(x, y)])) @ tab.shifted(
            (*-flat_middle, 0)
        )
        yield _Facet(
            frame.apply(_CORNERS * shape.half_extents[index]), frame.rotation[:, 2], colour=SIMEGU_COLOUR
        )


def _block(shape: Shape, pose: Poses) -> Iterator[_Facet]:
    """The six faces of a weight, which is too thick to draw as a sheet."""
    frame, halves = pose[0], shape.half_extents[0]
    for axis, side in product(range(3), (-1, 1)):
        face = np.roll(_CORNERS + np.array([0, 0, side]), axis + 1, axis=1) * halves
        yield _Facet(frame.apply(face), frame.rotation[:, axis], colour=None if axis == 2 else BRASS)


def _uncovered(nearness: Floats, seen: Floats) -> _Uncovered | None:
    """For a facet whose corners (4, 3) are given in pixels. `nearness` is brought up to date."""
    origin = seen[3]  # The face's top left.
    sides = seen[[2, 0]] - origin
    left, top = np.maximum(seen[:, :2].min(axis=0), 0).astype(int)
    right, bottom = np.minimum(seen[:, :2].max(axis=0) + 1, nearness.shape[::-1]).astype(int)
    if left >= right or top >= bottom or abs(np.linalg.det(sides[:, :2])) < 1e-6:  # Outside, or edge on.
        return None
    rates = np.linalg.inv(sides[:, :2]).T
    shares = np.column_stack([rates, rates @ ((left, top) - origin[:2])])
    x, y = (np.arange(count, dtype=np.float32) + 0.5 for count in (right - left, bottom - top))
    per_x, per_y, start = (sides[:, 2] @ shares).tolist()
    near = x * per_x + (y * per_y + (start + float(origin[2])))[:, None]
    so_far = nearness[top:bottom, left:right]
    shows = near > so_far
    for per_x, per_y, start in shares.tolist():
        along, before = x * per_x, -(y * per_y + start)[:, None]
        shows &= (along >= before) & (along < before + 1)
    np.copyto(so_far, near, where=shows)
    return _Uncovered((slice(top, bottom), slice(left, right)), shows, shares) if shows.any() else None


def _patch(stock: Stock, card: Card, facet: _Facet, found: _Uncovered, projection: Projection) -> Image.Image:
    """The facet's colours, over all of its box."""
    is_back, size = bool(facet.normal @ VIEW[2] < 0), found.shows.shape[::-1]
    light = 0.78 + 0.22 * float(facet.normal @ _LAMP) * (-1 if is_back else 1)
    if facet.colour is not None:
        return Image.new("RGB", size, tuple(int(part * light) for part in facet.colour))
    # Sizes go by doublings, so that few pictures have to be painted.
    length = 100 * 2 ** max(0, int(np.log2(max(stock.size(card.kind)) * projection.scale / 100)))
    number = 0 if is_back else picture_number(card.kind, card.value, card.id)
    picture = face(card.kind, number, stock, is_back, min(length, FINEST_FACE))
    start, extent = facet.window * np.subtract(picture.size, 2 * BLEED)
    to_picture = found.shares * extent[:, None]
    to_picture[:, 2] += start + BLEED
    patch = picture.transform(size, Image.Transform.AFFINE, to_picture.ravel().tolist())
    return patch.point((np.arange(256) * light).astype(int).tolist() * 3)
