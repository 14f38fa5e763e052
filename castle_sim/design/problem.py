"""What a search is asked for, and how its finalists are checked. Bad input is refused before any work."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from castle_sim.arguments import one_of, positive, whole_number
from castle_sim.cards.stock import Kind, Stock, kit_text
from castle_sim.castle.plan import Colonnade, Floor, Tent, pieces
from castle_sim.design.genome import Genome, Plain
from castle_sim.design.goals import DesignGoal, MostLoad, Strongest, Tallest
from castle_sim.design.outline import DesignSpace
from castle_sim.design.planning import plan_of
from castle_sim.errors import InputError, counted
from castle_sim.limits import MAX_CARDS
from castle_sim.physics.engines import ENGINES, installed_engines
from castle_sim.scenario import Scenario
from castle_sim.scenario.document import printable
from castle_sim.scenario.events import RAMP_RATES_G_PER_S
from castle_sim.simulation.doubts import Luck, attempt, doubts, with_luck
from castle_sim.simulation.solvers import loader_for

GOALS = ("strongest", "tallest", "load")
USUAL_LEVELS, USUAL_BEAR_G = 3, 0.05
LEAST_BEAR_G = 0.005
MOST_LEVELS = 100

Individual = Genome | Plain  # One castle of a search: bred, or a plain tower.

KitSource: TypeAlias = str | Mapping[Any, int]


class Physics(NamedTuple):
    engine: str
    bending: bool


class CheckEnding(StrEnum):
    PASSED = "passed"
    FELL = "fell"
    UNBUILDABLE = "unbuildable"
    UNFINISHED = "unfinished"  # It ran out of time, which says nothing of the castle.


class FinalistCheck(NamedTuple):
    """One brief test of a finalist, with a seed that the search never used, and how that ended."""

    physics: Physics
    seed: int
    direction_deg: float
    asked: float  # In the goal's unit. At 0 it has only to go up, and come to rest.
    ending: CheckEnding = CheckEnding.UNFINISHED

    @property
    def has_failed(self) -> bool:
        return self.ending in (CheckEnding.FELL, CheckEnding.UNBUILDABLE)


def physics_for_checks(
    goal: DesignGoal, scenario: Scenario, on_note: Callable[[str], object]
) -> tuple[Physics, ...]:
    """What a search's finalists are checked with, the cheapest first."""
    bending = tuple(Physics(name, True) for name in installed_engines() if ENGINES[name].can_bend)
    # Rigid cards say little about those that bend, and cannot buckle under a load.
    if scenario.bending or isinstance(goal, MostLoad):
        return bending
    for engine in ENGINES.values():
        if not engine.is_installed:
            on_note(f"{engine.label} is not installed, so the winner is not checked on it.")
    return (*(Physics(name, False) for name in installed_engines() if name != scenario.engine), *bending)


@dataclass(frozen=True)
class Problem:
    """The goal, the kit, and the scenario whose stock, hand, engine and seed every castle takes."""

    goal: DesignGoal
    kit: dict[Kind, int]
    scenario: Scenario
    checked_with: tuple[Physics, ...] = ()
    spans_doubts: bool = True  # If not, every castle is made of the scenario's stock as it stands.

    @classmethod
    def of(
        cls, kit: KitSource, goal: str, levels: int | None, bear_g: float | None, scenario: Scenario
    ) -> "Problem":
        counts = _checked_kit(kit, scenario.to_stock())
        if refusal := scenario.stock_refusal(tuple(map(Floor, counts))):
            raise InputError(refusal)
        problem = cls(_goal(goal, levels, bear_g, scenario), counts, scenario)
        if shortage := problem.shortage(problem.goal):
            raise InputError(shortage)
        return problem

    @cached_property
    def goals(self) -> list[DesignGoal]:
        """The goal itself, and then its neighbours that the kit allows."""
        return [self.goal, *(goal for goal in self.goal.neighbours() if not self.shortage(goal))]

    @cached_property
    def space(self) -> DesignSpace:
        """The statics take the most slippery cards, so that nothing is bred which only good ones hold up."""
        cautious = with_luck(self.scenario, self.slippery_luck) if self.spans_doubts else self.scenario
        return DesignSpace(cautious.to_stock(), self.kit)

    @property
    def doubts(self) -> dict[str, tuple[float, float]]:
        return doubts(self.scenario) if self.spans_doubts else {}

    @property
    def slippery_luck(self) -> Luck:
        return self.goal.luck(0)._replace(friction=0.0)

    def attempt_at(self, design: Individual, seed: int, luck: Luck) -> Scenario:
        scenario = self.scenario_of(design)
        return attempt(scenario, seed, luck) if self.spans_doubts else scenario.changed({"seed": seed})

    def __getstate__(self) -> dict[str, Any]:
        return {one.name: getattr(self, one.name) for one in fields(self)}  # Without the caches.

    def load_solvers(
        self, on_note: Callable[[str], object] = lambda note: None, rigid_too: bool = False
    ) -> None:
        kinds = [self.scenario.bending, *(physics.bending for physics in self.checked_with)]
        loader_for(kinds, rigid_too=rigid_too)(on_note)

    def shortage(self, goal: DesignGoal) -> str | None:
        """Every level but the last takes a column or two tents, since a floor cannot lie on one ridge."""
        space, levels = self.space, goal.levels or 1
        if space.column_kinds:
            floors = max(levels - (not isinstance(goal, MostLoad)), 1)
            flat = sum(self.kit[kind] for kind in space.floor_kinds)
            walls = sum(self.kit.get(kind, 0) for kind in space.wall_kinds)
            if flat >= floors and walls >= levels and sum(self.kit.values()) >= levels + floors:
                return None
            return (
                f"kit: {kit_text(self.kit)} cannot make a castle of {counted(levels, 'level')}, which takes "
                f"at least {counted(levels, 'column')} and {counted(floors, 'flat card')}."
            )
        tents = sum(self.kit[kind] // 2 for kind in space.plain_kinds)
        if tents >= 2 * levels - 1 and sum(self.kit.values()) >= 5 * levels - 3:
            return None
        return (
            f"kit: {kit_text(self.kit)} cannot make a castle of {counted(levels, 'level')}, which takes "
            f"at least {counted(2 * levels - 1, 'tent')} and {counted(levels - 1, 'floor')}. "
            "A Yanegae is only a floor."
        )

    def scenario_of(self, design: Individual) -> Scenario:
        if isinstance(design, Genome):
            return self.scenario.with_plan(plan_of(design, self.space))
        if isinstance(design, Colonnade):
            return self.scenario.with_plan((design,))
        return self.scenario.changed({"castle": tower_keys(design)})

    def cards_of(self, scenario: Scenario) -> dict[Kind, int]:
        """The cards that a castle has, as they are folded."""
        found = pieces(scenario.to_plan(), self.space.stock)
        used = Counter(vars(one)["kind"] for one in found for _ in range(1 + isinstance(one, Tent)))
        return {kind: used[kind] for kind in self.space.supply if used[kind]}

    def genome_of(self, design: Individual) -> Genome:
        return design if isinstance(design, Genome) else Genome.of_tower(design, self.space.stock)


def _goal(given: str, levels: int | None, bear_g: float | None, scenario: Scenario) -> DesignGoal:
    name = one_of("goal", given, GOALS)
    if name == "tallest":
        if levels is not None:
            raise InputError("levels has no effect on the goal tallest, which builds as many as it can.")
        bear_g = positive("bear", USUAL_BEAR_G if bear_g is None else bear_g)
        most = with_luck(scenario, Luck(table_friction=0.0)).to_stock().table_friction
        if not LEAST_BEAR_G <= bear_g < most:
            raise InputError(
                f"bear is {bear_g:g} g; it must be from {LEAST_BEAR_G:g} to under the table's least "
                f"friction, {most:g}, at which any castle slides. "
                "Set stock.table_friction if yours is higher."
            )
        return Tallest(bear_g)
    if bear_g is not None:
        raise InputError(f"bear has no effect on the goal {name}; it goes with tallest.")
    levels = whole_number("levels", USUAL_LEVELS if levels is None else levels, 1, MOST_LEVELS)
    if name == "load":
        return MostLoad(levels)
    if scenario.shake.motion not in RAMP_RATES_G_PER_S:
        problem = f"{scenario.shake.motion} does not grow until the castle falls, so it gives no strength"
        raise scenario.error("shake.motion", f"{problem}. Allowed: {', '.join(RAMP_RATES_G_PER_S)}.")
    return Strongest(levels)


def tower_keys(tower: Plain) -> dict[str, Any]:
    """A plain tower as the `castle` section of a scenario, or as a `colonnade` part."""
    if isinstance(tower, Colonnade):
        return {"storeys": tower.storeys, "card": tower.kind.value, "floor": tower.floor.value}
    return {key: getattr(tower, key) for key in ("storeys", "cap", "quarter_turn", "layout")}


def _checked_kit(kit: KitSource, stock: Stock) -> dict[Kind, int]:
    """From counts by kind, or text such as "heki=40,gamen=4". Kinds with no cards are left out."""
    if not isinstance(kit, str | Mapping):
        raise InputError(f"kit is {printable(repr(kit))}; give counts by kind, as in heki=40,gamen=4.")
    counts: dict[str, int] = {}
    for given, count in _pairs(kit) if isinstance(kit, str) else kit.items():
        name = one_of("kit", str(given).strip().replace(" ", "_").replace("-", "_"), stock.names)
        if name in counts:
            raise InputError(f"kit: {name} is listed twice.")
        counts[name] = whole_number(f"kit: {name}", count, 0, MAX_CARDS)
    if sum(counts.values()) > MAX_CARDS:
        raise InputError(f"kit: the limit is {MAX_CARDS:,} cards, and this has {sum(counts.values()):,}.")
    return {Kind.named(name): counts[name] for name in stock.names if counts.get(name)}


def _pairs(text: str) -> list[tuple[str, int | str]]:
    pairs: list[tuple[str, int | str]] = []
    for item in filter(str.strip, text.split(",")):
        name, equals, count = (part.strip() for part in item.partition("="))
        if not equals:
            raise InputError(f"kit: '{printable(name)}' has no count. Write it as in heki=40,gamen=4.")
        pairs.append((name, int(count) if count.isdecimal() and len(count) < 20 else count))
    return pairs
