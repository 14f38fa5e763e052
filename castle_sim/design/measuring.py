"""What a built castle takes, by simulation. Each measurement leaves the stage as it found it."""

import math
from collections.abc import Callable

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.building.settling import STILL_WITHIN, movement
from castle_sim.cards.poses import Poses, turned
from castle_sim.castle.rules import broken_rules
from castle_sim.errors import InputError
from castle_sim.motion.base import Motion, towards
from castle_sim.motion.series import eased
from castle_sim.motion.steered import SteadyLoad
from castle_sim.parallel.process import heartbeat
from castle_sim.physics.world import DivergedError
from castle_sim.simulation.load_test import load_script
from castle_sim.simulation.loop import Run, Script
from castle_sim.simulation.stage import Stage
from castle_sim.simulation.tilting import tilt_limits
from castle_sim.units import G

EASING = 2.0  # s. A tall castle sways slowly, and a quicker start would swing it over.
FADE_IN = 0.5  # s over which a motion that starts part way through comes to its full size.
LONGEST_HOLD = 6.0  # s. The hold ends sooner once the cards are still.


def is_sound(stage: Stage, levels: int) -> bool:
    """Whether it went up as one castle, with all its levels, and breaks no rule that always binds."""
    castle = stage.castle
    if stage.fallen.any() or stage.has_diverged or stage.notes or castle.levels != levels:
        return False
    return not castle.structure.castle_of.any() and all(rule.is_about_antei for rule in broken_rules(castle))


def shaken(stage: Stage, motion: Motion, cap_allowance: float, up_to_g: float = math.inf) -> float:
    """The peak acceleration, in g, that a growing motion had reached when the castle collapsed or slid.

    As in the game, the loss of a cap is no collapse. But the figure is at most `cap_allowance` times that of
    the first fall. Nor is it over the table's friction, past which any castle slides and feels no more.
    """
    ceiling = min(stage.castle.stock.table_friction, up_to_g)

    def most(run: Run) -> float:
        first_fall = run.detector.results()[0].first_fall if run.detector.fallen.any() else None
        return (
            min(ceiling, cap_allowance * first_fall.peak_g) if first_fall and first_fall.peak_g else ceiling
        )

    run = _played(stage, Script("shake", motion), lambda run: run.peak >= most(run) * G)
    (found,) = run.detector.results()
    took = found.collapse.peak_g if found.collapse else run.peak / G
    return 0.0 if run.has_diverged else min(took, most(run), found.slid_at_g or ceiling)


def holds(stage: Stage, direction: float, g: float) -> bool:
    """Whether no card falls under a steady acceleration."""
    seen, eased_by = [stage.castle.poses], EASING if g else 0.0

    def is_over(run: Run) -> bool:
        seen[:] = seen[-1], run.poses
        is_still = run.time > eased_by + 0.15 and movement(Poses.stack(seen)) < STILL_WITHIN
        return is_still or bool(run.detector.fallen.any()) or run.time >= LONGEST_HOLD

    run = _played(stage, Script("tilt", _SteadyTilt(direction, g * G)), is_over)
    return not run.has_diverged and not run.detector.fallen.any()


def tilted(stage: Stage, direction: float, guess_g: float) -> float:
    """The steady acceleration, in g, at which the first card falls, as `check` finds it."""
    try:
        return min(one.first_fall.g for one in tilt_limits(stage, direction, guess_g, heartbeat))
    except DivergedError:
        return 0.0


def loaded(stage: Stage) -> float:
    """The grams on top at which the first card falls or is crushed, or the most that is asked for."""
    assert stage.scenario is not None
    try:
        script = load_script(stage, stage.scenario)
    except InputError:  # It has no card where the weight is to go.
        return 0.0
    run = _played(stage, script, lambda run: bool(run.detector.fallen.any()))
    return 0.0 if run.has_diverged else script.readings(run, run.time)["load_grams"]


def _played(stage: Stage, script: Script, is_over: Callable[[Run], bool]) -> Run:
    settled, run = stage.world.save(), Run(stage, script, until_verdict=True)
    while not run.is_done:
        run.advance()
        heartbeat()
        if is_over(run):
            break
    stage.world.restore(settled)
    return run


class LateStart(Motion):
    """A straight motion without its first seconds, which fades in so as to be at its full size at `at_s`."""

    def __init__(self, motion: Motion, at_s: float) -> None:
        self._motion, self._skipped = motion, max(at_s - FADE_IN, 0.0)

    @property
    def duration(self) -> float:
        return self._motion.duration - self._skipped

    def describe(self) -> str:
        return f"{self._motion.describe()}, from {self._skipped:g} s on"

    def acceleration(self, times: Floats) -> Floats:
        return eased(times, FADE_IN)[:, None] * self._motion.acceleration(times + self._skipped)

    def track(self, times: Floats) -> Poses:
        return self._motion.track(times + self._skipped)

    def slope(self, time: float) -> float | None:
        return self._motion.slope(time + self._skipped)


class _SteadyTilt(SteadyLoad):
    """A sideways acceleration that is eased on, and then kept."""

    def __init__(self, direction: float, size: float) -> None:
        self._direction, self._size = direction, size

    def describe(self) -> str:
        return f"steady sideways acceleration of {self._size / G:g} g, {towards(self._direction)}"

    def acceleration(self, times: Floats) -> Floats:
        return np.outer(eased(times, EASING) * self._size, turned(self._direction)[:, 0])
