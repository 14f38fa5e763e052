"""A table that a person shakes. It follows the hand, as far as the house rules let it."""

import math
from collections.abc import Sequence

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.castle.plan import Point
from castle_sim.games.moves import STROKE_S
from castle_sim.games.settings import HouseRules
from castle_sim.limits import MAX_SECONDS
from castle_sim.motion.base import Motion
from castle_sim.motion.steered import Steered
from castle_sim.units import MM, G

CLOSING = 15.0  # 1/s: the table's speed for each metre that it is behind the hand.
CATCHING_UP = 1.5 * STROKE_S  # In which it tries to reach that speed.
BRAKING = 0.5  # The share of its acceleration that it counts on for stopping, so that it does not overshoot.
AT_REST = 1 * MM  # Each second.


class HandOnTable(Steered):
    """A table pulled along `path`, which may grow meanwhile. At its end it stops, and the machine begins."""

    def __init__(self, path: Sequence[Point], rules: HouseRules, machine: Motion) -> None:
        super().__init__()
        self.path = list(path)
        self.place, self._velocity = np.zeros(2), np.zeros(2)
        self._most, self._machine = rules.hand_shake_g * G, machine
        self._strokes = 0
        self._let_go_at: float | None = None

    @property
    def is_held(self) -> bool:
        return self._let_go_at is None

    @property
    def duration(self) -> float:
        return MAX_SECONDS if self._let_go_at is None else self._let_go_at + self._machine.duration

    def describe(self) -> str:
        by_hand = f"shaken by hand for {len(self.path) * STROKE_S:.1f} s"
        return by_hand if self.is_held else f"{by_hand}, and then by a {self._machine.describe()}"

    def keep_up(self, time: float) -> None:
        """Decide the motion for the stroke that is under way at a time."""
        while self.is_held and (start := self._strokes * STROKE_S) < time + STROKE_S / 2:
            if self._strokes < len(self.path):
                self._stroke(self._velocity_towards(np.array(self.path[self._strokes])), start)
            elif np.linalg.norm(self._velocity) > AT_REST:
                self._stroke(np.zeros(2), start)
            else:
                self.follow(self._machine, start)
                self._let_go_at = start

    def _velocity_towards(self, hand: Floats) -> Floats:
        behind = hand - self.place
        return _at_most(CLOSING * behind, math.sqrt(2 * BRAKING * self._most * math.hypot(*behind)))

    def _stroke(self, wanted: Floats, start: float) -> None:
        push = _at_most((wanted - self._velocity) / CATCHING_UP, self._most)
        self.accelerate(np.append(push, 0.0), start)
        self.place = self.place + (self._velocity + push * STROKE_S / 2) * STROKE_S
        self._velocity = self._velocity + push * STROKE_S
        self._strokes += 1


def _at_most(vector: Floats, most: float) -> Floats:
    size = math.hypot(*vector)
    return vector if size <= most else vector * (most / size)
