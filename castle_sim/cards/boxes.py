"""Cards as square-edged boxes: overlaps, and what a card meets on its way down."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import product

import numpy as np

from castle_sim.arrays import Bools, Floats, Ints
from castle_sim.cards.bends import panel_bends, surface_frames
from castle_sim.cards.poses import Poses, cross
from castle_sim.cards.shapes import Shape

GRAZE = 1e-7  # m: boxes that overlap by less slide past each other.
AS_GOOD_AS_FLAT = 5e-6  # m
MOSAIC = 8, 6  # Boxes along a bent plate's x and y,
PANEL_MOSAIC = 3, 6  # and along each panel's of a folded card.
FEW = 40  # Cards. The boxes of more are not worth keeping.
_TINY = 1e-9
_ROUNDING = 1e-12  # m

_CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))
_EDGES = np.array([(a, a | bit) for a in range(8) for bit in (1, 2, 4) if not a & bit])


@dataclass(frozen=True, eq=False)
class Boxes:
    """Boxes, each with the number of the card that it is part of."""

    poses: Poses
    halves: Floats  # (n, 3)
    owners: Ints
    are_tabs: Bools

    @classmethod
    def of(cls, shapes: Sequence[Shape], poses: Poses) -> "Boxes":
        """The plates and tabs of cards at given poses. A bent plate is a mosaic of small flat ones."""
        if not shapes:
            return cls(poses.bent_by(None), np.empty((0, 3)), np.empty(0, np.int64), np.empty(0, bool))
        is_common = poses.bend is None and len(shapes) <= FEW
        local = _flat_boxes(tuple(shapes)) if is_common else _own_boxes(shapes, poses.bend)
        placed = poses.bent_by(None)[local.owners] @ local.poses
        return cls(placed, local.halves, local.owners, local.are_tabs)

    def __len__(self) -> int:
        return len(self.owners)

    def __getitem__(self, keep: Bools | Ints | slice) -> "Boxes":
        return Boxes(self.poses[keep], self.halves[keep], self.owners[keep], self.are_tabs[keep])

    def seen_from(self, frame: Poses) -> "Boxes":
        return replace(self, poses=frame.inverse() @ self.poses)

    @cached_property
    def bounds(self) -> tuple[Floats, Floats]:
        """The lowest and highest x, y and z of each box."""
        reach = np.einsum("nij,nj->ni", np.abs(self.poses.rotation), self.halves)
        return self.poses.position - reach, self.poses.position + reach

    @cached_property
    def corners(self) -> Floats:
        """(n, 8, 3)"""
        return self.poses[:, None].apply(_CORNERS * self.halves[:, None])


def first_touch(moving: Boxes, fixed: Boxes) -> tuple[float, int | None]:
    """Lower `moving` from far above: how much higher than now it first touches, and which card.

    The card is None for the table.
    """
    to_table = -float(moving.bounds[0][:, 2].min())
    ones, others = _pairs_within_bounds(moving, fixed, axes=2)
    axes, apart, reach = _separating_axes(moving[ones], fixed[others])
    # Along each axis the boxes overlap over a range of lifts; they collide where all the ranges meet.
    rise = np.where(np.abs(axes[..., 2]) > _TINY, axes[..., 2], _TINY)
    middle, half_range = -apart / rise, (reach - GRAZE) / np.abs(rise)
    lifts = (middle + half_range).min(axis=1)
    lifts[(middle - half_range).max(axis=1) >= lifts] = -np.inf
    if lifts.max(initial=-np.inf) <= to_table:
        return to_table, None
    return float(lifts.max()), int(fixed.owners[others[lifts.argmax()]])


def deepest_overlap(one: Boxes, other: Boxes) -> tuple[float, int | None]:
    """How deep `one` is inside any of `other`, and inside which card. Zero and None if it is clear."""
    ones, others = _pairs_within_bounds(one, other, axes=3)
    _, apart, reach = _separating_axes(one[ones], other[others])
    depths = (reach - np.abs(apart)).min(axis=1)
    if depths.max(initial=0.0) <= 0:
        return 0.0, None
    return float(depths.max()), int(other.owners[others[depths.argmax()]])


def points_under(boxes: Boxes, low: Floats, high: Floats) -> Floats:
    """(n, 3): the corners of what is left of the boxes, and of the table, when cut to a range of x and y."""
    within = (boxes.bounds[0][:, :2] < high - GRAZE) & (boxes.bounds[1][:, :2] > low + GRAZE)
    under = boxes[np.flatnonzero(within.all(axis=1))]
    starts = under.corners[:, _EDGES[:, 0]].reshape(-1, 3)
    runs = under.corners[:, _EDGES[:, 1]].reshape(-1, 3) - starts
    enter, leave = _clip(starts[:, :2], runs[:, :2], low, high)
    enter, leave = np.maximum(enter, 0.0), np.minimum(leave, 1.0)
    on_edges = [(starts + fraction[:, None] * runs)[enter <= leave] for fraction in (enter, leave)]

    posts = np.array([(x, y, 0.0) for x in (low[0], high[0]) for y in (low[1], high[1])])
    local_posts = under.poses.inverse()[:, None].apply(posts)
    halves = under.halves[:, None] + (_ROUNDING, _ROUNDING, 0.0)  # A foot may be just as wide as its floor.
    bottom, top = _clip(local_posts, under.poses.rotation[:, None, 2], -halves, halves)
    on_faces = np.concatenate([np.broadcast_to(posts[:, :2], (len(under), 4, 2)), top[..., None]], axis=2)
    return np.concatenate([*on_edges, on_faces[bottom <= top], posts])


def _own_boxes(shapes: Sequence[Shape], bends: Floats | None = None) -> Boxes:
    """The boxes of some cards, each in its own card's frame."""
    local, halves, tabs = zip(
        *map(_pieces, shapes, [None] * len(shapes) if bends is None else bends), strict=True
    )
    owners = np.repeat(np.arange(len(shapes)), list(map(len, halves)))
    return Boxes(Poses.concatenate(list(local)), np.concatenate(halves), owners, np.concatenate(tabs))


_flat_boxes = lru_cache(maxsize=256)(_own_boxes)  # Each trial of a castle asks for the same few sets.


def _pieces(shape: Shape, bend: Floats | None) -> tuple[Poses, Floats, Bools]:
    """The poses and half extents of a card's boxes in its own frame, and which are tabs."""
    if bend is None or np.abs(bend).sum() < AS_GOOD_AS_FLAT:
        return shape.rectangles, shape.half_extents, shape.rooted
    return _mosaic(shape, bend.astype(float).tobytes())


@lru_cache(maxsize=2048)  # A builder asks again for each piece of a course.
def _mosaic(shape: Shape, packed_bend: bytes) -> tuple[Poses, Floats, Bools]:
    bend = np.frombuffer(packed_bend).reshape(3, -1)
    if shape.folds:
        bends = zip(shape.panels, panel_bends(shape, bend), strict=True)
        frames, halves = zip(*(_tiles(panel, own, PANEL_MOSAIC) for panel, own in bends), strict=True)
        placed = Poses.concatenate([shape.rectangles[number] @ own for number, own in enumerate(frames)])
        return placed, np.concatenate(halves), np.zeros(len(placed), bool)
    tiles, tile_halves = _tiles(shape, bend, MOSAIC)
    tabs = shape.rectangles[1:]
    roots = tabs.position * (1.0, 1.0, 0.0)
    carried = surface_frames(shape, bend, roots[:, :2]) @ tabs.shifted(-roots)
    return (
        Poses.concatenate([tiles, carried]),
        np.concatenate([tile_halves, shape.half_extents[1:]]),
        np.concatenate([np.zeros(len(tiles), bool), shape.rooted[1:]]),
    )


def _tiles(shape: Shape, bend: Floats, counts: tuple[int, int]) -> tuple[Poses, Floats]:
    half = shape.half_sizes[0] / counts
    middles = (2 * np.indices(counts).reshape(2, -1).T + 1 - counts) * half
    return surface_frames(shape, bend, middles), np.tile([*half, shape.thickness / 2], (len(middles), 1))


def _clip(starts: Floats, runs: Floats, low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """The multiples of `runs` at which lines enter and leave a box."""
    runs = np.where(np.abs(runs) > _TINY**2, runs, _TINY**2)
    first, second = (low - starts) / runs, (high - starts) / runs
    return np.minimum(first, second).max(axis=-1), np.maximum(first, second).min(axis=-1)


def _pairs_within_bounds(one: Boxes, other: Boxes, axes: int) -> tuple[Ints, Ints]:
    (low, high), (other_low, other_high) = one.bounds, other.bounds
    overlap = (low[:, None, :axes] < other_high[:, :axes]) & (high[:, None, :axes] > other_low[:, :axes])
    ones, others = np.nonzero(overlap.all(axis=2))
    return ones, others


def _separating_axes(one: Boxes, other: Boxes) -> tuple[Floats, Floats, Floats]:
    """For pairs of boxes: 15 unit axes, the distance of the centres along each, and the summed reach.

    This is the separating axis test of Gottschalk, Lin and Manocha, "OBBTree" (1996).
    """
    own, others = one.poses.rotation.swapaxes(1, 2), other.poses.rotation.swapaxes(1, 2)
    crossed = cross(own[:, :, None], others[:, None]).reshape(-1, 9, 3)
    lengths = np.linalg.norm(crossed, axis=2, keepdims=True)
    # Parallel edges give no axis; a face's axis stands in, which changes nothing.
    crossed = np.where(lengths > 1e-6, crossed / np.maximum(lengths, 1e-6), own[:, :1])
    axes = np.concatenate([own, others, crossed], axis=1)
    apart = np.einsum("nak,nk->na", axes, one.poses.position - other.poses.position)
    reach = sum(
        np.einsum("nak,nk->na", np.abs(axes @ box.poses.rotation), box.halves) for box in (one, other)
    )
    return axes, apart, np.asarray(reach)
