"""Where the pointer puts a part: on a seat, on a pair of ridges, or leaning on another card."""

import math
import warnings
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from castle_sim.arrays import Floats
from castle_sim.building.placements import (
    SAME_HEIGHT,
    Placement,
    antei_turn,
    floor_placements,
    levels_under,
    seat_placement,
    tidy_point,
)
from castle_sim.building.tents import Seating, heading
from castle_sim.cards.bends import surface_frames
from castle_sim.cards.boxes import Boxes, deepest_overlap
from castle_sim.cards.poses import Poses, turned
from castle_sim.cards.shapes import card_shape
from castle_sim.cards.simegu import FOOT_CLEARANCE, folded_tabs
from castle_sim.cards.stock import Kind, Stock
from castle_sim.castle.model import Castle
from castle_sim.castle.plan import QUARTER_TURN, Single
from castle_sim.castle.structure import NONE
from castle_sim.castle.walls import BuiltTent, angle_between
from castle_sim.units import DEG, MM
from castle_sim.viewer.scene import LOWEST_HEADROOM
from castle_sim.viewer.scene.camera import Ray
from castle_sim.viewer.scene.picking import Hit, closest_approach

STOREY_SNAP, BRIDGE_SNAP, MIDDLE_SNAP = 58 * MM, 22 * MM, 25 * MM
SEAT_SNAP, EMPTY_TABLE_SNAP = 36 * MM, 120 * MM
SAME_SEAT = 1 * MM  # Seats whose middles are this close differ only in their turn.
BEHIND_A_HIT = 90 * MM  # A place this far behind what the pointer is on still counts.
ONE_FLOOR = 130 * MM  # Columns this near each other may carry one floor.
GRID = 1 * MM

TAB_SNAP = 9 * MM
ABOVE_THE_FLOOR = 0.01 * MM
SWEEP = np.linspace(0, QUARTER_TURN, 31)
HALVINGS = 10


class SnapTarget(NamedTuple):
    """A place for a floor, and the points near which the pointer chooses it."""

    place: Placement
    handles: Floats
    radius: float


def floor_targets(castle: Castle) -> list[SnapTarget]:
    """The bare tents of each floor, and the gaps between neighbouring floors' tents."""
    found = []
    for place in floor_placements(castle):
        top = np.array([*place.at, place.height])
        floors = {min(castle.structure.supports[wall], default=NONE) for wall in place.on}
        if len(floors) == 1 and NONE not in floors:  # Anywhere on the storey, or where the next will be.
            rise = (0.0, 0.0, place.height - castle.poses.position[floors.pop(), 2])
            found.append(SnapTarget(place, np.linspace(top - rise, top + rise, 7), STOREY_SNAP))
        else:
            found.append(SnapTarget(place, top[None], BRIDGE_SNAP))
    return [*found, *_over_columns(castle)]


def _over_columns(castle: Castle) -> list[SnapTarget]:
    """The middle of each group of folded cards that are equally high, and carry nothing."""
    structure, places = castle.structure, castle.poses.position
    bare = [card for card in np.flatnonzero(structure.upright & castle.folded) if not structure.loads[card]]
    near = np.abs(places[bare][:, None] - places[bare]) < (ONE_FLOOR, ONE_FLOOR, SAME_HEIGHT)
    found = []
    for group in map(list, sorted({tuple(np.compress(row.all(axis=1), bare)) for row in near})):
        low, high = Boxes.of([castle.shapes[card] for card in group], castle.poses[group]).bounds
        middle, (along_x, along_y, _) = places[group].mean(axis=0), np.ptp(places[group], axis=0)
        turn, level = QUARTER_TURN * (along_y > along_x), int(structure.level[group[0]])
        place = Placement(tidy_point(middle), turn, level, high[:, 2].max(), "On the folded cards")
        handles = np.linspace((*place.at, low[:, 2].min()), (*place.at, place.height), 7)
        found.append(SnapTarget(place, handles, STOREY_SNAP))
    return found


def floor_place(ray: Ray, hit: Hit | None, known: list[SnapTarget], turn: float) -> Placement | None:
    """The target that the ray passes nearest, if any. The floor lies along it, or across by `turn`."""
    best = _nearest(ray, known, hit.distance + BEHIND_A_HIT if hit else math.inf)
    return best and best._replace(turn=best.turn + QUARTER_TURN * round(turn / QUARTER_TURN))


def middle_near_ray(ray: Ray) -> Hit | None:
    """The middle of an empty table, if the pointer is on the room above it."""
    above = np.linspace((0, 0, 0), (0, 0, LOWEST_HEADROOM), 4)
    room = SnapTarget(Placement((0.0, 0.0), 0.0), above, EMPTY_TABLE_SNAP)
    return _nearest(ray, [room], math.inf) and Hit(None, np.zeros(3), 0.0)


def seat_near_ray(ray: Ray, hit: Hit | None, castle: Castle, free: list[Placement]) -> Hit | None:
    """The free seat that the pointer is just above, where its tent would stand, as if it were on it."""
    if hit and hit.card is not None and any(hit.card in place.on for place in free):
        return None
    rises = np.outer(np.linspace(0, castle.stock.wall_size(Kind.HEKI)[0], 5), (0, 0, 1))
    rooms = [SnapTarget(place, np.add((*place.at, place.height), rises), SEAT_SNAP) for place in free]
    best = _nearest(ray, rooms, hit.distance if hit else math.inf)
    return best and Hit(best.on[0], np.array([*best.at, best.height]), 0.0)


def seat_places(
    hit: Hit, castle: Castle, seats: list[Seating], turn: float, squares: bool = False
) -> list[Placement]:
    """The seats near the pointer, on the floor that it is on or under the wall that it is on; best first.

    With `squares`, `turn` counts from the way that an Antei's tent would face there.
    """
    if hit.card is None:
        return []
    floors = castle.structure.supports[hit.card] if castle.structure.upright[hit.card] else {hit.card}

    def away(seating: Seating) -> float:
        return math.dist(seating.frame.position[:2], hit.point[:2])

    def rank(seating: Seating) -> tuple[bool, float]:
        at = tidy_point(seating.frame.position)
        wanted = turn + (antei_turn(castle, seating.floor, at) if squares else 0.0)
        return angle_between(heading(seating.frame), wanted) > QUARTER_TURN / 2, away(seating)

    own = [seating for seating in seats if seating.floor in floors]
    reach = min(map(away, own), default=0.0) + SAME_SEAT
    near = sorted((seating for seating in own if away(seating) <= reach), key=rank)
    return [seat_placement(castle, seating) for seating in near]


def over_tent(hit: Hit, castle: Castle, tents: list[BuiltTent]) -> Placement | None:
    """Right over the bare tent that the pointer is on, where a second would double its walls."""
    for tent in tents:
        if hit.card in tent.walls and not any(castle.structure.loads[wall] for wall in tent.walls):
            foot = max((castle.poses.position[floor, 2] for floor in tent.floors - {NONE}), default=0.0)
            at, storey = tidy_point(np.array(tent.at)), levels_under(castle, foot)
            return Placement(at, tent.heading - QUARTER_TURN, storey, foot)
    return None


def free_place(hit: Hit, castle: Castle, turn: float, snaps: bool) -> Placement:
    """To the nearest millimetre, or in the middle of the table, where a castle's first part always goes."""
    x, y = (np.round(hit.point[:2] / GRID) * GRID).tolist()
    is_middle = snaps and hit.card is None and (not castle.cards or math.hypot(x, y) < MIDDLE_SNAP)
    if is_middle:
        remark = "In the middle" if castle.cards else "The first part goes in the middle"
        return Placement((0.0, 0.0), turn, remark=remark)
    return Placement((x, y), turn, levels_under(castle, hit.point[2]), hit.point[2])


def _nearest(ray: Ray, known: list[SnapTarget], farthest: float) -> Placement | None:
    """Of the places whose handles the ray passes within their radius, and before it has gone so far."""
    best, least = None, 1.0
    for target in known:
        along, miss = closest_approach(ray, target.handles)
        if (score := miss[along < farthest].min(initial=math.inf) / target.radius) < least:
            best, least = target.place, score
    return best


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
    """A single card, stood on its foot and tipped until it touches. If it meets nothing, it ends flat."""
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
    up = np.array([math.sin(lean), 0, math.cos(lean)])
    outward = np.array([-math.cos(lean), 0, math.sin(lean)])
    across = np.array([0.0, 1.0, 0.0])
    axes = (up, across, outward) if kind.stands_tall else (-across, up, outward)
    centre = up * stock.wall_size(kind)[0] / 2 + outward * stock.spec(kind).thickness / 2
    return foot @ Poses(np.add(centre, (0, 0, ABOVE_THE_FLOOR)), np.column_stack(axes))
