"""A plan: the parts of a castle in building order, before any hand has touched them.

Lengths are in metres and angles in radians. A part's `label` is how messages name it.
"""

import math
from dataclasses import dataclass
from typing import Literal, TypeAlias

from castle_sim.cards.stock import Kind, Stock
from castle_sim.units import DEG, MM

Point: TypeAlias = tuple[float, float]
Vector: TypeAlias = tuple[float, float, float]
Cap: TypeAlias = Literal["karigoya", "roof", "none"]
Layout: TypeAlias = Literal["perpendicular", "parallel"]

QUARTER_TURN = math.pi / 2


@dataclass(frozen=True)
class Floor:
    """One card, lowered flat. At turn 0 its long side runs along x."""

    kind: Kind = Kind.LARGE_YANEGAE
    at: Point = (0.0, 0.0)
    turn: float = 0.0
    value: int | None = None
    label: str = "floor"


@dataclass(frozen=True)
class Tent:
    """Two walls leaning together. At turn 0 the ridge runs along y.

    With no `lean` it spreads to the Simegu that seat it, or else takes the stock's lean.
    """

    kind: Kind = Kind.HEKI
    at: Point = (0.0, 0.0)
    turn: float = 0.0
    lean: float | None = None
    values: tuple[int, int] | None = None
    label: str = "tent"


@dataclass(frozen=True)
class Single:
    """One card at an exact pose: turned from flat about the fixed x, y and z axes, in that order."""

    kind: Kind = Kind.HEKI
    position: Vector = (0.0, 0.0, 0.0)
    rotation: Vector = (0.0, 0.0, 0.0)
    value: int | None = None
    label: str = "card"
    hand_errors: bool = False  # Whether the hand misplaces it, as it does a floor or a tent.


@dataclass(frozen=True)
class Heap:
    """Loose Heki of values 1 to 3, scattered flat over an area. They belong to no castle."""

    count: int = 90
    at: Point = (0.0, 0.0)
    size: Point = (400 * MM, 300 * MM)
    label: str = "heap"


@dataclass(frozen=True)
class Tower:
    """Antei, one on another, under a cap."""

    storeys: int = 4
    cap: Cap = "karigoya"
    quarter_turn: bool = True
    layout: Layout = "perpendicular"
    at: Point = (0.0, 0.0)
    turn: float = 0.0
    label: str = "tower"


Piece: TypeAlias = Floor | Tent | Single | Heap
Part: TypeAlias = Piece | Tower
Plan: TypeAlias = tuple[Part, ...]


@dataclass(frozen=True)
class Hand:
    """The standard deviations of a builder's errors."""

    shift: float = 0.0
    turn: float = 0.0
    lean: float = 0.0


HANDS = {
    "perfect": Hand(),
    "steady": Hand(shift=0.3 * MM, turn=0.5 * DEG),
    "shaky": Hand(shift=1 * MM, turn=2 * DEG, lean=4 * DEG),
}


def card_count(part: Part) -> int:
    """How many cards a part takes."""
    match part:
        case Tower():
            return 5 * part.storeys + {"karigoya": 3, "roof": 1, "none": 0}[part.cap]
        case Heap():
            return part.count
        case Tent():
            return 2
        case _:
            return 1


def pieces(plan: Plan, stock: Stock) -> list[Piece]:
    """A plan with each tower written out as its floors and tents."""
    return [
        piece
        for part in plan
        for piece in (_tower_pieces(part, stock) if isinstance(part, Tower) else [part])
    ]


def kinds_used(plan: Plan, stock: Stock) -> set[Kind]:
    """The kinds of card that a plan takes."""
    return {Kind.HEKI if isinstance(piece, Heap) else piece.kind for piece in pieces(plan, stock)}


def antei(tower: Tower, storey: int, stock: Stock) -> tuple[Floor, Tent, Tent]:
    """The floor and the two tents of one storey of a tower, counted from 0."""
    label = f"{tower.label}, storey {storey + 1}"
    turn = _floor_turn(tower, storey)
    if tower.layout == "parallel":
        tent_turns = (0.0, 0.0)
    else:
        tent_turns = (QUARTER_TURN, 0.0) if _is_turned(tower, storey) else (0.0, QUARTER_TURN)
    bay = stock.size(Kind.LARGE_YANEGAE)[0] / 4
    x, y = tower.at
    dx, dy = bay * math.cos(turn), bay * math.sin(turn)
    return (
        Floor(Kind.LARGE_YANEGAE, tower.at, turn, label=label),
        Tent(at=(x - dx, y - dy), turn=turn + tent_turns[0], label=label),
        Tent(at=(x + dx, y + dy), turn=turn + tent_turns[1], label=label),
    )


def _tower_pieces(tower: Tower, stock: Stock) -> list[Piece]:
    storeys: list[Piece] = [piece for storey in range(tower.storeys) for piece in antei(tower, storey, stock)]
    # The cap lies along the top storey, because a small Yanegae is too narrow to span its ridges sideways.
    turn = _floor_turn(tower, max(tower.storeys - 1, 0))
    if tower.cap == "karigoya":
        label = f"{tower.label}, cap"
        return [
            *storeys,
            Floor(Kind.SMALL_YANEGAE, tower.at, turn, label=label),
            Tent(at=tower.at, turn=turn, label=label),
        ]
    if tower.cap == "roof":
        return [*storeys, Floor(Kind.LARGE_YANEGAE, tower.at, turn, label=f"{tower.label}, roof")]
    return storeys


def _is_turned(tower: Tower, storey: int) -> bool:
    return tower.quarter_turn and storey % 2 == 1


def _floor_turn(tower: Tower, storey: int) -> float:
    whole_storey_turns = tower.layout == "parallel" and _is_turned(tower, storey)
    return tower.turn + (QUARTER_TURN if whole_storey_turns else 0.0)
