"""STL and OBJ: the cards' bare shapes, with z up. Neither format has a unit, so a header names it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from castle_sim.cards.bends import bent_points
from castle_sim.cards.mesh import DIVISIONS, shape_mesh
from castle_sim.cards.poses import Poses
from castle_sim.cards.shapes import card_shape
from castle_sim.cards.stock import Stock
from castle_sim.castle.model import Card
from castle_sim.units import MM

if TYPE_CHECKING:
    import trimesh

UNITS = {"mm": MM, "cm": 10 * MM, "m": 1.0, "in": 25.4 * MM}
STL_HEADER_BYTES = 80


def object_name(card: Card) -> str:
    """A name that sorts in building order, and that no importer needs to change."""
    return f"card_{card.id:04d}_{card.kind}"


def stl_bytes(stock: Stock, cards: Sequence[Card], poses: Poses, unit: str, remark: str) -> bytes:
    from trimesh.exchange.stl import export_stl
    from trimesh.util import concatenate

    data = export_stl(concatenate(_placed(stock, cards, poses, unit)))
    return _header(unit, remark).encode().ljust(STL_HEADER_BYTES) + data[STL_HEADER_BYTES:]


def obj_bytes(stock: Stock, cards: Sequence[Card], poses: Poses, unit: str, remark: str) -> bytes:
    from trimesh import Scene
    from trimesh.exchange.obj import export_obj

    scene = Scene(_placed(stock, cards, poses, unit))
    return export_obj(
        scene, include_normals=False, include_color=False, header=_header(unit, remark)
    ).encode()


def _header(unit: str, remark: str) -> str:
    return f"castle-sim; unit: {unit}; z is up" + (f"; {remark.replace('×', 'x')}" if remark else "")


def _placed(stock: Stock, cards: Sequence[Card], poses: Poses, unit: str) -> "list[trimesh.Trimesh]":
    shapes = [card_shape(card.kind, stock) for card in cards]
    meshes = [shape_mesh(shape, 0 if poses.bend is None else DIVISIONS) for shape in shapes]
    for index, mesh in enumerate(meshes):
        if poses.bend is not None:
            mesh.vertices = bent_points(shapes[index], poses.bend[index], mesh.vertices)
        mesh.vertices = poses[index].apply(mesh.vertices) / UNITS[unit]
        mesh.metadata["name"] = object_name(cards[index])
    return meshes
