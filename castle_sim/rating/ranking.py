"""Which castles can be told apart, attempt by attempt, and the order that follows from that."""

import itertools
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from castle_sim.rating.logbook import Logbook
from castle_sim.rating.protocols import Criterion, Protocol, ShakeTest
from castle_sim.simulation.doubts import doubts
from castle_sim.stats.intervals import CONFIDENCE
from castle_sim.stats.paired import paired_amounts

# Strict, since many pairs are compared in many tests, and those in doubt are looked at again.
SIGNIFICANCE = 0.004
LEAST_LEAD = 0.05  # As a share. The step and the choice of direction can each make as much difference.
ALIKE = 0.12  # A lead that is known to be within this is not worth more attempts.
FEWEST_PAIRS = 3


class Lead(NamedTuple):
    """How one castle did against another. `mean` is of their differences, each as a share of the two."""

    mean: float = 0.0
    p_value: float = 1.0
    reach: float = np.inf  # The largest lead, either way, that its interval allows.
    wins: int = 0
    losses: int = 0
    pairs: int = 0

    @property
    def is_clear(self) -> bool:
        return self.mean > LEAST_LEAD and self.p_value < SIGNIFICANCE

    @property
    def is_in_doubt(self) -> bool:
        return not self._replace(mean=abs(self.mean)).is_clear and self.reach > ALIKE


def lead(one: Logbook, other: Logbook, criterion: Criterion, among: Collection[int] | None = None) -> Lead:
    """Over the attempts that both have had, or those of them that are `among` some."""
    ours, theirs = one.scores(criterion), other.scores(criterion)
    shared = sorted(number for number in ours.keys() & theirs.keys() if among is None or number in among)
    if len(shared) < FEWEST_PAIRS:
        return Lead()
    first, second = np.array([(ours[number], theirs[number]) for number in shared]).T
    differences = 2 * (first - second) / np.maximum(first + second, 1e-12)
    found = paired_amounts(differences, CONFIDENCE)
    reach = max(map(abs, found.interval or [found.mean]))
    if not found.interval and found.mean:  # A few equal differences prove little.
        reach = np.inf
    wins, losses = int((differences > 0).sum()), int((differences < 0).sum())
    return Lead(found.mean, found.p_value, reach, wins, losses, len(shared))


class Condition(NamedTuple):
    """The lower or the higher half of a doubt, or a shake at another frequency."""

    key: str  # A field of `Luck`, or "hertz".
    value: float  # 0 or 1 for a half.


class Contest(NamedTuple):
    """Two castles in one test, the better on average first."""

    ahead: str
    behind: str
    lead: Lead
    by_condition: Mapping[Condition, Lead]

    @property
    def upsets(self) -> list[Condition]:
        """Where the castle that is behind seems to be the better."""
        return [where for where, own in self.by_condition.items() if own.mean < -LEAST_LEAD]

    @property
    def is_decided(self) -> bool:
        are_tried = all(own.pairs for where, own in self.by_condition.items() if where.key == "hertz")
        return self.lead.is_clear and are_tried and not self.upsets


@dataclass(frozen=True)
class Standings:
    """One test's ranking. A castle is above another only if its whole group beats the whole of theirs."""

    groups: tuple[tuple[str, ...], ...]
    contests: tuple[Contest, ...]

    @classmethod
    def of(
        cls, logbooks: Mapping[str, Logbook], protocol: Protocol | None, others: Sequence[ShakeTest] = ()
    ) -> "Standings":
        """`others` are shakes in which a winner must not lose."""
        contests = []
        for pair in itertools.combinations(logbooks, 2):
            is_behind = lead(logbooks[pair[0]], logbooks[pair[1]], protocol).mean < 0
            ahead, behind = pair[::-1] if is_behind else pair
            one, other = logbooks[ahead], logbooks[behind]
            leads = {where: lead(one, other, protocol, half) for where, half in _halves(one, other)}
            leads |= {Condition("hertz", shake.hertz): lead(one, other, shake) for shake in others}
            contests.append(Contest(ahead, behind, lead(one, other, protocol), leads))
        beats = {(one.ahead, one.behind) for one in contests if one.is_decided}
        order = sorted(
            logbooks, key=lambda name: sum((pair[1] == name) - (pair[0] == name) for pair in beats)
        )
        cuts = [
            place
            for place in range(len(order) + 1)
            if beats.issuperset(itertools.product(order[:place], order[place:]))
        ]
        return cls(tuple(tuple(order[start:end]) for start, end in itertools.pairwise(cuts)), tuple(contests))


def _halves(one: Logbook, other: Logbook) -> Iterator[tuple[Condition, set[int]]]:
    for key in doubts(one.scenario) | doubts(other.scenario):
        for half in (0, 1):
            yield Condition(key, half), {n for n in one.went_up if (getattr(one.luck(n), key) >= 0.5) == half}
