"""Running a search: breed, choose the winner, test it afresh, and write it down."""

import math
import os
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from pathlib import Path
from statistics import fmean

import numpy as np

from castle_sim.arguments import whole_number
from castle_sim.cancelling import Cancelled, stop_if_cancelled
from castle_sim.cards.stock import kit_text
from castle_sim.design import store
from castle_sim.design.budget import BREEDING, CHOOSING, LEAST_TEST_SEEDS, Budget
from castle_sim.design.findings import Contender, Findings, Measurement, TradePoint
from castle_sim.design.genome import Plain
from castle_sim.design.population import Entry, Population
from castle_sim.design.problem import Individual, Problem, physics_for_checks
from castle_sim.design.selection import Selection
from castle_sim.design.store import SearchFiles
from castle_sim.design.tasks import (
    BreedTask,
    CheckTask,
    FinalTest,
    Task,
    TaskResult,
    TaskRunner,
    final_luck,
    given_up_at,
)
from castle_sim.errors import InputError
from castle_sim.parallel.pool import WARM
from castle_sim.parallel.process import TaskFailure
from castle_sim.parallel.tasks import check_settings, run_tasks
from castle_sim.time_limit import TimeLimit
from castle_sim.units import MM

RUNNERS_UP = 3
SAVED_EVERY = 10.0  # s
MOST_FAILURES = 10  # In a row, of tasks that raise an error, crash or hang.
LAST_TRIALS = 20  # At most, once breeding has ended, and so many more for each finalist that is taken up.
MOST_FINALISTS = 8
CHECK_COST = 0.3  # A check has one direction, so it takes about this share of a trial.
WRITING_S = 1.5  # Kept back for the report.
MOST_SEEDS = 10_000


@dataclass(frozen=True)
class SearchProgress:
    """A search under way."""

    doing: str  # "searching", "checking" or "testing".
    share: float  # Of the whole, roughly.
    evaluated: int
    best: Contender | None  # So far, by the search's own seeds.


class SearchRun:
    """One run of a search, which may go on from another: it hands out the tasks and keeps the clock."""

    def __init__(
        self,
        population: Population,
        budget: Budget,
        checks: int,
        outputs: SearchFiles | None,
        jobs: int | None,
        scheduler: str | None,
        progress: Callable[[SearchProgress], object],
        on_note: Callable[[str], object],
        deadline: float = math.inf,
    ) -> None:
        """At the `deadline`, by `time.monotonic`, whatever is under way is dropped."""
        self._deadline, self.is_cut_short = deadline, False
        self.population, self.problem = population, population.problem
        self.budget, self.outputs = budget, outputs
        self._jobs, self._scheduler, self._progress, self._on_note = jobs, scheduler, progress, on_note
        self._clock = self._saved_at = time.monotonic()
        self._breeding = self._last_trials = self._failures = 0
        self._selection, self._has_chosen = Selection(population, checks, budget.check_cpu_s), False
        self._contenders: dict[Individual, Contender] = {}
        self._tested: dict[Individual, Measurement] = {}
        # Not the search's, so a later run does not count them.
        self._testing_s = self._testing_cpu_s = 0.0

    def breed(self) -> None:
        """Search, and choose the winner."""
        if self.budget.time_used(self.population.spent) < CHOOSING:
            self._selection.retry_unfinished()
        self._report_search()
        has_worked = True
        while has_worked and not self.is_cut_short:  # The last results may make more trials or checks due.
            has_worked = False
            with closing(self._outcomes(self._due())) as outcomes:
                for task, outcome in outcomes:
                    assert not isinstance(task, FinalTest)
                    has_worked, self._breeding = True, self._breeding - isinstance(task, BreedTask)
                    self.population.add(task, outcome)
                    self.population.spent.seconds += self._lap()
                    if self.outputs and self._clock - self._saved_at > SAVED_EVERY:
                        self._save()
                    self._report_search()
        self.population.spent.seconds += self._lap()
        self._has_chosen = not self.is_cut_short
        self._save()

    def test(self, trials: int, is_timed: bool = False) -> None:
        """The winner and the plain tower on fresh seeds. If `is_timed`, it begins none that would overrun."""
        if not trials or self.is_cut_short:
            return
        scenario, ways = self.problem.scenario, self.problem.goal.directions
        designs = list(dict.fromkeys(entry.design for entry in self._leaders() if entry))
        seeds: list[int] = []
        found: dict[Task, TaskResult] = {}

        def tests() -> Iterator[FinalTest]:
            for seed in range(scenario.seed, scenario.seed + trials):
                left = (len(seeds) + 1) * len(designs) - len(found)
                if is_timed and len(seeds) >= LEAST_TEST_SEEDS and self._overruns(len(found), left):
                    return
                seeds.append(seed)
                yield from (FinalTest(design, seed) for design in designs)

        self._report("testing", CHOOSING)
        with closing(self._outcomes(tests())) as outcomes:
            for test, outcome in outcomes:
                found[test] = outcome
                self._testing_s += self._lap()
                self._testing_cpu_s += outcome.cpu_s
                self._report("testing", CHOOSING + (1 - CHOOSING) * len(found) / (trials * len(designs)))
        self._testing_s += self._lap()
        seeds = [seed for seed in seeds if all(FinalTest(design, seed) in found for design in designs)]
        is_in_doubt = "friction" in self.problem.doubts
        slippery = tuple(
            seed for seed in seeds if is_in_doubt and final_luck(self.problem, seed).friction < 0.5
        )
        for design in designs if seeds else ():
            rows = [[found[FinalTest(design, seed)].readings.get(way, 0.0) for way in ways] for seed in seeds]
            self._tested[design] = Measurement(
                scenario.engine, scenario.bending, tuple(seeds), ways, np.array(rows), slippery
            )

    def finish(self) -> Findings | None:
        """What has been found so far, written out."""
        self._save()
        best, plain = self._leaders()
        if best is None:
            return None
        population, spent = self.population, self.population.spent
        others = [one for one in population.ranked(are_plain=False) if one is not best]
        neighbours = [population.ranked(goal) for goal in range(1, len(self.problem.goals))]
        findings = Findings(
            goal=self.problem.goal,
            kit=self.problem.kit,
            best=self._contender(best),
            baseline=self._contender(plain) if plain else None,
            runners_up=tuple(map(self._contender, others[:RUNNERS_UP])),
            other_heights=tuple(self._contender(ranked[0]) for ranked in neighbours if ranked),
            points=[
                TradePoint(round(one.height / MM, 1), round(fmean(one.readings), 4), one.is_plain)
                for one in population.entries.values()
                if population.score(one)
            ],
            passed_over=tuple(map(self._contender, self._selection.passed_over(best))),
            doubts=self.problem.doubts,
            is_cut_short=self.is_cut_short,
            evaluated=spent.evaluated,
            simulated=population.simulated,
            screened=spent.screened,
            minutes=round((spent.seconds + self._testing_s) / 60, 2),
            cpu_minutes=round((spent.cpu_s + self._testing_cpu_s) / 60, 2),
        )
        if self.outputs:
            self.outputs.write(findings, population)
        return findings

    def _overruns(self, done: int, left: int) -> bool:
        """Whether so many more tests, at the pace of those that are done, would pass the budget."""
        spent, growth = self.population.spent, 1 + left / max(done, 1)
        seconds, cpu_s = spent.seconds + growth * self._testing_s, spent.cpu_s + growth * self._testing_cpu_s
        return self.budget.time_used(replace(spent, seconds=seconds, cpu_s=cpu_s)) > 1

    def _has_time_for(self, trials: int) -> bool:
        """Whether so many trials like the leader's would leave time for its check and the shortest test."""
        best, plain = self._leaders()
        if best is None:
            return True
        tested = best.cpu_s + (plain.cpu_s if plain and plain is not best else 0.0)
        ending = CHECK_COST * best.cpu_s + LEAST_TEST_SEEDS * self.problem.goal.test_cost * tested
        return self.budget.affords(self.population.spent, trials * best.cpu_s + ending)

    def _may_breed(self) -> bool:
        is_early = self.budget.used(self.population.spent, self._breeding) < BREEDING
        return is_early and self._has_time_for(2)  # A new leader's first trial, and a second seed for it.

    def _due(self) -> Iterator[Task]:
        population, spent, selection = self.population, self.population.spent, self._selection
        while self._may_breed() or not spent.evaluated + self._breeding:
            task = population.next_trial() or selection.next_in_breeding() or population.next_breed()
            self._breeding += isinstance(task, BreedTask)
            yield task
        while True:
            has_time = self.budget.time_used(spent) < CHOOSING and self._has_time_for(1)
            # The plain towers get their first trials up to the deadline, or the baseline would be too low.
            is_over = not has_time or self._last_trials >= LAST_TRIALS * (1 + selection.finalists)
            if trial := population.next_trial(is_closing=True, only_plain=is_over):
                self._last_trials += not isinstance(trial.design, Plain)
                yield trial
            elif self._breeding or population.has_trials_under_way:  # They may change the leader.
                return
            elif check := selection.next_in_closing(has_time and selection.finalists < MOST_FINALISTS):
                self._report_search()
                yield check
            else:
                return

    def _outcomes(self, tasks: Iterable[Task]) -> Generator[tuple[Task, TaskResult], None, None]:
        """With one job the work is done in this process, and in order, so that a search can be repeated."""
        worker = TaskRunner(self.problem)
        if self._jobs == 1 and self._scheduler is None:
            for task in tasks:
                done = None
                with given_up_at(time.monotonic, self._deadline):
                    done = worker(task)
                if done is None:
                    self.is_cut_short = True
                    return
                yield task, done
            return
        finishing = run_tasks(
            worker,
            tasks,
            jobs=self._jobs,
            scheduler=self._scheduler,
            prepare=self.problem.load_solvers,
            on_note=self._on_note,
            stay_warm=True,
            deadline=self._deadline,
        )
        with closing(finishing):
            for task, outcome in finishing:
                stop_if_cancelled()
                self._failures = self._failures + 1 if isinstance(outcome, TaskFailure) else 0
                yield task, self._failed(task, outcome) if isinstance(outcome, TaskFailure) else outcome
        self.is_cut_short = time.monotonic() >= self._deadline

    def _failed(self, task: Task, failure: TaskFailure) -> TaskResult:
        if failure.kind == "refused" or self._failures >= MOST_FAILURES:
            self._save()
            raise InputError(f"A trial failed: {failure.message}")
        if isinstance(task, CheckTask):
            self._on_note(f"A check did not finish: {failure.message}")
            return TaskResult(task.design)
        self._on_note(f"A trial failed, and counts as a fall: {failure.message}")
        return TaskResult() if isinstance(task, BreedTask) else TaskResult(task.design, readings={0.0: 0.0})

    def _leaders(self) -> tuple[Entry | None, Entry | None]:
        """The best of all, and the best plain tower."""
        towers = self.population.ranked(are_plain=True)
        return self._selection.winner(self._has_chosen), towers[0] if towers else None

    def _contender(self, entry: Entry) -> Contender:
        if entry.design not in self._contenders:
            genome, scenario = self.problem.genome_of(entry.design), self.problem.scenario_of(entry.design)
            cards, space = self.problem.cards_of(scenario), self.problem.space
            folded = {kind: count for kind, count in cards.items() if kind not in self.problem.kit}
            self._contenders[entry.design] = Contender(
                scenario, entry.is_plain, 0.0, genome.levels, space.taken(cards), 0.0, folded=folded
            )
        return replace(
            self._contenders[entry.design],
            height_mm=round(entry.height / MM, 1),
            in_search=round(fmean(entry.readings), 4),
            fresh=self._tested.get(entry.design),
            checks=tuple(entry.checks),
        )

    def _report_search(self) -> None:
        doing = "checking" if self._selection.finalists and self.problem.checked_with else "searching"
        self._report(doing, min(self.budget.used(self.population.spent), CHOOSING))

    def _report(self, doing: str, share: float) -> None:
        best, evaluated = self._leaders()[0], self.population.spent.evaluated
        self._progress(
            SearchProgress(doing, min(share, 1.0), evaluated, self._contender(best) if best else None)
        )

    def _lap(self) -> float:
        before, self._clock = self._clock, time.monotonic()
        return self._clock - before

    def _save(self) -> None:
        self._saved_at = time.monotonic()
        if self.outputs:
            self.outputs.save(self.population)


class SearchInterrupted(KeyboardInterrupt):
    """Ctrl-C stopped a search. Its files hold the best so far, as `findings` does if there is any."""

    def __init__(self, findings: Findings | None) -> None:
        super().__init__()
        self.findings = findings


def search(
    problem: Problem,
    budget: Budget,
    out: str | os.PathLike[str] | None,
    trials: int | None,
    checks: int,
    jobs: int | None,
    scheduler: str | None,
    progress: Callable[[SearchProgress], object],
    on_note: Callable[[str], object],
) -> Findings:
    """Solve a problem within a budget. `castle_sim.design_castle` describes the other arguments."""
    check_settings(jobs, scheduler)
    limit = TimeLimit(budget.minutes).keep_back(WRITING_S * (out is not None)) if budget.minutes else None
    is_timed = trials is None  # A number of seeds that was asked for is kept, up to the deadline.
    trials = whole_number("trials", problem.goal.trials if trials is None else trials, 0, MOST_SEEDS)
    checks = whole_number("checks", checks, 0, MOST_SEEDS)
    outputs = None if out is None else SearchFiles.checked(Path(out))
    if outputs:
        problem = store.with_its_cards(problem, outputs.state, on_note)
    if trials and checks:
        problem = replace(problem, checked_with=physics_for_checks(problem.goal, problem.scenario, on_note))
    population = outputs.resumed(problem, on_note) if outputs else Population(problem)
    if scheduler is None:  # Compile once here, rather than in every worker.
        load = partial(problem.load_solvers, rigid_too=outputs is not None)  # The report draws flat cards.
        limit.load(load, on_note) if limit else load(on_note)
    if outputs:  # Now, so that Ctrl-C does not wait for it.
        import_module("castle_sim.design.report")
    deadline = math.inf
    if limit:  # The phases share what is left for work.
        deadline = limit.deadline
        budget = replace(budget, minutes=max(deadline - time.monotonic(), 1.0) / 60)
    run = SearchRun(population, budget, checks, outputs, jobs, scheduler, progress, on_note, deadline)
    try:
        run.breed()
        run.test(trials, is_timed)
    except KeyboardInterrupt:
        WARM.stop()
        raise SearchInterrupted(run.finish()) from None
    except Cancelled:
        run.finish()
        raise
    if (findings := run.finish()) is None and run.is_cut_short:
        raise InputError("No castle had passed its first trial when time ran out. Give it more minutes.")
    if findings is None:
        raise InputError(
            f"The search found nothing for {problem.goal.describe()} from {kit_text(problem.kit)}. "
            "Give it more time or more cards, or ask for less."
        )
    return findings
