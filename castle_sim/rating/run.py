"""Running a rating: which attempts to make next, and when to stop."""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

from castle_sim.errors import InputError
from castle_sim.parallel.process import TaskFailure
from castle_sim.parallel.tasks import run_tasks
from castle_sim.rating.advice import Gain, Remedy, is_promising, is_proven, remedies
from castle_sim.rating.logbook import Logbook, Wanted, in_turns
from castle_sim.rating.protocols import (
    AttemptResult,
    AttemptTask,
    Criterion,
    ExampleTask,
    FirstFall,
    Protocol,
    Protocols,
    Task,
    perform,
)
from castle_sim.rating.ranking import Lead, lead
from castle_sim.scenario import Scenario
from castle_sim.simulation.results import Result
from castle_sim.simulation.solvers import loader_for
from castle_sim.time_limit import TimeLimit

HANDS = ("steady", "shaky")
HAND_SHARE = 0.625  # Of the attempts, for a hand that is not the scenario's.
BRIEF_ATTEMPTS = 3  # That every remedy has.
REMEDY_SHARE = 0.375  # Of the attempts, for the test of a remedy that showed promise.
FEWEST_FOR_A_REMEDY = 8  # Fewer could not show that it helps.
MOST_REMEDIES = 3  # That are given such a test.
MORE_SHARE = 0.25  # Of the attempts: what is added at a time to a comparison that is in doubt,
MOST_TIMES = 2  # until it has this many times its usual number.


class Phase(NamedTuple):
    doing: str
    ends_at: float  # The share of the time after which it starts nothing, and roughly of the work.


SCOUTING = Phase("Finding the weakest directions", 0.3)
TESTING = Phase("Testing", 0.72)
ADVISING = Phase("Trying changes", 0.9)
SETTLING = Phase("Settling what is in doubt", 1.0)


@dataclass
class Entrant:
    """A castle that is being rated, and the variations on it that have been tried."""

    logbook: Logbook
    hands: dict[str, Logbook]
    remedies: list[Remedy] = field(default_factory=list)
    gain: Gain | None = None
    is_advised: bool = False  # Whether the search for a remedy came to its end.


class Tryout(NamedTuple):
    entrant: Entrant
    remedy: Remedy
    logbook: Logbook  # Of the castle with that remedy.

    def leads(self, criteria: Iterable[Criterion], numbers: range) -> list[Lead]:
        return [lead(self.logbook, self.entrant.logbook, criterion, numbers) for criterion in criteria]


class RatingRun:
    """Work goes out in rounds, each chosen from all before it. So the workers' number changes nothing."""

    def __init__(
        self,
        scenarios: Mapping[str, Scenario],
        attempts: int,
        limit: TimeLimit,
        jobs: int | None,
        scheduler: str | None,
        progress: Callable[[float, str], object],
        on_note: Callable[[str], object],
    ) -> None:
        first = next(iter(scenarios.values()))
        self.seed, self.protocols = first.seed, Protocols.around(first.shake.frequency_hz, len(scenarios) > 1)
        self._attempts, self._jobs, self._scheduler = attempts, jobs, scheduler
        self._progress, self._on_note = progress, on_note
        self._prepare = loader_for(scenario.bending for scenario in scenarios.values())
        limit.load(self._prepare, on_note)  # Compile once here, rather than in every worker.
        self.limit, self._share = limit, 0.0
        self.is_cut_short = False
        self._logbooks: list[Logbook] = []
        self.entrants = {name: self._entered(name, scenario) for name, scenario in scenarios.items()}
        self._own = [entrant.logbook for entrant in self.entrants.values()]

    def run(self) -> None:
        self._scout(SCOUTING, self._own, self.protocols)
        self._perform(TESTING, self._usual())
        self._record_falls()
        self._advise()
        # What else was left undone is made up for below.
        self.is_cut_short = not all(entrant.is_advised for entrant in self.entrants.values())
        self._scout(SETTLING, self._own, self.protocols)  # Whatever the earlier phases had no time for.
        self._perform(SETTLING, self._usual())
        self._record_falls()
        for more in itertools.count(1):
            if not (tasks := self._in_doubt(more)) or not self._perform(SETTLING, tasks):
                break

    def settle_aims(self) -> None:
        """So that scouts count, even if no more was done."""
        for logbook, protocol in itertools.product(self._own, self.protocols):
            logbook.settle_aim(protocol)

    def _entered(self, name: str, scenario: Scenario) -> Entrant:
        own = self._logbook(scenario)
        if not own.castle.levels:
            raise InputError(f"{name}: there is nothing to rate, since no card here stands up.")
        hands = {
            hand: own if hand == scenario.hand else self._logbook(scenario.changed({"hand": hand}))
            for hand in HANDS
        }
        return Entrant(own, hands)

    def _logbook(self, scenario: Scenario) -> Logbook:
        self._logbooks.append(Logbook(len(self._logbooks), scenario, self.seed))
        return self._logbooks[-1]

    def _count(self, share: float) -> int:
        return math.ceil(share * self._attempts)

    def _wanted(self) -> dict[Protocol | None, int]:
        wanted: dict[Protocol | None, int] = {one: self._count(one.share) for one in self.protocols}
        return wanted | {None: max(wanted.values())}

    def _scout(
        self,
        phase: Phase,
        logbooks: Sequence[Logbook],
        protocols: Iterable[Protocol],
        most: int | None = None,
    ) -> None:
        """A test's first scout goes whatever the phase's share of the time, since all else waits on it."""
        pairs = [(logbook, protocol) for protocol in protocols for logbook in logbooks]
        most, is_first = most or self._count(self.protocols.shake.share), phase is SCOUTING
        while tasks := in_turns(task for logbook, one in pairs for task in logbook.scouting(one, most)):
            urgent = sum(task.number == 0 for task in tasks) * is_first
            if not self._perform(phase, tasks, urgent, moves_bar=phase is SCOUTING):
                break
            is_first = False
        for logbook, protocol in pairs:
            logbook.settle_aim(protocol)

    def _usual(self) -> list[AttemptTask]:
        hands = [one for entrant in self.entrants.values() for one in entrant.hands.values()]
        wanted = dict.fromkeys(self._own, self._wanted())
        wanted |= {logbook: {None: self._count(HAND_SHARE)} for logbook in hands if logbook not in wanted}
        return _due(wanted)

    def _record_falls(self) -> None:
        """For each castle with none yet: the middle one of the attempts that fell in the commonest way."""
        tasks, shake = [], self.protocols.shake
        for logbook in (one for one in self._own if one.example is None):
            readings = logbook.readings(shake)
            numbers = [number for number, went_up in sorted(logbook.went_up.items()) if went_up is False]
            if readings and 2 * len(numbers) <= len(logbook.went_up):
                ((usual, _),) = Counter(one.mechanism for one in readings.values()).most_common(1)
                alike = (number for number, one in readings.items() if one.mechanism == usual)
                numbers = sorted(alike, key=lambda number: readings[number].collapse)
            if numbers:
                attempt = logbook.attempt(numbers[len(numbers) // 2])
                tasks.append(ExampleTask(logbook.number, attempt, shake, logbook.direction_deg(shake) or 0.0))
        self._perform(SETTLING._replace(doing="Recording a fall"), tasks, moves_bar=False)

    def _advise(self) -> None:
        """Try every remedy briefly. Then test the most promising on fresh attempts, until one helps.

        It takes both the tilt and the shake, since a change can gain much in one and lose in the other.
        """
        tests, first = (self.protocols.tilt, self.protocols.shake), range(BRIEF_ATTEMPTS)
        criteria: list[Protocol | FirstFall] = [*tests, FirstFall("first_fall_deg", self.protocols.tilt)]
        usual = max(self._count(REMEDY_SHARE), FEWEST_FOR_A_REMEDY)
        brief: list[Tryout] = []
        for entrant in self.entrants.values():
            for remedy in remedies(entrant.logbook.scenario, entrant.logbook.castle):
                if not self._has_time(ADVISING):
                    return
                entrant.remedies.append(remedy)
                brief.append(Tryout(entrant, remedy, self._logbook(remedy.scenario)))
                brief[-1].logbook.aim_as(entrant.logbook, tests)
        if not self._fill(brief, tests, first):
            return

        def shortlist(entrant: Entrant) -> list[Remedy]:
            leads = [(one.remedy, one.leads(criteria, first)) for one in brief if one.entrant is entrant]
            leads.sort(
                key=lambda one: (one[0].is_smaller, -fmean(each.mean for each in one[1][: len(tests)]))
            )
            promising = [remedy for remedy, own in leads if is_promising(own)]
            return promising[: MOST_REMEDIES - 1] + promising[MOST_REMEDIES - 1 :][-1:]

        waiting = [(entrant, shortlist(entrant)) for entrant in self.entrants.values()]
        while waiting:
            for entrant, left in waiting:
                entrant.is_advised = not left
            trying = [
                Tryout(one, left[0], self._logbook(left.pop(0).scenario)) for one, left in waiting if left
            ]
            for entrant, remedy, logbook in trying:
                if remedy.keeps_shape and entrant.logbook.direction_deg(tests[0]) is not None:
                    logbook.aim_as(entrant.logbook, tests)
            self._scout(ADVISING, [one.logbook for one in trying], tests, most=len(first))
            for times in range(1, MOST_TIMES + 1):
                if not self._fill(trying, tests, fresh := range(first.stop, first.stop + times * usual)):
                    return
                for one in (one for one in trying if is_proven(one.leads(criteria, fresh))):
                    one.entrant.gain = Gain.of(one.remedy, one.logbook, one.entrant.logbook, criteria, fresh)
                    one.entrant.is_advised = True
                trying = [
                    one for one in trying if not one.entrant.gain and is_promising(one.leads(criteria, fresh))
                ]
            waiting = [(entrant, left) for entrant, left in waiting if not entrant.is_advised]

    def _fill(self, tryouts: Iterable[Tryout], tests: Iterable[Protocol], numbers: range) -> bool:
        """Make those attempts, with each remedy and without. Returns whether there was time."""
        logbooks = (own for one in tryouts for own in (one.entrant.logbook, one.logbook))
        wanted = dict.fromkeys((*tests, None), numbers.stop)
        due = _due(dict.fromkeys(logbooks, wanted))
        return self._perform(ADVISING, [task for task in due if task.number in numbers])

    def _in_doubt(self, rounds: int) -> list[AttemptTask]:
        """More attempts, only for the castles and the tests in which a comparison is still open."""
        shakes = self.protocols.slow_shake, self.protocols.fast_shake
        wanted: dict[Logbook, dict[Protocol | None, int]] = {logbook: {} for logbook in self._own}
        for (one, other), (protocol, usual) in itertools.product(
            itertools.combinations(self._own, 2), self._wanted().items()
        ):
            matters = protocol not in shakes or not lead(one, other, self.protocols.shake).is_in_doubt
            if matters and lead(one, other, protocol).is_in_doubt:
                count = min(usual + rounds * self._count(MORE_SHARE), MOST_TIMES * usual)
                wanted[one][protocol] = wanted[other][protocol] = count
        return _due(wanted)

    def _has_time(self, phase: Phase) -> bool:
        return self.limit.used < phase.ends_at

    def _perform(self, phase: Phase, tasks: Sequence[Task], urgent: int = 0, moves_bar: bool = True) -> bool:
        """Whether they were all done. The first `urgent` ones begin even after the phase's time."""
        if not tasks:
            return True
        if not (urgent or self._has_time(phase)):
            self.is_cut_short = True
            return False
        finishing = run_tasks(
            perform,
            (task for place, task in enumerate(tasks) if place < urgent or self._has_time(phase)),
            jobs=self._jobs,
            scheduler=self._scheduler,
            prepare=self._prepare,
            on_note=self._on_note,
            stay_warm=True,
            deadline=self.limit.deadline,
        )
        done, start = 0, self._share
        self._progress(self._share, phase.doing)
        with closing(finishing):
            for done, (task, outcome) in enumerate(finishing, 1):
                self._add(task, outcome)
                # More rounds may follow, so one that ends leaves a little of its phase's share.
                self._share = start + 0.9 * moves_bar * max(phase.ends_at - start, 0) * done / len(tasks)
                self._progress(max(self._share, min(self.limit.used, 1)), phase.doing)
        self.is_cut_short |= done < len(tasks)
        return done == len(tasks)

    def _add(self, task: Task, outcome: AttemptResult | Result | TaskFailure) -> None:
        logbook = self._logbooks[task.logbook]
        if isinstance(outcome, TaskFailure):
            if outcome.kind == "refused" and logbook in self._own:
                raise InputError(outcome.message)
            self._on_note(f"An attempt failed, and is left out: {outcome.message}")
            outcome = AttemptResult(None, {})
        if isinstance(outcome, Result):
            logbook.example = outcome
        elif isinstance(task, AttemptTask):
            logbook.add(task, outcome)


def _due(wanted: Mapping[Logbook, Wanted]) -> list[AttemptTask]:
    return in_turns(task for logbook, own in wanted.items() for task in logbook.due(own))
