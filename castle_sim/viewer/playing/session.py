"""The flow of a game on screen: each move is made by hand, or simulated and then watched."""

import secrets
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

from castle_sim.errors import InputError
from castle_sim.games.game import Attempt, Game, IllegalMoveError, Played
from castle_sim.games.hand import LiveMove
from castle_sim.games.moves import Built, Carry, Finish, Move, Place, Pull, Turn, Wait
from castle_sim.games.referee.race import can_still_win
from castle_sim.games.state import GameState
from castle_sim.viewer.background import Job
from castle_sim.viewer.editing.placing import PlacingSite
from castle_sim.viewer.live.steering import Steering
from castle_sim.viewer.playing.playback import Playback

CACHED_ANSWERS = 500
SPEEDS = (1, 4, 16)
LONGEST_TICK = 0.2  # s: a frame that is slow to draw must not skip a fall.
LONGEST_GAP = 2.0  # s between frames that count on the real clock. More is a computer that slept.
MOVES_LISTED = 3
SEEDS = 1_000_000  # To choose from: few enough to type again.


class GamePosition:
    """A game between two moves. It never changes, so it can be shown while the next move is simulated.

    It keeps the referee's answers, because the window asks for them in every frame.
    """

    def __init__(self, game: Game) -> None:
        self.game, self.state = game.copy(), game.state
        self.scores, self.winners, self.end_text = game.scores, game.winners, game.end_text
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


@dataclass
class OpenMove:
    """One seat's move, from when it is begun until it has been watched."""

    game: Game  # As the move found it.
    move: Move | None = None  # None while a bot is choosing.
    hand: Steering | None = None
    job: Job[Attempt] | None = None
    playback: Playback | None = None
    watched: float = 0.0  # Seconds that were seen as it was made.
    spent: float | None = None  # Real seconds, if they are settled before it ends.


class Session:
    """`position` is what is shown. It takes a move in only once that has been watched.

    Players take turns, except on the real clock. There the bots build all the while, and each of their moves
    lands when `now` reaches its end. `now` is the clock of the person who has the mouse.
    """

    def __init__(self, game: Game) -> None:
        self.is_paused, self.speed = False, SPEEDS[0]
        self.turn = 0  # It grows whenever the person at the mouse faces something new.
        self._dealing: Job[Game] | None = None
        self._whole: Game | None = None  # While a finished game is watched again.
        self._script: deque[Turn] = deque()
        self.position: GamePosition
        self.hint_job: Job[Move] | None = None  # The search for a hint in this position.
        self._review: Playback | None = None
        self._set_out(game)

    @property
    def playback(self) -> Playback | None:
        """The move that has the screen's attention."""
        return self._review or (self._foreground.playback if self._foreground else None)

    @property
    def playbacks(self) -> list[Playback]:
        """All that are being watched."""
        playing = [one.playback for one in self._underway.values() if one.playback]
        return [self._review] if self._review else playing

    @property
    def pending(self) -> Move | None:
        """The move that is being simulated."""
        own = self._foreground
        return own.move if own and not own.playback and not own.hand else None

    @property
    def hand(self) -> Steering | None:
        """Of the move that is being made by hand, until that has been watched."""
        return self._foreground.hand if self._foreground else None

    @property
    def is_busy(self) -> bool:
        """Whether the mover's castle is in use."""
        site = self.position.state.site
        is_in_use = any(playback.played.site == site for playback in self.playbacks)
        return is_in_use or bool(self._dealing or self._review or self._foreground or self._script)

    @property
    def awaits_a_person(self) -> bool:
        return not self.is_busy and self.position.is_a_persons_turn

    @property
    def is_dealing(self) -> bool:
        return self._dealing is not None

    @property
    def is_replaying(self) -> bool:
        return self._whole is not None

    @property
    def is_on_the_clock(self) -> bool:
        return self._game.variant.has_real_clock and not self._game.is_over and not self.is_replaying

    @property
    def is_unsaved(self) -> bool:
        """A finished game has nothing left to lose."""
        if self.is_dealing or self.is_replaying or self._game.is_over:
            return False
        return self._game.state is not self._saved or self._persons_move is not None

    @property
    def shown(self) -> GameState:
        """The state whose cards are on screen."""
        return self._review.before if self._review else self.position.state

    def play(self, move: Move | LiveMove, watched: float = 0.0) -> None:
        """Make a person's move. Raises `IllegalMoveError` with the reason if it is refused.

        Its first `watched` seconds are not shown again.
        """
        made = move.move if isinstance(move, LiveMove) else move
        self.require_legal(made)
        own = self._begin(made)
        own.watched, own.spent = watched, self._spent if isinstance(made, Finish) else None
        own.job = Job(lambda: own.game.attempt(move, record=True))

    def take_hold(self, move: Place | Pull | Carry) -> Steering:
        """Begin a person's move by hand."""
        self.require_legal()
        hand = Steering(self.position.game.begin(move))
        self._begin(move).hand = hand
        return hand

    def put_back(self) -> None:
        """Give up a move by hand that has not disturbed anything."""
        if (own := self._foreground) and own.hand and not own.job:
            del self._underway[own.game.state.seat]

    def hand_over(self) -> None:
        """Leave the rest of a move by hand to be simulated, and then watched."""
        if (own := self._foreground) and own.hand and not own.job:
            live, own.move = own.hand.live, own.hand.live.move
            own.watched, own.job = live.time, Job(lambda: own.game.attempt(live))
            # The job has the run now, unless that is over and there is only the clearing up to do.
            own.hand = own.hand if live.run.is_done else None

    def require_legal(self, move: Move | None = None) -> None:
        """Raise `IllegalMoveError`, with the reason, unless a person may move now, and make this move."""
        game = self.position.game
        if game.is_over or self.is_replaying:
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

    def tick(self, seconds: float) -> list[Playback]:
        """Let time pass. Returns the moves that have just been watched to their ends, for the first time."""
        if self._dealing is not None:
            if self._dealing.is_done:
                job, self._dealing = self._dealing, None
                self._set_out(job.result())
            return []
        if self.is_paused:
            return []
        shown = min(seconds, LONGEST_TICK) * self.speed
        if self._review is not None:
            self._review.tick(shown)
            self._review = None if self._review.is_over else self._review
            return []
        if self.is_on_the_clock:
            self._run_the_clock(min(seconds, LONGEST_GAP))
        watched = [self._go_on(own, seconds, shown) for own in list(self._underway.values())]
        self._start_moves()
        return [playback for playback in watched if playback]

    def wait(self) -> None:
        """Block until the moves in hand have been simulated, and any hint found."""
        for job in (self._dealing, self.hint_job, *(own.job for own in self._underway.values())):
            if job is not None:
                job.join()

    def next_speed(self) -> None:
        self.speed = SPEEDS[(SPEEDS.index(self.speed) + 1) % len(SPEEDS)]

    def watch_again(self) -> None:
        if self.highlight is not None and not self.is_busy:
            self._review, self.is_paused = Playback(self.highlight.before, self.highlight.played), False

    def watch_it_all(self) -> None:
        """Replay a finished game from its first move."""
        if not self.is_busy:
            self._whole, self._script = self._game, deque(self._game.state.history)
            self._dealing = Job(self._game.restarted)

    def stop_watching(self) -> None:
        if self._whole is not None and not self.is_dealing:
            whole, self._whole, self._script = self._whole, None, deque()
            self._set_out(whole)

    def save(self, path: Path) -> None:
        """A bot's move that has not been watched is left out, and so is a part that is still in the hand."""
        if (own := self._persons_move) and own.job:
            own.playback = own.playback or self._playback_of(own, own.job.result())
            self._commit(own)
        if self.is_on_the_clock and self.position.is_a_persons_turn and self._spent:
            self._charge_the_wait()
        game = self._whole or self._game
        game.save(path)
        self._saved = game.state

    def begin_again(self, deal: Callable[[Game], Game]) -> None:
        """Go on to the game that `deal` makes of this one. Laying a heap takes seconds."""
        if not self.is_busy:
            self._dealing = Job(lambda: deal(self._game))

    def _set_out(self, game: Game) -> None:
        self._game, self._saved = game.copy(), game.state
        self._underway: dict[int, OpenMove] = {}
        self._review = None
        self.highlight: Playback | None = None  # The last fall, pull, carry or shake.
        self.recent_moves: deque[Played] = deque(maxlen=MOVES_LISTED)
        self.is_paused, self.now = False, min(game.state.clocks)
        self._pass_the_mouse()

    @property
    def _foreground(self) -> OpenMove | None:
        if self.is_on_the_clock:
            return self._persons_move
        return next(iter(self._underway.values()), None)

    @property
    def _persons_move(self) -> OpenMove | None:
        return self._underway.get(self.position.state.seat) if self.position.is_a_persons_turn else None

    @property
    def _spent(self) -> float:
        """By the person who has the mouse, since their last move."""
        state = self.position.state
        return round(max(self.now - state.clocks[state.seat], 0.0), 3) if self.is_on_the_clock else 0.0

    def _racing(self, bots: bool) -> list[int]:
        state = self._game.state
        seats = (seat for seat, player in enumerate(state.players) if player.is_bot == bots)
        return [seat for seat in seats if can_still_win(state, seat)]

    def _pass_the_mouse(self) -> None:
        """On the real clock, to the person who has spent the least time."""
        game, self.turn = self._game, self.turn + 1
        if self.is_on_the_clock and (people := self._racing(bots=False)):
            game = game.at_seat(min(people, key=game.state.clocks.__getitem__))
            self.now = game.state.clocks[game.state.seat]
        self.position = GamePosition(game)
        self._drop_the_hint()

    def _drop_the_hint(self) -> None:
        if self.hint_job is not None:
            self.hint_job.cancel()
        self.hint_job = None

    def _run_the_clock(self, seconds: float) -> None:
        state = self.position.state
        if not self.position.is_a_persons_turn:  # Once the people are done, the bots need not be waited for.
            self.now += seconds * (self.speed if all(one.is_bot for one in state.players) else SPEEDS[-1])
            return
        self.now += seconds
        own, clocks = self._persons_move, (self.now,) * len(state.clocks)
        if not (own and own.job) and not can_still_win(replace(state, clocks=clocks), state.seat):
            self.put_back()
            self._charge_the_wait()
            self._pass_the_mouse()

    def _charge_the_wait(self) -> None:
        seat = self.position.state.seat
        self._game.commit(self._game.at_seat(seat).attempt(Wait()), self._spent)
        self.position = GamePosition(self._game if self._game.is_over else self._game.at_seat(seat))

    def _begin(self, move: Move) -> OpenMove:
        self._drop_the_hint()
        self.is_paused = False
        own = self._underway[self.position.state.seat] = OpenMove(self.position.game, move)
        return own

    def _start_moves(self) -> None:
        """Those of the bots, or the next of a game that is being replayed."""
        game = self._game
        if self.is_replaying:
            if not self._underway and self._script:
                turn = self._script.popleft()
                self._start(OpenMove(game.as_at(turn), turn.move, spent=turn.spent))
            elif not self._underway:
                self._whole = None
        elif game.is_over:
            self._underway.clear()
        elif self.is_on_the_clock:
            for seat in set(self._racing(bots=True)) - self._underway.keys():
                self._start(OpenMove(game.at_seat(seat), spent=0.0))
        elif game.player.is_bot and not self._underway:
            self._start(OpenMove(game.copy(), spent=0.0))

    def _start(self, own: OpenMove) -> None:
        def work() -> Attempt:
            own.move = own.move or own.game.suggestion()
            return own.game.attempt(own.move, record=True)

        self._underway[own.game.state.seat], own.job = own, Job(work)

    def _go_on(self, own: OpenMove, seconds: float, shown: float) -> Playback | None:
        seat = own.game.state.seat
        if self._game.is_over:
            return None
        if own.playback is not None:
            own.playback.tick(shown)
            return self._commit(own) if own.playback.is_over else None
        if own.job is None and own.hand is not None:
            own.hand.tick(seconds)
            if own.hand.live.run.is_done:
                self.hand_over()
        if own.job is None or not own.job.is_done:
            return None
        try:
            attempt = own.job.result()
        except InputError:
            del self._underway[seat]
            self.is_paused = True  # Or a bot would try the same move for ever.
            self.stop_watching()
            raise
        if self._game.castles[attempt.before.site] is not attempt.before.castle:
            del self._underway[seat]  # A team mate was quicker.
        elif self._may_land(own, attempt):
            own.playback = self._playback_of(own, attempt)
        return None

    def _may_land(self, own: OpenMove, attempt: Attempt) -> bool:
        if not self.is_on_the_clock or own is self._persons_move:
            return True
        before, outcome = attempt.before, attempt.outcome
        others = (one for one in self._underway.values() if one.playback or one is self._persons_move)
        if any(one.game.state.site == before.site for one in others):
            return False
        # A finished castle is watched for as long as it has to stand.
        takes = outcome.seconds if isinstance(outcome, Built) and attempt.move != Finish() else 0.0
        return self.now >= before.clocks[before.seat] + takes

    def _playback_of(self, own: OpenMove, attempt: Attempt) -> Playback:
        playback = Playback(attempt.before, self._game.copy().commit(attempt))
        if own.watched:
            playback.skip_to(own.watched)
        return playback

    def _commit(self, own: OpenMove) -> Playback:
        assert own.job is not None and own.playback is not None
        attempt, state = own.job.result(), self.position.state
        is_the_movers = own is self._foreground
        self._game.commit(attempt, self._spent if own.spent is None else own.spent)
        del self._underway[attempt.before.seat]
        if is_the_movers or not self.is_on_the_clock or state.seat not in self._racing(bots=False):
            self._pass_the_mouse()
        else:
            self.position = GamePosition(self._game.at_seat(state.seat))
            if attempt.before.site == state.site:
                self.turn += 1
                self._drop_the_hint()
        if attempt.move != Wait():
            self.recent_moves.append(own.playback.played)
        if own.playback.timeline and (own.playback.has_fall or own.playback.is_event):
            self.highlight = own.playback
        return own.playback
