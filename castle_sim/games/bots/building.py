"""Bots that build. Each looks for the first part of its blueprint that is not yet on the table.

The thinking bot also tries a part by the rules, by geometry, and last by a short simulation.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby, islice
from typing import NamedTuple

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.building.builder import drawn
from castle_sim.building.lowering import heading
from castle_sim.cards.poses import Poses, turned
from castle_sim.cards.stock import Kind, Stock
from castle_sim.castle.model import Card, Castle
from castle_sim.castle.plan import QUARTER_TURN, Floor, Tent, Vector
from castle_sim.castle.walls import ASKEW, angle_between
from castle_sim.games import outlook, referee
from castle_sim.games.bots.blueprints import Blueprint, blueprint_for, for_a_shake, moved, wide_floors
from castle_sim.games.candidates import Candidate, placings
from castle_sim.games.moves import (
    BROUGHT,
    Built,
    Carry,
    Draw,
    Finish,
    Move,
    Pass,
    Place,
    Placeable,
    Shake,
    StartAgain,
    TakeBack,
)
from castle_sim.games.referee.piles import FOUR, lowest_left
from castle_sim.games.sites import outcome_of
from castle_sim.games.state import GameState
from castle_sim.physics.engines import DEFAULT_ENGINE
from castle_sim.physics.world import DivergedError
from castle_sim.units import MM

HASTE_KEPT = 0.6  # A hasty bot keeps this share of its haste after each collapse.
NEAR = (12 * MM, 12 * MM, 40 * MM)  # A part this near where the blueprint has one is that part.

HASTY_UP_TO = 4  # Antei. Full haste pays in a race to this height, and less the higher the goal.

MOST_JUDGED, MOST_SIMULATED = 24, 4  # For one move.


def building_move(state: GameState) -> Move:
    return next(_legal(state, _preferred_moves(state)))


def _legal(state: GameState, moves: Iterable[Move]) -> Iterator[Move]:
    return (move for move in moves if referee.refusal(state, move) is None)


def _preferred_moves(state: GameState) -> Iterator[Move]:
    """Moves from the best down. The last is legal whenever none before it is."""
    haste = HASTE_KEPT**state.side.collapses if state.players[state.seat].pace == "hasty" else 0.0
    if state.variant.mechanism == "survival":
        yield Carry() if state.variant.end == "carry" else Shake()
    if any(card.part == BROUGHT for card in state.castle.cards):
        yield from (Finish(), StartAgain())  # It is not this bot's blueprint, so there is nothing to add.
    if part := next_part(blueprint_for(state), state.castle):
        yield Place(part, haste)
    if state.variant.mechanism == "piles":
        yield from _draws(state)
        yield Pass()
    yield Finish()
    yield StartAgain()
    for kind, left in state.side.kit.items():
        if left:
            yield Place(Floor(kind))


def _draws(state: GameState) -> Iterator[Draw]:
    """With nothing to build, bring the end nearer."""
    for count in (2, 1):
        yield Draw((FOUR,) * count if state.variant.draw == "by_level" else lowest_left(state, count))


def next_part(blueprint: Blueprint, castle: Castle) -> Placeable | None:
    """The first part that the castle lacks, moved to where the castle really stands."""
    if not blueprint:
        return None
    frame = _frame(blueprint, castle)
    unclaimed = _parts_in(castle.cards, frame.inverse().apply(castle.poses.position))
    is_on_a_large_floor = is_mirrored = False
    for part, wanted in zip(blueprint, _blueprint_parts(blueprint, castle.stock), strict=True):
        if isinstance(part, Floor):
            is_on_a_large_floor = part.kind is Kind.LARGE_YANEGAE
        is_in_an_antei = isinstance(part, Tent) and is_on_a_large_floor
        found = min(unclaimed, key=wanted.miss, default=None)
        if found is None or wanted.miss(found) > 1:
            # A team mate may have stood the tents the other way round.
            if isinstance(part, Tent) and is_in_an_antei and is_mirrored:
                part = replace(part, turn=part.turn + QUARTER_TURN)
            return moved((part,), frame)[0]
        unclaimed.remove(found)
        if is_in_an_antei:
            is_mirrored = angle_between(found.spread, wanted.spread) > QUARTER_TURN / 2
    return None


def rest_of(blueprint: Blueprint, castle: Castle) -> Blueprint | None:
    """What is left to build, moved to where the castle stands; None unless it began as the blueprint does."""
    if not blueprint:
        return None
    frame = _frame(blueprint, castle)
    poses = frame.inverse() @ castle.poses
    built = _parts_in(castle.cards, poses.position)
    if len(built) > len(blueprint):
        return None
    firsts = [next(group).id for _, group in groupby(castle.cards, lambda card: card.piece)]
    planned = _blueprint_parts(blueprint, castle.stock)
    for part, first, found, wanted in zip(blueprint, firsts, built, planned, strict=False):
        turn, meant = found.spread, wanted.spread
        if isinstance(part, Floor):
            turn, meant = heading(poses[first]), part.turn
        if wanted.miss(found) > 1 or angle_between(turn, meant) > ASKEW:
            return None
    return moved(blueprint[len(built) :], frame)


def levels_of(blueprint: Blueprint, stock: Stock) -> list[int]:
    """The level of each of a blueprint's tents. The entries for its floors mean nothing."""
    storey = stock.wall_size(Kind.HEKI)[0] * math.cos(stock.lean)
    return [int(part.middle[2] / storey) + 1 for part in _blueprint_parts(blueprint, stock)]


class _Part(NamedTuple):
    """A floor, a tent or a card as it stands. Its middle is the same whichever way it is turned."""

    kinds: tuple[Kind, ...]
    middle: Vector
    spread: float  # The direction from one wall of a tent to the other.

    def miss(self, other: "_Part") -> float:
        """Under 1 for the same cards in about the same place."""
        if self.kinds != other.kinds:
            return math.inf
        return max(abs(a - b) / near for a, b, near in zip(self.middle, other.middle, NEAR, strict=True))


def _parts_in(cards: Sequence[Card], positions: Floats) -> list[_Part]:
    parts = []
    for _, group in groupby(cards, lambda card: card.piece):
        own = list(group)
        first, last = positions[own[0].id], positions[own[-1].id]
        (x, y, z), (across, along, _) = ((first + last) / 2).tolist(), last - first
        parts.append(_Part(tuple(card.kind for card in own), (x, y, z), math.atan2(along, across)))
    return parts


@lru_cache(maxsize=32)
def _blueprint_parts(blueprint: Blueprint, stock: Stock) -> tuple[_Part, ...]:
    builder = drawn(blueprint, stock)
    return tuple(_parts_in(builder.cards, builder.poses().position))


def _frame(blueprint: Blueprint, castle: Castle) -> Poses:
    """Where the blueprint's origin is, going by the first floor: a carry or a team mate may have moved it."""
    first = blueprint[0]
    if not castle.cards or not isinstance(first, Floor) or castle.cards[0].kind is not first.kind:
        return Poses.at((0, 0, 0))
    laid = Poses.at((*castle.poses.position[0, :2], 0.0), turned(heading(castle.poses[0])))
    return laid @ Poses.at((*first.at, 0.0), turned(first.turn)).inverse()


def goal_move(state: GameState, rng: np.random.Generator) -> Move:
    variant = state.variant
    # Where the biggest castle wins, finishing waits until nothing more can be built.
    calls: list[Move] = [] if variant.end == "all_finished" else [Shake(), Carry(), Finish()]
    if call := next(_legal(state, calls), None):
        return call
    if not outlook.dead_end(state) and (move := _by_blueprint(state) or _onward(state, rng)):
        return replace(move, haste=_haste(state)) if isinstance(move, Place) else move
    return next(_legal(state, [Finish(), TakeBack()]), None) or building_move(state)


def _by_blueprint(state: GameState) -> Move | None:
    """The next step of the best blueprint that the castle is the beginning of."""
    own, is_free = blueprint_for(state), state.variant.end == "shake" and not state.variant.enforces_antei
    for blueprint in (*(for_a_shake(state) if is_free else ()), own):
        rest = rest_of(blueprint, state.castle)
        if rest is not None and is_sound(state, move := Place(rest[0]) if rest else Finish()):
            return move
    # Side towers need their exact places, and the blueprint has them, in whatever order they were begun.
    part = next_part(own, state.castle) if state.variant.goal.flank_karigoya else None
    return Place(part) if part and is_sound(state, Place(part)) else None


def _onward(state: GameState, rng: np.random.Generator) -> Move | None:
    """Go on with somebody else's castle, as high up as a part will stand."""
    goal, lowest = state.variant.goal, state.castle.levels
    if goal.antei:
        lowest = len(outlook.TowerSoFar.of(state.castle, goal).stack.antei) + 1
    elif goal.every_card:
        lowest = 0
    offered = (one for one in placings(state) if one.level >= lowest and _is_useful(one, state))
    return first_that_stands(state, (one.move for one in offered), rng)


def _is_useful(candidate: Candidate, state: GameState) -> bool:
    """A floor goes on two tents, and a small one last, since it takes only one tent."""
    assert isinstance(candidate.move, Place)
    part, kit = candidate.move.part, state.side.kit
    if not isinstance(part, Floor):
        return candidate.tents < 2
    is_borne = candidate.tents >= 2 or (candidate.level == 1 and not state.castle.cards)
    if state.variant.goal.cap:
        is_last = candidate.level > state.goal().antei
        return is_borne and is_last == (part.kind is Kind.SMALL_YANEGAE)
    return is_borne and (part.kind is not Kind.SMALL_YANEGAE or not wide_floors(kit))


def _haste(state: GameState) -> float:
    if state.variant.end != "first_finished" or not state.variant.goal.antei:
        return 0.0
    if not state.players[state.seat].is_bot:  # A person's haste is their own affair.
        return 0.0
    height = state.goal().antei
    return min(HASTY_UP_TO / height, 1.0) ** 2 * HASTE_KEPT**state.side.collapses


def is_sound(state: GameState, move: Move) -> bool:
    return referee.refusal(state, move) is None and outlook.warning(state, move) is None


def first_that_stands(state: GameState, moves: Iterable[Move], rng: np.random.Generator) -> Move | None:
    """The first sound move after which nothing falls, in a world of the bot's own."""
    sound = (move for move in islice(moves, MOST_JUDGED) if is_sound(state, move))
    return next((move for move in islice(sound, MOST_SIMULATED) if _stands(state, move, rng)), None)


def _stands(state: GameState, move: Move, rng: np.random.Generator) -> bool:
    if not isinstance(move, Place):
        return True
    try:
        built, _ = outcome_of(state, move, DEFAULT_ENGINE, rng, record=False)
    except DivergedError:
        return False
    return isinstance(built, Built) and not built.removed
