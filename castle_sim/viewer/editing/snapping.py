"""Where a part should go when the pointer is near a natural place for it: a seat, or a pair of ridges."""

import math
from collections import defaultdict
from itertools import combinations
from typing import NamedTuple

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.building.tents import Seating, heading
from castle_sim.castle.model import Castle
from castle_sim.castle.plan import QUARTER_TURN, Point
from castle_sim.castle.structure import NONE
from castle_sim.castle.walls import angle_between
from castle_sim.units import MM
from castle_sim.viewer.scene.camera import Ray
from castle_sim.viewer.scene.picking import Hit, passing

STOREY_PULL, BRIDGE_PULL, MIDDLE_PULL = 58 * MM, 22 * MM, 25 * MM
SAME_SEAT = 1 * MM  # Seats whose middles are this close differ only in their turn.
BEHIND_A_HIT = 90 * MM  # A place this far behind what the pointer is on still counts.
LONGEST_BRIDGE = 115 * MM
SAME_HEIGHT = 1.5 * MM
GRID = 1 * MM


class Placement(NamedTuple):
    """Somewhere to lower a part. `storey` counts the levels beneath it."""

    at: Point
    turn: float
    storey: int = 0
    height: float = 0.0  # Of what it is meant to rest on.
    remark: str = "It fits"


class Perch(NamedTuple):
    """A place for a floor, and the points near which the pointer chooses it."""

    place: Placement
    handles: Floats
    pull: float


def perches(castle: Castle) -> list[Perch]:
    """The bare tents of each floor, and the gaps between neighbouring floors' tents."""
    structure, ridges = castle.structure, _bare_ridges(castle)
    on_floor: dict[int, list[int]] = defaultdict(list)
    for wall in ridges:
        on_floor[min(structure.supports[wall], default=NONE)].append(wall)
    found = []
    for floor, walls in on_floor.items():
        if floor != NONE:
            top = np.mean([ridges[wall] for wall in walls], axis=0)
            remark = "On the ridges" if len(walls) > 1 else "Balanced on a single ridge"
            place = Placement(
                _point(top), heading(castle.poses[floor]), int(structure.level[walls[0]]), top[2], remark
            )
            handles = np.linspace(top, (*top[:2], castle.poses.position[floor, 2]), 4)
            found.append(Perch(place, handles, STOREY_PULL))
    for one, other in combinations(ridges, 2):
        x, y, z = ridges[other] - ridges[one]
        is_one_floor = structure.supports[one] == structure.supports[other] != {NONE}
        if not is_one_floor and abs(z) < SAME_HEIGHT and 20 * MM < math.hypot(x, y) < LONGEST_BRIDGE:
            top = (ridges[one] + ridges[other]) / 2
            place = Placement(
                _point(top), math.atan2(y, x), int(structure.level[one]), top[2], "Bridging two tents"
            )
            found.append(Perch(place, top[None], BRIDGE_PULL))
    return found


def floor_place(ray: Ray, hit: Hit | None, known: list[Perch], turn: float) -> Placement | None:
    """The perch that the ray passes nearest, if any. The floor lies along it, or across if `turn` says so."""
    best, least = None, 1.0
    for perch in known:
        along, miss = passing(ray, perch.handles)
        is_in_sight = along < (hit.distance + BEHIND_A_HIT if hit else math.inf)
        if (score := miss[is_in_sight].min(initial=math.inf) / perch.pull) < least:
            best, least = perch.place, score
    return best and best._replace(turn=best.turn + QUARTER_TURN * round(turn / QUARTER_TURN))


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
        wanted = turn + (_antei_turn(castle, seating) if squares else 0.0)
        return angle_between(heading(seating.frame), wanted) > QUARTER_TURN / 2, away(seating)

    own = [seating for seating in seats if seating.floor in floors]
    reach = min(map(away, own), default=0.0) + SAME_SEAT
    near = sorted((seating for seating in own if away(seating) <= reach), key=rank)
    return [
        Placement(
            _point(frame.position),
            heading(frame),
            _levels_under(castle, frame.position[2]),
            frame.position[2],
            "Against the Simegu",
        )
        for _, _, frame in near
    ]


def free_place(hit: Hit, castle: Castle, turn: float, snaps: bool) -> Placement:
    """To the nearest millimetre, or in the middle of the table."""
    x, y = (np.round(hit.point[:2] / GRID) * GRID).tolist()
    is_middle = snaps and hit.card is None and math.hypot(x, y) < MIDDLE_PULL
    return Placement(
        (0.0, 0.0) if is_middle else (x, y), turn, _levels_under(castle, hit.point[2]), hit.point[2]
    )


def _antei_turn(castle: Castle, seating: Seating) -> float:
    """Square to the nearest tent under the floor, or else to the nearest on it, or else along the floor."""
    structure, places = castle.structure, castle.poses.position[:, :2]
    for cards in (structure.supports[seating.floor], structure.loads[seating.floor]):
        if walls := [card for card in cards if card != NONE and structure.upright[card]]:
            nearest = min(walls, key=lambda wall: math.dist(places[wall], seating.frame.position[:2]))
            x, y, _ = castle.poses.rotation[nearest, :, 2]
            return math.atan2(y, x) + QUARTER_TURN
    return heading(castle.poses[seating.floor])


def _bare_ridges(castle: Castle) -> dict[int, Floats]:
    """The middle of the ridge of each tent that has room on top, by the id of its first wall."""
    ridges = {}
    for one, other in zip(castle.cards, castle.cards[1:], strict=False):
        walls = [one.id, other.id]
        if one.piece != other.piece or not castle.structure.upright[walls].all():
            continue
        if not any(castle.structure.loads[wall] for wall in walls):
            middle = castle.poses.position[walls].mean(axis=0)
            rise = castle.stock.wall_size(one.kind)[0] / 2 * math.hypot(*castle.poses.rotation[one.id, :2, 2])
            ridges[one.id] = middle + np.array([0.0, 0.0, rise])
    return ridges


def _levels_under(castle: Castle, height: float) -> int:
    is_under = castle.structure.upright & (castle.poses.position[:, 2] < height)
    return int(castle.structure.level[is_under].max(initial=0))


def _point(position: Floats) -> Point:
    """Rounded, so that a saved file is tidy."""
    x, y = (np.round(position[:2] / MM, 2) * MM).tolist()
    return x + 0.0, y + 0.0
