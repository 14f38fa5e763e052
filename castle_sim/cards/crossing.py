"""Cards that have passed through one another or into the table, which only a failing solver allows."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from castle_sim.arrays import Bools, Floats
from castle_sim.cards.boxes import Boxes
from castle_sim.cards.poses import Poses
from castle_sim.cards.shapes import Shape

TABLE = -1
_ROUND_THE_EDGE = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)])


def crossings(shapes: Sequence[Shape], poses: Poses) -> list[tuple[int, int]]:
    """Each card whose middle plane passes through an earlier card's or tab's, with that card or `TABLE`."""
    if not shapes:
        return []
    boxes = Boxes.of(shapes, poses)
    halves = np.maximum(boxes.halves - boxes.halves[:, 2:], 0.0)  # Edges are rounded by half the thickness.
    corners = boxes.poses[:, None].apply(_ROUND_THE_EDGE * halves[:, None])
    low, high = corners.min(axis=1), corners.max(axis=1)
    reach = 2 * np.linalg.norm(halves, axis=1).max()
    first, second = KDTree(boxes.poses.position).query_pairs(reach, output_type="ndarray").T
    near = ((low[first] <= high[second]) & (low[second] <= high[first])).all(axis=1)
    near &= boxes.owners[first] != boxes.owners[second]
    edged, faced = np.append(first[near], second[near]), np.append(second[near], first[near])
    through = _pierces(corners[edged], boxes.poses[faced], halves[faced])
    pairs = zip(boxes.owners[edged[through]].tolist(), boxes.owners[faced[through]].tolist(), strict=True)
    sunk = {(card, TABLE) for card in boxes.owners[low[:, 2] < 0].tolist()}
    return sorted(sunk | {(max(pair), min(pair)) for pair in pairs})


def _pierces(corners: Floats, faces: Poses, halves: Floats) -> Bools:
    """For pairs of rectangles: whether an edge between `corners` (pairs, 4, 3) goes through the face."""
    starts = faces.inverse()[:, None].apply(corners)
    ends = np.roll(starts, 1, axis=1)
    changes_side = starts[..., 2] * ends[..., 2] < 0
    share = starts[..., 2] / np.where(changes_side, starts[..., 2] - ends[..., 2], 1.0)
    meets = (starts + share[..., None] * (ends - starts))[..., :2]
    return np.asarray((changes_side & (np.abs(meets) <= halves[:, None, :2]).all(axis=-1)).any(axis=1))
