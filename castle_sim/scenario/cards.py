"""The `cards` section: kinds of card beyond the game's four."""

from typing import Annotated, Any, Self, TypeAlias

from pydantic import ConfigDict, Field, RootModel, model_validator

from castle_sim.cards.stock import STANDARD_SIZES, Kind, Stock
from castle_sim.errors import InputError
from castle_sim.scenario.materials import Friction, Side, Stiffness, StockSection
from castle_sim.scenario.values import KeyProblem, Section, as_name

MOST_KINDS = 100


# These have the bounds of the stock's keys.
_STOCK = StockSection.model_fields
Thickness: TypeAlias = Annotated[float, *_STOCK["thickness_mm"].metadata]
Grammage: TypeAlias = Annotated[float, *_STOCK["grammage_gsm"].metadata]
Stiffnesses: TypeAlias = Annotated[
    tuple[Stiffness, Stiffness] | Stiffness | None, *_STOCK["stiffness_mnm"].metadata
]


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


class CardsSection(RootModel[dict[str, CardSection]]):
    """Kinds of card by name, for any part's `card`. Naming poker or bridge changes that built-in kind."""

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
            if card.size_mm is None and name not in STANDARD_SIZES:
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
        specs = [stock.cut(name, **dict(card)) for name, card in self.root.items()]
        return stock.with_cards(*specs) if specs else stock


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
