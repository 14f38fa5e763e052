"""The direction that `shake` and `blow` choose, against a sweep of every 15°, for perfectly built castles.

python benchmarks/weakest.py
"""

import math

import castle_sim

BRIDGE = [
    {"tower": {"storeys": 1, "cap": "none", "at_mm": [-70, 0], "turn_deg": 180}},
    {"tower": {"storeys": 1, "cap": "none", "at_mm": [70, 0]}},
    {"floor": {"card": "gamen"}},
    {"floor": {"card": "small_yanegae"}},
    {"tent": {}},
]
CASTLES = {
    "Karigoya": [{"tower": {"storeys": 0}}],
    "Antei": [{"tower": {"storeys": 1, "cap": "roof"}}],
    "Siote": [{"tower": {}}],
    "Siote, turned by 37°": [{"tower": {"turn_deg": 37}}],
    "Siote with no quarter turns": [{"tower": {"quarter_turn": False}}],
    "Pyramid, turned by 70°": [{"pyramid": {"turn_deg": 70}}],
    "Grid": [{"grid": {"cells": [2, 1], "storeys": 2}}],
    "Bridge": BRIDGE,
}


def run(event, parts, direction, seconds=30):
    """The direction, and the time of the collapse, which is in proportion to what the castle took."""
    keys = {"direction_deg": direction, "duration_s": seconds}
    scenario = {"hand": "perfect", "castle": {"parts": parts}, event: keys}
    result = getattr(castle_sim, event)(scenario, until_verdict=True)
    return result.direction_deg, result.collapse.time_s if result.collapse else math.inf


if __name__ == "__main__":
    for event in ("shake", "blow"):
        for name, parts in CASTLES.items():
            chosen, seconds = run(event, parts, "weakest")
            sweep = (run(event, parts, direction, min(seconds, 30)) for direction in range(0, 360, 15))
            best, least = min([(chosen, seconds), *sweep], key=lambda found: found[1])
            print(
                f"{event} {name}: {chosen:g}° takes {seconds / least - 1:.0%} more than {best:g}°", flush=True
            )
