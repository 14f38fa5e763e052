"""How long bot games take, and studies of them that are too slow for the tests.

    python benchmarks/games.py [--no-bending] [times] [haste] [levels] [variants] [kitzune]

With no argument it runs them all, which takes about half an hour of one core. Times are of CPU.
It exits with 1 if a target is missed.
"""

import math
import statistics
import sys
import time
from collections.abc import Iterator
from itertools import pairwise

from castle_sim.games.game import Game
from castle_sim.games.match import match
from castle_sim.games.variants import Variant, load_variant, variant_names
from castle_sim.simulation.solvers import load_solvers

SEEDS = 20
TIME_TARGETS = {"siote": 10.0, "kitzune": 180.0}  # s for one game.
TIMED_SEEDS = 3
LONGEST_WAIT = 3.0  # s, to set a game up, or to choose a move and play it.

Keys = dict[str, bool]  # Changes to every variant.
Finding = tuple[str, bool]  # A line to print, and whether its target is met.


def timed(rules: Variant, players: int | None = None, seed: int = 0) -> tuple[Game, list[float]]:
    """A finished game, and the seconds of its setting up and then of each move."""
    stamps = [time.process_time()]
    game = Game.new(rules, players, seed=seed)
    stamps.append(time.process_time())
    game.play_out(lambda played: stamps.append(time.process_time()))
    return game, [after - before for before, after in pairwise(stamps)]


def times(keys: Keys) -> Iterator[Finding]:
    for name, target in TIME_TARGETS.items():
        games = [timed(load_variant(name, keys), seed=seed) for seed in range(TIMED_SEEDS)]
        each = ", ".join(f"{sum(waits):.1f} s for {game.state.turns} turns" for game, waits in games)
        yield f"{name}: {each}; target {target:g} s", max(sum(waits) for _, waits in games) < target


def haste(keys: Keys) -> Iterator[Finding]:
    for name in ("siote", "nanatsu"):
        styles = match(load_variant(name, keys), "bot:careful,bot:hasty", SEEDS).by_style
        careful, hasty = styles["careful tall"], styles["hasty tall"]
        collapses = f"{careful.mean_collapses * SEEDS:.0f} against {hasty.mean_collapses * SEEDS:.0f}"
        yield (
            f"{name}, careful against hasty over {SEEDS} seeds: collapses {collapses}, "
            f"wins {careful.wins} against {hasty.wins}",
            hasty.mean_collapses > careful.mean_collapses,
        )


def levels(keys: Keys) -> Iterator[Finding]:
    for name in ("idzzi", "saiten"):
        games = match(load_variant(name, keys), "bot:tall,bot:wide,bot:hasty", SEEDS).games
        reached = [game.levels[winner] for game in games for winner in game.winners]
        text = f"{name}: the winners of {len(games)} games have {min(reached)} to {max(reached)} levels"
        yield f"{text}; target 4", min(reached) >= 4 and len(games) == SEEDS


def variants(keys: Keys) -> Iterator[Finding]:
    for name in variant_names():
        rules = load_variant(name, keys)
        counts = rules.players.counts
        for players in sorted({counts[0], counts[-1]}):
            game, waits = timed(rules, players)
            yield (
                f"{name}, {players} playing: {game.ended_by} after {game.state.turns} turns, "
                f"{sum(waits):.1f} s; {waits[0]:.1f} s to set up, longest move {max(waits[1:]):.1f} s",
                game.ended_by != "turn_limit" and max(waits) < LONGEST_WAIT,
            )


def kitzune(keys: Keys) -> Iterator[Finding]:
    """A topple is a pull in which any Karigoya falls."""
    firsts, topples = [], []
    for seed in range(SEEDS):
        game, felled = Game.new(load_variant("kitzune", keys), "bot:careful,bot:careful", seed=seed), {}
        while not game.is_over:
            standing = len(game.state.karigoya)
            game.play_bot()
            if fallen := standing - len(game.state.karigoya):
                felled[game.state.turns] = fallen
        print(f"       seed {seed}: {game.state.turns} pulls; Karigoya felled, by pull: {felled}", flush=True)
        firsts.append(min(felled, default=math.inf))
        topples += felled.values()
    first, several = statistics.median(firsts), sum(fallen > 1 for fallen in topples)
    yield f"kitzune: the median first topple of {SEEDS} games is on pull {first:g}; target 10", first >= 10
    text = f"kitzune: {several} of {len(topples)} topples fell a second Karigoya; target 1 in 4"
    yield text, 4 * several <= len(topples)


STUDIES = {study.__name__: study for study in (times, haste, levels, variants, kitzune)}


def main(words: list[str]) -> int:
    names, keys = [word for word in words if word != "--no-bending"], {"bending": "--no-bending" not in words}
    if not set(names) <= STUDIES.keys():
        sys.exit(__doc__)
    load_solvers(keys["bending"], rigid_too=True)
    missed = 0
    for name in names or STUDIES:
        for text, is_met in STUDIES[name](keys):
            print(f"{'ok    ' if is_met else 'MISSED'} {text}", flush=True)
            missed += not is_met
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
