"""The cost for each card of 2,000 cards against that of 200, and the whole box against real time.

python benchmarks/scaling.py [building] [stepping] [heaps] [island] [box] [memory]

Costs are in CPU time on one thread. Only the gain from threads is in wall time, and needs an idle machine.
"""

import math
import os
import sys
import time
import tracemalloc
from dataclasses import replace

import castle_sim
from castle_sim.physics.threads import VARIABLE, thread_count
from castle_sim.simulation.loop import Run, Script
from castle_sim.simulation.solvers import load_solvers
from castle_sim.simulation.stage import set_up

SPACING = 1.2  # m between castles, so that they fall clear of each other.
FEW, MANY = 200, 2_000
SOME_FALL = {"motion": "sine", "peak_g": 0.16, "duration_s": 2}
THREADS = thread_count()


def boxes(count):
    """So many copies of Keudzyou, the castle of all 150 cards, on one table."""
    scenario = castle_sim.load({"castle": {"preset": "keudzyou"}})
    places = [(SPACING * (copy % 4), SPACING * (copy // 4)) for copy in range(count)]
    plan = [
        replace(part, at=(part.at[0] + x, part.at[1] + y)) for x, y in places for part in scenario.to_plan()
    ]
    return scenario.with_plan(tuple(plan))


def shaking(scenario):
    return Run(set_up(scenario), Script("shake", scenario.shake_motion(None, math.pi / 2)))


def costs(run, seconds=float("inf")):
    """For each tenth of a second: the CPU seconds for a simulated one, and whether it had collapsed."""
    while not run.is_done and run.time < seconds - 1e-9:
        started, before = time.process_time(), run.time
        run.advance()
        yield (time.process_time() - started) / (run.time - before), bool(run.detector.collapsed)


def mean(values):
    return sum(values) / len(values)


def whole_box():
    for seed in range(3):
        measured = list(costs(shaking(boxes(1).changed({"seed": seed}))))
        standing = [cost for cost, is_down in measured if not is_down]
        every = [cost for cost, _ in measured]
        worst_second = max(mean(every[start : start + 10]) for start in range(len(every) - 9))
        print(
            f"Whole box, seed {seed}: {1 / mean(standing):.1f}× real time until it falls; "
            f"{1 / worst_second:.2f}× in the slowest second of its collapse"
        )


def memory_per_card(count):
    """The most that Python and numpy hold at once, through building and shaking."""
    tracemalloc.start()
    run = shaking(boxes(count))
    list(costs(run, 0.3))
    memory = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return memory / len(run.poses)


def memory():
    small, large = memory_per_card(1), memory_per_card(10)
    print(f"Memory: {small / 1e3:.1f} kB a card at 150, {large / 1e3:.1f} kB at 1,500: {large / small:.2f}×")


def towers(cards):
    places = [(n % 10, n // 10) for n in range(cards // 23)]
    return [{"tower": {"at_mm": [1e3 * SPACING * x, 1e3 * SPACING * y]}} for x, y in places]


def grid(cards):
    side = round(math.sqrt(cards / 5))
    return [{"grid": {"cells": [side, side]}}]


def heap(cards):
    """As deep as Kitzune's, whatever its size."""
    scale = math.sqrt(cards / 90)
    return [{"heap": {"count": cards, "size_mm": [400 * scale, 300 * scale]}}]


def building_cost(parts, repeats):
    """The number of cards, and the mean CPU seconds for each."""
    scenario, started = castle_sim.load({"castle": {"parts": parts}}), time.process_time()
    cards = [len(set_up(scenario).castle.cards) for _ in range(repeats)]
    return cards[0], (time.process_time() - started) / sum(cards)


def compare_building(kind, cards):
    (few, small), (many, large) = building_cost(kind(FEW), 3), building_cost(kind(cards), 1)
    print(
        f"Building, {kind.__name__}: {1e3 * small:.2f} ms for each of {few} cards, "
        f"{1e3 * large:.2f} ms for each of {many:,}: {large / small:.2f}×",
        flush=True,
    )


def building():
    compare_building(towers, MANY)
    compare_building(grid, MANY)


def heaps():
    compare_building(heap, MANY)


def shaken(parts, seed=0):
    return shaking(castle_sim.load({"castle": {"parts": parts}, "shake": SOME_FALL, "seed": seed}))


def stepped(run, threads=1):
    """The CPU and the wall seconds of the shake."""
    os.environ[VARIABLE] = str(threads)
    cpu, wall = time.process_time(), time.perf_counter()
    while run.time < SOME_FALL["duration_s"] - 1e-9:
        run.take_steps(100)
    os.environ[VARIABLE] = "1"
    return time.process_time() - cpu, time.perf_counter() - wall


def stepping_cost(runs, seconds):
    """For each card and simulated second; and that in words, with how many castles fell."""
    cost = seconds / sum(len(run.poses) * run.time for run in runs)
    fell = sum(len(run.detector.collapsed) for run in runs)
    built = sum(run.stage.castle.structure.castles for run in runs)
    return cost, f"{1e3 * cost:.2f} ms at {len(runs[0].poses):,} cards ({fell} of {built} castles fell)"


def stepping():
    """Eleven small tables against one large one, so that about as many towers fall on each side."""
    tables, table = [shaken(towers(FEW), seed) for seed in range(11)], shaken(towers(MANY))
    start = table.save()
    small, few = stepping_cost(tables, sum(stepped(run)[0] for run in tables))
    cpu, wall = stepped(table)
    large, many = stepping_cost([table], cpu)
    print(f"Stepping, for each card and simulated second: {few}, {many}: {large / small:.2f}×", flush=True)
    if THREADS > 1:
        alone = table.poses.position
        table.restore(start)
        gain = wall / stepped(table, THREADS)[1]
        poses = "the same" if (table.poses.position == alone).all() else "DIFFERENT"
        print(f"Threads: {THREADS} step the large table {gain:.2f}× as fast as one, to {poses} positions")


def one_island():
    runs = [shaken(grid(cards)) for cards in (FEW, MANY)]
    (small, few), (large, many) = (stepping_cost([run], stepped(run)[0]) for run in runs)
    print(f"Stepping one grid, for each card and simulated second: {few}, {many}: {large / small:.2f}×")


def main(names):
    parts = {"building": building, "stepping": stepping, "heaps": heaps, "island": one_island}
    parts |= {"box": whole_box, "memory": memory}
    if set(names) - parts.keys():
        sys.exit(__doc__)
    os.environ[VARIABLE] = "1"
    load_solvers(bending=True)
    shaken(towers(FEW)).advance()  # Fills the caches, and loads the code that parts a table into zones.
    for name in names or parts:
        parts[name]()


if __name__ == "__main__":
    main(sys.argv[1:])
