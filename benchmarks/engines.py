"""The card solver beside PyBullet, MuJoCo and Rapier: CPU seconds for each simulated second, and ratios.

    python benchmarks/engines.py [--record elcentro-180.AT2] [--runs N] [--engine NAME]... [--scene NAME]...

Our column is the default cards, which bend and feel the air. The peers have no air.
 Every other column is of rigid cards, ours among them, and its
ratio is how many times as fast the default is. The means are over the five moving scenes, whatever verdict
each engine reaches. With --rigid, our rigid cards take the default's place.

Each engine builds the castle itself, and runs the same loop and collapse detector, on one thread. Only the
event is timed. The card solver pays for the whole loop, and a peer only for the calls to its own step: "glue"
is the share of its loop that it is let off. The peers' settings are in peers/chosen.py.
"""

import math
import os
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import click
import numpy as np
from peers.chosen import CHOSEN
from rich.console import Console
from rich.table import Table

import castle_sim
from castle_sim.building.builder import Builder
from castle_sim.cards.crossing import crossings
from castle_sim.motion.signals import Still
from castle_sim.physics.engines import make_world
from castle_sim.simulation.loop import Run, Script
from castle_sim.simulation.pull import PullScript
from castle_sim.simulation.solvers import load_solvers
from castle_sim.simulation.stage import Stage, Stream

BENDING, RIGID = "bending", "rigid"  # The card solver's two kinds of card.
IN_NO_MEAN = "rest-9", "siote"


def shaking(scenario, _stage):
    return Script("shake", scenario.shake_motion(Stream.MOTION.of(scenario.seed), math.pi / 2))


@dataclass(frozen=True)
class Scene:
    scenario: dict
    seconds: float  # Timed at most.
    script: Callable = field(default=shaking)
    until_verdict: bool = False


def scenes(record):
    """Without the record, a synthetic quake of the same peak stands in for El Centro."""
    quake = {"record": [record], "peak_g": 0.2} if record else {"motion": "quake", "peak_g": 0.2}
    toppling = {"motion": "sine", "frequency_hz": 1, "peak_g": 1.0}
    return {
        "rest-9": Scene({"castle": {"storeys": 9}}, 2.0, lambda *_: Script("stand", Still(2.0))),
        "quake-4": Scene({"castle": {"storeys": 4, "cap": "roof"}, "shake": quake}, 6.0, until_verdict=True),
        "quake-7": Scene({"castle": {"storeys": 7, "cap": "roof"}, "shake": quake}, 6.0, until_verdict=True),
        "kentikussi": Scene({"castle": {"preset": "kentikussi"}}, 6.0, until_verdict=True),
        "box-collapse": Scene({"castle": {"preset": "keudzyou"}, "shake": toppling}, 1.2),
        "kitzune": Scene({"castle": {"preset": "kitzune"}}, 1.0, lambda _, stage: PullScript(stage, 48)),
    }


EXTRA = {"siote": Scene({"castle": {"preset": "siote"}}, 6.0, until_verdict=True)}


class Timing(NamedTuple):
    cost: float  # CPU seconds for each simulated second.
    run: Run
    glue: float  # The share of a peer's loop that is our Python, and is not in its cost.


def world_of(engine, stock):
    """`engine` is bending, rigid, the name of a peer, or a peer's settings."""
    if engine in (BENDING, RIGID):
        return make_world("native", stock.friction, stock.table_friction, bending=engine == BENDING)
    return CHOSEN.get(engine, engine).world(stock.friction, stock.table_friction)


def measure(scene, engine):
    scenario = castle_sim.load(scene.scenario | {"bending": engine == BENDING})
    stock = scenario.to_stock()
    builder = Builder(stock, world_of(engine, stock), scenario.to_hand(), Stream.HAND.of(scenario.seed))
    builder.place(scenario.to_plan())
    # Peers never quite stop trembling, and waiting for them is not what is measured.
    fallen = builder.settle(0.3)
    # A peer that drops a card while building is timed on what it has built, and the table says so.
    notes = (f"dropped {fallen.sum()} in building",) * bool(fallen.any())
    stage = Stage(builder.world, builder.castle(), np.zeros_like(fallen), notes=notes)
    if engine in (BENDING, RIGID):
        stage.world.air = scenario.to_air()
    run = Run(stage, scene.script(scenario, stage), until_verdict=scene.until_verdict)
    stopwatch = getattr(stage.world, "stopwatch", None)
    if stopwatch:
        stopwatch.seconds = 0.0
    started = time.process_time()
    while not run.is_done and run.time < scene.seconds - 1e-9:
        run.advance()
    whole = time.process_time() - started
    own = stopwatch.seconds if stopwatch else whole
    return Timing(own / (run.time or run.frame_s), run, 1 - own / whole)


def verdict(run):
    """A castle that lost cards in building is another castle, whatever it does next."""
    return ", ".join([run.verdict, *run.stage.notes])


def outcome(run):
    crossed = [
        pair for pair in crossings(run.stage.castle.shapes, run.poses) if not run.out_of_play & {*pair}
    ]
    return f"{verdict(run)}, {run.time:.1f} s" + f", {len(crossed)} crossed" * bool(crossed)


def best_of(runs, scene, engines):
    """The engines take turns, so that a busy spell of the machine falls on all of them."""
    rounds = [[measure(scene, engine) for engine in engines] for _ in range(runs)]
    return [min(timings, key=lambda timing: timing.cost) for timings in zip(*rounds, strict=True)]


def compared(theirs, ours):
    glue = f"; glue {theirs.glue:.0%}" * bool(theirs.glue)
    differs = "; another verdict" * (verdict(theirs.run) != verdict(ours.run))
    return f"{theirs.cost:.4f} = {theirs.cost / ours.cost:.3g}× ({outcome(theirs.run)}{glue}{differs})"


def mean(ratios):
    return f"{statistics.geometric_mean(ratios.values()):.3g}× over {len(ratios)} scenes" if ratios else ""


def worst(ratios):
    return f"{min(ratios.values()):.3g}× in {min(ratios, key=ratios.get)}" if ratios else ""


@click.command(help=__doc__)
@click.option("--record", type=click.Path(exists=True))
@click.option("--runs", type=click.IntRange(1), default=3, help="Of every engine. The quickest counts.")
@click.option("--engine", "others", multiple=True, type=click.Choice([BENDING, RIGID, *CHOSEN]))
@click.option("--scene", "names", multiple=True, type=click.Choice([*scenes(None), *EXTRA]))
@click.option("--rigid", is_flag=True, help="Compare with our rigid cards, and run none that bend.")
def main(record, runs, others, names, rigid):
    os.environ["CASTLE_SIM_THREADS"] = "1"
    own = RIGID if rigid else BENDING
    rows = {name: scene for name, scene in (scenes(record) | EXTRA).items() if name in names or not names}
    load_solvers(own == BENDING, partial(click.echo, err=True), rigid_too=True)
    ratios = {other: {} for other in others or (RIGID, *CHOSEN) if other not in (own, BENDING)}
    table = Table("Scene", "Cards", own, *ratios, box=None)
    for name, scene in rows.items():
        ours, *theirs = best_of(runs, scene, [own, *ratios])
        label = name + " (in no mean)" * (name in IN_NO_MEAN)
        row = [label, str(len(ours.run.poses)), f"{ours.cost:.4f} ({outcome(ours.run)})"]
        for found, timing in zip(ratios.values(), theirs, strict=True):
            row.append(compared(timing, ours))
            if name not in IN_NO_MEAN:
                found[name] = timing.cost / ours.cost
        table.add_row(*row)
        click.echo("  ".join(row), err=True)
    table.add_row("geometric mean", "", "", *map(mean, ratios.values()))
    table.add_row("worst scene", "", "", *map(worst, ratios.values()))
    Console(width=240).print(table)


if __name__ == "__main__":
    main()
