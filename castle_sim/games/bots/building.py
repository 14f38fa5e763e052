"""Bots that build: each looks for the first part of its blueprint that is not yet on the table."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from castle_sim.arrays import Floats
from castle_sim.building.builder import drawn
from castle_sim.building.lowering import heading
from castle_sim.cards.poses import Poses, turned
from castle_sim.cards.stock import Kind, Stock
from castle_sim.castle.model import Card, Castle
from castle_sim.castle.plan import QUARTER_TURN, Floor, Tent, Vector
from castle_sim.castle.walls import ASKEW, angle_between
from castle_sim.games import referee
from castle_sim.games.bots.blueprints import Blueprint, blueprint_for, moved
from castle_sim.games.moves import (
    BROUGHT,
    Carry,
    Draw,
    Finish,
    Move,
    Pass,
    Place,
    Placeable,
    Shake,
    StartAgain,
)
from castle_sim.games.referee.piles import FOUR, lowest_left
from castle_sim.games.state import GameState
from castle_sim.units import MM

HASTE_KEPT = 0.6  # A hasty bot keeps this share of its haste after each collapse.
NEAR = (12 * MM, 12 * MM, 40 * MM)  # A part this near where the blueprint has one is that part.


def building_move(state: GameState) -> Move:
    return next(move for move in _preferred_moves(state) if referee.refusal(state, move) is None)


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
    for part, first, found, wanted in zip(
        blueprint, firsts, built, _blueprint_parts(blueprint, castle.stock), strict=False
    ):
        turns = (
            (heading(poses[first]), part.turn) if isinstance(part, Floor) else (found.spread, wanted.spread)
        )
        if wanted.miss(found) > 1 or angle_between(*turns) > ASKEW:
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
