"""Where the next piece can go on a castle. The viewer and the bots choose among these.

It is geometry alone: a piece that fits here may still fall once it is let go.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.building import tents
from castle_sim.building.builder import Builder
from castle_sim.building.lowering import heading
from castle_sim.cards.boxes import Boxes
from castle_sim.cards.poses import Poses
from castle_sim.cards.stock import Kind
from castle_sim.castle.constructions import NESTED_WITHIN
from castle_sim.castle.model import Card, Castle
from castle_sim.castle.plan import QUARTER_TURN, Floor, Piece, Point, Tent
from castle_sim.castle.structure import NONE
from castle_sim.castle.walls import ASKEW, BuiltTent, angle_between, find_tents, find_walls
from castle_sim.errors import InputError
from castle_sim.units import DEG, MM

SHORTEST_BRIDGE, LONGEST_BRIDGE = 20 * MM, 115 * MM  # Between the middles of two ridges.
SAME_HEIGHT = 1.5 * MM
COVERED_FROM = 20 * MM  # A flat card this far above a seat is no neighbour that laps its floor.


class Placement(NamedTuple):
    """Somewhere to lower a piece. `storey` counts the levels beneath it."""

    at: Point
    turn: float
    storey: int = 0
    height: float = 0.0  # Of what it is meant to rest on.
    remark: str = "It fits"
    on: tuple[int, ...] = ()  # The floor of a seat, or the first wall of each tent under a floor.

    def tent(self, kind: Kind = Kind.HEKI) -> Tent:
        return Tent(kind, self.at, tidy_turn(self.turn))

    def floor(self, kind: Kind = Kind.LARGE_YANEGAE) -> Floor:
        return Floor(kind, self.at, tidy_turn(self.turn))


class Preview(NamedTuple):
    """The cards that some pieces would add, their poses, and why they cannot rest there, if they cannot."""

    cards: list[Card]
    poses: Poses
    problem: str | None


class Placements:
    """The places that one castle offers. Each list is worked out when it is first asked for."""

    def __init__(self, castle: Castle) -> None:
        self.castle = castle
        self.boxes = Boxes.of(castle.shapes, castle.poses)
        self._builder = Builder(castle.stock)
        self._builder.adopt(castle.cards, castle.poses)

    @cached_property
    def seats(self) -> list[tents.Seating]:
        """The seats between the Simegu of every floor, whether free or not."""
        return self._builder.seats()

    @cached_property
    def free_seats(self) -> list[Placement]:
        """The seats into which a tent of Heki can be lowered. Taking one may block others on its floor."""
        return [seat_placement(self.castle, seat) for seat in self.seats if self.blocker(seat) is None]

    @cached_property
    def floor_places(self) -> list[Placement]:
        """Where a floor can lie: along the bare tents of each floor, or bridging two neighbouring tents."""
        return floor_placements(self.castle)

    @cached_property
    def built_tents(self) -> list[BuiltTent]:
        return find_tents(self.castle)

    def blocker(self, seating: tents.Seating) -> int | None:
        """A card that fills a seat, crosses it or lies over it. None if the seat is free."""
        tent, stock = seat_placement(self.castle, seating).tent(), self.castle.stock
        for other in self.built_tents:
            if seating.floor in other.floors and _is_nested(tent, other):
                return other.walls[0]
        if (over := self._flat_card_over(seating)) is not None:
            return over
        if tents.seated_stance(tent, seating, Poses.at((0.0, 0.0, 0.0)), self.boxes, stock):
            return None
        lean = seating.seat.lean
        return tents.stood(tents.Stance(tent, seating.frame, lean, lean), self.boxes, stock)[2]

    def nested_on(self, tent: Tent) -> BuiltTent | None:
        """The bare tent over which this one would slide, doubling its walls."""
        loads = self.castle.structure.loads
        return next(
            (
                other
                for other in self.built_tents
                if _is_nested(tent, other) and not any(loads[wall] for wall in other.walls)
            ),
            None,
        )

    def tried(self, pieces: Sequence[Piece]) -> Preview:
        """What a perfect hand would make of some pieces. The problem is in the builder's words."""
        before, count = self._builder.save(), len(self.castle.cards)
        try:
            self._builder.place(tuple(pieces))
            fault = self._builder.faults[0].text if self._builder.faults else None
            return Preview(self._builder.cards[count:], self._builder.poses()[count:], fault)
        except InputError as error:
            return Preview([], Poses.stack([]), str(error))
        finally:
            self._builder.restore(before)

    def _flat_card_over(self, seating: tents.Seating) -> int | None:
        """A quick test that rules out most seats of a tall castle."""
        local = self._from_the_table.apply(seating.frame.position)
        is_over = self.castle.poses.position[:, 2] > seating.frame.position[2] + COVERED_FROM
        is_over &= ~self.castle.structure.upright & (np.abs(local[:, :2]) < self._half_sizes).all(axis=1)
        return int(is_over.argmax()) if is_over.any() else None

    @cached_property
    def _from_the_table(self) -> Poses:
        return self.castle.poses.inverse()

    @cached_property
    def _half_sizes(self) -> Floats:
        return np.array([self.castle.stock.size(card.kind) for card in self.castle.cards]) / 2


def seat_placement(castle: Castle, seating: tents.Seating) -> Placement:
    position = seating.frame.position
    storey, turn = levels_under(castle, position[2]), heading(seating.frame)
    return Placement(tidy_point(position), turn, storey, position[2], "Against the Simegu", (seating.floor,))


def floor_placements(castle: Castle) -> list[Placement]:
    """See `Placements.floor_places`."""
    structure, ridges = castle.structure, bare_ridges(castle)

    def over(walls: Sequence[int], turn: float, remark: str) -> Placement:
        top = np.mean([ridges[wall] for wall in walls], axis=0)
        return Placement(tidy_point(top), turn, int(structure.level[walls[0]]), top[2], remark, tuple(walls))

    on_floor: dict[int, list[int]] = defaultdict(list)
    for wall in ridges:
        on_floor[min(structure.supports[wall], default=NONE)].append(wall)
    found = [
        over(
            walls,
            heading(castle.poses[floor]),
            "On the ridges" if walls[1:] else "Balanced on a single ridge",
        )
        for floor, walls in on_floor.items()
        if floor != NONE
    ]
    for one, other in combinations(ridges, 2):
        x, y, z = ridges[other] - ridges[one]
        is_one_floor = structure.supports[one] == structure.supports[other] != {NONE}
        if not is_one_floor and abs(z) < SAME_HEIGHT and SHORTEST_BRIDGE < math.hypot(x, y) < LONGEST_BRIDGE:
            found.append(over((one, other), math.atan2(y, x), "Bridging two tents"))
    return found


def bare_ridges(castle: Castle) -> dict[int, Floats]:
    """The middle of the ridge of each tent that has room on top, by the id of its first wall."""
    tops = {wall.card: wall.top for wall in find_walls(castle)}
    return {
        tent.walls[0]: (tops[tent.walls[0]] + tops[tent.walls[1]]) / 2
        for tent in find_tents(castle)
        if not any(castle.structure.loads[wall] for wall in tent.walls)
    }


def antei_turn(castle: Castle, floor: int, at: Point) -> float:
    """How an Antei's tent would face there.

    That is square to the nearest tent under the floor, or else to the nearest on it, or else along the floor.
    """
    structure, places = castle.structure, castle.poses.position[:, :2]
    for cards in (structure.supports[floor], structure.loads[floor]):
        if walls := [card for card in cards if card != NONE and structure.upright[card]]:
            x, y, _ = castle.poses.rotation[min(walls, key=lambda wall: math.dist(places[wall], at)), :, 2]
            return math.atan2(y, x) + QUARTER_TURN
    return heading(castle.poses[floor])


def levels_under(castle: Castle, height: float) -> int:
    is_under = castle.structure.upright & (castle.poses.position[:, 2] < height)
    return int(castle.structure.level[is_under].max(initial=0))


def tidy_point(position: Floats) -> Point:
    """Rounded, so that a saved file is tidy."""
    x, y = (np.round(position[:2] / MM, 2) * MM).tolist()
    return x + 0.0, y + 0.0


def tidy_turn(turn: float) -> float:
    return round(turn / DEG, 2) % 360 * DEG


def _is_nested(tent: Tent, other: BuiltTent) -> bool:
    is_aligned = angle_between(tent.turn + QUARTER_TURN, other.heading) < ASKEW
    return is_aligned and math.dist(tent.at, other.at) < NESTED_WITHIN
