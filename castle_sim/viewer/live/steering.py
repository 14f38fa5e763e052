"""A move by hand in the window: it is fed with the pointer's path, at the pace of the real clock."""

import time
from collections import deque
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.castle.model import Castle
from castle_sim.castle.plan import Piece
from castle_sim.games.hand import HoldScript, LiveMove, Underway, taken_up
from castle_sim.games.moves import STROKE_S, Gesture, Place
from castle_sim.games.placing import preview
from castle_sim.games.sites.site import builder_at, cleared_up, stage_of
from castle_sim.games.variants import HouseRules
from castle_sim.physics.world import TableTop
from castle_sim.scenario import Scenario
from castle_sim.simulation.loop import Run
from castle_sim.units import DEG
from castle_sim.viewer.live.pacing import BUDGETS, LONGEST_TICK
from castle_sim.viewer.scene import SceneCards

USUAL_HELP = 0.5
BEHIND = 12  # Strokes. Physics that is so far behind leaves out those in which the pointer kept still.


@dataclass
class HandSettings:
    """One person's choices. With the hand off, a drag orbits or aims, and only a click places."""

    is_on: bool = True
    help: float = USUAL_HELP


class Steering:
    """If the physics cannot keep up, the hand lags behind the pointer. It is never made to move faster."""

    def __init__(self, live: LiveMove) -> None:
        self.live, self.goal = live, np.zeros(3)
        self.is_let_go = False
        self._passed = [self.goal]  # Where the pointer has been since the last stroke was queued.
        self._queue: deque[Floats] = deque()
        self._owed = 0.0

    @property
    def cards(self) -> SceneCards:
        return replace(SceneCards.of(self.live.run.stage.castle), poses=self.live.poses)

    @property
    def is_holding(self) -> bool:
        return self.live.is_holding and not self.is_let_go

    def move_to(self, goal: Floats) -> None:
        if not self.is_let_go:
            self.goal = goal
            self._passed.append(goal)

    def tick(self, seconds: float) -> None:
        strokes, self._owed = divmod(self._owed + min(seconds, LONGEST_TICK) + 1e-9, STROKE_S)
        if strokes and (not self.is_let_go or len(self._passed) > 1):
            self._queue_up(int(strokes))
        live, deadline, done = self.live, time.perf_counter() + BUDGETS[1], 0
        while not live.run.is_done and not (done and time.perf_counter() > deadline):
            if self._queue and live.is_holding:
                live.stroke(self._queue.popleft().tolist())
            elif done < strokes and not self.is_holding:
                live.coast()
            else:
                break
            done += 1

    def _queue_up(self, strokes: int) -> None:
        """Pointer events have no times, so those between two pictures are spread evenly."""
        passed, self._passed = np.array(self._passed), [self.goal]
        if len(self._queue) < BEHIND or len(passed) > 1:
            moments, events = np.linspace(0, len(passed) - 1, strokes + 1)[1:], np.arange(len(passed))
            self._queue.extend(np.column_stack([np.interp(moments, events, along) for along in passed.T]))


def take_up(castle: Castle, part: Piece, scenario: Scenario, top: TableTop, help: float) -> LiveMove:
    """A part in the hand, over a castle in the scenario's physics. Only what falls is cleared away."""
    builder = builder_at(castle, scenario.engine, scenario.bending)
    aimed = preview(castle, part, HouseRules().slack_deg * DEG)
    held = taken_up(builder, aimed)
    stage = stage_of(builder, aimed, scenario.engine)
    stage.world.air, stage.world.top = scenario.to_air(), top
    run = Run(stage, HoldScript(stage, held, Gesture(help=help)), record=True)
    return LiveMove(Place(part), Underway(run, partial(cleared_up, run, builder, clears="fallen")))  # type: ignore[arg-type]
