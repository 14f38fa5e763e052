"""What every move by hand has: a path that may grow as the run goes on, and an arm that follows it."""

import math

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.castle.plan import Vector
from castle_sim.games.moves import STROKE_S, Gesture
from castle_sim.motion.base import Motion
from castle_sim.simulation.loop import FRAME, Script

LONGEST_S = 60.0  # Of one path.
MOST_STROKES = round(LONGEST_S / STROKE_S)


class Arm:
    """It follows a goal as a critically damped spring of `rate` rad/s, so a pixel's jump is no jolt."""

    def __init__(self, rate: float, fastest: float) -> None:
        self.place, self.velocity = np.zeros(3), np.zeros(3)
        self._rate, self._fastest = rate, fastest

    def reach(self, goal: Floats) -> None:
        """Go on for one stroke."""
        wanted = at_most(self._rate / 2 * (goal - self.place), self._fastest)
        self.velocity = self.velocity + 2 * self._rate * STROKE_S * (wanted - self.velocity)
        self.place = self.place + self.velocity * STROKE_S

    def stop_at(self, height: float) -> None:
        """Go no lower."""
        if self.place[2] < height:
            self.place[2], self.velocity[2] = height, 0.0


class HandScript(Script):
    """It takes one point of `path` for each stroke, and lets go once it finds none.

    So a run that is fed point by point is the same, to the last bit, as one that is given them all.
    """

    frames_per_act = round(STROKE_S / FRAME)

    def __init__(self, event: str, motion: Motion, gesture: Gesture) -> None:
        super().__init__(event, motion)
        self.path: list[Vector] = list(gesture.path)
        self.help = gesture.help
        self.is_holding = True
        self._strokes = 0

    @property
    def gesture(self) -> Gesture:
        return Gesture(tuple(self.path), self.help)

    def next_point(self) -> Floats | None:
        """None once the hand has let go."""
        self.is_holding &= self._strokes < len(self.path)
        self._strokes += 1
        return np.array(self.path[self._strokes - 1], float) if self.is_holding else None


def helped(ends: tuple[float, float], help: float) -> float:
    """From its value with no help to that with all, by equal ratios."""
    return float(ends[0] * (ends[1] / ends[0]) ** help)


def at_most(vector: Floats, most: float) -> Floats:
    size = math.hypot(*vector)
    return vector if size <= most else vector * (most / size)
