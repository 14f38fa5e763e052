"""Hakkobu by hand: the castle is lifted, walked to the next seat, and set down."""

import math

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.games.hand.arm import Arm, HandScript, helped
from castle_sim.games.moves import STROKE_S, Gesture
from castle_sim.motion.base import Motion
from castle_sim.motion.gait import STEP_HZ, Style
from castle_sim.motion.steered import Steered
from castle_sim.simulation.loop import Run
from castle_sim.units import MM

HEIGHT = 60 * MM  # The most that it is lifted.
BELOW = 15 * MM  # The hand may aim so far under the table, or it would never quite land.
AT_THE_SEAT = 70 * MM
AT_REST = 2 * MM  # Each second.
# With no help, and with all.
RATE = (6.0, 2.0)  # rad/s
FASTEST = (2.0, 0.15)  # m/s


class CarryByHand(HandScript):
    """The support is the hand under the castle. Its footsteps are those of `style`, in step with its speed.

    If the path ends before the castle is down at `seat`, the hand stops, and then `walk` is played.
    """

    def __init__(self, seat: Floats, style: Style, walk: Motion, gesture: Gesture) -> None:
        self._support = Steered()
        super().__init__("carry", self._support, gesture)
        self.seat, self.has_arrived = seat, False
        self._arm = Arm(helped(RATE, self.help), helped(FASTEST, self.help))
        self._style, self._walk = style, walk
        self._walk_began: float | None = None

    @property
    def place(self) -> Floats:
        return self._arm.place

    @property
    def is_over_the_seat(self) -> bool:
        return math.dist(self.place[:2], self.seat[:2]) < AT_THE_SEAT

    def share_by(self, time: float) -> float:
        """Of the way to the seat, for a castle that fell at a time."""
        way = min(max(1 - math.dist(self.place[:2], self.seat[:2]) / math.hypot(*self.seat), 0.0), 1.0)
        if self._walk_began is None:
            return way
        return max(way, (time - self._walk_began) / self._walk.duration)

    def act(self, run: Run) -> bool:
        goal = self.next_point()
        if self.has_arrived or run.detector.all_collapsed:
            self.is_holding = False
            return False
        if self._walk_began is not None:
            return run.time < self._walk_began + self._walk.duration
        before = self._arm.velocity
        if goal is None and math.hypot(*before) < AT_REST:
            self._support.follow(self._walk, run.time)
            self._walk_began = run.time
            return True
        self._move(self.place if goal is None else goal)
        self._support.accelerate((self._arm.velocity - before) / STROKE_S + self._steps(run.time), run.time)
        return True

    def _move(self, goal: Floats) -> None:
        """The table stops it dead, so a landing is as hard as it is fast."""
        level = goal[:2] if self.place[2] > 0 else self.place[:2]
        self._arm.reach(np.append(level, min(max(goal[2], -BELOW), HEIGHT)))
        if self.place[2] <= 0:
            self._arm.place[2], self._arm.velocity = 0.0, np.zeros(3)
            self.has_arrived = self.is_over_the_seat

    def _steps(self, time: float) -> Floats:
        """Surge and bounce with each step, and sway with every two."""
        x, y, _ = self._arm.velocity * self._style.peak / self._style.speed
        phase = math.tau * sum(STEP_HZ) / 2 * time
        surge, sway, bounce = math.sin(phase), math.sin(phase / 2), math.cos(phase)
        return np.array([x * surge - y * sway, y * surge + x * sway, math.hypot(x, y) * bounce])
