"""A castle or a replay as a glTF scene, in metres.

The root turns our z-up into glTF's y-up. Its one child is the table, which has no mesh, and the cards
are the table's children: so every pose and keyframe in the file is the simulation's own.
"""

import io
import math
from collections.abc import Sequence
from functools import cache

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.cards.poses import Poses, quaternions, turned
from castle_sim.cards.shapes import card_shape
from castle_sim.cards.stock import Kind, Stock
from castle_sim.castle.model import Card
from castle_sim.output.export.gltf_file import VERTEX_DATA, Channel, Gltf
from castle_sim.output.export.skins import (
    LONGEST_SIDE,
    Morph,
    atlas,
    bent_skins,
    morphs_of,
    shared_skin,
    skin,
)
from castle_sim.output.export.solids import object_name
from castle_sim.simulation.replay import Replay
from castle_sim.units import MM

Y_UP = Poses.at((0, 0, 0), turned(-math.pi / 2, axis=0))
# Smooth when near or far, and no wrapping round at a card's edge.
_SAMPLER = {"magFilter": 9729, "minFilter": 9987, "wrapS": 33071, "wrapT": 33071}


def castle_gltf(
    stock: Stock,
    cards: Sequence[Card],
    poses: Poses,
    table: Poses | None = None,
    morphs: Sequence[Morph] = (),
) -> Gltf:
    """Flat cards of one design share a mesh."""
    file = Gltf()
    if poses.bend is None:
        designs = dict.fromkeys((card.kind, card.value) for card in cards)
        shared = {design: _add_mesh(file, *design, stock) for design in designs}
        meshes = [shared[card.kind, card.value] for card in cards]
    else:
        morphs = morphs or morphs_of([card_shape(card.kind, stock) for card in cards], poses[None])
        meshes = _add_bent_meshes(file, stock, cards, morphs)
    add_scene(file, cards, meshes, poses, table)
    return file


def add_scene(
    file: Gltf, cards: Sequence[Card], meshes: Sequence[int], poses: Poses, table: Poses | None
) -> None:
    """Node n is card n, and the next is the table."""
    file.add("samplers", **_SAMPLER)
    for index, (card, mesh) in enumerate(zip(cards, meshes, strict=True)):
        about = {"id": card.id, "kind": card.kind.value, "value": card.value, "part": card.part}
        file.add("nodes", name=object_name(card), mesh=mesh, extras=about, **_placement(poses[index]))
    placement = {} if table is None else _placement(table)
    carrier = file.add("nodes", name="table", children=list(range(len(cards))), **placement)
    root = file.add("nodes", name="castle", children=[carrier], **_placement(Y_UP))
    file.add("scenes", nodes=[root])


def replay_gltf(replay: Replay) -> Gltf:
    """The first frame, and an animation with a keyframe for every frame."""
    morphs = morphs_of([card_shape(card.kind, replay.stock) for card in replay.cards], replay.poses)
    file = castle_gltf(replay.stock, replay.cards, replay.poses[0], replay.table[0], morphs)
    if len(replay.times) < 2:
        return file
    times = file.add_floats(replay.times)
    tracks = [*(replay.poses[:, card] for card in range(len(replay.cards))), replay.table]
    channels = []
    for node, track in enumerate(tracks):
        paths = {"translation": track.position, "rotation": steady_quaternions(track)}
        if node < len(morphs) and len(morphs[node].changes):
            paths["weights"] = morphs[node].weights.ravel()
        channels += [Channel(node, path, times, file.add_floats(values)) for path, values in paths.items()]
    file.add_animation(replay.result["event"], channels)
    return file


def _placement(pose: Poses) -> dict[str, list[float]]:
    return {"translation": pose.position.tolist(), "rotation": quaternions(pose.rotation).tolist()}


def steady_quaternions(track: Poses) -> Floats:
    """q and -q are one rotation, but some players spin a card right round to get from one to the other."""
    turns = quaternions(track.rotation)
    flips = np.where(np.einsum("fi,fi->f", turns[1:], turns[:-1]) < 0, -1.0, 1.0)
    turns[1:] *= np.cumprod(flips)[:, None]
    return turns


def _add_mesh(file: Gltf, kind: Kind, value: int, stock: Stock) -> int:
    material = add_material(file, kind, value, stock)
    arrays = zip(("POSITION", "NORMAL", "TEXCOORD_0"), skin(kind, stock), strict=True)
    attributes = {key: file.add_floats(array, target=VERTEX_DATA) for key, array in arrays}
    primitive = {"attributes": attributes, "material": material}
    return file.add("meshes", name=_design_name(kind, value), primitives=[primitive])


def _add_bent_meshes(file: Gltf, stock: Stock, cards: Sequence[Card], morphs: Sequence[Morph]) -> list[int]:
    """A mesh for each card. Those of one design share all but their shape."""

    @cache
    def shared(kind: Kind, value: int) -> tuple[int, dict[str, int]]:
        flat, corners = shared_skin(kind, stock)
        keys = {"indices": file.add_indices(corners), "material": add_material(file, kind, value, stock)}
        return file.add_floats(flat.uv, target=VERTEX_DATA), keys

    def add(card: Card, own: Morph) -> int:
        uv, keys = shared(card.kind, card.value)
        first, *targets = (
            {
                "POSITION": file.add_floats(positions, target=VERTEX_DATA),
                "NORMAL": file.add_floats(normals, target=VERTEX_DATA),
            }
            for positions, normals in zip(*bent_skins(card.kind, stock, own.first, own.changes), strict=True)
        )
        primitive = {
            "attributes": {**first, "TEXCOORD_0": uv},
            **keys,
            **({"targets": targets} if targets else {}),
        }
        about = {"extras": {"morph_error_mm": round(own.error / MM, 3)}} if targets else {}
        return file.add("meshes", name=object_name(card), primitives=[primitive], **about)

    return [add(card, own) for card, own in zip(cards, morphs, strict=True)]


def _design_name(kind: Kind, value: int) -> str:
    return f"{kind}_{value}" if value else str(kind)


def add_material(file: Gltf, kind: Kind, value: int, stock: Stock, pixels: int = LONGEST_SIDE) -> int:
    """`pixels` is the length of the card in its picture."""
    name = _design_name(kind, value)
    picture = io.BytesIO()
    atlas(kind, value, stock, pixels).save(picture, "JPEG", quality=90, subsampling=0)
    image = file.add(
        "images", name=name, bufferView=file.add_bytes(picture.getvalue()), mimeType="image/jpeg"
    )
    texture = file.add("textures", source=image, sampler=0)
    paper = {"baseColorTexture": {"index": texture}, "metallicFactor": 0.0, "roughnessFactor": 0.8}
    return file.add("materials", name=name, pbrMetallicRoughness=paper)
