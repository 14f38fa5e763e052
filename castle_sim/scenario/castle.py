"""The `castle` section in its three forms, and the presets."""

from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field, model_validator

from castle_sim.cards.stock import Stock
from castle_sim.castle.plan import Plan, Tower, card_count
from castle_sim.limits import MAX_CARDS
from castle_sim.scenario.bundle import bundled_path
from castle_sim.scenario.document import Document, Origin, dotted
from castle_sim.scenario.parts import CapName, LayoutName, PartEntry, QuarterTurn, Storeys
from castle_sim.scenario.validation import validate
from castle_sim.scenario.values import AS_NAME, Choices, KeyProblem, Section, as_name
from castle_sim.scenario.yaml_reader import read_yaml
from castle_sim.units import MM

Preset = Literal[
    "karigoya", "antei", "siote", "nanatsu", "issyo", "kentikussi", "keudzyou", "yakata", "spire", "kitzune"
]
FORMS = Choices(preset=("preset",), parts=("parts",), storeys=("storeys", "cap", "quarter_turn", "layout"))


class CastleSection(Section):
    """What to build: one of storeys, preset and parts."""

    storeys: Storeys | None = Field(None, description="A tower of this many Antei; 4 if no form is given.")
    cap: CapName = "karigoya"
    quarter_turn: QuarterTurn = True
    layout: LayoutName = "perpendicular"
    preset: Annotated[Preset, AS_NAME] | None = Field(None, description="The castle of a bundled scenario.")
    parts: Annotated[tuple[PartEntry, ...], Field(min_length=1, max_length=MAX_CARDS)] | None = Field(
        None, description="Placed in order, each lowered onto whatever is already there."
    )

    @model_validator(mode="before")
    @classmethod
    def _a_tower_by_default(cls, data: Any) -> Any:
        data = {} if data is None else data
        if not isinstance(data, dict):
            return data
        if as_name(data.get("preset")) == "namatsu":  # One letter from Nanatsu, and a different game.
            allowed = f"Allowed: {', '.join(get_args(Preset))}."
            raise KeyProblem("preset", f"Namatsu has no set castle; it is played by shaking any. {allowed}")
        if isinstance(parts := data.get("parts"), list) and len(parts) > MAX_CARDS:
            raise KeyProblem(
                "parts", f"the limit is {MAX_CARDS:,} cards, and there are {len(parts):,} parts."
            )
        return data if data.keys() & FORMS.keys() else {**data, "storeys": 4}

    @model_validator(mode="after")
    def _check(self) -> Self:
        if getattr(self, self.form) is None:
            blank = next(form for form in FORMS if form in self.model_fields_set)
            raise KeyProblem(blank, "a value is missing.")
        for key in self.unused_keys():
            if key in self.model_fields_set and (value := getattr(self, key)) is not None:
                use = "give only one of storeys, preset and parts" if key in FORMS else "it goes with storeys"
                named = "this" if key == "parts" else str(value).lower()
                raise KeyProblem(key, f"{named} cannot be used with {self.form}: {use}.")
        if self.preset is None:
            self._check_count()
        return self

    def require_buildable(self, stock: Stock) -> None:
        """Raise a KeyProblem, with the key from the top of the scenario, for a part that cannot be made."""
        if self.preset is not None:
            try:
                preset_castle(self.preset).require_buildable(stock)
            except KeyProblem as problem:
                raise KeyProblem(("castle", "preset"), str(problem)) from problem
            return
        for index, entry in enumerate(self.parts or ()):
            entry.require_cards(stock, ("castle", "parts", index))

    def _check_count(self) -> None:
        cards = sum(map(card_count, self.to_plan(Origin())))
        if cards > MAX_CARDS:
            what = "these parts" if self.parts else f"{self.storeys} storeys"
            raise KeyProblem(self.form, f"the limit is {MAX_CARDS:,} cards, and {what} take {cards:,}.")
        if cards == 0:
            raise KeyProblem(self.form, "0 storeys with no cap leave nothing to build.")
        if self.parts and all(entry.weight for entry in self.parts):
            raise KeyProblem(self.form, "there are only weights here, and a castle needs cards.")

    @property
    def form(self) -> str:
        """Which of "preset", "parts" and "storeys" describes the castle."""
        return next((form for form in FORMS if getattr(self, form) is not None), "storeys")

    def unused_keys(self) -> list[str]:
        return FORMS.unused_by(self.form)

    def to_plan(
        self, origin: Origin, thickness: float = 0.0, own_mm: Mapping[str, float] | None = None
    ) -> Plan:
        """The plan, with each part labelled by its key, and by its line if `origin` has one.

        `thickness` is the stock's, and `own_mm` has that of any kind of card that differs.
        """
        if self.preset is not None:
            # A preset's lines are in a file that the user has not seen.
            return preset_castle(self.preset).to_plan(Origin(), thickness)
        if self.storeys is not None:
            return (Tower(self.storeys, self.cap, self.quarter_turn, self.layout),)
        own = {name: millimetres * MM for name, millimetres in (own_mm or {}).items()}
        return tuple(
            entry.to_part(_label(index, origin), own.get(entry.card.card, thickness) if entry.card else 0.0)
            for index, entry in enumerate(self.parts or ())
        )


class PresetFile(Section):
    """The part of a scenario that a preset takes."""

    castle: CastleSection


@cache
def preset_castle(name: str) -> CastleSection:
    """The castle of a bundled scenario."""
    data, origin = read_yaml(bundled_path(name), "preset")
    return validate(PresetFile, Document({"castle": data["castle"]}, origin)).castle


def _label(index: int, origin: Origin) -> str:
    key = ("castle", "parts", index)
    line = origin.line(key)
    return f"{dotted(key)}, line {line}" if line else dotted(key)
