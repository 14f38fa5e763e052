"""Pulling Heki, in turn, from a heap that Karigoya stand on."""

import math
from dataclasses import replace

import numpy as np

from castle_sim.cards.stock import Kind
from castle_sim.games.moves import Built, Move, Outcome, Pull, Pulled, Stand
from castle_sim.games.referee.building import ARMS_REACH, Mechanism
from castle_sim.games.spots import spot_refusal
from castle_sim.games.state import GameState
from castle_sim.games.variants import Variant
from castle_sim.units import MM

SPEEDS = (10 * MM, 2_000 * MM)  # Each second.


class Pulling(Mechanism):
    def move_kinds(self, variant: Variant) -> tuple[type[Move], ...]:
        return (Stand, Pull) if variant.house_rules.players_stand_karigoya else (Pull,)

    def refusal(self, state: GameState, move: Move) -> str | None:
        if isinstance(move, Stand):
            return _stand_refusal(state, move)
        assert isinstance(move, Pull)
        if state.to_stand:
            return f"The pulling begins once every Karigoya stands on the heap: {state.to_stand} to go."
        cards = state.castle.cards
        if move.card not in range(len(cards)):
            return f"There is no card {move.card}."
        if move.card in state.absent:
            return f"{cards[move.card].name} has already left the table."
        if not cards[move.card].loose:
            return f"{cards[move.card].name} is part of a Karigoya: pull a Heki from the heap."
        if move.direction is not None and not math.isfinite(move.direction):
            return "The direction is not a number."
        halves = state.castle.shapes[move.card].half_sizes[0] + 1e-9
        if len(move.grip) != 2 or not (np.abs(move.grip) <= halves).all():
            return "The grip is an x and a y on the card, from its middle."
        if not SPEEDS[0] <= move.speed <= SPEEDS[1]:
            return f"A hand pulls at {SPEEDS[0] / MM:g} to {SPEEDS[1] / MM:g} mm/s."
        return None

    def after(self, state: GameState, move: Move, outcome: Outcome) -> GameState:
        if isinstance(outcome, Built):  # Whoever lets a Karigoya fall in standing it tries again.
            seat = (state.seat + (not outcome.collapsed)) % len(state.players)
            return replace(state, castles=(outcome.castle,), seat=seat)
        assert isinstance(move, Pull) and isinstance(outcome, Pulled)
        toppled = sum(card.kind is Kind.SMALL_YANEGAE for card in outcome.removed)
        taken = (state.castle.cards[move.card].value,) if outcome.freed and not toppled else ()
        # Nobody may pass, so one who lets go of a card has to take hold again.
        goes_on = move.hand is not None and not outcome.freed and not toppled
        state = replace(
            state.with_side(hand=(*state.side.hand, *taken), collapses=state.side.collapses + toppled),
            castles=(outcome.heap,),
            absent=state.absent.union(card.id for card in outcome.removed),
            seat=(state.seat + (not goes_on)) % len(state.players),
        )
        if not state.karigoya:
            return replace(state, ended_by="last_karigoya")
        return state if state.heap else replace(state, ended_by="pile_empty")

    def goal_text(self, state: GameState) -> str:
        if state.to_stand:
            return f"Stand a Karigoya on the heap, where you choose: {state.to_stand} to go."
        cost = 2 * state.variant.penalty
        return f"Slide a Heki out of the heap, and score its value. Each Karigoya you topple costs {cost}."

    def score(self, state: GameState, side: int) -> float:
        """The values pulled, less the penalty for both Heki of each toppled Karigoya."""
        return sum(state.sides[side].hand) - 2 * state.variant.penalty * state.sides[side].collapses

    def has_earned_a_win(self, state: GameState, side: int) -> bool:
        return not state.to_stand

    def rank(self, state: GameState, side: int) -> tuple[float, ...]:
        return (self.score(state, side),)


def _stand_refusal(state: GameState, move: Stand) -> str | None:
    if not state.to_stand:
        return "Every Karigoya has been stood: pull a Heki from the heap."
    reach = ARMS_REACH + max(state.variant.house_rules.heap_mm) * MM / 2
    if len(move.at) != 2 or not all(abs(along) <= reach for along in move.at):
        return (
            f"That is out of reach: a place is an x and a y, within {reach / MM:g} mm of the heap's middle."
        )
    return spot_refusal(state.castle, move.at) if math.isfinite(move.turn) else "The angle is not a number."
