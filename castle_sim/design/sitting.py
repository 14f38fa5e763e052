"""One sitting of a search: handing out its tasks, keeping its clock, and gathering what it found."""

import math
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from castle_sim.cancelling import stop_if_cancelled
from castle_sim.castle.plan import Tower
from castle_sim.design import store
from castle_sim.design.brief import Design
from castle_sim.design.budget import BREEDING, CHOOSING, Budget
from castle_sim.design.findings import Contender, Findings, Measurement, Point, Unfinished
from castle_sim.design.goals import MostLoad
from castle_sim.design.outputs import Outputs
from castle_sim.design.population import Entry, Population
from castle_sim.design.tasks import Breed, Outcome, Task, Test, Worker
from castle_sim.errors import InputError
from castle_sim.parallel.process import Failure
from castle_sim.parallel.tasks import run_tasks
from castle_sim.physics.engines import installed_engines, prepare
from castle_sim.units import MM

RUNNERS_UP = 3
SAVED_EVERY = 10.0  # s
MOST_FAILURES = 10  # In a row, of tasks that raise an error, crash or hang.
LAST_TRIALS = 20  # At most, once breeding has ended.
# A check may take the longer of a time and a share of the search. Piles of bent cards can take minutes.
CHECK_CPU_S, CHECK_SHARE = 25.0, 0.1
CHECKING = 0.88  # The share of the progress bar at which the checks begin.


@dataclass(frozen=True)
class Progress:
    """A search under way."""

    doing: str  # "searching", "testing" or "checking".
    share: float  # Of the whole, roughly.
    evaluated: int
    best: Contender | None  # So far, by the search's own seeds.


class Sitting:
    """One run of the command, which may go on from another."""

    def __init__(
        self,
        population: Population,
        budget: Budget,
        outputs: Outputs | None,
        jobs: int | None,
        scheduler: str | None,
        progress: Callable[[Progress], object],
        on_note: Callable[[str], object],
    ) -> None:
        self.population, self.brief, self.budget, self.outputs = population, population.brief, budget, outputs
        self._jobs, self._scheduler, self._progress, self._on_note = jobs, scheduler, progress, on_note
        self._clock = self._saved_at = time.monotonic()
        self._breeding, self._last_trials, self._failures = 0, LAST_TRIALS, 0
        self._contenders: dict[Design, Contender] = {}
        self._unfinished: list[Unfinished] = []
        self._tested: dict[Design, list[Measurement]] = {}
        self._testing_s = self._testing_cpu_s = (
            0.0  # Not the search's, so a later sitting does not count them.
        )

    def breed(self) -> None:
        self._report("searching", self.budget.used(self.population.spent))
        has_worked = True
        while has_worked:  # The last results may make more trials due.
            has_worked = False
            with closing(self._outcomes(self._due())) as outcomes:
                for task, outcome in outcomes:
                    assert not isinstance(task, Test)
                    has_worked, self._breeding = True, self._breeding - isinstance(task, Breed)
                    self.population.add(task, outcome)
                    self.population.spent.seconds += self._lap()
                    if self.outputs and self._clock - self._saved_at > SAVED_EVERY:
                        self._save()
                    self._report("searching", min(self.budget.used(self.population.spent), CHOOSING))
        self._save()

    def test(self, trials: int, checks: int) -> None:
        """The winner and the plain tower on fresh seeds, and then with bending and on the other engine."""
        designs = list(dict.fromkeys(entry.design for entry in self._leaders() if entry))
        if not trials:
            return
        directions = self.brief.goal.directions
        self._measure("testing", (CHOOSING, CHECKING), trials, {(one, ()): directions for one in designs})
        # These are costly, so they take only the weakest direction.
        weakest = {one: self._tested[one][0].direction_deg for one in designs}
        plans = {
            (one, changes): (weakest[one],)
            for changes in (self._other_physics() if checks else [])
            for one in designs
        }
        allowance = max(CHECK_CPU_S, CHECK_SHARE * self.population.spent.cpu_s)
        self._measure("checking", (CHECKING, 1.0), checks, plans, allowance)

    def finish(self) -> Findings | None:
        """What has been found so far, written out."""
        self._save()
        best, plain = self._leaders()
        if best is None:
            return None
        population, spent = self.population, self.population.spent
        others = [one for one in population.ranked(are_plain=False) if one is not best]
        neighbours = [population.ranked(goal) for goal in range(1, len(self.brief.goals))]
        findings = Findings(
            goal=self.brief.goal,
            kit=self.brief.kit,
            best=self._contender(best),
            baseline=self._contender(plain) if plain else None,
            runners_up=tuple(map(self._contender, others[:RUNNERS_UP])),
            other_heights=tuple(self._contender(ranked[0]) for ranked in neighbours if ranked),
            points=[
                Point(round(one.height / MM, 1), round(fmean(one.readings), 4), one.is_plain)
                for one in population.entries.values()
                if population.score(one)
            ],
            unfinished_checks=tuple(self._unfinished),
            evaluated=spent.evaluated,
            simulated=population.simulated,
            screened=spent.screened,
            minutes=round((spent.seconds + self._testing_s) / 60, 2),
            cpu_minutes=round((spent.cpu_s + self._testing_cpu_s) / 60, 2),
        )
        if self.outputs:
            self.outputs.write(findings)
        return findings

    def _due(self) -> Iterator[Task]:
        population, spent = self.population, self.population.spent
        while True:
            is_breeding = (
                self.budget.used(spent, self._breeding) < BREEDING or not spent.evaluated + self._breeding
            )
            # The plain towers get all their trials whatever the budget, or the baseline would be too low.
            is_over = not is_breeding and (self._last_trials <= 0 or self.budget.time_used(spent) >= CHOOSING)
            if trial := population.next_trial(is_closing=not is_breeding, only_plain=is_over):
                self._last_trials -= not (is_breeding or isinstance(trial.design, Tower))
                yield trial
            elif is_breeding:
                self._breeding += 1
                yield population.next_breed()
            else:
                return

    def _other_physics(self) -> list[tuple[tuple[str, object], ...]]:
        scenario = self.brief.scenario
        wanted = [("native", True), ("native", False), ("bullet", False)]
        if isinstance(
            self.brief.goal, MostLoad
        ):  # Rigid cards cannot buckle, so they are no check on a load.
            wanted = wanted[:1]
        elif "bullet" not in installed_engines():
            self._on_note("PyBullet is not installed, so the winner is not checked on it.")
            wanted = wanted[:2]
        others = [one for one in wanted if one != (scenario.engine, scenario.bending)]
        return [(("engine", engine), ("bending", bending)) for engine, bending in others]

    def _measure(
        self,
        doing: str,
        shares: tuple[float, float],
        count: int,
        plans: Mapping[tuple[Design, tuple[tuple[str, object], ...]], tuple[float, ...]],
        cpu_s: float = math.inf,
    ) -> None:
        scenario = self.brief.scenario
        seeds = tuple(range(scenario.seed, scenario.seed + count))
        tests = [
            Test(design, seed, ways, changes, cpu_s)
            for (design, changes), ways in plans.items()
            for seed in seeds
        ]
        found: dict[Task, Outcome] = {}
        self._report(doing, shares[0])
        with closing(self._outcomes(tests)) as outcomes:
            for test, outcome in outcomes:
                found[test] = outcome
                self._testing_s += self._lap()
                self._testing_cpu_s += outcome.cpu_s
                self._report(doing, shares[0] + (shares[1] - shares[0]) * len(found) / len(tests))
        for (design, changes), ways in plans.items():
            own = [found[Test(design, seed, ways, changes, cpu_s)] for seed in seeds]
            run = scenario.changed(dict(changes))
            if any(outcome.design is None for outcome in own):
                self._unfinished.append(
                    Unfinished(isinstance(design, Tower), run.engine, run.bending, round(cpu_s))
                )
                continue
            rows = [[outcome.readings.get(way, 0.0) for way in ways] for outcome in own]
            measured = Measurement(run.engine, run.bending, seeds, ways, np.array(rows))
            self._tested.setdefault(design, []).append(measured)

    def _outcomes(self, tasks: Iterable[Task]) -> Generator[tuple[Task, Outcome], None, None]:
        """With one job the work is done in this process, and in order, so that a search can be repeated."""
        worker = Worker(self.brief)
        if self._jobs == 1 and self._scheduler is None:
            yield from ((task, worker(task)) for task in tasks)
            return
        finishing = run_tasks(
            worker,
            tasks,
            jobs=self._jobs,
            scheduler=self._scheduler,
            prepare=prepare,
            on_note=self._on_note,
            stay_warm=True,
        )
        with closing(finishing):
            for task, outcome in finishing:
                stop_if_cancelled()
                self._failures = self._failures + 1 if isinstance(outcome, Failure) else 0
                yield task, self._failed(task, outcome) if isinstance(outcome, Failure) else outcome

    def _failed(self, task: Task, failure: Failure) -> Outcome:
        if failure.kind == "refused" or self._failures >= MOST_FAILURES:
            self._save()
            raise InputError(f"A trial failed: {failure.message}")
        self._on_note(f"A trial failed, and counts as a fall: {failure.message}")
        return Outcome() if isinstance(task, Breed) else Outcome(task.design, readings={0.0: 0.0})

    def _leaders(self) -> tuple[Entry | None, Entry | None]:
        """The best of all, and the best plain tower."""
        best, plain = (next(iter(self.population.ranked(are_plain=kind)), None) for kind in (None, True))
        return best, plain

    def _contender(self, entry: Entry) -> Contender:
        if entry.design not in self._contenders:
            layout, scenario = self.brief.layout_of(entry.design), self.brief.scenario_of(entry.design)
            kit = self.brief.cards_of(scenario)
            self._contenders[entry.design] = Contender(scenario, entry.is_plain, 0.0, layout.levels, kit, 0.0)
        tested = self._tested.get(entry.design, [])
        return replace(
            self._contenders[entry.design],
            height_mm=round(entry.height / MM, 1),
            in_search=round(fmean(entry.readings), 4),
            fresh=tested[0] if tested else None,
            checks=tuple(tested[1:]),
        )

    def _report(self, doing: str, share: float) -> None:
        best = self._leaders()[0]
        self._progress(
            Progress(
                doing,
                min(share, 1.0),
                self.population.spent.evaluated,
                self._contender(best) if best else None,
            )
        )

    def _lap(self) -> float:
        before, self._clock = self._clock, time.monotonic()
        return self._clock - before

    def _save(self) -> None:
        self._saved_at = time.monotonic()
        if self.outputs:
            store.save(self.population, self.outputs.state)
