"""The `air` key and the `blow` section: what the cards move through, and how it moves."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.random import Generator
from pydantic import BeforeValidator, Field, model_validator

from castle_sim.arrays import Floats
from castle_sim.cards.poses import turned
from castle_sim.limits import MAX_SECONDS
from castle_sim.motion.base import UNAIMED
from castle_sim.motion.wind import Draught, GustyWind, Puff, RisingWind, SteadyWind
from castle_sim.physics.air import Air
from castle_sim.scenario.parts import Coordinate, Direction
from castle_sim.scenario.values import AS_NAME, AS_NUMBER, Choices, Flag, KeyProblem, Section, as_name
from castle_sim.units import DEG, MM

MOST_WIND_M_S = 40.0  # A hurricane.
# Every wind also takes direction_deg, speed_m_s and duration_s.
WIND_KEYS = Choices(
    rising=("rate_m_s2", "start_m_s"),
    steady=(),
    gusts=("gustiness",),
    puff=("at_mm", "distance_mm", "width_mm"),
)
SPEEDS_M_S = {"rising": 10.0, "steady": 1.5, "gusts": 1.0, "puff": 4.5}
SECONDS = {"steady": 5.0, "gusts": 20.0, "puff": Puff.seconds}
AIM = 0.75  # Of the castle's height, for a puff that is not aimed.


class AirSection(Section):
    """Air that is not the usual."""

    sheltering: Flag = Field(True, description="Whether a card takes the wind from those behind it.")
    density_kg_m3: Annotated[float, Field(ge=0.01, le=5), AS_NUMBER] = Field(
        Air.density, description="1.2 at sea level, and about 1.0 at 1,800 m."
    )

    def to_air(self) -> Air:
        return Air(self.density_kg_m3, self.sheltering)


def _as_air(value: Any) -> Any:
    # Choosing the form here keeps the other form's complaint out of the message.
    return AirSection.model_validate(value) if isinstance(value, Mapping) else as_name(value)


AirChoice = Annotated[bool | AirSection, BeforeValidator(_as_air)]


class BlowSection(Section):
    """How the air moves."""

    wind: Annotated[Literal["rising", "steady", "gusts", "puff"], AS_NAME] = Field(
        "rising", description="The kind of wind. A puff is local, and the others fill the room."
    )
    direction_deg: Direction = Field("weakest", description="Where the air goes.")
    speed_m_s: float | None = Field(
        None,
        ge=0,
        le=MOST_WIND_M_S,
        description="The top of rising (10), steady (1.5), the mean of gusts (1), a puff at its mouth (4.5).",
    )
    duration_s: float | None = Field(
        None,
        ge=0.01,
        le=MAX_SECONDS,
        description="By default 5 for steady, 20 for gusts, 0.5 for a puff, and no limit for rising.",
    )
    rate_m_s2: float = Field(0.1, gt=0, le=1_000, description="How much a rising wind gains each second.")
    start_m_s: float = Field(
        0.0, ge=0, le=MOST_WIND_M_S, description="Where a rising wind begins, to save time."
    )
    gustiness: float = Field(
        0.3, ge=0, le=1, description="The standard deviation of gusts, as a share of the mean speed."
    )
    at_mm: tuple[Coordinate, Coordinate, Annotated[float, Field(ge=0, le=100_000), AS_NUMBER]] | None = Field(
        None,
        description="The x, y and z that a puff is aimed at. By default, high on the near side.",
    )
    distance_mm: float = Field(200.0, ge=0, le=10_000, description="From the mouth to where a puff is aimed.")
    width_mm: float = Field(Puff.width / MM, ge=1, le=1_000, description="Of the mouth.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        self.refuse_unused(
            f"with wind {self.wind}", lambda key: f"Remove this key, or use wind {WIND_KEYS.taking(key)}."
        )
        if self.start_m_s and self.start_m_s >= self._speed:
            problem = f"{self.start_m_s:g} is not below the top of the wind, {self._speed:g} m/s"
            raise KeyProblem("start_m_s", f"{problem}. Lower it, or raise speed_m_s.")
        if self.wind == "rising" and self.duration_s is None and self._speed / self.rate_m_s2 > MAX_SECONDS:
            problem = f"at {self.rate_m_s2:g} m/s each second, {self._speed:g} m/s is beyond the limit of"
            advice = "raise it, lower speed_m_s, or give duration_s."
            raise KeyProblem("rate_m_s2", f"{problem} {MAX_SECONDS:,g} simulated seconds: {advice}")
        return self

    def unused_keys(self) -> list[str]:
        return WIND_KEYS.unused_by(self.wind)

    def to_draught(self, rng: Generator, corners: Floats, direction: float | None = None) -> Draught:
        """The wind. `corners` (n, 3) are those of the castle's cards, for a puff to be aimed by.

        `direction`, in radians, replaces the section's. The weakest is not known without it.
        """
        if direction is None:
            direction = UNAIMED if isinstance(self.direction_deg, str) else self.direction_deg * DEG
        if self.wind == "rising":
            return RisingWind(self.rate_m_s2, self._speed, direction, self.duration_s, self.start_m_s)
        seconds = self.duration_s or SECONDS[self.wind]
        if self.wind == "steady":
            return SteadyWind(self._speed, direction, seconds)
        if self.wind == "gusts":
            return GustyWind(self._speed, self.gustiness, direction, seconds, rng)
        axes = turned(direction)
        aim = _near_side(corners, axes) if self.at_mm is None else np.array(self.at_mm) * MM
        return Puff(
            self._speed, direction, aim - self.distance_mm * MM * axes[:, 0], seconds, self.width_mm * MM
        )

    @property
    def _speed(self) -> float:
        return SPEEDS_M_S[self.wind] if self.speed_m_s is None else self.speed_m_s


def _near_side(corners: Floats, axes: Floats) -> Floats:
    """The point on a castle's windward side that is in line with the middle of its top quarter."""
    along, across, up = (corners @ axes).T
    high = across[up >= AIM * up.max()]
    return axes @ np.array([along.min(), (high.min() + high.max()) / 2, AIM * up.max()])
