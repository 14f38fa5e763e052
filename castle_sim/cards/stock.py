"""The kinds of card, and the stock that they are cut from."""

import math
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache, cached_property, lru_cache
from types import MappingProxyType
from typing import Any

from castle_sim.cards import weights
from castle_sim.cards.folds import Fold, Folds, as_folded, even_folds
from castle_sim.cards.material import Material
from castle_sim.errors import InputError, choices_hint, counted
from castle_sim.files import bundled
from castle_sim.units import DEG, GRAM, MILLINEWTON_METRE, MM

_NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")
_WEIGHT_NAME = re.compile(r"weight_([1-9][0-9]*)mg")
MILLIGRAM = GRAM / 1000
# The kinds that any stock can be cut to, with their sizes in millimetres.
STANDARD_SIZES = MappingProxyType({"poker": (88.9, 63.5), "bridge": (88.9, 57.15)})
INDEX, INDEX_SIZE = "index", (127.0, 76.0)
# An index card folded along its length into equal panels, by the angle of each fold in degrees.
READY_FOLDS = MappingProxyType(
    {"corner": (90,), "channel": (90, 90), "triangle": (120, 120), "fan": (120, -120, 120, -120, 120)}
)
BUILT_IN = (*STANDARD_SIZES, INDEX, *READY_FOLDS)


class Kind(StrEnum):
    """A kind of card. The members are the game's four, in the order in which kits are written.

    Any other kind comes from `named`, and a stock says what it is. A weight is a kind too, whose name gives
    its mass, so that it moves, draws and is stored as a card is.
    """

    LARGE_YANEGAE = "large_yanegae"
    SMALL_YANEGAE = "small_yanegae"
    GAMEN = "gamen"
    HEKI = "heki"

    @staticmethod
    def named(name: str) -> "Kind":
        """The one kind of this name, whether or not it is one of the game's."""
        return _kind_named(str(name))

    @staticmethod
    def weighing(mass: float) -> "Kind":
        """The weight of this mass, to the nearest milligram."""
        if not weights.LIGHTEST * (1 - 1e-9) <= mass <= weights.HEAVIEST * (1 + 1e-9):
            allowed = f"from {weights.LIGHTEST / GRAM:g} to {weights.HEAVIEST / GRAM:,g} g"
            raise InputError(f"A weight of {mass / GRAM:g} g is not allowed. Allowed: {allowed}.")
        return _kind_named(f"weight_{round(mass / MILLIGRAM)}mg")

    @cached_property
    def weight_mass(self) -> float:
        """0 for a card."""
        match = _WEIGHT_NAME.fullmatch(self.value)
        return int(match[1]) * MILLIGRAM if match else 0.0

    @property
    def is_weight(self) -> bool:
        return self.weight_mass > 0

    @property
    def is_games(self) -> bool:
        """Whether it is one of the game's four."""
        return self.name in Kind.__members__

    @property
    def stands_tall(self) -> bool:
        """Whether its own x runs up the slope of a tent. Otherwise it runs along the ridge."""
        return self is Kind.HEKI or not self.is_games

    @property
    def label(self) -> str:
        """The name as it reads in a sentence: "large Yanegae", "Heki", "poker card", "7.5 g weight"."""
        if self.is_weight:
            return f"{self.weight_mass / GRAM:.7g} g weight"
        if not self.is_games:
            return self.value.replace("_", " ").removesuffix(" card") + " card"
        *size, name = self.value.split("_")
        return " ".join([*size, name.capitalize()])

    def counted(self, number: int) -> str:
        """As in "2 poker cards". The game's words have no plural."""
        return f"{number} {self.label}" if self.is_games else counted(number, self.label)

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return Kind.named, (self.value,)


def kit_text(kit: Mapping[Kind, int]) -> str:
    """As in "2 Gamen, 14 Heki"."""
    return ", ".join(kind.counted(count) for kind, count in kit.items() if count) or "no cards"


@cache
def _kind_named(name: str) -> Kind:
    if not _NAME.fullmatch(name):
        raise InputError(
            f"{name[:50]!r} cannot name a card. Allowed: up to 40 of a to z, 0 to 9 and _, a letter first."
        )
    if name.upper() in Kind.__members__:
        return Kind(name)
    kind = str.__new__(Kind, name)
    kind._name_, kind._value_ = name.upper(), name
    return kind


@dataclass(frozen=True)
class CardSpec:
    """One kind of card, in SI units."""

    name: str
    size: tuple[float, float]  # Along its own x and y.
    thickness: float
    areal_density: float
    material: Material
    folds: Folds = ()  # In order from its -x edge.

    def __post_init__(self) -> None:
        material = self.material
        positive = (*self.size, self.thickness, self.areal_density, *material.stiffness)
        if not all(0 < number < math.inf for number in positive):
            raise InputError(f"A {self.kind.label}'s size, thickness, weight and stiffness must be over 0.")
        if not all(0 <= number < math.inf for number in (material.friction, material.table_friction)):
            raise InputError(f"A {self.kind.label}'s frictions must be 0 or more.")
        if material.crease_length is not None and not 0 < material.crease_length < math.inf:
            raise InputError(f"A {self.kind.label}'s crease length must be over 0.")
        Kind.named(self.name)
        if self.folds:
            as_folded(self.size[0], self.thickness, self.folds)

    @property
    def kind(self) -> Kind:
        return Kind.named(self.name)


@cache
def default_settings() -> Mapping[str, Any]:
    """The default stock, with the keys and units of a scenario's `stock` section."""
    return MappingProxyType(tomllib.loads((bundled("assets") / "stock.toml").read_text("utf-8")))


@dataclass(frozen=True)
class Stock:
    """What the game's cards are made of, and any other cards, in SI units. Leans are from the vertical."""

    friction: float
    table_friction: float
    thickness: float
    areal_density: float
    lean: float
    karigoya_lean: float
    simegu_height: float
    simegu_width: float
    sizes: tuple[tuple[float, float], ...]  # Of the game's cards, in the order of `Kind`.
    given_stiffness: tuple[float, float] | None = None  # See `stiffness`.
    other_cards: tuple[CardSpec, ...] = ()
    crease_length: float | None = None  # See `Material`.

    @classmethod
    def of(cls, **changes: Any) -> "Stock":
        """The default stock, with changes given in a scenario's keys and units: `Stock.of(lean_deg=20)`."""
        if unknown := changes.keys() - {*default_settings(), "crease_length_mm"}:
            raise TypeError(f"Unknown stock keys: {', '.join(sorted(unknown))}")
        settings, stiffness = {**default_settings(), **changes}, changes.get("stiffness_mnm")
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
            given_stiffness=None if stiffness is None else _stiffness(stiffness),
            crease_length=_in_metres(changes.get("crease_length_mm")),
        )

    def with_cards(self, *specs: CardSpec) -> "Stock":
        """This stock with more kinds of card. They have no Simegu."""
        stock = replace(self, other_cards=(*self.other_cards, *specs))
        stock.specs  # noqa: B018 (refuses a name that is taken)
        return stock

    @property
    def stiffness(self) -> tuple[float, float]:
        """Of the game's cards, in N·m along the long side and across it: as given, or the default scaled."""
        defaults = default_settings()
        return self.given_stiffness or _stiffness(defaults["stiffness_mnm"], self.stiffness_scale)

    @property
    def stiffness_scale(self) -> float:
        """What the default stiffness is multiplied by. A plate's is its modulus times its thickness cubed."""
        if self.given_stiffness:
            return 1.0
        defaults = default_settings()
        return _stiffer(
            self.thickness / (defaults["thickness_mm"] * MM),
            self.areal_density / (defaults["grammage_gsm"] * GRAM),
        )

    def cut(
        self,
        name: str,
        size_mm: tuple[float, float] | None = None,
        thickness_mm: float | None = None,
        grammage_gsm: float | None = None,
        friction: float | None = None,
        table_friction: float | None = None,
        stiffness_mnm: float | tuple[float, float] | None = None,
        crease_length_mm: float | None = None,
        folds: Sequence[tuple[float, float]] | None = None,
    ) -> CardSpec:
        """Another kind of card, in a scenario's keys and units. What is not given is this stock's.

        Each of the `folds` is an (at_mm, angle_deg). A built-in name with no size keeps its size and folds.
        """
        like = self._built_in(name) if size_mm is None else self._plain(name, size_mm)
        thickness = like.thickness if thickness_mm is None else thickness_mm * MM
        areal_density = like.areal_density if grammage_gsm is None else grammage_gsm * GRAM
        scale = _stiffer(thickness / like.thickness, areal_density / like.areal_density)
        along, across = like.material.stiffness
        material = Material(
            like.material.friction if friction is None else friction,
            like.material.table_friction if table_friction is None else table_friction,
            (along * scale, across * scale) if stiffness_mnm is None else _stiffness(stiffness_mnm),
            _in_metres(crease_length_mm) or like.material.crease_length,
        )
        own = (
            like.folds if folds is None else tuple(Fold(at * MM, angle * DEG) for at, angle in sorted(folds))
        )
        return CardSpec(name, like.size, thickness, areal_density, material, own)

    def _plain(self, name: str, size_mm: tuple[float, float]) -> CardSpec:
        material = Material(self.friction, self.table_friction, self.stiffness, self.crease_length)
        return CardSpec(
            name, (size_mm[0] * MM, size_mm[1] * MM), self.thickness, self.areal_density, material
        )

    @lru_cache(maxsize=256)  # noqa: B019 (a stock is small)
    def _built_in(self, name: str) -> CardSpec:
        if name not in READY_FOLDS:
            return self._plain(name, INDEX_SIZE if name == INDEX else STANDARD_SIZES[name])
        index = self.spec(Kind.named(INDEX))
        width, length = sorted(index.size)
        folds = even_folds(width, [angle * DEG for angle in READY_FOLDS[name]])
        return replace(index, name=name, size=(width, length), folds=folds)

    @cached_property
    def specs(self) -> dict[Kind, CardSpec]:
        """The game's cards, then those that it was given. `spec` also knows standard cards and weights."""
        material = Material(self.friction, self.table_friction, self.stiffness)
        specs = {
            kind: CardSpec(kind.value, size, self.thickness, self.areal_density, material)
            for kind, size in zip(Kind, self.sizes, strict=True)
        }
        for spec in self.other_cards:
            if spec.kind in specs:
                raise InputError(f"This stock already has a card named '{spec.name}'; choose another name.")
            specs[spec.kind] = spec
        return specs

    def spec(self, kind: Kind) -> CardSpec:
        if kind in self.specs:
            return self.specs[kind]
        if kind in BUILT_IN:
            return self._built_in(kind.value)
        if kind.is_weight:
            mass = Kind.weighing(kind.weight_mass).weight_mass
            side, thickness, stiffness = weights.plate(mass)
            material = Material(self.friction, self.table_friction, (stiffness, stiffness))
            return CardSpec(kind.value, (side, side), thickness, mass / side**2, material)
        raise InputError(f"This stock has no card '{kind}'. {choices_hint(kind, self.names)}")

    @property
    def names(self) -> list[str]:
        """Of every kind of card that it makes."""
        return list(dict.fromkeys([*(kind.value for kind in self.specs), *BUILT_IN]))

    def size(self, kind: Kind) -> tuple[float, float]:
        """A card's size along its own x and y."""
        return self.spec(kind).size

    def wall_size(self, kind: Kind) -> tuple[float, float]:
        """A wall's size up the slope and along the ridge."""
        x, y = self.size(kind)
        return (x, y) if kind.stands_tall else (y, x)


def _in_metres(millimetres: float | None) -> float | None:
    return None if millimetres is None else millimetres * MM


def _stiffer(thicker: float, heavier: float) -> float:
    """How many times as stiff a card is for being so many times as thick and as heavy."""
    if math.isclose(thicker, 1) or math.isclose(heavier, 1):
        return (thicker * heavier) ** 3  # More or less of the same paper.
    return heavier / thicker * thicker**3  # The modulus follows the density.


def _stiffness(mnm: Any, scale: float = 1.0) -> tuple[float, float]:
    along, across = (mnm, mnm) if isinstance(mnm, int | float) else mnm
    return along * scale * MILLINEWTON_METRE, across * scale * MILLINEWTON_METRE
