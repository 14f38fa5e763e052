"""A game between two moves, with the referee's answers kept: the window asks for them in every frame."""

from functools import cached_property, lru_cache

from castle_sim.games.game import Game
from castle_sim.games.moves import Move
from castle_sim.viewer.editing.placing import PlacingSite

MOST_ANSWERS = 500


class Position:
    """It never changes, so the window can show it while the next move is simulated."""

    def __init__(self, game: Game) -> None:
        self.game, self.state = game.copy(), game.state
        self.scores, self.winners, self.end_text = game.scores, game.winners, game.end_text
        self.bots_move = None if game.is_over or self.is_a_persons_turn else game.suggestion()
        self.refusal = lru_cache(MOST_ANSWERS)(self.game.refusal)
        self.warning = lru_cache(MOST_ANSWERS)(self.game.warning)

    @property
    def is_a_persons_turn(self) -> bool:
        return not self.game.is_over and not self.game.player.is_bot

    @cached_property
    def advice(self) -> Move:
        """What a bot would do in the mover's place. It may take seconds to find."""
        return self.game.hint()

    @cached_property
    def dead_end(self) -> str | None:
        """Why the mover's castle can no longer meet the goal."""
        return self.game.dead_end()

    @cached_property
    def site(self) -> PlacingSite:
        """The mover's castle, to try ghosts against."""
        return PlacingSite(self.state.castle)
