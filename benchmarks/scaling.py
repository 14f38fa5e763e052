"""The whole box against real time, and the cost and memory for each card at 150 and at 1,500 cards.

python benchmarks/scaling.py
"""

import time
import tracemalloc
from dataclasses import replace

import castle_sim
from castle_sim.physics.engines import prepare
from castle_sim.simulation.loop import Run, Script
from castle_sim.simulation.stage import set_up

SPACING = 1.2  # m between castles, so that they fall clear of each other.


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


def for_each_card(count):
    scenario = boxes(count).changed({"shake": {"motion": "sine", "peak_g": 0.15}})
    run = shaking(scenario)
    cost = mean([cost for cost, _ in costs(run, 1.0)])
    tracemalloc.start()
    list(costs(shaking(scenario), 0.3))
    memory = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    cards = len(run.poses)
    print(
        f"{cards:5} cards: {1e3 * cost / cards:.2f} ms for each card and simulated second; "
        f"{memory / cards / 1e3:.1f} kB a card"
    )
    return cost / cards, memory / cards


if __name__ == "__main__":
    prepare()
    whole_box()
    (small_cost, small_memory), (cost, memory) = for_each_card(1), for_each_card(10)
    print(
        f"Each of 1,500 takes {cost / small_cost:.2f}× the time and {memory / small_memory:.2f}× the memory"
    )
