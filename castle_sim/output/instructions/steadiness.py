"""What the statics say of a castle that is only partly built, and so which steps are delicate."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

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
from castle_sim.physics.world import World
from castle_sim.simulation.strength import balances
from castle_sim.units import DEG, MM

# A step is delicate if the castle so far would not bear one of these.
SLOPE = 8 * DEG  # Of the table.
MISS = 8 * MM  # In placing the new cards.
GRIP = 0.7  # Of the stock's friction.

HEADINGS = ((1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0))  # Right, back, left and front.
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


class StepStatics:
    """Judges the steps of one castle, each on the cards that have been placed by its end."""

    def __init__(self, castle: Castle, placements: Sequence[PlacedPart]) -> None:
        self._castle, self._stock = castle, castle.stock
        self._tents = [one.cards for one in placements if one.form is Form.TENT]
        self._slopes: dict[tuple[int, ...], Tolerance | None] = {}

    def after(self, step: Sequence[PlacedPart], held: Collection[int] = ()) -> Steadiness:
        """`held` is the cards that were falling before this step."""
        new = [card for one in step for card in one.cards]
        if held and (falling := _unsupported(_holding(self._placed(new[-1] + 1).castle(), [*new, *held]))):
            return Steadiness(falling=falling)
        # Without the weight of those that come later, cards lie a little otherwise than in the whole castle.
        builder = self._placed(
            new[-1] + 1, make_world(DEFAULT_ENGINE, self._stock.friction, self._stock.table_friction)
        )
        if fallen := tuple(np.flatnonzero(builder.settle(SETTLING)).tolist()):
            return Steadiness(
                falling=_unsupported(_holding(self._placed(new[-1] + 1).castle(), fallen)) or fallen
            )
        so_far = builder.castle()
        groups = _holding(so_far, new)
        slipping = _unsupported([(cards, _slippery(balance)) for cards, balance in groups])
        if slipping and (falling := _unsupported(groups)):
            return Steadiness(falling=falling)
        nearby = list(balances(_fixed_but(so_far, _in_play(so_far, new))))
        # A real heap lies otherwise than this one.
        aimed = [
            one for one in step if not any(card != NONE and so_far.cards[card].loose for card in one.rests_on)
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

    def _placed(self, count: int, world: World | None = None) -> Builder:
        builder = Builder(self._stock, world)
        builder.adopt(self._castle.cards[:count], self._castle.poses[:count])
        return builder

    def _slope(self, so_far: Castle, cards: Ints, balance: Equilibrium) -> Tolerance | None:
        """Tents that carry nothing are left out: every one slips at the same few degrees, and is soon stood
        up again. What matters is the castle under them."""
        loads = so_far.structure.loads
        placed = [walls for walls in self._tents if walls[-1] < len(loads)]
        is_bare = np.isin(cards, [walls for walls in placed if not any(loads[wall] for wall in walls)])
        key = tuple(cards[~is_bare].tolist())
        if key not in self._slopes:
            rest = _weightless(balance, is_bare)
            # A card that needs a bare tent as its counterweight has to be judged with it.
            rest = balance if is_bare.any() and statics.unsupported(rest).any() else rest
            pulls = [rest.body_force((x, y, 0.0)) for x, y in HEADINGS]
            found = _weakest(cards, rest, pulls, math.tan(SLOPE), ~is_bare)
            self._slopes[key] = found and replace(found, size=math.atan(found.size))
        return self._slopes[key]


def _holding(castle: Castle, wanted: Sequence[int]) -> list[tuple[Ints, Equilibrium]]:
    """The groups of touching cards that hold any of some cards."""
    return [(cards, balance) for cards, balance in balances(castle) if np.isin(cards, wanted).any()]


def _in_play(castle: Castle, new: Collection[int]) -> set[int]:
    """The new cards, the flat cards that they could tip, and all that stands on those."""
    structure = castle.structure
    under = {below for card in new for below in beneath(card, structure.supports, structure.upright)}
    found = {*new, *(card for card in under if not structure.upright[card] and not castle.cards[card].loose)}
    while above := {load for card in found for load in structure.loads[card]} - found:
        found |= above
    return found


def _fixed_but(castle: Castle, free: Collection[int]) -> Castle:
    """The statics take loose cards to be fixed."""
    cards = tuple(card if card.id in free else replace(card, loose=True) for card in castle.cards)
    return replace(castle, cards=cards)


def _unsupported(groups: Sequence[tuple[Ints, Equilibrium]]) -> tuple[int, ...]:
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


def _miss(cards: Ints, balance: Equilibrium, step: Sequence[PlacedPart]) -> Tolerance | None:
    """How far aside the new weight may act. That of a wall acts on the card that it stands on."""
    index = {int(card): body for body, card in enumerate(cards)}
    weights = np.zeros(len(cards))
    for placement, bearer in _bearers(step):
        if bearer in index and placement.cards[0] in index:
            weights[index[bearer]] += sum(balance.weights[index[card]] for card in placement.cards)
    if not weights.any():
        return None
    moments = [replace(balance, weights=weights).body_moment((-y, x, 0.0)) for x, y in HEADINGS]
    return _weakest(cards, balance, moments, MISS, np.ones(len(cards), bool))


def _bearers(step: Sequence[PlacedPart]) -> Iterator[tuple[PlacedPart, int]]:
    for placement in step:
        if placement.form is Form.FLAT:
            yield placement, placement.cards[0]
        elif len(placement.rests_on) == 1 and placement.rests_on[0] != NONE and not placement.is_seated:
            yield placement, placement.rests_on[0]


def _weakest(
    cards: Ints, balance: Equilibrium, loads: Sequence[Floats], enough: float, that_count: Bools
) -> Tolerance | None:
    """The least multiple that is borne of a load in each of `HEADINGS`, unless all are `enough`."""
    limits = [statics.greatest(balance, load * enough, 1.0) for load in loads]
    towards = min(range(len(limits)), key=lambda way: round(limits[way].g, 3))
    if limits[towards].g >= ALL_OF_IT:
        return None
    giving_way = cards[limits[towards].giving_way & that_count]
    return Tolerance(limits[towards].g * enough, towards, tuple(giving_way.tolist()))


def _least(limits: Sequence[Tolerance | None]) -> Tolerance | None:
    return min(filter(None, limits), key=lambda limit: limit.size, default=None)
