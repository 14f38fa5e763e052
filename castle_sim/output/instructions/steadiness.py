"""What the statics say of a castle that is only partly built, and so which steps are delicate."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
from scipy.sparse import csc_array

from castle_sim.arrays import Bools, Floats, Ints
from castle_sim.building.builder import Builder
from castle_sim.castle.model import Castle
from castle_sim.castle.structure import NONE, beneath
from castle_sim.output.instructions.placements import Form, PlacedPart
from castle_sim.physics import statics
from castle_sim.physics.engines import DEFAULT_ENGINE, make_world
from castle_sim.physics.equilibrium import Equilibrium
from castle_sim.physics.world import TABLE, Contacts
from castle_sim.simulation.strength import balances, bearing_contacts
from castle_sim.units import DEG, MM

# A step is delicate if the castle so far would not bear one of these.
SLOPE = 8 * DEG  # Of the table.
MISS = 8 * MM  # In placing the new cards.
GRIP = 0.7  # Of the stock's friction.

HEADINGS = ((1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0))  # Right, back, left and front.
LEVEL_WITHIN = 3 * DEG
MOST_SOLVED = 60  # Cards that touch. A larger castle is not solved whole at every step,
NEARBY = 16  # but only at least so many of its cards round the new ones.
SETTLING = 0.8  # s at most.
ALL_OF_IT = 0.999  # Of a bound, within the solver's tolerance.


@dataclass(frozen=True)
class Tolerance:
    """A slope or a miss that is less than it should be, and the way in which things then go."""

    size: float
    towards: int  # One of `HEADINGS`.
    cards: tuple[int, ...]  # That give way.


@dataclass(frozen=True)
class Steadiness:
    """Of the castle at the end of a step. With nothing set, the step is not delicate."""

    falling: tuple[int, ...] = ()  # Cards that nothing holds up.
    slipping: tuple[int, ...] = ()  # Cards that would fall with only `GRIP` of their friction.
    is_all_at_once: bool = False  # The step's cards stand together, but not one after another.
    miss: Tolerance | None = None
    slope: Tolerance | None = None
    is_local: bool = False  # Only the cards round the step were judged, and the rest were fixed.


Group: TypeAlias = tuple[Ints, Equilibrium]  # Cards that touch, and their equations.


@dataclass(frozen=True, eq=False)
class _PartlyBuilt:
    """The first `count` cards of a castle, and the contacts among them."""

    castle: Castle
    contacts: Contacts
    count: int

    @classmethod
    def of(cls, castle: Castle) -> "_PartlyBuilt":
        return cls(castle, bearing_contacts(castle), len(castle.cards))

    def first(self, count: int) -> "_PartlyBuilt":
        return replace(self.without(range(count, self.count)), count=count)

    def without(self, cards: Sequence[int]) -> "_PartlyBuilt":
        """Nothing touches these cards."""
        is_gone = np.isin(self.contacts.first, cards) | np.isin(self.contacts.second, cards)
        return replace(self, contacts=self.contacts.where(~is_gone))

    def loads(self, card: int) -> set[int]:
        return {load for load in self.castle.structure.loads[card] if load < self.count}

    def groups(self, free: Collection[int]) -> list[Group]:
        """All other cards are fixed."""
        return list(balances(self.castle, self.contacts, free))

    def around(self, cards: Iterable[int], enough: float = math.inf) -> set[int]:
        """Those that touch some cards, and those that touch them, until there are `enough`. Not a heap."""
        ends = np.array([self.contacts.first, self.contacts.second])
        found = set(cards)
        while len(found) < enough:
            touched = np.unique(ends[::-1][np.isin(ends, list(found)) & (ends[::-1] != TABLE)]).tolist()
            if not (more := {card for card in touched if not self.castle.cards[card].loose} - found):
                break
            found |= more
        return found

    def in_play(self, new: Collection[int]) -> set[int]:
        """The new cards, the flat cards that they could tip, and all that stands on those."""
        structure, cards = self.castle.structure, self.castle.cards
        under = {below for card in new for below in beneath(card, structure.supports, structure.upright)}
        found = {*new, *(card for card in under if not structure.upright[card] and not cards[card].loose)}
        while above := {load for card in found for load in self.loads(card)} - found:
            found |= above
        return {card for card in found if card < self.count}


class StepStatics:
    """Judges the steps of one castle, in order, each on the cards that have been placed by its end.

    To solve all of a large castle at every step would take a time that grows as the square of its cards.
    So the cards far from the step are fixed, except whenever the castle has doubled, and at the end.
    """

    def __init__(self, castle: Castle, placements: Sequence[PlacedPart]) -> None:
        self._castle, self._stock, self._whole = castle, castle.stock, _PartlyBuilt.of(castle)
        self._tents = [one.cards for one in placements if one.form is Form.TENT]
        self._slopes: dict[tuple[int, ...], Tolerance | None] = {}
        self._partly_judged: list[int] = []  # The cards of the local steps since the last that was not.

    def after(self, step: Sequence[PlacedPart], held: Collection[int] = ()) -> Steadiness:
        """`held` is the cards that were falling before this step."""
        new = [card for one in step for card in one.cards]
        placed = self._whole.first(new[-1] + 1)
        if held and (falling := _unsupported(placed.groups(placed.around([*new, *held], MOST_SOLVED)))):
            return Steadiness(falling=falling)
        if placed.count > MOST_SOLVED and not (found := self._of_large(step, new, placed)).falling:
            return found
        # Without the weight of those that come later, cards lie a little otherwise than in the whole castle.
        builder = Builder(
            self._stock, make_world(DEFAULT_ENGINE, self._stock.friction, self._stock.table_friction)
        )
        builder.adopt(self._castle.cards[: placed.count], self._castle.poses[: placed.count])
        if fallen := tuple(np.flatnonzero(builder.settle(SETTLING)).tolist()):
            return Steadiness(falling=_unsupported(placed.groups(placed.around(fallen))) or fallen)
        so_far = _PartlyBuilt.of(builder.castle())
        return self._judged(step, so_far, so_far.around(new))

    def _of_large(self, step: Sequence[PlacedPart], new: list[int], placed: _PartlyBuilt) -> Steadiness:
        """With the cards as they lie in the finished castle."""
        is_large = len(touched := placed.around(new, MOST_SOLVED + 1)) > MOST_SOLVED
        self._partly_judged += new * is_large
        if placed.count == self._whole.count or 2 * len(self._partly_judged) >= placed.count:
            touched, self._partly_judged = placed.around([*new, *self._partly_judged]), []
        elif is_large:
            return replace(self._judged(step, placed, placed.around(new, len(new) + NEARBY)), is_local=True)
        return self._judged(step, placed, touched)

    def _judged(self, step: Sequence[PlacedPart], so_far: _PartlyBuilt, free: set[int]) -> Steadiness:
        castle, groups = so_far.castle, so_far.groups(free)
        slipping = _unsupported([(cards, _slippery(balance)) for cards, balance in groups])
        if slipping and (falling := _unsupported(groups)):
            return Steadiness(falling=falling)
        if any(_is_level(castle, card) for card in slipping):
            slipping = _slipping_beneath(castle, groups) or slipping
        nearby = so_far.groups(so_far.in_play([card for one in step for card in one.cards]))
        # A real heap lies otherwise than this one.
        aimed = [
            one for one in step if not any(card != NONE and castle.cards[card].loose for card in one.rests_on)
        ]
        return Steadiness(
            slipping=slipping,
            is_all_at_once=any(
                _unsupported(
                    [(cards, _weightless(balance, cards >= later.cards[0])) for cards, balance in nearby]
                )
                for later in step[1:]
            ),
            miss=_least([_miss(cards, balance, aimed) for cards, balance in nearby]),
            slope=_least([self._slope(so_far, cards, balance) for cards, balance in groups]),
        )

    def _slope(self, so_far: _PartlyBuilt, cards: Ints, balance: Equilibrium) -> Tolerance | None:
        """Tents that carry nothing are left out: every one slips at the same few degrees, and is soon stood
        up again. What matters is the castle under them."""
        free = set(cards.tolist())
        placed = [walls for walls in self._tents if free.intersection(walls)]
        bare = [wall for walls in placed if not any(map(so_far.loads, walls)) for wall in walls]
        key = tuple(sorted(free.difference(bare)))
        if key not in self._slopes:
            # Were they only made weightless, they could move at any speed, and hide what gives way.
            rest = so_far.without(bare).groups(set(key)) if bare else []
            # A card that needs a bare tent as its counterweight has to be judged with it.
            rest = [(cards, balance)] if not bare or _unsupported(rest) else rest
            self._slopes[key] = _least([_slope_of(*group, bare) for group in rest])
        return self._slopes[key]


def _slope_of(cards: Ints, balance: Equilibrium, bare: Sequence[int]) -> Tolerance | None:
    pulls = {way: balance.body_force((x, y, 0.0)) for way, (x, y) in enumerate(HEADINGS)}
    found = _weakest(cards, balance, pulls, math.tan(SLOPE), ~np.isin(cards, bare))
    return found and replace(found, size=math.atan(found.size))


def _unsupported(groups: Sequence[Group]) -> tuple[int, ...]:
    return tuple(
        sorted(int(card) for cards, balance in groups for card in cards[statics.unsupported(balance)])
    )


def _weightless(balance: Equilibrium, bodies: Bools) -> Equilibrium:
    return replace(balance, weights=np.where(bodies, 0.0, balance.weights))


def _slippery(balance: Equilibrium) -> Equilibrium:
    """With each friction pyramid's edges drawn in towards their mean, which is the contact's normal."""
    columns = len(balance.contact_of)
    member = csc_array(
        (np.ones(columns), (np.arange(columns), balance.contact_of)), (columns, len(balance.first))
    )
    mean = (member / member.sum(axis=0)) @ member.T
    return replace(balance, matrix=csc_array(GRIP * balance.matrix + (1 - GRIP) * balance.matrix @ mean))


def _is_level(castle: Castle, card: int) -> bool:
    return bool(abs(castle.poses.rotation[card, 2, 2]) > math.cos(LEVEL_WITHIN))


def _slipping_beneath(castle: Castle, groups: Sequence[Group]) -> tuple[int, ...]:
    """Its own weight cannot make a level card slip: it overloads others, whose feet then go."""
    moving: set[int] = set()
    for cards, balance in groups:
        unloaded = _weightless(_slippery(balance), np.ones(len(cards), bool))
        limit = statics.greatest(unloaded, balance.body_force((0.0, 0.0, -1.0)), 1.0)
        moving.update(cards[limit.giving_way].tolist() if limit.g < ALL_OF_IT else ())
    on_firm_ground = (card for card in moving if set(castle.structure.supports[card]) - moving)
    return tuple(sorted(card for card in on_firm_ground if not _is_level(castle, card)))


def _miss(cards: Ints, balance: Equilibrium, step: Sequence[PlacedPart]) -> Tolerance | None:
    """How far aside the new weight may act. That of a wall acts on the card that it stands on."""
    index = {int(card): body for body, card in enumerate(cards)}
    weights = np.zeros(len(cards))
    for placement, bearer in _bearers(step):
        if bearer in index and placement.cards[0] in index:
            weights[index[bearer]] += sum(balance.weights[index[card]] for card in placement.cards)
    if not weights.any():
        return None
    loaded = replace(balance, weights=weights)
    moments = {way: loaded.body_moment((-y, x, 0.0)) for way, (x, y) in enumerate(HEADINGS)}
    return _weakest(cards, balance, moments, MISS, np.ones(len(cards), bool))


def _bearers(step: Sequence[PlacedPart]) -> Iterator[tuple[PlacedPart, int]]:
    for placement in step:
        if placement.form is Form.FLAT:
            yield placement, placement.cards[0]
        elif len(placement.rests_on) == 1 and placement.rests_on[0] != NONE and not placement.is_seated:
            yield placement, placement.rests_on[0]


def _weakest(
    cards: Ints, balance: Equilibrium, loads: Mapping[int, Floats], enough: float, that_count: Bools
) -> Tolerance | None:
    """The least multiple that is borne of a load in some of `HEADINGS`, unless all are `enough`."""
    limits = {way: statics.greatest(balance, load * enough, 1.0) for way, load in loads.items()}
    towards = min(limits, key=lambda way: round(limits[way].g, 3))
    if limits[towards].g >= ALL_OF_IT:
        return None
    giving_way = cards[limits[towards].giving_way & that_count]
    return Tolerance(limits[towards].g * enough, towards, tuple(giving_way.tolist()))


def _least(limits: Sequence[Tolerance | None]) -> Tolerance | None:
    return min(filter(None, limits), key=lambda limit: limit.size, default=None)
