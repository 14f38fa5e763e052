"""What every motion of the support offers to the stepping loop and to the viewer."""

import math
from abc import ABC, abstractmethod

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.cards.poses import Poses, turned
from castle_sim.physics.world import SupportMotion
from castle_sim.units import DEG


class WeakestDirection(float):
    """A direction in radians that was found to be a castle's weakest, so that descriptions say so."""


# The weakest direction, before there is a castle to find it on. Such a motion can only be described.
UNAIMED = WeakestDirection("nan")


class Motion(ABC):
    """A motion as a pure function of the time since the event began. After `duration` it is at rest."""

    is_fixed = False  # Whether nobody can steer it, so that a run may work it out ahead.

    @property
    @abstractmethod
    def duration(self) -> float:
        """Seconds; always finite."""

    @property
    def notes(self) -> tuple[str, ...]:
        """What was detected, assumed or cut short in making it."""
        return ()

    @property
    def aim(self) -> float | None:
        """Where its first horizontal axis points, in radians, for motions that have one."""
        return None

    @abstractmethod
    def describe(self) -> str:
        """One line for a summary, such as "2 Hz sine rising by 0.1 g/s, towards 90°"."""

    @abstractmethod
    def acceleration(self, times: Floats) -> Floats:
        """(times, 3): the acceleration of the support's origin, in the room's frame."""

    @abstractmethod
    def track(self, times: Floats) -> Poses:
        """Where to draw the support in the room. For pictures, and for the air: drift is left out."""

    def support(self, times: Floats) -> SupportMotion:
        """The motion as a world feels it. A motion that tilts or turns overrides this."""
        return SupportMotion.accelerating(self.acceleration(times))

    def at_step(self, step_s: float) -> "Motion":
        """The motion to play at this time step. One that may be too fast for the step overrides this."""
        return self

    def slope(self, time: float) -> float | None:
        """The table's angle in radians, for motions that stand for a tilting table."""
        return None

    def amplitude(self, peak: float) -> float | None:
        """How far the table goes each way at a peak acceleration, for motions that are a sine."""
        return None

    def phase(self, time: float) -> str | None:
        """The name of the stage under way, for motions that have stages."""
        return None


class Timed:
    """For a motion or a wind that is told how many `seconds` it lasts."""

    seconds: float

    @property
    def duration(self) -> float:
        return self.seconds


class Aimed:
    """For a motion that is given a `direction`."""

    direction: float

    @property
    def aim(self) -> float:
        return self.direction


def tilted(angle: float, direction: float) -> Floats:
    """The rotation of a table whose side towards a direction is raised by an angle."""
    return turned(direction) @ turned(-angle, axis=1) @ turned(direction).T


def level_track(positions: Floats) -> Poses:
    """The poses of a support that moves through `positions` (times, 3) without turning."""
    return Poses(positions, np.tile(np.eye(3), (len(positions), 1, 1)))


def towards(direction: float) -> str:
    """A direction in radians, as descriptions give it."""
    if math.isnan(direction):
        return "in the weakest direction"
    found = ", its weakest direction" * isinstance(direction, WeakestDirection)
    return f"towards {round(direction / DEG, 6):g}°{found}"
