"""A built castle's strength: the steady acceleration that it bears, and what the statics say of that."""

import math
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.sparse import coo_array

from castle_sim.arrays import Bools, Floats, Ints
from castle_sim.building.builder import TOUCHING
from castle_sim.cards.simegu import FOOT_CLEARANCE
from castle_sim.castle.model import Castle, thickest
from castle_sim.castle.structure import BEARING_NORMAL, component_labels
from castle_sim.errors import InputError
from castle_sim.physics import statics
from castle_sim.physics.engines import touching
from castle_sim.physics.equilibrium import Equilibrium, distinct, equilibrium
from castle_sim.physics.world import TABLE, Contacts
from castle_sim.simulation.weakest import wall_directions
from castle_sim.units import DEG, MM

MOST_DIRECTIONS = 360
ASKEW_DEG = 5  # A direction this near to one that is tried is not added.
DIGITS = 4  # Of a limit in g. Directions that agree so far are equally weak, and the first is named.
LEEWAY = 1e-5  # g: a bound on the limit is this much too high, so that sliding is found as a mechanism.
KNIFE_EDGE = 0.5 * MM  # What tips if its weight is this far aside, or a card's thickness, is only balanced.


@dataclass(frozen=True, eq=False)
class Strength:
    """Of everything on the table, so of its weakest castle. One that cannot stand bears 0 g.

    A direction is that of the table's acceleration, in degrees from +x: the castle falls the other way.
    The plain names are for the first card to move. Those that begin with `castle_` are for a collapse, in
    which a cap or a loose tent does not count. They come from tilting the castle; where `is_tilted` is
    false there is no such figure, and `castle_min_g` and `castle_direction_deg` repeat the first card's.
    """

    stands: bool
    by_direction: Mapping[float, float]  # The limit in g: the statics', or a tilt's where that is lower.
    gives_way: tuple[int, ...]  # Lowest first: cards that slip or tip at `min_g`, or that nothing holds up.
    moves: tuple[int, ...]  # Those, and the cards that they take with them.
    loads: Floats  # (cards,): the newtons that press down on each card at rest, its own weight aside.
    castles: tuple["Strength", ...] = ()  # Of each separate castle, numbered as in `Structure.castle_of`.
    static_by_direction: Mapping[float, float] = field(default_factory=dict)  # An upper bound, in g.
    castle_by_direction: Mapping[float, float] = field(default_factory=dict)  # The limit in g.
    castle_gives_way: tuple[int, ...] = ()  # The lowest cards to move in the collapse at `castle_min_g`.
    knife_edge: tuple[int, ...] = ()  # Lowest first: cards that stand only in exact balance.

    def __post_init__(self) -> None:
        if not self.static_by_direction:
            object.__setattr__(self, "static_by_direction", self.by_direction)

    @property
    def is_tilted(self) -> bool:
        return bool(self.castle_by_direction)

    @property
    def min_g(self) -> float:
        return min(self.by_direction.values())

    @property
    def direction_deg(self) -> float:
        """The weakest of the directions that were tried."""
        return weakest_direction(self.by_direction)

    @property
    def castle_min_g(self) -> float:
        return min((self.castle_by_direction or self.by_direction).values())

    @property
    def castle_direction_deg(self) -> float:
        return weakest_direction(self.castle_by_direction or self.by_direction)


def weakest_direction(limits: Mapping[float, float]) -> float:
    return min(limits, key=limits.__getitem__)


def strength(castle: Castle, directions: int = 8) -> Strength:
    """The statics of cards at rest, in evenly spaced directions from 0°. A heap is taken to be fixed.

    With eight directions or more, those square on to a wall are added, where a castle is usually weakest.
    """
    if not 1 <= directions <= MOST_DIRECTIONS:
        raise InputError(f"directions is {directions}; it must be from 1 to {MOST_DIRECTIONS}.")
    headings = [360 * index / directions for index in range(directions)]
    if directions >= 8:
        askew = (
            way for way in wall_directions(castle) if abs(math.remainder(way, 360 / directions)) > ASKEW_DEG
        )
        headings = sorted([*headings, *askew])
    groups = [(cards, _of_group(castle, cards, balance, headings)) for cards, balance in balances(castle)]
    castle_of = castle.structure.castle_of
    separate = tuple(
        _weakest(castle, [found for cards, found in groups if number in castle_of[cards]], headings)
        for number in range(castle.structure.castles)
    )
    return replace(_weakest(castle, [found for _, found in groups], headings), castles=separate)


def lowest_first(castle: Castle, cards: Iterable[int]) -> tuple[int, ...]:
    return tuple(sorted(map(int, cards), key=lambda card: (castle.structure.level[card], card)))


def bearing_contacts(castle: Castle) -> Contacts:
    """What touches, and the Simegu that a foot would meet as soon as it slipped."""
    near = TOUCHING * thickest(castle.cards, castle.stock)
    found = touching(castle.shapes, castle.poses, near + FOOT_CLEARANCE)
    return distinct(found.where((found.gap < near) | (np.abs(found.normal[:, 2]) < BEARING_NORMAL)))


def _friction(castle: Castle, contacts: Contacts) -> Floats:
    """A Simegu is only a stop. With friction, the programme would wedge a tent between two and hang on it."""
    upright, on_table = castle.structure.upright, contacts.second == TABLE
    is_stop = (np.abs(contacts.normal[:, 2]) < BEARING_NORMAL) & (contacts.gap > 0)
    is_stop &= upright[contacts.first] != upright[contacts.second]
    materials = [castle.stock.spec(card.kind).material for card in castle.cards]
    own, table = np.array([(one.friction, one.table_friction) for one in materials]).reshape(-1, 2).T
    between = np.sqrt(own[contacts.first] * own[contacts.second])
    return np.select([on_table, is_stop], [table[contacts.first], 0.0], between)


def balances(
    castle: Castle, contacts: Contacts | None = None, only: Container[int] | None = None
) -> Iterator[tuple[Ints, Equilibrium]]:
    """Each set of cards that touch, with its equations. Many small programmes are quicker than one large.

    Loose cards are fixed, and so is any that is not among `only`.
    """
    contacts = bearing_contacts(castle) if contacts is None else contacts
    friction = _friction(castle, contacts)
    free: Bools = np.array([not one.loose and (only is None or one.id in only) for one in castle.cards], bool)
    joins = contacts.where((contacts.second != TABLE) & free[contacts.first] & free[contacts.second])
    group_of = component_labels(len(free), joins.first, joins.second)
    for group in np.unique(group_of[free]):
        cards = np.flatnonzero(group_of == group)
        yield cards, equilibrium(castle.shapes, castle.poses, contacts, friction, cards)


def _of_group(castle: Castle, cards: Ints, balance: Equilibrium, headings: list[float]) -> Strength:
    loads = np.zeros(len(castle.cards))
    if falling := lowest_first(castle, cards[statics.unsupported(balance)]):
        return Strength(False, dict.fromkeys(headings, 0.0), falling, falling, loads)
    loads[cards] = net_loads(balance.first, balance.second, statics.resting_forces(balance), len(cards))
    # Past the table's friction everything slides, even a heap that is taken to be fixed.
    most = castle.table_friction + LEEWAY
    limits = {heading: statics.limit(balance, heading * DEG, most) for heading in headings}
    by_direction = {heading: round(limit.g, DIGITS) for heading, limit in limits.items()}
    least = limits[weakest_direction(by_direction)]
    gives_way, moves = (lowest_first(castle, cards[way]) for way in (least.giving_way, least.moving))
    balanced = cards[statics.on_a_knife_edge(balance, max(KNIFE_EDGE, thickest(castle.cards, castle.stock)))]
    return Strength(True, by_direction, gives_way, moves, loads, knife_edge=lowest_first(castle, balanced))


def _weakest(castle: Castle, groups: list[Strength], headings: list[float]) -> Strength:
    """Several groups as one. With none, there is only a heap, which bears what the table's friction does."""
    loads = sum((group.loads for group in groups), np.zeros(len(castle.cards)))
    if not groups:
        return Strength(True, dict.fromkeys(headings, castle.table_friction), (), (), loads)
    limits = {heading: min(group.by_direction[heading] for group in groups) for heading in headings}
    if falling := lowest_first(castle, (card for one in groups if not one.stands for card in one.moves)):
        return Strength(False, limits, falling, falling, loads)
    least = min(groups, key=lambda group: (group.min_g, group.direction_deg))
    balanced = lowest_first(castle, (card for group in groups for card in group.knife_edge))
    return Strength(True, limits, least.gives_way, least.moves, loads, knife_edge=balanced)


def net_loads(first: Ints, second: Ints, forces: Floats, cards: int) -> Floats:
    """For each card, the sum of the net downward forces of the cards that press on it."""
    size = cards + 1  # The last row and column are the table's.
    lifts = coo_array((forces[:, 2], (first % size, second % size)), shape=(size, size)).tocsr()
    return (lifts.T - lifts).maximum(0.0).sum(axis=1)[:-1]
