"""The work that a search hands out, and the worker that does it."""

import contextvars
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from castle_sim.cancelling import Cancelled, cancelled_by, stop_if_cancelled
from castle_sim.design.genome import Genome, Plain
from castle_sim.design.goals import DesignGoal
from castle_sim.design.measuring import holds, is_sound
from castle_sim.design.problem import CheckEnding, FinalistCheck, Individual, Problem
from castle_sim.design.refining import Refiner
from castle_sim.errors import InputError
from castle_sim.parallel.process import heartbeat
from castle_sim.physics.engines import ENGINES
from castle_sim.simulation.doubts import Luck
from castle_sim.simulation.stage import Stage, set_up

SEARCH_SEEDS = 1_000_000  # The search's seeds begin this far above the scenario's, and the test's at it.
# Each further trial of a castle is turned by this, so that it cannot hide a weakness between two directions.
TURN_DEG = 202.5
TOWER_DEG = 90.0  # Where most plain towers are weakest, so that one which is no contender shows it at once.


class BreedTask(NamedTuple):
    """Make a castle, from a parent or from nothing, and give it its first trial."""

    number: int
    goal: int  # Its place in the problem's goals.
    parent: Genome | None
    mate: Genome | None
    best_score: float


class TrialTask(NamedTuple):
    """Build a castle with one more seed of the search's, and find its weakest reading."""

    number: int
    goal: int
    design: Individual
    earlier: int  # How many trials it has had.
    cutoff: float = 0.0  # A reading at or under this ends the trial.


class FinalTest(NamedTuple):
    """Build a castle with a seed that the search never saw, and take a reading in each direction."""

    design: Individual
    seed: int


class CheckTask(NamedTuple):
    """Put a castle through a check."""

    design: Individual
    check: FinalistCheck
    cpu_s: float  # It is then given up.


Task = BreedTask | TrialTask | FinalTest | CheckTask


@dataclass
class TaskResult:
    design: Individual | None = None  # None if no castle was worth a trial.
    height: float = 0.0
    readings: dict[float, float] = field(default_factory=dict)  # By direction. All are 0 if it did not go up.
    ending: CheckEnding = CheckEnding.UNFINISHED  # Of a check.
    screened: int = 0
    cpu_s: float = 0.0


def final_luck(problem: Problem, seed: int) -> Luck:
    """The cards of the final test: those of the attempts of `rate`."""
    return Luck.of_attempt(seed - problem.scenario.seed, problem.scenario.seed)


class _Deadline(threading.Event):
    """A flag that sets itself when a clock passes a time, and that lets the caller's own flag through."""

    def __init__(self, clock: Callable[[], float], ends_at: float) -> None:
        super().__init__()
        self._clock, self._ends_at, self._outer = clock, ends_at, contextvars.copy_context()

    def is_set(self) -> bool:
        self._outer.run(stop_if_cancelled)
        heartbeat()
        return self._clock() > self._ends_at


@contextmanager
def given_up_at(clock: Callable[[], float], ends_at: float) -> Iterator[None]:
    """The work within is dropped, with no error, once the clock passes that time."""
    try:
        with cancelled_by(_Deadline(clock, ends_at)):
            yield
    except Cancelled:
        stop_if_cancelled()


@dataclass(frozen=True)
class TaskRunner:
    problem: Problem

    def __call__(self, task: Task) -> TaskResult:
        started = time.thread_time()
        match task:
            case BreedTask():
                outcome = self._breed(task)
            case TrialTask():
                turn = TOWER_DEG if isinstance(task.design, Plain) else TURN_DEG * task.earlier
                goal = self.problem.goals[task.goal]
                outcome = self._trial(goal, task.design, task.number, turn, task.cutoff, task.earlier)
            case FinalTest():
                outcome = self._test(task)
            case CheckTask():
                outcome = TaskResult(task.design)
                with given_up_at(time.thread_time, started + task.cpu_s):
                    outcome.ending = self._ending(task.design, task.check)
        outcome.cpu_s = time.thread_time() - started
        return outcome

    def _breed(self, task: BreedTask) -> TaskResult:
        goal = self.problem.goals[task.goal]
        rng = Random(f"{self.problem.scenario.seed} {task.number}")
        # A castle with a bare ridge would seldom pass a check on an engine that cannot hold one.
        shuns_bare_tents = not all(ENGINES[one.engine].holds_bare_ridge for one in self.problem.checked_with)
        refiner = Refiner(goal, self.problem.space, rng, shuns_bare_tents, self.problem.scenario.bending)
        guess = refiner.new_castle() if task.parent is None else refiner.child(task.parent, task.mate)
        outcome = TaskResult()
        if guess and goal.is_worth_a_trial(guess.outline.height, task.best_score):
            genome, cutoff = guess.outline.genome, goal.cutoff(task.best_score)
            outcome = self._trial(goal, genome, task.number, guess.weakest_deg, cutoff)
        outcome.screened = refiner.screened
        return outcome

    def _trial(
        self,
        goal: DesignGoal,
        design: Individual,
        number: int,
        first_deg: float,
        cutoff: float,
        earlier: int = 0,
    ) -> TaskResult:
        stage = self._built(design, self.problem.scenario.seed + SEARCH_SEEDS + number, goal.luck(earlier))
        outcome = TaskResult(design, stage.castle.height if stage else 0.0)
        # A plain tower meets every direction at once, since the wrong one as baseline would flatter the gain.
        is_plain = isinstance(design, Plain)
        for step in goal.directions if is_plain else goal.search_directions:
            direction = (first_deg + step) % 360
            reading = goal.search_reading(stage, direction, is_plain) if stage else 0.0
            outcome.readings[direction] = reading
            if reading <= cutoff:
                break
        return outcome

    def _ending(self, design: Individual, check: FinalistCheck) -> CheckEnding:
        stage = self._built(design, check.seed, self.problem.slippery_luck, **check.physics._asdict())
        if stage is None:
            return CheckEnding.UNBUILDABLE
        if not check.asked:  # A tall castle may topple so slowly that it outlasts the builder's wait.
            return CheckEnding.PASSED if holds(stage, 0.0, 0.0) else CheckEnding.UNBUILDABLE
        has_held = self.problem.goal.bears(stage, check.direction_deg, check.asked, isinstance(design, Plain))
        return CheckEnding.PASSED if has_held else CheckEnding.FELL

    def _test(self, task: FinalTest) -> TaskResult:
        stage = self._built(task.design, task.seed, final_luck(self.problem, task.seed))
        goal, is_plain = self.problem.goal, isinstance(task.design, Plain)
        readings = {way: goal.reading(stage, way, is_plain) if stage else 0.0 for way in goal.directions}
        return TaskResult(task.design, readings=readings)

    def _built(self, design: Individual, seed: int, luck: Luck, **physics: object) -> Stage | None:
        """None unless it went up soundly."""
        try:
            stage = set_up(self.problem.attempt_at(design, seed, luck).changed(physics))
        except InputError:
            if isinstance(design, Plain) or not design.buttresses:
                raise
            return None  # One buttress starts inside another.
        return stage if is_sound(stage, self.problem.genome_of(design).levels) else None
