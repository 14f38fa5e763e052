"""A person's hand in the running physics: it lowers a part, slides a card out, or carries a castle."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, cast

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.building.builder import Builder
from castle_sim.building.tents import pinch
from castle_sim.cards.bends import placed_points
from castle_sim.cards.boxes import Boxes, deepest_overlap
from castle_sim.cards.poses import Poses
from castle_sim.cards.shapes import Shape
from castle_sim.castle.model import Castle
from castle_sim.castle.plan import Point, Vector
from castle_sim.errors import InputError
from castle_sim.games.moves import LONGEST_PATH_S, STROKE_S, Gesture, Move, Outcome
from castle_sim.motion.base import Motion
from castle_sim.motion.gait import STEP_HZ, Style
from castle_sim.motion.signals import Still
from castle_sim.motion.steered import Steered
from castle_sim.physics.world import Grip, Load
from castle_sim.simulation.loop import FRAME, Run, Script
from castle_sim.simulation.pull import CLEAR_BY
from castle_sim.simulation.replay import Replay
from castle_sim.simulation.results import PullResult, Verdict
from castle_sim.simulation.stage import Stage
from castle_sim.units import MM, G

# Placing a part.
LIFT = 30 * MM  # Above its place, where a part is taken up.
SIDEWAYS, UPWARD, DOWNWARD = 60 * MM, 60 * MM, LIFT + 15 * MM  # The hand's reach from there.
STIFFNESS = 40.0  # N/m, of all the fingers together.
CORNERS = np.array([(-1, -1, 0), (-1, 1, 0), (1, -1, 0), (1, 1, 0)], float)
FINGERS = 0.6 * CORNERS  # In half sizes of each panel.
OPENING_STROKES = 8
# N, with no help and with all. A mouse has no sense of touch, so the help stops the hand as it lands.
HARDEST_PRESS = (0.6, 0.015)
GUIDANCE = 0.95  # The share of a sideways movement that all the help takes away.

# Sliding a card.
LEAST_TRAVEL = 20 * MM  # Even a card that lies by itself has to be slid.
HIGHEST_HEAP = 200 * MM

# Carrying a castle.
CARRY_HEIGHT = 60 * MM  # The most that it is lifted.
BELOW = 15 * MM  # The hand may aim so far under the table, or it would never quite land.
AT_THE_SEAT = 70 * MM
AT_REST = 2 * MM  # Each second.

DECIMALS = 6  # Of a metre, in a path. More would only swell a saved game.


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
    # Of the arm, with no help and with all.
    rate: tuple[float, float]  # rad/s
    fastest: tuple[float, float]  # m/s

    def __init__(self, event: str, motion: Motion, gesture: Gesture) -> None:
        super().__init__(event, motion)
        self.path: list[Vector] = list(gesture.path)
        self.help = gesture.help
        self.is_holding = True
        self._arm = Arm(helped(self.rate, self.help), helped(self.fastest, self.help))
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
    """Fingers hold a part, lower it into the running physics, and open.

    The stage's castle has the `held` cards where they are aimed, and its world has them `taken_up`.
    """

    rate, fastest = (25.0, 7.0), (1.5, 0.04)

    def __init__(self, stage: Stage, held: range, gesture: Gesture) -> None:
        super().__init__("place", Still(2 * LONGEST_PATH_S), gesture)
        self.held, self.has_touched = held, False
        self.is_touching = False
        self.press = 0.0  # N, downward.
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


class SlideScript(HandScript):
    """A finger slides a card, which is taken once it overlaps no other from above. A topple ends the pull.

    A Heki that has ridden on it for a card's length is left there, or no slow pull could be rid of it.
    """

    rate, fastest = (25.0, 8.0), (3.0, 0.12)

    def __init__(self, stage: Stage, card: int, point: Point, gesture: Gesture) -> None:
        super().__init__("pull", Still(2 * LONGEST_PATH_S), gesture)
        self.card, self.is_freed = card, False
        self._point = np.array([*point, 0.0])
        self.start = placed_points(stage.castle.shapes[card], stage.castle.poses[card], self._point)
        self.finger = self.start
        self._others = np.setdiff1d(np.arange(len(stage.castle.cards)), [card, *stage.absent])
        self._is_loose = np.array([one.loose for one in stage.castle.cards])
        self._reaches = np.array([shape.reach for shape in stage.castle.shapes])

    def act(self, run: Run) -> bool:
        body, goal = run.stage.bodies[self.card], self.next_point()
        if run.time == 0:
            run.detector.ignore([self.card])
        self.finger = placed_points(run.stage.castle.shapes[self.card], run.poses[self.card], self._point)
        self.is_freed = not run.detector.collapsed and self._is_clear(run)
        if self.is_freed:
            run.world.remove(body)
            run.out_of_play.add(self.card)
        if self.is_freed or goal is None or run.detector.collapsed:
            run.world.hold(None)
            self.is_holding = False
            return False
        before = self._arm.place
        self._arm.reach(goal * (1, 1, 0))
        # The finger rides up and down with the card, and neither lifts it nor presses on the heap.
        target = np.append((self.start + before)[:2], self.finger[2])
        run.world.hold(Grip(body, self._point, target, (self._arm.place - before) / STROKE_S))
        return True

    def result(self, run: Run, **found: Any) -> PullResult:
        found["motion"] = f"{run.stage.castle.cards[self.card].name} pulled by hand"
        toppled = tuple(one.number for one in found["castles"] if one.verdict is Verdict.COLLAPSED)
        force = round(run.peak_grip_force, 6)
        return PullResult(**found, card=self.card, freed=self.is_freed, peak_force_n=force, toppled=toppled)

    def _is_clear(self, run: Run) -> bool:
        if np.linalg.norm(self.finger - self.start) < LEAST_TRAVEL:
            return False
        shapes, poses = run.stage.castle.shapes, run.poses.bent_by(None)
        moved = np.linalg.norm(poses.position - run.stage.castle.poses.position, axis=1)
        has_ridden = self._is_loose & (moved > 2 * shapes[self.card].half_sizes[0].max())
        others = self._others[~has_ridden[self._others]]
        apart = np.linalg.norm(poses.position[others, :2] - poses.position[self.card, :2], axis=1)
        if (apart < shapes[self.card].half_sizes[0].min()).any():
            return False
        near = others[apart < self._reaches[others] + self._reaches[self.card] + CLEAR_BY]
        own = Boxes.of([shapes[self.card]], poses[[self.card]])
        column = replace(own, halves=np.add(own.halves, (CLEAR_BY, CLEAR_BY, HIGHEST_HEAP)))
        return deepest_overlap(column, Boxes.of([shapes[card] for card in near], poses[near]))[1] is None


class CarryByHand(HandScript):
    """The support is the hand under the castle. Its footsteps are those of `style`, in step with its speed.

    If the path ends before the castle is down at `seat`, the hand stops, and then `walk` is played.
    """

    rate, fastest = (6.0, 2.0), (2.0, 0.15)

    def __init__(self, seat: Floats, style: Style, walk: Motion, gesture: Gesture) -> None:
        self._support = Steered()
        super().__init__("carry", self._support, gesture)
        self.seat, self.has_arrived = seat, False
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
        self._arm.reach(np.append(level, min(max(goal[2], -BELOW), CARRY_HEIGHT)))
        if self.place[2] <= 0:
            self._arm.place[2], self._arm.velocity = 0.0, np.zeros(3)
            self.has_arrived = self.is_over_the_seat

    def _steps(self, time: float) -> Floats:
        """Surge and bounce with each step, and sway with every two."""
        x, y, _ = self._arm.velocity * self._style.peak / self._style.speed
        phase = math.tau * sum(STEP_HZ) / 2 * time
        surge, sway, bounce = math.sin(phase), math.sin(phase / 2), math.cos(phase)
        return np.array([x * surge - y * sway, y * surge + x * sway, math.hypot(x, y) * bounce])


class Underway(NamedTuple):
    """A move's run, and what takes that to its end and says what came of it."""

    run: Run
    conclude: Callable[[], tuple[Outcome, Replay | None]]


class LiveMove:
    """A move by hand. Call `stroke` for each `STROKE_S` while it `is_holding`; then give it to `Game.play`.

    It changes no game until then. Playing its `move` instead comes to exactly the same.
    """

    def __init__(self, move: Move, underway: Underway, longest: float = LONGEST_PATH_S) -> None:
        self.run, self.conclude = underway
        self.longest = longest  # Seconds, after which the hand lets go.
        self._move = move

    @property
    def script(self) -> HandScript:
        return cast(HandScript, self.run.script)

    @property
    def move(self) -> Move:
        """With the path so far."""
        return replace(cast(Any, self._move), hand=self.script.gesture)

    @property
    def poses(self) -> Poses:
        """Of the cards, on their support."""
        return self.run.poses if self.time else self.run.stage.poses()

    @property
    def time(self) -> float:
        return self.run.time

    @property
    def is_holding(self) -> bool:
        return self.script.is_holding and not self.run.is_done and self._has_time(self.script.path)

    def stroke(self, hand: Sequence[float]) -> None:
        """Go on for `STROKE_S`, with the hand at an x, y and z from where it began."""
        if len(hand) != 3 or not all(map(math.isfinite, hand)):
            raise InputError("The hand's place must be three numbers: an x, a y and a z.")
        if self.is_holding:
            x, y, z = (round(float(along), DECIMALS) for along in hand)
            self.script.path.append((x, y, z))
            self.run.advance()

    def coast(self) -> None:
        """Let go, and go on for one stroke. This is only for watching, until the `run` is done."""
        self.run.advance()

    def _has_time(self, path: Sequence[object]) -> bool:
        return (len(path) + 1) * STROKE_S <= self.longest + 1e-9
