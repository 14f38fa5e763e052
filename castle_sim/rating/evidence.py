"""What the attempts at each castle come to: shares, ranges and standings."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from castle_sim.castle.model import card_total
from castle_sim.motion.carry import STYLES
from castle_sim.rating.logbook import Logbook
from castle_sim.rating.protocols import Protocol, Protocols, ShakeTest
from castle_sim.rating.ranking import Standings
from castle_sim.rating.run import Entrant, RatingRun
from castle_sim.simulation.results import Mechanism
from castle_sim.stats.intervals import Range, prediction_range


class Frequency(NamedTuple):
    times: int
    attempts: int

    @property
    def share(self) -> float | None:
        return round(self.times / self.attempts, 3) if self.attempts else None


@dataclass(frozen=True)
class Capacity:
    """What a castle bore in one test, over the attempts that went up."""

    collapse: Range
    first_fall: Range
    attempts: int
    direction_deg: float
    mechanism: Mechanism | None  # The commonest.
    outlasted: int  # Attempts that stood at the test's top, and count at that.
    top: float | None  # That top, if any did.

    @classmethod
    def of(cls, logbook: Logbook, protocol: Protocol) -> "Capacity | None":
        if not (readings := list(logbook.readings(protocol).values())):
            return None
        first_falls, collapses = np.array([one[:2] for one in readings]).T
        mechanisms = Counter(one.mechanism for one in readings)
        outlasted = mechanisms.pop(None, 0)
        top = float(collapses.max()) if outlasted else None
        return cls(
            collapse=scaled(prediction_range(collapses), most=top),
            first_fall=scaled(prediction_range(first_falls), most=top),
            attempts=len(readings),
            direction_deg=logbook.direction_deg(protocol) or 0.0,
            mechanism=max(mechanisms, key=mechanisms.__getitem__, default=None),
            outlasted=outlasted,
            top=top,
        )


def scaled(found: Range, times: float = 1.0, most: float | None = None) -> Range:
    """In another unit, and to four figures."""

    def tidy(value: float) -> float:
        return float(f"{times * min(value, most or value):.4g}")

    return Range(tidy(found.median), found.low and tidy(found.low), found.high and tidy(found.high))


class Walks(NamedTuple):
    """By style of `carry`: how often a castle arrived, and how often with every card in place."""

    survives: Mapping[str, Frequency]
    intact: Mapping[str, Frequency]
    direction_deg: float

    @classmethod
    def of(cls, logbook: Logbook, walk: Protocol) -> "Walks | None":
        if not (readings := list(logbook.readings(walk).values())):
            return None
        intact, survives = (
            {
                style: Frequency(int((counts >= place).sum()), len(counts))
                for place, style in enumerate(STYLES, 1)
            }
            for counts in np.array([one[:2] for one in readings]).T
        )
        return cls(survives, intact, logbook.direction_deg(walk) or 0.0)


class Evidence:
    """One castle's tests. A test is missing if no attempt went up, or if there was no time for it."""

    def __init__(self, name: str, entrant: Entrant, protocols: Protocols) -> None:
        logbook = entrant.logbook
        self.name, self.scenario, self.protocols = name, logbook.scenario, protocols
        self.castle = logbook.castle  # As drawn.
        self.built = _built(logbook)  # With the scenario's hand, which the tests use.
        self.built_by_hand = {hand: _built(own) for hand, own in entrant.hands.items()}
        tests = {one.key: Capacity.of(logbook, one) for one in protocols if one is not protocols.walk}
        self.tests = {key: found for key, found in tests.items() if found}
        self.walks = Walks.of(logbook, protocols.walk)
        self.example = logbook.example  # A typical fall in the shake, with its replay.
        self.gain = entrant.gain
        # None if there was no time to try them all.
        self.remedies_tried = [remedy.text for remedy in entrant.remedies] if entrant.is_advised else None
        self.lost = logbook.lost  # Runs in which the solver or a worker failed.

    @property
    def cards(self) -> int:
        return card_total(self.castle.cards)

    def in_mm(self, shake: ShakeTest) -> Range:
        return scaled(self.tests[shake.key].collapse, shake.in_mm(1.0))


def _built(logbook: Logbook) -> Frequency:
    known = [went_up for went_up in logbook.went_up.values() if went_up is not None]
    return Frequency(sum(known), len(known))


def standings(run: RatingRun) -> dict[str, Standings]:
    """By the key of each figure. A winner of the shake must not lose at the other frequencies."""
    logbooks, tests = {name: entrant.logbook for name, entrant in run.entrants.items()}, run.protocols
    others = {tests.shake.key: (tests.slow_shake, tests.fast_shake)}
    ranked = (tests.tilt, tests.shake, tests.wind, tests.load, tests.walk)
    return {"builds": Standings.of(logbooks, None)} | {
        one.key: Standings.of(logbooks, one, others.get(one.key, ())) for one in ranked
    }
