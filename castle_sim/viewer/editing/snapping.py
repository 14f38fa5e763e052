"""Where a part should go when the pointer is near a natural place for it: a seat, or a pair of ridges."""

import math
from typing import NamedTuple

import numpy as np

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
from castle_sim.cards.boxes import Boxes
from castle_sim.cards.stock import Kind
from castle_sim.castle.model import Castle
from castle_sim.castle.plan import QUARTER_TURN
from castle_sim.castle.structure import NONE
from castle_sim.castle.walls import BuiltTent, angle_between
from castle_sim.units import MM
from castle_sim.viewer.scene import LOWEST_HEADROOM
from castle_sim.viewer.scene.camera import Ray
from castle_sim.viewer.scene.picking import Hit, closest_approach

STOREY_SNAP, BRIDGE_SNAP, MIDDLE_SNAP = 58 * MM, 22 * MM, 25 * MM
SEAT_SNAP, EMPTY_TABLE_SNAP = 36 * MM, 120 * MM
SAME_SEAT = 1 * MM  # Seats whose middles are this close differ only in their turn.
BEHIND_A_HIT = 90 * MM  # A place this far behind what the pointer is on still counts.
ONE_FLOOR = 130 * MM  # Columns this near each other may carry one floor.
GRID = 1 * MM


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
    room = SnapTarget(
        Placement((0.0, 0.0), 0.0), np.linspace((0, 0, 0), (0, 0, LOWEST_HEADROOM), 4), EMPTY_TABLE_SNAP
    )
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
        wanted = turn + (
            antei_turn(castle, seating.floor, tidy_point(seating.frame.position)) if squares else 0.0
        )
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
        return Placement(
            (0.0, 0.0), turn, remark="In the middle" if castle.cards else "The first part goes in the middle"
        )
    return Placement((x, y), turn, levels_under(castle, hit.point[2]), hit.point[2])


def _nearest(ray: Ray, known: list[SnapTarget], farthest: float) -> Placement | None:
    """Of the places whose handles the ray passes within their radius, and before it has gone so far."""
    best, least = None, 1.0
    for target in known:
        along, miss = closest_approach(ray, target.handles)
        if (score := miss[along < farthest].min(initial=math.inf) / target.radius) < least:
            best, least = target.place, score
    return best
