"""What a search found. Field names are the JSON keys, except that a figure's key carries its unit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.cards.stock import Kind
from castle_sim.design.goals import DesignGoal, Tallest
from castle_sim.design.problem import FinalistCheck
from castle_sim.scenario import Scenario
from castle_sim.showing import ShownAsReport
from castle_sim.stats.intervals import CONFIDENCE, student_margin

FORMAT = 1
RESAMPLES = 2000


@dataclass(frozen=True, eq=False)
class Measurement:
    """A castle's readings on seeds that the search never saw. One that did not go up reads 0."""

    engine: str
    bending: bool
    seeds: tuple[int, ...]
    directions_deg: tuple[float, ...]
    readings: Floats  # (seeds, directions)
    slippery: tuple[int, ...] = ()  # The seeds whose friction was in the lower half of its doubt.

    @property
    def slippery_mean(self) -> float:
        """Over those seeds, in their weakest direction. It is 0 if there are none."""
        own = self.readings[np.isin(self.seeds, self.slippery)]
        return float(own.mean(axis=0).min()) if len(own) else 0.0

    @property
    def by_direction(self) -> dict[float, float]:
        return dict(zip(self.directions_deg, self.readings.mean(axis=0).round(4).tolist(), strict=True))

    @property
    def direction_deg(self) -> float:
        """The weakest."""
        return min(self.by_direction, key=self.by_direction.__getitem__)

    @property
    def mean(self) -> float:
        """Over the seeds, in the weakest direction."""
        return self.by_direction[self.direction_deg]

    @property
    def interval(self) -> tuple[float, float] | None:
        """Student's, for that mean. None if every seed gave the same, as a shake's steps may."""
        weakest = self.readings[:, self.directions_deg.index(self.direction_deg)]
        if np.ptp(weakest) < 1e-3 * self.mean or not self.mean:
            return None
        reach = student_margin(weakest)
        return round(max(self.mean - reach, 0.0), 4), round(self.mean + reach, 4)

    @property
    def stood(self) -> int:
        """With how many of the seeds it went up."""
        return int(self.readings.any(axis=1).sum())

    def bore(self, g: float) -> int:
        """With how many it bore that much in every direction."""
        return int((self.readings.min(axis=1) >= g).sum())

    def to_dict(self, goal: DesignGoal) -> dict[str, Any]:
        found: dict[str, Any] = {goal.key: self.mean, "interval": self.interval and list(self.interval)}
        if len(goal.directions) > 1:
            means = {f"{way:g}": mean for way, mean in self.by_direction.items()}
            found |= {"direction_deg": self.direction_deg, "by_direction": means}
        counts = {"stood": self.stood} | (
            {"bore": self.bore(goal.bear_g)} if isinstance(goal, Tallest) else {}
        )
        return {**found, "engine": self.engine, "bending": self.bending, "seeds": list(self.seeds), **counts}


@dataclass(frozen=True, eq=False)
class Contender:
    """One castle. `fresh` is None for one that had no final test; `in_search` flatters a winner."""

    scenario: Scenario
    is_plain: bool
    height_mm: float
    levels: int
    kit: Mapping[Kind, int]
    in_search: float  # The mean of its weakest reading with each of the search's seeds.
    fresh: Measurement | None = None
    checks: tuple[FinalistCheck, ...] = ()
    folded: Mapping[Kind, int] = field(default_factory=dict)  # What is made of the kit's index cards.

    @property
    def cards(self) -> int:
        return sum(self.kit.values())

    def to_dict(self, goal: DesignGoal) -> dict[str, Any]:
        return {
            "height_mm": self.height_mm,
            "levels": self.levels,
            "cards": self.cards,
            "kit": {kind.value: count for kind, count in self.kit.items()},
            "plain": self.is_plain,
            **(self.fresh.to_dict(goal) if self.fresh else {goal.key: None}),
            "in_search": self.in_search,
            "checks": [_check_data(check, goal) for check in self.checks],
            "castle": self.scenario.castle.model_dump(mode="json", exclude_defaults=True),
        }


def _check_data(check: FinalistCheck, goal: DesignGoal) -> dict[str, Any]:
    asked = {"seed": check.seed, "direction_deg": check.direction_deg, f"asked_{goal.unit}": check.asked}
    return {**check.physics._asdict(), **asked, "ending": check.ending.value}


class TradePoint(NamedTuple):
    """A castle that the search simulated, and what it took there."""

    height_mm: float
    figure: float
    is_plain: bool


@dataclass(frozen=True, eq=False)
class Findings(ShownAsReport):
    """The outcome of `design`. The best castle is the plain tower itself if nothing beat it."""

    goal: DesignGoal
    kit: Mapping[Kind, int]
    best: Contender
    baseline: Contender | None  # The best plain tower, if the kit makes one that meets the goal.
    runners_up: tuple[Contender, ...]  # The best of other families.
    other_heights: tuple[Contender, ...]  # The best for the goal's neighbours.
    points: Sequence[TradePoint] = field(repr=False)
    evaluated: int
    simulated: int
    screened: int
    minutes: float
    cpu_minutes: float
    passed_over: tuple[Contender, ...] = ()  # They would have won, but failed a check.
    doubts: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # The stock's spans.
    is_cut_short: bool = False  # Whether work was dropped at the deadline.

    @property
    def scenario(self) -> Scenario:
        return self.best.scenario

    @property
    def gain(self) -> float | None:
        """How many times as tall, for `tallest`, or else as strong, the best is as the plain tower."""
        best, plain = self.best, self.baseline
        if plain is not None and isinstance(self.goal, Tallest):
            return round(best.height_mm / plain.height_mm, 3)
        if plain is None or not (best.fresh and plain.fresh and plain.fresh.mean):
            return None
        return round(best.fresh.mean / plain.fresh.mean, 3)

    @property
    def slippery_gain(self) -> float | None:
        """The gain in strength with only the more slippery cards of the final test."""
        one, other = self.best.fresh, self.baseline and self.baseline.fresh
        if isinstance(self.goal, Tallest) or not (one and other and other.slippery_mean):
            return None
        return round(one.slippery_mean / other.slippery_mean, 3)

    @property
    def gain_interval(self) -> tuple[float, float] | None:
        """By the percentile bootstrap over the seeds, finding the weakest directions again each time."""
        one, other = self.best.fresh, self.baseline and self.baseline.fresh
        if isinstance(self.goal, Tallest) or not (one and other and one.interval) or not other.readings.all():
            return None
        picks = np.random.default_rng(0).integers(len(one.seeds), size=(RESAMPLES, len(one.seeds)))
        best, plain = (each.readings[picks].mean(axis=1).min(axis=1) for each in (one, other))
        low, high = np.quantile(best / plain, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2]).round(3).tolist()
        return low, high

    @property
    def front(self) -> list[TradePoint]:
        """The trade: from the lowest up, the castles that none beat in both height and strength."""
        kept: list[TradePoint] = []
        for point in sorted(self.points, reverse=True):
            if not kept or point.figure > kept[-1].figure:
                kept.append(point)
        return kept[::-1]

    def to_dict(self) -> dict[str, Any]:
        """Plain data, as `--json` prints it."""
        goal = self.goal
        return {
            "format": FORMAT,
            "goal": goal.name,
            **vars(goal),
            "kit": {kind.value: count for kind, count in self.kit.items()},
            "best": self.best.to_dict(goal),
            "baseline": self.baseline and self.baseline.to_dict(goal),
            "gain": self.gain,
            "gain_interval": self.gain_interval and list(self.gain_interval),
            "slippery_gain": self.slippery_gain,
            "doubts": {key: [round(end, 3) for end in ends] for key, ends in self.doubts.items()},
            "runners_up": [one.to_dict(goal) for one in self.runners_up],
            "other_heights": [one.to_dict(goal) for one in self.other_heights],
            "passed_over": [one.to_dict(goal) for one in self.passed_over],
            "front": [{"height_mm": point.height_mm, goal.key: point.figure} for point in self.front],
            **{
                key: getattr(self, key)
                for key in ("evaluated", "simulated", "screened", "minutes", "cpu_minutes", "is_cut_short")
            },
        }
