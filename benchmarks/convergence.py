"""Does a castle's mean collapse acceleration depend on anything but the castle?

    python benchmarks/convergence.py [paper] [solver] [engines] [fast] [--seeds N] [--slow-seeds N]

paper    three castles at 2 and 4 Hz, with a quarter of the step, and with all of the cards' shapes

The others are of rigid cards:
solver   tower.yaml at other masses, sizes, contact stiffnesses and steps
engines  five castles at 1 and 2 Hz, on both engines
fast     towers that rock for long before they fall, with a shorter step and with PyBullet's settings changed

Each row is compared with the first of its group, with a 95% interval by the bootstrap: by the greatest
acceleration before the collapse, and by its time. The first rises in stairs, one for each swing of the table.
"""

import math
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import partial
from unittest.mock import patch

import click
import numpy as np
from bending import cards
from scipy.stats import bootstrap, sem

import castle_sim
from castle_sim.cards.stock import default_settings
from castle_sim.physics.solver import tuning
from castle_sim.scenario.materials import hand_data
from castle_sim.simulation.solvers import load_solvers

CASTLES = {
    "tower.yaml": {"storeys": 4},
    "roofed 6": {"storeys": 6, "cap": "roof"},
    "nanatsu": {"storeys": 6},
    "parallel 3": {"storeys": 3, "cap": "roof", "layout": "parallel"},
    "parallel 5": {"storeys": 5, "cap": "roof", "layout": "parallel"},
}
PAPER_CASTLES = {
    "tower.yaml": {"storeys": 4},
    "roofed 3": {"storeys": 3, "cap": "roof"},
    "parallel 4": {"storeys": 4, "cap": "roof", "layout": "parallel"},
}


def collapse(keys, stiffening, bullet_settings, full_basis, seed):
    frequency = tuning.CONTACT_FREQUENCY * math.sqrt(stiffening)
    with ExitStack() as changes:
        changes.enter_context(patch.object(tuning, "CONTACT_FREQUENCY", frequency))
        changes.enter_context(cards(full_basis=full_basis))
        if bullet_settings:
            changes.enter_context(patch.dict("castle_sim.physics.bullet.SOLVER", bullet_settings))
        scenario = castle_sim.load(
            "tower.yaml", {"bending": False, "shake.direction_deg": 90, **keys, "seed": seed}
        )
        fall = castle_sim.shake(scenario, until_verdict=True).collapse
        return fall.peak_g, fall.time_s


def resized(factor):
    """Every length times the factor, and every time but the step times its root."""
    lengths = {f"stock.{key}": value for key, value in default_settings().items() if key.endswith("_mm")}
    hand = hand_data("steady")
    return {
        **{key: (factor * np.array(value)).tolist() for key, value in lengths.items()},
        "hand": hand | {"shift_mm": factor * hand["shift_mm"]},
        "shake.frequency_hz": 2 / math.sqrt(factor),
        "shake.rate_g_per_s": 0.1 / math.sqrt(factor),
    }


def change(base, other, axis=-1):
    return np.mean(other, axis=axis) / np.mean(base, axis=axis) - 1


def compared(base, other):
    rng = np.random.default_rng(0)
    low, high = bootstrap((base, other), change, method="percentile", rng=rng).confidence_interval
    return f"{change(base, other):+.1%} ({low:+.1%} to {high:+.1%})"


class Study:
    def __init__(self, pool, seeds, slow_seeds):
        self.pool, self.seeds, self.slow_seeds = pool, seeds, slow_seeds

    def row(self, name, keys, base=None, stiffening=1, bullet_settings=None, full_basis=False):
        seeds = range(self.slow_seeds if full_basis or keys.get("engine") == "bullet" else self.seeds)
        trial = partial(collapse, keys, stiffening, bullet_settings, full_basis)
        found = np.array(list(self.pool.map(trial, seeds)))
        peaks = found[:, 0]
        line = f"{name:44} {len(found):4} seeds  {peaks.mean():.4f} ± {sem(peaks):.4f} g"
        if base is not None:
            line += f"  {compared(base[:, 0], peaks)}, in time {compared(base[:, 1], found[:, 1])}"
        print(line, flush=True)
        return found

    def paper(self):
        for name, castle in PAPER_CASTLES.items():
            for hertz in (2, 4):
                keys = {"bending": True, "castle": castle, "shake.frequency_hz": hertz}
                base = self.row(f"{name} at {hertz} Hz", keys)
                self.row("  a quarter of the step", keys | {"step_ms": 0.25}, base)
                self.row("  all shapes", keys, base, full_basis=True)

    def solver(self):
        base = self.row("tower.yaml", {})
        for grammage in (100, 1000):
            self.row(f"  {grammage} g/m²", {"stock.grammage_gsm": grammage}, base)
        for factor in (0.5, 2, 4):
            self.row(f"  {factor} times the size", resized(factor), base)
        for stiffening in (3, 0.1):
            self.row(f"  contacts {stiffening} times as stiff", {}, base, stiffening)
        for step in (0.5, 0.25):
            self.row(f"  a step of {step} ms", {"step_ms": step}, base)

    def engines(self):
        for name, castle in CASTLES.items():
            for hertz in (1, 2):
                keys = {"castle": castle, "shake.frequency_hz": hertz}
                base = self.row(f"{name} at {hertz} Hz", keys)
                self.row("  on PyBullet", keys | {"engine": "bullet"}, base)

    def fast(self):
        keys = {"castle": {"storeys": 3, "cap": "roof"}, "shake.frequency_hz": 4, "shake.rate_g_per_s": 0.15}
        base, bullet = self.row("roofed 3 at 4 Hz", keys), keys | {"engine": "bullet"}
        self.row("  contacts 3 times as stiff", keys, base, 3)
        self.row("  a step of 0.25 ms", keys | {"step_ms": 0.25}, base)
        self.row("  on PyBullet", bullet, base)
        self.row("  on PyBullet, contactERP 0.1", bullet, base, bullet_settings={"contactERP": 0.1})
        for name in ("parallel 3", "parallel 5"):
            self.row(f"{name} at 2 Hz, a step of 0.25 ms", {"castle": CASTLES[name], "step_ms": 0.25})


@click.command(help=__doc__)
@click.argument("studies", nargs=-1, type=click.Choice(["paper", "solver", "engines", "fast"]))
@click.option("--seeds", default=100)
@click.option("--slow-seeds", default=24, help="For PyBullet, and for all shapes.")
@click.option("--workers", type=int)
def main(studies, seeds, slow_seeds, workers):
    load_solvers(bending=True, rigid_too=True)
    with ProcessPoolExecutor(workers) as pool:
        for name in studies or ("paper", "solver", "engines", "fast"):
            getattr(Study(pool, seeds, slow_seeds), name)()


if __name__ == "__main__":
    main()
