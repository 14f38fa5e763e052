"""Many seeded games between bots, in parallel, and what they add up to."""

import os
import statistics
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any, TypeVar

from castle_sim.batch.stats.intervals import wilson
from castle_sim.errors import InputError
from castle_sim.games.game import Game, check_seed, checked_engine
from castle_sim.games.players import Player, Players, seat_players
from castle_sim.games.state import Ending
from castle_sim.games.variants import Variant, load_variant
from castle_sim.parallel.process import Failure, heartbeat
from castle_sim.parallel.tasks import run_tasks, usable_cores
from castle_sim.physics.engines import prepare
from castle_sim.scenario import Scenario, load
from castle_sim.simulation.events import Source
from castle_sim.simulation.solvers import load_solvers

FORMAT = 1
MOST_GAMES = 1_000_000

Item = TypeVar("Item")


@dataclass(frozen=True)
class GameRecord:
    """One finished game. Everything is by the players' names; a team's members share its figures."""

    seed: int
    seats: tuple[str, ...]
    winners: tuple[str, ...]
    scores: dict[str, float]
    turns: int
    ended_by: Ending
    collapses: dict[str, int]
    levels: dict[str, int]

    @classmethod
    def of(cls, game: Game) -> "GameRecord":
        state, scores = game.state, game.scores
        assert state.ended_by is not None
        sides = {player.name: state.side_of(seat) for seat, player in enumerate(state.players)}
        has_castles = game.variant.mechanism != "pulling"
        return cls(
            seed=game.seed,
            seats=tuple(sides),
            winners=tuple(state.players[seat].name for seat in game.winners),
            scores={name: scores[side] for name, side in sides.items()},
            turns=state.turns,
            ended_by=state.ended_by,
            collapses={name: state.sides[side].collapses for name, side in sides.items()},
            levels={name: state.castles[side].levels if has_castles else 0 for name, side in sides.items()},
        )


@dataclass(frozen=True)
class Standings:
    """How a seat or a style fared. A game is won by a style if any of its winners plays in it."""

    wins: int
    games: int
    win_rate: float
    interval: tuple[float, float]  # Wilson's, at 95%.
    mean_score: float
    mean_collapses: float

    @classmethod
    def of(cls, games: Sequence[GameRecord], names: Callable[[GameRecord], Sequence[str]]) -> "Standings":
        wins = sum(any(name in game.winners for name in names(game)) for game in games)
        low, high = wilson(wins, len(games))
        return cls(
            wins=wins,
            games=len(games),
            win_rate=round(wins / len(games), 4),
            interval=(round(low, 4), round(high, 4)),
            mean_score=_mean([game.scores[name] for game in games for name in names(game)]),
            mean_collapses=_mean([game.collapses[name] for game in games for name in names(game)]),
        )


@dataclass(frozen=True)
class MatchResult:
    variant: str
    players: tuple[Player, ...]
    games: tuple[GameRecord, ...]  # In the order of their seeds.
    errors: tuple[str, ...]  # One for each game that a worker could not finish.

    @property
    def by_seat(self) -> list[Standings]:
        def at(seat: int) -> Standings:
            return Standings.of(self.games, lambda game: [game.seats[seat]])

        return [at(seat) for seat in range(len(self.players) if self.games else 0)]

    @property
    def by_style(self) -> dict[str, Standings]:
        def playing(style: str) -> Standings:
            names = [player.name for player in self.players if player.style == style]
            return Standings.of(self.games, lambda game: names)

        return {player.style: playing(player.style) for player in self.players if self.games}

    @property
    def turns(self) -> dict[str, float]:
        """The length of the games."""
        turns = [game.turns for game in self.games]
        if not turns:
            return {}
        return {
            "min": min(turns),
            "median": statistics.median(turns),
            "mean": _mean(turns),
            "max": max(turns),
        }

    @property
    def endings(self) -> dict[str, int]:
        return dict(Counter(game.ended_by for game in self.games).most_common())

    def to_dict(self) -> dict[str, Any]:
        """Plain data, as `--json` prints it."""
        return {
            "format": FORMAT,
            "variant": self.variant.lower(),
            "players": [{"name": player.name, "style": player.style} for player in self.players],
            "games": [asdict(game) for game in self.games],
            "by_seat": [asdict(standings) for standings in self.by_seat],
            "by_style": {style: asdict(standings) for style, standings in self.by_style.items()},
            "turns": self.turns,
            "endings": self.endings,
            "errors": list(self.errors),
        }


@dataclass(frozen=True)
class _MatchSettings:
    """What every game of a match has in common."""

    variant: Variant
    players: tuple[Player, ...]
    castles: tuple[Scenario | None, ...]
    seed: int
    engine: str
    rotates: bool


def match(
    variant: str | os.PathLike[str] | Variant,
    players: Players = None,
    games: int = 10,
    *,
    seed: int = 0,
    engine: str = "native",
    castles: Sequence[Source | None] = (),
    rotate: bool = True,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int], object] = lambda done: None,
) -> MatchResult:
    """Play games with the seeds `seed`, `seed + 1` and so on. A person's seat is played by a careful bot.

    With `rotate`, everyone moves up one seat after each game, to tell a seat's effect from a style's.
    """
    if not 1 <= games <= MOST_GAMES:
        raise InputError(f"games: {games} is not allowed. Allowed: a whole number from 1 to {MOST_GAMES:,}.")
    for used in (seed, seed + games - 1):
        check_seed(used)
    rules = load_variant(variant)
    seated = tuple(replace(player, is_bot=True) for player in seat_players(players, rules))
    brought = [None if castle is None else load(castle) for castle in castles]
    brought += [None] * (rules.players.sides(len(seated)) - len(brought))
    settings = _MatchSettings(rules, seated, tuple(brought), seed, checked_engine(engine, rules), rotate)
    if scheduler is None:  # Compile once here, rather than in every worker.
        load_solvers(rules.bending)
    if jobs is None and scheduler is None:
        jobs = min(usable_cores(), games)
    records, errors = [], []
    play = partial(_play, settings)
    with closing(run_tasks(play, range(games), jobs=jobs, scheduler=scheduler, prepare=prepare)) as finished:
        for number, outcome in finished:
            if not isinstance(outcome, Failure):
                records.append(outcome)
            elif outcome.kind == "refused":
                raise InputError(outcome.message)
            else:
                errors.append(f"The game with seed {seed + number} {outcome.kind}: {outcome.message}")
            progress(len(records) + len(errors))
    records.sort(key=lambda game: game.seed)
    return MatchResult(rules.name, seated, tuple(records), tuple(sorted(errors)))


def _play(settings: _MatchSettings, number: int) -> GameRecord:
    places = number * settings.rotates
    game = Game.new(
        settings.variant,
        _rotated(settings.players, places),
        seed=settings.seed + number,
        engine=settings.engine,
        castles=_rotated(settings.castles, places),
    )
    return GameRecord.of(game.play_out(lambda played: heartbeat()))


def _rotated(items: tuple[Item, ...], places: int) -> tuple[Item, ...]:
    return items[places % len(items) :] + items[: places % len(items)]


def _mean(values: Sequence[float]) -> float:
    return round(statistics.fmean(values), 3)
