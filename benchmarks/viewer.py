"""The viewer against the clock: Nanatsu shaken down in real time, and draw calls for the whole box.

    python benchmarks/viewer.py [--size 1280 800] [--seconds 5]

It runs the window's own loop, panels included, on a hidden surface. Exits with 1 if a target is missed.
"""

import os
import sys
import time
from dataclasses import replace

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import click
import numpy as np
from rich.console import Console
from rich.table import Table

import castle_sim
from castle_sim.viewer.app import make_viewer
from castle_sim.viewer.display import gl_config, offscreen_context

REAL_TIME = 0.95  # Of the clock's speed.
ANSWERS_WITHIN = 0.25  # s between pictures, at worst.
# A name, a scenario, the shaking in g or None for the scenario's own, and whether it must keep real time.
SHAKES = (
    ("Nanatsu, shaken down", {"castle": {"preset": "nanatsu"}}, 0.3, True),
    ("Nanatsu, its own shake", {"castle": {"preset": "nanatsu"}}, None, True),
    ("Kentikussi, rocking", {"castle": {"preset": "kentikussi"}}, 0.04, True),
    ("Kentikussi, shaken down", {"castle": {"preset": "kentikussi"}}, 0.5, False),
    ("Whole box, shaken down", {"castle": {"preset": "keudzyou"}}, 0.5, False),
    ("Kentikussi, steps of 0.1 ms", {"castle": {"preset": "kentikussi"}, "step_ms": 0.1}, 0.5, False),
    ("Kentikussi, rigid, rocking", {"castle": {"preset": "kentikussi"}, "bending": False}, 0.08, True),
)


def opened(scenario, size):
    viewer = make_viewer(castle_sim.load(scenario))
    viewer.resize(size)
    study = viewer.mode.study
    while study.stage is None and study.is_busy:
        time.sleep(0.05)
    study.cancel()  # Its tilts would compete for the processor.
    study.wait()
    viewer.tick(0.0)
    return viewer


def shake(viewer, painter, window, g, seconds):
    """Simulated seconds to the real second, the time between pictures, and the cores kept busy."""
    painter.paint(viewer.picture())
    if g is None:
        viewer.key("n")
        while viewer.mode.trial is None:  # It looks for the weakest direction first.
            time.sleep(0.05)
            viewer.tick(0.0)
    else:
        viewer.mode.strength_g = g
        viewer.key("s")
    stamps, cpu = [time.perf_counter()] * 2, time.process_time()
    while stamps[-1] - stamps[0] < seconds and not (len(stamps) > 2 and viewer.mode.trial.is_at_rest):
        viewer.tick(stamps[-1] - stamps[-2])
        with viewer.drawing() as picture:
            painter.paint(picture)
            window.flip()
        stamps.append(time.perf_counter())
    cores = (time.process_time() - cpu) / (stamps[-1] - stamps[0])
    return viewer.mode.trial.run.time / (stamps[-2] - stamps[0]), np.diff(stamps[1:]), cores


def draw_calls(renderer, scene, camera, count):
    """For a scene cut down to some cards, with every kind among them."""
    from castle_sim.viewer.drawing.objects import Mesh

    cards = scene.solid.cards
    kept = list(dict.fromkeys([*{card.kind: card.id for card in cards}.values(), *range(len(cards))]))[:count]
    solid = replace(
        scene.solid, cards=[cards[card] for card in kept], poses=scene.solid.poses[kept], tints=None
    )
    before = Mesh.draw_calls
    renderer.draw(replace(scene, solid=solid), camera, camera.size)
    return Mesh.draw_calls - before


@click.command(help=__doc__)
@click.option("--size", nargs=2, default=(1280, 800), help="The window's width and height.")
@click.option("--seconds", default=5.0, help="How long to shake each castle.")
def main(size, seconds):
    offscreen_context()
    import pyglet.window

    from castle_sim.viewer.drawing.renderer import Painter

    window = pyglet.window.Window(*size, visible=False, config=gl_config())
    painter, is_met = Painter(), True
    report = Table("Shaking", "× real time", "Pictures/s", "Longest wait, ms", "Cores", "Verdict", "Target")
    for name, scenario, g, must_keep_up in SHAKES:
        viewer = opened(scenario, size)
        speed, waits, cores = shake(viewer, painter, window, g, seconds)
        meets = waits.max() < ANSWERS_WITHIN and (speed > REAL_TIME or not must_keep_up)
        is_met &= meets
        figures = (f"{speed:.2f}", f"{1 / waits.mean():.0f}", f"{1000 * waits.max():.0f}", f"{cores:.1f}")
        report.add_row(name, *figures, viewer.mode.trial.run.verdict, "met" if meets else "MISSED")

    scene, camera, _ = opened({"castle": {"preset": "keudzyou"}}, size).picture()
    calls = {count: draw_calls(painter.renderer, scene, camera, count) for count in (4, 25, 75, 150)}
    is_met &= len(set(calls.values())) == 1
    console = Console()
    console.print(f"{pyglet.gl.gl_info.get_renderer()}, {size[0]}x{size[1]}", report, markup=False)
    console.print(
        "Draw calls for the scene: " + ", ".join(f"{n} for {cards} cards" for cards, n in calls.items())
    )
    sys.exit(0 if is_met else 1)


if __name__ == "__main__":
    main()
