"""The moves among which the thinking bot and the environments choose. A person may make many more."""

import math
from collections.abc import Iterator
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from castle_sim.building.lowering import heading
from castle_sim.building.placements import Placement, Placements, levels_under, tidy_point
from castle_sim.cards.stock import Kind
from castle_sim.castle.plan import QUARTER_TURN, Floor, Tent, Vector
from castle_sim.castle.structure import NONE
from castle_sim.castle.walls import ASKEW, angle_between
from castle_sim.games import referee
from castle_sim.games.moves import PLAIN_MOVES, Draw, Move, Place, Pull
from castle_sim.games.referee.building import ARMS_REACH
from castle_sim.games.sight import look
from castle_sim.games.spots import good_stands
from castle_sim.games.state import GameState
from castle_sim.games.variants import VALUE_NAMES, Variant

DIRECTIONS = np.arange(16) * math.tau / 16  # Of a pull.
MOST_BUILDING = 96
STANDS, VARIETY = 8, 0.05  # How many places are offered for a Karigoya, and the metres of chance in each.
OWN_STREAM = 7_919  # Of random numbers. No game has a stream of this number.
FLOORS = (Kind.LARGE_YANEGAE, Kind.GAMEN, Kind.SMALL_YANEGAE)


class Candidate(NamedTuple):
    """A move, and what a player can see of its place."""

    move: Move
    place: Vector = (0.0, 0.0, 0.0)
    turn: float = 0.0  # Or the direction of a pull.
    level: int = 0  # Of a tent, or of the tents that a floor would carry.
    tents: int = 0  # That a floor would lie on, or that share a tent's floor.
    value: int = 0  # Of the Heki that are drawn or pulled.
    showing: float = 0.0  # The share of a pulled Heki's face.


def most_candidates(variant: Variant) -> int:
    if variant.mechanism != "pulling":
        return MOST_BUILDING
    return len(DIRECTIONS) * variant.heap_size


def candidates(state: GameState) -> list[Candidate]:
    """Legal moves, of which there is always one until the game is over. The highest places come first."""
    legal = (one for one in _offered(state) if referee.refusal(state, one.move) is None)
    return [] if state.ended_by else list(islice(legal, most_candidates(state.variant)))


def placings(state: GameState) -> Iterator[Candidate]:
    """The parts in the kit that fit on the castle, from the top down, and then some on the table.

    The referee has not been asked. Each is worked out only when it is reached.
    """
    places, kit = Placements(state.castle), dict(state.side.kit)
    if state.variant.mechanism == "piles":
        kit[Kind.HEKI] = len(state.side.hand) + sum(state.piles.values())
    seats, floors = places.free_seats + _bays(places), places.floor_places
    ranked = sorted([*seats, *floors], key=lambda place: (-place.storey, _is_parallel(places, place)))
    for place in ranked + _on_the_table(places):
        at, level = (*place.at, float(place.height)), place.storey + 1
        if place not in floors:
            on = place.on[0] if place.on else NONE
            company = sum(on in tent.floors for tent in places.built_tents) * bool(place.on)
            for kind in (Kind.HEKI,) if place.on else (Kind.HEKI, Kind.GAMEN):
                if kit[kind] >= 2 and (place in places.free_seats or _fits(places, place.tent(kind))):
                    yield Candidate(Place(place.tent(kind)), at, place.turn, level, company)
        if place not in seats:
            turns = (QUARTER_TURN, 0.0) if _is_parallel(places, place) else (0.0, QUARTER_TURN)
            for kind, turn in product(FLOORS, turns if len(place.on) > 1 else (0.0,)):
                if kit[kind] and _fits(places, floor := place._replace(turn=place.turn + turn).floor(kind)):
                    yield Candidate(Place(floor), at, floor.turn, level, len(place.on))


def _offered(state: GameState) -> Iterator[Candidate]:
    if state.to_stand:
        rng = np.random.default_rng([0, OWN_STREAM, state.turns])
        for _ in range(STANDS):
            (stand,) = good_stands(state.castle, 1, rng, jitter=VARIETY)
            yield Candidate(stand, (*stand.at, 0.0), stand.turn)
    elif state.variant.mechanism == "pulling":
        yield from _pulls(state)
    else:
        yield from map(Candidate, PLAIN_MOVES)
        for value, count in product(VALUE_NAMES, (2, 1)):
            yield Candidate(Draw((value,) * count), value=value * count)
        if state.side.is_building:
            yield from placings(state)


def _pulls(state: GameState) -> Iterator[Candidate]:
    sight = look(state)
    shown = zip(sight.cards.tolist(), sight.values.tolist(), sight.showing.tolist(), strict=True)
    for card, value, showing in list(shown) or [(card.id, 0, 0.0) for card in state.heap]:
        x, y, z = state.castle.poses.position[card].tolist()
        for direction in DIRECTIONS.tolist():
            yield Candidate(Pull(card, direction), (x, y, z), direction, value=value, showing=showing)


def _is_parallel(places: Placements, place: Placement) -> bool:
    """Whether the tents under a floor are, or a new tent and those on its floor. Crossed is steadier."""
    ridges = [tent.heading for tent in places.built_tents if tent.walls[0] in place.on]
    if beside := [tent.heading for tent in places.built_tents if tent.floors.intersection(place.on)]:
        ridges = [*beside, place.turn + QUARTER_TURN]
    return len(ridges) > 1 and all(angle_between(ridge, ridges[0]) < ASKEW for ridge in ridges)


def _fits(places: Placements, part: Floor | Tent) -> bool:
    is_nested = isinstance(part, Tent) and places.nested_on(part) is not None
    return not is_nested and places.tried([part]).problem is None


def _bays(places: Placements) -> list[Placement]:
    """The two halves of each bare Gamen that lies flat, which has no Simegu to seat a tent."""
    castle, found = places.castle, []
    structure, length = castle.structure, castle.stock.size(Kind.GAMEN)[0]
    for card in castle.cards:
        loads = structure.loads[card.id]
        is_covered = any(not structure.upright[load] or structure.loads[load] for load in loads)
        if card.kind is Kind.GAMEN and not structure.upright[card.id] and len(loads) < 4 and not is_covered:
            pose = castle.poses[card.id]
            for side, turn in product((-1, 1), (0.0, QUARTER_TURN)):
                at = pose.apply((side * length / 4, 0.0, 0.0))
                storey = levels_under(castle, at[2])
                found.append(Placement(tidy_point(at), heading(pose) + turn, storey, at[2], on=(card.id,)))
    return found


def _on_the_table(places: Placements) -> list[Placement]:
    """A place beside the last tent if that stands on the table, and the free place nearest the middle."""
    length = places.castle.stock.size(Kind.LARGE_YANEGAE)[0]
    low, high = (ends[:, :2] for ends in places.boxes.bounds)
    steps = np.arange(-int(ARMS_REACH / length / 1.5), int(ARMS_REACH / length / 1.5) + 1) * 1.2 * length
    grid = sorted(product(steps.tolist(), repeat=2), key=lambda at: math.hypot(*at))
    clear = 0.55 * length
    free = (
        (x, y) for x, y in grid if not ((low - clear < (x, y)) & (high + clear > (x, y))).all(axis=1).any()
    )
    found = [Placement(at, 0.0) for at in islice(free, 1)]
    if places.built_tents and (last := places.built_tents[-1]).floors == {NONE}:
        across = last.heading - QUARTER_TURN
        beside = np.array(last.at) + length / 2 * np.array([math.cos(across), math.sin(across)])
        found.insert(0, Placement(tidy_point(beside), across))
    return found
