"""The air in the room, and how it moves."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from castle_sim.arrays import Floats


@dataclass(frozen=True)
class Air:
    """What a world's bodies move through."""

    density: float = 1.2  # kg/m³, at 20 °C and sea level.
    sheltering: bool = True  # Whether a body takes the wind from those behind it.


class Jet(NamedTuple):
    """A round stream of air, such as a breath, which widens and slows as it goes. In the support's frame."""

    origin: Floats  # (3,)
    direction: Floats  # (3,), a unit vector.
    radius: float  # At its origin.
    speed: Floats  # (steps,): at its origin.


class Wind(NamedTuple):
    """How the air moves during some steps, in the support's frame."""

    # (steps, 3): the room's wind less the velocity of the support's origin. The world allows for its spin.
    velocity: Floats
    jet: Jet | None = None

    @classmethod
    def calm(cls, steps: int) -> "Wind":
        """Air that keeps still with the support."""
        return cls(np.zeros((steps, 3)))

    @classmethod
    def during(cls, steps: int, wind: "Wind | None") -> "Wind":
        """The wind, if it has a row for each step, or a calm for None."""
        if wind is None:
            return cls.calm(steps)
        if wind.velocity.shape != (steps, 3) or (wind.jet and wind.jet.speed.shape != (steps,)):
            raise ValueError(f"the wind needs a velocity, and its jet a speed, for each of {steps} steps")
        return wind
