"""How long `rate` takes, whether its ranges hold eight fresh attempts in ten, and whether its rankings last.

Usage: python benchmarks/rate.py speed | ranges [FRESH [SEEDS]] | copies [SEEDS]
"""

import itertools
import resource
import sys
import time
from collections.abc import Sequence
from typing import Any

import numpy as np

import castle_sim
from castle_sim.parallel.pool import WARM
from castle_sim.parallel.tasks import run_tasks
from castle_sim.rating.protocols import Attempt, AttemptResult, AttemptTask, Play, perform
from castle_sim.rating.results import CastleRating, Rating
from castle_sim.simulation.doubts import Luck, attempt

FIGURES = ("tilt_deg", "wind_m_s", "load_grams")
FRESH_SEEDS = 5_000_000  # Far from those of any rating here.
UNHURRIED = 60.0  # Minutes, so that a busy machine does not cut a rating short.


def house(**part: dict[str, Any]) -> dict[str, Any]:
    return {"castle": {"parts": [part]}}


CLASSROOM = {
    **{f"pyramid of {levels}": house(pyramid={"levels": levels}) for levels in (2, 3, 4)},
    "grid of 2 storeys": house(grid={"cells": [2, 1], "storeys": 2}),
}
CHECKED = ("tower.yaml", "pyramid of 2", "grid of 2 storeys")


def cpu_seconds() -> float:
    WARM.stop()  # A worker's time is counted once it has ended.
    uses = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(use.ru_utime + use.ru_stime for use in uses)


def speed() -> None:
    for name, castles in (("tower.yaml", "tower.yaml"), ("four classroom houses", CLASSROOM)):
        started, before = time.monotonic(), cpu_seconds()
        castle_sim.rate(castles, minutes=UNHURRIED, jobs=2)
        print(f"{name}: {cpu_seconds() - before:.0f} CPU-s, in {time.monotonic() - started:.0f} s")


def fresh_collapses(rated: CastleRating, count: int, jobs: int | None = None) -> dict[str, np.ndarray]:
    """Of attempts whose luck is drawn at random, and not spread evenly as a rating's is.

    The shake is the ordinary event, which always starts at the same phase.
    """
    found, rng = rated.evidence, np.random.default_rng(FRESH_SEEDS)
    attempts = [Attempt(found.scenario, FRESH_SEEDS + n, Luck(*rng.random(3).tolist())) for n in range(count)]
    plays = tuple(
        Play(one, test.direction_deg, one.safe_share * test.first_fall.median)
        for one in found.protocols
        if one.key in FIGURES and (test := found.tests.get(one.key))
    )
    tasks = (AttemptTask(0, number, one, plays) for number, one in enumerate(attempts))
    results = [one for _, one in run_tasks(perform, tasks, jobs=jobs) if isinstance(one, AttemptResult)]
    shaken = castle_sim.evaluate(
        [attempt(*one) for one in attempts],
        overrides={"shake.direction_deg": rated.weakest_direction_deg},
        until_verdict=True,
        jobs=jobs,
    )
    return {
        play.protocol.key: np.array([one.readings[play].collapse for one in results if play in one.readings])
        for play in plays
    } | {"shake_g": np.array([one.collapse.peak_g for one in shaken if one.collapse and one.simulated_s])}


def rated_with(castles: Any, seeds: int) -> list[Rating]:
    return [castle_sim.rate(castles, overrides={"seed": seed}, minutes=UNHURRIED) for seed in range(seeds)]


def ranges(fresh: int = 200, seeds: int = 2) -> None:
    """The fresh attempts take the first seed's directions, so the other seeds answer for theirs too."""
    towers, classes = rated_with("tower.yaml", seeds), rated_with(CLASSROOM, seeds)
    for name in CHECKED:
        rated = [one for rating in towers + classes for one in rating.castles if one.name == name]
        print_coverage(rated, fresh_collapses(rated[0], fresh))
    print_reversals(classes)


def print_coverage(rated: Sequence[CastleRating], fresh: dict[str, np.ndarray]) -> None:
    for key, values in fresh.items():
        found = [getattr(castle, key) for castle in rated]
        inside = "  ".join(f"{np.mean((one.low <= values) & (values <= one.high)):4.0%}" for one in found)
        print(f"{rated[0].name:17} {key:11} inside, of {len(values)}, by seed: {inside}", flush=True)


def print_reversals(ratings: Sequence[Rating]) -> None:
    above = {
        (key, better, worse)
        for rating in ratings
        for key, groups in rating.ranking.items()
        for higher, lower in itertools.combinations(groups, 2)
        for better, worse in itertools.product(higher, lower)
    }
    reversed_ = [one for one in above if (one[0], one[2], one[1]) in above]
    print(f"{len(above)} orders of a pair, over {len(ratings)} seeds. Reversed: {reversed_ or 'none'}")


def copies(seeds: int = 3) -> None:
    """An exact copy would meet the same luck to the last digit, so this one is turned and moved."""
    twins = {
        "pyramid": house(pyramid={"levels": 2}),
        "turned": house(pyramid={"levels": 2, "turn_deg": 37, "at_mm": [80, -50]}),
    }
    for rating in rated_with(twins, seeds):
        apart = [key for key, groups in rating.ranking.items() if groups[1:]]
        print(f"seed {rating.seed}: ranked apart in {apart or 'no test'}")


if __name__ == "__main__":
    studies: dict[str, Any] = {"speed": speed, "ranges": ranges, "copies": copies}
    if not sys.argv[1:] or sys.argv[1] not in studies:
        sys.exit(__doc__)
    studies[sys.argv[1]](*map(int, sys.argv[2:]))
