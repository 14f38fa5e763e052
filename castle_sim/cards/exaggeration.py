"""Showing bends larger than they are, with the cards still resting on one another.

Scaling each card's own bend would leave a tent in the air over its sagging floor. So the places where cards
touch are found first, and afterwards each card is moved as a whole, by least squares, to touch there again.
It needs only the one moment, so it suits a heap or a ruin as well as a standing castle.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from castle_sim.arrays import Floats, Ints
from castle_sim.cards.bends import panel_bends, term_values
from castle_sim.cards.bent_surfaces import grid_places, grid_points, grid_terms
from castle_sim.cards.panels import Panels
from castle_sim.cards.poses import Poses
from castle_sim.cards.shapes import Shape
from castle_sim.errors import InputError
from castle_sim.units import MM

MOST_EXAGGERATION = 100
STEEPEST = 0.45  # No bend is enlarged past this root-mean-square slope, or a falling card would fold up.
# Nor so much that a card is shifted farther than this, or than this share of the castle's height.
FARTHEST_SHIFT, FARTHEST_SHARE = 40 * MM, 0.15
OVERSHOOT = 1.4  # Times that shift. The factor is only estimated, so past this it is lowered and tried again.
# m/s. Tumbling cards touch too briefly to follow, so between these speeds exaggeration fades out.
CALM, TUMBLING = 0.15, 0.45
CELLS = (6, 6)  # The corners of these are the points of a card that may touch.
NEAR = 1.5 * MM  # A touch fades out over this gap, so that nothing jumps as cards part.
# The weights of the fit, against 1 for sinking into a card: parting, sliding, and moving at all.
PARTING, SLIDING, MOVING = 0.01, 0.003, 1e-4
ROUNDS = 7
TABLE = -1


class Exaggerated(NamedTuple):
    poses: Poses
    is_limited: bool  # Some bends were enlarged by less than was asked.


class _RestingPoints(NamedTuple):
    """Points of cards that lie on other cards, or on the table."""

    panels: Ints  # (touches, 2): the one whose point it is, and the one that it lies on.
    places: Floats  # (touches, 2, 2): where on each, from -1 to 1.
    sides: Floats  # (touches,): 1 if it is on the side of the other's normal, else -1.
    gaps: Floats  # (touches,)


def require_exaggeration(factor: float) -> None:
    if not 0 <= factor <= MOST_EXAGGERATION:
        raise InputError(f"exaggerate is {factor:g}; it must be from 0 (flat) to {MOST_EXAGGERATION}.")


def describe_exaggeration(factor: float, is_limited: bool) -> str:
    return f"Bending exaggerated {'up to ' * is_limited}× {factor:g}" if factor else "Bent cards drawn flat"


def exaggerated(shapes: Sequence[Shape], poses: Poses, factor: float, speed: float = 0.0) -> Exaggerated:
    """The cards of one moment, bent `factor` times as much. With 0 they are flat.

    `speed` is that of the fastest card.
    """
    if poses.bend is None or factor == 1 or not len(poses):
        return Exaggerated(poses, False)
    if speed >= TUMBLING:
        return Exaggerated(poses if factor else poses.bent_by(None), factor > 1)
    faded = float(np.interp(speed, (CALM, TUMBLING), (1.0, 0.0)))
    touches, slopes = _touches(Panels.of(shapes, poses)), _slopes(shapes, poses.bend).clip(1e-12, STEEPEST)
    # How far cards move for each unit of exaggeration tells how much of it there is room for.
    doubled = _reseated(
        shapes, poses, _enlarged(shapes, poses, np.full(len(poses), 2.0)), touches, ROUNDS // 2
    )
    farthest = max(FARTHEST_SHIFT, FARTHEST_SHARE * poses.position[:, 2].max())
    overall = min(factor, 1 + farthest / max(_largest_shift(poses, doubled), 1e-12)) * faded + (1 - faded)
    while True:
        factors = np.minimum(overall, STEEPEST / slopes)
        shown = _reseated(shapes, poses, _enlarged(shapes, poses, factors), touches, ROUNDS)
        # A card that hangs by one corner swings much farther than in proportion.
        if overall < 1.01 or _largest_shift(poses, shown) <= OVERSHOOT * farthest:
            break
        overall = (1 + overall) / 2
    return Exaggerated(shown if factor else shown.bent_by(None), bool((factors < factor).any()))


def fastest_speeds(times: Floats, frames: Poses) -> Floats:
    """(frames,): of the fastest card, from each frame's neighbours."""
    if len(times) < 2:
        return np.zeros(len(times))
    return np.linalg.norm(np.gradient(frames.position, times, axis=0), axis=-1).max(axis=1, initial=0.0)


def _largest_shift(true: Poses, shown: Poses) -> float:
    return float(np.linalg.norm(shown.position - true.position, axis=1).max())


def _enlarged(shapes: Sequence[Shape], poses: Poses, factors: Floats) -> Poses:
    """A flat card's edges draw in with the square of its deflection. Panels must stay joined."""
    assert poses.bend is not None
    powers = np.array([(1, 1, 1) if shape.folds else (2, 2, 1) for shape in shapes])
    return poses.bent_by(poses.bend * (factors[:, None] ** powers)[..., None])


def _slopes(shapes: Sequence[Shape], bends: Floats) -> Floats:
    """Each card's root-mean-square slope, or its steepest panel's."""
    found = np.empty(len(shapes))
    for shape in set(shapes):
        own = [card for card, other in enumerate(shapes) if other is shape]
        bend = panel_bends(shape, bends[own]) if shape.folds else bends[own, None]
        halves = shape.half_sizes[: len(shape.panels)]
        slopes = [
            bend[:, :, 2] @ grid_terms(CELLS, bend.shape[-1], order).T / halves[:, axis, None]
            for axis, order in enumerate(((1, 0), (0, 1)))
        ]
        found[own] = np.sqrt(np.square(slopes).sum(axis=0).mean(axis=-1)).max(axis=1)
    return found


def _surface(halves: Floats, poses: Poses, cards: Ints, places: Floats) -> Floats:
    """(n, 3): a point of each of some cards, in its own frame."""
    assert poses.bend is not None
    terms = term_values(places, np.ones(2), poses.bend.shape[-1])
    return np.pad(places * halves[cards], ((0, 0), (0, 1))) + np.einsum(
        "nit,nt->ni", poses.bend[cards], terms
    )


def _touches(panels: Panels) -> _RestingPoints:
    """Any point may lie on the table, and those of a card's rim on another card."""
    (shapes, poses, owners), halves = panels, panels.half_sizes
    thicknesses = np.array([shape.thickness for shape in shapes])
    assert poses.bend is not None
    places = grid_places(CELLS).reshape(-1, 2)
    points = grid_points(halves, poses, CELLS).reshape(len(poses), -1, 3)
    low, high = points.min(axis=1) - NEAR, points.max(axis=1) + NEAR
    ones, others = np.nonzero((low[:, None] < high).all(axis=2) & (high[:, None] > low).all(axis=2))
    ones, others = (side[owners[ones] != owners[others]] for side in (ones, others))
    rim = np.flatnonzero(np.abs(places).max(axis=1) == 1)
    local = (points[:, rim][ones] - poses.position[others, None]) @ poses.rotation[others]
    reach = np.column_stack([halves, np.abs(poses.bend[:, 2]).sum(axis=1) + thicknesses]) + NEAR
    pair, point = np.nonzero((np.abs(local) < reach[others, None]).all(axis=2))
    ones, others, local = ones[pair], others[pair], local[pair, point]
    under = np.clip(local[:, :2] / halves[others], -1, 1)
    apart = local - _surface(halves, poses, others, under)
    card, lowest = np.nonzero(points[..., 2] < NEAR)
    found = _RestingPoints(
        np.concatenate([np.column_stack([ones, others]), np.column_stack([card, np.full_like(card, TABLE)])]),
        np.concatenate([np.stack([places[rim[point]], under], axis=1), places[lowest, None].repeat(2, 1)]),
        np.concatenate([np.where(apart[:, 2] < 0, -1.0, 1.0), np.ones(len(card))]),
        np.concatenate(
            [
                np.linalg.norm(apart, axis=1) - (thicknesses[ones] + thicknesses[others]) / 2,
                points[card, lowest, 2] - thicknesses[card] / 2,
            ]
        ).clip(min=0.0),
    )
    return _RestingPoints._make(column[found.gaps < NEAR] for column in found)


def _reseated(
    shapes: Sequence[Shape], true: Poses, enlarged: Poses, touches: _RestingPoints, rounds: int
) -> Poses:
    """The Gauss-Newton method. Each round weighs a touch by whether it has sunk in or parted."""
    from scipy.sparse import csr_array, diags_array
    from scipy.sparse.linalg import spsolve
    from scipy.spatial.transform import Rotation

    before, after = Panels.of(shapes, true), Panels.of(shapes, enlarged)
    is_card, count = touches.panels != TABLE, len(touches.gaps)
    cards, places = before.owners[touches.panels], touches.places.reshape(-1, 2)
    true_points, points = (
        own.poses[touches.panels].apply(
            _surface(own.half_sizes, own.poses, touches.panels.ravel(), places).reshape(-1, 2, 3)
        )
        for own in (before, after)
    )
    to_cards = enlarged[cards].inverse()
    arms, faces = to_cards.apply(points), to_cards.rotation[:, 1] @ after.poses.rotation[touches.panels[:, 1]]
    halves = np.array([shape.half_box for shape in shapes])
    firmness = (1 - touches.gaps / NEAR) ** 2
    columns = (6 * cards[:, None, :, None] + np.arange(6)).repeat(3, axis=1).ravel()
    regularisation = MOVING * np.where(np.arange(6) < 3, 1.0, np.square(halves).sum(axis=1)[:, None]).ravel()
    shown = enlarged.bent_by(None)
    for step in range(rounds if count else 0):
        points = shown[cards].apply(arms)
        moved = (points - true_points) * is_card[..., None]
        axes = np.where(
            is_card[:, 1, None, None], (shown.rotation[cards[:, 1]] @ faces).swapaxes(1, 2), np.eye(3)
        )
        errors = np.einsum("nij,nj->ni", axes, moved[:, 0] - moved[:, 1])
        weights = firmness[:, None] * (SLIDING, SLIDING, PARTING)
        has_sunk = (errors[:, 2] * touches.sides < -touches.gaps) & (step > 0)
        errors[has_sunk, 2] += (touches.gaps * touches.sides)[has_sunk]
        weights[has_sunk, 2] = firmness[has_sunk]
        directions = axes[:, :, None] * (is_card * (1, -1))[:, None, :, None]
        levers = np.cross((points - shown.position[cards])[:, None], directions)
        entries = np.concatenate([directions, levers], axis=-1) * np.sqrt(weights)[..., None, None]
        rows = csr_array(
            (entries.ravel(), columns, 12 * np.arange(3 * count + 1)), (3 * count, 6 * len(true))
        )
        moves = spsolve(
            rows.T @ rows + diags_array(regularisation), -rows.T @ (errors * np.sqrt(weights)).ravel()
        ).reshape(-1, 6)
        shown = Poses(
            shown.position + moves[:, :3], Rotation.from_rotvec(moves[:, 3:]).as_matrix() @ shown.rotation
        )
    return shown.bent_by(enlarged.bend)
