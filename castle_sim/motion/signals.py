"""Table motions given by a formula. Accelerations are in m/s², and directions in radians from +x."""

import math
from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.cards.poses import Poses, turned
from castle_sim.errors import InputError
from castle_sim.motion.base import Aimed, Motion, Timed, level_track, tilted, towards
from castle_sim.motion.series import NOT_FOLLOWED
from castle_sim.units import MM, G

BUMP_STEPS = 10  # In a bump, at least.


class _Straight(Aimed, Motion):
    """A horizontal motion along one line."""

    is_fixed = True

    @abstractmethod
    def _acceleration_along(self, times: Floats) -> Floats:
        """The signed acceleration, at times within the motion."""

    def acceleration(self, times: Floats) -> Floats:
        times = np.asarray(times, float)
        under_way = (times >= 0) & (times <= self.duration)
        return self._along(np.where(under_way, self._acceleration_along(times), 0.0))

    def _along(self, amounts: Floats) -> Floats:
        return amounts[..., None] * turned(self.direction)[:, 0]


class _Wave(_Straight):
    """A straight motion of one frequency."""

    frequency: float

    def amplitude(self, peak: float) -> float:
        return peak / (math.tau * self.frequency) ** 2

    def at_step(self, step_s: float) -> Motion:
        if self.frequency * step_s > NOT_FOLLOWED:
            raise InputError(
                f"A step of {step_s * 1000:g} ms cannot follow a shake of {self.frequency:g} Hz. "
                f"Allowed: up to {NOT_FOLLOWED / step_s:.4g} Hz, or a smaller step_ms."
            )
        return self


@dataclass(frozen=True)
class Rising(_Wave):
    """A sine whose amplitude grows by `rate` each second, until `peak` or for `limit` seconds."""

    rate: float
    frequency: float
    peak: float
    direction: float
    limit: float | None = None
    start_angle: float = 0.0  # The sine's phase as it begins. It sets the sizes at which the crests come.

    @property
    def duration(self) -> float:
        return _ramp_seconds(self.rate, self.peak, self.limit)

    def describe(self) -> str:
        return f"{self.frequency:g} Hz sine rising by {self.rate / G:g} g/s, {towards(self.direction)}"

    def _acceleration_along(self, times: Floats) -> Floats:
        return self.rate * times * np.sin(math.tau * self.frequency * times + self.start_angle)

    def track(self, times: Floats) -> Poses:
        omega = math.tau * self.frequency
        angle = omega * np.clip(times, 0.0, self.duration)
        now = angle + self.start_angle
        travel = 2 * math.cos(self.start_angle) - 2 * np.cos(now) - angle * np.sin(now)
        return level_track(self._along(self.rate / omega**3 * travel))


@dataclass(frozen=True)
class Sine(Timed, _Wave):
    """A sine of constant amplitude."""

    peak: float
    frequency: float
    direction: float
    seconds: float

    def describe(self) -> str:
        sine = f"{self.frequency:g} Hz sine of {self.peak / G:.4g} g"
        travel = f"{self.amplitude(self.peak) / MM:.3g} mm each way"
        return f"{sine} ({travel}) for {self.seconds:g} s, {towards(self.direction)}"

    def _acceleration_along(self, times: Floats) -> Floats:
        return self.peak * np.sin(math.tau * self.frequency * times)

    def track(self, times: Floats) -> Poses:
        travel = -self._acceleration_along(np.clip(times, 0.0, self.duration))
        return level_track(self._along(travel / (math.tau * self.frequency) ** 2))


@dataclass(frozen=True)
class Bump(Timed, _Straight):
    """One knock: a single cycle of a sine, which shoves the table a little way and stops it there."""

    peak: float
    direction: float
    seconds: float

    def describe(self) -> str:
        shift = self.peak * self.seconds**2 / math.tau
        knock = f"one knock of {self.peak / G:g} g, which moves the table {shift / MM:.3g} mm"
        return f"{knock} in {self.seconds:g} s, {towards(self.direction)}"

    def at_step(self, step_s: float) -> Motion:
        if step_s > self.seconds / BUMP_STEPS * (1 + 1e-9):
            raise InputError(
                f"A step of {step_s * 1000:g} ms cannot follow a bump of {self.seconds:g} s. "
                f"Allowed: {BUMP_STEPS * step_s:.4g} s or longer, or a smaller step_ms."
            )
        return self

    def _acceleration_along(self, times: Floats) -> Floats:
        return self.peak * np.sin(math.tau * times / self.seconds)

    def track(self, times: Floats) -> Poses:
        omega = math.tau / self.seconds
        angle = omega * np.clip(times, 0.0, self.seconds)
        return level_track(self._along(self.peak / omega**2 * (angle - np.sin(angle))))


@dataclass(frozen=True)
class Tilt(_Straight):
    """A sideways acceleration that grows by `rate` each second, until `peak` or for `limit` seconds."""

    rate: float
    peak: float
    direction: float
    limit: float | None = None

    @property
    def duration(self) -> float:
        return _ramp_seconds(self.rate, self.peak, self.limit)

    def describe(self) -> str:
        return f"steady sideways acceleration rising by {self.rate / G:g} g/s, {towards(self.direction)}"

    def _acceleration_along(self, times: Floats) -> Floats:
        return self.rate * times

    def slope(self, time: float) -> float:
        return math.atan(self.rate * min(time, self.duration) / G)

    def track(self, times: Floats) -> Poses:
        """Drawn as the tilting table that the cards could not tell it from: its leading side rises."""
        slopes = np.arctan(self.acceleration(times) @ turned(self.direction)[:, 0] / G)
        rotations = np.array([tilted(slope, self.direction) for slope in slopes]).reshape(-1, 3, 3)
        return Poses(np.zeros((len(slopes), 3)), rotations)


@dataclass(frozen=True)
class Still(Timed, Motion):
    """A table that is left alone."""

    seconds: float
    is_fixed = True

    def describe(self) -> str:
        return f"left alone for {self.seconds:g} s"

    def acceleration(self, times: Floats) -> Floats:
        return np.zeros((len(times), 3))

    def track(self, times: Floats) -> Poses:
        return level_track(np.zeros((len(times), 3)))


def _ramp_seconds(rate: float, peak: float, limit: float | None) -> float:
    return peak / rate if limit is None else min(peak / rate, limit)
