"""Print whatever of release 0.1.0 does not import. Each belongs in castle_sim/released/moves.py.

Each line of the sample is a released module, then its public functions, classes, type aliases and `__all__`.
Of the card solver's modules it has only `world`.
"""

import importlib
import sys
from collections.abc import Iterator
from pathlib import Path

import pyglet

from castle_sim.released import names_that_left

SAMPLE = Path(__file__).parent / "samples/names-0.1.0.txt"


def missing(module: str, names: list[str]) -> Iterator[str]:
    for name in sorted({"__name__", *names, *names_that_left(module.removeprefix("castle_sim."))}):
        try:
            getattr(importlib.import_module(module), name)
        except (ImportError, AttributeError) as error:
            yield f"{module}.{name}: {error}"


if __name__ == "__main__":
    pyglet.options.shadow_window = False  # So that the renderer imports with no display.
    released = [line.split() for line in SAMPLE.read_text("utf-8").splitlines()]
    lost = [line for module, *names in released for line in missing(module, names)]
    print("\n".join(lost) or f"All the names of {len(released)} released modules import.")
    sys.exit(bool(lost))
