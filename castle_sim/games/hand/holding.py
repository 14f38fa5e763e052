"""Placing by hand: fingers hold a part, lower it into the running physics, and open."""

import math
from dataclasses import replace

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.building.builder import Builder
from castle_sim.building.tents import pinch
from castle_sim.cards.shapes import Shape
from castle_sim.castle.model import Castle
from castle_sim.games.hand.arm import LONGEST_S, Arm, HandScript, at_most, helped
from castle_sim.games.moves import STROKE_S, Gesture
from castle_sim.motion.signals import Still
from castle_sim.physics.world import Grip, Load
from castle_sim.simulation.loop import Run
from castle_sim.simulation.stage import Stage
from castle_sim.units import MM, G

LIFT = 30 * MM  # Above its place, where a part is taken up.
SIDEWAYS, UPWARD, DOWNWARD = 60 * MM, 60 * MM, LIFT + 15 * MM  # The hand's reach from there.
STIFFNESS = 40.0  # N/m, of all the fingers together.
CORNERS = np.array([(-1, -1, 0), (-1, 1, 0), (1, -1, 0), (1, 1, 0)], float)
FINGERS = 0.6 * CORNERS  # In half sizes of each panel.
OPENING_STROKES = 8
# With no help, and with all.
RATE = (25.0, 7.0)  # rad/s
FASTEST = (1.5, 0.04)  # m/s
HARDEST_PRESS = (0.6, 0.015)  # N. A mouse has no sense of touch, so the help stops the hand as it lands.
GUIDANCE = 0.95  # The share of a sideways movement that all the help takes away.


def taken_up(builder: Builder, aimed: Castle) -> range:
    """Give a builder the cards that `aimed` has beyond its own, `LIFT` above their places. Returns them."""
    first = len(builder.cards)
    builder.adopt(aimed.cards[first:], aimed.poses[first:].bent_by(None).shifted((0.0, 0.0, LIFT)))
    return range(first, len(aimed.cards))


def on_panels(shape: Shape, shares: Floats) -> Floats:
    """Points of a card, from (n, 3) shares of the half sizes of each of its panels."""
    count = len(shape.panels)
    return shape.rectangles[:count][:, None].apply(shares * shape.half_extents[:count, None]).reshape(-1, 3)


class HoldScript(HandScript):
    """The stage's castle has the `held` cards where they are aimed, and its world has them `taken_up`."""

    def __init__(self, stage: Stage, held: range, gesture: Gesture) -> None:
        super().__init__("place", Still(2 * LONGEST_S), gesture)
        self.held, self.has_touched = held, False
        self.is_touching = False
        self.press = 0.0  # N, downward.
        self._arm = Arm(helped(RATE, self.help), helped(FASTEST, self.help))
        self._goal, self._opened = np.zeros(3), 0
        self._start = stage.poses()[held.start :]
        self._bodies = [stage.bodies[card] for card in held]
        self._grips: list[Grip] = []
        self._loads: list[Load] = []
        for index, body in enumerate(self._bodies):
            shape, pose = stage.castle.shapes[held[index]], self._start[index]
            points = on_panels(shape, FINGERS)
            stiffness = STIFFNESS / len(points) / len(held)
            self._grips += [Grip(body, at, pose.apply(at), np.zeros(3), stiffness) for at in points]
            self._loads.append(Load(body, np.array([0.0, 0.0, shape.mass * G])))
            if len(held) > 1:
                self._loads += [Load(body, force, point) for force, point in pinch(shape, pose)]

    def act(self, run: Run) -> bool:
        moved = np.zeros(3)
        if run.time > 0:
            moved = (run.poses.position[self.held.start :] - self._start.position).mean(axis=0)
        self._feel(run, moved)
        if (point := self.next_point()) is None:
            self._opened += 1
        else:
            self._goal = self._within_reach(point)
        firmness, before = 1 - self._opened / OPENING_STROKES, self._arm.place
        self._arm.reach(self._goal)
        self._arm.stop_at(self._lowest(moved))
        velocity = (self._arm.place - before) / STROKE_S
        for finger, grip in enumerate(self._grips):
            target, stiffness = grip.target + before, firmness * grip.stiffness
            moving = Grip(grip.body, grip.point, target, velocity, stiffness)
            run.world.hold(moving if firmness else None, finger)
        if run.time == 0 or self._opened:
            run.world.push([replace(load, force=firmness * load.force) for load in self._loads if firmness])
        return firmness > 0

    def _feel(self, run: Run, moved: Floats) -> None:
        contacts = run.world.contacts()
        first, second = (side[:, None] == self._bodies for side in (contacts.first, contacts.second))
        is_outside = (first.any(axis=1) != second.any(axis=1)) & np.isfinite(contacts.gap)
        self.is_touching = bool((is_outside & (contacts.gap < 1 * MM)).any())
        self.has_touched |= self.is_touching
        self.press = max(STIFFNESS * float(moved[2] - self._arm.place[2]), 0.0) * self.is_touching

    def _lowest(self, moved: Floats) -> float:
        """The arm learns of a landing one stroke late, so a fast one is hard whatever the help."""
        give = helped(HARDEST_PRESS, self.help) / STIFFNESS
        return float(moved[2]) - give if self.is_touching else -math.inf

    def _within_reach(self, point: Floats) -> Floats:
        level = at_most(point[:2] * (1 - GUIDANCE * self.help), SIDEWAYS)
        return np.append(level, min(max(point[2], -DOWNWARD), UPWARD))
