"""A check: one brief test of a finalist, with a seed that the search never used, which it passes or fails."""

from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

from castle_sim.design.goals import DesignGoal, MostLoad
from castle_sim.physics.engines import ENGINES, installed_engines
from castle_sim.scenario import Scenario


class Physics(NamedTuple):
    engine: str
    bending: bool


class CheckEnding(StrEnum):
    PASSED = "passed"
    FELL = "fell"
    UNBUILDABLE = "unbuildable"
    UNFINISHED = "unfinished"  # It ran out of time, which says nothing of the castle.


class FinalistCheck(NamedTuple):
    """What was asked of a castle, and how that ended."""

    physics: Physics
    seed: int
    direction_deg: float
    asked: float  # In the goal's unit. At 0 it has only to go up, and come to rest.
    ending: CheckEnding = CheckEnding.UNFINISHED

    @property
    def has_failed(self) -> bool:
        return self.ending in (CheckEnding.FELL, CheckEnding.UNBUILDABLE)


def physics_for_checks(
    goal: DesignGoal, scenario: Scenario, on_note: Callable[[str], object]
) -> tuple[Physics, ...]:
    """What a search's finalists are checked with, the cheapest first."""
    bending = tuple(Physics(name, True) for name in installed_engines() if ENGINES[name].can_bend)
    # Rigid cards say little about those that bend, and cannot buckle under a load.
    if scenario.bending or isinstance(goal, MostLoad):
        return bending
    for engine in ENGINES.values():
        if not engine.is_installed:
            on_note(f"{engine.label} is not installed, so the winner is not checked on it.")
    return (*(Physics(name, False) for name in installed_engines() if name != scenario.engine), *bending)
