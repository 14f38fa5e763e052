"""Which subjects are compared, on what measure, and what may be concluded."""

import itertools
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, cast

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.batch.stats.intervals import CONFIDENCE
from castle_sim.batch.stats.paired import paired_amounts, paired_outcomes
from castle_sim.batch.stats.subjects import Subject
from castle_sim.batch.storage.measures import ACCELERATION
from castle_sim.batch.storage.tally import Tally

NO_DIFFERENCE = "no detectable difference"
MOST_FOR_ALL_PAIRS = 4  # Values of one key. With more, each is compared with the first.
# These only say when a ramp ends.
_CEILING_KEYS = ("shake.peak_g", "shake.duration_s", "blow.speed_m_s", "blow.duration_s", "load.max_grams")
SURVIVALS = ("survival", "mean_survival")  # Any other measure is of what a collapse took.

Measure = Literal["collapse_g", "collapse_speed_m_s", "collapse_load_grams", "survival", "mean_survival"]


@dataclass(frozen=True)
class Comparison:
    """The second minus the first. Intervals and p-values allow for the number of comparisons."""

    first: str
    second: str
    measure: Measure
    pairs: int
    difference: float
    interval: tuple[float, float] | None
    p_value: float
    stronger: str | None
    statement: str
    capped_at_g: float | None  # Where some survived a ramp, no trial counts for more than this.
    capped_at: float | None = None  # The same in the measure's own unit, for winds and loads too.


def compare(subjects: Sequence[Subject]) -> list[Comparison]:
    """Each pair of subjects that differ in one thing, and have a judged trial in common."""
    found = [
        (first, second, measure, *_differences(first, second, measure))
        for first, second, key in _pairs(subjects)
        if (measure := _measure(first, second, key))
    ]
    found = [candidate for candidate in found if len(candidate[3])]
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


def _measure(first: Subject, second: Subject, key: str) -> Measure | None:
    if bool(first.ramp) != bool(second.ramp) or first.axis != second.axis:
        return None
    if first.axis:
        return "mean_survival"
    took = cast(Measure, f"collapse_{first.tallies[0].measure.suffix}")
    return took if first.ramp and key not in _CEILING_KEYS else "survival"


def _differences(first: Subject, second: Subject, measure: Measure) -> tuple[Floats, float | None]:
    """One for each seed at which every design of both was judged, and the cap on what they took."""
    tallies = [*first.tallies, *second.tallies]
    common = np.all([tally.judged for tally in tallies], axis=0)
    if measure in SURVIVALS:
        return (_survival(second.tallies) - _survival(first.tallies))[common], None
    survived = np.concatenate([tally.peak[common & ~tally.reached("collapsed")] for tally in tallies])
    cap = float(survived.min(initial=np.inf))
    before, after = (np.minimum(tally.took("collapsed")[common], cap) for tally in tallies)
    return after - before, cap if len(survived) else None


def _survival(tallies: Sequence[Tally]) -> Floats:
    return np.mean([~tally.reached("collapsed") for tally in tallies], axis=0)


def _comparison(
    first: Subject, second: Subject, measure: Measure, differences: Floats, cap: float | None, family: int
) -> Comparison:
    test = paired_outcomes if measure == "survival" else paired_amounts
    found = test(differences, 1 - (1 - CONFIDENCE) / family)  # Bonferroni's correction.
    p_value = min(1.0, found.p_value * family)
    stronger = (second if found.mean > 0 else first).name if p_value < 1 - CONFIDENCE else None
    claim = "survives more often" if measure in SURVIVALS else "takes more to collapse"
    return Comparison(
        first=first.name,
        second=second.name,
        measure=measure,
        pairs=len(differences),
        difference=found.mean,
        interval=found.interval,
        p_value=p_value,
        stronger=stronger,
        statement=f"{stronger} {claim}" if stronger else NO_DIFFERENCE,
        capped_at_g=cap if first.tallies[0].measure is ACCELERATION else None,
        capped_at=cap,
    )
