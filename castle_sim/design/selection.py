"""Which castle is checked next, and which one wins in the light of the checks."""

from statistics import fmean

from castle_sim.design.population import Entry, Population
from castle_sim.design.problem import CheckEnding, FinalistCheck, Individual, Physics
from castle_sim.design.tasks import SEARCH_SEEDS, CheckTask

ALIKE_SHARE = 0.8  # Of its figure, that a castle must bear in a check with the same kind of card.
SLIPPERY_SHARE = 0.75  # Of that, if friction is in doubt: the least friction over the middle one.


class Selection:
    """Only the leader is checked. One that fails leaves the ranking, so the next takes its place."""

    def __init__(self, population: Population, seeds: int, cpu_s: float) -> None:
        self._population, self._problem, self._cpu_s = population, population.problem, cpu_s
        first = self._problem.scenario.seed + SEARCH_SEEDS
        self._wanted = [
            (physics, first + step) for physics in self._problem.checked_with for step in range(seeds)
        ]
        self._begun: set[tuple[Individual, Physics, int]] = set()
        self._finalists: set[Individual] = set()

    @property
    def finalists(self) -> int:
        """How many castles have been taken up since breeding ended."""
        return len(self._finalists)

    def retry_unfinished(self) -> None:
        """Forget the checks that an earlier run gave up."""
        for entry in self._population.entries.values():
            entry.checks = [check for check in entry.checks if check.ending is not CheckEnding.UNFINISHED]

    def next_in_breeding(self) -> CheckTask | None:
        """A check now and then, so that the search does not go on breeding from a castle that fails."""
        leader, every = self._leader(), self._problem.goal.checked_every
        if leader is None or leader.is_plain or len(leader.readings) < 2 or every is None:
            return None
        checked = {one.design for one in self._checked()} | {design for design, _, _ in self._begun}
        is_due = len(checked - {leader.design}) < self._population.simulated // every
        return self._next(leader) if is_due else None

    def next_in_closing(self, may_take_up: bool) -> CheckTask | None:
        """The first finalist is always taken up, and others only if they may be."""
        leader = self._leader()
        if leader is None or not (may_take_up or not self._finalists or leader.design in self._finalists):
            return None
        self._finalists.add(leader.design)
        return self._next(leader)

    def winner(self, is_over: bool) -> Entry | None:
        """The leader; but once the checks are over, the best that failed nothing, or that got furthest."""
        checked, leader = self._checked(), self._leader()
        if is_over:
            for entry in checked:
                if not entry.has_failed and not self._missing(entry):
                    return entry
        elif leader:
            return leader
        return max(checked, key=_passes, default=leader)

    def passed_over(self, winner: Entry) -> list[Entry]:
        """The castles that would have beaten the winner, had they not failed a check."""
        cutoff = self._population.cautious_score(winner)
        return [
            one for one in self._checked() if one.has_failed and self._population.cautious_score(one) > cutoff
        ]

    def _leader(self) -> Entry | None:
        return next(iter(self._population.ranked()), None)

    def _checked(self) -> list[Entry]:
        entries = (one for one in self._population.entries.values() if one.checks)
        return sorted(
            filter(self._population.score, entries), key=self._population.cautious_score, reverse=True
        )

    def _missing(self, entry: Entry) -> list[tuple[Physics, int]]:
        done = {(check.physics, check.seed) for check in entry.checks}
        return [one for one in self._wanted if one not in done]

    def _next(self, entry: Entry) -> CheckTask | None:
        for physics, seed in self._missing(entry):
            if (entry.design, physics, seed) not in self._begun:
                self._begun.add((entry.design, physics, seed))
                is_alike = physics.bending == self._problem.scenario.bending
                share = ALIKE_SHARE if is_alike else self._problem.goal.bending_share
                share *= SLIPPERY_SHARE if "friction" in self._problem.doubts else 1
                asked = round(share * fmean(entry.readings), 4)
                return CheckTask(
                    entry.design, FinalistCheck(physics, seed, entry.weakest_deg, asked), self._cpu_s
                )
        return None


def _passes(entry: Entry) -> int:
    return sum(check.ending is CheckEnding.PASSED for check in entry.checks)
