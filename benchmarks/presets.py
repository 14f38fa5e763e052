"""Whether every preset stands, and how much a shaky hand weakens a tall castle.

    python benchmarks/presets.py [--only seeds|bullet|hands] [--seeds 20]

Exits with 1 if a target is missed.
"""

import statistics
import sys
from typing import get_args

import click
from rich.console import Console
from rich.table import Table
from scipy.stats import mannwhitneyu

import castle_sim
from castle_sim.scenario.castle import Preset

PRESETS = get_args(Preset)
TALL = ("nanatsu", "issyo", "kentikussi")
SHARE_STANDING = 19 / 20
SIGNIFICANT = 0.05


def scenario(name, **keys):
    return castle_sim.load({"castle": {"preset": name}, **keys})


def standing(out, seeds):
    table = Table("Preset", "Cards", "Stood", "Most drift (mm)", title="10 s, card solver, steady hand")
    met = True
    for name in PRESETS:
        results = [
            castle_sim.stand(scenario(name, seed=seed), 10, until_verdict=True) for seed in range(seeds)
        ]
        drifts = [result.max_drift_mm for result in results if result.verdict == "stands"]
        met &= len(drifts) >= SHARE_STANDING * seeds
        table.add_row(
            name, str(results[0].cards), f"{len(drifts)} of {seeds}", f"{max(drifts, default=0):.3f}"
        )
    out.print(table)
    return met


def on_bullet(out, _seeds):
    table, met = Table("Preset", "Verdict", "Drift (mm)", title="2 s, PyBullet's rigid cards, seed 0"), True
    for name in PRESETS:
        result = castle_sim.stand(scenario(name, engine="bullet"), 2, until_verdict=True)
        met &= result.verdict == "stands"
        table.add_row(name, result.verdict, f"{result.max_drift_mm:.3f}")
    out.print(table)
    return met


def tilt_at_first_fall(name, hand, seed):
    """In g, under a slowly growing acceleration along y. None if it could not be built."""
    result = castle_sim.shake(
        scenario(name, hand=hand, seed=seed, shake={"motion": "tilt"}), until_verdict=True
    )
    return None if result.verdict == "unbuildable" else result.first_fall.peak_g


def hands(out, seeds):
    columns = "Preset", "Built, steady", "Built, shaky", "Steady (g)", "Shaky (g)", "Change", "p"
    table, met = (
        Table(*columns, title="Mean tilt at the first fall, of the castles that could be built"),
        True,
    )
    for name in TALL:
        steady, shaky = (
            [g for seed in range(seeds) if (g := tilt_at_first_fall(name, hand, seed)) is not None]
            for hand in ("steady", "shaky")
        )
        chance = mannwhitneyu(shaky, steady, alternative="less").pvalue
        met &= chance < SIGNIFICANT
        good, poor = statistics.mean(steady), statistics.mean(shaky)
        built = (f"{len(found)} of {seeds}" for found in (steady, shaky))
        table.add_row(name, *built, f"{good:.3f}", f"{poor:.3f}", f"{poor / good - 1:+.0%}", f"{chance:.1g}")
    out.print(table)
    return met


STUDIES = {"seeds": standing, "bullet": on_bullet, "hands": hands}


@click.command(help=__doc__)
@click.option("--only", type=click.Choice(list(STUDIES)))
@click.option("--seeds", type=click.IntRange(5), default=20)
def main(only, seeds):
    met = [study(Console(), seeds) for name, study in STUDIES.items() if only in (None, name)]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
