"""The `stock` and `hand` sections: what a castle is made of, and how carefully it is built."""

from collections.abc import Callable, Collection, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, TypeAdapter, WrapValidator, model_validator

from castle_sim.cards.simegu import folded_tabs
from castle_sim.cards.stock import Kind, Stock, default_settings
from castle_sim.castle.plan import HANDS, Hand
from castle_sim.errors import InputError
from castle_sim.scenario.parts import Lean
from castle_sim.scenario.uncertainty import IntervalsSection
from castle_sim.scenario.validation import shown
from castle_sim.scenario.values import AS_NAME, AS_NUMBER, Flag, KeyProblem, Section, as_name
from castle_sim.units import DEG, MM

Friction = Annotated[float, Field(ge=0, le=10), AS_NUMBER]
Stiffness = Annotated[float, Field(ge=0.001, le=1_000_000), AS_NUMBER]
CreaseLength = Annotated[float, Field(ge=1, le=1_000_000), AS_NUMBER] | None
Side = Annotated[float, Field(ge=10, le=1_000), AS_NUMBER]

# The table friction that each name stands for. These are assumptions: we know of no measurements of cards.
SURFACES = {"felt": 0.8, "paper": 0.5, "wood": 0.45, "glass": 0.3}


def _stock_key(name: str, description: str) -> Any:
    default = default_settings()[name]
    return Field(
        tuple(map(float, default)) if isinstance(default, list) else float(default), description=description
    )


def _in_its_form(value: Any, as_either: Callable[[Any], Any]) -> Any:
    """Choosing the form here keeps the other form's complaint out of the message."""
    if value is None:
        return as_either(value)
    form: Any = tuple[Stiffness, Stiffness] if isinstance(value, list | tuple) else Stiffness
    return TypeAdapter(form).validate_python(value)


class StockSection(Section):
    """What the cards are made of. The defaults are assumptions, from ordinary playing cards."""

    friction: Friction = _stock_key("friction", "The coefficient of friction of card on card.")
    table_friction: Friction = _stock_key("table_friction", "The coefficient of friction of card on table.")
    surface: Annotated[Literal["felt", "paper", "wood", "glass"] | None, AS_NAME] = Field(
        None, description="What the table is covered with, in place of table_friction. It is an assumption."
    )
    # Anything thinner than paper is within a contact's own depth, and could pass through another card.
    thickness_mm: Annotated[float, Field(ge=0.1, le=5), AS_NUMBER] = _stock_key(
        "thickness_mm", "The thickness of every card."
    )
    grammage_gsm: Annotated[float, Field(ge=10, le=10_000), AS_NUMBER] = _stock_key(
        "grammage_gsm", "Grams per square metre."
    )
    stiffness_mnm: Annotated[tuple[Stiffness, Stiffness] | Stiffness | None, WrapValidator(_in_its_form)] = (
        Field(
            None,
            description="For bending: mN·m along a card's long side and across it, or one number for both. "
            "If absent it is [13, 6], scaled to the thickness and grammage.",
        )
    )
    crease_length_mm: CreaseLength = Field(
        None,
        description="A fold's stiffness, as the length of card that bends as easily. "
        "If absent it is 200 thicknesses.",
    )
    lean_deg: Lean = _stock_key("lean_deg", "A wall's lean from the vertical. It sets the Simegu's spacing.")
    karigoya_lean_deg: Lean = _stock_key("karigoya_lean_deg", "The lean in a small Yanegae's wide span.")
    simegu_height_mm: Annotated[float, Field(ge=0, le=20), AS_NUMBER] = _stock_key(
        "simegu_height_mm", "How high a Simegu stands. 0 leaves them unfolded."
    )
    simegu_width_mm: Annotated[float, Field(ge=1, le=100), AS_NUMBER] = _stock_key(
        "simegu_width_mm", "How wide a Simegu is."
    )
    heki_mm: tuple[Side, Side] = _stock_key("heki_mm", "A Heki's size up the slope, and along the ridge.")
    gamen_mm: tuple[Side, Side] = _stock_key("gamen_mm", "A Gamen's size along the ridge, and up the slope.")
    large_yanegae_mm: tuple[Side, Side] = _stock_key(
        "large_yanegae_mm", "A large Yanegae's length and width."
    )
    small_yanegae_mm: tuple[Side, Side] = _stock_key(
        "small_yanegae_mm", "A small Yanegae's length and width."
    )
    file: str | None = Field(None, description="A stock file. The other keys here win over it.")
    intervals: IntervalsSection | None = Field(None, description="How well the measured keys are known.")
    draw: Flag = Field(False, description="Whether the seed draws each measured key from its interval.")

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.file is not None:  # Loading a scenario has already put the file's keys in its place.
            raise KeyProblem("file", "only a scenario can name a stock file. Copy the file's keys here.")
        if self.surface and "table_friction" in self.model_fields_set:
            raise KeyProblem(
                "surface", f"{self.surface} names a table_friction, so give only one of the two."
            )
        if self.intervals:
            self.intervals.require_around(self.settings())
        elif self.draw:
            raise KeyProblem(
                "draw",
                "this stock has no intervals to draw from. Use one that `castle-sim calibrate -o` wrote, "
                "as in --set stock=mine.yaml.",
            )
        return self

    def unused_keys(self) -> list[str]:
        return ["table_friction"] * bool(self.surface) + ["draw"] * (self.intervals is None)

    def settings(self) -> dict[str, Any]:
        """The keys that `Stock.of` takes."""
        settings = {key: getattr(self, key) for key in default_settings()}
        settings |= {"crease_length_mm": self.crease_length_mm} if self.crease_length_mm else {}
        return settings | ({"table_friction": SURFACES[self.surface]} if self.surface else {})

    def drawn(self, seed: int) -> dict[str, Any]:
        """The values that a seed draws; none unless `draw` is set."""
        return self.intervals.draw(self.settings(), seed) if self.draw and self.intervals else {}

    def require_cuttable(self, kinds: Collection[Kind]) -> None:
        """Raise a KeyProblem for the key at fault, if one of these kinds has a Simegu off its card."""
        given = {name: value for name, value in self.settings().items() if name in self.model_fields_set}
        if problem := _cutting_problem(given, kinds):
            defaults = default_settings()
            cures = (
                name for name in given if not _cutting_problem({**given, name: defaults.get(name)}, kinds)
            )
            culprits = (name for name in given if _cutting_problem({name: given[name]}, kinds))
            key = next(cures, None) or next(culprits, None) or list(given)[-1]
            raise KeyProblem(("stock", key), f"{shown(given[key])} is not possible: {problem}")

    def to_stock(self, seed: int | None = None) -> Stock:
        """With a seed, the stock that it draws."""
        return Stock.of(**self.settings() | ({} if seed is None else self.drawn(seed)))


class HandSection(Section):
    """The standard deviations of a builder's errors."""

    shift_mm: float = Field(0.0, ge=0, le=20, description="In where a part goes.")
    turn_deg: float = Field(0.0, ge=0, le=45, description="In how it is turned.")
    lean_deg: float = Field(0.0, ge=0, le=20, description="In a tent's lean, which an error only narrows.")

    def to_hand(self) -> Hand:
        return Hand(self.shift_mm * MM, self.turn_deg * DEG, self.lean_deg * DEG)


def hand_data(name: str) -> dict[str, float]:
    """A named hand, written out as standard deviations."""
    hand = HANDS[name]
    deviations = {"shift_mm": hand.shift / MM, "turn_deg": hand.turn / DEG, "lean_deg": hand.lean / DEG}
    return {key: round(value, 9) for key, value in deviations.items()}


def _as_hand(value: Any) -> Any:
    if value is None:  # As an empty section it would be the perfect hand, which is not the default.
        raise ValueError(f"this has no value. Allowed: {', '.join(HANDS)}.")
    # Choosing the form here keeps the other form's complaint out of the message.
    return HandSection.model_validate(value) if isinstance(value, Mapping) else as_name(value)


def _cutting_problem(settings: Mapping[str, Any], kinds: Collection[Kind]) -> str | None:
    stock = Stock.of(**settings)
    try:
        for kind in sorted(kinds):
            folded_tabs(kind, stock)
    except InputError as error:
        return str(error)
    return None


# Loading a scenario reads the file that a name stands for; only editors need know of that form.
StockChoice = Annotated[
    StockSection, BeforeValidator(lambda value: value, json_schema_input_type=StockSection | str)
]
HandChoice = Annotated[Literal["perfect", "steady", "shaky"] | HandSection, BeforeValidator(_as_hand)]
