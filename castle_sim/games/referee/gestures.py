"""What a hand may do, in any variant."""

from castle_sim.games.moves import LONGEST_PATH_S, STROKE_S, Carry, Gesture, Move, Place, Pull, gesture_of
from castle_sim.games.state import GameState

FARTHEST = 200.0  # m from where the hand began: twice the longest carry.


def gesture_refusal(state: GameState, move: Move) -> str | None:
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
