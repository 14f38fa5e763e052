"""Lowering a part onto whatever is beneath it."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.cards.boxes import Boxes, deepest_overlap, first_touch, points_under
from castle_sim.cards.poses import Poses, cross, turned
from castle_sim.cards.shapes import Shape
from castle_sim.castle.plan import Point
from castle_sim.units import MM

CLEARANCE = 0.002 * MM  # A part is let go this far above what it lands on.
STEEPEST = 0.2  # A part that would have to slope more than this to rest is not balanced.
SNAGGED = 1 * MM  # A part that a slip of the hand leaves this much higher has landed on an obstacle.
LAP = 5 * MM  # A flat card that reaches no farther into its neighbour is meant to lie over its edge.

LEVEL_PREFERENCE = 0.01 * MM  # Of height, per unit of slope: on one ridge, any slope is as low as another.
CLEARED = 1e-12  # m: a point that is no farther above the plane is under it.
MOST_PIVOTS = 200  # About ten are needed.

_ASIDE = LEVEL_PREFERENCE * np.array([(-1, -1, 0), (-1, 1, 0), (1, -1, 0), (1, 1, 0)])
_SLOPES = np.array([(0.0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1)])


class RestingPlane(NamedTuple):
    """The plane that a part comes to rest on. Unbalanced, it is level with the highest point under it."""

    frame: Poses
    is_balanced: bool


def resting_plane(
    below: Boxes, at: Point, turn: float, patches: Sequence[tuple[Point, Point]]
) -> RestingPlane:
    """The lowest plane at `at` that clears everything under the patches of a part's underside.

    Each patch is a rectangle (lowest x and y, highest x and y) in the part's own frame.
    """
    level = Poses.at((*at, 0.0), turned(turn))
    local = below.seen_from(level)
    points = np.concatenate([points_under(local, np.array(low), np.array(high)) for low, high in patches])
    top = points[:, 2].max()
    height, slope_x, slope_y = lowest_plane(
        points[points[:, 2] >= top - 2 * STEEPEST * np.abs(patches).sum(axis=2).max()], STEEPEST
    )
    if max(abs(slope_x), abs(slope_y)) > 0.999 * STEEPEST:
        return RestingPlane(level.shifted((0.0, 0.0, top)), is_balanced=False)
    along_x, normal = (
        np.divide(axis, np.linalg.norm(axis)) for axis in ((1, 0, slope_x), (-slope_x, -slope_y, 1))
    )
    axes = np.column_stack([along_x, cross(normal, along_x), normal])
    return RestingPlane(level @ Poses.at((0.0, 0.0, height), axes), is_balanced=True)


def aimed_rest(below: Boxes, aim: Poses, slip: Poses, patches: Sequence[tuple[Point, Point]]) -> RestingPlane:
    """Where a part rests when the hand is off by `slip`. A hand that meets an obstacle aims again."""

    def rest_at(pose: Poses) -> RestingPlane:
        return resting_plane(below, (pose.position[0], pose.position[1]), heading(pose), patches)

    slipped = rest_at(aim @ slip)
    if slipped.is_balanced and slipped.frame.rotation[2, 2] > math.cos(SNAGGED / np.abs(patches).max()):
        return slipped
    exact = rest_at(aim)
    return exact if slipped.frame.position[2] > exact.frame.position[2] + SNAGGED else slipped


def heading(pose: Poses) -> float:
    """The direction of a frame's own x axis, seen from above."""
    return math.atan2(pose.rotation[1, 0], pose.rotation[0, 0])


def lowered(shape: Shape, poses: Poses, below: Boxes) -> tuple[Poses, float, int | None]:
    """Cards of one shape, moved straight up or down together to their first touch from above.

    Also returns how far up that is, and the card touched (None for the table).
    """
    lift, touched = first_touch(Boxes.of([shape] * len(poses), poses), below)
    return poses.shifted((0.0, 0.0, lift + CLEARANCE)), lift, touched


def lapped(shape: Shape, pose: Poses, below: Boxes) -> Poses:
    """A card at an exact pose; one thickness higher if it only clips the edge of a card level with it."""
    plate = Boxes.of([shape], pose)[:1]
    if deepest_overlap(plate, below)[0] < shape.thickness / 2:
        return pose
    middle = replace(plate, halves=np.maximum(plate.halves - (LAP, LAP, 0.0), 0.0))
    raised = pose.shifted((0.0, 0.0, shape.thickness + CLEARANCE))
    is_clear = all(deepest_overlap(part, below)[1] is None for part in (middle, Boxes.of([shape], raised)))
    return raised if is_clear else pose


def lowest_plane(points: Floats, steepest: float) -> tuple[float, float, float]:
    """The lowest plane over some points: its height at the origin, and its slopes, up to `steepest`.

    This is a linear programme in three unknowns. SciPy takes longer to set one up than a storey takes to
    settle, so Lemke's dual simplex method is written out.
    """
    if np.ptp(points[:, 2]) < CLEARED:
        return float(points[0, 2]), 0.0, 0.0
    # To clear each point all round by a little is to charge for the size of the slopes.
    spread = (points[:, None] + _ASIDE).reshape(-1, 3)
    rows = np.concatenate([_SLOPES, np.column_stack([np.ones(len(spread)), spread[:, :2]])])
    least = np.concatenate([np.full(len(_SLOPES), -steepest), spread[:, 2]])
    # It starts on the highest point, tipped as far as it may be. Three constraints always bear its weight.
    top = int(spread[:, 2].argmax())
    bearing = [len(_SLOPES) + top, int(spread[top, 0] > 0), 2 + int(spread[top, 1] > 0)]
    for _ in range(MOST_PIVOTS):
        inverse = np.linalg.inv(rows[bearing])
        plane = inverse @ least[bearing]
        excess = least - rows @ plane
        if excess[worst := int(excess.argmax())] < CLEARED:
            break
        relief = (rows[worst] @ inverse).tolist()
        ratios = [
            max(load, 0.0) / by if by > 1e-9 else np.inf for load, by in zip(inverse[0], relief, strict=True)
        ]
        bearing[ratios.index(min(ratios))] = worst
    _, slope_x, slope_y = plane.tolist()
    return float((points @ (-slope_x, -slope_y, 1.0)).max()), slope_x, slope_y
