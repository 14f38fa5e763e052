"""The castles tried so far, the plain towers that they have to beat, and the choice of what to try next."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count, product, takewhile
from random import Random
from statistics import fmean
from typing import get_args

from castle_sim.castle.plan import Cap, Colonnade, Layout, Tower
from castle_sim.design.budget import Spent
from castle_sim.design.genome import Genome, Plain
from castle_sim.design.goals import MostLoad, Tallest
from castle_sim.design.problem import FinalistCheck, Individual, Problem
from castle_sim.design.screen import simple_limits
from castle_sim.design.tasks import BreedTask, CheckTask, TaskResult, TrialTask
from castle_sim.errors import InputError
from castle_sim.units import MM

NOISE_PENALTY = 0.08  # A score from one seed counts as this much less, and one from n seeds as 1/√n of that.
NEIGHBOURS_SHARE = 0.12  # Of the breeding.
NEW_AT_FIRST = 4  # After so many castles, half of those that are bred still begin from nothing.
USUAL_RANK = 1.5  # Of a parent, among the best of each family.
IN_THE_RUNNING = 0.8  # Of the best score, for a parent.
PLAIN_SEEDS = 2  # For the best plain towers, whatever the budget. They get more at the close, given time.
LOW = 300 * MM  # Once a parent is taller, no castle is begun from nothing.
CROSSOVER = 0.25  # The chance that a child takes the top of a second parent.
SECOND_CHANCE = 0.4  # That the parent is a taller castle which fell, and may need only a little more.

TOWER_MARGIN = 0.9  # A tower is simulated if its closed-form limits reach this share of what it has to bear.


@dataclass
class Entry:
    """A castle that has been simulated."""

    design: Individual
    goal: int
    height: float
    readings: list[float] = field(default_factory=list)  # The weakest of each trial.
    weakest_deg: float = 0.0  # Where the least of them was.
    checks: list[FinalistCheck] = field(default_factory=list)
    cpu_s: float = 0.0  # Of its longest trial.

    @property
    def is_plain(self) -> bool:
        return isinstance(self.design, Plain)

    @property
    def has_failed(self) -> bool:
        return any(check.has_failed for check in self.checks)


class Population:
    """A steady-state evolutionary search: it has no generations, so no worker waits for another.

    Parents are the best of each family (niching), which keeps unlike castles alive.
    The leaders are built again with more seeds, so that none stays ahead by luck.
    """

    def __init__(self, problem: Problem, entries: Iterable[Entry] = (), spent: Spent | None = None) -> None:
        self.problem, self.spent = problem, spent or Spent()
        self.entries = {(entry.goal, entry.design): entry for entry in entries}
        self._towers = [tower for tower in plain_towers(problem) if (0, tower) not in self.entries]
        self._on_trial: set[tuple[int, Individual]] = set()

    @property
    def simulated(self) -> int:
        """How many castles have been, plain towers aside."""
        return sum(not entry.is_plain for entry in self.entries.values())

    @property
    def has_trials_under_way(self) -> bool:
        return bool(self._on_trial)

    def score(self, entry: Entry) -> float:
        return self.problem.goals[entry.goal].score(entry.height, entry.readings)

    def cautious_score(self, entry: Entry) -> float:
        """Its score, which counts for less the fewer its seeds."""
        return self.score(entry) * (1 - NOISE_PENALTY / math.sqrt(len(entry.readings)))

    def ranked(self, goal: int = 0, are_plain: bool | None = None) -> list[Entry]:
        """The best of each family that stands, best first."""
        entries = sorted(self._running(goal, are_plain), key=self.cautious_score, reverse=True)
        families: dict[object, Entry] = {}
        for entry in entries:
            families.setdefault(_family(entry.design), entry)
        return list(families.values())

    def next_trial(self, is_closing: bool = False, only_plain: bool = False) -> TrialTask | None:
        """A trial that is due: of a plain tower, or of a leader that has had too few."""
        goal = self.problem.goal
        if tower := self._next_tower():
            # Only the best tower matters, so one that is weaker in any direction need be tried in no other.
            beaten = [fmean(one.readings) for one in self.ranked(are_plain=True) if goal.levels]
            return self._trial(tower, 0, max(beaten, default=0.0))
        for are_plain in (True,) if only_plain else (True, False):
            leaders = sorted(self._running(0, are_plain), key=self.score, reverse=True)
            for entry, wanted in zip(leaders, goal.leader_seeds, strict=False):
                # Early leaders are soon overtaken, so they are not worth many seeds.
                few = PLAIN_SEEDS if are_plain else 1 + self.simulated // 10
                most = wanted if is_closing and not only_plain else min(wanted, few)
                if len(entry.readings) < most and (0, entry.design) not in self._on_trial:
                    return self._trial(entry.design, len(entry.readings))
        return None

    def next_breed(self) -> BreedTask:
        self.spent.tasks += 1
        rng, goals = Random(f"parent {self.problem.scenario.seed} {self.spent.tasks}"), self.problem.goals
        is_for_a_neighbour = goals[1:] and self.simulated > 4 and rng.random() < NEIGHBOURS_SHARE
        goal = rng.randrange(1, len(goals)) if is_for_a_neighbour else 0
        own = self.ranked(goal, are_plain=False)
        best_score = max(map(self.score, own[:3]), default=0.0)
        parents = [one for one in own if self.score(one) >= IN_THE_RUNNING * best_score]
        parents = parents or self.ranked(goal) or self.ranked()
        # A tall castle is grown from the plain tower, since one from nothing would never catch it up.
        may_be_new = not goal and (goals[0].levels or all(one.height < LOW for one in parents))
        is_new = may_be_new and rng.random() < NEW_AT_FIRST / (NEW_AT_FIRST + self.simulated)
        if is_new or not parents:
            return BreedTask(self.spent.tasks, goal, None, None, best_score)
        parent, mate = (
            self.problem.genome_of(parents[int(rng.expovariate(1 / rank)) % len(parents)].design)
            for rank in (USUAL_RANK, 2 * USUAL_RANK)
        )
        if goals[goal].levels is None and rng.random() < SECOND_CHANCE:
            bred = [one for one in self.entries.values() if one.goal == goal and not one.is_plain]
            if taller := [one for one in bred if one.height > best_score]:
                parent = self.problem.genome_of(taller[-1].design)
        return BreedTask(
            self.spent.tasks, goal, parent, mate if rng.random() < CROSSOVER else None, best_score
        )

    def add(self, task: BreedTask | TrialTask | CheckTask, outcome: TaskResult) -> None:
        self.spent.cpu_s += outcome.cpu_s
        self.spent.screened += outcome.screened
        self.spent.evaluated += isinstance(task, BreedTask)
        if isinstance(task, CheckTask):
            self.entries[0, task.design].checks.append(task.check._replace(ending=outcome.ending))
        elif outcome.design is not None:
            key = (task.goal, outcome.design)
            entry = self.entries.setdefault(key, Entry(outcome.design, task.goal, outcome.height))
            way = min(outcome.readings, key=outcome.readings.__getitem__)
            if outcome.readings[way] < min(entry.readings, default=math.inf):
                entry.weakest_deg = way
            entry.readings.append(outcome.readings[way])
            entry.cpu_s = max(entry.cpu_s, outcome.cpu_s)
            self._on_trial.discard(key)

    def _next_tower(self) -> Plain | None:
        goal, problem = self.problem.goal, self.problem
        best = max(map(self.score, self.ranked(are_plain=True)), default=0.0)
        # The statics, which chose the towers, far overrate tall ones that bend, and those are dear to try.
        # So the first is the tallest that is likely to stand with them, and each kind goes up until it falls.
        climbs = problem.scenario.bending and goal.levels is None

        def is_worth_a_trial(tower: Plain) -> bool:
            outline = problem.space.outline(problem.genome_of(tower))
            is_hopeless = climbs and self._has_lost_a_lower(tower)
            return not is_hopeless and (outline is None or goal.is_worth_a_trial(outline.height, best))

        self._towers = list(filter(is_worth_a_trial, self._towers))
        for place, tower in enumerate(self._towers):
            if not climbs or _may_meet_goal(tower, problem, bending=True):
                return self._towers.pop(place)
        return self._towers.pop() if self._towers else None

    def _has_lost_a_lower(self, tower: Plain) -> bool:
        """Whether the same tower has failed with fewer storeys."""
        lower = (self.entries.get((0, replace(tower, storeys=storeys))) for storeys in range(tower.storeys))
        return any(entry and not self.score(entry) for entry in lower)

    def _running(self, goal: int, are_plain: bool | None) -> list[Entry]:
        """Those that stand and have failed no check. A plain tower stays in, as the one to beat."""
        return [
            one
            for one in self.entries.values()
            if one.goal == goal
            and are_plain in (None, one.is_plain)
            and (one.is_plain or not one.has_failed)
            and self.score(one)
        ]

    def _trial(self, design: Individual, earlier: int, cutoff: float = 0.0) -> TrialTask:
        self.spent.tasks += 1
        self._on_trial.add((0, design))
        return TrialTask(self.spent.tasks, 0, design, earlier, cutoff)


def _family(design: Individual) -> object:
    """Castles with as many floors and tents in each storey are of one family."""
    if not isinstance(design, Genome):
        return design
    return tuple(
        tuple(sum(len(group.slots()) for group in groups) for groups in (storey.floors, storey.tents))
        for storey in design.storeys
    )


def plain_towers(problem: Problem) -> list[Plain]:
    """The kit's towers that may meet the goal, tallest first. Keys that make no difference give one tower."""
    towers = {problem.genome_of(tower): tower for tower in _within_kit(problem)}
    return sorted(
        (tower for genome, tower in towers.items() if _may_meet_goal(tower, problem)),
        key=lambda tower: (-_levels(tower), _cap(tower) == "karigoya"),
    )


def _within_kit(problem: Problem) -> Iterator[Plain]:
    # Of towers that are alike the last is kept, so the default keys come last.
    styles = product(get_args(Cap), (False, True), get_args(Layout)[::-1])
    lowest: list[Plain] = [Tower(int(cap != "karigoya"), cap, turns, tents) for cap, turns, tents in styles]
    lowest += [
        Colonnade(1, *kinds) for kinds in product(problem.space.column_kinds, problem.space.plain_kinds)
    ]
    for first in lowest:
        towers = (replace(first, storeys=storeys) for storeys in count(first.storeys))
        with suppress(InputError):  # Four such columns do not fit under such a floor.
            for tower in takewhile(lambda tower: _fits(tower, problem), towers):
                if problem.goal.levels in (None, _levels(tower)):
                    yield tower


def _fits(tower: Plain, problem: Problem) -> bool:
    is_too_high = _levels(tower) > (problem.goal.levels or _levels(tower))
    return not is_too_high and not problem.space.shortfall(problem.genome_of(tower))


def _may_meet_goal(tower: Plain, problem: Problem, bending: bool = False) -> bool:
    if isinstance(problem.goal, MostLoad):
        return _cap(tower) == "roof"  # A weight needs a flat card under it.
    outline = problem.space.outline(problem.genome_of(tower))
    if not isinstance(problem.goal, Tallest) or outline is None:
        return True
    least = min(simple_limits(outline, problem.space.stock, bending=bending))
    return least >= TOWER_MARGIN * problem.goal.bear_g


def _levels(tower: Plain) -> int:
    return tower.storeys + (_cap(tower) == "karigoya")


def _cap(tower: Plain) -> Cap:
    return tower.cap if isinstance(tower, Tower) else "roof"
