"""Does Siote's median collapse acceleration depend on the time step, or on the engine?

    python benchmarks/convergence.py [--seeds N] [--bullet-seeds N]

The peak so far of a rising sine moves in steps of 0.025 g, so the shake's smooth envelope at the moment
of collapse is given too. Intervals are 95%, by the bootstrap.
"""

from concurrent.futures import ProcessPoolExecutor

import click
import numpy as np
from scipy.stats import bootstrap

import castle_sim
from castle_sim.physics.engines import prepare

RATE = 0.1  # g/s


def collapse(scenario):
    fall = castle_sim.shake(scenario, until_verdict=True).collapse
    return fall.peak_g, RATE * fall.time_s


def trials(pool, seeds, **keys):
    base = {"castle": {"preset": "siote"}, "shake": {"rate_g_per_s": RATE}, **keys}
    return np.array(list(pool.map(collapse, [base | {"seed": seed} for seed in range(seeds)])))


def change(base, other, axis=-1):
    return np.median(other, axis=axis) / np.median(base, axis=axis) - 1


def report(name, found, base):
    peak, envelope = np.median(found, axis=0)
    line = f"{name:16} {len(found):4} seeds  peak {peak:.3f} g  envelope {envelope:.3f} g"
    if found is not base:
        pair, rng = (base[:, 1], found[:, 1]), np.random.default_rng(0)
        low, high = bootstrap(pair, change, method="percentile", rng=rng).confidence_interval
        line += f"  change: peak {change(base[:, 0], found[:, 0]):+.1%},"
        line += f" envelope {change(*pair):+.1%} ({low:+.1%} to {high:+.1%})"
    print(line, flush=True)


@click.command(help=__doc__)
@click.option("--seeds", default=300)
@click.option("--bullet-seeds", default=60)
def main(seeds, bullet_seeds):
    prepare()
    with ProcessPoolExecutor() as pool:
        base = trials(pool, seeds)
        report("native, 1 ms", base, base)
        report("native, 0.5 ms", trials(pool, seeds, step_ms=0.5), base)
        if bullet_seeds:
            report("bullet, 0.25 ms", trials(pool, bullet_seeds, engine="bullet"), base)


if __name__ == "__main__":
    main()
