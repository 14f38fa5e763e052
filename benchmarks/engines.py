"""The card solver beside PyBullet and MuJoCo: CPU seconds for each simulated second, and their ratios.

    python benchmarks/engines.py [--record elcentro-180.AT2] [--engine NAME]... [--scene NAME]...

Each engine builds the castle itself, and runs the same loop and collapse detector. Only the event is timed.
"""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from unittest.mock import patch

import click
import numpy as np
from rich.console import Console
from rich.table import Table

import castle_sim
from castle_sim.building.builder import Builder
from castle_sim.motion.signals import Still
from castle_sim.physics.engines import make_world, prepare
from castle_sim.simulation.loop import Run, Script
from castle_sim.simulation.pull import Pull
from castle_sim.simulation.stage import Stage, Stream

PEERS = ("bullet", "mujoco")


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


def world_of(engine, stock):
    if engine == "mujoco":
        from mujoco_world import MujocoWorld

        return MujocoWorld(stock.friction, stock.table_friction)
    if engine == "bending":
        return make_world("native", stock.friction, stock.table_friction, bending=True)
    return make_world(engine, stock.friction, stock.table_friction)


# PyBullet is timed at its quickest, without the shorter steps that keep its cards from crossing.
@patch("castle_sim.physics.bullet.MAX_PARTS", 1)
def measure(scene, engine):
    """CPU seconds for each simulated second, and the run."""
    scenario = castle_sim.load(scene.scenario)
    stock = scenario.to_stock()
    builder = Builder(stock, world_of(engine, stock), scenario.to_hand(), Stream.HAND.of(scenario.seed))
    builder.place(scenario.to_plan())
    # Peers never quite stop trembling, and waiting for them is not what is measured.
    fallen = builder.settle(0.3)
    # A peer that drops a card while building is timed on what it has built, and the table says so.
    notes = (f"dropped {fallen.sum()} in building",) * bool(fallen.any())
    stage = Stage(builder.world, builder.castle(), np.zeros_like(fallen), engine, notes=notes)
    run = Run(stage, scene.script(scenario, stage), until_verdict=scene.until_verdict)
    started = time.process_time()
    while not run.is_done and run.time < scene.seconds - 1e-9:
        run.advance()
    return (time.process_time() - started) / run.time, run


def outcome(run):
    return ", ".join([run.verdict, f"{run.time:.1f} s", *run.stage.notes])


@click.command(help=__doc__)
@click.option("--record", type=click.Path(exists=True))
@click.option("--engine", "peers", multiple=True, type=click.Choice(["native", *PEERS]), default=PEERS)
@click.option("--scene", "names", multiple=True, type=click.Choice(list(scenes(None))))
def main(record, peers, names):
    prepare()
    peers = [peer for peer in peers if peer != "native"]
    table = Table("Scene", "Cards", "native", *peers, box=None)
    ratios = {peer: [] for peer in peers}
    for name, scene in scenes(record).items():
        if names and name not in names:
            continue
        native, run = min((measure(scene, "native") for _ in range(3)), key=lambda measured: measured[0])
        row = [name, str(len(run.poses)), f"{native:.4f} ({outcome(run)})"]
        for peer in peers:
            cost, run = measure(scene, peer)
            ratios[peer].append(cost / native)
            row.append(f"{cost:.2f} = {cost / native:.0f}× ({outcome(run)})")
        table.add_row(*row)
        click.echo("  ".join(row), err=True)
    means = [f"{statistics.geometric_mean(found):.0f}×" if found else "" for found in ratios.values()]
    table.add_row("geometric mean", "", "", *means)
    Console(width=140).print(table)


if __name__ == "__main__":
    main()
