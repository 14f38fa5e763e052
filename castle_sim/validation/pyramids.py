"""The classic house of cards, against the friction that its feet need by hand calculation."""

import math
from collections.abc import Iterator

import numpy as np

from castle_sim.building.builder import drawn
from castle_sim.cards.stock import Stock
from castle_sim.simulation.stage import set_up
from castle_sim.units import MM
from castle_sim.validation.case import Case, KnownMiss, threshold
from castle_sim.validation.rigs import (
    ideal,
)

SLIPPED = 0.5 * MM  # Of a wall's middle. One that holds moves a tenth of this as it settles.
_HOLDS_WITH_LESS = "its feet hold with about 5% less friction than statics allows. The cause is not known."


def cases() -> Iterator[Case]:
    """Only two levels are statically determinate. In a taller one, a tent that slips can shed its load."""
    least = least_friction(ridge_load=(2 + 1) / 2)  # Half of the top tent, and half of the flat card.

    def measure(engine: str) -> float:
        return threshold(lambda friction: feet_hold(engine, 2, friction), least)

    known = (KnownMiss("bullet", _HOLDS_WITH_LESS, (0.215, 0.227)),)
    yield Case.within(
        "Pyramid of two levels: least table friction", least, 0.03, "", measure, limitations=known
    )


def least_friction(ridge_load: float) -> float:
    """A wall of weight 1, under half of a ridge's load P, presses down with P/2 + 1.

    Moments about its top edge give the thrust at its foot: (P/2 + 1/2) tan(lean).
    """
    return math.tan(Stock.of().lean) * (ridge_load + 1) / (ridge_load + 2)


def feet_hold(engine: str, levels: int, friction: float) -> bool:
    """Whether no foot slips. One that does may be stopped by the next tent's, and bring no fall."""
    scenario = ideal(engine, {"parts": [{"pyramid": {"levels": levels}}]}, stock={"table_friction": friction})
    planned = drawn(scenario.to_plan(), scenario.to_stock()).poses()
    moved = (set_up(scenario).poses().position - planned.position)[: 2 * levels]
    return bool(np.abs(moved).max() < SLIPPED)
