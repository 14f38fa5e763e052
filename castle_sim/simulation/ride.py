"""How the support moves in the steps to come. It is worked out well ahead, since each NumPy call is dear."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.motion.base import Motion
from castle_sim.physics.world import SupportMotion

STEPS_AHEAD = 1000
DRIFT_SECONDS = 1.0  # A support's velocity forgets, in about this time, any drift that its track leaves out.


class Course(NamedTuple):
    """All that a ride depends on."""

    motion: Motion
    ended_at: float | None  # From then on, the support is at rest.
    has_air: bool
    step_s: float


class Passage(NamedTuple):
    """The support in the room at the end of each step, which is what the air needs to know."""

    velocity: Floats
    rotation: Floats


@dataclass(frozen=True, eq=False)
class Ride:
    course: Course
    first: int  # The step that the first rows are for.
    support: SupportMotion
    passage: Passage | None  # None without air.

    @classmethod
    def covering(cls, course: Course, first: int, steps: int, last: "Ride | None") -> "Ride":
        """`last`, if it holds for these steps too, or else a ride that goes on from it."""
        motion, ended_at, has_air, step_s = course
        if last and last._holds(course, first + steps):
            return last
        steps = max(steps, STEPS_AHEAD) if motion.is_fixed else steps
        middles = (first + 0.5 + np.arange(steps)) * step_s
        support = motion.support(middles) if ended_at is None else SupportMotion.at_rest(steps)
        if not has_air:
            return cls(course, first, support, None)
        velocity = last.passage.velocity[first - last.first - 1] if last and last.passage else np.zeros(3)
        return cls(course, first, support, _passage(course, first, middles, velocity))

    def during(self, first: int, steps: int) -> tuple[SupportMotion, Passage | None]:
        rows = slice(first - self.first, first - self.first + steps)
        support = SupportMotion(*(table[rows] for table in self.support))
        return support, self.passage and Passage(*(table[rows] for table in self.passage))

    def _holds(self, course: Course, until: int) -> bool:
        is_same = course.motion is self.course.motion and course[1:] == self.course[1:]
        return is_same and course.motion.is_fixed and until <= self.first + len(self.support.gravity)


def _passage(course: Course, first: int, middles: Floats, velocity: Floats) -> Passage:
    """From the velocity before the first step. Cards carry air with them, so it must never jump."""
    motion, ended_at, _, step_s = course
    times = (first + np.arange(len(middles) + 1, dtype=float)) * step_s
    track = motion.track(times if ended_at is None else np.minimum(times, ended_at))
    gains = np.diff(track.position, axis=0) / DRIFT_SECONDS
    # A tilt's acceleration stands for a slope, and takes the table nowhere.
    if ended_at is None and motion.slope(float(times[-1])) is None:
        gains += motion.acceleration(middles) * step_s
    kept, velocities = 1 / (1 + step_s / DRIFT_SECONDS), np.zeros_like(gains)
    for axis, speed in enumerate(velocity.tolist()):
        if speed or gains[:, axis].any():
            velocities[:, axis] = [speed := (speed + gain) * kept for gain in gains[:, axis].tolist()]
    return Passage(velocities, track.rotation[1:])
