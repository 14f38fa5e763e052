"""The table of a game: where each side's place is, and where the edges are."""

import math
from collections.abc import Sequence

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.cards.boxes import Boxes
from castle_sim.castle.model import Castle
from castle_sim.games.state import GameState
from castle_sim.physics.world import TableTop
from castle_sim.units import MM

TABLE_HEIGHT = 330 * MM  # A low table.
GAP = 300 * MM  # Between neighbours that are shaken together,
CASTLE_SPACING = 190 * MM  # and between any others.
LEAST_HALF = np.array([70 * MM, 50 * MM])  # An empty place is as large as a tower's.
MARGIN, TABLE_STEP = 180 * MM, 50 * MM  # From a castle to the edge, at least; and what that is rounded up to.
TRAY_MARGIN = 25 * MM
FEWEST_SEATS = 4
SECOND_SPOT = 170 * MM  # Each seat has two, since a castle may arrive before the last has left.
SHORTEST_WALK = 500 * MM


def offsets(castles: Sequence[Castle], gap: float = GAP) -> Floats:
    """(castles, 3): how far each is moved to stand in one row along x, centred on the origin."""
    bounds = [Boxes.of(castle.shapes, castle.poses).bounds for castle in castles]
    left = np.array([low[:, 0].min(initial=-LEAST_HALF[0]) for low, _ in bounds])
    right = np.array([high[:, 0].max(initial=LEAST_HALF[0]) for _, high in bounds])
    ends = np.cumsum(right - left + gap) - gap
    return np.outer(ends - right - ends[-1] / 2, (1.0, 0.0, 0.0))


def places(state: GameState) -> Floats:
    """(castles, 3): in a row; or, where castles are carried, at the seats round the table."""
    if state.variant.end == "carry":
        return np.array([_spot(state, side, int(one.endured)) for side, one in enumerate(state.sides)])
    if len(state.castles) == 1:
        return np.zeros((1, 3))
    return offsets(state.castles, GAP if state.variant.end == "shake" else CASTLE_SPACING)


def next_seat(state: GameState) -> Floats:
    """(3,): from the mover's place to the seat on the left."""
    carries = int(state.side.endured)
    return _spot(state, state.site, carries + 1) - _spot(state, state.site, carries)


def table_top(state: GameState) -> TableTop:
    """It has room for every castle as it stands. So it may grow as they are built, but not as they fall."""
    if state.variant.mechanism == "pulling":
        return _top(np.array(state.variant.house_rules.heap_mm) * MM / 2)
    half = LEAST_HALF + (_ring_radius(state) if state.variant.end == "carry" else 0.0)
    for castle, place in zip(state.castles, places(state), strict=True):
        points = np.vstack([_corners(castle), LEAST_HALF, -LEAST_HALF]) + place[:2]
        half = np.maximum(half, np.abs(points).max(axis=0))
    return _top(half)


def top_at_the_site(state: GameState) -> TableTop:
    """The table, as seen from the mover's place."""
    return shifted_top(table_top(state), -places(state)[state.site])


def tray_under(castle: Castle, height: float) -> TableTop:
    """What carries a castle: a little more than its outline."""
    corners = _corners(castle)
    (left, near), (right, far) = corners.min(axis=0) - TRAY_MARGIN, corners.max(axis=0) + TRAY_MARGIN
    return TableTop((left, near), (right, far), height)


def shifted_top(top: TableTop, offset: Floats) -> TableTop:
    (left, near), (right, far) = np.add([top.low, top.high], offset[:2]).tolist()
    return TableTop((left, near), (right, far), top.drop)


def _top(half: Floats) -> TableTop:
    x, y = (np.ceil((half + MARGIN) / TABLE_STEP - 1e-9) * TABLE_STEP).tolist()
    return TableTop((-x, -y), (x, y), TABLE_HEIGHT)


def _corners(castle: Castle) -> Floats:
    """(points, 2), of all that is not on the floor."""
    corners = Boxes.of(castle.shapes, castle.poses.bent_by(None)).corners.reshape(-1, 3)
    return corners[corners[:, 2] > -TABLE_HEIGHT / 2, :2]


def _seats(state: GameState) -> int:
    return max(len(state.sides), FEWEST_SEATS)


def _ring_radius(state: GameState) -> float:
    walk = max(state.variant.house_rules.carry_m, SHORTEST_WALK)
    return walk / 2 / math.sin(math.pi / _seats(state)) + SECOND_SPOT / 2


def _spot(state: GameState, side: int, carries: int) -> Floats:
    """The first seat is at -y. One who faces the table has the next seat clockwise on the left."""
    seat = side * (_seats(state) // len(state.sides)) + carries
    angle, radius = math.tau * seat / _seats(state), _ring_radius(state) - carries % 2 * SECOND_SPOT
    return radius * np.array([-math.sin(angle), -math.cos(angle), 0.0])
