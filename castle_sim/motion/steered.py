"""A table whose motion is decided as time goes on."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.cards.poses import Poses
from castle_sim.limits import MAX_SECONDS
from castle_sim.motion.base import Aimed, Motion, level_track, tilted
from castle_sim.physics.world import SupportMotion
from castle_sim.units import G

MOST_DESCRIBED = 3


class OpenEnded(Motion):
    """A motion that goes on until it is stopped."""

    @property
    def duration(self) -> float:
        return MAX_SECONDS


class SteadyLoad(OpenEnded):
    """A sideways acceleration that stands for a slope. The table goes nowhere, so it meets no headwind."""

    def slope(self, time: float) -> float:
        return math.atan(float(np.linalg.norm(self.acceleration(np.array([time])))) / G)

    def track(self, times: Floats) -> Poses:
        return level_track(np.zeros((len(times), 3)))


@dataclass(frozen=True, eq=False)
class Accelerating(OpenEnded):
    """A level table with a steady acceleration (3,). Only the air feels the velocity that it has."""

    vector: Floats
    velocity: Floats = field(default_factory=lambda: np.zeros(3))

    def describe(self) -> str:
        return "accelerated by a script" if self.vector.any() else "left alone"

    def acceleration(self, times: Floats) -> Floats:
        return np.tile(self.vector, (len(times), 1))

    def track(self, times: Floats) -> Poses:
        return level_track(np.outer(times, self.velocity) + np.outer(times**2 / 2, self.vector))


@dataclass(frozen=True)
class Sloping(Aimed, OpenEnded):
    """A table held at an angle, with its side towards `direction` raised."""

    angle: float
    direction: float

    def describe(self) -> str:
        return "tilted by a script"

    def acceleration(self, times: Floats) -> Floats:
        return np.zeros((len(times), 3))

    def support(self, times: Floats) -> SupportMotion:
        still = self.acceleration(times)
        return SupportMotion(still - G * tilted(self.angle, self.direction)[2], still, still)

    def slope(self, time: float) -> float:
        return abs(self.angle)

    def track(self, times: Floats) -> Poses:
        return Poses(
            np.zeros((len(times), 3)), np.tile(tilted(self.angle, self.direction), (len(times), 1, 1))
        )


class Leg(NamedTuple):
    start: float
    motion: Motion
    origin: Floats  # Where the table was drawn when it began.


class Steered(OpenEnded):
    """One motion after another. Each runs by its own clock, until it ends or the next begins."""

    def __init__(self) -> None:
        self.legs = [Leg(0.0, Accelerating(np.zeros(3)), np.zeros(3))]

    def follow(self, motion: Motion, time: float) -> None:
        """Play a motion from a time that is no earlier than the last one's start."""
        last = self.legs[-1]
        origin = last.origin + last.motion.track(np.array([time - last.start])).position[0]
        if math.isclose(time, last.start):
            self.legs.pop()
        self.legs.append(Leg(time, motion, origin))

    def accelerate(self, vector: Floats, time: float) -> None:
        """Follow a steady acceleration, keeping any speed that steady ones have built up."""
        start, last, _ = self.legs[-1]
        velocity = (
            last.velocity + last.vector * (time - start) if isinstance(last, Accelerating) else np.zeros(3)
        )
        self.follow(Accelerating(vector, velocity), time)

    @property
    def aim(self) -> float | None:
        return next((leg.motion.aim for leg in reversed(self.legs) if leg.motion.aim is not None), None)

    def amplitude(self, peak: float) -> float | None:
        return self.legs[-1].motion.amplitude(peak)

    def describe(self) -> str:
        kinds = list(dict.fromkeys(leg.motion.describe() for leg in self.legs))
        return "; ".join(kinds[:MOST_DESCRIBED] + ["and more"] * (len(kinds) > MOST_DESCRIBED))

    def acceleration(self, times: Floats) -> Floats:
        return np.concatenate([leg.motion.acceleration(own) for leg, own in self._shared_out(times)])

    def support(self, times: Floats) -> SupportMotion:
        parts = [leg.motion.support(own) for leg, own in self._shared_out(times)]
        return SupportMotion(*map(np.concatenate, zip(*parts, strict=True)))

    def slope(self, time: float) -> float | None:
        ((leg, own),) = self._shared_out(np.array([time]))
        return leg.motion.slope(float(own[0]))

    def track(self, times: Floats) -> Poses:
        return Poses.concatenate(
            [leg.motion.track(own).shifted(leg.origin) for leg, own in self._shared_out(times)]
        )

    def _shared_out(self, times: Floats) -> list[tuple[Leg, Floats]]:
        """Rising times, each by the clock of the leg that led up to it."""
        if times[0] > self.legs[-1].start + 1e-9:  # As in every step, however many legs have gone before.
            return [(self.legs[-1], times - self.legs[-1].start)]
        ends = np.searchsorted(times, [leg.start + 1e-9 for leg in self.legs[1:]])
        shares = zip(self.legs, np.split(times, ends), strict=True)
        return [(leg, own - leg.start) for leg, own in shares if len(own)]
