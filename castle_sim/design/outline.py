"""Whether a genome can be built, and what rests on what, from its plan view alone.

This is about a hundred times as quick as building it. A storey that was seen before costs nothing more.
"""

import cmath
import math
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import combinations, pairwise
from statistics import fmean
from typing import NamedTuple

from castle_sim.building.tents import SEAT_RANGE, SEAT_TURN
from castle_sim.cards.folds import profile
from castle_sim.cards.simegu import Seat, folded_tabs, foot_reach, seats
from castle_sim.cards.stock import READY_FOLDS, Kind, Stock
from castle_sim.castle.plan import INDEX
from castle_sim.castle.walls import angle_between
from castle_sim.design.genome import Genome, PieceSlot, Storey, Symmetry
from castle_sim.design.geometry import Hull, Rectangle, Segment
from castle_sim.errors import InputError
from castle_sim.units import DEG, MM

# A hand cannot stand a narrower tent, and a wider one is on its way to lying flat.
NARROWEST, WIDEST = 10 * DEG, 35 * DEG
ROOM = 2 * MM  # For the hand's errors: between cards, and from a foot to a Simegu or to a floor's edge.
BALANCE = 5 * MM  # A floor's middle is at least this far inside its supports.
FOOTING = 0.6  # The share of each foot that is on a floor, at least.
GRIP = 0.95  # The share of the friction that a loaded tent's spreading may take.
THRUST = 0.85  # Feet push out by about this share of tan(lean): a half if bare, and all under a heavy load.
LEVEL = 0.05 * MM  # Between the ridges of one storey.
REACH = 6 * MM  # A foot this near a ridge is carried by it, with no help from the floor between them.
TABLE = -1
REMEMBERED = 4096  # Storeys.


class Bearing(NamedTuple):
    """A line along which a tent and a floor touch. Each is numbered within its storey."""

    tent: int
    floor: int
    line: Segment


class Body(NamedTuple):
    """A tent, a column, or a floor with its ballast. Its area is what touches the cards beneath."""

    area: Rectangle
    mass: float
    profile: tuple[complex, ...] = ()  # Of a column: its edges and folds, in its own frame.

    @property
    def tops(self) -> list[Segment]:
        """A tent's ridge, or a column's panels."""
        corners = (self.area.middle + self.area.axis * point for point in self.profile)
        return list(pairwise(corners)) or [_line(self.area, 0.0)]

    @property
    def feet(self) -> list[Segment]:
        return self.tops if self.profile else [_line(self.area, side * self.area.half_x) for side in (-1, 1)]

    def turned(self, axis: complex) -> "Body":
        return Body(self.area.turned(axis), self.mass, self.profile)


class Bracing(NamedTuple):
    """How a storey meets a push one way. Under a mass m it bears (m·loaded + own) / (m + inertia), in g."""

    loaded: float
    own: float
    inertia: float


class Tier(NamedTuple):
    """One storey by itself."""

    floors: list[Body]
    tents: list[Body]
    feet: list[Bearing]
    footing: Hull
    bracing: set[Bracing]  # Against a push across each of its ridges or panels.
    bare_limit: float  # What its tents bear with nothing on them, in g.
    thickness: float  # Of its floors and ballast.
    rise: float  # Of its tents.
    oddness: int  # How many of its angles are not square, and of its pieces have no twin.
    lean: float
    cards: Counter[Kind]
    traction: float  # The friction that its feet have left along their length, once they do not spread.
    spreads: bool  # Whether a load on its ridges would push their feet apart.


class Joint(NamedTuple):
    """How a storey's floors lie on the ridges below."""

    ridges: list[Bearing]
    support: Hull
    has_bare_tent: bool
    span: float  # How far its tents' feet, or a roof's middle, are from the nearest ridge, on average.
    firmness: float  # From 0 to 1: how far its tents would keep their balance on a floor with no stiffness.


class Outline(NamedTuple):
    """A genome that can be built. Joint n lies between tiers n and n + 1."""

    genome: Genome
    tiers: list[Tier]
    joints: list[Joint]

    @property
    def height(self) -> float:
        return sum(tier.thickness + tier.rise for tier in self.tiers)

    @property
    def has_bare_tent(self) -> bool:
        return bool(self.tiers[-1].tents) or any(joint.has_bare_tent for joint in self.joints)

    @property
    def cards(self) -> int:
        leaning = sum(buttress.copies for buttress in self.genome.buttresses)
        return leaning + sum(tier.cards.total() for tier in self.tiers)


class DesignSpace:
    """The castles that one stock and one kit allow. It gives the outline of each that can be built."""

    def __init__(self, stock: Stock, kit: Mapping[Kind, int]) -> None:
        self.stock, self.kit = stock, kit
        self._of_index = _folds_of_index(stock) if INDEX in kit else []
        # The most that there can be of each kind.
        self.supply = {**kit, **{kind: kit.get(kind, 0) + kit[INDEX] for kind in self._of_index}}
        self._profiles = {kind: _profile(kind, stock) for kind in self.supply if stock.spec(kind).folds}
        self.column_kinds = list(self._profiles)
        self.floor_kinds = [kind for kind in kit if kind not in self._profiles]
        self._tabs = {kind: folded_tabs(kind, stock) for kind in self.floor_kinds}
        self._seats = {kind: seats(kind, stock) for kind in self.floor_kinds}
        self.plain_kinds = [kind for kind in self.floor_kinds if not self._seats[kind]]  # Tents and ballast.
        self.wall_kinds = self.plain_kinds + self.column_kinds
        self.tier, self.joint = (lru_cache(REMEMBERED)(self._tier), lru_cache(REMEMBERED)(self._joint))
        # A tower has many storeys that differ only by their turn, and those are worked out once.
        self._unturned_tier = lru_cache(REMEMBERED)(self._new_tier)
        self._unturned_joint = lru_cache(REMEMBERED)(self._new_joint)

    def outline(self, genome: Genome) -> Outline | None:
        """None if the genome cannot be built, or takes more than the kit."""
        tiers, joints = [], []
        for storey in genome.storeys:
            if (tier := self.tier(storey)) is None:
                return None
            tiers.append(tier)
        for lower, upper in pairwise(genome.storeys):
            if (joint := self.joint(lower, upper)) is None:
                return None
            joints.append(joint)
        if not tiers or not tiers[0].tents or self.shortfall(genome):
            return None
        return Outline(genome, tiers, joints)

    def shortfall(self, genome: Genome) -> list[Kind]:
        """The kinds of which the kit has too few."""
        used = dict.fromkeys(self.kit, 0)
        for storey in genome.storeys:
            tier = self.tier(storey)
            for kind, count in (tier.cards if tier else storey.cards).items():
                used[kind] = used.get(kind, 0) + count
        for buttress in genome.buttresses:
            used[buttress.kind] = used.get(buttress.kind, 0) + buttress.copies
        return [kind for kind, count in self.taken(used).items() if count > self.kit.get(kind, 0)]

    def taken(self, used: Mapping[Kind, int]) -> dict[Kind, int]:
        """What those cards take from the kit. Folded ones that it lacks are made from its index cards."""
        taken = dict(used)
        for kind in self._of_index:
            if (lacking := taken.get(kind, 0) - self.kit.get(kind, 0)) > 0:
                taken[kind], taken[INDEX] = taken[kind] - lacking, taken.get(INDEX, 0) + lacking
        return {kind: count for kind, count in taken.items() if count}

    def floor_area(self, floor: PieceSlot) -> Rectangle:
        length, width = self.stock.size(floor.kind)
        return Rectangle(floor.at, cmath.rect(1.0, floor.turn), length / 2, width / 2)

    def tent_area(self, tent: PieceSlot, lean: float) -> Rectangle:
        if points := self._profiles.get(tent.kind):
            halves = max(abs(point.real) for point in points), max(abs(point.imag) for point in points)
            return Rectangle(tent.at, cmath.rect(1.0, tent.turn), *halves)
        slope, ridge = self.stock.wall_size(tent.kind)
        reach = foot_reach(slope, self.stock.spec(tent.kind).thickness, lean)
        return Rectangle(tent.at, cmath.rect(1.0, tent.turn), reach, ridge / 2)

    def seated(self, tent: PieceSlot, floors: list[PieceSlot]) -> tuple[PieceSlot, Seat | None]:
        """A tent where the builder will put it, which is in a seat if one is near."""
        for floor in floors if tent.kind not in self._profiles else ():
            for seat in self._seats[floor.kind]:
                at, turn = floor.at + cmath.rect(seat.x, floor.turn), floor.turn + seat.turn
                if abs(at - tent.at) < SEAT_RANGE + ROOM and angle_between(turn, tent.turn) < SEAT_TURN + DEG:
                    return PieceSlot(tent.kind, at, turn), seat
        return tent, None

    def _tier(self, storey: Storey) -> Tier | None:
        if (tier := self._unturned_tier(storey._replace(turn=0.0))) is None:
            return None
        axis = cmath.rect(1.0, storey.turn)
        return tier._replace(
            floors=[body.turned(axis) for body in tier.floors],
            tents=[body.turned(axis) for body in tier.tents],
            feet=_turned(tier.feet, axis),
            footing=tier.footing.turned(axis),
            oddness=tier.oddness + _is_askew(storey.turn),
        )

    def _joint(self, lower: Storey, upper: Storey) -> Joint | None:
        between = round((upper.turn - lower.turn) / DEG, 6) % 360 * DEG
        joint = self._unturned_joint(lower._replace(turn=0.0, ballast=()), upper._replace(turn=between))
        axis = cmath.rect(1.0, lower.turn)
        return joint and joint._replace(
            ridges=_turned(joint.ridges, axis), support=joint.support.turned(axis)
        )

    def _new_tier(self, storey: Storey) -> Tier | None:
        floors, lean = storey.floor_slots, storey.lean
        groups = storey.floors + storey.tents
        flat, standing = {*storey.ballast, *(one.kind for one in floors)}, {one.kind for one in storey.tents}
        allowed = self.plain_kinds if NARROWEST <= lean <= WIDEST else () if lean else self.column_kinds
        if not groups or flat.difference(self.floor_kinds) or standing.difference(allowed):
            return None
        placed = [self.seated(tent, floors) for tent in storey.tent_slots]
        areas = [self.tent_area(tent, lean) for tent, _ in placed]
        surfaces = [self.floor_area(floor) for floor in floors]
        rises = [self._rise(tent.kind, lean) for tent, _ in placed] or [0.0]
        tents = [
            Body(area, (2 if lean else 1) * self._mass(tent.kind), self._profiles.get(tent.kind, ()))
            for (tent, _), area in zip(placed, areas, strict=True)
        ]
        feet: list[Bearing] = []
        for number, ((tent, seat), area) in enumerate(zip(placed, areas, strict=True)):
            own = _feet(number, tents[number], surfaces)
            if not own or (seat and lean > seat.lean + 1e-9):
                return None
            if not (seat and tent.kind is Kind.HEKI) and self._meets_a_tab(area, lean, floors):
                return None
            feet += own
        if any_overlap(areas) or any_overlap(surfaces) or max(rises) - min(rises) > LEVEL:
            return None
        friction = self.stock.friction if floors else self.stock.table_friction
        is_held = all(seat and seat.lean - lean < DEG for _, seat in placed) and self.stock.simegu_height > 0
        stacks = [(floor.kind, *storey.ballast) for floor in floors]
        traction = friction if is_held else math.sqrt(max(friction**2 - (THRUST * math.tan(lean)) ** 2, 0.0))
        if lean:
            bracing = {_of_tents(tents, area.axis, lean, self.stock.friction, traction) for area in areas}
            bare_limit = self.stock.friction * math.tan(lean) ** 2
        else:
            bracing = {_of_columns(tents, push, rises[0]) for push in _normals(tents)}
            bare_limit = min(
                (2 * Hull(one.feet).depth(one.area.middle) / rises[0] for one in tents), default=0.0
            )
        return Tier(
            floors=[self._stack(kinds, area) for kinds, area in zip(stacks, surfaces, strict=True)],
            tents=tents,
            feet=feet,
            footing=Hull(foot.line for foot in feet),
            bracing=bracing,
            bare_limit=bare_limit,
            thickness=sum(self.stock.spec(kind).thickness for kind in stacks[0]) if stacks else 0.0,
            rise=rises[0],
            oddness=sum(_is_askew(group.turn) for group in groups)
            + sum(group.symmetry is Symmetry.NONE and group.at != 0 for group in groups),
            lean=lean,
            cards=storey.cards,
            traction=traction,
            spreads=not is_held and math.tan(lean) > GRIP * friction,
        )

    def _new_joint(self, lower: Storey, upper: Storey) -> Joint | None:
        below, above = self.tier(lower), self.tier(upper)
        if below is None or above is None or below.spreads or not above.floors:
            return None
        ridges, tops = [], [(tent, top) for tent, body in enumerate(below.tents) for top in body.tops]
        for number, floor in enumerate(above.floors):
            own = [Bearing(tent, number, line) for tent, top in tops if (line := floor.area.clip(top))]
            if Hull(ridge.line for ridge in own).depth(floor.area.middle) < BALANCE:
                return None
            ridges += own
        loads = [foot.line for foot in above.feet] or [(floor.area.middle,) * 2 for floor in above.floors]
        beneath = [Rectangle.along(top) for _, top in tops]
        spans = [min(top.distance_from_midline(load) for top in beneath) for load in loads]
        return Joint(
            ridges,
            Hull(ridge.line for ridge in ridges),
            has_bare_tent=len({ridge.tent for ridge in ridges}) < len(below.tents),
            span=sum(spans) / len(spans),
            firmness=_firmness(beneath, above),
        )

    def _rise(self, kind: Kind, lean: float) -> float:
        return self.stock.wall_size(kind)[0] * math.cos(lean) if lean else self.stock.size(kind)[1]

    def _mass(self, kind: Kind) -> float:
        return math.prod(self.stock.size(kind)) * self.stock.spec(kind).areal_density

    def _stack(self, kinds: tuple[Kind, ...], top: Rectangle) -> Body:
        """A pile of flat cards bears only where they all overlap."""
        length, width = map(min, zip(*map(self.stock.size, kinds), strict=True))
        return Body(top._replace(half_x=length / 2, half_y=width / 2), sum(map(self._mass, kinds)))

    def _meets_a_tab(self, tent: Rectangle, lean: float, floors: list[PieceSlot]) -> bool:
        under_wall = self.stock.simegu_height * math.tan(lean) + self.stock.thickness
        feet = (tent.point(side * (tent.half_x - under_wall / 2), 0.0) for side in (-1, 1))
        strips = [tent._replace(middle=foot, half_x=under_wall / 2) for foot in feet] if lean else [tent]
        return any(strip.grown(ROOM / 2).clip(tab) for tab in self._tab_lines(floors) for strip in strips)

    def _tab_lines(self, floors: list[PieceSlot]) -> Iterator[Segment]:
        for floor in floors:
            area = self.floor_area(floor)
            for tab in self._tabs[floor.kind]:
                x0, x1, y0, y1 = tab.footprint(self.stock, 0.0, 0.0)
                yield area.point(x0, y0), area.point(x1, y1)


def any_overlap(areas: list[Rectangle]) -> bool:
    """Whether any two are too close for a hand to place them."""
    return any(one.grown(ROOM).overlaps(other) for one, other in combinations(areas, 2))


def _firmness(tops: list[Rectangle], above: Tier) -> float:
    """A tent is firm if it is well inside the places where its feet cross the ridges below."""
    ridges = [top.grown(REACH) for top in tops]
    shares = []
    for number, tent in enumerate(above.tents):
        crossings = (ridge.clip(foot.line) for foot in above.feet if foot.tent == number for ridge in ridges)
        depth = Hull(filter(None, crossings)).depth(tent.area.middle)
        shares.append(min(max(depth / REACH - 1, 0.0), 1.0))
    return sum(shares) / len(shares) if shares else 1.0


def _turned(bearings: list[Bearing], axis: complex) -> list[Bearing]:
    return [Bearing(tent, floor, (start * axis, end * axis)) for tent, floor, (start, end) in bearings]


def _is_askew(turn: float) -> bool:
    return abs(math.sin(2 * turn)) > 1e-6


def _of_tents(tents: list[Body], push: complex, lean: float, friction: float, traction: float) -> Bracing:
    """They share their load equally. See `ReducedStatics` for a ridge's limit.

    A tent that stands end on holds the ceiling by friction, which is why crossed tents are the stronger.
    """
    slope, turns = math.tan(lean), [tent.area.axis / push for tent in tents]
    loaded = fmean(slope * abs(turn.real) + traction * abs(turn.imag) for turn in turns)
    walls = sum(abs(turn.real) * tent.mass / 2 for turn, tent in zip(turns, tents, strict=True))
    inertia = walls / (1 + friction * slope)
    return Bracing(round(loaded, 9), round(friction * slope**2 * inertia, 12), round(inertia, 12))


def _of_columns(columns: list[Body], push: complex, rise: float) -> Bracing:
    """Each rocks on one side of its foot, and lifts the ceiling with the other side of its top."""
    reaches = [[(point * one.area.axis / push).real for point in one.profile] for one in columns]
    loaded = fmean(max(reach) - min(reach) for reach in reaches) / rise
    own = sum(one.mass * max(reach) for one, reach in zip(columns, reaches, strict=True)) / rise
    return Bracing(round(loaded, 9), round(own, 12), round(sum(one.mass for one in columns) / 2, 12))


def _normals(columns: list[Body]) -> Iterator[complex]:
    """Either way across each panel, and across the open side."""
    for column in columns:
        for start, end in pairwise((*column.profile, column.profile[0])):
            if run := (end - start) * column.area.axis:
                yield from (side * run / abs(run) for side in (1j, -1j))


def _profile(kind: Kind, stock: Stock) -> tuple[complex, ...]:
    spec = stock.spec(kind)
    return tuple(complex(*point) for point in profile(spec.size[0], spec.folds).tolist())


def _folds_of_index(stock: Stock) -> list[Kind]:
    """The ready-made folds, but for any whose name a scenario has given to a card of another size."""
    index, found = stock.spec(INDEX), []
    for kind in map(Kind.named, READY_FOLDS if not index.folds else ()):
        with suppress(InputError):  # The card may be too thick for so many folds.
            if stock.spec(kind).folds and sorted(stock.size(kind)) == sorted(index.size):
                found.append(kind)
    return found


def _line(tent: Rectangle, x: float) -> Segment:
    """A line along a tent: its ridge at 0, and a foot at either side."""
    return tent.point(x, -tent.half_y), tent.point(x, tent.half_y)


def _feet(number: int, tent: Body, floors: list[Rectangle]) -> list[Bearing]:
    """Where a tent's feet bear. Nowhere, if too little of any has a floor under it."""
    found = []
    for foot in tent.feet:
        clipped = [(index, floor.grown(-ROOM / 2).clip(foot)) for index, floor in enumerate(floors)]
        own = [Bearing(number, index, line) for index, line in clipped or [(TABLE, foot)] if line]
        if sum(abs(end - start) for _, _, (start, end) in own) < FOOTING * abs(foot[1] - foot[0]):
            return []
        found += own
    return found
