"""One stock's cards on the graphics card: a mesh for each kind, and every picture in one texture."""

import numpy as np
from PIL import Image
from pyglet import gl

from castle_sim.arrays import Floats
from castle_sim.cards.art import card_face
from castle_sim.cards.mesh import card_mesh
from castle_sim.cards.simegu import cuttable_kinds
from castle_sim.cards.stock import Kind, Stock
from castle_sim.units import MM
from castle_sim.viewer.drawing.objects import Mesh, Texture
from castle_sim.viewer.scene import Cards

INSTANCE_WIDTHS = (4, 4, 4, 4, 4)  # As in instance.glsl.
ART_SIDE = 512  # Pixels.
PICTURES = [(kind, value) for kind in Kind for value in ((1, 2, 3, 4) if kind is Kind.HEKI else (0,))]
_LAYERS = {picture: 2 * index for index, picture in enumerate(PICTURES)}
_PLAIN = {kind: layer for (kind, _), layer in reversed(_LAYERS.items())}  # For a value with no picture.


class Instances:
    """Cards as the rows that the shaders read."""

    def __init__(self, cards: Cards) -> None:
        rows = np.zeros((len(cards.cards), 5, 4), np.float32)
        rows[:, :3, :3] = cards.poses.rotation.swapaxes(1, 2)
        rows[:, :2, 3] = cards.half_sizes()
        rows[:, 3, :3] = cards.poses.position
        rows[:, 3, 3] = [_LAYERS.get((card.kind, card.value), _PLAIN[card.kind]) for card in cards.cards]
        rows[:, 4] = 0.0 if cards.tints is None else cards.tints
        self.rows = rows.reshape(-1, sum(INSTANCE_WIDTHS))
        self.by_kind = {kind: self.rows[[card.kind is kind for card in cards.cards]] for kind in Kind}


class CardMeshes:
    """Draws any number of cards in one call for each kind."""

    def __init__(self, stock: Stock, is_software: bool) -> None:
        kinds = cuttable_kinds(stock)
        self._meshes = {kind: Mesh(_vertices(kind, stock), (3, 3, 1), INSTANCE_WIDTHS) for kind in kinds}
        self.faces = Texture(gl.GL_TEXTURE_2D_ARRAY)
        blank = np.zeros((ART_SIDE, ART_SIDE, 4), np.uint8)  # Keeps the other pictures in their layers.
        sides = [(*picture, stock, back) for picture in PICTURES for back in (False, True)]
        self.faces.load([_art(*side) if side[0] in kinds else blank for side in sides])
        self.faces.add_mipmaps(is_software)

    def draw(self, instances: Instances) -> None:
        for kind, mesh in self._meshes.items():
            mesh.draw(instances.by_kind[kind])


def _vertices(kind: Kind, stock: Stock) -> Floats:
    """Position, normal, and whether it is on a Simegu; three rows for each triangle."""
    mesh = card_mesh(kind, stock)
    is_tab = mesh.triangles[:, :, 2].max(axis=1) > 0.51 * stock.thickness
    per_face = np.column_stack([mesh.face_normals, is_tab])
    return np.column_stack([mesh.triangles.reshape(-1, 3), np.repeat(per_face, 3, axis=0)])


def _art(kind: Kind, value: int, stock: Stock, back: bool) -> Floats:
    face = card_face(kind, value, stock, pixels_per_mm=ART_SIDE / (max(stock.size(kind)) / MM), back=back)
    return np.asarray(face.resize((ART_SIDE, ART_SIDE), Image.Resampling.BICUBIC).convert("RGBA"))
