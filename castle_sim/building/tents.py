"""Standing a tent: finding its seat, narrowing it to clear the tabs, and posing its walls."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.building.lowering import aimed_rest, heading, lowered, resting_plane
from castle_sim.cards.boxes import Boxes
from castle_sim.cards.poses import Poses, turned
from castle_sim.cards.shapes import Shape, card_shape
from castle_sim.cards.simegu import FOOT_CLEARANCE, Seat, foot_reach, lean_for_reach, seats
from castle_sim.cards.stock import Kind, Stock
from castle_sim.castle.plan import Point, Tent
from castle_sim.castle.walls import angle_between, steeper_axis
from castle_sim.units import DEG, MM, G

SEAT_RANGE = 6 * MM  # A tent this near a seat, and
SEAT_TURN = 15 * DEG  # turned this little from it, is put into it.
SEAT_SLOPE = 15 * DEG  # A floor that slopes more seats nothing.
PERCHED = 2 * MM  # Feet this far above the floor are not on it. A tent nested on another is lower.
NARROWEST = 1 * DEG
LEVEL = 0.2 * DEG  # On a floor that slopes more, a ridge is moved uphill
TUCK = 0.1  # by this much of a card's thickness.
PINCH = 3.0  # times a wall's weight


class Seating(NamedTuple):
    """A seat, the floor card that it is on, and its frame: on that card's face, with the ridge along y."""

    floor: int
    seat: Seat
    frame: Poses


@dataclass(frozen=True)
class Stance:
    """Where a tent's feet will be."""

    tent: Tent
    frame: Poses
    lean: float
    planned_lean: float
    seating: Seating | None = None
    is_balanced: bool = True


def all_seats(
    kinds: Sequence[Kind], poses: Poses, stock: Stock, floors: Sequence[int] | None = None
) -> list[Seating]:
    """The seats of every card, or of the given ones, that lies face up."""
    return [
        Seating(floor, seat, poses[floor] @ _seat_frame(seat, stock.thickness))
        for floor in (range(len(kinds)) if floors is None else floors)
        for seat in seats(kinds[floor], stock)
        if poses.rotation[floor, 2, 2] > math.cos(SEAT_SLOPE)
    ]


@lru_cache(maxsize=64)
def _seat_frame(seat: Seat, thickness: float) -> Poses:
    return Poses.at((seat.x, 0.0, thickness / 2), turned(seat.turn))


def find_seat(tent: Tent, kinds: Sequence[Kind], poses: Poses, stock: Stock) -> Seating | None:
    """The nearest seat on the highest floor that has one near the tent."""
    distances = np.linalg.norm(poses.position[:, :2] - tent.at, axis=1)
    nearby = np.flatnonzero(distances < max(map(max, stock.sizes)) / 2)
    for floor in nearby[np.argsort(-poses.position[nearby, 2], kind="stable")].tolist():
        fitting = [seating for seating in all_seats(kinds, poses, stock, [floor]) if _fits(seating, tent)]
        if fitting:
            return min(fitting, key=lambda seating: math.dist(seating.frame.position[:2], tent.at))
    return None


def seated_stance(tent: Tent, seating: Seating, slip: Poses, below: Boxes, stock: Stock) -> Stance | None:
    """A tent in a seat, off by the hand's `slip`, as wide as the tabs allow. None if the seat is covered."""
    slope_length, thickness = stock.wall_size(tent.kind)[0], stock.spec(tent.kind).thickness
    seat_reach = foot_reach(stock.wall_size(Kind.HEKI)[0], stock.thickness, seating.seat.lean)
    planned = min(lean_for_reach(slope_length, thickness, seat_reach), tent.lean or math.inf)
    floor = below[below.owners == seating.floor]
    plate, tabs = floor[~floor.are_tabs], floor[floor.are_tabs]
    # A hand that meets an obstacle aims again, with less error.
    for frame in (seating.frame @ slip, seating.frame):
        reach = _reach_between_tabs(tabs.seen_from(frame), tent.kind, planned, seat_reach, stock)
        lean = max(lean_for_reach(slope_length, thickness, reach), NARROWEST)
        if len(plate) > 1:  # A bent floor, whose seats are only on its mean plane.
            frame = resting_plane(
                plate, tuple(frame.position[:2]), heading(frame), _feet(tent, lean, stock)
            ).frame
        stance = Stance(tent, frame, lean, planned, seating)
        if stood(stance, below, stock)[1] < PERCHED:
            return stance
    return None


def free_stance(tent: Tent, slip: Poses, below: Boxes, stock: Stock) -> Stance:
    """A tent that only friction will hold."""
    lean = tent.lean or stock.lean
    rest = aimed_rest(below, Poses.at((*tent.at, 0.0), turned(tent.turn)), slip, _feet(tent, lean, stock))
    return Stance(tent, rest.frame, lean, lean, is_balanced=rest.is_balanced)


def _feet(tent: Tent, lean: float, stock: Stock) -> list[tuple[Point, Point]]:
    """The strips that a tent's feet cover, in its own frame."""
    slope_length, ridge_length = stock.wall_size(tent.kind)
    inner = slope_length * math.sin(lean)
    outer = foot_reach(slope_length, stock.spec(tent.kind).thickness, lean)
    return [
        ((near, -ridge_length / 2), (far, ridge_length / 2))
        for near, far in ((inner, outer), (-outer, -inner))
    ]


def equally_high(stances: Sequence[Stance]) -> list[Stance]:
    """Narrow each seated tent to the narrowest of those planned like it, so that a floor lies on them all."""
    kinds = np.unique([one.tent.kind.value for one in stances], return_inverse=True)[1]
    heights, planned, leans = np.array(
        [(one.frame.position[2], one.planned_lean, one.lean) for one in stances]
    ).T

    def narrowest(index: int) -> float:
        is_as_high = np.abs(heights - heights[index]) < 1 * MM
        return float(
            leans[is_as_high & (kinds == kinds[index]) & (np.abs(planned - planned[index]) < 1e-6)].min()
        )

    return [replace(one, lean=narrowest(index)) for index, one in enumerate(stances)]


def stood(stance: Stance, below: Boxes, stock: Stock) -> tuple[Poses, float, int | None]:
    """The walls as `lowered` leaves them. They come down square to their floor, as its tabs lean with it."""
    shape = card_shape(stance.tent.kind, stock)
    poses, lift, touched = lowered(shape, _walls(stance, stock), below.seen_from(stance.frame))
    return stance.frame @ poses, lift, touched


def pinch(shape: Shape, pose: Poses) -> list[tuple[Floats, Floats]]:
    """The level forces with which fingers press a tent's wall to the other, and their points."""
    up, inward = steeper_axis(pose), pose.rotation[:, 2] * (-1.0, -1.0, 0.0)
    corners = np.array([(-1.0, -1.0, 0.0), (1.0, 1.0, 0.0)])
    corners[:, up] = np.sign(pose.rotation[2, up])
    force = PINCH * shape.mass * G / len(corners) * inward / np.linalg.norm(inward)
    return [(force, corner * (shape.half_extents[0] - shape.thickness / 2)) for corner in corners]


def _walls(stance: Stance, stock: Stock) -> Poses:
    """The two walls in the stance's frame, faces outward, with their inner top edges meeting."""
    kind = stance.tent.kind
    slope_length, thickness = stock.wall_size(kind)[0], stock.spec(kind).thickness
    spread, tuck = slope_length * math.sin(stance.lean), _tuck(stance, thickness)
    poses = []
    for side in (-1.0, 1.0):
        sine = (spread - side * tuck) / slope_length
        cosine = math.sqrt(1 - sine**2)
        up, outward = np.array([-side * sine, 0.0, cosine]), np.array([side * cosine, 0.0, sine])
        centre = (side * spread, 0.0, 0.0) + up * slope_length / 2 + outward * thickness / 2
        across = np.array([0.0, -side, 0.0])
        axes = (up, across, outward) if kind.stands_tall else (-across, up, outward)
        poses.append(Poses(centre, np.column_stack(axes)))
    return Poses.stack(poses)


def _tuck(stance: Stance, thickness: float) -> float:
    """How far uphill, along its own x, a tent's ridge is put.

    That leaves the uphill wall's top just over the other's, on which it has to bear. Under it, it would slip.
    """
    rise = float(stance.frame.rotation[2, 0])
    return 0.0 if abs(rise) < LEVEL else math.copysign(TUCK * thickness, rise)


def _fits(seating: Seating, tent: Tent) -> bool:
    askew = angle_between(heading(seating.frame), tent.turn)
    return askew < SEAT_TURN and math.dist(seating.frame.position[:2], tent.at) < SEAT_RANGE


def _reach_between_tabs(tabs: Boxes, kind: Kind, lean: float, seat_reach: float, stock: Stock) -> float:
    """The widest reach, up to that of a lean, at which both feet clear tabs given in the tent's frame."""
    (slope_length, ridge_length), thickness = stock.wall_size(kind), stock.spec(kind).thickness
    reach = foot_reach(slope_length, thickness, lean)
    low, high = tabs.bounds
    beside_a_wall = (low[:, 1] < ridge_length / 2 + FOOT_CLEARANCE) & (
        high[:, 1] > -ridge_length / 2 - FOOT_CLEARANCE
    )
    nearest = np.maximum(low[:, 0], -high[:, 0])[beside_a_wall]
    farthest = np.maximum(high[:, 0], -low[:, 0])[beside_a_wall]
    under_wall = stock.simegu_height * math.tan(lean) + thickness / math.cos(lean) + FOOT_CLEARANCE
    for near, far in sorted(zip(nearest.tolist(), farthest.tolist(), strict=True), reverse=True):
        # A tab well inside fits under the wall. But a foot never steps over the tab that should hold it.
        if far > min(reach - under_wall, seat_reach - SEAT_RANGE):
            reach = min(reach, near - FOOT_CLEARANCE)
    return reach
