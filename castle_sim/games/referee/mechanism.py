"""What the referee asks of each way of playing."""

from abc import ABC, abstractmethod

from castle_sim.games.moves import Move, Outcome
from castle_sim.games.scoring import score_castle
from castle_sim.games.state import State
from castle_sim.games.variants import Variant


class Mechanism(ABC):
    """The rules that several variants share. It holds no state."""

    @abstractmethod
    def move_kinds(self, variant: Variant) -> tuple[type[Move], ...]: ...

    @abstractmethod
    def refusal(self, state: State, move: Move) -> str | None:
        """Why a move of one of those kinds is illegal now."""

    @abstractmethod
    def after(self, state: State, move: Move, outcome: Outcome) -> State:
        """Account for the cards, then pass the turn on or end the game."""

    @abstractmethod
    def goal_text(self, state: State) -> str: ...

    def spelt_out(self, state: State, move: Move) -> Move:
        return move

    def score(self, state: State, side: int) -> float:
        return score_castle(state.castles[side], state.variant).total

    def rank(self, state: State, side: int) -> tuple[float, ...]:
        """The highest rank wins."""
        score = score_castle(state.castles[side], state.variant)
        return (score.total, *score.tie_breaks)
