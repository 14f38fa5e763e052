"""The flow of a game on screen: each move is simulated in the background, and then watched."""

import secrets
from collections import deque
from collections.abc import Callable
from functools import cached_property, lru_cache
from pathlib import Path

from castle_sim.errors import InputError
from castle_sim.games.game import Game, IllegalMoveError, Played
from castle_sim.games.moves import Move
from castle_sim.games.state import State
from castle_sim.viewer.background import Job
from castle_sim.viewer.editing.placing import PlacingSite
from castle_sim.viewer.playing.playback import Playback

CACHED_ANSWERS = 500
SPEEDS = (1, 4, 16)
LONGEST_TICK = 0.2  # s: a frame that is slow to draw must not skip a fall.
MOVES_LISTED = 3
SEEDS = 1_000_000  # To choose from: few enough to type again.


class GamePosition:
    """A game between two moves. It never changes, so it can be shown while the next move is simulated.

    It keeps the referee's answers, because the window asks for them in every frame.
    """

    def __init__(self, game: Game) -> None:
        self.game, self.state = game.copy(), game.state
        self.scores, self.winners, self.end_text = game.scores, game.winners, game.end_text
        self.bots_move = None if game.is_over or self.is_a_persons_turn else game.suggestion()
        self.refusal = lru_cache(CACHED_ANSWERS)(self.game.refusal)
        self.warning = lru_cache(CACHED_ANSWERS)(self.game.warning)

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


def any_seed() -> int:
    return secrets.randbelow(SEEDS)


class Session:
    """`position` is what is shown. It takes a move in only once that has been watched."""

    def __init__(self, game: Game) -> None:
        self._game = game  # While a job runs, only the job touches it.
        self.position = GamePosition(game)
        self.pending: Move | None = None  # Being simulated.
        self.playback: Playback | None = None
        self.highlight: Playback | None = None  # The last fall, pull, carry or shake.
        self.recent_moves: deque[Played] = deque(maxlen=MOVES_LISTED)
        self.is_paused, self.speed = False, SPEEDS[0]
        self._job: Job[tuple[Played | None, GamePosition]] | None = None
        self.hint_job: Job[Move] | None = None  # The search for a hint in this position.
        self._watched = 0.0  # Seconds of the pending move that were seen as it was made.
        self._next, self._saved = self.position, game.state

    @property
    def is_busy(self) -> bool:
        return self._job is not None or self.playback is not None

    @property
    def awaits_a_person(self) -> bool:
        return not self.is_busy and self.position.is_a_persons_turn

    @property
    def is_dealing(self) -> bool:
        return self._job is not None and self.pending is None

    @property
    def is_unsaved(self) -> bool:
        """A finished game has nothing left to lose."""
        if self.is_dealing or self.position.game.is_over:
            return False
        return self._game.state is not self._saved or self._has_a_persons_move

    def play(self, move: Move, watched: float = 0.0) -> None:
        """Make a person's move. Raises `IllegalMoveError` with the reason if it is refused.

        Its first `watched` seconds are not shown again.
        """
        self.require_legal(move)
        self.is_paused = False
        self._start(move)
        self._watched = watched

    def require_legal(self, move: Move | None = None) -> None:
        """Raise `IllegalMoveError`, with the reason, unless a person may move now, and make this move."""
        game = self.position.game
        if game.is_over:
            raise IllegalMoveError("The game is over.")
        if game.player.is_bot:
            raise IllegalMoveError(f"It is the turn of {game.player.name}.")
        if self.is_busy:
            raise IllegalMoveError("Wait for the cards to be still.")
        if move is not None and (reason := self.position.refusal(move)):
            raise IllegalMoveError(reason)

    def find_hint(self) -> None:
        """Begin to look for a hint, unless that has been done."""
        position = self.position
        self.hint_job = self.hint_job or Job(lambda: position.advice)

    def tick(self, seconds: float) -> Playback | None:
        """Let time pass. Returns a move that has just been watched to its end, for the first time."""
        if self._job is not None:
            if self._job.is_done:
                self._collect(self._job)
        elif self.is_paused:
            pass
        elif self.playback is not None:
            self.playback.tick(min(seconds, LONGEST_TICK) * self.speed)
            if self.playback.is_over:
                return self._commit(self.playback)
        elif self.position.bots_move is not None:
            self._start(self.position.bots_move)
        return None

    def wait(self) -> None:
        """Block until the move in hand has been simulated, and any hint found."""
        for job in (self._job, self.hint_job):
            if job is not None:
                job.join()

    def next_speed(self) -> None:
        self.speed = SPEEDS[(SPEEDS.index(self.speed) + 1) % len(SPEEDS)]

    def watch_again(self) -> None:
        if self.highlight is not None and not self.is_busy:
            self.playback, self.is_paused = Playback(self.highlight.before, self.highlight.played), False

    def save(self, path: Path) -> None:
        """A bot's move that is still being simulated is left out: the bot makes it again on resuming."""
        if self._has_a_persons_move:
            self.wait()
        game = self._game.copy()
        game.save(path)
        self._saved = game.state

    def begin_again(self, deal: Callable[[Game], Game]) -> None:
        """Go on to the game that `deal` makes of this one. Laying a heap takes seconds."""

        def work() -> tuple[None, GamePosition]:
            self._game = deal(self._game)
            return None, GamePosition(self._game)

        if not self.is_busy:
            self._job = Job(work)

    @property
    def shown(self) -> State:
        """The state whose cards are on screen."""
        return self.playback.before if self.playback else self.position.state

    @property
    def _has_a_persons_move(self) -> bool:
        job = self._job
        return job is not None and not job.is_done and self.position.is_a_persons_turn

    def _start(self, move: Move) -> None:
        if self.hint_job is not None:
            self.hint_job.cancel()
        self.pending, self.hint_job, self._watched = move, None, 0.0
        self._job = Job(lambda: (self._game.play(move, record=True), GamePosition(self._game)))

    def _collect(self, job: Job[tuple[Played | None, GamePosition]]) -> None:
        self._job = self.pending = None
        try:
            played, self._next = job.result()
        except InputError:
            self._game.state = self.position.state
            self.is_paused = True  # Or a bot would try the same move for ever.
            raise
        if played is not None:
            self.playback = Playback(self.position.state, played)
            if self._watched:
                self.playback.tick(self._watched - self.playback.time)
            return
        self.position, self._saved = self._next, self._next.state
        self.highlight, self.is_paused = None, False
        self.recent_moves.clear()

    def _commit(self, playback: Playback) -> Playback | None:
        self.playback = None
        if self.position is self._next:
            return None
        self.position = self._next
        self.recent_moves.append(playback.played)
        if playback.timeline and (playback.has_fall or playback.is_event):
            self.highlight = playback
        return playback
