"""A single card, stood on its foot and tipped until it touches something."""

import math
import warnings
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from castle_sim.building.tents import heading
from castle_sim.cards.bends import surface_frames
from castle_sim.cards.boxes import Boxes, deepest_overlap
from castle_sim.cards.poses import Poses, turned
from castle_sim.cards.shapes import card_shape
from castle_sim.cards.simegu import FOOT_CLEARANCE, folded_tabs
from castle_sim.cards.stock import Kind, Stock
from castle_sim.castle.model import Castle
from castle_sim.castle.plan import QUARTER_TURN, Single
from castle_sim.units import DEG, MM
from castle_sim.viewer.editing.snapping import GRID
from castle_sim.viewer.scene.picking import Hit

TAB_SNAP = 9 * MM
ABOVE_THE_FLOOR = 0.01 * MM
SWEEP = np.linspace(0, QUARTER_TURN, 31)
HALVINGS = 10


class Leaning(NamedTuple):
    """`lean` is from the vertical; None if there is no room to stand the card up."""

    single: Single
    lean: float | None


def foot_at(hit: Hit, castle: Castle, turn: float, snaps: bool) -> Poses:
    """The frame of a foot: the card tips towards its +x. Near a Simegu, the foot is set against it."""
    stock = castle.stock
    if hit.card is None:
        return Poses.at((*np.round(hit.point[:2] / GRID) * GRID, 0.0), turned(turn))
    floor, shape = castle.poses[hit.card], castle.shapes[hit.card]
    x, y, _ = floor.inverse().apply(hit.point)
    is_face_up = floor.rotation[2, 2] > 0
    tabs = folded_tabs(castle.cards[hit.card].kind, stock) if snaps and is_face_up else []
    tab = min(tabs, key=lambda tab: math.dist(tab[:2], (x, y)), default=None)
    if tab is None or math.dist(tab[:2], (x, y)) > TAB_SNAP:
        top = hit.point + np.array([0.0, 0.0, shape.thickness / 2])
        return Poses.at(top, turned(turn))
    facing = QUARTER_TURN * (tab.axis + 1 - tab.facing)
    root = Poses.at((tab.x, tab.y, 0.0))
    if floor.bend is not None:
        root = surface_frames(shape, floor.bend, root.position[None, :2])[0]
    face = floor @ root @ Poses.at((0.0, 0.0, stock.thickness / 2), turned(facing))
    return Poses.at(face.apply((stock.thickness + FOOT_CLEARANCE, 0.0, 0.0)), turned(heading(face)))


def leaning(kind: Kind, value: int | None, foot: Poses, others: Boxes, stock: Stock) -> Leaning:
    """The card at its first touch. If it meets nothing, it ends flat."""
    shape = card_shape(kind, stock)
    reach = shape.radius * 2 + others.halves.max(initial=0.0) * 1.5
    near = others[np.linalg.norm(others.poses.position - foot.position, axis=1) < reach]

    def is_blocked(lean: float) -> bool:
        return deepest_overlap(Boxes.of([shape], _pose(kind, foot, lean, stock)[None]), near)[0] > 0

    first = next((index for index, lean in enumerate(SWEEP) if is_blocked(lean)), None)
    clear = QUARTER_TURN if first is None else float(SWEEP[max(first - 1, 0)])
    if first:
        step = float(SWEEP[1])
        for _ in range(HALVINGS):
            step /= 2
            clear += 0.0 if is_blocked(clear + step) else step
    pose = _pose(kind, foot, clear, stock)
    x, y, z = (np.round(pose.position / MM, 3) * MM).tolist()
    with warnings.catch_warnings(action="ignore"):  # An upright Heki has many sets of angles; any will do.
        angles = Rotation.from_matrix(pose.rotation).as_euler("xyz", degrees=True)
    roll, pitch, yaw = (np.round(angles, 3) * DEG).tolist()
    return Leaning(Single(kind, (x, y, z), (roll, pitch, yaw), value), None if first == 0 else clear)


def _pose(kind: Kind, foot: Poses, lean: float, stock: Stock) -> Poses:
    """Hinged on its inner bottom edge, with its face outward."""
    up, outward = (
        np.array([math.sin(lean), 0, math.cos(lean)]),
        np.array([-math.cos(lean), 0, math.sin(lean)]),
    )
    across = np.array([0.0, 1.0, 0.0])
    axes = (up, across, outward) if kind.stands_tall else (-across, up, outward)
    centre = (
        up * stock.wall_size(kind)[0] / 2 + outward * stock.spec(kind).thickness / 2 + (0, 0, ABOVE_THE_FLOOR)
    )
    return foot @ Poses(centre, np.column_stack(axes))
