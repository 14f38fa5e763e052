"""Races. Everyone builds at once, so the next move belongs to whoever has spent the least time."""

import math
from dataclasses import replace

from castle_sim.games.goals import describe_goal
from castle_sim.games.moves import Built, Finish, Move, Outcome, Place, StartAgain, TakeBack, Wait
from castle_sim.games.referee.building import Mechanism, after_building, building_refusal, goal_refusal
from castle_sim.games.state import GameState
from castle_sim.games.variants import Variant


class Race(Mechanism):
    def move_kinds(self, variant: Variant) -> tuple[type[Move], ...]:
        return (Place, TakeBack, StartAgain, Finish, *[Wait] * variant.has_real_clock)

    def refusal(self, state: GameState, move: Move) -> str | None:
        if isinstance(move, Finish):
            return goal_refusal(state, state.goal())
        return building_refusal(state, move)

    def after(self, state: GameState, move: Move, outcome: Outcome) -> GameState:
        assert isinstance(outcome, Built)
        if isinstance(move, Finish):
            state = _with_hands_off(state)
        state = after_building(state, move, outcome)
        if isinstance(move, Finish) and not outcome.removed:
            state = state.with_side(finished_at=state.clocks[state.seat])
        racing = [seat for seat in range(len(state.players)) if can_still_win(state, seat)]
        if not racing:
            return replace(state, ended_by="goal")
        return replace(state, seat=min(racing, key=state.clocks.__getitem__))

    def goal_text(self, state: GameState) -> str:
        goal = describe_goal(state.goal())
        stand = f"call it finished and let it stand for {state.variant.house_rules.stand_s:g} s"
        if state.variant.end == "first_finished":
            return f"{'Be the first to build' if len(state.sides) > 1 else 'Build'} {goal}; then {stand}."
        measure = "by height, then levels, then cards" if state.variant.scoring == "size" else "in cards"
        return f"Build the biggest castle, {measure}: {goal}. Then {stand}."

    def has_earned_a_win(self, state: GameState, side: int) -> bool:
        return state.sides[side].finished_at is not None

    def rank(self, state: GameState, side: int) -> tuple[float, ...]:
        finished_at = state.sides[side].finished_at
        if finished_at is None:
            return (-math.inf, *super().rank(state, side))
        return (-finished_at,) if state.variant.end == "first_finished" else (0.0, *super().rank(state, side))


def _with_hands_off(state: GameState) -> GameState:
    """A castle is untouched only once every member of its team has let go."""
    team = state.seats_of(state.side_of(state.seat))
    latest = max(state.clocks[seat] for seat in team)
    clocks = tuple(latest if seat in team else at for seat, at in enumerate(state.clocks))
    return replace(state, clocks=clocks)


def can_still_win(state: GameState, seat: int) -> bool:
    """Whether a seat's clock leaves it the time to finish first."""
    if not state.sides[state.side_of(seat)].is_building:
        return False
    best = min((side.finished_at for side in state.sides if side.finished_at is not None), default=math.inf)
    earliest = state.clocks[seat] + state.variant.house_rules.stand_s
    return state.variant.end == "all_finished" or earliest <= best
