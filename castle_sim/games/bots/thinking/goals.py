"""Thinking towards a goal: in a race, a carry or a shake."""

from dataclasses import replace

import numpy as np

from castle_sim.cards.stock import Kind
from castle_sim.castle.plan import Floor
from castle_sim.games import outlook, referee
from castle_sim.games.bots.building import CHASTENED, building_move, next_part, rest_of
from castle_sim.games.bots.designs import design_for, wide_floors
from castle_sim.games.bots.thinking.blueprints import for_a_shake
from castle_sim.games.bots.thinking.trying import first_that_stands, is_sound
from castle_sim.games.candidates import Candidate, placings
from castle_sim.games.moves import Carry, Finish, Move, Place, Shake, TakeBack
from castle_sim.games.state import State

HASTY_UP_TO = 4  # Antei. Full haste pays in a race to this height, and less the higher the goal.


def goal_move(state: State, rng: np.random.Generator) -> Move:
    variant = state.variant
    # Where the biggest castle wins, finishing waits until nothing more can be built.
    calls: list[Move] = [] if variant.end == "all_finished" else [Shake(), Carry(), Finish()]
    for call in calls:
        if referee.refusal(state, call) is None:
            return call
    if not outlook.dead_end(state) and (move := _by_design(state) or _onward(state, rng)):
        return replace(move, haste=_haste(state)) if isinstance(move, Place) else move
    ways_out: list[Move] = [Finish(), TakeBack()]
    return next((move for move in ways_out if referee.refusal(state, move) is None), None) or building_move(
        state
    )


def _by_design(state: State) -> Move | None:
    """The next step of the best design that the castle is the beginning of."""
    own, is_free = design_for(state), state.variant.end == "shake" and not state.variant.enforces_antei
    for design in (*(for_a_shake(state) if is_free else ()), own):
        if (rest := rest_of(design, state.castle)) is not None and is_sound(
            state, move := Place(rest[0]) if rest else Finish()
        ):
            return move
    # Side towers need their exact places, and the design has them, in whatever order they were begun.
    part = next_part(own, state.castle) if state.variant.goal.flank_karigoya else None
    return Place(part) if part and is_sound(state, Place(part)) else None


def _onward(state: State, rng: np.random.Generator) -> Move | None:
    """Go on with somebody else's castle, as high up as a part will stand."""
    goal, lowest = state.variant.goal, state.castle.levels
    if goal.antei:
        lowest = len(outlook.Progress.of(state.castle, goal).stack.antei) + 1
    elif goal.every_card:
        lowest = 0
    offered = (one for one in placings(state) if one.level >= lowest and _is_useful(one, state))
    return first_that_stands(state, (one.move for one in offered), rng)


def _is_useful(candidate: Candidate, state: State) -> bool:
    """A floor goes on two tents, and a small one last, since it takes only one tent."""
    assert isinstance(candidate.move, Place)
    part, kit = candidate.move.part, state.side.kit
    if not isinstance(part, Floor):
        return candidate.tents < 2
    is_borne = candidate.tents >= 2 or (candidate.level == 1 and not state.castle.cards)
    if state.variant.goal.cap:
        is_last = candidate.level > state.goal(state.side_of(state.seat)).antei
        return is_borne and is_last == (part.kind is Kind.SMALL_YANEGAE)
    return is_borne and (part.kind is not Kind.SMALL_YANEGAE or not wide_floors(kit))


def _haste(state: State) -> float:
    if state.variant.end != "first_finished" or not state.variant.goal.antei:
        return 0.0
    if not state.players[state.seat].is_bot:  # A person's haste is their own affair.
        return 0.0
    height = state.goal(state.side_of(state.seat)).antei
    return min(HASTY_UP_TO / height, 1.0) ** 2 * CHASTENED**state.side.collapses
