"""Which subjects are compared, on what measure, and what may be concluded."""

import itertools
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from castle_sim.arrays import Bools, Floats
from castle_sim.batch.stats.subjects import Subject
from castle_sim.batch.storage.measures import ACCELERATION
from castle_sim.batch.storage.tally import Tally
from castle_sim.stats.intervals import CONFIDENCE
from castle_sim.stats.paired import are_too_few, paired_amounts, paired_outcomes

NO_DIFFERENCE = "no detectable difference"
TOO_FEW = "too few trials"
MOST_FOR_ALL_PAIRS = 4  # Values of one key. With more, each is compared with the first.
# These only say when a ramp ends.
_CEILING_KEYS = ("shake.peak_g", "shake.duration_s", "blow.speed_m_s", "blow.duration_s", "load.max_grams")
# The measures that are shares, and what the better design does. Any other is of what a collapse took.
SHARES = {
    "survival": "survives more often",
    "mean_survival": "survives more often",
    "built": "is built more often",
    "unharmed": "is unharmed more often",
}


@dataclass(frozen=True)
class PairedComparison:
    """The second minus the first. Intervals and p-values allow for the other pairs of designs."""

    first: str
    second: str
    measure: str  # A key of `SHARES`, or a median's key in the summary, such as `collapse_g`.
    pairs: int
    difference: float
    interval: tuple[float, float] | None
    p_value: float
    stronger: str | None
    statement: str
    capped_at_g: float | None  # Where some survived a ramp, no trial counts for more than this.
    capped_at: float | None  # The same in the measure's own unit, for winds and loads too.


def compare(subjects: Sequence[Subject]) -> list[PairedComparison]:
    """Each pair of subjects that differ in one thing: by their collapses, and by what those leave out."""
    pairs = [
        (one, other, measure)
        for one, other, key in _pairs(subjects)
        if (measure := _measure(one, other, key))
    ]
    unbuilt = [(one, other) for one, other, _ in pairs if _any_ended("unbuildable", one, other)]
    damaged = [(one, other) for one, other, _ in pairs if _any_ended("damaged", one, other) and not one.ramp]
    return [
        *_family(pairs),
        *_family([(*pair, "built") for pair in unbuilt]),
        *_family([(*pair, "unharmed") for pair in damaged]),
    ]


def _any_ended(verdict: str, *subjects: Subject) -> bool:
    return any(tally.ended(verdict).any() for subject in subjects for tally in subject.tallies)


def _family(pairs: Sequence[tuple[Subject, Subject, str]]) -> list[PairedComparison]:
    """Those that have a trial in common."""
    found = [(*pair, *_values(*pair)) for pair in pairs]
    found = [candidate for candidate in found if candidate[3].size]
    return [_comparison(*candidate, family=len(found)) for candidate in found]


def _pairs(subjects: Sequence[Subject]) -> Iterator[tuple[Subject, Subject, str]]:
    for key in dict.fromkeys(key for subject in subjects for key in subject.factors):
        lines: dict[str, list[Subject]] = {}
        for subject in (subject for subject in subjects if key in subject.factors):
            lines.setdefault(json.dumps({**subject.factors, key: None}), []).append(subject)
        for line in lines.values():
            pairs = itertools.combinations(line, 2)
            count = None if len(line) <= MOST_FOR_ALL_PAIRS else len(line) - 1
            yield from ((first, second, key) for first, second in itertools.islice(pairs, count))


def _measure(first: Subject, second: Subject, key: str) -> str | None:
    if bool(first.ramp) != bool(second.ramp) or first.axis != second.axis:
        return None
    if first.axis:
        return "mean_survival"
    took = f"collapse_{first.tallies[0].measure.suffix}"
    return took if first.ramp and key not in _CEILING_KEYS else "survival"


def _values(first: Subject, second: Subject, measure: str) -> tuple[Floats, float | None]:
    """(2, seeds at which every design of both has a value), and the cap on what they took."""
    tallies = [*first.tallies, *second.tallies]
    counted = [tally.tried if measure in ("built", "unharmed") else tally.judged for tally in tallies]
    common = np.all(counted, axis=0)
    if measure in SHARES:
        return np.array([_share(subject.tallies, measure)[common] for subject in (first, second)]), None
    survived = np.concatenate([tally.peak[common & ~tally.reached("collapsed")] for tally in tallies])
    cap = float(survived.min(initial=np.inf))
    took = np.minimum([tally.took("collapsed")[common] for tally in tallies], cap)
    return took, cap if len(survived) else None


def _share(tallies: Sequence[Tally], measure: str) -> Floats:
    def passed(tally: Tally) -> Bools:
        if measure == "unharmed":
            return tally.ended("stands")
        return tally.judged if measure == "built" else ~tally.reached("collapsed")

    return np.mean([passed(tally) for tally in tallies], axis=0)


def _comparison(
    first: Subject, second: Subject, measure: str, values: Floats, cap: float | None, family: int
) -> PairedComparison:
    differences = values[1] - values[0]
    test = paired_outcomes if measure in SHARES and not first.axis else paired_amounts
    found = test(differences, 1 - (1 - CONFIDENCE) / family)  # Bonferroni's correction.
    p_value = min(1.0, found.p_value * family)
    stronger = (second if found.mean > 0 else first).name if p_value < 1 - CONFIDENCE else None
    claim = SHARES.get(measure, "takes more to collapse")
    scale = 1.0 if measure in SHARES else float(values.mean())
    otherwise = TOO_FEW if are_too_few(found, len(differences), family, scale) else NO_DIFFERENCE
    return PairedComparison(
        first=first.name,
        second=second.name,
        measure=measure,
        pairs=len(differences),
        difference=found.mean,
        interval=found.interval,
        p_value=p_value,
        stronger=stronger,
        statement=f"{stronger} {claim}" if stronger else otherwise,
        capped_at_g=cap if first.tallies[0].measure is ACCELERATION else None,
        capped_at=cap,
    )
