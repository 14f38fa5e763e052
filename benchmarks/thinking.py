"""The thinking bot against the careful one, with the seats alternated.

    python benchmarks/thinking.py [VARIANT ...] [--games 40] [--seed 0] [--no-bending]

By default it plays Idzzi, Saiten, Namatsu and Kitzune. The last takes over half an hour of one core.
It exits with 1 if a target is missed.
"""

import argparse
import statistics
import sys
import time

from castle_sim.games.game import Game
from castle_sim.games.variants import load_variant
from castle_sim.simulation.solvers import load_solvers
from castle_sim.stats.intervals import wilson

WIN_TARGET, SECONDS_TARGET = 0.7, 3.0  # Of the decided games; of CPU time for any move.


def play(name: str, seed: int, bending: bool) -> tuple[bool | None, list[float]]:
    """Whether the thinking bot won, or None for a tie, and the time that it took over each move."""
    seat, seconds = seed % 2, []
    rules = load_variant(name, {"bending": bending})
    game = Game.new(rules, "bot:careful,bot:thinking" if seat else "bot:thinking,bot:careful", seed=seed)
    while not game.is_over:
        started, move = time.process_time(), game.suggestion()
        if game.player.thinks:
            seconds.append(time.process_time() - started)
        game.play(move)
    scores = f"{game.scores[seat]:g} to {game.scores[1 - seat]:g}"
    print(f"       {name}, seed {seed}: {scores}; {pace(seconds)}", flush=True)
    return (seat in game.winners if len(game.winners) == 1 else None), seconds


def pace(seconds: list[float]) -> str:
    return f"{statistics.fmean(seconds):.2f} s a move, at most {max(seconds):.2f}"


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("variants", nargs="*", default=["idzzi", "saiten", "namatsu", "kitzune"])
    parser.add_argument("--games", type=int, default=40)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-bending", dest="bending", action="store_false")
    given, missed = parser.parse_args(), False
    load_solvers(given.bending, rigid_too=True)  # Its rehearsals are of rigid cards.
    for name in given.variants:
        games = [play(name, seed, given.bending) for seed in range(given.seed, given.seed + given.games)]
        decided = [won for won, _ in games if won is not None]
        seconds = [move for _, moves in games for move in moves]
        low, high = wilson(sum(decided), len(decided))
        is_met = sum(decided) >= max(WIN_TARGET * len(decided), 1) and max(seconds) < SECONDS_TARGET
        print(
            f"{'ok    ' if is_met else 'MISSED'} {name}: {sum(decided)} of {len(decided)} decided games "
            f"({low:.0%} to {high:.0%}); {pace(seconds)}",
            flush=True,
        )
        missed |= not is_met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
