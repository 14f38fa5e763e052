"""Cards that bend: how near their few shapes come to all of them, what towers bear, and their memory.

    python benchmarks/bending.py [shapes] [refined] [stiffness] [heights] [presets] [memory]

A tower here is roofed, and built by a perfect hand. Its limit is the steady acceleration borne along y.
"""

import resource
from functools import partial
from pathlib import Path
from typing import get_args
from unittest.mock import patch

import click
from engines import measure, outcome, scenes
from matplotlib.figure import Figure

import castle_sim
from castle_sim.physics.flexible.world import FlexibleWorld
from castle_sim.scenario.castle import Preset
from castle_sim.simulation.flexibility import flexing
from castle_sim.simulation.solvers import load_solvers
from castle_sim.simulation.stage import set_up
from castle_sim.simulation.tilting import tilt_limits
from castle_sim.units import DEG, MM

HEIGHTS = (3, 5, 7)
STOCKS = {"Rigid": None, "3 times the stiffness": 3, "The default stiffness": 1, "Half of it": 0.5}
PICTURE = Path(__file__).parents[1] / "docs" / "images" / "quarter-turn.png"
TOWERS = [(storeys, turned) for storeys in (4, 6, 9) for turned in (True, False)]
PYRAMID = {"stock": {"surface": "felt"}, "castle": {"parts": [{"pyramid": {"levels": 4}}]}}
GRID = {"castle": {"parts": [{"grid": {"cells": [2, 2], "storeys": 2}}]}}
LOW_PYRAMID = PYRAMID | {"castle": {"parts": [{"pyramid": {"levels": 3, "tents": 4}}]}}
WIDE_GRID = {"castle": {"parts": [{"grid": {"cells": [3, 2], "card": "bridge"}}]}}
LONG_BRIDGE = [{"tent": {"at_mm": [x, 0]}} for x in (-56, 56)]
LONG_BRIDGE += [{"floor": {"card": "large_yanegae"}}, {"weight": {"grams": 5, "at_mm": [20, -15]}}]
BRIDGE = [{"tent": {"at_mm": [x, 0]}} for x in (-45, 45)] + [{"floor": {"card": "gamen"}}]


def roofed(storeys, layout="perpendicular", **stock):
    return {"castle": {"storeys": storeys, "cap": "roof", "layout": layout}, "stock": stock}


WEIGHTED = [{"tower": roofed(3)["castle"]}, {"weight": {"grams": 15, "at_mm": [20, 15]}}]
# Each has a heading, and a place for `load`. The first eight were looked at in choosing the solver's
# tolerances, and the rest were not.
CASES = {
    "roofed 3": (roofed(3), 20, [25, 12]),
    "roofed 5, limp": (roofed(5, stiffness_mnm=[7, 4]), 135, None),
    "parallel 4, stiff": (roofed(4, "parallel", stiffness_mnm=[20, 15]), 65, None),
    "roofed 2, 200 g/m²": (roofed(2, grammage_gsm=200, thickness_mm=0.22), 0, [-40, 0]),
    "pyramid of 4": (PYRAMID, 0, None),
    "grid of 2 × 2 × 2": (GRID, 30, [30, 10]),
    "bridge": ({"castle": {"parts": BRIDGE}}, 0, [15, 20]),
    "roofed 3, weight off centre": ({"castle": {"parts": WEIGHTED}}, 90, [-20, 0]),
    "roofed 4, strong grain": (roofed(4, stiffness_mnm=[16, 4]), 250, [10, -10]),
    "parallel 3, slippery": (roofed(3, "parallel", friction=0.4), 160, None),
    "pyramid of 3, flat top": (LOW_PYRAMID, 170, [25, 0]),
    "grid of 3 × 2, bridge cards": (WIDE_GRID, 100, [-35, 20]),
    "long bridge, with a coin": ({"castle": {"parts": LONG_BRIDGE}}, 45, [-20, 10]),
}


def cards(**options):
    """A block in which cards that bend have these options of `FlexibleWorld`."""
    return patch("castle_sim.physics.flexible.world.FlexibleWorld", partial(FlexibleWorld, **options))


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


def figures(keys, degrees, weight_at):
    scenario = castle_sim.load(keys | {"load": {"at_mm": weight_at}})
    stage = set_up(scenario)
    sag = max(flexing(stage.castle, stage.world.contacts()).sags.values()) / MM
    tilt = tilt_limits(stage, degrees * DEG, 0.02)[0].first_fall.g
    return tilt, sag, castle_sim.load_test(scenario, until_verdict=True).peak_load_grams


def shapes():
    """The tilt of the first fall, the worst sag and the load, with the default's few shapes and with all."""
    for name, case in CASES.items():
        few = figures(*case)
        with cards(full_basis=True):
            every = figures(*case)
        cells = zip(("g", "mm", "grams"), few, every, strict=True)
        compared = (f"{a:8.4g} against {b:<7.4g} {unit} ({a / b - 1:+4.0%})" for unit, a, b in cells)
        print(f"{name:28} {case[1]:3}°", *compared, flush=True)


def refined():
    """As they are; with every card's degree raised by two and more nodes; and with a quarter of the step."""
    for storeys, turned in TOWERS[:5]:
        usual, shorter = (limit(tower(storeys, turned, step_ms=step)) for step in (1, 0.25))
        with cards(refinement=2):
            finer = limit(tower(storeys, turned))
        print(named(storeys, turned), f"{usual:.4f} g, finer cards {finer:.4f}, shorter steps {shorter:.4f}")


def memory():
    """The whole box, built and shaken down. Run it alone, with the solver already compiled."""
    print(outcome(measure(scenes(None)["box-collapse"], "bending").run))
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000:.0f} MB")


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


STUDIES = {study.__name__: study for study in (shapes, refined, stiffness, heights, presets, memory)}


@click.command(help=__doc__)
@click.argument("studies", nargs=-1, type=click.Choice(list(STUDIES)))
def main(studies):
    load_solvers(bending=True)
    for name in studies or STUDIES:
        STUDIES[name]()


if __name__ == "__main__":
    main()
