"""The flow of a game on screen: each move is simulated in the background, and then watched."""

import secrets
from collections import deque
from collections.abc import Callable
from pathlib import Path

from castle_sim.errors import InputError
from castle_sim.games.game import Game, IllegalMoveError, Played
from castle_sim.games.moves import Move
from castle_sim.games.state import State
from castle_sim.viewer.background import Job
from castle_sim.viewer.playing.playback import Playback
from castle_sim.viewer.playing.position import Position

SPEEDS = (1, 4, 16)
LONGEST_TICK = 0.2  # s: a frame that is slow to draw must not skip a fall.
MOVES_TOLD = 3
SEEDS = 1_000_000  # To choose from: few enough to type again.


def any_seed() -> int:
    return secrets.randbelow(SEEDS)


class Session:
    """`position` is what is shown. It takes a move in only once that has been watched."""

    def __init__(self, game: Game) -> None:
        self._game = game  # While a job runs, only the job touches it.
        self.position = Position(game)
        self.pending: Move | None = None  # Being simulated.
        self.playback: Playback | None = None
        self.highlight: Playback | None = None  # The last fall, pull, carry or shake.
        self.told: deque[Played] = deque(maxlen=MOVES_TOLD)
        self.is_paused, self.speed = False, SPEEDS[0]
        self._job: Job[tuple[Played | None, Position]] | None = None
        self.thinking: Job[Move] | None = None  # The search for a hint in this position.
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
        if reason := self.wait_reason() or self.position.refusal(move):
            raise IllegalMoveError(reason)
        self.is_paused = False
        self._start(move)
        self._watched = watched

    def think(self) -> None:
        """Begin to look for a hint, unless that has been done."""
        position = self.position
        self.thinking = self.thinking or Job(lambda: position.advice)

    def wait_reason(self) -> str | None:
        """Why no person may move just now."""
        game = self.position.game
        if game.is_over:
            return "The game is over."
        if game.player.is_bot:
            return f"It is the turn of {game.player.name}."
        return "Wait for the cards to be still." if self.is_busy else None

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
                return self._take_in(self.playback)
        elif self.position.bots_move is not None:
            self._start(self.position.bots_move)
        return None

    def wait(self) -> None:
        """Block until the move in hand has been simulated, and any hint found."""
        for job in (self._job, self.thinking):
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

        def work() -> tuple[None, Position]:
            self._game = deal(self._game)
            return None, Position(self._game)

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
        if self.thinking is not None:
            self.thinking.cancel()
        self.pending, self.thinking, self._watched = move, None, 0.0
        self._job = Job(lambda: (self._game.play(move, record=True), Position(self._game)))

    def _collect(self, job: Job[tuple[Played | None, Position]]) -> None:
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
        self.told.clear()

    def _take_in(self, playback: Playback) -> Playback | None:
        self.playback = None
        if self.position is self._next:
            return None
        self.position = self._next
        self.told.append(playback.played)
        if playback.timeline and (playback.has_fall or playback.is_event):
            self.highlight = playback
        return playback
