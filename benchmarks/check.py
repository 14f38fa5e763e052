"""How long `check` takes, and its static limit beside the closed form and the dynamics.

    python benchmarks/check.py [--only time|towers|others]

Exits with 1 if a target is missed.
"""

import math
import sys
import time

import click
import numpy as np
from rich.console import Console
from rich.table import Table

import castle_sim
from castle_sim.castle.falling import has_fallen
from castle_sim.physics.world import SupportMotion
from castle_sim.simulation.stage import set_up
from castle_sim.simulation.strength import strength
from castle_sim.units import G

TIME_TARGETS = {"siote": 1.0, "kentikussi": 10.0, "yakata": 10.0, "keudzyou": 10.0}  # s
AGREEMENT = 0.05
CLOSED_FORM_FROM = 5  # Storeys. With fewer, the first storey's own walls tip before its ceiling does.
EASING, HOLD = 2.0, 3.0  # s: the acceleration comes on gently, so that nothing overshoots, and then stays.
BISECTIONS = 8
OTHERS = (
    ("karigoya", 0),
    ("karigoya", 45),
    ("antei", 0),
    ("antei", 90),
    ("siote", 0),
    ("siote", 90),
    ("siote", 135),
    ("kentikussi", 45),
    ("kentikussi", 90),
    ("keudzyou", 0),
    ("yakata", 90),
)


def falls_at(stage, start, g, direction_deg):
    world = stage.world
    world.restore(start)
    times = np.arange(round((EASING + HOLD) / world.step_s)) * world.step_s
    sizes = g * G * np.sin(np.minimum(times / EASING, 1.0) * np.pi / 2) ** 2
    along = math.cos(math.radians(direction_deg)), math.sin(math.radians(direction_deg)), 0.0
    return any(
        has_fallen(stage.castle.poses, world.step(SupportMotion.accelerating(stretch)).poses).any()
        for stretch in np.array_split(np.outer(sizes, along), 50)
    )


def limits(castle, direction_deg):
    """The static limit, and the least steady acceleration at which a card really falls."""
    stage = set_up(castle_sim.load({"castle": castle, "hand": "perfect"}))
    static, start = strength(stage.castle).by_direction[direction_deg], stage.world.save()
    low, high = 0.0, 2 * static
    for _ in range(BISECTIONS):
        middle = (low + high) / 2
        low, high = (low, middle) if falls_at(stage, start, middle, direction_deg) else (middle, high)
    return static, (low + high) / 2


def times(out):
    castle_sim.check({"castle": {"preset": "karigoya"}})  # Start-up.
    table, met = Table("Castle", "Cards", "check (s)", "Target (s)", title="Time, the best of three"), True
    for name, target in TIME_TARGETS.items():
        scenario, taken = castle_sim.load({"castle": {"preset": name}}), []
        for _ in range(3):
            started = time.perf_counter()
            found = castle_sim.check(scenario)
            taken.append(time.perf_counter() - started)
        met &= min(taken) < target
        table.add_row(name, str(len(found.castle.cards)), f"{min(taken):.2f}", f"{target:g}")
    out.print(table)
    return met


def towers(out):
    columns = "Storeys", "Static (g)", "0.488/(n − 1)", "Static is", "Dynamics (g)", "Static is"
    table, met = Table(*columns, title="Roofed towers, along y"), True
    for storeys in range(4, 10):
        static, dynamic = limits({"storeys": storeys, "cap": "roof"}, 90)
        cells = [str(storeys), f"{static:.4f}"]
        closed_form = 0.488 / (storeys - 1)
        # The closed form knows one way to fall. Where the cards find an earlier one, it is no target.
        met &= abs(static / dynamic - 1) < AGREEMENT
        met &= abs(static / closed_form - 1) < AGREEMENT or storeys < CLOSED_FORM_FROM
        for reference in (closed_form, dynamic):
            cells += [f"{reference:.4f}", f"{static / reference - 1:+.1%}"]
        table.add_row(*cells)
    out.print(table)
    return met


def others(out):
    table = Table("Castle", "Direction", "Static (g)", "Dynamics (g)", "Static is", title="Other castles")
    for name, direction in OTHERS:
        static, dynamic = limits({"preset": name}, direction)
        table.add_row(
            name, f"{direction}°", f"{static:.4f}", f"{dynamic:.4f}", f"{static / dynamic - 1:+.1%}"
        )
    out.print(table)
    return True  # These show how far the statics can be trusted, and have no target.


STUDIES = {"time": times, "towers": towers, "others": others}


@click.command(help=__doc__)
@click.option("--only", type=click.Choice(list(STUDIES)))
def main(only):
    met = [study(Console()) for name, study in STUDIES.items() if only in (None, name)]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
