"""The whole box against real time, and the cost and memory for each card of few cards and of many.

python benchmarks/scaling.py [building]
"""

import math
import sys
import time
import tracemalloc
from dataclasses import replace

import castle_sim
from castle_sim.physics.engines import prepare
from castle_sim.simulation.loop import Run, Script
from castle_sim.simulation.stage import set_up

SPACING = 1.2  # m between castles, so that they fall clear of each other.
SHAKES = {
    "Rocking": {"motion": "sine", "peak_g": 0.1},
    "Collapsing": {"motion": "sine", "peak_g": 1.0, "frequency_hz": 1},
}


def boxes(count):
    """So many copies of Keudzyou, the castle of all 150 cards, on one table."""
    scenario = castle_sim.load({"castle": {"preset": "keudzyou"}})
    places = [(SPACING * (copy % 4), SPACING * (copy // 4)) for copy in range(count)]
    plan = [
        replace(part, at=(part.at[0] + x, part.at[1] + y)) for x, y in places for part in scenario.to_plan()
    ]
    return scenario.with_plan(tuple(plan))


def shaking(scenario):
    return Run(set_up(scenario), Script("shake", scenario.shake_motion(None)))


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


def cost_per_card(count, shake):
    run = shaking(boxes(count).changed({"shake": shake}))
    return mean([cost for cost, _ in costs(run, 1.0)]) / len(run.poses), run.verdict


def memory_per_card(count):
    """The most that Python and numpy hold at once, through building and shaking."""
    tracemalloc.start()
    run = shaking(boxes(count))
    list(costs(run, 0.3))
    memory = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return memory / len(run.poses)


def for_each_card():
    for name, shake in SHAKES.items():
        (small, verdict), (large, large_verdict) = cost_per_card(1, shake), cost_per_card(10, shake)
        print(
            f"{name}: {1e3 * small:.2f} ms for each card and simulated second at 150 cards ({verdict}), "
            f"{1e3 * large:.2f} ms at 1,500 ({large_verdict}): {large / small:.2f}×"
        )
    small, large = memory_per_card(1), memory_per_card(10)
    print(f"Memory: {small / 1e3:.1f} kB a card at 150, {large / 1e3:.1f} kB at 1,500: {large / small:.2f}×")


def towers(cards):
    return [{"tower": {"at_mm": [300 * (n % 10), 300 * (n // 10)]}} for n in range(cards // 23)]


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


def building():
    building_cost(towers(23), 1)  # Fills the caches.
    for kind in (towers, grid, heap):
        (few, small), (many, large) = building_cost(kind(200), 3), building_cost(kind(2_000), 1)
        print(
            f"Building, {kind.__name__}: {1e3 * small:.2f} ms for each of {few} cards, "
            f"{1e3 * large:.2f} ms for each of {many:,}: {large / small:.2f}×",
            flush=True,
        )


if __name__ == "__main__":
    prepare()
    building()
    if sys.argv[1:] != ["building"]:
        whole_box()
        for_each_card()
