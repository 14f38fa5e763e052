"""The work that a rating hands out: one attempt at a castle, built once for all its tests."""

from typing import NamedTuple

from castle_sim.parallel.process import heartbeat
from castle_sim.physics.world import DivergedError
from castle_sim.rating.protocols import Protocol, Reading, ShakeTest
from castle_sim.scenario import Scenario
from castle_sim.simulation.doubts import Luck, attempt
from castle_sim.simulation.loop import Run
from castle_sim.simulation.results import Result
from castle_sim.simulation.stage import Stage, set_up
from castle_sim.units import DEG


class Attempt(NamedTuple):
    scenario: Scenario
    seed: int
    luck: Luck

    def built(self) -> Stage:
        return set_up(attempt(*self))


class Play(NamedTuple):
    """One test in one direction. `safe` is where its ramp may start."""

    protocol: Protocol
    direction_deg: float
    safe: float = 0.0


class AttemptResult(NamedTuple):
    went_up: bool | None  # None if the solver failed, which says nothing of the castle.
    readings: dict[Play, Reading]  # Without those in which it did.


class AttemptTask(NamedTuple):
    logbook: int
    number: int
    attempt: Attempt
    plays: tuple[Play, ...]

    def run(self) -> AttemptResult:
        stage, readings = self.attempt.built(), {}
        if stage.has_diverged or stage.fallen.any():
            return AttemptResult(None if stage.has_diverged else False, {})
        for play in self.plays:
            try:
                readings[play] = play.protocol.reading(stage, play.direction_deg, play.safe)
            except DivergedError:
                continue
        return AttemptResult(True, readings)


class ExampleTask(NamedTuple):
    """Shake one attempt again, to its end, and keep the frames."""

    logbook: int
    attempt: Attempt
    shake: ShakeTest
    direction_deg: float

    def run(self) -> Result:
        stage = self.attempt.built()
        return Run(stage, self.shake.script(stage, self.direction_deg * DEG), record=True).finish(heartbeat)


Task = AttemptTask | ExampleTask


def perform(task: Task) -> AttemptResult | Result:
    return task.run()
