"""One stock's cards on the graphics card: a mesh for each kind, and every picture in one texture."""

from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image
from pyglet import gl

from castle_sim.arrays import Floats, Ints
from castle_sim.cards.art import card_face, picture_number
from castle_sim.cards.bent_surfaces import grid_terms, tiles
from castle_sim.cards.mesh import DIVISIONS, triangles
from castle_sim.cards.shapes import card_shape
from castle_sim.cards.stock import Kind, Stock
from castle_sim.castle.model import Card
from castle_sim.units import MM
from castle_sim.viewer.drawing.objects import Mesh, Texture
from castle_sim.viewer.scene import SceneCards

INSTANCE_WIDTHS = (4, 4, 4, 4, 4)  # As in instance.glsl.
ART_SIDE = 512  # Pixels.
HEKI_VALUES = (1, 2, 3, 4)
BEND_SAMPLES = 25  # Along each side of a card. The shader interpolates between them.
BENDS_IN_A_ROW = 24  # So that 2,000 cards fit in a texture 2,048 texels square.
SHADOW_TILES = (4, 3)
# A picture's cost is mostly in its triangles. A rough one has few, and so has a card that hardly bends.
ROUGH_DIVISIONS = 4
UNSEEN_SAG = 0.03 * MM  # A tenth of a card's thickness.


class CardMeshes:
    """Draws any number of cards in one call for each kind of panel, made ready when it is first met."""

    def __init__(self, stock: Stock, is_software: bool) -> None:
        self._stock, self._is_software = stock, is_software
        self._meshes: dict[tuple[Kind, int, int], Mesh] = {}
        self._layers: dict[tuple[Kind, int], int] = {}
        self._art: list[Floats] = []
        self.faces = Texture(gl.GL_TEXTURE_2D_ARRAY)
        self._bends, self._bends_of = Texture(), np.empty(0)

    def instances(self, cards: SceneCards) -> "Instances":
        pictures = [_picture(card) for card in cards.cards]
        if new := [picture for picture in dict.fromkeys(pictures) if picture not in self._layers]:
            self._add_art(new)
        return Instances(cards, [self._layers[picture] for picture in pictures])

    def bend_uniforms(self, instances: "Instances") -> dict[str, ArrayLike | Texture]:
        """What bend.glsl needs to draw these cards next; nothing if they are flat."""
        if instances.bend is None:
            return {}
        if instances.bend is not self._bends_of:
            self._bends.load_vectors(_bend_texels(instances.bend))
            self._bends_of = instances.bend
        return {"bends": self._bends, "bend_layout": (BEND_SAMPLES, BENDS_IN_A_ROW)}

    def draw(self, instances: "Instances", is_fine: bool = True) -> None:
        divisions = instances.divisions(is_fine)
        for (kind, panel), is_alike in instances.by_panel.items():
            for count in np.unique(divisions[is_alike]).tolist():
                if (key := (kind, panel, count)) not in self._meshes:
                    self._meshes[key] = Mesh(_vertices(*key, self._stock), (3, 3, 3), INSTANCE_WIDTHS)
                self._meshes[key].draw(instances.rows[is_alike & (divisions == count)])

    def _add_art(self, pictures: list[tuple[Kind, int]]) -> None:
        """All the Heki come at once, so that a new storey does not hold a game up."""
        heki = [(Kind.HEKI, value) for value in HEKI_VALUES if Kind.HEKI in dict(pictures)]
        for kind, number in dict.fromkeys([*pictures, *heki]):
            self._layers[kind, number] = len(self._art)
            self._art += [_art(kind, number, self._stock, back=False), _back(kind, self._stock)]
        self.faces.load_with_mipmaps(self._art, self._is_software)


class Instances:
    """Flat cards and folded ones' panels, as the rows that the shaders read. `layers` are of their faces."""

    def __init__(self, cards: SceneCards, layers: list[int]) -> None:
        _, poses, owners = self._panels = cards.panels
        self.bend = poses.bend if cards.cards else None
        rows = np.zeros((len(owners), 5, 4), np.float32)
        rows[:, :3, :3] = poses.rotation.swapaxes(1, 2)
        rows[:, :2, 3], rows[:, 2, 3] = cards.panels.half_sizes, np.arange(len(rows))
        rows[:, 3, :3], rows[:, 3, 3] = poses.position, np.array(layers)[owners]
        rows[:, 4] = 0.0 if cards.tints is None else cards.tints[owners]
        self.rows = rows.reshape(-1, sum(INSTANCE_WIDTHS))
        kinds = [cards.cards[card].kind for card in owners.tolist()]
        keys = list(zip(kinds, cards.panels.numbers.tolist(), strict=True))
        # In a fixed order, which decides the pixels where two cards meet.
        ranks = {kind: rank for rank, kind in enumerate(Kind)}
        order = sorted(set(keys), key=lambda key: (ranks.get(key[0], len(ranks)), key))
        self.by_panel = {key: np.array([other == key for other in keys]) for key in order}

    def divisions(self, is_fine: bool) -> Ints:
        """Of each row's mesh."""
        if self.bend is None or not is_fine:
            return np.full(len(self.rows), 0 if self.bend is None else ROUGH_DIVISIONS)
        return np.where(_sag(self.bend, ROUGH_DIVISIONS) < UNSEEN_SAG, ROUGH_DIVISIONS, DIVISIONS)

    @cached_property
    def flat_pieces(self) -> ArrayLike:
        """Rows for what casts shadows: whole cards, or the tiles of bent ones."""
        if self.bend is None:
            return self.rows
        middles, along_x, along_y = tiles(self._panels.half_sizes, self._panels.poses, SHADOW_TILES)
        rows = np.zeros((*middles.shape[:3], 5, 4))
        rows[..., 0, :3], rows[..., 1, :3], rows[..., 3, :3], rows[..., :2, 3] = along_x, along_y, middles, 1
        return rows.reshape(-1, sum(INSTANCE_WIDTHS))


def _picture(card: Card) -> tuple[Kind, int]:
    """A value that has no picture gets the first."""
    if card.kind == Kind.HEKI:
        return card.kind, card.value if card.value in HEKI_VALUES else HEKI_VALUES[0]
    return card.kind, picture_number(card.kind, 0, card.id)


def _sag(bend: Floats, cells: int) -> Floats:
    """How far each bent surface strays from the middles of the sides and diagonals of a grid's cells."""
    side = 2 * cells + 1
    grid = grid_terms((side - 1, side - 1), bend.shape[-1]).reshape(side, side, -1)
    ends, same = (slice(None, -2, 2), slice(1, None, 2), slice(2, None, 2)), (slice(None, None, 2),) * 3
    gaps = []
    for rows, columns in ((ends, same), (same, ends), (ends, ends), (ends, ends[::-1])):
        start, middle, end = (grid[place] for place in zip(rows, columns, strict=True))
        gaps.append((middle - (start + end) / 2).reshape(-1, bend.shape[-1]))
    return np.abs(bend[:, 2] @ np.concatenate(gaps).T).max(axis=1)


def _bend_texels(bend: Floats) -> ArrayLike:
    """(rows, columns, 3), as bend.glsl reads them."""
    cells, terms = (BEND_SAMPLES - 1,) * 2, bend.shape[-1]
    values = np.concatenate([grid_terms(cells, terms, order) for order in ((0, 0), (1, 0), (0, 1))])
    filled = np.pad(bend, ((0, -len(bend) % BENDS_IN_A_ROW), (0, 0), (0, 0))).astype(np.float32)
    texels = filled.reshape(-1, terms) @ values.T.astype(np.float32)
    by_row = texels.reshape(-1, BENDS_IN_A_ROW, 3, 3 * BEND_SAMPLES, BEND_SAMPLES).transpose(0, 4, 1, 3, 2)
    return by_row.reshape(-1, BENDS_IN_A_ROW * 3 * BEND_SAMPLES, 3)


def _vertices(kind: Kind, panel: int, divisions: int, stock: Stock) -> Floats:
    """Position, normal, place in the art and whether on a Simegu, for each corner. 0 divisions is flat."""
    shape = card_shape(kind, stock)
    corners, normals = triangles(shape.panels[panel], divisions)
    is_tab = corners[:, :, 2].max(axis=1) > 0.51 * shape.thickness
    corners = corners.reshape(-1, 3)
    places = shape.face_places(panel, corners)
    return np.column_stack([corners, normals.repeat(3, axis=0), places, is_tab.repeat(3)])


def _art(kind: Kind, value: int, stock: Stock, back: bool) -> Floats:
    face = card_face(kind, value, stock, pixels_per_mm=ART_SIDE / (max(stock.size(kind)) / MM), back=back)
    return np.asarray(face.resize((ART_SIDE, ART_SIDE), Image.Resampling.BICUBIC).convert("RGBA"))


@lru_cache(maxsize=8)
def _back(kind: Kind, stock: Stock) -> Floats:
    return _art(kind, 0, stock, back=True)
