"""How long a search may go on."""

from dataclasses import dataclass, replace

from castle_sim.arguments import positive, whole_number
from castle_sim.limits import MAX_TRIALS

USUAL_MINUTES = 5.0
# Of the time: breeding ends at the first, the choice of a winner at the second, and the test follows.
BREEDING, CHOOSING = 0.62, 0.82
# A check may always take the least, and otherwise what there is between those two ends.
LEAST_CHECK_CPU_S = 60.0
LEAST_TEST_SEEDS = 2  # However little time is left. One would give no interval.


@dataclass
class Spent:
    seconds: float = 0.0
    cpu_s: float = 0.0
    tasks: int = 0
    evaluated: int = 0  # Castles that were bred, and simulated unless the statics ruled them out.
    screened: int = 0  # Those that were only looked at on the way.


@dataclass(frozen=True)
class Budget:
    """Whichever runs out first ends the search. What earlier runs spent counts too."""

    minutes: float | None
    cpu_minutes: float | None
    evaluations: int | None

    @classmethod
    def of(cls, minutes: float | None, cpu_minutes: float | None, evaluations: int | None) -> "Budget":
        if minutes is None and cpu_minutes is None and evaluations is None:
            return cls(USUAL_MINUTES, None, None)
        return cls(
            None if minutes is None else positive("minutes", minutes),
            None if cpu_minutes is None else positive("cpu_minutes", cpu_minutes),
            None if evaluations is None else whole_number("evaluations", evaluations, 1, MAX_TRIALS),
        )

    @property
    def check_cpu_s(self) -> float:
        """When a check is given up, so that a large castle does not overrun the budget."""
        minutes = min(filter(None, (self.minutes, self.cpu_minutes)), default=USUAL_MINUTES)
        return max((CHOOSING - BREEDING) * 60 * minutes, LEAST_CHECK_CPU_S)

    def time_used(self, spent: Spent) -> float:
        """As a share of the whole."""
        clocks = ((spent.seconds, self.minutes), (spent.cpu_s, self.cpu_minutes))
        return max((seconds / 60 / minutes for seconds, minutes in clocks if minutes), default=0.0)

    def affords(self, spent: Spent, cpu_s: float) -> bool:
        """Whether so much more work would end within the budget, at the pace so far."""
        pace = spent.seconds / spent.cpu_s if spent.cpu_s else 1.0
        later = replace(spent, seconds=spent.seconds + pace * cpu_s, cpu_s=spent.cpu_s + cpu_s)
        return self.time_used(later) <= 1

    def used(self, spent: Spent, breeding: int = 0) -> float:
        """The same, or the share that the evaluations stand for, with so many more under way."""
        counted = (spent.evaluated + breeding) / self.evaluations if self.evaluations else 0.0
        return max(self.time_used(spent), BREEDING * counted)
