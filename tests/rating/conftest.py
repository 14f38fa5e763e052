"""A stand-in for the workers, which answers by formula, so that a whole rating takes a moment."""

import time
import zlib

import numpy as np
import pytest

from castle_sim.rating import run
from castle_sim.rating.protocols import AttemptResult, Reading
from castle_sim.simulation.results import Mechanism


class Formulas:
    """`strength` takes an attempt and a play. The clock moves only by `seconds_each` for a task."""

    def __init__(self):
        self.strength = lambda attempt, play: 1.0
        self.goes_up = lambda attempt: True
        self.scatter, self.seconds_each, self.now, self.tasks = 0.1, 0.0, 0.0, []

    def reading(self, attempt, play):
        own = f"{attempt.scenario.castle} {attempt.seed} {play.protocol.key} {play.direction_deg}"
        noise = np.random.default_rng(zlib.crc32(own.encode())).lognormal(0, self.scatter)
        figure = self.strength(attempt, play) * noise
        return Reading(figure, figure, Mechanism.SLIPPED)

    def run_tasks(self, function, tasks, deadline, **_):
        for task in tasks:
            self.now = min(self.now + self.seconds_each, deadline)
            if self.now >= deadline:
                return
            self.tasks.append(task)
            went_up = self.goes_up(task.attempt)
            readings = {play: self.reading(task.attempt, play) for play in task.plays if went_up}
            yield task, AttemptResult(went_up, readings)


@pytest.fixture
def formulas(monkeypatch, tmp_path):
    stand_in = Formulas()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(run, "run_tasks", stand_in.run_tasks)
    monkeypatch.setattr(run.RatingRun, "_record_falls", lambda _: None)
    monkeypatch.setattr(time, "monotonic", lambda: stand_in.now)
    return stand_in
