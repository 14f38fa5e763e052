"""Survival: each side builds in turn, and the castles are carried round by round, or shaken together."""

import math
from dataclasses import replace

from castle_sim.games.goals import describe_goal, round_goal
from castle_sim.games.moves import (
    STROKE_S,
    Bring,
    Built,
    Carry,
    Finish,
    Move,
    Outcome,
    Place,
    Shake,
    Shaken,
    StartAgain,
    TakeBack,
)
from castle_sim.games.referee.building import (
    Mechanism,
    after_building,
    bring_refusal,
    building_refusal,
    goal_refusal,
)
from castle_sim.games.state import GameState
from castle_sim.games.variants import Goal, HouseRules, Variant
from castle_sim.units import MM


class Survival(Mechanism):
    def move_kinds(self, variant: Variant) -> tuple[type[Move], ...]:
        if variant.end == "carry":
            return (Place, TakeBack, StartAgain, Carry)
        return (Place, Bring, TakeBack, StartAgain, Finish, Shake)

    def refusal(self, state: GameState, move: Move) -> str | None:
        if isinstance(move, Shake):
            waiting = [state.side_name(number) for number, side in enumerate(state.sides) if side.is_building]
            if waiting:
                return f"The shake waits for every castle. Still building: {', '.join(waiting)}."
            return _path_refusal(move, state.variant.house_rules)
        if not state.side.is_building:
            return "Every castle is finished, and may not be touched: shake the table."
        if isinstance(move, Finish | Carry):
            return goal_refusal(state, present_goal(state))
        return bring_refusal(state, move) if isinstance(move, Bring) else building_refusal(state, move)

    def after(self, state: GameState, move: Move, outcome: Outcome) -> GameState:
        if isinstance(outcome, Shaken):
            return _after_shake(state, outcome)
        assert isinstance(outcome, Built)
        state = after_building(state, move, outcome)
        if isinstance(move, Carry):
            state = state.with_side(endured=state.round - 1 + outcome.share_survived)
        if outcome.collapsed and state.variant.collapse == "out":
            state = state.with_side(is_out=True)
        elif isinstance(move, Carry) or (isinstance(move, Finish) and not outcome.removed):
            state = state.with_side(finished_at=state.clocks[state.seat])
        return _passed_on(state)

    def goal_text(self, state: GameState) -> str:
        goal = describe_goal(present_goal(state))
        if state.variant.end == "carry":
            return f"Round {state.round}: have {goal}, then carry the castle. The last one standing wins."
        if not state.side.is_building:
            rules = state.variant.house_rules
            return (
                f"Shake the table: by hand, within {rules.hand_shake_mm:g} mm and {rules.hand_shake_g:g} g "
                f"for up to {rules.hand_shake_s:g} s, or by machine. The last castle standing wins."
            )
        return f"Build {goal}, and call it finished. Then the last castle standing in the shake wins."

    def score(self, state: GameState, side: int) -> float:
        return round(state.sides[side].endured, 3)

    def has_earned_a_win(self, state: GameState, side: int) -> bool:
        return state.sides[side].finished_at is not None or state.sides[side].endured > 0

    def rank(self, state: GameState, side: int) -> tuple[float, ...]:
        return (not state.sides[side].is_out, self.score(state, side))


def present_goal(state: GameState) -> Goal:
    """What the side to move must have built before it may finish or carry."""
    goal = state.goal()
    return round_goal(goal, state.round) if state.variant.end == "carry" else goal


def _path_refusal(shake: Shake, rules: HouseRules) -> str | None:
    if (seconds := len(shake.path) * STROKE_S) > rules.hand_shake_s + 1e-9:
        return f"A shake by hand lasts up to {rules.hand_shake_s:g} s, and this one lasts {seconds:g} s."
    if not all(len(at) == 2 and math.hypot(*at) <= rules.hand_shake_mm * MM + 1e-9 for at in shake.path):
        return f"Each point of a shake is an x and a y, within {rules.hand_shake_mm:g} mm of where it began."
    return None


def _after_shake(state: GameState, shaken: Shaken) -> GameState:
    sides = tuple(
        replace(side, is_out=side.is_out or fell, collapses=side.collapses + fell, endured=seconds)
        for side, fell, seconds in zip(state.sides, shaken.collapsed, shaken.seconds, strict=True)
    )
    return replace(state, sides=sides, castles=shaken.castles, ended_by="last_standing")


def _passed_on(state: GameState) -> GameState:
    """A side keeps the turn until it is done. Nobody has won before the whole round is played."""
    if state.side.is_building:
        return replace(state, seat=(state.seat + len(state.sides)) % len(state.players))
    if building := [number for number, side in enumerate(state.sides) if side.is_building]:
        return replace(state, seat=building[0])
    still_in = [number for number, side in enumerate(state.sides) if not side.is_out]
    if len(still_in) < min(len(state.sides), 2):
        return replace(state, ended_by="last_standing")
    if state.variant.end == "shake":  # The table goes to a person, if there is one.
        seats = [seat for side in still_in for seat in state.seats_of(side)]
        return replace(state, seat=min(seats, key=lambda seat: state.players[seat].is_bot))
    sides = tuple(replace(side, finished_at=None) for side in state.sides)
    return replace(state, sides=sides, seat=still_in[0], round=state.round + 1)
