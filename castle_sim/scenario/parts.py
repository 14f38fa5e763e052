"""The entries of `castle.parts`, in millimetres and degrees, and their counterparts in a plan."""

from dataclasses import replace
from typing import Annotated, Any, Literal, Self, cast
from unicodedata import category

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from castle_sim.cards import weights
from castle_sim.cards.stock import Kind, Stock
from castle_sim.castle import plan
from castle_sim.errors import InputError, choices_hint
from castle_sim.limits import MAX_CARDS
from castle_sim.scenario.document import Document, Key, Origin
from castle_sim.scenario.validation import shown
from castle_sim.scenario.values import AS_NAME, AS_NUMBER, Flag, KeyProblem, Section, as_name, as_word
from castle_sim.units import DEG, GRAM, MM

Coordinate = Annotated[float, Field(ge=-100_000, le=100_000), AS_NUMBER]
Angle = Annotated[float, Field(ge=-3_600, le=3_600), AS_NUMBER]
Direction = Annotated[Angle | Literal["weakest"], BeforeValidator(as_word)]
Lean = Annotated[float, Field(ge=1, le=80), AS_NUMBER]
Extent = Annotated[float, Field(gt=0, le=10_000), AS_NUMBER]
HekiValue = Annotated[int, AS_NUMBER]  # Which are allowed depends on the card.
_BuiltIn = Literal["poker", "bridge", "index", "corner", "channel", "triangle", "fan"]
# Any other name must be in the scenario's `cards`, which `PartEntry.require_cards` checks.
CardName = Annotated[Literal["large_yanegae", "small_yanegae", "gamen", "heki"] | _BuiltIn | str, AS_NAME]
WallName = Annotated[Literal["heki", "gamen"] | _BuiltIn | str, AS_NAME]
PartCount = Annotated[int, Field(ge=1, le=MAX_CARDS), AS_NUMBER]
FLOORS_ONLY = (Kind.LARGE_YANEGAE, Kind.SMALL_YANEGAE)
LEAST_LAP = 0.04  # Of its length: how far each end of a pyramid's flat card must pass a ridge.
LONGEST_NAME = 60
_NOT_TEXT = ("Cc", "Cs", "Zl", "Zp")  # Unicode's control characters, surrogates and line breaks.

Storeys = Annotated[int, Field(ge=0), AS_NUMBER]
CapName = Annotated[
    plan.Cap, AS_NAME, Field(description="On top: a Karigoya, a large Yanegae (roof) or nothing.")
]
QuarterTurn = Annotated[
    Flag, Field(description="Whether each storey's tents are a quarter turn from those below.")
]
LayoutName = Annotated[
    plan.Layout, AS_NAME, Field(description="How a storey's two ridges lie to each other.")
]
At = Annotated[tuple[Coordinate, Coordinate], Field(description="The x and y of its middle.")]
FaceValue = Annotated[
    HekiValue | None, Field(description="A Heki's value, 1 to 4, for its picture and score.")
]


def _as_text(value: Any) -> Any:
    """YAML reads a name such as 2024 as a number."""
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return str(value) if is_number else value.strip() if isinstance(value, str) else value


def _one_line(name: str) -> str:
    if not 0 < len(name) <= LONGEST_NAME or any(category(letter) in _NOT_TEXT for letter in name):
        raise ValueError(
            f"{shown(name)} is not allowed. Allowed: one line of 1 to {LONGEST_NAME} characters."
        )
    return name


CastleName = Annotated[
    Annotated[str, BeforeValidator(_as_text), AfterValidator(_one_line)] | None,
    Field(description="The name of the castle that this part belongs to, in results, pictures and plots."),
]


class _Valued(Section):
    """A part with a `card`, and its `value` or `values`."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        keys = dict(self)
        card, key = keys["card"], "values" if "values" in keys else "value"
        for value in keys[key] if isinstance(keys[key], tuple) else [keys[key]]:
            if value is not None and value not in ((1, 2, 3, 4) if card == "heki" else (0,)):
                allowed = "1 to 4" if card == "heki" else "0, since only Heki have values"
                label = Kind(card).label if card in list(Kind) else f"card of the kind {shown(card)}"
                raise KeyProblem(key, f"{value} is not allowed for a {label}. Allowed: {allowed}.")
        return self


class TowerPart(Section):
    """Antei, one on another, under a cap."""

    storeys: Storeys = Field(4, description="How many Antei.")
    cap: CapName = "karigoya"
    quarter_turn: QuarterTurn = True
    layout: LayoutName = "perpendicular"
    at_mm: At = (0.0, 0.0)
    turn_deg: Angle = Field(0.0, description="Anticlockwise. At 0 the floors' long sides run along x.")
    name: CastleName = None

    def to_part(self, label: str) -> plan.Tower:
        at, turn = _metres(self.at_mm), self.turn_deg * DEG
        return plan.Tower(self.storeys, self.cap, self.quarter_turn, self.layout, at, turn, label, self.name)


class FloorPart(_Valued):
    """One card, lowered flat onto whatever is beneath it."""

    card: CardName = Field("large_yanegae", description="The kind of card.")
    at_mm: At = (0.0, 0.0)
    turn_deg: Angle = Field(0.0, description="Anticlockwise. At 0 its own x runs along x.")
    value: FaceValue = None
    name: CastleName = None

    def to_part(self, label: str) -> plan.Floor:
        return plan.Floor(
            _kind(self.card), _metres(self.at_mm), self.turn_deg * DEG, self.value, label, self.name
        )


class TentPart(_Valued):
    """Two walls leaning together, or one folded card with its ridge up, lowered onto whatever is beneath."""

    card: WallName = Field("heki", description="The kind of both walls.")
    at_mm: At = (0.0, 0.0)
    turn_deg: Angle = Field(0.0, description="Anticlockwise. At 0 the ridge runs along y.")
    lean_deg: Lean | None = Field(
        None, description="From the vertical. If absent, it spreads to its Simegu, or takes the stock's lean."
    )
    values: tuple[HekiValue, HekiValue] | None = Field(
        None, description="The values of the two Heki, 1 to 4."
    )
    name: CastleName = None

    def to_part(self, label: str) -> plan.Tent:
        lean = None if self.lean_deg is None else self.lean_deg * DEG
        return plan.Tent(
            _kind(self.card), _metres(self.at_mm), self.turn_deg * DEG, lean, self.values, label, self.name
        )


class ColumnPart(Section):
    """One card on its edge, with its folds upright, lowered onto whatever is beneath it."""

    card: WallName = Field("corner", description="The kind of card.")
    at_mm: tuple[Coordinate, Coordinate] = Field((0.0, 0.0), description="The x and y of its centre of mass.")
    turn_deg: Angle = Field(0.0, description="Anticlockwise. At 0 its first panel runs along x.")
    name: CastleName = None

    def to_part(self, label: str) -> plan.Column:
        return plan.Column(_kind(self.card), _metres(self.at_mm), self.turn_deg * DEG, label, self.name)


class ColonnadePart(Section):
    """The classroom tower: storeys of folded columns, each storey under one floor."""

    storeys: PartCount = Field(3, description="How many storeys.")
    card: WallName = Field("corner", description="The kind of every column.")
    floor: CardName = Field("index", description="The kind of every floor.")
    columns: tuple[PartCount, PartCount] = Field((2, 2), description="How many in a storey, along x and y.")
    at_mm: At = (0.0, 0.0)
    turn_deg: Angle = Field(0.0, description="Anticlockwise.")
    name: CastleName = None

    def to_part(self, label: str) -> plan.Colonnade:
        kinds, at = (_kind(self.card), _kind(self.floor)), _metres(self.at_mm)
        return plan.Colonnade(self.storeys, *kinds, self.columns, at, self.turn_deg * DEG, label, self.name)


class CardPart(_Valued):
    """One card at a given pose, which is exact unless it asks for the hand's errors."""

    card: CardName = Field("heki", description="The kind of card.")
    position_mm: tuple[Coordinate, Coordinate, Coordinate] | None = Field(
        None, description="The x, y and z of its middle. If absent, it lies on the table at the origin."
    )
    rotation_deg: tuple[Angle, Angle, Angle] = Field(
        (0.0, 0.0, 0.0), description="Turns from flat about the fixed x, y and z axes, in that order."
    )
    value: FaceValue = None
    hand_errors: Flag = Field(False, description="Whether the hand's errors shift, turn and lean it.")
    name: CastleName = None

    def to_part(self, label: str, thickness: float) -> plan.Single:
        position = _metres(self.position_mm) if self.position_mm else (0.0, 0.0, thickness / 2)
        x, y, z = (angle * DEG for angle in self.rotation_deg)
        return plan.Single(
            _kind(self.card), position, (x, y, z), self.value, label, self.hand_errors, self.name
        )


class HeapPart(Section):
    """Loose Heki of values 1 to 3, scattered flat, as in Kitzune."""

    count: PartCount = Field(90, description="How many Heki.")
    at_mm: At = (0.0, 0.0)
    size_mm: tuple[Extent, Extent] = Field(
        (400.0, 300.0), description="The area that they cover, along x and y."
    )

    def to_part(self, label: str) -> plan.Heap:
        return plan.Heap(self.count, _metres(self.at_mm), _metres(self.size_mm), label)


class PyramidPart(Section):
    """The classic house of cards: rows of tents, with flat cards from ridge to ridge."""

    levels: PartCount = Field(3, description="How many rows of tents.")
    card: WallName = Field("poker", description="The kind of every card.")
    tents: PartCount | None = Field(
        None, description="How many in the bottom row. With more than levels, the top is flat."
    )
    lean_deg: Lean | None = Field(None, description="From the vertical. If absent, it is the stock's.")
    at_mm: At = (0.0, 0.0)
    turn_deg: Angle = Field(0.0, description="Anticlockwise. At 0 the rows run along x.")
    name: CastleName = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.tents is not None and self.tents < self.levels:
            allowed = f"Allowed: {self.levels} or more."
            raise KeyProblem("tents", f"{self.tents} is too few for {self.levels} levels. {allowed}")
        return self

    def to_part(self, label: str) -> plan.Pyramid:
        lean = None if self.lean_deg is None else self.lean_deg * DEG
        at, turn = _metres(self.at_mm), self.turn_deg * DEG
        return plan.Pyramid(self.levels, _kind(self.card), at, turn, lean, self.tents, label, self.name)

    def span_problem(self, stock: Stock) -> str | None:
        """Why its flat cards cannot reach from ridge to ridge."""
        pyramid = self.to_part("")
        longest = (1 - 2 * LEAST_LAP) * stock.size(pyramid.kind)[0]
        if pyramid.rows[0] == 1 or (pitch := plan.tent_pitch(pyramid, stock)) <= longest:
            return None
        leans = (replace(pyramid, lean=degrees * DEG) for degrees in range(1, 81))
        widest = sum(plan.tent_pitch(one, stock) <= longest for one in leans)
        return (
            f"a lean of {(pyramid.lean or stock.lean) / DEG:g}° puts the ridges {pitch / MM:.0f} mm apart, "
            f"too far for a {pyramid.kind.label} to span. Allowed: a lean_deg of up to {widest}."
        )


class GridPart(Section):
    """Cells of four cards on their long edges, in a pinwheel, each under a flat card."""

    cells: tuple[PartCount, PartCount] = Field((2, 2), description="How many along x and y.")
    storeys: PartCount = Field(1, description="How many storeys of cells.")
    card: WallName = Field("poker", description="The kind of every card.")
    lean_deg: float = Field(
        round(plan.CELL_LEAN / DEG, 9),
        ge=1,
        le=10,
        description="How far each wall leans inward from the vertical.",
    )
    roof: Flag = Field(True, description="Whether the top storey has flat cards too.")
    at_mm: At = (0.0, 0.0)
    turn_deg: Angle = Field(0.0, description="Anticlockwise.")
    name: CastleName = None

    def to_part(self, label: str) -> plan.Grid:
        at, turn, lean = _metres(self.at_mm), self.turn_deg * DEG, self.lean_deg * DEG
        return plan.Grid(
            self.cells, self.storeys, _kind(self.card), at, turn, lean, self.roof, label, self.name
        )


class WeightPart(Section):
    """A brass weight in the proportions of a coin, lowered flat onto whatever is beneath it."""

    grams: float = Field(
        7.5,
        ge=round(weights.LIGHTEST / GRAM, 9),
        le=weights.HEAVIEST / GRAM,
        description="Its mass, which also sets its size.",
    )
    at_mm: At = (0.0, 0.0)

    def to_part(self, label: str) -> plan.Weight:
        return plan.Weight(self.grams * GRAM, _metres(self.at_mm), label)


class PartEntry(Section):
    """One step in building: exactly one of these keys."""

    model_config = ConfigDict(json_schema_extra={"minProperties": 1, "maxProperties": 1})

    tower: TowerPart | None = None
    floor: FloorPart | None = None
    tent: TentPart | None = None
    card: CardPart | None = None
    heap: HeapPart | None = None
    pyramid: PyramidPart | None = None
    grid: GridPart | None = None
    weight: WeightPart | None = None
    column: ColumnPart | None = None
    colonnade: ColonnadePart | None = None

    @model_validator(mode="before")
    @classmethod
    def _one_kind(cls, data: Any) -> Any:
        if isinstance(data, str) and ":" not in data:
            if as_name(data) not in cls.model_fields:
                raise ValueError(f"{shown(data)} is not a part. {choices_hint(data, cls.model_fields)}")
            data = {as_name(data): None}
        if not isinstance(data, dict):
            return data
        kinds = [name for name in data if name in cls.model_fields]
        if kinds and len(data) > 1:
            extra = next(name for name in data if name != kinds[0])
            fix = f"indent this key under {kinds[0]}, or start a new part with a dash"
            raise KeyProblem(extra, f"a part is only one of {', '.join(cls.model_fields)}: {fix}.")
        return {name: {} if keys is None else keys for name, keys in data.items()}

    @model_validator(mode="after")
    def _not_empty(self) -> Self:
        if not self.model_fields_set:
            raise ValueError(f"this part is empty. Allowed: {', '.join(type(self).model_fields)}.")
        return self

    def to_part(self, label: str, thickness: float = 0.0) -> plan.Part:
        """The part of a plan. `thickness` is that of a card with no position, which lies on the table."""
        if self.card is not None:
            return self.card.to_part(label, thickness)
        return cast(plan.Part, next(part for _, part in self if part is not None).to_part(label))

    def require_cards(self, stock: Stock, at: Key) -> None:
        """Raise a KeyProblem if the stock has no such card, or if the card does not suit the part."""
        name, part = next((name, part) for name, part in self if part is not None)
        for key in [key for key in ("card", "floor") if hasattr(part, key)]:
            card, may_lie = getattr(part, key), "floor" in (name, key) or name == "card"
            names = [one for one in stock.names if may_lie or one not in FLOORS_ONLY]
            if card not in names:
                own = "" if card in FLOORS_ONLY else " Other kinds are defined under cards."
                raise KeyProblem(
                    (*at, name, key), f"{shown(card)} is not allowed. {choices_hint(card, names)}{own}"
                )
            try:
                is_folded = bool(stock.spec(_kind(card)).folds)
            except InputError as error:
                raise KeyProblem(
                    (*at, name, key), f"{shown(card)} cannot be folded from this stock: {error}"
                ) from error
            if is_folded and name in ("pyramid", "grid"):
                problem = f"{shown(card)} is folded, and a {name} is of flat cards. Try a colonnade."
                raise KeyProblem((*at, name, key), problem)
            if is_folded and name == "tent" and part.lean_deg is not None:
                problem = f"{shown(card)} is folded, so its fold sets its lean. Change its angle_deg instead."
                raise KeyProblem((*at, name, "lean_deg"), problem)
        if self.colonnade is not None:
            try:
                plan.column_places(self.colonnade.to_part(""), stock)
            except InputError as error:
                raise KeyProblem((*at, name, "columns"), str(error)) from error
        if self.pyramid is not None and (too_wide := self.pyramid.span_problem(stock)):
            raise KeyProblem((*at, name, "lean_deg") if self.pyramid.lean_deg else (*at, name), too_wide)


def part_data(part: plan.Part) -> dict[str, Any]:
    """A part of a plan, as a scenario writes it."""
    ((kind, keys),) = _unnamed_data(part).items()
    return {kind: keys if (name := plan.castle_name(part)) is None else {"name": name, **keys}}


def with_parts_as_data(data: Any, key: Key = ()) -> Any:
    """A document's data, with any parts of a plan in it written as a scenario has them."""
    if isinstance(data, dict):
        return {name: with_parts_as_data(value, (*key, name)) for name, value in data.items()}
    if isinstance(data, list):
        return [with_parts_as_data(value, (*key, index)) for index, value in enumerate(data)]
    if not isinstance(data, plan.Part):
        return data
    try:
        written = Document.of(part_data(data), at=key).data
    except TypeError as error:
        allowed = "Its lengths and angles must be numbers, and its points tuples of them."
        raise Origin().error(key, f"this {type(data).__name__} cannot be read. {allowed}") from error
    return {"parts": [written]} if key == ("castle",) else written


def _unnamed_data(part: plan.Part) -> dict[str, Any]:
    if isinstance(part, plan.Single):
        pose = {"position_mm": _in(MM, *part.position), "rotation_deg": _in(DEG, *part.rotation)}
        errors = {"hand_errors": True} if part.hand_errors else {}
        return {"card": {"card": str(part.kind), **pose, "value": part.value, **errors}}
    if isinstance(part, plan.Heap):
        return {"heap": {"count": part.count, "at_mm": _in(MM, *part.at), "size_mm": _in(MM, *part.size)}}
    if isinstance(part, plan.Weight):
        return {"weight": {"grams": _in(GRAM, part.mass)[0], "at_mm": _in(MM, *part.at)}}
    if isinstance(part, plan.Cell):
        return _unnamed_data(plan.Grid((1, 1), 1, part.kind, part.at, part.turn, part.lean, roof=False))
    place = {"at_mm": _in(MM, *part.at), "turn_deg": _in(DEG, part.turn)[0]}
    if isinstance(part, plan.Floor):
        return {"floor": {"card": str(part.kind), **place, "value": part.value}}
    if isinstance(part, plan.Column | plan.Gable):
        return {"column" if isinstance(part, plan.Column) else "tent": {"card": str(part.kind), **place}}
    if isinstance(part, plan.Colonnade):
        cards = {"card": str(part.kind), "floor": str(part.floor), "columns": list(part.columns)}
        return {"colonnade": {"storeys": part.storeys, **cards, **place}}
    if isinstance(part, plan.Tower):
        style = {"cap": part.cap, "quarter_turn": part.quarter_turn, "layout": part.layout}
        return {"tower": {"storeys": part.storeys, **style, **place}}
    lean = None if part.lean is None else _in(DEG, part.lean)[0]
    walls = {"card": str(part.kind), **place, "lean_deg": lean}
    if isinstance(part, plan.Pyramid):
        return {"pyramid": {"levels": part.levels, "tents": part.tents, **walls}}
    if isinstance(part, plan.Grid):
        return {"grid": {"cells": list(part.cells), "storeys": part.storeys, "roof": part.roof, **walls}}
    return {"tent": {**walls, "values": part.values}}


def _kind(name: str) -> Kind:
    """Cards are counted before `require_cards` refuses a bad name, with its line and the good ones."""
    try:
        return Kind.named(name)
    except InputError:
        return Kind.named("unknown")


def _metres(millimetres: tuple[float, ...]) -> Any:
    return tuple(length * MM for length in millimetres)


def _in(unit: float, *values: float) -> list[float]:
    """Values in a file's unit, without the last digits of noise that converting leaves."""
    return [round(value / unit, 9) + 0.0 for value in values]
