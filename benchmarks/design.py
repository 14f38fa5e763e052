"""How much `design` gains over the best plain tower, in a given processor time.

python benchmarks/design.py strongest    # Namatsu's kit and 3 levels, in 6.5 CPU-minutes
python benchmarks/design.py tallest      # Yakata's kit and 0.05 g, in 4 CPU-minutes

With --out, a second run goes on from the first. The strongest castle is also put through ordinary shakes,
which share no code with the search's own measurements.
"""

import argparse
import sys
from statistics import fmean

import castle_sim
from castle_sim.design import wording
from castle_sim.design.findings import Findings
from castle_sim.design.search import SearchProgress
from castle_sim.games.designing import design_castle

CASES = {"strongest": ("namatsu", 6.5), "tallest": ("yakata", 4.0)}
DIRECTIONS = range(0, 360, 45)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("goal", choices=CASES)
    parser.add_argument("--cpu-minutes", type=float)
    parser.add_argument("--evaluations", type=int)
    parser.add_argument("--trials", type=int)
    parser.add_argument("--checks", type=int, default=1)
    parser.add_argument("--shakes", type=int, default=5, help="seeds for the ordinary shakes")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--out")
    given = parser.parse_args()
    kit, cpu_minutes = CASES[given.goal]
    found = design_castle(
        kit,
        given.goal,
        cpu_minutes=given.cpu_minutes or cpu_minutes,
        evaluations=given.evaluations,
        trials=given.trials,
        checks=given.checks,
        overrides={"seed": given.seed},
        jobs=given.jobs,
        out=given.out,
        progress=log,
        on_note=lambda note: print(note, file=sys.stderr),
    )
    print(
        wording.verdict(found), wording.effort(found), *wording.checks(found), *wording.notes(found), sep="\n"
    )
    for name, castle in (("best", found.best), ("plain", found.baseline)):
        if castle is not None:
            print(f"{name}: {wording.tower_keys(castle) if castle.is_plain else wording.size(castle)}")
            if castle.fresh:
                print("   ", castle.fresh.to_dict(found.goal))
    if given.goal == "strongest" and given.shakes:
        shake_as_usual(found, range(given.seed + 100, given.seed + 100 + given.shakes), given.jobs)


def log(progress: SearchProgress) -> None:
    best = progress.best and f"{progress.best.in_search:.3f} g, {progress.best.height_mm:.0f} mm"
    print(f"{progress.share:4.0%} {progress.doing}, {progress.evaluated} evaluated: {best}", file=sys.stderr)


def shake_as_usual(found: Findings, seeds: range, jobs: int | None) -> None:
    """The mean first fall and the mean collapse, each in its weakest direction."""
    assert found.baseline is not None
    for name, castle in (("best", found.best), ("plain", found.baseline)):
        turned = {str(way): castle.scenario.changed({"shake.direction_deg": way}) for way in DIRECTIONS}
        runs = castle_sim.evaluate(turned, seeds, until_verdict=True, jobs=jobs).by_scenario.values()
        for moment in ("first_fall", "collapse"):
            means = [fmean(getattr(run, moment).peak_g for run in each.values()) for each in runs]
            print(f"{name}, {moment}: {min(means):.3f} g, of", ", ".join(f"{mean:.3f}" for mean in means))


if __name__ == "__main__":
    main()
