"""The file of measurements, and those in it that are impossible."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any, Self, TypeAlias

from pydantic import Field, TypeAdapter, WrapValidator, model_validator

from castle_sim.errors import InputError
from castle_sim.scenario.document import Document, Origin
from castle_sim.scenario.materials import Side
from castle_sim.scenario.overrides import overridden
from castle_sim.scenario.validation import shown, validate
from castle_sim.scenario.values import AS_NUMBER, KeyProblem, Section
from castle_sim.scenario.yaml_reader import read_yaml

MeasurementSource: TypeAlias = str | os.PathLike[str] | Mapping[str, Any]

POKER_MM = (88.9, 63.5)  # Assumed, if no size is given.
MOST_DROOP = 0.8  # Of the overhang. A card that hangs almost straight down tells little of its stiffness.
_EXAMPLE = "slide_on_table_deg: [24, 26, 25]"


def _repeated(number: Any) -> Any:
    """The type of one reading or a list of them, which is always a tuple once it is read."""
    many = Annotated[tuple[number, ...], Field(min_length=1, max_length=1_000)]

    def in_its_form(value: Any, as_either: Callable[[Any], Any]) -> Any:
        if isinstance(value, list | tuple):
            return TypeAdapter(many).validate_python(value)
        return (TypeAdapter(number).validate_python(value),)

    return Annotated[number | many, WrapValidator(in_its_form)]


Readings: TypeAlias = tuple[float, ...]
_Angles: Any = _repeated(Annotated[float, Field(ge=1, le=80), AS_NUMBER])
_Amounts: Any = _repeated(Annotated[float, Field(gt=0, le=100_000), AS_NUMBER])


class MeasuredDeck(Section):
    """A pile of cards, weighed and measured whole."""

    cards: Annotated[int, Field(ge=1, le=10_000), AS_NUMBER] | None = None
    grams: _Amounts = ()
    height_mm: _Amounts = ()
    size_mm: tuple[Side, Side] | None = None

    @model_validator(mode="after")
    def _is_counted(self) -> Self:
        if self.cards is None and (self.grams or self.height_mm):
            raise KeyProblem("cards", "a value is missing. Say how many cards were weighed or measured.")
        return self

    @property
    def sides(self) -> tuple[float, float]:
        """The long side, and the short one."""
        size = self.size_mm or POKER_MM
        return max(size), min(size)


class Droop(Section):
    """A card held flat on a table, with some of it over the edge."""

    overhang_mm: Annotated[float, Field(ge=10, le=1_000), AS_NUMBER]
    droop_mm: _Amounts
    tip_grams: Annotated[float, Field(ge=0, le=10_000), AS_NUMBER] = 0.0


class Crease(Section):
    """A card folded along its length, with one part held upright and the other a level flap."""

    flap_mm: Annotated[float, Field(ge=10, le=1_000), AS_NUMBER]
    tip_grams: Annotated[float, Field(gt=0, le=10_000), AS_NUMBER]
    drop_mm: _Amounts  # Under the coin, from where the flap was without it.


class ReadingErrors(Section):
    """The most by which each instrument may be off. Repeating a reading does not lessen this."""

    scales_grams: Annotated[float, Field(ge=0, le=100), AS_NUMBER] = 1.0
    ruler_mm: Annotated[float, Field(ge=0, le=5), AS_NUMBER] = 0.5
    protractor_deg: Annotated[float, Field(ge=0, le=5), AS_NUMBER] = 1.0


class Measurements(Section):
    """Every key is optional, and a list is a repeated measurement."""

    deck: MeasuredDeck = Field(default_factory=MeasuredDeck)
    slide_on_table_deg: _Angles = ()
    slide_on_card_deg: _Angles = ()
    widest_tent_mm: _Amounts = ()
    widest_tent_on_table_mm: _Amounts = ()
    droop_along: Droop | None = None
    droop_across: Droop | None = None
    crease: Crease | None = None
    reading_error: ReadingErrors = Field(default_factory=ReadingErrors)

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        errors, (long, short) = self.reading_error, self.deck.sides
        for key, error in (("grams", errors.scales_grams), ("height_mm", errors.ruler_mm)):
            _require_readable(("deck", key), getattr(self.deck, key), error, "Use more cards")
        for key in ("widest_tent_mm", "widest_tent_on_table_mm"):
            if (widest := max(getattr(self, key), default=0)) >= 2 * long:
                flat = f"two cards of {long:g} mm{self._assumed} span only {2 * long:g} mm when they lie flat"
                raise KeyProblem(key, f"{widest:g} is not possible: {flat}.")
        for key, side in (("droop_along", long), ("droop_across", short)):
            if droop := getattr(self, key):
                self._require_droop(key, droop, side)
        if self.crease:
            self._require_crease(self.crease, short)
        return self

    def _require_crease(self, crease: Crease, side: float) -> None:
        flap, most = crease.flap_mm, max(crease.drop_mm)
        if self.droop_across is None:
            raise KeyProblem(
                "crease", "this needs droop_across too, since a crease is compared with the card."
            )
        self._require_held(("crease", "flap_mm"), flap, side)
        if most > flap / 2:
            cure = f"Use less weight. Allowed: up to {flap / 2:.3g}"
            raise KeyProblem(("crease", "drop_mm"), f"at {most:g} the flap has turned too far. {cure}.")
        _require_readable(
            ("crease", "drop_mm"), crease.drop_mm, self.reading_error.ruler_mm, "Use more weight"
        )

    @property
    def _assumed(self) -> str:
        return "" if self.deck.size_mm else " (a poker card's, since deck.size_mm is not given)"

    def _require_held(self, key: tuple[str, str], free_mm: float, side: float) -> None:
        if free_mm >= side:
            cause = f"that side is {side:g} mm{self._assumed}, and some of it must be held"
            raise KeyProblem(key, f"{free_mm:g} is not possible: {cause}.")

    def _require_droop(self, key: str, droop: Droop, side: float) -> None:
        overhang, most = droop.overhang_mm, max(droop.droop_mm)
        self._require_held((key, "overhang_mm"), overhang, side)
        if most >= overhang:
            cause = f"the tip cannot drop further than the {overhang:g} mm that hang over"
            raise KeyProblem((key, "droop_mm"), f"{most:g} is not possible: {cause}.")
        if most > MOST_DROOP * overhang:
            cure = f"Use a shorter overhang or less weight. Allowed: up to {MOST_DROOP * overhang:.3g}"
            raise KeyProblem((key, "droop_mm"), f"at {most:g} the card hangs almost straight down. {cure}.")
        cure = "Fix a coin to the tip, and give tip_grams"
        _require_readable((key, "droop_mm"), droop.droop_mm, self.reading_error.ruler_mm, cure)


def _require_readable(key: tuple[str, str], readings: Readings, error: float, cure: str) -> None:
    if readings and fmean(readings) <= error:
        given = shown(readings if readings[1:] else readings[0])
        cause = f"{given} cannot be told from 0 with a reading error of {error:g}"
        raise KeyProblem(key, f"{cause}. {cure}, or give a smaller reading_error.")


def read_measurements(
    source: MeasurementSource, overrides: Mapping[str, object]
) -> tuple[Measurements, Origin]:
    """The measurements in a file or a dict, and where each came from."""
    if isinstance(source, Mapping):
        document = Document.of(source)
    elif isinstance(source, str | os.PathLike):
        document = read_yaml(Path(source), "file of measurements")
    else:
        raise InputError(f"Measurements are a path or a dict, not a {type(source).__name__}.")
    if document.data is None:
        document = Document({}, document.origin)
    document = overridden(document, overrides, Measurements)
    found = validate(Measurements, document)
    tests = found.model_fields_set - {"deck", "reading_error"}
    if not (any(getattr(found, key) for key in tests) or found.deck.grams or found.deck.height_mm):
        raise document.origin.error(
            (), f"there is nothing to calibrate from. Give a test, such as {_EXAMPLE}"
        )
    return found, document.origin
