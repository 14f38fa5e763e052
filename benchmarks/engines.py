"""The card solver beside PyBullet and MuJoCo: CPU seconds for each simulated second, and their ratios.

    python benchmarks/engines.py [--record elcentro-180.AT2] [--runs N] [--engine NAME]... [--scene NAME]...

Each engine builds the castle itself, and runs the same loop and collapse detector, on one thread. Only the
event is timed. The card solver pays for the whole loop, and a peer only for the calls to its own step: "glue"
is the share of its loop that it is let off. The peers' settings are in peers/chosen.py.
"""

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
from castle_sim.simulation.pull import Pull
from castle_sim.simulation.solvers import load_solvers
from castle_sim.simulation.stage import Stage, Stream

AT_REST, BENDING = "rest-9", "bending"


def shaking(scenario, _stage):
    return Script("shake", scenario.shake_motion(Stream.MOTION.of(scenario.seed)))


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
        "kitzune": Scene({"castle": {"preset": "kitzune"}}, 1.0, lambda _, stage: Pull(stage, 48)),
    }


# The peers' cards stay rigid, so this row is in no mean.
BENDING_SCENE = Scene({"castle": {"preset": "siote"}}, 6.0, until_verdict=True)


class Timing(NamedTuple):
    cost: float  # CPU seconds for each simulated second.
    run: Run
    glue: float  # The share of a peer's loop that is our Python, and is not in its cost.


def world_of(engine, stock):
    """`engine` is native, bending, the name of a peer, or a peer's settings."""
    if engine in ("native", BENDING):
        return make_world("native", stock.friction, stock.table_friction, bending=engine == BENDING)
    return CHOSEN.get(engine, engine).world(stock.friction, stock.table_friction)


def measure(scene, engine):
    scenario = castle_sim.load(scene.scenario)
    stock = scenario.to_stock()
    builder = Builder(stock, world_of(engine, stock), scenario.to_hand(), Stream.HAND.of(scenario.seed))
    builder.place(scenario.to_plan())
    # Peers never quite stop trembling, and waiting for them is not what is measured.
    fallen = builder.settle(0.3)
    # A peer that drops a card while building is timed on what it has built, and the table says so.
    notes = (f"dropped {fallen.sum()} in building",) * bool(fallen.any())
    stage = Stage(builder.world, builder.castle(), np.zeros_like(fallen), notes=notes)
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


def mean(ratios, without=None):
    kept = [ratio for name, ratio in ratios.items() if name != without]
    return f"{statistics.geometric_mean(kept):.1f}× over {len(kept)} scenes" if kept else ""


@click.command(help=__doc__)
@click.option("--record", type=click.Path(exists=True))
@click.option("--runs", type=click.IntRange(1), default=3, help="Of every engine. The quickest counts.")
@click.option("--engine", "peers", multiple=True, type=click.Choice(["native", *CHOSEN]), default=[*CHOSEN])
@click.option("--scene", "names", multiple=True, type=click.Choice([*scenes(None), BENDING]))
def main(record, runs, peers, names):
    os.environ["CASTLE_SIM_THREADS"] = "1"
    rows = scenes(record) | {BENDING: BENDING_SCENE}
    rows = {name: scene for name, scene in rows.items() if name in names or not names}
    load_solvers(BENDING in rows, partial(click.echo, err=True))
    ratios, left_out = {peer: {} for peer in peers if peer != "native"}, []
    table = Table("Scene", "Cards", "native", *ratios, box=None)
    for name, scene in rows.items():
        ours, *theirs = best_of(runs, scene, [BENDING if name == BENDING else "native", *ratios])
        row = [name, str(len(ours.run.poses)), f"{ours.cost:.4f} ({outcome(ours.run)})"]
        for peer, (cost, run, glue) in zip(ratios, theirs, strict=True):
            row.append(f"{cost:.3f} = {cost / ours.cost:.3g}× ({outcome(run)}; glue {glue:.0%})")
            if name == BENDING:
                left_out.append(f"{name} is left out of {peer}'s means: its cards are rigid.")
            elif verdict(run) != verdict(ours.run):
                left_out.append(f"{name} is left out of {peer}'s means: it reaches another verdict.")
            else:
                ratios[peer][name] = cost / ours.cost
        table.add_row(*row)
        click.echo("  ".join(row), err=True)
    table.add_row("geometric mean", "", "", *map(mean, ratios.values()))
    table.add_row(f"without {AT_REST}", "", "", *(mean(found, without=AT_REST) for found in ratios.values()))
    Console(width=180).print(table, *left_out, sep="\n")


if __name__ == "__main__":
    main()
