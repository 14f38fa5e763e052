"""Cards that have passed through one another or into the table, which only a failing solver allows."""

from collections.abc import Sequence

import numpy as np

from castle_sim.arrays import Bools, Floats, Ints
from castle_sim.cards.bends import bent_points, surface_frames
from castle_sim.cards.boxes import Boxes
from castle_sim.cards.panels import Panels
from castle_sim.cards.poses import Poses
from castle_sim.cards.shapes import Shape

TABLE = -1
EDGE_POINTS = 33  # Along a bent edge, so that the lines between them stray by microns.
CLOSING_IN = 4  # Steps towards the nearest point of a bent plate, at most.
CLOSE_ENOUGH = 0.1e-3  # m: after so short a step, the next would be microns.
SWEPT_AT_ONCE = 64  # Boxes.
_ROUND_THE_EDGE = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)])


def crossings(shapes: Sequence[Shape], poses: Poses) -> list[tuple[int, int]]:
    """Each card whose middle plane passes through an earlier card's or tab's, with that card or `TABLE`.

    A folded card that passes through itself is paired with itself.
    """
    if not shapes:
        return []
    if any(shape.folds for shape in shapes):
        panels, panel_poses, owners = Panels.of(shapes, poses)
        cards = [*owners.tolist(), TABLE]
        apart = (
            (one, other)
            for one, other in crossings(panels, panel_poses)
            if one - other != 1 or cards[one] != cards[other]
        )
        return sorted({(cards[one], cards[other]) for one, other in apart})
    if poses.bend is not None:
        return _bent_crossings(shapes, poses)
    boxes = Boxes.of(shapes, poses)
    halves = np.maximum(boxes.halves - boxes.halves[:, 2:], 0.0)  # Edges are rounded by half the thickness.
    corners = boxes.poses[:, None].apply(_ROUND_THE_EDGE * halves[:, None])
    low, high = corners.min(axis=1), corners.max(axis=1)
    first, second = _overlapping(low, high)
    near = boxes.owners[first] != boxes.owners[second]
    edged, faced = np.append(first[near], second[near]), np.append(second[near], first[near])
    through = _pierces(corners[edged], boxes.poses[faced], halves[faced])
    pairs = zip(boxes.owners[edged[through]].tolist(), boxes.owners[faced[through]].tolist(), strict=True)
    sunk = {(card, TABLE) for card in boxes.owners[low[:, 2] < 0].tolist()}
    return sorted(sunk | {(max(pair), min(pair)) for pair in pairs})


def _overlapping(low: Floats, high: Floats) -> Ints:
    """(2, pairs): the upright boxes, each from `low` to `high`, that overlap. By sweep and prune along x."""
    order = np.argsort(low[:, 0])
    low, high = low[order], high[order]
    ends = np.searchsorted(low[:, 0], high[:, 0], side="right")
    pairs = []
    for start in range(0, len(low), SWEPT_AT_ONCE):
        ones = slice(start, start + SWEPT_AT_ONCE)
        others = slice(start, ends[ones].max())
        meet = ((low[ones, None] <= high[others]) & (low[others] <= high[ones, None])).all(axis=2)
        pairs.append(order[start + np.argwhere(np.triu(meet, 1)).T])
    return np.concatenate(pairs, axis=1)


def _pierces(corners: Floats, faces: Poses, halves: Floats) -> Bools:
    """For pairs of rectangles: whether an edge between `corners` (pairs, 4, 3) goes through the face."""
    starts = faces.inverse()[:, None].apply(corners)
    return np.asarray(_meets(starts, np.roll(starts, 1, axis=1), halves[:, None, :2]).any(axis=1))


def _meets(starts: Floats, ends: Floats, halves: Floats) -> Bools:
    """Which straight lines go through a rectangle that lies about the origin in the x-y plane."""
    changes_side = starts[..., 2] * ends[..., 2] < 0
    share = starts[..., 2] / np.where(changes_side, starts[..., 2] - ends[..., 2], 1.0)
    meets = (starts + share[..., None] * (ends - starts))[..., :2]
    return np.asarray(changes_side & (np.abs(meets) <= halves).all(axis=-1))


def _bent_crossings(shapes: Sequence[Shape], poses: Poses) -> list[tuple[int, int]]:
    """Two sheets cross where an edge of one changes sides of the other, within its outline."""
    bends = poses.bend_in(poses.terms)
    edges: list[Floats] = [np.empty(0)] * len(shapes)
    for shape in set(shapes):
        cards, flat = [card for card, own in enumerate(shapes) if own is shape], _edge_points(shape)
        points = bent_points(shape, bends[cards], flat.reshape(-1, 3)) @ poses.rotation[cards].swapaxes(1, 2)
        for card, own_points in zip(cards, points + poses.position[cards, None], strict=True):
            edges[card] = own_points.reshape(flat.shape)
    found = {(card, TABLE) for card, points in enumerate(edges) if points[..., 2].min() < 0}
    low, high = (np.array([end(points, axis=(0, 1)) for points in edges]) for end in (np.min, np.max))
    bulges = 2 * np.abs(bends).sum(axis=(1, 2))[:, None]  # How far a plate may stand out from its edges.
    pairs = _overlapping(low - bulges, high + bulges)
    edged, faced = pairs.ravel(), pairs[::-1].ravel()
    for card in np.unique(faced).tolist():
        others = edged[faced == card].tolist()
        lines = np.concatenate([edges[other] for other in others])
        local = (lines - poses.position[card]) @ poses.rotation[card]
        owners = np.repeat(others, [len(edges[other]) for other in others])
        through = owners[_passing_through(local, shapes[card], bends[card])]
        found |= {(max(card, other), min(card, other)) for other in through.tolist()}
    return sorted(found)


def _edge_points(shape: Shape) -> Floats:
    """(edges, EDGE_POINTS, 3): along each edge of a flat card's plate and tabs."""
    halves = np.maximum(shape.half_extents - shape.thickness / 2, 0.0)
    corners = shape.rectangles[:, None].apply(_ROUND_THE_EDGE * halves[:, None])
    return np.linspace(corners, np.roll(corners, 1, axis=1), EDGE_POINTS, axis=2).reshape(-1, EDGE_POINTS, 3)


def _passing_through(lines: Floats, shape: Shape, bend: Floats) -> Ints:
    """Which of the lines of points, given in a bent card's frame, go through its plate."""
    half = shape.half_sizes[0] - shape.thickness / 2
    slab = np.append(half, 0.0) + np.abs(bend).sum(axis=1)
    starts, ends = lines[:, :-1], lines[:, 1:]
    is_near = ((np.minimum(starts, ends) <= slab) & (np.maximum(starts, ends) >= -slab)).all(axis=2)
    line, stretch = np.nonzero(is_near)
    is_used = np.zeros(lines.shape[:2], bool)
    is_used[line, stretch] = is_used[line, stretch + 1] = True
    points = lines[is_used]
    places = points[:, :2]
    for _ in range(CLOSING_IN):
        within = np.clip(places, -half, half)
        frames = surface_frames(shape, bend, within)
        offsets = np.einsum("pij,pi->pj", frames.rotation, points - frames.position)
        places, before = within + offsets[:, :2], places
        if np.abs(places - before).max(initial=0.0) < CLOSE_ENOUGH:
            break
    flattened = np.zeros_like(lines)
    flattened[is_used] = np.column_stack([places, offsets[:, 2]])
    return line[_meets(flattened[line, stretch], flattened[line, stretch + 1], half)]
