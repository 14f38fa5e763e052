"""What the air adds to a run's CPU time.

    python benchmarks/air.py [SEEDS]

Runs with and without it alternate. With air, cards fall differently, so each figure is the mean over seeds.
"""

import sys
import time

import castle_sim
from castle_sim.simulation.solvers import load_solvers

GENTLE = {"motion": "sine", "peak_g": 0.05, "duration_s": 5}
RUNS = {
    "Siote, shaken down": ("shake", {"castle": {"preset": "siote"}}),
    "Siote, shaken gently": ("shake", {"castle": {"preset": "siote"}, "shake": GENTLE}),
    "Siote, carried": ("carry", {"castle": {"preset": "siote"}}),
    "Kentikussi, shaken down": ("shake", {"castle": {"preset": "kentikussi"}}),
    "Rigid Siote, shaken down": ("shake", {"castle": {"preset": "siote"}, "bending": False}),
}


def cost(event, scenario):
    started = time.process_time()
    getattr(castle_sim, event)(scenario)
    return time.process_time() - started


def main(seeds):
    load_solvers(bending=True, rigid_too=True)
    for name, (event, keys) in RUNS.items():
        for air in (False, True):  # The first of its kind imports what it needs, and finds its direction.
            cost(event, castle_sim.load(keys | {"air": air}))
        spent = [0.0, 0.0]
        for seed in range(seeds):
            for air in (False, True):
                spent[air] += cost(event, castle_sim.load(keys | {"seed": seed, "air": air}))
        print(
            f"{name:30} {spent[0] / seeds:6.2f} s, and {spent[1] / spent[0] - 1:+4.0%} with air", flush=True
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 12)
