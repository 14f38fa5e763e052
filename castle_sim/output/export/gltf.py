"""A castle or a replay as a glTF scene, in metres.

The root turns our z-up into glTF's y-up. Its one child is the table, which has no mesh, and the cards
are the table's children: so every pose and keyframe in the file is the simulation's own.
"""

import io
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.cards.poses import Poses, quaternions, turned
from castle_sim.cards.stock import Kind, Stock
from castle_sim.castle.model import Card
from castle_sim.output.export.gltf_file import VERTEX_DATA, Gltf
from castle_sim.output.export.solids import object_name
from castle_sim.output.export.texturing import atlas, skin
from castle_sim.simulation.replay import Replay

Y_UP = Poses.at((0, 0, 0), turned(-math.pi / 2, axis=0))
# Smooth when near or far, and no wrapping round at a card's edge.
_SAMPLER = {"magFilter": 9729, "minFilter": 9987, "wrapS": 33071, "wrapT": 33071}


def castle_gltf(stock: Stock, cards: Sequence[Card], poses: Poses, table: Poses | None = None) -> Gltf:
    """Node n is card n, and the next is the table."""
    file = Gltf()
    file.add("samplers", **_SAMPLER)
    designs = dict.fromkeys((card.kind, card.value) for card in cards)
    meshes = {design: _add_mesh(file, *design, stock) for design in designs}
    for index, card in enumerate(cards):
        about = {"id": card.id, "kind": card.kind.value, "value": card.value, "part": card.part}
        mesh = meshes[card.kind, card.value]
        file.add("nodes", name=object_name(card), mesh=mesh, extras=about, **_placement(poses[index]))
    placement = {} if table is None else _placement(table)
    carrier = file.add("nodes", name="table", children=list(range(len(cards))), **placement)
    root = file.add("nodes", name="castle", children=[carrier], **_placement(Y_UP))
    file.add("scenes", nodes=[root])
    return file


def replay_gltf(replay: Replay) -> Gltf:
    """The first frame, and an animation with a keyframe for every frame."""
    file = castle_gltf(replay.stock, replay.cards, replay.poses[0], replay.table[0])
    if len(replay.times) < 2:
        return file
    times = file.add_floats(replay.times)
    tracks = [*(replay.poses[:, card] for card in range(len(replay.cards))), replay.table]
    samplers: list[dict[str, Any]] = []
    channels = []
    for node, track in enumerate(tracks):
        for path, values in (("translation", track.position), ("rotation", _steady_quaternions(track))):
            channels.append({"sampler": len(samplers), "target": {"node": node, "path": path}})
            samplers.append({"input": times, "output": file.add_floats(values), "interpolation": "LINEAR"})
    file.add("animations", name=replay.result["event"], samplers=samplers, channels=channels)
    return file


def _placement(pose: Poses) -> dict[str, list[float]]:
    return {"translation": pose.position.tolist(), "rotation": quaternions(pose.rotation).tolist()}


def _steady_quaternions(track: Poses) -> Floats:
    """q and -q are one rotation, but some players spin a card right round to get from one to the other."""
    turns = quaternions(track.rotation)
    flips = np.where(np.einsum("fi,fi->f", turns[1:], turns[:-1]) < 0, -1.0, 1.0)
    turns[1:] *= np.cumprod(flips)[:, None]
    return turns


def _add_mesh(file: Gltf, kind: Kind, value: int, stock: Stock) -> int:
    name = f"{kind}_{value}" if value else str(kind)
    picture = io.BytesIO()
    atlas(kind, value, stock).save(picture, "JPEG", quality=90, subsampling=0)
    image = file.add(
        "images", name=name, bufferView=file.add_bytes(picture.getvalue()), mimeType="image/jpeg"
    )
    texture = file.add("textures", source=image, sampler=0)
    paper = {"baseColorTexture": {"index": texture}, "metallicFactor": 0.0, "roughnessFactor": 0.8}
    material = file.add("materials", name=name, pbrMetallicRoughness=paper)
    arrays = zip(("POSITION", "NORMAL", "TEXCOORD_0"), skin(kind, stock), strict=True)
    attributes = {key: file.add_floats(array, target=VERTEX_DATA) for key, array in arrays}
    return file.add("meshes", name=name, primitives=[{"attributes": attributes, "material": material}])
