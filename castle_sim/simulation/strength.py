"""A built castle's static strength: the steady sideways acceleration that it bears, and where it gives way."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from castle_sim.building.builder import TOUCHING
from castle_sim.cards.poses import Bools, Floats, Ints
from castle_sim.cards.simegu import FOOT_CLEARANCE
from castle_sim.castle.model import Castle
from castle_sim.castle.structure import BEARING_NORMAL
from castle_sim.errors import InputError
from castle_sim.physics import statics
from castle_sim.physics.engines import touching
from castle_sim.physics.equilibrium import Equilibrium, distinct, equilibrium
from castle_sim.physics.world import TABLE, Contacts
from castle_sim.units import DEG

MOST_DIRECTIONS = 360
DIGITS = 4  # Of a limit in g. Directions that agree so far are equally weak, and the first is named.


@dataclass(frozen=True, eq=False)
class Strength:
    """Of everything on the table, so of its weakest castle. One that cannot stand bears 0 g.

    A direction is that of the table's acceleration, in degrees from +x: the castle falls the other way.
    """

    stands: bool
    by_direction: Mapping[float, float]  # The limit in g.
    gives_way: tuple[int, ...]  # Lowest first: cards that slip or tip at `min_g`, or that nothing holds up.
    moves: tuple[int, ...]  # Those, and the cards that they take with them.
    loads: Floats  # (cards,): the newtons that press down on each card at rest, its own weight aside.

    @property
    def min_g(self) -> float:
        return min(self.by_direction.values())

    @property
    def direction_deg(self) -> float:
        """The weakest direction."""
        return min(self.by_direction, key=self.by_direction.__getitem__)


def strength(castle: Castle, directions: int = 8) -> Strength:
    """The strength of cards at rest, in evenly spaced directions from 0°. A heap is taken to be fixed."""
    if not 1 <= directions <= MOST_DIRECTIONS:
        raise InputError(f"directions is {directions}; it must be from 1 to {MOST_DIRECTIONS}.")
    headings = [360 * index / directions for index in range(directions)]
    groups = list(_groups(castle))
    loads, unheld = np.zeros(len(castle.cards)), []
    for cards, balance in groups:
        falling = statics.unsupported(balance)
        unheld += cards[falling].tolist()
        if not falling.any():
            loads[cards] = _loads(balance)
    if unheld or not groups:
        lowest_first = _lowest_first(castle, unheld)
        limits = dict.fromkeys(headings, 0.0 if unheld else castle.stock.table_friction)
        return Strength(not unheld, limits, lowest_first, lowest_first, loads)

    weakest = {heading: _weakest(groups, heading) for heading in headings}
    limits = {heading: round(limit.g, DIGITS) for heading, (_, limit) in weakest.items()}
    cards, limit = weakest[min(limits, key=limits.__getitem__)]
    gives_way, moves = (
        _lowest_first(castle, cards[way].tolist()) for way in (limit.giving_way, limit.moving)
    )
    return Strength(True, limits, gives_way, moves, loads)


def _contacts(castle: Castle) -> Contacts:
    """What touches, and the Simegu that a foot would meet as soon as it slipped."""
    near = TOUCHING * castle.stock.thickness
    found = touching(castle.shapes, castle.poses, near + FOOT_CLEARANCE)
    return distinct(found.where((found.gap < near) | (np.abs(found.normal[:, 2]) < BEARING_NORMAL)))


def _groups(castle: Castle) -> Iterator[tuple[Ints, Equilibrium]]:
    """Each set of cards that touch, with its equations. Many small programmes are quicker than one large."""
    contacts, stock = _contacts(castle), castle.stock
    friction = np.where(contacts.second == TABLE, stock.table_friction, stock.friction)
    free: Bools = np.array([not card.loose for card in castle.cards], bool)
    joins = contacts.where((contacts.second != TABLE) & free[contacts.first] & free[contacts.second])
    graph = coo_array((np.ones(len(joins.first)), (joins.first, joins.second)), shape=(len(free),) * 2)
    group_of = connected_components(graph, directed=False)[1]
    for group in np.unique(group_of[free]):
        cards = np.flatnonzero(group_of == group)
        yield cards, equilibrium(castle.shapes, castle.poses, contacts, friction, cards)


def _weakest(groups: list[tuple[Ints, Equilibrium]], heading: float) -> tuple[Ints, statics.Limit]:
    limits = [(cards, statics.limit(balance, heading * DEG)) for cards, balance in groups]
    return min(limits, key=lambda found: found[1].g)


def _loads(balance: Equilibrium) -> Floats:
    """For each card, the sum of the net downward forces of the cards that press on it."""
    rise = statics.resting_forces(balance)[:, 2]
    size = len(balance.weights) + 1  # The last row and column are the table's.
    lifts = coo_array((rise, (balance.first % size, balance.second % size)), shape=(size, size)).tocsr()
    return (lifts.T - lifts).maximum(0.0).sum(axis=1)[:-1]


def _lowest_first(castle: Castle, cards: list[int]) -> tuple[int, ...]:
    return tuple(sorted(cards, key=lambda card: (castle.structure.level[card], card)))
