"""Many seeded games between bots, in parallel, and what they add up to."""

import os
import pickle
import statistics
from collections import Counter
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from dataclasses import asdict, dataclass, replace
from functools import partial
from operator import attrgetter
from typing import Any, TypeVar

from castle_sim.arguments import MAX_SEED, whole_number
from castle_sim.errors import InputError
from castle_sim.games.game import Game
from castle_sim.games.players import Player, Players, seat_players
from castle_sim.games.state import Ending
from castle_sim.games.variants import Variant, load_variant
from castle_sim.parallel.process import TaskFailure, heartbeat
from castle_sim.parallel.tasks import run_tasks, usable_cores
from castle_sim.physics.engines import DEFAULT_ENGINE, engine_named
from castle_sim.scenario import load
from castle_sim.showing import ShownAsReport
from castle_sim.simulation.events import Source
from castle_sim.simulation.solvers import loader_for
from castle_sim.stats.intervals import wilson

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

    @property
    def is_unfinished(self) -> bool:
        return self.ended_by == "turn_limit" or not self.winners

    @property
    def is_decided(self) -> bool:
        """Whether some won and some lost."""
        return 0 < len(self.winners) < len(self.seats)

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
class MatchResult(ShownAsReport):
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
        median, mean = statistics.median(turns), _mean(turns)
        return {"min": min(turns), "median": median, "mean": mean, "max": max(turns)}

    @property
    def endings(self) -> dict[str, int]:
        return dict(Counter(game.ended_by for game in self.games).most_common())

    @property
    def unfinished(self) -> int:
        """How many games reached the limit on turns, or had no winner."""
        return sum(game.is_unfinished for game in self.games)

    @property
    def notes(self) -> list[str]:
        if not self.unfinished:
            return []
        late = sum(game.ended_by == "turn_limit" for game in self.games)
        winless = sum(not game.winners for game in self.games)
        how = f"{late} reached the limit on turns, and {winless} had no winner."
        if self.unfinished < len(self.games):
            return [f"Of {len(self.games)} games, {how}"]
        return [f"{self.variant} was unplayable for these bots, as no game was finished: {how}"]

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
            "unfinished": self.unfinished,
            "notes": self.notes,
            "errors": list(self.errors),
        }


class MatchSettings:
    """What every game of a match has in common. The arguments are checked, and are as for `match`."""

    def __init__(
        self,
        rules: Variant,
        players: Players,
        games: int,
        seed: int,
        engine: str,
        castles: Sequence[Source | None],
        rotate: bool,
    ) -> None:
        self.games = whole_number("games", games, 1, MOST_GAMES)
        self.seed = whole_number("seed", seed, 0, MAX_SEED + 1 - self.games)
        self.players = [replace(player, is_bot=True) for player in seat_players(players, rules)]
        self.sides = rules.players.sides(len(self.players))
        self.castles = [None if castle is None else load(castle) for castle in castles]
        self.castles += [None] * (self.sides - len(self.castles))
        self.engine, self.rotates = engine_named(engine).name, rotate
        self.variant = rules.on_engine(self.engine)


def match(
    variant: str | os.PathLike[str] | Variant,
    players: Players = None,
    games: int = 10,
    *,
    seed: int = 0,
    engine: str = DEFAULT_ENGINE,
    castles: Sequence[Source | None] = (),
    rotate: bool = True,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int], object] = lambda done: None,
) -> MatchResult:
    """Play games with the seeds `seed`, `seed + 1` and so on. A person's seat is played by a careful bot.

    With `rotate`, everyone moves up one seat after each game, to tell a seat's effect from a style's.
    A function among the `players` is a bot of your own. Its games are played in this process, unless
    `jobs` or `scheduler` asks for workers, which must then be able to import it.
    `castles` are as for `Game.new`. The result has a record of each game, and the wins by seat and style.
    """
    settings = MatchSettings(load_variant(variant), players, games, seed, engine, castles, rotate)
    return play_matches([settings], jobs, scheduler, progress)[0]


def play_matches(
    matches: Sequence[MatchSettings],
    jobs: int | None,
    scheduler: str | None,
    progress: Callable[[int], object],
) -> list[MatchResult]:
    """Several matches, on one set of workers."""
    records: list[list[GameRecord]] = [[] for _ in matches]
    errors: list[list[str]] = [[] for _ in matches]
    with closing(_outcomes(matches, jobs, scheduler)) as finished:
        for done, ((index, number), outcome) in enumerate(finished, 1):
            if not isinstance(outcome, TaskFailure):
                records[index].append(outcome)
            elif outcome.kind == "refused":
                raise InputError(outcome.message)
            else:
                seed = matches[index].seed + number
                errors[index].append(f"The game with seed {seed} {outcome.kind}: {outcome.message}")
            progress(done)
    by_seed = (tuple(sorted(own, key=attrgetter("seed"))) for own in records)
    return [
        MatchResult(one.variant.name, tuple(one.players), games, tuple(sorted(lost)))
        for one, games, lost in zip(matches, by_seed, errors, strict=True)
    ]


def _outcomes(
    matches: Sequence[MatchSettings], jobs: int | None, scheduler: str | None
) -> Generator[tuple[tuple[int, int], GameRecord | TaskFailure], None, None]:
    tasks = ((index, number) for index, one in enumerate(matches) for number in range(one.games))
    play, own = partial(_play, tuple(matches)), [player for player in matches[0].players if player.own]
    prepare = loader_for((one.variant.bending for one in matches), rigid_too=True)
    if scheduler is None:  # Compile once here, rather than in every worker.
        prepare()
    if own and jobs in (None, 1) and scheduler is None:
        return ((task, play(task)) for task in tasks)
    for player in own:
        _require_importable(player)
    if jobs is None and scheduler is None:
        jobs = min(usable_cores(), sum(one.games for one in matches))
    return run_tasks(play, tasks, jobs=jobs, scheduler=scheduler, prepare=prepare)


def _require_importable(player: Player) -> None:
    with suppress(pickle.PicklingError, AttributeError, TypeError):
        if b"__main__" not in pickle.dumps(player.own):
            return
    raise InputError(
        f"players: workers cannot import the bot {player.name}. "
        "Define it at the top level of a module of its own, or leave out jobs and scheduler."
    )


def _play(matches: Sequence[MatchSettings], task: tuple[int, int]) -> GameRecord:
    settings, number = matches[task[0]], task[1]
    places = number * settings.rotates
    players, castles = _rotated(settings.players, places), _rotated(settings.castles, places)
    seed = settings.seed + number
    game = Game.new(settings.variant, players, seed=seed, engine=settings.engine, castles=castles)
    return GameRecord.of(game.play_out(lambda played: heartbeat()))


def _rotated(items: list[Item], places: int) -> list[Item]:
    return items[places % len(items) :] + items[: places % len(items)]


def _mean(values: Sequence[float]) -> float:
    return round(statistics.fmean(values), 3)
