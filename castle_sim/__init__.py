"""A physics-based simulator of the card-building game Japanese Castle.

>>> result = castle_sim.shake(castle_sim.load("tower.yaml"))
>>> result.verdict, result.collapse.peak_g
"""

import importlib
from typing import Any

__version__ = "0.1.0"

# Each name is imported on first use, so that `castle-sim --help` does not wait for numba.
_HOMES = {
    "InputError": "errors",
    "load": "scenario",
    "Scenario": "scenario",
    "stand": "simulation.events",
    "shake": "simulation.events",
    "carry": "simulation.events",
    "pull": "simulation.pull",
    "pulls": "simulation.pull",
    "save_replay": "simulation.replay_file",
    "load_replay": "simulation.replay_file",
    "export": "output.export",
    "check": "games.checking",
    "Check": "simulation.check",
    "run_batch": "batch.run",
    "read_batch": "batch.summary",
    "evaluate": "batch.evaluation",
    "Evaluation": "batch.evaluation",
    "validate": "validation",
    "Simulation": "simulation.scripted",
    "Result": "simulation.results",
    "Verdict": "simulation.results",
    "open_viewer": "viewer.app",
    "render": "viewer.film",
    "Shot": "viewer.film",
    "Game": "games.game",
    "load_variant": "games.variants",
    "match": "games.match",
    "score": "games.appraisal",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'castle_sim' has no attribute '{name}'")
    return getattr(importlib.import_module(f"castle_sim.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
