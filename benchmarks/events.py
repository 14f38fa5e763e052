"""Seeded pulls from the Kitzune heap, and how survival of a carry falls with height and with haste.

python benchmarks/events.py [--only pulls|carries] [--seeds N]
"""

from collections import Counter

import click
import numpy as np

import castle_sim
from castle_sim.cards.crossing import crossings
from castle_sim.motion.carry import STYLES
from castle_sim.simulation.events import run_script
from castle_sim.simulation.pull import PullScript
from castle_sim.simulation.solvers import load_solvers
from castle_sim.simulation.stage import set_up


def pulls(seeds):
    seeds, outcomes, crossed = 2 * seeds, Counter(), 0
    for seed in range(seeds):
        stage = set_up(castle_sim.load("kitzune", {"seed": seed}))
        result = run_script(stage, PullScript(stage, int(np.random.default_rng(seed).integers(90))))
        if not result.simulated_s:
            outcomes[result.verdict] += 1
            continue
        outcomes["toppled a Karigoya" if result.toppled else "came free" if result.freed else "stuck"] += 1
        in_play = np.delete(np.arange(result.cards), [result.card] if result.freed else [])
        if pairs := crossings([stage.castle.shapes[card] for card in in_play], stage.world.poses()[in_play]):
            crossed += len(pairs)
            print(f"Seed {seed} ends with cards that cross.", flush=True)
    print(f"{seeds} pulls: " + ", ".join(f"{count} {name}" for name, count in outcomes.most_common()))
    print(f"{crossed} cards crossed\n")


def carries(seeds):
    heights = (1, 2, 3, 4, 6, 8)
    print(
        f"Roofed towers that survive a carry, of {seeds}\n{'storeys':8}" + "".join(f"{n:4}" for n in heights)
    )
    for style in STYLES:
        row = f"{style:8}"
        for storeys in heights:
            scenario = {"castle": {"storeys": storeys, "cap": "roof"}, "carry": {"style": style}}
            results = (
                castle_sim.carry(scenario | {"seed": seed}, until_verdict=True) for seed in range(seeds)
            )
            row += f"{sum(result.verdict in ('stands', 'damaged') for result in results):4}"
        print(row, flush=True)


@click.command(help=__doc__)
@click.option("--only", type=click.Choice(["pulls", "carries"]))
@click.option("--seeds", default=20, help="For each carry. There are twice as many pulls.")
def main(only, seeds):
    load_solvers(bending=True)
    for study in (pulls, carries):
        if only in (None, study.__name__):
            study(seeds)


if __name__ == "__main__":
    main()
