"""Cards, or a run, as a picture in a report that a browser turns into a 3D player.

Its glTF is small enough to send. All cards of a kind share one set of morph targets, and each keeps only the
keyframes that it needs. Weights go below zero and many are in use at once, which others may not allow.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from castle_sim.arrays import Floats, Ints
from castle_sim.cancelling import stop_if_cancelled
from castle_sim.cards.bends import trimmed
from castle_sim.cards.bent_surfaces import card_terms
from castle_sim.cards.poses import Poses
from castle_sim.cards.shapes import Shape, card_shape
from castle_sim.cards.stock import Kind, Stock
from castle_sim.castle.model import Card
from castle_sim.output.export.gltf import add_material, add_scene, steady_quaternions
from castle_sim.output.export.gltf_file import VERTEX_DATA, Channel, Gltf
from castle_sim.output.export.skins import CELLS, CLOSE_ENOUGH, bent_skins, shared_skin
from castle_sim.output.subjects import PlacedCards
from castle_sim.report.document import Graphic, Model3D
from castle_sim.report.raster import corners
from castle_sim.report.sketch import sketch
from castle_sim.simulation.replay import Replay
from castle_sim.simulation.results import Cause
from castle_sim.units import MM

SMALLEST_RADIUS = 0.1  # m, of what the camera takes in.
FOLLOWED_BEYOND = 0.25  # m: the camera goes with a table that travels farther.
RUINS_IN_VIEW = 0.8  # The share of the fallen cards that the camera takes in. A few always skate far away.

PIXELS = 512  # Along a card.
MOST_TARGETS = 64  # Each takes one of the 256 uniforms that WebGL 2 promises a vertex shader.
TARGET_SIZE = 1 * MM  # The farthest that a target moves its surface, at a weight of 1.
# Values are rounded to these powers of two, so that their last bits are zeros, which pack well.
GRAINS = {"translation": 2**-17, "rotation": 2**-15, "weights": 2**-8, "target": 2**-22}


class Modes(NamedTuple):
    """The bends of some cards of one kind are about `weights @ shapes`."""

    shapes: Floats  # (targets, 3, terms)
    weights: Floats  # (frames, cards, targets)


def player(
    subject: Replay | PlacedCards, title: str = "", caption: str = "", marked: Sequence[int] = ()
) -> Graphic:
    """A replay can be played, and turns red where a fall begins. Cards that are `marked` are always red."""
    reddened = dict.fromkeys(marked, 0.0)
    if isinstance(subject, Replay):
        times, frames, table = subject.times, subject.poses, subject.table
        reddened |= dict(_origins(subject))
    else:
        times, frames, table = np.zeros(1), subject.poses[None], Poses.at((0, 0, 0))[None]
    stock, cards = subject.stock, subject.cards
    start, end = (corners(stock, cards, frames[index]).reshape(-1, 3) for index in (0, -1))
    centre, radius = _framing(start, end)
    longest = max(max(stock.size(card.kind)) for card in cards)
    reach = np.linalg.norm(frames.position[..., :2], axis=-1).max() + longest
    model = Model3D(
        _compact_glb(stock, cards, times, frames, table),
        centre.tolist(),
        radius,
        table_radius=max(float(reach), float(np.hypot(*centre[:2])) + 1.3 * radius),
        is_followed=bool(np.abs(table.position).max() > FOLLOWED_BEYOND),
        duration_s=float(times[-1]),
        marked=[(int(card), float(time)) for card, time in reddened.items()],
    )
    return Graphic(
        sketch(stock, cards, frames[0], reddened), title or "The castle", title, caption, model=model
    )


def _origins(replay: Replay) -> Iterator[tuple[int, float]]:
    """The cards at which each castle's fall began, and when. An older file knows only which dropped."""
    for castle in replay.result["castles"]:
        if (fall := castle["collapse"] or castle["first_fall"]) and fall.get("cause") != Cause.SLID:
            began = fall["time_s"] if fall.get("origin_time_s") is None else fall["origin_time_s"]
            yield from ((card, began) for card in fall.get("origin_cards") or [fall["card"]])


def _framing(start: Floats, end: Floats) -> tuple[Floats, float]:
    """A sphere round the castle as it stood, and round most of what it became."""
    centre = (start.min(axis=0) + start.max(axis=0)) / 2
    standing, fallen = (np.linalg.norm(points - centre, axis=1) for points in (start, end))
    radius = max(1.1 * standing.max(), np.quantile(fallen, RUINS_IN_VIEW), SMALLEST_RADIUS)
    return centre, float(radius)


def _compact_glb(stock: Stock, cards: Sequence[Card], times: Floats, poses: Poses, table: Poses) -> bytes:
    """Of poses (frames, cards). Even one frame is an animation, which gives each card its weights."""
    file, shapes, weights = Gltf(), dict[Kind, Floats](), dict[int, Floats]()
    for kind in dict.fromkeys(card.kind for card in cards):
        own = [index for index, card in enumerate(cards) if card.kind == kind]
        modes = None if poses.bend is None else principal_modes(card_shape(kind, stock), poses.bend[:, own])
        if modes and len(modes.shapes):
            shapes[kind] = modes.shapes
            weights.update(zip(own, modes.weights.swapaxes(0, 1), strict=True))

    @cache
    def geometry(kind: Kind) -> dict[str, Any]:
        return _add_geometry(file, kind, stock, shapes.get(kind))

    @cache
    def mesh(kind: Kind, value: int) -> int:
        material = add_material(file, kind, value, stock, PIXELS)
        return file.add("meshes", primitives=[{**geometry(kind), "material": material}])

    add_scene(file, cards, [mesh(card.kind, card.value) for card in cards], poses[0], table[0])
    channels = _add_track(file, len(cards), times, table, 1.0, None)
    for node, card in enumerate(cards):
        stop_if_cancelled()
        reach = float(np.hypot(*stock.size(card.kind))) / 2
        channels += _add_track(file, node, times, poses[:, node], reach, weights.get(node))
    file.add_animation("run", channels)
    return file.encode(binary=True)


def principal_modes(shape: Shape, bends: Floats) -> Modes:
    """The fewest principal components of (frames, cards, 3, terms) that are close enough."""
    bends = trimmed(shape, bends)
    # In the triangular factor's terms, lengths are those of the surface's movement.
    basis, factor = np.linalg.qr(card_terms(shape, CELLS, bends.shape[-1]))
    moved = (bends @ factor.T).reshape(-1, 3 * len(factor))
    directions = np.linalg.eigh(moved.T @ moved)[1].T[::-1][:MOST_TARGETS]
    surfaces = directions.reshape(len(directions), 3, -1) @ basis.T
    scores = moved @ directions.T
    # No point moves farther than the whole surface's norm, so only some bends need to be looked at closely.
    bent = np.linalg.norm(moved, axis=1) > CLOSE_ENOUGH
    left, own_scores = moved[bent].reshape(-1, 3, len(factor)) @ basis.T, scores[bent]
    kept = 0
    while kept < len(directions) and _farthest(left).max(initial=0.0) > CLOSE_ENOUGH:
        left -= np.multiply.outer(own_scores[:, kept], surfaces[kept])
        near = np.einsum("bip,bip->b", left, left) <= CLOSE_ENOUGH**2
        left, own_scores, kept = left[~near], own_scores[~near], kept + 1
    scales = TARGET_SIZE / _farthest(surfaces[:kept])
    shapes = directions[:kept].reshape(kept, 3, len(factor)) @ np.linalg.pinv(factor).T
    return Modes(shapes * scales[:, None, None], (scores[:, :kept] / scales).reshape(*bends.shape[:2], kept))


def _farthest(surfaces: Floats) -> Floats:
    """For each of (surfaces, 3, places), the largest movement."""
    return np.sqrt(np.einsum("bip,bip->bp", surfaces, surfaces).max(axis=1))


def keyframes(times: Floats, values: Floats, tolerance: float) -> Ints:
    """Frames between which straight lines stay within `tolerance` of every row, by Douglas and Peucker."""
    kept = np.unique([0, len(times) - 1])
    while len(kept) < len(times):
        span = np.searchsorted(kept[1:-1], np.arange(len(times)), side="right")
        first, last = kept[span], kept[span + 1]
        share = ((times - times[first]) / (times[last] - times[first]))[:, None]
        errors = np.linalg.norm(values - (1 - share) * values[first] - share * values[last], axis=1)
        is_worst = (errors > tolerance) & (errors == np.maximum.reduceat(errors, kept[:-1])[span])
        if not is_worst.any():
            break
        kept = np.union1d(kept, np.flatnonzero(is_worst))
    return kept


def _add_geometry(file: Gltf, kind: Kind, stock: Stock, shapes: Floats | None) -> dict[str, Any]:
    """It has no normals, so a player finds them from the triangles as they are bent."""
    flat, corners = shared_skin(kind, stock)
    attributes = {
        name: file.add_floats(values, target=VERTEX_DATA)
        for name, values in (("POSITION", flat.positions), ("TEXCOORD_0", flat.uv))
    }
    geometry: dict[str, Any] = {"attributes": attributes, "indices": file.add_indices(corners)}
    if shapes is not None:
        changes = bent_skins(kind, stock, 0 * shapes[0], shapes)[0][1:]
        geometry["targets"] = [
            {"POSITION": file.add_floats(change, target=VERTEX_DATA)}
            for change in _rounded(changes, "target")
        ]
    return geometry


def _add_track(
    file: Gltf, node: int, times: Floats, track: Poses, reach: float, weights: Floats | None
) -> list[Channel]:
    """`reach` is how far the node's farthest point is from its origin."""
    paths = {"translation": (track.position, 1.0), "rotation": (steady_quaternions(track), 2 * reach)}
    if weights is not None:
        paths["weights"] = (weights, TARGET_SIZE)
    kept = keyframes(times, np.hstack([values * metres for values, metres in paths.values()]), CLOSE_ENOUGH)
    moments, channels = file.add_floats(times[kept]), []
    for path, (values, _) in paths.items():
        rounded = _rounded(values[kept], path)
        accessor = file.add_floats(rounded.ravel() if path == "weights" else rounded)
        channels.append(Channel(node, path, moments, accessor))
    return channels


def _rounded(values: Floats, what: str) -> Floats:
    return np.round(values / GRAINS[what]) * GRAINS[what] + 0.0
