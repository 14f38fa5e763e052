"""What the referee asks of each way of playing."""

from abc import ABC, abstractmethod

from castle_sim.games.moves import Move, Outcome
from castle_sim.games.referee.building import from_the_box
from castle_sim.games.scoring import score_castle
from castle_sim.games.state import GameState
from castle_sim.games.variants import Variant


class Mechanism(ABC):
    """The rules that several variants share. It holds no state."""

    @abstractmethod
    def move_kinds(self, variant: Variant) -> tuple[type[Move], ...]: ...

    @abstractmethod
    def refusal(self, state: GameState, move: Move) -> str | None:
        """Why a move of one of those kinds is illegal now."""

    @abstractmethod
    def after(self, state: GameState, move: Move, outcome: Outcome) -> GameState:
        """Account for the cards, then pass the turn on or end the game."""

    @abstractmethod
    def goal_text(self, state: GameState) -> str: ...

    def spelt_out(self, state: GameState, move: Move) -> Move:
        return from_the_box(state, move)

    def score(self, state: GameState, side: int) -> float:
        return score_castle(state.castles[side], state.variant).total

    def has_earned_a_win(self, state: GameState, side: int) -> bool:
        """Whether a side has done the least that the variant asks."""
        return self.score(state, side) > 0

    def rank(self, state: GameState, side: int) -> tuple[float, ...]:
        """The highest rank wins."""
        score = score_castle(state.castles[side], state.variant)
        return (score.total, *score.tie_breaks)
