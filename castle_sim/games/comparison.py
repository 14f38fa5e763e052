"""One match for each setting of some rules, on the same seeds, and how the settings differ."""

import math
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import product
from typing import Any

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.batch.vary import MAX_DESIGNS, labels_of, values_of
from castle_sim.errors import InputError
from castle_sim.games.match import GameRecord, MatchResult, MatchSettings, play_matches
from castle_sim.games.players import Players
from castle_sim.games.variants import Variant, load_variant
from castle_sim.physics.engines import DEFAULT_ENGINE
from castle_sim.showing import ShownAsReport
from castle_sim.simulation.events import Source
from castle_sim.stats.intervals import CONFIDENCE, wilson
from castle_sim.stats.paired import are_too_few, paired_amounts, paired_outcomes
from castle_sim.stats.survival import censored_median

FORMAT = 1

# What is compared, game by game, and whether it is a yes or a no.
MEASURES: dict[str, tuple[Callable[[GameRecord], float], bool]] = {
    "turns": (lambda game: game.turns, False),
    "collapses": (lambda game: sum(game.collapses.values()) / len(game.seats), False),
    "first_seat": (lambda game: game.is_decided and game.seats[0] in game.winners, True),
    "unfinished": (lambda game: game.is_unfinished, True),
}


@dataclass(frozen=True)
class MatchEstimate:
    value: float
    interval: tuple[float, float] | None  # At 95%; None where the games are too few or all alike.


@dataclass(frozen=True)
class Setting:
    """One combination of the varied values, and its match."""

    name: str
    values: dict[str, Any]
    sides: int
    result: MatchResult

    @property
    def turns(self) -> MatchEstimate | None:
        """The median length of a game."""
        if not len(turns := self._each("turns")):
            return None
        low, high = censored_median(turns, turns).interval or (None, None)
        return MatchEstimate(float(np.median(turns)), None if low is None or high is None else (low, high))

    @property
    def collapses(self) -> MatchEstimate | None:
        """The mean, for one player in one game."""
        if not self.result.games:
            return None
        mean, interval, _ = paired_amounts(self._each("collapses"), CONFIDENCE)
        return MatchEstimate(mean, interval and (max(interval[0], 0.0), interval[1]))

    @property
    def first_seat(self) -> MatchEstimate | None:
        """Its share of the games that some won and some lost. With no advantage, that is 1 / `sides`."""
        return _share(int(self._each("first_seat").sum()), sum(game.is_decided for game in self.result.games))

    @property
    def unfinished(self) -> MatchEstimate | None:
        return _share(self.result.unfinished, len(self.result.games))

    def _each(self, measure: str) -> Floats:
        return np.array([MEASURES[measure][0](game) for game in self.result.games], float)


@dataclass(frozen=True)
class Change:
    """How far the mean of a measure is from that of the first setting, seed by seed."""

    setting: str
    measure: str
    mean: float
    interval: tuple[float, float] | None
    p_value: float  # This and the interval allow for the number of comparisons.
    too_few_games: bool = False  # To say that there is no change.

    @property
    def is_detectable(self) -> bool:
        return self.p_value < 1 - CONFIDENCE


@dataclass(frozen=True)
class Comparison(ShownAsReport):
    variant: str
    seed: int
    games: int  # Of each setting.
    settings: tuple[Setting, ...]

    @property
    def changes(self) -> list[Change]:
        count = len(MEASURES) * (len(self.settings) - 1)
        return [change for other in self.settings[1:] for change in _changes(self.settings[0], other, count)]

    @property
    def notes(self) -> list[str]:
        return [
            f"{one.name}: {note}" for one in self.settings for note in (*one.result.notes, *one.result.errors)
        ]

    def to_dict(self) -> dict[str, Any]:
        """Plain data, as `--json` prints it."""
        settings = [
            {"name": one.name, "values": one.values}
            | {measure: (found := getattr(one, measure)) and asdict(found) for measure in MEASURES}
            | {"match": one.result.to_dict()}
            for one in self.settings
        ]
        return {
            "format": FORMAT,
            "variant": self.variant.lower(),
            "settings": settings,
            "changes": [asdict(change) for change in self.changes],
            "notes": self.notes,
        }


def compare_rules(
    variant: str | os.PathLike[str] | Variant,
    vary: Mapping[str, str | Iterable[object]],
    players: Players = None,
    games: int = 10,
    *,
    overrides: Mapping[str, object] | None = None,
    seed: int = 0,
    engine: str = DEFAULT_ENGINE,
    castles: Sequence[Source | None] = (),
    rotate: bool = True,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> Comparison:
    """A `match` for each combination of the values in `vary`, such as `{"deck.fours": [8, 12]}`.

    `overrides` change every setting, and the other arguments are as for `match`. `progress` is given the
    games done and their total. The result compares each setting with the first, on the same seeds.
    """
    values = {key: values_of(key, given) for key, given in vary.items()}
    if not values:
        raise InputError("vary: give a key of the variant and its values, such as deck.fours=8,12.")
    if (count := math.prod(map(len, values.values()))) > MAX_DESIGNS:
        raise InputError(f"--vary: the limit is {MAX_DESIGNS:,} settings, and these values make {count:,}.")
    if both := sorted(values.keys() & {key.lower() for key in overrides or {}}):
        raise InputError(f"{both[0]} is both set and varied; leave one out.")
    labels = (labels_of(key, own) for key, own in values.items())
    names = [", ".join(own).replace("house_rules.", "") for own in product(*labels)]
    changes = [dict(zip(values, own, strict=True)) for own in product(*values.values())]
    matches = []
    for name, change in zip(names, changes, strict=True):
        try:
            rules = load_variant(variant, {**(overrides or {}), **change})
        except InputError as error:
            raise InputError(f"With {name}: {error}") from error
        matches.append(MatchSettings(rules, players, games, seed, engine, castles, rotate))
    results = play_matches(matches, jobs, scheduler, lambda done: progress(done, count * games))
    settings = (
        Setting(name, change, one.sides, result)
        for name, change, one, result in zip(names, changes, matches, results, strict=True)
    )
    return Comparison(matches[0].variant.name, seed, games, tuple(settings))


def _share(count: int, games: int) -> MatchEstimate | None:
    return MatchEstimate(count / games, wilson(count, games)) if games else None


def _changes(first: Setting, other: Setting, comparisons: int) -> Iterator[Change]:
    by_seed = {game.seed: game for game in first.result.games}
    pairs = [(by_seed[game.seed], game) for game in other.result.games if game.seed in by_seed]
    decided = [(base, game) for base, game in pairs if base.is_decided and game.is_decided]
    for measure, (of, is_an_outcome) in MEASURES.items():
        if not (own := decided if measure == "first_seat" else pairs):
            continue
        values = np.array([(of(base), of(game)) for base, game in own], float)
        test = paired_outcomes if is_an_outcome else paired_amounts
        found = test(values[:, 1] - values[:, 0], 1 - (1 - CONFIDENCE) / comparisons)
        too_few = are_too_few(found, len(own), comparisons, 1.0 if is_an_outcome else float(values.mean()))
        p_value = min(1.0, found.p_value * comparisons)
        yield Change(other.name, measure, found.mean, found.interval, p_value, too_few)
