"""Where a part should go when the pointer is near a natural place for it: a seat, or a pair of ridges."""

import math
from typing import NamedTuple

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.building.tents import Seating, heading
from castle_sim.castle.model import Castle
from castle_sim.castle.plan import QUARTER_TURN
from castle_sim.castle.structure import NONE
from castle_sim.castle.walls import angle_between
from castle_sim.design.placements import (
    Placement,
    antei_turn,
    floor_placements,
    levels_under,
    seat_placement,
    tidy_point,
)
from castle_sim.units import MM
from castle_sim.viewer.scene.camera import Ray
from castle_sim.viewer.scene.picking import Hit, passing

STOREY_PULL, BRIDGE_PULL, MIDDLE_PULL = 58 * MM, 22 * MM, 25 * MM
SAME_SEAT = 1 * MM  # Seats whose middles are this close differ only in their turn.
BEHIND_A_HIT = 90 * MM  # A place this far behind what the pointer is on still counts.
GRID = 1 * MM


class Perch(NamedTuple):
    """A place for a floor, and the points near which the pointer chooses it."""

    place: Placement
    handles: Floats
    pull: float


def perches(castle: Castle) -> list[Perch]:
    """The bare tents of each floor, and the gaps between neighbouring floors' tents."""
    found = []
    for place in floor_placements(castle):
        top = np.array([*place.at, place.height])
        floors = {min(castle.structure.supports[wall], default=NONE) for wall in place.on}
        if len(floors) == 1 and NONE not in floors:  # The pointer may be anywhere on the storey.
            bottom = (*place.at, castle.poses.position[floors.pop(), 2])
            found.append(Perch(place, np.linspace(top, bottom, 4), STOREY_PULL))
        else:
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
        wanted = turn + (
            antei_turn(castle, seating.floor, tidy_point(seating.frame.position)) if squares else 0.0
        )
        return angle_between(heading(seating.frame), wanted) > QUARTER_TURN / 2, away(seating)

    own = [seating for seating in seats if seating.floor in floors]
    reach = min(map(away, own), default=0.0) + SAME_SEAT
    near = sorted((seating for seating in own if away(seating) <= reach), key=rank)
    return [seat_placement(castle, seating) for seating in near]


def free_place(hit: Hit, castle: Castle, turn: float, snaps: bool) -> Placement:
    """To the nearest millimetre, or in the middle of the table."""
    x, y = (np.round(hit.point[:2] / GRID) * GRID).tolist()
    is_middle = snaps and hit.card is None and math.hypot(x, y) < MIDDLE_PULL
    return Placement(
        (0.0, 0.0) if is_middle else (x, y), turn, levels_under(castle, hit.point[2]), hit.point[2]
    )
