"""Cards that bend: what they cost, what towers bear, how high they stand, and which presets do.

    python benchmarks/bending.py [cost] [box] [towers] [refined] [stiffness] [heights] [presets]

A tower here is roofed, and built by a perfect hand. Its limit is the steady acceleration borne along y.
"""

import resource
import statistics
from functools import partial
from pathlib import Path
from typing import get_args
from unittest.mock import patch

import click
from engines import Scene, measure, outcome
from matplotlib.figure import Figure

import castle_sim
from castle_sim.physics.flexible.world import FlexibleWorld
from castle_sim.scenario.castle import Preset
from castle_sim.simulation.solvers import load_solvers
from castle_sim.simulation.stage import set_up
from castle_sim.simulation.tilting import tilt_limits
from castle_sim.units import DEG

TILT_RATE = 0.005  # g/s
HEIGHTS = (3, 5, 7)
STOCKS = {"Rigid": None, "3 times the stiffness": 3, "The default stiffness": 1, "Half of it": 0.5}
PICTURE = Path(__file__).parents[1] / "docs" / "images" / "quarter-turn.png"
TOWERS = [(storeys, turned) for storeys in (4, 6, 9) for turned in (True, False)]
ROCKING = {"motion": "sine", "frequency_hz": 2, "peak_g": 0.05}
TOPPLING = {"motion": "sine", "frequency_hz": 1, "peak_g": 1.0}


def tower(storeys, turned, stiffness=10, **keys):
    castle = {"storeys": storeys, "cap": "roof", "quarter_turn": turned}
    stock = {"stiffness_mnm": stiffness}
    return castle_sim.load({"bending": True, "hand": "perfect", "castle": castle, "stock": stock, **keys})


def named(storeys, turned):
    return f"roofed {storeys}, {'turned' if turned else 'unturned'}:"


def limit(scenario):
    """As `check` finds it."""
    stage = set_up(scenario)
    guess = 0.04 * (4 / scenario.castle.storeys) ** 2 * (1 if scenario.castle.quarter_turn else 0.5)
    return 0.0 if stage.fallen.any() else tilt_limits(stage, 90 * DEG, guess)[0].collapse.g


def cost():
    """Siote, shaken until it has fallen and lies still, beside PyBullet's rigid cards."""
    ratios = []
    for seed in range(3):
        scene = Scene({"castle": {"preset": "siote"}, "seed": seed}, seconds=10)
        (bent, run, _), (rigid, peer, _) = measure(scene, "bending"), measure(scene, "bullet")
        ratios.append(bent / rigid)
        print(f"seed {seed}: {bent:.2f} ({outcome(run)}), PyBullet {rigid:.2f} ({outcome(peer)}) CPU s/s")
    print(f"bending takes {statistics.median(ratios):.2f} times as long")


def box():
    """The cost for each card, of Siote and of the whole box."""
    for name, shake, seconds in (("rocking", ROCKING, 1.0), ("collapsing", TOPPLING, 1.5)):
        costs = []
        for preset in ("siote", "keudzyou"):
            each, run, _ = measure(Scene({"castle": {"preset": preset}, "shake": shake}, seconds), "bending")
            costs.append(1000 * each / len(run.poses))
            print(f"{preset} {name}: {costs[-1]:.1f} CPU ms/s a card ({outcome(run)}; {run.result().notes})")
        print(f"ratio {costs[1] / costs[0]:.2f}")
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000:.0f} MB")


def towers():
    for storeys, turned in TOWERS:
        scenario = tower(storeys, turned, shake={"motion": "tilt", "rate_g_per_s": TILT_RATE})
        tilted = castle_sim.shake(scenario, until_verdict=True)
        fate = f"{tilted.collapse.peak_g:.4f} g" if tilted.verdict == "collapsed" else tilted.verdict
        print(named(storeys, turned), f"check {limit(scenario):.4f} g, slow tilt {fate}")


def refined():
    """With every card's degree raised by two, and with half the step."""
    finer = partial(FlexibleWorld, refinement=2)
    for storeys, turned in TOWERS[:5]:
        with patch("castle_sim.physics.flexible.world.FlexibleWorld", finer):
            print(named(storeys, turned), f"finer cards {limit(tower(storeys, turned)):.4f} g")
    for storeys, turned in TOWERS[:1]:
        print(named(storeys, turned), f"half the step {limit(tower(storeys, turned, step_ms=0.5)):.4f} g")


def stiffness():
    """Towers of several heights and stiffnesses beside rigid ones, drawn as the manual's picture."""
    figure = Figure(figsize=(10, 3.4), layout="constrained")
    panels = figure.subplots(1, len(STOCKS), sharey=True)
    for axes, (name, scale) in zip(panels, STOCKS.items(), strict=True):
        for turned, style in ((True, "o-"), (False, "s--")):
            keys = {"stiffness": [13 * scale, 6 * scale]} if scale else {"bending": False}
            limits = [limit(tower(storeys, turned, **keys)) for storeys in HEIGHTS]
            print(name, "turned" if turned else "unturned", [round(g, 4) for g in limits])
            axes.plot(
                HEIGHTS, limits, style, label="With the quarter turn" if turned else "Without", clip_on=False
            )
        axes.set(title=name, xlabel="Storeys", xticks=HEIGHTS)
        axes.grid(alpha=0.3)
    panels[0].set(ylabel="Steady acceleration borne (g)", ylim=(0, None))
    panels[0].legend(frameon=False, loc="lower left")
    figure.savefig(PICTURE, dpi=110)


def heights():
    """The tallest tower of the default stock that a steady hand makes stand for 3 s, by bisection."""
    for turned in (True, False):
        stands, falls = 4, 28 if turned else 12
        while falls - stands > 1:
            middle = (stands + falls) // 2
            result = castle_sim.stand(tower(middle, turned, [13, 6], hand="steady"), until_verdict=True)
            print(named(middle, turned), result.verdict, f"drift {result.max_drift_mm:.2f} mm")
            stands, falls = (middle, falls) if result.verdict == "stands" else (stands, middle)


def presets():
    for name in get_args(Preset):
        result = castle_sim.stand({"castle": {"preset": name}, "bending": True}, 2, until_verdict=True)
        print(
            f"{name}: {result.cards} cards, {result.verdict}, drift {result.max_drift_mm:.2f} mm",
            result.notes,
        )


STUDIES = {study.__name__: study for study in (cost, box, towers, refined, stiffness, heights, presets)}


@click.command(help=__doc__)
@click.argument("studies", nargs=-1, type=click.Choice(list(STUDIES)))
def main(studies):
    load_solvers(bending=True)
    for name in studies or STUDIES:
        STUDIES[name]()


if __name__ == "__main__":
    main()
