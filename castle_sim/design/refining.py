"""Improving a castle by the statics alone, so that the scarce simulations go to good ones."""

import math
from random import Random
from typing import NamedTuple

from castle_sim.cancelling import stop_if_cancelled
from castle_sim.design.genome import Genome
from castle_sim.design.goals import DesignGoal, StaticLimits
from castle_sim.design.mutations import Mutator
from castle_sim.design.outline import DesignSpace, Outline
from castle_sim.design.screen import ReducedStatics, simple_limits
from castle_sim.parallel.process import heartbeat
from castle_sim.units import DEG

STARTS = 6  # Random castles, of which the best is refined.
TEMPERATURE = 0.004  # The share of its merit that a castle may well lose in one of a round's steps.
EXPLORING = 0.45  # The chance that a child is only changed, since the statics can rank castles wrongly,
TOLERATED = 0.85  # and the share of its parent's merit that it must then keep.
BUTTRESSING = 0.05  # The chance that a child only gains or loses buttresses, which the statics cannot judge.
OVERESTIMATE = 1.12  # Closed forms this far over the programme are taken to have missed a mechanism.
PROGRAMME_STEPS = 10  # A round's linear programmes take about as long as so many steps.
BARE = 0.4  # What is left of the merit of a castle with a bare tent, if such are shunned.
BLEND = 6  # The reserve is a norm of this order, which is near the least limit and feels the others.


class Screened(NamedTuple):
    """What the statics make of a castle."""

    outline: Outline
    merit: float
    weakest_deg: float
    is_overestimated: bool  # Whether the closed forms miss the way in which it falls.


class Refiner:
    def __init__(
        self,
        goal: DesignGoal,
        space: DesignSpace,
        rng: Random,
        shuns_bare_tents: bool = False,
        bending: bool = False,
    ) -> None:
        self.goal, self.space, self.rng = goal, space, rng
        self.screened, self._shuns_bare_tents = 0, shuns_bare_tents
        self._bending = bending and goal.is_steady
        # Ballast bends a tall castle about as much as it steadies it, which the statics do not see.
        self._mutator = Mutator(space, rng, may_ballast=not self._bending)
        self._discount = 1 + goal.most_discount * rng.random() ** 2
        self._directions = list(goal.static_directions)  # The one that last ruled a castle out comes first.

    def new_castle(self) -> Screened | None:
        best = None
        for _ in range(STARTS):
            genome = self._mutator.castle(self.goal.levels or self.rng.randint(1, 3))
            best = (genome and self.guess(genome, best.merit if best else 0.0)) or best
        return best and self._refined(best, self.goal.rounds * 3 // 2)

    def child(self, parent: Genome, mate: Genome | None = None) -> Screened | None:
        """None if no change was worth keeping."""
        if self.goal.levels not in (None, parent.levels):
            return self._raised(parent)
        given = parent
        if self.goal.levels is None:
            parent = self._cut_down(self._uncapped(parent) if self._shuns_bare_tents else parent)
        crossed = mate and self._mutator.crossed(parent, mate)
        keeps_levels = crossed and self.goal.levels in (None, crossed.levels)
        start = (self.guess(crossed) if crossed and keeps_levels else None) or self.guess(parent)
        if start is None:
            return None
        if self.rng.random() < BUTTRESSING:
            return self.guess(self._mutator.buttressed(parent))
        found = start
        if self.rng.random() < EXPLORING:
            tries = (self._round(start.outline, 1, TOLERATED * start.merit) for _ in range(self.goal.rounds))
            found = next(filter(None, tries), start)
        if found is start or self.goal.levels is None:
            found = self._refined(found, math.ceil(self.rng.random() * self.goal.rounds))
        return None if found.outline.genome == given else found

    def guess(self, genome: Genome, at_least: float = 0.0) -> Screened | None:
        """None if it cannot be built, or its merit is no more than `at_least`."""
        outline = self.space.outline(genome)
        return outline and self._balanced(outline, at_least)

    def _uncapped(self, genome: Genome) -> Genome:
        """Without its top tents, so that their floor is a roof. A castle of one level stays as it is."""
        if genome.levels < 2:
            return genome
        return genome.with_storey(len(genome.storeys) - 1, genome.storeys[-1]._replace(tents=()))

    def _cut_down(self, genome: Genome) -> Genome:
        """The castle, or if it bears too little, its upper storeys alone or all but one."""
        storeys = genome.storeys
        lower = [storeys[cut:] for cut in range(1, genome.levels)]
        lower += [storeys[:cut] + storeys[cut + 1 :] for cut in range(1, genome.levels)]
        outlines = filter(None, (self.space.outline(genome._replace(storeys=one)) for one in lower))
        best = self.guess(genome)
        for outline in sorted(outlines, key=self._simple_merit)[-2:]:
            best = self._balanced(outline, best.merit if best else 0.0) or best
        return best.outline.genome if best else genome

    def _raised(self, lower: Genome) -> Screened | None:
        """A castle of the goal's levels that is made from a lower one, or failing that from nothing."""
        for _ in range(self.goal.rounds):
            genome = lower
            for _ in range(lower.levels, self.goal.levels or 0):
                genome = self._mutator.taller(genome, self.rng.randrange(genome.levels))
            if guess := self.guess(genome):
                return self._refined(guess, self.goal.rounds)
        return self.new_castle()

    def _refined(self, best: Screened, rounds: int) -> Screened:
        left = rounds * self.goal.steps / 2
        while left > 0:
            # Long walks get furthest, but only short ones can mend what the closed forms do not see.
            steps = round(self.goal.steps ** (self.rng.random() ** (3 if best.is_overestimated else 0.5)))
            left -= steps + PROGRAMME_STEPS
            best = self._round(best.outline, steps, best.merit) or best
        return best

    def _round(self, start: Outline, steps: int, at_least: float) -> Screened | None:
        """A short Metropolis walk on the closed forms, whose best is then put to the linear programme."""
        stop_if_cancelled()
        heartbeat()
        here, merit = start, self._simple_merit(start)
        best, most = None, at_least
        for _ in range(steps):
            if (changed := self._mutator.changed(here.genome, self.goal.levels is None)) is None:
                continue
            self.screened += 1
            new = self._simple_merit(changed)
            if new > merit * (1 - TEMPERATURE * self.rng.expovariate(1)):
                here, merit = changed, new
            if new > most:
                best, most = changed, new
        return best and self._balanced(best, at_least)

    def _simple_merit(self, outline: Outline) -> float:
        limits = simple_limits(outline, self.space.stock, self.goal.cap_allowance, self._bending)
        return self._merit(outline, min(limits) / self._discount, limits)

    def _merit(self, outline: Outline, least: float, limits: list[float]) -> float:
        if min(least, *limits) <= 0:
            return 0.0
        reserve = sum(limit**-BLEND for limit in limits) ** (-1 / BLEND)
        stock = self.space.stock
        merit = self.goal.merit(outline, stock, StaticLimits(min(least, stock.table_friction), reserve))
        return merit * BARE if self._shuns_bare_tents and outline.has_bare_tent else merit

    def _balanced(self, outline: Outline, at_least: float) -> Screened | None:
        limits = simple_limits(outline, self.space.stock, self.goal.cap_allowance, self._bending)
        balance = ReducedStatics(outline, self.space.stock, self.goal.cap_allowance)
        found: dict[float, float] = {}
        for direction in self._directions:
            if outline.genome.is_symmetrical and (direction + 180) % 360 in found:
                continue
            found[direction] = balance.limit(direction * DEG)
            least = min(*limits, *found.values())
            merit = self._merit(outline, min(least, min(limits) / self._discount), limits)
            if merit <= at_least:
                self._directions.remove(direction)
                self._directions.insert(0, direction)
                return None
        return Screened(outline, merit, min(found, key=found.__getitem__), min(limits) > OVERESTIMATE * least)
