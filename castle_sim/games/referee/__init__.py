"""The referee: moves and outcomes in, legality and scores out. It runs no physics and changes nothing."""

from dataclasses import replace

from castle_sim.games.moves import (
    LONGEST_PATH_S,
    STROKE_S,
    Carry,
    Gesture,
    Move,
    Outcome,
    Place,
    Pull,
    gesture_of,
)
from castle_sim.games.referee.building import Mechanism
from castle_sim.games.referee.piles import Piles
from castle_sim.games.referee.pulling import Pulling
from castle_sim.games.referee.race import Race
from castle_sim.games.referee.survival import Survival
from castle_sim.games.state import GameState

_MECHANISMS: dict[str, Mechanism] = {
    "race": Race(),
    "survival": Survival(),
    "piles": Piles(),
    "pulling": Pulling(),
}

FARTHEST = 200.0  # m from where the hand began: twice the longest carry.


def mechanism_of(state: GameState) -> Mechanism:
    return _MECHANISMS[state.variant.mechanism]


def refusal(state: GameState, move: Move) -> str | None:
    """Why the player whose turn it is may not make a move; None if it is legal."""
    if state.ended_by is not None:
        return "The game is over."
    rules = mechanism_of(state)
    if type(move) not in (kinds := rules.move_kinds(state.variant)):
        names = ", ".join(kind.__name__ for kind in kinds)
        return f"{state.variant.name} has no move {type(move).__name__}. Its moves are: {names}."
    return rules.refusal(state, move) or _gesture_refusal(state, move)


def spelt_out(state: GameState, move: Move) -> Move:
    """A legal move with the values of its Heki filled in, where the player left them open."""
    return mechanism_of(state).spelt_out(state, move)


def after(state: GameState, move: Move, outcome: Outcome) -> GameState:
    """The state that a legal, spelt-out move and its outcome lead to."""
    return next_turn(mechanism_of(state).after(state, move, outcome))


def next_turn(state: GameState) -> GameState:
    """Count a turn. By itself this is a void move: the same player tries again."""
    is_over_the_limit = state.turns + 1 >= state.variant.house_rules.turn_limit
    ended_by = state.ended_by or ("turn_limit" if is_over_the_limit else None)
    return replace(state, turns=state.turns + 1, ended_by=ended_by)


def scores(state: GameState) -> tuple[float, ...]:
    """Each side's score so far."""
    return tuple(mechanism_of(state).score(state, side) for side in range(len(state.sides)))


def winners(state: GameState) -> tuple[int, ...]:
    """The sides that have won: none until the game is over, or if none has done what the variant asks."""
    if state.ended_by is None:
        return ()
    rules, is_earned = mechanism_of(state), state.variant.house_rules.win_is_earned
    sides = [side for side in range(len(state.sides)) if not is_earned or rules.has_earned_a_win(state, side)]
    ranks = {side: rules.rank(state, side) for side in sides}
    best = tuple(side for side in sides if ranks[side] == max(ranks.values()))
    return best if state.variant.house_rules.shared_wins else best[-1:]


def _gesture_refusal(state: GameState, move: Move) -> str | None:
    """Why a move that is otherwise legal may not be made with this hand, or with none."""
    rules, gesture = state.variant.house_rules, gesture_of(move)
    if gesture is None:
        is_barred = rules.hand_only and not state.players[state.seat].is_bot
        by_hand = f"{state.variant.name} is played by hand: press, and drag."
        return by_hand if is_barred and isinstance(move, Place | Carry | Pull) else None
    if not isinstance(gesture, Gesture):
        return "A hand is a Gesture, with a path and its help."
    if not 0 <= gesture.help <= rules.most_help:
        return f"Help runs from 0 to {rules.most_help:g}, and {gesture.help:g} is outside that."
    if (seconds := len(gesture.path) * STROKE_S) > (longest := longest_gesture(state, move)) + 1e-9:
        return f"The hand may take up to {longest:g} s, and this one takes {seconds:g} s."
    if not all(len(at) == 3 and all(abs(along) <= FARTHEST for along in at) for at in gesture.path):
        return f"Each point of a path is an x, a y and a z, within {FARTHEST:g} m of where it began."
    return None


def longest_gesture(state: GameState, move: Move) -> float:
    """In seconds."""
    is_carry = isinstance(move, Carry)
    return state.variant.house_rules.hand_carry_s / briskness(state) ** 2 if is_carry else LONGEST_PATH_S


def briskness(state: GameState) -> float:
    """Once there is nothing more to build, each round's walk is brisker than the last."""
    goal = state.variant.goal
    return 1 + state.variant.house_rules.brisker_by * max(state.round - goal.antei - goal.cap, 0)
