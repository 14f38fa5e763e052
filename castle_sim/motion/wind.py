"""Winds and puffs, as functions of time. Speeds are in m/s, and directions in radians from +x."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.cards.poses import turned
from castle_sim.motion.base import Timed, towards
from castle_sim.motion.series import eased, filtered, sample
from castle_sim.units import MM

# A wind that came all at once would be a blow, which fells a castle that bears the same wind for good.
ONSET = 1.0  # s
PUFF_ONSET = 0.05  # s
DYING = 0.2  # s in which a wind that has stopped falls by a factor of e.
GUST_DT = 0.02  # s between the rows of a gusty wind's table.
GUST_SECONDS = 1.0  # How long an eddy takes to pass: the integral time scale.
CROSSWISE = 0.75  # The gusts across the wind, as a share of those along it.


class Draught(ABC):
    """Moving air, by the time since it began. After `duration` it dies away."""

    direction: float

    @property
    @abstractmethod
    def duration(self) -> float:
        """Seconds; always finite."""

    @abstractmethod
    def describe(self) -> str:
        """One line for a summary."""

    @abstractmethod
    def _along_and_across(self, times: Floats) -> Floats:
        """(times, 3): the velocity with x along `direction`, at times within the duration."""

    def velocity(self, times: Floats) -> Floats:
        """(times, 3), in the room."""
        own = self._along_and_across(np.clip(times, 0.0, self.duration))
        return own * dying_away(times - self.duration)[:, None] @ turned(self.direction).T


@dataclass(frozen=True)
class RisingWind(Draught):
    """A wind that grows by `rate` each second, until `top` or for `limit` seconds."""

    rate: float
    top: float
    direction: float
    limit: float | None = None
    start: float = 0.0  # A speed that it gains as well, in its first second.

    @property
    def duration(self) -> float:
        return min((self.top - self.start) / self.rate, self.limit or math.inf)

    def describe(self) -> str:
        start = f" from {self.start:g} m/s" if self.start else ""
        return f"wind rising{start} by {self.rate:g} m/s each second, {towards(self.direction)}"

    def _along_and_across(self, times: Floats) -> Floats:
        return _along(self.start * eased(times, min(ONSET, self.duration)) + self.rate * times)


@dataclass(frozen=True)
class SteadyWind(Timed, Draught):
    """A wind that comes up to its speed over `onset` seconds, and stays there."""

    speed: float
    direction: float
    seconds: float
    onset: float = ONSET

    def describe(self) -> str:
        return f"steady wind of {self.speed:g} m/s, {towards(self.direction)}"

    def _along_and_across(self, times: Floats) -> Floats:
        return _along(self.speed * eased(times, min(self.onset, self.seconds / 2)))


class GustyWind(Timed, Draught):
    """A mean speed with random gusts, whose standard deviation along the wind is `gustiness` times that."""

    def __init__(
        self, speed: float, gustiness: float, direction: float, seconds: float, rng: np.random.Generator
    ) -> None:
        self.speed, self.gustiness, self.direction, self.seconds = speed, gustiness, direction, seconds
        # Made longer than a short wind needs, whose gusts would otherwise be scaled up from a mere ripple.
        noise = rng.standard_normal((math.ceil(max(seconds, 60 * GUST_SECONDS) / GUST_DT) + 1, 2))
        gusts = filtered(noise, GUST_DT, _von_karman_gain)
        gusts *= gustiness * np.array([1.0, CROSSWISE]) / gusts.std(axis=0)
        self._table = speed * (np.pad(gusts, ((0, 0), (0, 1))) + np.array([1.0, 0.0, 0.0]))

    def describe(self) -> str:
        gusts = f"gusts of {100 * self.gustiness:g}%"
        return f"wind of {self.speed:g} m/s with {gusts}, {towards(self.direction)}"

    def _along_and_across(self, times: Floats) -> Floats:
        return sample(self._table, GUST_DT, times) * eased(times, min(ONSET, self.seconds / 2))[:, None]


@dataclass(frozen=True, eq=False)
class Puff(Timed, Draught):
    """A short round jet from a mouth at `origin` on the support, rising at `elevation` above the level."""

    speed: float  # At the mouth.
    direction: float
    origin: Floats
    seconds: float = 0.5
    width: float = 20 * MM  # Of the mouth.
    elevation: float = 0.0

    @classmethod
    def aimed(
        cls, speed: float, mouth: Floats, aim: Floats, seconds: float = seconds, width: float = width
    ) -> "Puff":
        """A puff from one point towards another."""
        x, y, z = aim - mouth
        return cls(speed, math.atan2(y, x), mouth, seconds, width, math.atan2(z, math.hypot(x, y)))

    @property
    def heading(self) -> Floats:
        """(3,): the unit vector along the jet."""
        return turned(self.direction) @ self._slant

    def describe(self) -> str:
        puff = f"puff of {self.speed:g} m/s for {self.seconds:g} s"
        return f"{puff}, {self.origin[2] / MM:.0f} mm above the table, {towards(self.direction)}"

    @property
    def _slant(self) -> Floats:
        return np.array([math.cos(self.elevation), 0.0, math.sin(self.elevation)])

    def _along_and_across(self, times: Floats) -> Floats:
        from_an_end = np.minimum(times, self.seconds - times)
        return np.outer(self.speed * eased(from_an_end, min(PUFF_ONSET, self.seconds / 2)), self._slant)


def dying_away(times: Floats) -> Floats:
    """The share of a wind that is left, by the time since it stopped."""
    return np.exp(-np.maximum(times, 0.0) / DYING)


def _along(speeds: Floats) -> Floats:
    return np.outer(speeds, (1.0, 0.0, 0.0))


def _von_karman_gain(hz: Floats) -> Floats:
    """The square root of von Kármán's spectrum of the gusts along a wind."""
    return (1 + 70.8 * (hz * GUST_SECONDS) ** 2) ** (-5 / 12)
