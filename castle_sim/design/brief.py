"""What a search is asked for, checked before any work is done."""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property
from numbers import Integral, Real
from typing import Any

from castle_sim.cards.simegu import seats
from castle_sim.cards.stock import Kind, kit_text
from castle_sim.castle.plan import Floor, Tower, card_count, pieces
from castle_sim.design.checks import Physics
from castle_sim.design.goals import Goal, MostLoad, Strongest, Tallest
from castle_sim.design.kit import KitSource, checked_kit
from castle_sim.design.layout import Layout
from castle_sim.design.outline import Surveyor
from castle_sim.design.planning import plan_of
from castle_sim.errors import InputError, choices_hint, counted
from castle_sim.scenario import Scenario
from castle_sim.scenario.document import printable
from castle_sim.scenario.events import RAMP_RATES_G_PER_S
from castle_sim.simulation.solvers import loader_for

GOALS = ("strongest", "tallest", "load")
USUAL_LEVELS, USUAL_BEAR_G = 3, 0.05
LEAST_BEAR_G = 0.005
MOST_LEVELS = 100

Design = Layout | Tower


@dataclass(frozen=True)
class Brief:
    """The goal, the kit, and the scenario whose stock, hand, engine and seed every castle takes."""

    goal: Goal
    kit: dict[Kind, int]
    scenario: Scenario
    checked_with: tuple[Physics, ...] = ()

    @classmethod
    def of(
        cls, kit: KitSource, goal: str, levels: int | None, bear_g: float | None, scenario: Scenario
    ) -> "Brief":
        counts = checked_kit(kit, scenario.to_stock())
        if refusal := scenario.stock_refusal(tuple(map(Floor, counts))):
            raise InputError(refusal)
        aim = _goal(goal, levels, bear_g, scenario)
        brief = cls(aim, counts, scenario)
        if shortage := brief.shortage(brief.goal):
            raise InputError(shortage)
        return brief

    @cached_property
    def goals(self) -> list[Goal]:
        """The goal itself, and then its neighbours that the kit allows."""
        return [self.goal, *(goal for goal in self.goal.neighbours() if not self.shortage(goal))]

    @cached_property
    def surveyor(self) -> Surveyor:
        return Surveyor(self.scenario.to_stock(), self.kit)

    def __getstate__(self) -> dict[str, Any]:
        return {one.name: getattr(self, one.name) for one in fields(self)}  # Without the caches.

    def load_solvers(
        self, on_note: Callable[[str], object] = lambda note: None, rigid_too: bool = False
    ) -> None:
        kinds = [self.scenario.bending, *(physics.bending for physics in self.checked_with)]
        loader_for(kinds, rigid_too=rigid_too)(on_note)

    def shortage(self, goal: Goal) -> str | None:
        """Every level but the last takes two tents, since a floor cannot lie on one ridge."""
        stock, levels = self.scenario.to_stock(), goal.fixed_levels or 1
        tents = sum(count // 2 for kind, count in self.kit.items() if not seats(kind, stock))
        if tents >= 2 * levels - 1 and sum(self.kit.values()) >= 5 * levels - 3:
            return None
        return (
            f"kit: {kit_text(self.kit)} cannot make a castle of {counted(levels, 'level')}, which takes "
            f"at least {counted(2 * levels - 1, 'tent')} and {counted(levels - 1, 'floor')}. "
            "A Yanegae is only a floor."
        )

    def scenario_of(self, design: Design) -> Scenario:
        if isinstance(design, Layout):
            return self.scenario.with_plan(plan_of(design, self.surveyor))
        keys = ("storeys", "cap", "quarter_turn", "layout")
        return self.scenario.changed({"castle": {key: getattr(design, key) for key in keys}})

    def cards_of(self, scenario: Scenario) -> dict[Kind, int]:
        """The part of the kit that a castle takes."""
        found = pieces(scenario.to_plan(), self.surveyor.stock)
        used = {
            kind: sum(card_count(one) for one in found if getattr(one, "kind", None) is kind)
            for kind in self.kit
        }
        return {kind: count for kind, count in used.items() if count}

    def layout_of(self, design: Design) -> Layout:
        return design if isinstance(design, Layout) else Layout.of_tower(design, self.surveyor.stock)


def whole_number(name: str, value: Any, least: int, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        raise InputError(
            f"{name} is {printable(repr(value))}; it must be a whole number from {least} to {most:,}."
        )
    return int(value)


def positive(name: str, value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise InputError(f"{name} is {printable(repr(value))}; it must be a number over 0.")
    return float(value)


def _goal(given: str, levels: int | None, bear_g: float | None, scenario: Scenario) -> Goal:
    name = str(given).strip().lower()
    if name not in GOALS:
        raise InputError(f"There is no goal '{printable(name)}'. {choices_hint(name, GOALS)}")
    if name == "tallest":
        if levels is not None:
            raise InputError("levels has no effect on the goal tallest, which builds as many as it can.")
        bear_g, most = (
            positive("bear", USUAL_BEAR_G if bear_g is None else bear_g),
            scenario.to_stock().table_friction,
        )
        if not LEAST_BEAR_G <= bear_g < most:
            raise InputError(
                f"bear is {bear_g:g} g; it must be from {LEAST_BEAR_G:g} to under the table's friction, "
                f"{most:g}, at which any castle slides."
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
