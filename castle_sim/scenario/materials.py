"""The `stock` and `hand` sections: what a castle is made of, and how carefully it is built."""

from collections.abc import Callable, Collection, Mapping
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, TypeAdapter, WrapValidator

from castle_sim.cards.simegu import folded_tabs
from castle_sim.cards.stock import Kind, Stock, default_settings
from castle_sim.castle.plan import HANDS, Hand
from castle_sim.errors import InputError
from castle_sim.scenario.parts import Lean
from castle_sim.scenario.validation import shown
from castle_sim.scenario.values import AS_NUMBER, KeyProblem, Section, as_name
from castle_sim.units import DEG, MM

Friction = Annotated[float, Field(ge=0, le=10), AS_NUMBER]
Stiffness = Annotated[float, Field(ge=0.001, le=1_000_000), AS_NUMBER]
Side = Annotated[float, Field(ge=10, le=1_000), AS_NUMBER]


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

    def require_cuttable(self, kinds: Collection[Kind]) -> None:
        """Raise a KeyProblem for the key at fault, if one of these kinds has a Simegu off its card."""
        given = {name: value for name, value in self if name in self.model_fields_set}
        if problem := _cutting_problem(given, kinds):
            defaults = default_settings()
            cures = (name for name in given if not _cutting_problem({**given, name: defaults[name]}, kinds))
            culprits = (name for name in given if _cutting_problem({name: given[name]}, kinds))
            key = next(cures, None) or next(culprits, None) or list(given)[-1]
            raise KeyProblem(("stock", key), f"{shown(given[key])} is not possible: {problem}")

    def to_stock(self) -> Stock:
        return Stock.of(**dict(self))


class HandSection(Section):
    """The standard deviations of a builder's errors."""

    shift_mm: Annotated[float, Field(ge=0, le=20), AS_NUMBER] = Field(
        0.0, description="In where a part goes."
    )
    turn_deg: Annotated[float, Field(ge=0, le=45), AS_NUMBER] = Field(0.0, description="In how it is turned.")
    lean_deg: Annotated[float, Field(ge=0, le=20), AS_NUMBER] = Field(
        0.0, description="In a tent's lean, which an error only narrows."
    )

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


HandChoice = Annotated[Literal["perfect", "steady", "shaky"] | HandSection, BeforeValidator(_as_hand)]
