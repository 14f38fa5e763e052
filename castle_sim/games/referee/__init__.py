"""The referee: moves and outcomes in, legality and scores out. It runs no physics and changes nothing."""

from dataclasses import replace

from castle_sim.games.moves import Move, Outcome
from castle_sim.games.referee.gestures import gesture_refusal
from castle_sim.games.referee.mechanism import Mechanism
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


def move_kinds(state: GameState) -> tuple[type[Move], ...]:
    """The kinds of move that this variant has."""
    return _mechanism(state).move_kinds(state.variant)


def refusal(state: GameState, move: Move) -> str | None:
    """Why the player whose turn it is may not make a move; None if it is legal."""
    if state.ended_by is not None:
        return "The game is over."
    if type(move) not in move_kinds(state):
        kinds = ", ".join(kind.__name__ for kind in move_kinds(state))
        return f"{state.variant.name} has no move {type(move).__name__}. Its moves are: {kinds}."
    return _mechanism(state).refusal(state, move) or gesture_refusal(state, move)


def spelt_out(state: GameState, move: Move) -> Move:
    """A legal move with the values of its Heki filled in, where the player left them open."""
    return _mechanism(state).spelt_out(state, move)


def after(state: GameState, move: Move, outcome: Outcome) -> GameState:
    """The state that a legal, spelt-out move and its outcome lead to."""
    return next_turn(_mechanism(state).after(state, move, outcome))


def next_turn(state: GameState) -> GameState:
    """Count a turn. By itself this is a void move: the same player tries again."""
    is_over_the_limit = state.turns + 1 >= state.variant.house_rules.turn_limit
    return replace(
        state, turns=state.turns + 1, ended_by=state.ended_by or ("turn_limit" if is_over_the_limit else None)
    )


def goal_text(state: GameState) -> str:
    """What the player whose turn it is must do."""
    return _mechanism(state).goal_text(state)


def scores(state: GameState) -> tuple[float, ...]:
    """Each side's score so far."""
    return tuple(_mechanism(state).score(state, side) for side in range(len(state.sides)))


def winners(state: GameState) -> tuple[int, ...]:
    """The sides that have won: none until the game is over, or if none has done what the variant asks."""
    if state.ended_by is None:
        return ()
    rules, is_earned = _mechanism(state), state.variant.house_rules.win_is_earned
    sides = [side for side in range(len(state.sides)) if not is_earned or rules.has_earned_a_win(state, side)]
    ranks = {side: rules.rank(state, side) for side in sides}
    best = tuple(side for side in sides if ranks[side] == max(ranks.values()))
    return best if state.variant.house_rules.shared_wins else best[-1:]


def _mechanism(state: GameState) -> Mechanism:
    return _MECHANISMS[state.variant.mechanism]
