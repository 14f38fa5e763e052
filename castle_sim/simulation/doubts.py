"""What is not known of a scenario's cards, and attempts at its castle that span those doubts."""

import math
from typing import NamedTuple

import numpy as np

from castle_sim.scenario import Scenario

FRICTION = (0.35, 0.6)  # An assumption, as the default stock is. It is that of cards and of the table.
STIFFNESS = (2**-0.5, 2**0.5)  # Times the stock's: a factor of two from end to end.
_STRIDES = np.array([(5**0.5 - 1) / 2, 2**0.5 - 1, 3**0.5 - 1])  # Irrational, so no multiples coincide.


class Luck(NamedTuple):
    """Where an attempt's cards lie within each doubt, from 0 to 1."""

    friction: float = 0.5
    table_friction: float = 0.5
    stiffness: float = 0.5

    @classmethod
    def of_attempt(cls, number: int, seed: int | None = None) -> "Luck":
        """A Kronecker sequence, of which any first few are evenly spread. With no seed it starts midway."""
        start = 0.5 if seed is None else np.random.default_rng(seed).random(len(_STRIDES))
        return cls(*((start + number * _STRIDES) % 1).tolist())


def doubts(scenario: Scenario) -> dict[str, tuple[float, float]]:
    """The span of each field of `Luck` that the scenario has neither set nor calibrated."""
    stock = scenario.stock
    given = stock.model_fields_set | {key for key, interval in stock.intervals or () if interval}
    are_unknown = {
        "friction": "friction" not in given,
        "table_friction": "table_friction" not in given and not stock.surface,
        "stiffness": stock.stiffness_mnm is None and scenario.bending,
    }
    return {key: STIFFNESS if key == "stiffness" else FRICTION for key in Luck._fields if are_unknown[key]}


def with_luck(scenario: Scenario, luck: Luck) -> Scenario:
    """With one stock from within its doubts."""
    spans = doubts(scenario)
    values: dict[str, object] = {}
    if stiffness := spans.pop("stiffness", None):
        times = stiffness[0] * math.pow(stiffness[1] / stiffness[0], luck.stiffness)
        values["stiffness_mnm"] = [
            float(f"{1000 * times * each:.4g}") for each in scenario.stock.to_stock().stiffness
        ]
    values |= {key: round(low + (high - low) * getattr(luck, key), 4) for key, (low, high) in spans.items()}
    return scenario.changed({f"stock.{key}": value for key, value in values.items()})


def attempt(scenario: Scenario, seed: int, luck: Luck) -> Scenario:
    """One attempt at a castle. The seed draws the hand's errors, and whatever was calibrated."""
    stock = scenario.stock
    drawn = stock.intervals.draw(stock.settings(), seed) if stock.intervals else {}
    changes = {"seed": seed, "stock.draw": None} | {f"stock.{key}": value for key, value in drawn.items()}
    return with_luck(scenario.changed(changes), luck)
