"""What a person can do to a standing castle: shake its table, drag the table, and pull a card."""

import math
from typing import Any

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.cards.poses import Poses, turned
from castle_sim.motion.base import Motion, towards
from castle_sim.motion.signals import Still
from castle_sim.motion.steered import OpenEnded
from castle_sim.physics.world import Grip, SupportMotion
from castle_sim.simulation.loop import Run, Script
from castle_sim.simulation.results import Result
from castle_sim.units import DEG, G

KNOT = 0.005  # s between the moments at which the hands' acceleration is set.
SWELL = 0.5 * G  # Each second: how fast the shaking follows its control, so that it starts with no jolt.
ARM_RATE = 12.0  # rad/s: a dragged table follows the pointer as a critically damped spring.
HARDEST_DRAG = 2 * G
FINGERS = 1_000  # The number of the person's hand. A load takes those from 0 up.
REACH_TIME, FASTEST_REACH = 0.07, 0.8  # s and m/s: how the fingers follow the pointer.


class LiveTable(OpenEnded):
    """A set motion, plus shaking and dragging that are decided as time goes on. Its past never changes."""

    def __init__(self, event: Motion | None = None) -> None:
        self.event = event or Still(0.0)
        self.event_ends = self.event.duration
        self.strength, self.frequency, self.direction = 0.0, 2.0, 90 * DEG
        self.remark = "moved by hand"  # What describes it if there is no set motion.
        self.drag_goal = np.zeros(2)
        self.dragged_to, self._drag_speed = np.zeros(2), np.zeros(2)
        self._amplitude = self._phase = self._period = 0.0
        self._knots = np.zeros((256, 4))  # Acceleration, then displacement, in x and y.
        self._count, self._shaking = 1, ""

    @property
    def notes(self) -> tuple[str, ...]:
        return self.event.notes

    @property
    def is_handled(self) -> bool:
        """Whether the hands are moving it, or are about to."""
        drag = max(np.abs(self.drag_goal - self.dragged_to).max(), np.abs(self._drag_speed).max())
        return bool(self.strength or self._amplitude or drag > 1e-5)

    @property
    def aim(self) -> float | None:
        return self.direction if self.event.aim is None and self._shaking else self.event.aim

    def amplitude(self, peak: float) -> float | None:
        return self.event.amplitude(peak) if self.event.duration else None

    def describe(self) -> str:
        if not self.event.duration:
            return self._shaking or self.remark
        by_hand = f", and {self._shaking or 'moved by hand'}" if self._knots.any() else ""
        return self.event.describe() + by_hand

    def slope(self, time: float) -> float | None:
        return self.event.slope(time) if time <= self.event_ends else None

    def phase(self, time: float) -> str | None:
        return self.event.phase(time) if time < self.event_ends else None

    def decide_until(self, time: float) -> None:
        """Fix the hands' motion up to a time, from the controls as they are now."""
        while (self._count - 1) * KNOT < time:
            if self._count == len(self._knots):
                self._knots = np.concatenate([self._knots, np.zeros_like(self._knots)])
            self._knots[self._count] = self._shaken() + self._dragged()
            self._count += 1

    def acceleration(self, times: Floats) -> Floats:
        return self.event.acceleration(times) * (times < self.event_ends)[:, None] + self._by_hand(times, 0)

    def support(self, times: Floats) -> SupportMotion:
        under_way = (times < self.event_ends)[:, None]
        both = zip(self.event.support(times), SupportMotion.at_rest(len(times)), strict=True)
        gravity, spin, spin_rate = (np.where(under_way, moving, still) for moving, still in both)
        return SupportMotion(gravity - self._by_hand(times, 0), spin, spin_rate)

    def track(self, times: Floats) -> Poses:
        event = self.event.track(np.minimum(times, self.event_ends))
        return Poses(event.apply(self._by_hand(times, 2)), event.rotation)

    def _by_hand(self, times: Floats, column: int) -> Floats:
        place = np.clip(times / KNOT, 0, self._count - 1)
        before = place.astype(int)
        after, share = np.minimum(before + 1, self._count - 1), (place - before)[:, None]
        level = ((1 - share) * self._knots[before] + share * self._knots[after])[:, column : column + 2]
        return np.column_stack([level, np.zeros(len(times))])

    def _shaken(self) -> Floats:
        self._amplitude += min(max(self.strength - self._amplitude, -4 * SWELL * KNOT), SWELL * KNOT)
        if self.strength:
            self._shaking = (
                f"shaken at {self.strength / G:g} g and {self.frequency:g} Hz, {towards(self.direction)}"
            )
        # Eased, because the stroke goes with its square and the drawn table would jump.
        self._period += (1 / self.frequency - self._period) * (10 * KNOT if self._period else 1.0)
        omega = math.tau / self._period
        self._phase += omega * KNOT
        acceleration = self._amplitude * math.sin(self._phase) * turned(self.direction)[:2, 0]
        return np.concatenate([acceleration, -acceleration / omega**2])

    def _dragged(self) -> Floats:
        pull = ARM_RATE**2 * (self.drag_goal - self.dragged_to) - 2 * ARM_RATE * self._drag_speed
        pull *= HARDEST_DRAG / max(math.hypot(*pull), HARDEST_DRAG)
        self._drag_speed = self._drag_speed + pull * KNOT
        self.dragged_to = self.dragged_to + self._drag_speed * KNOT
        return np.concatenate([pull, self.dragged_to])


class Fingers:
    """A grip on a `point` in one card's own frame. It heads from `start` for `goal`, in the table's."""

    def __init__(self, card: int, point: Floats, start: Floats) -> None:
        self.card, self.point = card, point
        self.goal = self._target = start

    def grip(self, seconds: float, body: int) -> Grip:
        """The grip on the card's body, for the next stretch of time."""
        velocity = (self.goal - self._target) / max(REACH_TIME, seconds)
        velocity *= FASTEST_REACH / max(float(np.linalg.norm(velocity)), FASTEST_REACH)
        grip = Grip(body, self.point, self._target, velocity)
        self._target = self._target + velocity * seconds
        return grip


class HandsOn(Script):
    """A script that never ends by itself. Set `frames_per_act`, and advance its run by that many frames.

    A `guest` is an event's own script, such as a wind or a load. It acts too, until it ends.
    """

    frames_per_act = 1

    def __init__(self, event: str, table: LiveTable, guest: Script | None = None) -> None:
        super().__init__(event, table)
        self.table, self.guest = table, guest
        self.fingers: Fingers | None = None
        self.has_guest = guest is not None  # Until it ends.

    def act(self, run: Run) -> bool:
        seconds = self.frames_per_act * run.frame_s
        if run.detector.all_collapsed and not self.has_guest:
            self.table.event_ends = min(self.table.event_ends, run.time)
        if self.guest is not None and self.has_guest and not self.guest.act(run):
            self.has_guest, self.table.event_ends = False, run.time
            run.airflow = run.airflow.calmed(run.time)
        self.table.decide_until(run.time + seconds)
        grip = None
        if self.fingers is not None:
            run.detector.ignore([self.fingers.card])
            grip = self.fingers.grip(seconds, run.stage.bodies[self.fingers.card])
        run.world.hold(grip, FINGERS)
        return run.time < self.table.duration

    def readings(self, run: Run, time: float) -> dict[str, float]:
        return {} if self.guest is None else self.guest.readings(run, time)

    def result(self, run: Run, **found: Any) -> Result:
        return super().result(run, **found) if self.guest is None else self.guest.result(run, **found)
