"""`stock.intervals`: how well each measured key of a stock is known, and stocks drawn from that."""

import math
from collections.abc import Iterator, Mapping
from statistics import NormalDist
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from castle_sim.scenario.validation import shown
from castle_sim.scenario.values import AS_NUMBER, KeyProblem, Section

# What a stock allows of each key that can be measured. A friction of 0 has no logarithm to draw.
RANGES = {
    "friction": (0.001, 10.0),
    "table_friction": (0.001, 10.0),
    "thickness_mm": (0.1, 5.0),
    "grammage_gsm": (10.0, 10_000.0),
    "stiffness_mnm": (0.001, 1_000_000.0),
    "crease_length_mm": (1.0, 1_000_000.0),
}
STREAM = 1_000  # Of a seed's random numbers, apart from those of the hand and the events.
_REACH = NormalDist().inv_cdf(0.975)  # Standard deviations to the end of a 95% interval.

_End = Annotated[float, Field(ge=0.001, le=1_000_000), AS_NUMBER]
StockInterval = tuple[_End, _End]


class IntervalsSection(Section):
    """The 95% interval of each key that was measured, as [low, high]."""

    friction: StockInterval | None = Field(None, description="Around stock.friction.")
    table_friction: StockInterval | None = Field(None, description="Around stock.table_friction.")
    thickness_mm: StockInterval | None = Field(None, description="Around stock.thickness_mm.")
    grammage_gsm: StockInterval | None = Field(None, description="Around stock.grammage_gsm.")
    stiffness_mnm: tuple[StockInterval, StockInterval] | None = Field(
        None, description="Along, and then across."
    )
    crease_length_mm: StockInterval | None = Field(None, description="Around stock.crease_length_mm.")

    def require_around(self, settings: Mapping[str, Any]) -> None:
        """Raise a KeyProblem unless each interval holds the stock's own value."""
        for key, interval in self:
            if interval and settings.get(key) is None:
                raise KeyProblem(("intervals", key), f"this needs a stock.{key} to go with.")
        for key, value, (low, high) in self._entries(settings):
            if not low <= value <= high:
                problem = f"{shown([low, high])} does not hold the stock's {value:g}"
                raise KeyProblem(("intervals", key), f"{problem}. Give [low, high] around it, or remove it.")

    def draw(self, settings: Mapping[str, Any], seed: int) -> dict[str, Any]:
        """A value for each key that has an interval. The keys are drawn independently."""
        drawn: dict[str, list[float]] = {}
        for key, value, (low, high) in self._entries(settings):
            # Each has its own stream, so that designs which know more or less still meet the same numbers.
            place = [list(RANGES).index(key), len(drawn.setdefault(key, []))]
            z = np.random.default_rng([seed, STREAM, *place]).standard_normal()
            # Lognormal on each side of the value, with 2.5% beyond each end.
            sample = value * math.exp(math.log((high if z > 0 else low) / value) * abs(z) / _REACH)
            drawn[key].append(float(f"{np.clip(sample, *RANGES[key]):.5g}"))
        return {key: values if key == "stiffness_mnm" else values[0] for key, values in drawn.items()}

    def _entries(self, settings: Mapping[str, Any]) -> Iterator[tuple[str, float, tuple[float, float]]]:
        """Each interval, after its key and the stock's value."""
        for key, interval in self:
            if interval and key == "stiffness_mnm":
                for value, ends in zip(np.broadcast_to(settings[key], 2), interval, strict=True):
                    yield key, float(value), ends
            elif interval:
                yield key, settings[key], interval
