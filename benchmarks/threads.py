"""How much faster all the cores shake a table of 2,000 cards than one does. It needs an idle machine.

python benchmarks/threads.py
"""

import math
import os
import time

import castle_sim
from castle_sim.physics.threads import VARIABLE, thread_count
from castle_sim.simulation.loop import Run, Script

SECONDS = 2
TOWERS = [{"tower": {"at_mm": [1200 * (n % 10), 1200 * (n // 10)]}} for n in range(86)]


def main():
    shake = {"motion": "sine", "peak_g": 0.16, "duration_s": SECONDS}
    scenario = castle_sim.load({"castle": {"parts": TOWERS}, "shake": shake})
    run = Run(castle_sim.set_up(scenario), Script("shake", scenario.shake_motion(None, math.pi / 2)))
    start, most, seconds, positions = run.save(), thread_count(), [], []
    for threads in (1, most):
        os.environ[VARIABLE] = str(threads)
        run.restore(start)
        began = time.perf_counter()
        while run.time < SECONDS - 1e-9:
            run.take_steps(100)
        seconds.append(time.perf_counter() - began)
        positions.append(run.poses.position)
    ends = "the same" if (positions[0] == positions[1]).all() else "DIFFERENT"
    print(f"{most} threads are {seconds[0] / seconds[1]:.2f}× as fast as one, to {ends} positions")


if __name__ == "__main__":
    main()
