"""Pulling Heki, in turn, from a heap that Karigoya stand on."""

import math
from dataclasses import replace

from castle_sim.cards.stock import Kind
from castle_sim.games.moves import Move, Outcome, Pull, Pulled
from castle_sim.games.referee.mechanism import Mechanism
from castle_sim.games.scoring import pulling_score
from castle_sim.games.state import State
from castle_sim.games.variants import Variant
from castle_sim.units import MM

SPEEDS = (10 * MM, 2_000 * MM)  # Each second.


class Pulling(Mechanism):
    def move_kinds(self, variant: Variant) -> tuple[type[Move], ...]:
        return (Pull,)

    def refusal(self, state: State, move: Move) -> str | None:
        assert isinstance(move, Pull)
        cards = state.castle.cards
        if move.card not in range(len(cards)):
            return f"There is no card {move.card}."
        if move.card in state.absent:
            return f"{cards[move.card].name} has already left the table."
        if not cards[move.card].loose:
            return f"{cards[move.card].name} is part of a Karigoya: pull a Heki from the heap."
        if move.direction is not None and not math.isfinite(move.direction):
            return "The direction is not a number."
        if not SPEEDS[0] <= move.speed <= SPEEDS[1]:
            return f"A hand pulls at {SPEEDS[0] / MM:g} to {SPEEDS[1] / MM:g} mm/s."
        return None

    def after(self, state: State, move: Move, outcome: Outcome) -> State:
        assert isinstance(move, Pull) and isinstance(outcome, Pulled)
        toppled = sum(card.kind is Kind.SMALL_YANEGAE for card in outcome.removed)
        taken = (state.castle.cards[move.card].value,) if outcome.freed and not toppled else ()
        state = replace(
            state.with_side(hand=(*state.side.hand, *taken), collapses=state.side.collapses + toppled),
            castles=(outcome.heap,),
            absent=state.absent.union(card.id for card in outcome.removed),
            seat=(state.seat + 1) % len(state.players),
        )
        if not state.karigoya:
            return replace(state, ended_by="last_karigoya")
        return state if state.heap else replace(state, ended_by="pile_empty")

    def goal_text(self, state: State) -> str:
        cost = 2 * state.variant.penalty
        return f"Slide a Heki out of the heap, and score its value. Each Karigoya you topple costs {cost}."

    def score(self, state: State, side: int) -> float:
        return pulling_score(state.sides[side].hand, state.sides[side].collapses, state.variant)

    def rank(self, state: State, side: int) -> tuple[float, ...]:
        return (self.score(state, side),)
