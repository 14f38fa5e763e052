"""Folded cards: against an independent shell model, and in collapses.

    python benchmarks/folds.py [shells] [collapses] [--seeds N]

shells     the loads at which columns buckle, beside CalculiX's eight-node shells. It needs the program ccx.
collapses  columns.yaml shaken down: its cost, and whether any cards cross
"""

import os
import re
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

import click
import numpy as np

import castle_sim
from castle_sim.cards.crossing import TABLE, crossings
from castle_sim.physics.flexible.tuning import POISSON
from castle_sim.simulation.solvers import load_solvers
from castle_sim.units import MM
from castle_sim.validation import folds
from castle_sim.validation.bending import STIFFNESS, THICKNESS

# The shell model is in newtons and millimetres.
WIDTH, LENGTH, DEPTH = folds.WIDTH / MM, folds.LENGTH / MM, THICKNESS / MM
MODULUS = 12 * (1 - POISSON**2) * STIFFNESS / MM / DEPTH**3
STRIP = 0.5  # On each side of a fold. It is softened across, until the two bend as easily as the crease.
ACROSS, ALONG = 8, 24  # Elements of each panel.
COLUMNS = {
    "corner": ([(38, 90)], 60),
    "channel": ([(19, 90), (57, 90)], 60),
    "channel with limp creases": ([(19, 90), (57, 90)], 1000),
}


def section(creases):
    """The nodes (x, y) round the column, and each element's direction and whether it is part of a crease."""
    edges = [0, *(at for at, _ in creases), WIDTH]
    headings = np.radians(np.cumsum([0, *(angle for _, angle in creases)]))
    steps, are_soft = [], []
    for number, heading in enumerate(headings):
        before, after = [STRIP] * (number > 0), [STRIP] * (number < len(creases))
        plain = edges[number + 1] - edges[number] - sum(before + after)
        steps += [width * np.exp(1j * heading) for width in before + [plain / ACROSS] * ACROSS + after]
        are_soft += [True] * len(before) + [False] * ACROSS + [True] * len(after)
    return np.cumsum([0, *np.repeat(steps, 2) / 2]), np.array(steps), are_soft


def input_deck(creases, crease_length):
    """An even load of 1 N on the top. Both ends are pinned, as friction pins them."""
    places, steps, are_soft = section(creases)
    ids = 1 + np.arange((2 * ALONG + 1) * len(places)).reshape(-1, len(places))
    lines = ["*NODE"]
    for (row, column), node in np.ndenumerate(ids):
        x, y, z = places[column].real, places[column].imag, row * LENGTH / (2 * ALONG)
        lines += [f"{node},{x:.6f},{y:.6f},{z:.6f}"] * (row % 2 == 0 or column % 2 == 0)
    shear = MODULUS / (2 + 2 * POISSON)
    soft = MODULUS / (1 - POISSON**2) * 2 * STRIP / (crease_length + 2 * STRIP)
    lines += ["*MATERIAL,NAME=PAPER", "*ELASTIC", f"{MODULUS:.6g},{POISSON}"]
    lines += ["*MATERIAL,NAME=CREASE", "*ELASTIC,TYPE=ENGINEERING CONSTANTS"]
    lines += [f"{soft:.6g},{MODULUS:.6g},{MODULUS:.6g},0,0,0,{shear:.6g},{shear:.6g}", f"{shear:.6g}"]
    for column, (step, is_soft) in enumerate(zip(steps, are_soft, strict=True)):
        lines += [f"*ELEMENT,TYPE=S8R,ELSET=E{column}"]
        for row in range(ALONG):
            own = ids[2 * row : 2 * row + 3, 2 * column : 2 * column + 3].ravel()[[0, 2, 8, 6, 1, 5, 7, 3]]
            lines += [",".join(map(str, [1 + column * ALONG + row, *own]))]
        material = "CREASE" if is_soft else "PAPER"
        lines += [f"*ORIENTATION,NAME=O{column}", f"{step.real:.6f},{step.imag:.6f},0,0,0,1"]
        lines += [f"*SHELL SECTION,ELSET=E{column},MATERIAL={material},ORIENTATION=O{column}", f"{DEPTH}"]
    lines += ["*BOUNDARY", *(f"{node},1,3" for node in ids[0]), *(f"{node},1,2" for node in ids[-1])]
    loads = np.zeros(len(places))
    for column, step in enumerate(steps):
        loads[2 * column : 2 * column + 3] += abs(step) / WIDTH * np.array([1, 4, 1]) / 6
    lines += ["*STEP", "*BUCKLE", "2", "*CLOAD"]
    lines += [f"{node},3,{-load:.6g}" for node, load in zip(ids[-1], loads, strict=True)]
    return "\n".join([*lines, "*END STEP", ""])


def shell_buckling_load(creases, crease_length):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "column.inp").write_text(input_deck(creases, crease_length))
        subprocess.run(["ccx", "column"], cwd=folder, check=True, capture_output=True)
        return float(re.search(r"^ +1 +(\S+)$", Path(folder, "column.dat").read_text(), re.MULTILINE)[1])


def shells(_seeds):
    for name, column in COLUMNS.items():
        theirs, ours = shell_buckling_load(*column), folds.buckling_load("native", *column)
        print(
            f"{name:28} shells {theirs:.2f} N, card solver {ours:.2f} N: {ours / theirs - 1:+.1%}", flush=True
        )


def collapses(seeds):
    costs, crossed, grazed, dipped = [], 0, 0, 0
    for seed in range(seeds):
        scenario = castle_sim.load("columns", {"seed": seed, "shake.direction_deg": 360 * seed / seeds})
        started = time.process_time()
        result = castle_sim.shake(scenario, record=True)
        replay = result.replay
        costs.append((time.process_time() - started) / replay.times[-1])
        shapes = castle_sim.set_up(scenario).castle.shapes
        frames = np.flatnonzero(replay.times > result.first_fall.origin_time_s)
        pairs = Counter(pair for frame in frames for pair in crossings(shapes, replay.poses[frame]))
        crossed += bool(crossings(shapes, replay.poses[-1]))
        grazed += any(other != TABLE for _, other in pairs)
        dipped += any(other == TABLE for _, other in pairs)
        print(f"seed {seed}: {result.verdict}, {costs[-1]:.2f} s/s, frames crossed {dict(pairs)}", flush=True)
    print(f"{np.mean(costs):.2f} CPU seconds for each simulated second.")
    print(f"Of {seeds} collapses, {crossed} ended with cards crossed.")
    print(f"For a moment, an edge passed a card's middle in {grazed}, and dipped into the table in {dipped}.")


@click.command(help=__doc__)
@click.argument("studies", nargs=-1, type=click.Choice(["shells", "collapses"]))
@click.option("--seeds", default=20)
def main(studies, seeds):
    os.environ["CASTLE_SIM_THREADS"] = "1"
    load_solvers(bending=True)
    for study in (shells, collapses):
        if study.__name__ in studies or not studies:
            study(seeds)


if __name__ == "__main__":
    main()
