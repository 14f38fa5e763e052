"""A check: one brief test of a finalist, with a seed that the search never used, which it passes or fails."""

from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

from castle_sim.design.goals import Goal, MostLoad
from castle_sim.physics.engines import installed_engines
from castle_sim.scenario import Scenario


class Physics(NamedTuple):
    engine: str
    bending: bool


BULLET, BENDING = Physics("bullet", False), Physics("native", True)


class Ending(StrEnum):
    PASSED = "passed"
    FELL = "fell"
    UNBUILDABLE = "unbuildable"
    UNFINISHED = "unfinished"  # It ran out of time, which says nothing of the castle.


class Check(NamedTuple):
    """What was asked of a castle, and how that ended."""

    physics: Physics
    seed: int
    direction_deg: float
    asked: float  # In the goal's unit. At 0 it has only to go up, and come to rest.
    ending: Ending = Ending.UNFINISHED

    @property
    def has_failed(self) -> bool:
        return self.ending in (Ending.FELL, Ending.UNBUILDABLE)


def physics_for_checks(
    goal: Goal, scenario: Scenario, on_note: Callable[[str], object]
) -> tuple[Physics, ...]:
    """What a search's finalists are checked with, the cheapest first."""
    # Rigid cards say little about those that bend, and cannot buckle under a load.
    if scenario.bending or isinstance(goal, MostLoad):
        return (BENDING,)
    wanted = [Physics("native", False), BULLET, BENDING]
    if BULLET.engine not in installed_engines():
        on_note("PyBullet is not installed, so the winner is not checked on it.")
        wanted.remove(BULLET)
    return tuple(one for one in wanted if one != (scenario.engine, scenario.bending))
