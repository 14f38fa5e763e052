"""A game in play: the referee's state, the sites' physics and the bots, behind one object."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from pathlib import Path
from typing import get_args

import numpy as np

from castle_sim.arguments import MAX_SEED, whole_number
from castle_sim.castle.model import Castle
from castle_sim.castle.plan import Plan
from castle_sim.errors import InputError
from castle_sim.games import outlook, referee
from castle_sim.games.bots import choose_move, thinking_move
from castle_sim.games.bots.blueprints import goal_plan
from castle_sim.games.candidates import candidates
from castle_sim.games.hand import LiveMove
from castle_sim.games.moves import (
    PLAIN_MOVES,
    Bring,
    Built,
    Carry,
    Finish,
    Gesture,
    Move,
    Outcome,
    Place,
    Placeable,
    Pull,
    Pulled,
    Shake,
    Shaken,
    Stand,
    Turn,
)
from castle_sim.games.narration import tell_end, tell_move
from castle_sim.games.placing import castle_of, with_plan
from castle_sim.games.players import Player, Players, seat_players
from castle_sim.games.referee.building import with_part
from castle_sim.games.saving import as_saved, read_game, write_game
from castle_sim.games.sight import as_seen
from castle_sim.games.sites import begin, lay_sites, outcome_of
from castle_sim.games.sites.shaking import LiveShake, on_one_table
from castle_sim.games.spots import karigoya_parts
from castle_sim.games.state import Ending, GameState
from castle_sim.games.variants import Variant, load_variant
from castle_sim.physics.engines import DEFAULT_ENGINE, engine_named
from castle_sim.physics.world import DivergedError
from castle_sim.scenario import Scenario, load
from castle_sim.scenario.validation import shown
from castle_sim.simulation.events import Source
from castle_sim.simulation.replay import Replay

MOST_SPENT = 1e6  # s, on one move.


class IllegalMoveError(InputError):
    """The referee refused a move. The message is its reason."""


class _Stream(IntEnum):
    SET_UP = 0
    PHYSICS = 1
    BOT = 2


@dataclass(frozen=True)
class Played:
    """One move, and what came of it."""

    seat: int
    site: int | None  # Which of `Game.castles` it was played on; None for a shake, which is on them all.
    move: Move
    outcome: Outcome
    text: str
    replay: Replay | None  # If it was recorded. Its cards include those that fell and were then picked up.


@dataclass(frozen=True)
class Attempt:
    """A move that has been simulated, and has yet to count."""

    before: GameState  # With its mover to move.
    move: Move
    outcome: Outcome
    replay: Replay | None
    is_void: bool = False  # The solver failed.


class Game:
    """One game of any variant. `state` holds the kits, hands, piles, clocks and castles, and is immutable.

    Assigning an earlier `state` takes moves back.
    """

    def __init__(self, state: GameState, seed: int = 0, engine: str = DEFAULT_ENGINE) -> None:
        self.state, self.seed, self.engine = state, seed, engine

    @classmethod
    def new(
        cls,
        variant: str | os.PathLike[str] | Variant,
        players: Players = None,
        *,
        seed: int = 0,
        engine: str = DEFAULT_ENGINE,
        people: int = 0,
        castles: Sequence[Source | None] = (),
    ) -> "Game":
        """Set up a game of a variant, given by its name or its file.

        `players` is a list such as "West,bot:hasty", or a count, of whom the first `people` are no bots.
        `castles` are saved castles for a shake, one for each side in order; with None, that side builds.
        """
        engine = engine_named(engine).name
        rules = load_variant(variant).on_engine(engine)
        seated = seat_players(players, rules, people)
        seed = whole_number("seed", seed, 0, MAX_SEED)
        laid = lay_sites(rules, len(seated), engine, np.random.default_rng([seed, _Stream.SET_UP]))
        game = cls(GameState.start(rules, seated, tuple(map(as_saved, laid))), seed, engine)
        game._bring([None if castle is None else load(castle) for castle in castles])
        return game

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Game":
        """Resume a saved game."""
        return cls(*read_game(Path(path)))

    def copy(self) -> "Game":
        """The game as it is now, to play or ask about apart from this one."""
        return Game(self.state, self.seed, self.engine)

    def at_seat(self, seat: int) -> "Game":
        """A copy in which a seat is to move. On the real clock, none waits for the others."""
        return Game(replace(self.state, seat=seat), self.seed, self.engine)

    def as_seen(self) -> "Game":
        """A copy for a bot to think with. It lacks the buried Heki, and its random draws are not this game's.

        In it, a careful bot stands in for each bot of a user's own.
        """
        players = tuple(replace(one, own=None) for one in self.state.players)
        state = replace(as_seen(self.state), players=players)
        return Game(state, int(self._rng(_Stream.BOT).integers(MAX_SEED)), self.engine)

    def rematch(self, castles: Sequence[Source | None] = ()) -> "Game":
        """A new game of the same variant and players, with the next seed."""
        seed = (self.seed + 1) % (MAX_SEED + 1)
        return Game.new(self.variant, self.state.players, seed=seed, engine=self.engine, castles=castles)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the game as JSON, whole or not at all."""
        write_game(Path(path), self.state, self.seed, self.engine)

    @property
    def variant(self) -> Variant:
        return self.state.variant

    @property
    def player(self) -> Player:
        """Whose turn it is."""
        return self.state.players[self.state.seat]

    @property
    def castles(self) -> tuple[Castle, ...]:
        """Each side's castle, or the one heap. The player to move plays on `castles[state.site]`."""
        return self.state.castles

    @property
    def goal_text(self) -> str:
        return self.goal_text_for(self.state.seat)

    def goal_text_for(self, seat: int) -> str:
        """As `goal_text`, whoever's turn it is: an expert's goal differs."""
        return referee.mechanism_of(self.state).goal_text(replace(self.state, seat=seat))

    def goal_plan(self, seat: int | None = None) -> Plan | None:
        """A castle that meets the goal of a seat, by default the mover's; None where play is for points."""
        return goal_plan(self.state if seat is None else replace(self.state, seat=seat))

    def goal_castle(self, seat: int | None = None) -> Castle | None:
        """`goal_plan`, as a perfect hand would build it."""
        plan = self.goal_plan(seat)
        return None if plan is None else with_plan(castle_of(self.state.castle.stock), plan)

    @property
    def scores(self) -> tuple[float, ...]:
        """Of each side."""
        return referee.scores(self.state)

    @property
    def ended_by(self) -> Ending | None:
        return self.state.ended_by

    @property
    def is_over(self) -> bool:
        return self.state.ended_by is not None

    @property
    def winners(self) -> tuple[int, ...]:
        """The seats that have won, with every member of a winning team; none unless a win has been earned."""
        sides = referee.winners(self.state)
        return tuple(seat for seat in range(len(self.state.players)) if self.state.side_of(seat) in sides)

    @property
    def end_text(self) -> str:
        return tell_end(self.state)

    @property
    def move_kinds(self) -> tuple[type[Move], ...]:
        """The kinds of move that this variant has."""
        return referee.mechanism_of(self.state).move_kinds(self.variant)

    def one_table(self) -> Castle:
        """Every castle in one row, as they stand for a shake."""
        return on_one_table(self.castles)

    def refusal(self, move: Move) -> str | None:
        """Why the player whose turn it is may not make a move; None if it is legal."""
        return referee.refusal(self.state, move)

    def warning(self, move: Move) -> str | None:
        """Why a legal placement is unwise: it cannot rest as it is aimed, or it is a dead end."""
        return outlook.warning(self.state, move)

    def dead_end(self, move: Move | None = None) -> str | None:
        """Why the goal is out of reach after a placement, or as things stand, until a part is taken back."""
        return outlook.dead_end(self.state, move)

    def begin(self, move: Place | Pull | Carry) -> LiveMove:
        """Take hold of a part, a Heki or the castle, with the help of the move's `hand`, if it has one."""
        move = replace(move, hand=Gesture((), move.hand.help if move.hand else 0.0))
        self._require_legal(move)
        spelt = self.spelt_out(move)
        underway = begin(self.state, spelt, self.engine, self._rng(_Stream.PHYSICS), record=True)
        return LiveMove(spelt, underway, referee.longest_gesture(self.state, move))

    def begin_shake(self) -> LiveShake:
        """Take hold of the table. The game goes on only when the shake is played."""
        self._require_legal(Shake())
        return LiveShake(self.state, self.engine)

    def spelt_out(self, move: Move) -> Move:
        """A legal move with the values of the Heki that it would take from the hand or the piles."""
        return referee.spelt_out(self.state, move)

    def plain_moves(self) -> list[Move]:
        """The moves that need no place, card or value, and are legal now."""
        return [move for move in PLAIN_MOVES if self.refusal(move) is None]

    def candidates(self) -> list[Move]:
        """Legal moves to choose among: the plain ones, each part that fits, or each way to pull a Heki."""
        return [candidate.move for candidate in candidates(self.state)]

    def preview(self, part: Placeable | Stand) -> Castle:
        """The mover's castle with a part added, as its last cards, where a perfect hand would put it."""
        if isinstance(part, Stand):
            return with_plan(self.state.castle, karigoya_parts(part, len(self.state.karigoya) + 1))
        return with_part(self.state, part)

    def suggestion(self) -> Move:
        """What a bot would play now, in the style of the player whose turn it is."""
        if self.is_over:
            raise IllegalMoveError("The game is over.")
        if (own := self.player.own) is None:
            return choose_move(self.state, self._rng(_Stream.BOT))
        move = own(self.as_seen())
        is_a_move = isinstance(move, get_args(Move))
        if reason := self.refusal(move) if is_a_move else "That is no move: see game.candidates().":
            raise IllegalMoveError(f"The bot {self.player.name} chose {shown(repr(move))}. {reason}")
        return move

    def hint(self) -> Move:
        """What the thinking bot would play now. It may take a second or two."""
        if self.is_over:
            raise IllegalMoveError("The game is over.")
        return thinking_move(self.state)

    def play(self, move: Move | LiveMove, *, record: bool = False, spent: float = 0.0) -> Played:
        """Make a move for the player whose turn it is. Raises `IllegalMoveError` if it is refused.

        In a race, it takes at least the real seconds that were `spent` on it.
        """
        return self.commit(self.attempt(move, record=record), spent)

    def attempt(self, move: Move | LiveMove, *, record: bool = False) -> Attempt:
        """The first half of `play`, which is the slow one, and changes nothing."""
        live, move = (move, move.move) if isinstance(move, LiveMove) else (None, move)
        self._require_legal(move)
        before, move = self.state, self.spelt_out(move)
        rng = self._rng(_Stream.PHYSICS)
        try:
            outcome, replay = live.conclude() if live else outcome_of(before, move, self.engine, rng, record)
        except DivergedError:
            return Attempt(before, move, None, None, is_void=True)
        return Attempt(before, move, _as_saved(outcome, before), replay)

    def commit(self, attempt: Attempt, spent: float = 0.0) -> Played:
        """The second half. Others may have moved since the first, but not on the same castle."""
        if not 0 <= spent <= MOST_SPENT:
            raise InputError(f"spent is {spent:g}; it must be from 0 to {MOST_SPENT:,.0f} seconds.")
        move, outcome, seat = attempt.move, attempt.outcome, attempt.before.seat
        if self.is_over or self.castles[attempt.before.site] is not attempt.before.castle:
            raise IllegalMoveError("The game has moved on since that move began.")
        history = (*self.state.history, Turn(seat, move, attempt.before.turns, spent))
        before = replace(self.state, seat=seat, history=history)
        site = None if isinstance(move, Shake) else before.site
        if attempt.is_void:
            self.state = referee.next_turn(before)
            return Played(seat, site, move, None, "The solver failed, so that move is void.", None)
        if isinstance(outcome, Built):
            seconds = outcome.seconds + spent if isinstance(move, Finish) else max(outcome.seconds, spent)
            outcome = replace(outcome, seconds=seconds)
        self.state = referee.after(before, move, outcome)
        return Played(seat, site, move, outcome, tell_move(before, move, outcome, self.state), attempt.replay)

    def restarted(self) -> "Game":
        """The game as it was before its first move. `repeat` each of `state.history` on it, to replay it."""
        if len(self.state.history) != self.state.turns:
            raise InputError("This game cannot be replayed: it was saved before its moves were kept.")
        return Game.new(self.variant, self.state.players, seed=self.seed, engine=self.engine)

    def repeat(self, turn: Turn, *, record: bool = False) -> Played:
        """Make a move of a game's history again."""
        return self.commit(self.as_at(turn).attempt(turn.move, record=record), turn.spent)

    def as_at(self, turn: Turn) -> "Game":
        """A copy with the mover and the dice of a move in the history."""
        return Game(replace(self.state, seat=turn.seat, turns=turn.began), self.seed, self.engine)

    def play_bot(self, *, record: bool = False) -> Played:
        """Make the suggested move."""
        return self.play(self.suggestion(), record=record)

    def play_out(self, on_move: Callable[[Played], object] = lambda played: None) -> "Game":
        """Let bots play every seat to the end."""
        while not self.is_over:
            on_move(self.play_bot())
        return self

    def _require_legal(self, move: Move) -> None:
        if reason := self.refusal(move):
            raise IllegalMoveError(reason)

    def _rng(self, stream: _Stream) -> np.random.Generator:
        """Fixed by the seed and the turn, so a saved game need not keep a generator."""
        seat = [self.state.seat] * self.variant.has_real_clock  # Two moves may begin in one turn.
        return np.random.default_rng([self.seed, stream, self.state.turns, *seat])

    def _bring(self, castles: Sequence[Scenario | None]) -> None:
        """Build saved castles before play begins. One that falls is left to its owner to replace."""
        if not any(castles):
            return
        name, places = self.variant.name, len(self.castles)
        if Bring not in self.move_kinds:
            raise InputError(f"{name} takes no saved castles; only a shake, as in Namatsu, does.")
        if len(castles) > places:
            raise InputError(f"There are {len(castles)} saved castles for {places} places at the table.")
        for side, scenario in enumerate(castles):
            if scenario is None:
                continue
            self.state = replace(self.state, seat=side)
            try:
                self.play(Bring(scenario.to_plan()))
                if not self.state.sides[side].collapses:
                    self.play(Finish())
            except IllegalMoveError as error:
                raise InputError(f"{scenario.name} cannot be played in {name}. {error}") from error
        building = (number for number, side in enumerate(self.state.sides) if side.is_building)
        self.state = replace(self.state, seat=next(building, self.state.seat))


def _as_saved(outcome: Outcome, before: GameState) -> Outcome:
    def kept(castle: Castle) -> Castle:
        return castle if castle in before.castles else as_saved(castle)

    match outcome:
        case Built():
            return replace(outcome, castle=kept(outcome.castle))
        case Pulled():
            return replace(outcome, heap=kept(outcome.heap))
        case Shaken():
            return replace(outcome, castles=tuple(map(kept, outcome.castles)))
    return outcome
