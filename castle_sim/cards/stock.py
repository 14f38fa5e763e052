"""The kinds of card, and the stock that they are cut from."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from types import MappingProxyType
from typing import Any

from castle_sim.files import bundled
from castle_sim.units import DEG, GRAM, MM


class Kind(StrEnum):
    """A kind of card, in the order in which kits are written."""

    LARGE_YANEGAE = "large_yanegae"
    SMALL_YANEGAE = "small_yanegae"
    GAMEN = "gamen"
    HEKI = "heki"

    @property
    def label(self) -> str:
        """The name as it reads in a sentence: "large Yanegae", "Heki"."""
        *size, name = self.value.split("_")
        return " ".join([*size, name.capitalize()])


@cache
def default_settings() -> Mapping[str, Any]:
    """The default stock, with the keys and units of a scenario's `stock` section."""
    return MappingProxyType(tomllib.loads((bundled("assets") / "stock.toml").read_text("utf-8")))


@dataclass(frozen=True)
class Stock:
    """What the cards are made of, in SI units. Leans are from the vertical."""

    friction: float
    table_friction: float
    thickness: float
    areal_density: float
    lean: float
    karigoya_lean: float
    simegu_height: float
    simegu_width: float
    sizes: tuple[tuple[float, float], ...]  # In the order of `Kind`.

    @classmethod
    def of(cls, **changes: Any) -> "Stock":
        """The default stock, with changes given in a scenario's keys and units: `Stock.of(lean_deg=20)`."""
        if unknown := changes.keys() - default_settings().keys():
            raise TypeError(f"Unknown stock keys: {', '.join(sorted(unknown))}")
        settings = {**default_settings(), **changes}
        return cls(
            friction=float(settings["friction"]),
            table_friction=float(settings["table_friction"]),
            thickness=settings["thickness_mm"] * MM,
            areal_density=settings["grammage_gsm"] * GRAM,
            lean=settings["lean_deg"] * DEG,
            karigoya_lean=settings["karigoya_lean_deg"] * DEG,
            simegu_height=settings["simegu_height_mm"] * MM,
            simegu_width=settings["simegu_width_mm"] * MM,
            sizes=tuple((x * MM, y * MM) for x, y in (settings[f"{kind}_mm"] for kind in Kind)),
        )

    def size(self, kind: Kind) -> tuple[float, float]:
        """A card's size along its own x and y."""
        return self.sizes[list(Kind).index(kind)]

    def wall_size(self, kind: Kind) -> tuple[float, float]:
        """A wall's size up the slope and along the ridge. A Heki stands tall, any other card wide."""
        x, y = self.size(kind)
        return (x, y) if kind is Kind.HEKI else (y, x)
