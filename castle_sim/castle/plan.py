"""A plan: the parts of a castle in building order, before any hand has touched them.

Lengths are in metres and angles in radians. A part's `label` is how messages name it, and its `name` is
that of the castle that it belongs to.
"""

import math
from dataclasses import dataclass, replace
from itertools import product
from typing import Literal, TypeAlias

import numpy as np

from castle_sim.cards.folds import panel_headings, profile
from castle_sim.cards.simegu import foot_reach
from castle_sim.cards.stock import CardSpec, Kind, Stock
from castle_sim.errors import InputError
from castle_sim.units import DEG, GRAM, MM

Point: TypeAlias = tuple[float, float]
Vector: TypeAlias = tuple[float, float, float]
Cap: TypeAlias = Literal["karigoya", "roof", "none"]
Layout: TypeAlias = Literal["perpendicular", "parallel"]

QUARTER_TURN = math.pi / 2
POKER, INDEX, CORNER = map(Kind.named, ("poker", "index", "corner"))
OVERHANG = 2 * MM  # Of a colonnade's floors, past its columns,
COLUMN_GAP = 2 * MM  # which stand at least this far apart.
TENT_GAP = 0.08  # Of a wall's height: between the feet of a pyramid's tents, so that none props another.
CELL_GAP = 0.05  # Of a wall's length: between its far end and the next cell of a grid.
CELL_LEAN = 4 * DEG


@dataclass(frozen=True)
class Floor:
    """One card, lowered flat, or with its folds level. At turn 0 its own x runs along x."""

    kind: Kind = Kind.LARGE_YANEGAE
    at: Point = (0.0, 0.0)
    turn: float = 0.0
    value: int | None = None
    label: str = "floor"
    name: str | None = None


@dataclass(frozen=True)
class Tent:
    """Two walls leaning together. At turn 0 the ridge runs along y.

    With no `lean` it spreads to the Simegu that seat it, or else takes the stock's lean.
    A folded card makes a tent by itself, which `pieces` writes as a `Gable`.
    """

    kind: Kind = Kind.HEKI
    at: Point = (0.0, 0.0)
    turn: float = 0.0
    lean: float | None = None
    values: tuple[int, int] | None = None
    label: str = "tent"
    name: str | None = None


@dataclass(frozen=True)
class Column:
    """One card on its edge, with its folds upright and its centre of mass over `at`.

    At turn 0 its first panel runs along x, and a positive fold turns the next towards y.
    """

    kind: Kind = CORNER
    at: Point = (0.0, 0.0)
    turn: float = 0.0
    label: str = "column"
    name: str | None = None


@dataclass(frozen=True)
class Gable:
    """A tent of one folded card, which stands on its two edges. At turn 0 the ridge runs along y."""

    kind: Kind = CORNER
    at: Point = (0.0, 0.0)
    turn: float = 0.0
    label: str = "tent"
    name: str | None = None


@dataclass(frozen=True)
class Single:
    """One card at an exact pose: turned from flat about the fixed x, y and z axes, in that order."""

    kind: Kind = Kind.HEKI
    position: Vector = (0.0, 0.0, 0.0)
    rotation: Vector = (0.0, 0.0, 0.0)
    value: int | None = None
    label: str = "card"
    hand_errors: bool = False  # Whether the hand misplaces it, as it does a floor or a tent.
    name: str | None = None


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
    name: str | None = None


@dataclass(frozen=True)
class Weight:
    """A brass plate of this many kilograms, lowered flat. It is no card, and belongs to no castle."""

    mass: float = 7.5 * GRAM
    at: Point = (0.0, 0.0)
    label: str = "weight"

    @property
    def kind(self) -> Kind:
        return Kind.weighing(self.mass)


@dataclass(frozen=True)
class Cell:
    """Four walls on their long edges in a pinwheel, each leaning inward on the end of the next."""

    kind: Kind = POKER
    at: Point = (0.0, 0.0)
    turn: float = 0.0
    lean: float = CELL_LEAN
    label: str = "cell"
    name: str | None = None


@dataclass(frozen=True)
class Pyramid:
    """Rows of tents along x, each one shorter than the last, with flat cards from ridge to ridge.

    With more `tents` in the bottom row than `levels`, its top is flat. With no `lean` it has the stock's.
    """

    levels: int = 3
    kind: Kind = POKER
    at: Point = (0.0, 0.0)
    turn: float = 0.0
    lean: float | None = None
    tents: int | None = None
    label: str = "pyramid"
    name: str | None = None

    @property
    def rows(self) -> range:
        """How many tents each level has, from the bottom up."""
        bottom = self.tents or self.levels
        return range(bottom, bottom - self.levels, -1)


@dataclass(frozen=True)
class Grid:
    """Storeys of cells, each cell under one flat card. Without a `roof`, the top storey has none."""

    cells: tuple[int, int] = (2, 2)
    storeys: int = 1
    kind: Kind = POKER
    at: Point = (0.0, 0.0)
    turn: float = 0.0
    lean: float = CELL_LEAN
    roof: bool = True
    label: str = "grid"
    name: str | None = None


@dataclass(frozen=True)
class Colonnade:
    """Storeys of `columns`, so many along x and y, each storey under one `floor`. They open inward."""

    storeys: int = 3
    kind: Kind = CORNER
    floor: Kind = INDEX
    columns: tuple[int, int] = (2, 2)
    at: Point = (0.0, 0.0)
    turn: float = 0.0
    label: str = "colonnade"
    name: str | None = None


Piece: TypeAlias = Floor | Tent | Column | Gable | Single | Heap | Cell | Weight
Part: TypeAlias = Piece | Tower | Pyramid | Grid | Colonnade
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
    """How many cards a part takes. A weight counts as one, and a folded tent as two until `pieces`."""
    match part:
        case Tower():
            return 5 * part.storeys + {"karigoya": 3, "roof": 1, "none": 0}[part.cap]
        case Pyramid():
            return 3 * sum(part.rows) - part.levels
        case Grid():
            return math.prod(part.cells) * (5 * part.storeys - (not part.roof))
        case Colonnade():
            return part.storeys * (math.prod(part.columns) + 1)
        case Heap():
            return part.count
        case Cell():
            return 4
        case Tent():
            return 2
        case _:
            return 1


def pieces(plan: Plan, stock: Stock) -> list[Piece]:
    """A plan with each larger part written out as its floors, tents, cells and columns."""
    return [piece for part in plan for piece in _named(_written_out(part, stock), castle_name(part))]


def castle_name(part: Part) -> str | None:
    """What a part calls its castle. Heaps and weights belong to none."""
    return None if isinstance(part, Heap | Weight) else part.name


def _named(written: list[Piece], name: str | None) -> list[Piece]:
    return [one if not name or isinstance(one, Heap | Weight) else replace(one, name=name) for one in written]


def tent_pitch(pyramid: Pyramid, stock: Stock) -> float:
    """From one ridge of a pyramid to the next."""
    height, thickness = stock.wall_size(pyramid.kind)[0], stock.spec(pyramid.kind).thickness
    return 2 * foot_reach(height, thickness, pyramid.lean or stock.lean) + TENT_GAP * height


def cell_width(spec: CardSpec) -> float:
    """Between the top edges of opposite walls. Each wall then meets the next in the middle."""
    return max(spec.size) / 2


def kinds_used(plan: Plan, stock: Stock) -> set[Kind]:
    """The game's kinds of card that a plan takes."""
    kinds = {Kind.HEKI if isinstance(piece, Heap) else piece.kind for piece in pieces(plan, stock)}
    return {kind for kind in kinds if kind.is_games}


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


def _written_out(part: Part, stock: Stock) -> list[Piece]:
    match part:
        case Tower():
            return _tower_pieces(part, stock)
        case Pyramid():
            return _pyramid_pieces(part, stock)
        case Grid():
            return _grid_pieces(part, stock)
        case Colonnade():
            return _colonnade_pieces(part, stock)
        case Tent() if stock.spec(part.kind).folds:
            return [Gable(part.kind, part.at, part.turn, part.label)]
        case _:
            return [part]


def _placed(part: Pyramid | Grid | Colonnade, x: float, y: float) -> Point:
    """A point given in a part's own frame."""
    cosine, sine = math.cos(part.turn), math.sin(part.turn)
    return part.at[0] + x * cosine - y * sine, part.at[1] + x * sine + y * cosine


def _spaced(count: int, pitch: float) -> list[float]:
    return [(index - (count - 1) / 2) * pitch for index in range(count)]


def _pyramid_pieces(pyramid: Pyramid, stock: Stock) -> list[Piece]:
    pitch, lean = tent_pitch(pyramid, stock), pyramid.lean or stock.lean
    kind, turn = pyramid.kind, pyramid.turn
    found: list[Piece] = []
    for level, tents in enumerate(pyramid.rows, 1):
        label = f"{pyramid.label}, row {level}"
        found += [
            Tent(kind, _placed(pyramid, x, 0.0), turn, lean, label=label) for x in _spaced(tents, pitch)
        ]
        # Every other flat card goes on first, and the rest lie on their ends, so that none slopes much.
        spans = _spaced(tents - 1, pitch)
        found += [Floor(kind, _placed(pyramid, x, 0.0), turn, label=label) for x in spans[::2] + spans[1::2]]
    return found


def _grid_pieces(grid: Grid, stock: Stock) -> list[Piece]:
    spec = stock.spec(grid.kind)
    height, length = sorted(spec.size)
    pitch = (1 + CELL_GAP) * length + height * math.sin(grid.lean) + 2 * spec.thickness
    places = [
        (_placed(grid, x, y), column + row)
        for row, y in enumerate(_spaced(grid.cells[1], pitch))
        for column, x in enumerate(_spaced(grid.cells[0], pitch))
    ]
    found: list[Piece] = []
    for storey in range(grid.storeys):
        label = f"{grid.label}, storey {storey + 1}"
        found += [Cell(grid.kind, at, grid.turn, grid.lean, label) for at, _ in places]
        if grid.roof or storey + 1 < grid.storeys:
            # Each lies across its neighbours, and its ends rest on their walls and tie the cells together.
            found += [
                Floor(grid.kind, at, grid.turn + (parity + storey) % 2 * QUARTER_TURN, label=label)
                for at, parity in places
            ]
    return found


def column_places(colonnade: Colonnade, stock: Stock) -> list[tuple[Point, float]]:
    """Each column's centre of mass and turn, in a colonnade's frame. Raises InputError if they do not fit."""
    column, floor = stock.spec(colonnade.kind), stock.spec(colonnade.floor)
    outline = profile(column.size[0], column.folds)
    low, high = outline.min(axis=0), outline.max(axis=0)
    span = np.array([np.ptp(profile(floor.size[0], floor.folds)[:, 0]), floor.size[1]]) - 2 * OVERHANG
    counts, size = np.array(colonnade.columns), high - low
    pitch = (span - size) / np.maximum(counts - 1, 1)
    if ((counts > 1) & (pitch < size + COLUMN_GAP)).any():
        most = np.maximum((span + COLUMN_GAP) // (size + COLUMN_GAP), 1).astype(int)
        raise InputError(
            f"{counts[0]} × {counts[1]} {column.kind.label}s do not fit under one {floor.kind.label}. "
            f"Allowed: up to [{most[0]}, {most[1]}]."
        )
    first_panel = panel_headings(column.size[0], column.folds)[0]
    opens_to_y = outline[[0, -1], 1].sum() >= 0
    places = []
    for y, x in product(_spaced(counts[1], pitch[1]), _spaced(counts[0], pitch[0])):
        sign = -1 if (y > 0) == opens_to_y else 1
        at_x, at_y = ((x, y) - sign * (low + high) / 2).tolist()
        places.append(((at_x, at_y), float(first_panel) + (sign < 0) * math.pi))
    return places


def _colonnade_pieces(colonnade: Colonnade, stock: Stock) -> list[Piece]:
    places = column_places(colonnade, stock)
    found: list[Piece] = []
    for storey in range(colonnade.storeys):
        label = f"{colonnade.label}, storey {storey + 1}"
        found += [
            Column(colonnade.kind, _placed(colonnade, *at), colonnade.turn + turn, label)
            for at, turn in places
        ]
        found.append(Floor(colonnade.floor, colonnade.at, colonnade.turn, label=label))
    return found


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
