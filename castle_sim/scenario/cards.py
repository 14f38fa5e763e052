"""The `cards` section: kinds of card beyond the game's four."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, Self, TypeAlias

import numpy as np
from pydantic import ConfigDict, Field, RootModel, TypeAdapter, WrapValidator, model_validator

from castle_sim.cards.folds import MOST_FOLDS, accordion
from castle_sim.cards.stock import BUILT_IN, READY_FOLDS, CardSpec, Kind, Stock
from castle_sim.errors import InputError
from castle_sim.scenario.materials import CreaseLength, Friction, Side, Stiffness, StockSection
from castle_sim.scenario.values import AS_NUMBER, KeyProblem, Section, as_name
from castle_sim.units import MM

MOST_KINDS = 100


# These have the bounds of the stock's keys.
_STOCK = StockSection.model_fields
Thickness: TypeAlias = Annotated[float, *_STOCK["thickness_mm"].metadata]
Grammage: TypeAlias = Annotated[float, *_STOCK["grammage_gsm"].metadata]
Stiffnesses: TypeAlias = Annotated[
    tuple[Stiffness, Stiffness] | Stiffness | None, *_STOCK["stiffness_mnm"].metadata
]


FoldAngle = Annotated[float, AS_NUMBER]  # `as_folded` has the limits of a fold, and says why.


class FoldSection(Section):
    """A fold along the card's y."""

    at_mm: Annotated[float, AS_NUMBER] = Field(description="From the card's -x edge.")
    angle_deg: FoldAngle = Field(
        90.0,
        description="How far the card turns there at rest. 0 is flat, and positive is towards its face.",
    )


class AccordionSection(Section):
    """Equal panels, folded one way and the other in turn."""

    accordion: Annotated[int, Field(ge=2, le=MOST_FOLDS + 1), AS_NUMBER] = Field(
        description="How many panels."
    )
    angle_deg: FoldAngle = Field(120.0, description="How far the card turns at each fold.")


def _in_their_form(value: Any, as_either: Callable[[Any], Any]) -> Any:
    """Choosing the form here keeps the other form's complaint out of the message."""
    if value is None or isinstance(value, AccordionSection):
        return value
    if isinstance(value, Mapping):
        return (
            (FoldSection.model_validate(value),)
            if "at_mm" in value
            else AccordionSection.model_validate(value)
        )
    if isinstance(value, list | tuple) and len(value) > MOST_FOLDS:
        raise ValueError(f"the limit is {MOST_FOLDS} folds, and there are {len(value):,}.")
    return TypeAdapter(tuple[FoldSection, ...]).validate_python(value)


class CardSection(Section):
    """One kind of card. What it leaves out comes from the stock."""

    size_mm: tuple[Side, Side] | None = Field(
        None, description="Along its own x and y. In a tent, x runs up the slope and y along the ridge."
    )
    thickness_mm: Thickness | None = Field(None, description="Its thickness.")
    grammage_gsm: Grammage | None = Field(None, description="Grams per square metre.")
    friction: Friction | None = Field(None, description="The coefficient of friction on its own kind.")
    table_friction: Friction | None = Field(None, description="The coefficient of friction on the table.")
    stiffness_mnm: Stiffnesses = Field(
        None,
        description="For bending: mN·m along its long side and across it, or one number for both. "
        "If absent it is the stock's, scaled to the thickness and grammage.",
    )
    folds: Annotated[tuple[FoldSection, ...] | AccordionSection | None, WrapValidator(_in_their_form)] = (
        Field(None, description=f"Up to {MOST_FOLDS} parallel folds: a list of them, or an accordion.")
    )
    crease_length_mm: CreaseLength = Field(None, description="Its folds' stiffness. See the stock's key.")

    def to_spec(self, name: str, stock: Stock) -> CardSpec:
        keys = dict(self)
        if isinstance(self.folds, AccordionSection):
            width = (self.size_mm or np.divide(stock.cut(name).size, MM))[0]
            folds = accordion(width, self.folds.accordion, self.folds.angle_deg)
            keys["folds"] = [(fold.at, fold.angle) for fold in folds]
        elif self.folds is not None:
            keys["folds"] = [(fold.at_mm, fold.angle_deg) for fold in self.folds]
        try:
            return stock.cut(name, **keys)
        except InputError as error:
            raise KeyProblem(("cards", name, *["folds"] * (self.folds is not None)), str(error)) from error


class CardsSection(RootModel[dict[str, CardSection]]):
    """Kinds of card by name, for any part's `card`. Naming a built-in kind, such as poker, changes it."""

    model_config = ConfigDict(frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _named(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return {} if data is None else data
        if len(data) > MOST_KINDS:
            raise ValueError(f"the limit is {MOST_KINDS} kinds of card, and there are {len(data):,}.")
        for name, keys in data.items():
            if problem := _name_problem(name, keys):
                raise KeyProblem((name,), problem)
        return data

    @model_validator(mode="after")
    def _sized(self) -> Self:
        for name, card in self.root.items():
            if card.size_mm is None and name not in BUILT_IN:
                raise KeyProblem(name, "this card has no size. Give it one, such as size_mm: [127, 76].")
        return self

    def __hash__(self) -> int:
        return hash(frozenset(self.root.items()))

    @property
    def thicknesses_mm(self) -> dict[str, float]:
        """Of the kinds that have one of their own."""
        return {name: card.thickness_mm for name, card in self.root.items() if card.thickness_mm}

    @property
    def of_estimated_stiffness(self) -> list[Kind]:
        """The kinds whose stiffness is scaled from the stock's."""
        differing = (
            (name, card) for name, card in self.root.items() if card.thickness_mm or card.grammage_gsm
        )
        return [Kind.named(name) for name, card in differing if card.stiffness_mnm is None]

    def added_to(self, stock: Stock) -> Stock:
        """The ready-made folds are of the index card, so they follow any change to it."""
        for name in sorted(self.root, key=lambda name: name in READY_FOLDS and not self.root[name].size_mm):
            stock = stock.with_cards(self.root[name].to_spec(name, stock))
        return stock


def _name_problem(name: object, keys: object) -> str | None:
    if name in CardSection.model_fields and not isinstance(keys, dict):
        return f"this key belongs under a card's name, as in poker: {{{name}: …}}."
    try:
        kind = Kind.named(as_name(name))
    except InputError as error:
        return str(error)
    if kind.is_games:
        return f"the game's cards are made of the stock: set stock.{kind}_mm, or choose another name."
    if kind.is_weight:
        return "names of this form stand for weights: choose another."
    return None if kind == name else f"write this name as {kind}."
