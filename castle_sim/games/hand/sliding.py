"""Kitzune by hand: a finger slides one card over the table, wherever it goes."""

from dataclasses import replace
from typing import Any

import numpy as np

from castle_sim.cards.bends import placed_points
from castle_sim.cards.boxes import Boxes, deepest_overlap
from castle_sim.castle.plan import Point
from castle_sim.games.hand.arm import LONGEST_S, Arm, HandScript, helped
from castle_sim.games.moves import STROKE_S, Gesture
from castle_sim.motion.signals import Still
from castle_sim.physics.world import Grip
from castle_sim.simulation.loop import Run
from castle_sim.simulation.pull import CLEAR_BY
from castle_sim.simulation.results import PullResult, Verdict
from castle_sim.simulation.stage import Stage
from castle_sim.units import MM

LEAST_TRAVEL = 20 * MM  # Even a card that lies by itself has to be slid.
HIGHEST_HEAP = 200 * MM
# With no help, and with all.
RATE = (25.0, 8.0)  # rad/s
FASTEST = (3.0, 0.12)  # m/s


class SlideScript(HandScript):
    """The card is taken away once it overlaps no other, seen from above. A topple ends the pull.

    A Heki that has ridden on it for a card's length is left there, or no slow pull could be rid of it.
    """

    def __init__(self, stage: Stage, card: int, point: Point, gesture: Gesture) -> None:
        super().__init__("pull", Still(2 * LONGEST_S), gesture)
        self.card, self.is_freed = card, False
        self._point = np.array([*point, 0.0])
        self._arm = Arm(helped(RATE, self.help), helped(FASTEST, self.help))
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
