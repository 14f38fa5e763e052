"""The castles tried so far, and the choice of what to try next."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from random import Random
from statistics import fmean

from castle_sim.castle.plan import Tower
from castle_sim.design.brief import Brief, Design
from castle_sim.design.checks import Check
from castle_sim.design.layout import Layout
from castle_sim.design.tasks import Breed, Outcome, Trial, Vet
from castle_sim.design.towers import plain_towers, suits_paper
from castle_sim.units import MM

DOUBT = 0.08  # A score from one seed counts as this much less, and one from n seeds as 1/√n of that.
NEIGHBOURS_SHARE = 0.12  # Of the breeding.
NEW_AT_FIRST = 4  # After so many castles, half of those that are bred still begin from nothing.
USUAL_RANK = 1.5  # Of a parent, among the best of each family.
IN_THE_RUNNING = 0.8  # Of the best score, for a parent.
PLAIN_SEEDS = (
    2  # For the best plain towers, whatever the budget. They get more at the close if there is time.
)
LOW = 300 * MM
CROSSING = 0.25
SECOND_CHANCE = 0.4  # That the parent is a taller castle which fell, and may need only a little more.


@dataclass
class Entry:
    """A castle that has been simulated."""

    design: Design
    goal: int
    height: float
    readings: list[float] = field(default_factory=list)  # The weakest of each trial.
    weakest_deg: float = 0.0  # Where the least of them was.
    checks: list[Check] = field(default_factory=list)
    cpu_s: float = 0.0  # Of its longest trial.

    @property
    def is_plain(self) -> bool:
        return isinstance(self.design, Tower)

    @property
    def has_failed(self) -> bool:
        return any(check.has_failed for check in self.checks)


@dataclass
class Spent:
    seconds: float = 0.0
    cpu_s: float = 0.0
    tasks: int = 0
    evaluated: int = 0  # Castles that were bred, and simulated unless the statics ruled them out.
    screened: int = 0  # Those that were only looked at on the way.


class Population:
    """Evolution without generations, so that no worker waits for another.

    Parents are the best of each family, which keeps unlike castles alive. The leaders are built again with
    more seeds, so that none stays ahead by luck.
    """

    def __init__(self, brief: Brief, entries: Iterable[Entry] = (), spent: Spent | None = None) -> None:
        self.brief, self.spent = brief, spent or Spent()
        self.entries = {(entry.goal, entry.design): entry for entry in entries}
        self._towers = [tower for tower in plain_towers(brief) if (0, tower) not in self.entries]
        self._on_trial: set[tuple[int, Design]] = set()

    @property
    def simulated(self) -> int:
        """How many castles have been, plain towers aside."""
        return sum(not entry.is_plain for entry in self.entries.values())

    @property
    def has_trials_under_way(self) -> bool:
        return bool(self._on_trial)

    def score(self, entry: Entry) -> float:
        return self.brief.goals[entry.goal].score(entry.height, entry.readings)

    def standing(self, entry: Entry) -> float:
        """Its score, which counts for less the fewer its seeds."""
        return self.score(entry) * (1 - DOUBT / math.sqrt(len(entry.readings)))

    def ranked(self, goal: int = 0, are_plain: bool | None = None) -> list[Entry]:
        """The best of each family that stands, best first."""
        entries = sorted(self._running(goal, are_plain), key=self.standing, reverse=True)
        families: dict[object, Entry] = {}
        for entry in entries:
            families.setdefault(_family(entry.design), entry)
        return list(families.values())

    def next_trial(self, is_closing: bool = False, only_plain: bool = False) -> Trial | None:
        """A trial that is due: of a plain tower, or of a leader that has had too few."""
        goal = self.brief.goal
        if tower := self._next_tower():
            # Only the best tower matters, so one that is weaker in any direction need be tried in no other.
            beaten = [fmean(one.readings) for one in self.ranked(are_plain=True) if goal.fixed_levels]
            return self._trial(tower, 0, max(beaten, default=0.0))
        for are_plain in (True,) if only_plain else (True, False):
            leaders = sorted(self._running(0, are_plain), key=self.score, reverse=True)
            for entry, wanted in zip(leaders, goal.retrials, strict=False):
                # Early leaders are soon overtaken, so they are not worth many seeds.
                few = PLAIN_SEEDS if are_plain else 1 + self.simulated // 10
                most = wanted if is_closing and not only_plain else min(wanted, few)
                if len(entry.readings) < most and (0, entry.design) not in self._on_trial:
                    return self._trial(entry.design, len(entry.readings))
        return None

    def next_breed(self) -> Breed:
        self.spent.tasks += 1
        rng, goals = Random(f"parent {self.brief.scenario.seed} {self.spent.tasks}"), self.brief.goals
        goal = (
            rng.randrange(1, len(goals))
            if goals[1:] and self.simulated > 4 and rng.random() < NEIGHBOURS_SHARE
            else 0
        )
        own = self.ranked(goal, are_plain=False)
        best_score = max(map(self.score, own[:3]), default=0.0)
        parents = [one for one in own if self.score(one) >= IN_THE_RUNNING * best_score]
        parents = parents or self.ranked(goal) or self.ranked()
        # A tall castle is grown from the plain tower, since one from nothing would never catch it up.
        may_be_new = not goal and (goals[0].fixed_levels or all(one.height < LOW for one in parents))
        is_new = may_be_new and rng.random() < NEW_AT_FIRST / (NEW_AT_FIRST + self.simulated)
        if is_new or not parents:
            return Breed(self.spent.tasks, goal, None, None, best_score)
        parent, mate = (
            self.brief.layout_of(parents[int(rng.expovariate(1 / rank)) % len(parents)].design)
            for rank in (USUAL_RANK, 2 * USUAL_RANK)
        )
        if goals[goal].fixed_levels is None and rng.random() < SECOND_CHANCE:
            bred = [one for one in self.entries.values() if one.goal == goal and not one.is_plain]
            if taller := [one for one in bred if one.height > best_score]:
                parent = self.brief.layout_of(taller[-1].design)
        return Breed(self.spent.tasks, goal, parent, mate if rng.random() < CROSSING else None, best_score)

    def add(self, task: Breed | Trial | Vet, outcome: Outcome) -> None:
        self.spent.cpu_s += outcome.cpu_s
        self.spent.screened += outcome.screened
        self.spent.evaluated += isinstance(task, Breed)
        if isinstance(task, Vet):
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

    def _next_tower(self) -> Tower | None:
        goal, brief = self.brief.goal, self.brief
        best = max(map(self.score, self.ranked(are_plain=True)), default=0.0)
        # The statics, which chose the towers, far overrate tall ones that bend, and those are dear to try.
        # So the first is the tallest that paper is likely to bear, and each kind goes up until it falls.
        climbs = brief.scenario.bending and goal.fixed_levels is None

        def is_worth_a_trial(tower: Tower) -> bool:
            outline = brief.surveyor.outline(brief.layout_of(tower))
            is_hopeless = climbs and self._has_lost_a_lower(tower)
            return not is_hopeless and (outline is None or goal.is_worth_a_trial(outline.height, best))

        self._towers = list(filter(is_worth_a_trial, self._towers))
        likely = (place for place, one in enumerate(self._towers) if not climbs or suits_paper(one, brief))
        return self._towers.pop(next(likely, -1)) if self._towers else None

    def _has_lost_a_lower(self, tower: Tower) -> bool:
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

    def _trial(self, design: Design, earlier: int, bar: float = 0.0) -> Trial:
        self.spent.tasks += 1
        self._on_trial.add((0, design))
        return Trial(self.spent.tasks, 0, design, earlier, bar)


def _family(design: Design) -> object:
    """Castles with as many floors and tents in each storey are of one family."""
    if not isinstance(design, Layout):
        return design
    return tuple(
        tuple(sum(len(group.spots()) for group in groups) for groups in (storey.floors, storey.tents))
        for storey in design.storeys
    )
