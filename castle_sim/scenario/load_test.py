"""The `load` section: a weight on top that grows until the castle falls."""

from typing import Annotated

from pydantic import Field

from castle_sim.scenario.parts import Coordinate
from castle_sim.scenario.values import AS_NUMBER, Section


class LoadSection(Section):
    """A weight on top, which grows until the castle falls."""

    at_mm: tuple[Coordinate, Coordinate] | None = Field(
        None, description="The x and y of its middle. If absent, the middle of the castle's top."
    )
    width_mm: Annotated[float, Field(ge=1, le=1_000), AS_NUMBER] = Field(
        20.0, description="Of its square foot. The default is about that of a coin."
    )
    max_grams: Annotated[float, Field(ge=0.1, le=10_000), AS_NUMBER] = Field(
        2_000.0, description="It grows no heavier than this."
    )
    doubling_s: Annotated[float, Field(ge=0.2, le=30), AS_NUMBER] = Field(
        0.5, description="How soon it doubles while the cards keep still. It waits while they move."
    )
