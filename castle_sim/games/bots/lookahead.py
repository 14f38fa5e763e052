"""The thinking bot's building: it tries a part by the rules, by geometry, and last by a short simulation."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

import numpy as np

from castle_sim.cards.stock import Kind
from castle_sim.castle.plan import Floor
from castle_sim.games import outlook, referee
from castle_sim.games.bots.blueprints import blueprint_for, for_a_shake, wide_floors
from castle_sim.games.bots.building import HASTE_KEPT, building_move, next_part, rest_of
from castle_sim.games.candidates import Candidate, placings
from castle_sim.games.moves import Built, Carry, Finish, Move, Place, Shake, TakeBack
from castle_sim.games.sites import outcome_of
from castle_sim.games.state import GameState
from castle_sim.physics.engines import DEFAULT_ENGINE
from castle_sim.physics.world import DivergedError

HASTY_UP_TO = 4  # Antei. Full haste pays in a race to this height, and less the higher the goal.

MOST_JUDGED, MOST_SIMULATED = 24, 4  # For one move.


def goal_move(state: GameState, rng: np.random.Generator) -> Move:
    variant = state.variant
    # Where the biggest castle wins, finishing waits until nothing more can be built.
    calls: list[Move] = [] if variant.end == "all_finished" else [Shake(), Carry(), Finish()]
    if call := _first_legal(state, calls):
        return call
    if not outlook.dead_end(state) and (move := _by_blueprint(state) or _onward(state, rng)):
        return replace(move, haste=_haste(state)) if isinstance(move, Place) else move
    return _first_legal(state, [Finish(), TakeBack()]) or building_move(state)


def _first_legal(state: GameState, moves: Iterable[Move]) -> Move | None:
    return next((move for move in moves if referee.refusal(state, move) is None), None)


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
