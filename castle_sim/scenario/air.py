"""The `air` key: what the cards move through."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from castle_sim.physics.air import Air
from castle_sim.scenario.values import AS_NUMBER, Flag, Section, as_name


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
