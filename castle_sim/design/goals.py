"""What a search can ask for: how each goal guesses at a castle's worth, and how it measures it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import ClassVar, NamedTuple

from castle_sim.cards.stock import Stock
from castle_sim.design import measuring
from castle_sim.design.outline import Outline
from castle_sim.design.screen import rough_load, rough_sway
from castle_sim.errors import counted
from castle_sim.motion.base import Motion
from castle_sim.scenario import Scenario
from castle_sim.scenario.events import RAMP_RATES_G_PER_S
from castle_sim.simulation.doubts import Luck
from castle_sim.simulation.stage import Stage, Stream
from castle_sim.units import DEG

COMPASS = tuple(45.0 * step for step in range(8))  # Degrees.


class StaticLimits(NamedTuple):
    """What the statics say of a castle, in g."""

    least: float
    reserve: float  # Blends in the other limits, so that mending one weakness of several counts.


class DesignGoal(ABC):
    """A goal with its figure. A *reading* is what one castle took in one direction, built with one seed."""

    levels: int | None  # None if the castle may have any number.

    name: ClassVar[str]
    unit: ClassVar[str] = "g"
    key: ClassVar[str] = "strength_g"  # A reading's name in JSON.

    # The statics.
    static_directions: ClassVar[tuple[float, ...]] = COMPASS
    most_discount: ClassVar[float] = 0.0  # Closed forms are taken to be high, by a random share up to this.
    is_steady: ClassVar[bool] = False  # Whether it asks for a tilt, of which cards that bend bear much less.
    rounds: ClassVar[int]  # Of refining a castle by the statics, before it is simulated,
    steps: ClassVar[int]  # and the most changes that are tried by the closed forms alone in each round.

    # The search's simulations.
    search_directions: ClassVar[tuple[float, ...]] = COMPASS
    cap_allowance: ClassVar[float] = 1.0  # How many times what fells its cap a castle may be credited with.
    leader_seeds: ClassVar[tuple[int, ...]] = (6, 3, 2)  # The seeds that the search gives to its best few.
    checked_every: ClassVar[int | None] = None  # Castles simulated for each leader checked while breeding.
    # The share of its figure that a check with cards that bend asks of a castle bred with rigid ones.
    # Bending leaves little of a tall castle's tilt or of a load, so those have only to stand.
    bending_share: ClassVar[float] = 0.0

    # The final test.
    directions: ClassVar[tuple[float, ...]] = COMPASS
    trials: ClassVar[int] = 10  # Fresh seeds, by default.
    test_cost: ClassVar[float] = 1.0  # One seed takes about as long as so many trials of the search.

    @abstractmethod
    def describe(self) -> str:
        """As in "the strongest castle of 3 levels"."""

    @abstractmethod
    def method(self, scenario: Scenario) -> str:
        """Sentences that say what a reading is."""

    @abstractmethod
    def neighbours(self) -> Iterator["DesignGoal"]:
        """The like goals, at other heights, that show the trade between height and strength."""

    @abstractmethod
    def merit(self, outline: Outline, stock: Stock, limits: StaticLimits) -> float:
        """A guess at a castle's worth, from the statics. Its exponents only steer the breeding."""

    @abstractmethod
    def reading(self, stage: Stage, direction_deg: float, is_plain: bool) -> float:
        """`is_plain` gives a plain tower the benefit of any doubt."""

    def luck(self, trial: int) -> Luck:
        """The cards of a castle's first trial, its second and so on. They are the same for every castle."""
        return Luck.of_attempt(trial)

    def search_reading(self, stage: Stage, direction_deg: float, is_plain: bool) -> float:
        """A reading that is good enough to choose by, where that is quicker."""
        return self.reading(stage, direction_deg, is_plain)

    def bears(self, stage: Stage, direction_deg: float, figure: float, is_plain: bool) -> bool:
        """Whether its reading would reach a figure, found as briefly as may be."""
        return self.reading(stage, direction_deg, is_plain) >= figure

    def score(self, height: float, readings: Sequence[float]) -> float:
        """A castle's worth, from the weakest reading of each seed."""
        return fmean(readings)

    def cutoff(self, best_score: float) -> float:
        """A reading at or under this ends a trial, since the castle is then no contender."""
        return 0.8 * best_score

    def is_worth_a_trial(self, height: float, best_score: float) -> bool:
        return True


@dataclass(frozen=True)
class Strongest(DesignGoal):
    levels: int

    name = "strongest"
    cap_allowance = 1.5  # Without a limit, the top level would be there only to be counted.
    # A shake goes both ways, but how it begins can matter. So trials take the two halves by turns.
    search_directions, test_cost = COMPASS[:4], 2.0
    rounds, steps = 16, 80
    bending_share, checked_every = 0.6, 25
    SKIPPED_SHARE: ClassVar[float] = 0.75  # Of what a check asks: the shake before that is left out.

    def describe(self) -> str:
        return f"the strongest castle of {counted(self.levels, 'level')}"

    def method(self, scenario: Scenario) -> str:
        motion = scenario.shake_motion(Stream.MOTION.of(0), 0.0).describe().rpartition(",")[0]
        return (
            f"Strength is the peak that a {motion} has reached when the castle collapses or slides, so it "
            "is at most the table's friction. As in the game, "
            "losing the cap is no collapse, but a castle of the search has to keep every card up to "
            f"{1 / self.cap_allowance:.0%} of its figure."
        )

    def neighbours(self) -> Iterator[DesignGoal]:
        return (Strongest(self.levels + more) for more in (1, 2))

    def merit(self, outline: Outline, stock: Stock, limits: StaticLimits) -> float:
        return limits.least**0.6 * limits.reserve**0.4 * _tidiness(outline) * outline.height**0.15

    def reading(self, stage: Stage, direction_deg: float, is_plain: bool) -> float:
        return measuring.shaken(
            stage, _shake(stage, direction_deg), math.inf if is_plain else self.cap_allowance
        )

    def bears(self, stage: Stage, direction_deg: float, figure: float, is_plain: bool) -> bool:
        assert stage.scenario is not None
        rate = stage.scenario.shake.rate_g_per_s or RAMP_RATES_G_PER_S[stage.scenario.shake.motion]
        motion = measuring.LateStart(_shake(stage, direction_deg), self.SKIPPED_SHARE * figure / rate)
        return measuring.shaken(stage, motion, math.inf if is_plain else self.cap_allowance, figure) >= figure


@dataclass(frozen=True)
class Tallest(DesignGoal):
    bear_g: float

    name, levels = "tallest", None
    # A castle that is built to its limit has to be looked at closely, or it is weak between two directions.
    static_directions, most_discount = tuple(22.5 * step for step in range(16)), 0.2
    is_steady = True
    rounds, steps, trials, leader_seeds = 4, 400, 4, (3,)
    test_cost = 4.0  # A trial only holds one acceleration, and the test raises it until a card falls.
    MARGIN: ClassVar[float] = 1.03  # The search asks for this much more, so that unseen seeds bear it too.
    GIVE: ClassVar[float] = 1.05  # The statics must give this much more again, for the hand's errors.

    def describe(self) -> str:
        return f"the tallest castle that bears {self.bear_g:g} g"

    def method(self, scenario: Scenario) -> str:
        return (
            "Strength is the steady sideways acceleration at which the first card falls, as in check. "
            f"{self.bear_g:g} g is a table that slopes by {math.atan(self.bear_g) / DEG:.1f}°."
        )

    def neighbours(self) -> Iterator[DesignGoal]:
        return (Tallest(self.bear_g * times) for times in (2, 4))

    def merit(self, outline: Outline, stock: Stock, limits: StaticLimits) -> float:
        """Height, less for falling short. A reserve in every limit counts a little: it is room to grow."""
        needed = self.bear_g * self.MARGIN * self.GIVE
        worth = outline.height * min(1.0, limits.least / needed) ** 6 * limits.reserve**0.3
        # Rigid cards do not care where a foot stands, but a castle has to go up with real ones too.
        return worth * _tidiness(outline) / (1 + rough_sway(outline, stock))

    def reading(self, stage: Stage, direction_deg: float, is_plain: bool) -> float:
        return measuring.tilted(stage, direction_deg * DEG, 0.8 * self.bear_g)

    def luck(self, trial: int) -> Luck:
        return Luck(0.0, 0.0, 0.0)  # It has to bear its tilt with any cards, so it is tried with the worst.

    def search_reading(self, stage: Stage, direction_deg: float, is_plain: bool) -> float:
        asked = self.bear_g * (1.0 if is_plain else self.MARGIN)
        return self.bear_g * measuring.holds(stage, direction_deg * DEG, asked)

    def bears(self, stage: Stage, direction_deg: float, figure: float, is_plain: bool) -> bool:
        return measuring.holds(stage, direction_deg * DEG, figure)

    def score(self, height: float, readings: Sequence[float]) -> float:
        return height if min(readings) >= self.bear_g else 0.0

    def cutoff(self, best_score: float) -> float:
        return 0.0

    def is_worth_a_trial(self, height: float, best_score: float) -> bool:
        return height > 0.97 * best_score


@dataclass(frozen=True)
class MostLoad(DesignGoal):
    levels: int

    name, unit, key = "load", "grams", "load_grams"
    directions = search_directions = (0.0,)
    rounds, steps, trials, leader_seeds = 30, 80, 4, (2,)
    STEADY_G: ClassVar[float] = 0.25  # A castle that bears less would sway before its walls buckled.

    def describe(self) -> str:
        return f"the castle of {counted(self.levels, 'level')} that carries most"

    def method(self, scenario: Scenario) -> str:
        return (
            "Its load is the growing weight on top at which any card falls or is crushed, "
            f"up to {scenario.load.max_grams:,g} grams."
        )

    def neighbours(self) -> Iterator[DesignGoal]:
        yield MostLoad(self.levels + 1)

    def merit(self, outline: Outline, stock: Stock, limits: StaticLimits) -> float:
        has_roof = not outline.tiers[-1].tents  # A weight needs a flat card under it.
        steadiness = min(1.0, limits.least / self.STEADY_G) * limits.reserve**0.5
        return rough_load(outline, stock) * steadiness * _tidiness(outline) * (1.0 if has_roof else 0.01)

    def reading(self, stage: Stage, direction_deg: float, is_plain: bool) -> float:
        return measuring.loaded(stage)


def _shake(stage: Stage, direction_deg: float) -> Motion:
    assert stage.scenario is not None
    return stage.scenario.shake_motion(Stream.MOTION.of(stage.seed), direction_deg * DEG)


def _tidiness(outline: Outline) -> float:
    """Just enough to drop cards that do nothing, and to prefer what is square and easy to copy."""
    return 0.997 ** ((outline.cards + 6 * sum(tier.oddness for tier in outline.tiers)) / len(outline.tiers))
