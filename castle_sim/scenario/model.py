"""A scenario: everything that one run needs, as the file gives it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from numpy.random import Generator
from pydantic import Field, PrivateAttr, model_validator
from pydantic.json_schema import GenerateJsonSchema

from castle_sim.cards.stock import Stock
from castle_sim.castle.falling import SLIDE_LIMIT
from castle_sim.castle.plan import HANDS, Hand, Plan, kinds_used
from castle_sim.errors import InputError
from castle_sim.limits import MAX_SECONDS
from castle_sim.motion.base import Motion
from castle_sim.physics.air import Air
from castle_sim.physics.engines import DEFAULT_ENGINE, ENGINES, ONLY_RIGID, EngineName
from castle_sim.scenario.air import AirChoice, AirSection, BlowSection
from castle_sim.scenario.cards import CardsSection
from castle_sim.scenario.castle import CastleSection
from castle_sim.scenario.document import Document, Origin
from castle_sim.scenario.events import CarrySection, LoadSection, PullSection, ShakeSection
from castle_sim.scenario.materials import HandChoice, StockChoice, StockSection
from castle_sim.scenario.overrides import KEYS_THAT_KEEP_NULL, overridden
from castle_sim.scenario.parts import part_data
from castle_sim.scenario.records import RECORD_SECTIONS
from castle_sim.scenario.stock_file import with_stock_files
from castle_sim.scenario.validation import validate
from castle_sim.scenario.values import AS_NAME, AS_NUMBER, Flag, KeyProblem, Section, refuse_newer_version
from castle_sim.showing import ShownAsReport
from castle_sim.units import MM

VERSION = 1
STEPS_PER_CYCLE = 10  # Of a sine, at least. With one, every step would land on a zero.


@dataclass(frozen=True)
class _Source:
    """Where a scenario came from. That is no part of its meaning, so all sources are equal."""

    origin: Origin = field(default_factory=Origin, compare=False)
    records: Mapping[str, bytes] = field(default_factory=dict, compare=False)


class Scenario(Section, ShownAsReport):
    """A castle, what it is made of, and what is done to it. Every key has a default."""

    version: Annotated[Literal[1], AS_NUMBER] = Field(1, description="The version of this format.")
    seed: int = Field(
        0, ge=0, description="Fixes everything random: the hand's errors, a heap, a quake, a walk and gusts."
    )
    engine: Annotated[EngineName, AS_NAME] = Field(
        DEFAULT_ENGINE, description="The card solver, or PyBullet."
    )
    bending: Flag = Field(
        True,
        description="Whether cards sag, bow and buckle. If not, they are rigid, as PyBullet's always are.",
    )
    air: AirChoice = Field(True, description="Whether cards feel the air. In blow they always do.")
    step_ms: float | None = Field(
        None, ge=0.01, le=10, description="The time step, in place of the engine's own."
    )
    slide_limit_mm: float | None = Field(
        SLIDE_LIMIT / MM,
        ge=1,
        le=1_000_000,
        description="A castle that has slid this far has left the table; null for no limit.",
    )
    hand: HandChoice = Field("steady", description="How carefully the castle is built.")
    stock: StockChoice = Field(default_factory=lambda: StockSection.model_validate({}))
    cards: CardsSection = Field(default_factory=lambda: CardsSection({}))
    castle: CastleSection = Field(default_factory=lambda: CastleSection.model_validate({}))
    shake: ShakeSection = Field(default_factory=lambda: ShakeSection.model_validate({}))
    carry: CarrySection = Field(default_factory=lambda: CarrySection.model_validate({}))
    pull: PullSection = Field(default_factory=lambda: PullSection.model_validate({}))
    blow: BlowSection = Field(default_factory=lambda: BlowSection.model_validate({}))
    load: LoadSection = Field(default_factory=lambda: LoadSection.model_validate({}))

    _source: _Source = PrivateAttr(default_factory=_Source)

    @model_validator(mode="before")
    @classmethod
    def _known_version(cls, data: Any) -> Any:
        return refuse_newer_version(data, VERSION, "scenario")

    @model_validator(mode="after")
    def _rigid_if_the_engine_is(self) -> Self:
        if not ENGINES[self.engine].can_bend and not self.chooses_bending:
            vars(self)["bending"] = False  # It stays unset, so a change of engine brings bending back.
        return self

    @model_validator(mode="after")
    def _cards_can_be_cut(self) -> Self:
        stock = self.to_stock()
        self.castle.require_buildable(stock)
        self.stock.require_cuttable(kinds_used(self.to_plan(), stock))
        return self

    @classmethod
    def of(cls, document: Document, overrides: Mapping[str, object] | None = None) -> "Scenario":
        """The scenario in a document, after overrides."""
        document = overridden(*with_stock_files(document, overrides or {}), cls)
        scenario = validate(cls, document)
        # Only parts and records are blamed later, and a batch pickles what is kept.
        lines = {key: line for key, line in document.origin.lines.items() if len(key) <= 3}
        scenario._source = _Source(replace(document.origin, lines=lines))
        if scenario.bending and not ENGINES[scenario.engine].can_bend:
            # Blame whichever of the two has a line to point at.
            is_flag = document.origin.is_overridden(("bending",))
            in_file = is_flag and not document.origin.is_overridden(("engine",))
            raise scenario.error("engine" if in_file else "bending", ONLY_RIGID)
        return scenario

    @property
    def name(self) -> str:
        """The name of its file, or "scenario" if it has none."""
        return Path(self._source.origin.file or "scenario").name

    @property
    def chooses_bending(self) -> bool:
        """Whether `bending` was given, rather than left to the engine."""
        return "bending" in self.model_fields_set

    def error(self, key: str, problem: str) -> InputError:
        """The error for a fault found later, with the file and line of a key such as "pull.card"."""
        return self._source.origin.error(tuple(key.split(".")), problem)

    def stock_refusal(self, plan: Plan) -> str | None:
        """Why the stock cannot make the cards of some more parts, with its file, line and key."""
        try:
            self.stock.require_cuttable(kinds_used(plan, self.to_stock()))
        except KeyProblem as problem:
            return str(self._source.origin.error(problem.key, str(problem)))
        return None

    def to_stock(self) -> Stock:
        return self.cards.added_to(self.stock.to_stock(self.seed))

    def to_air(self) -> Air | None:
        """What the cards move through, or None if the air is off."""
        if isinstance(self.air, AirSection):
            return self.air.to_air()
        return Air() if self.air else None

    def for_event(self, event: str) -> "Scenario":
        """With what an event implies: air for blow."""
        if event == "blow" and self.air is False:
            return self.changed({"air": True})
        return self

    def to_hand(self) -> Hand:
        return HANDS[self.hand] if isinstance(self.hand, str) else self.hand.to_hand()

    def to_plan(self) -> Plan:
        """The parts in building order, each labelled with its place in the file."""
        thickness = self.stock.to_stock(self.seed).thickness
        return self.castle.to_plan(self._source.origin, thickness, self.cards.thicknesses_mm)

    def given_direction_deg(self, event: str) -> float | None:
        """The direction of `shake` or `blow`, or None if it is the weakest. A record is read now."""
        if event == "blow":
            return None if isinstance(self.blow.direction_deg, str) else self.blow.direction_deg
        with self._blaming("shake"):
            return self.shake.given_direction_deg(self._source.records)

    def record_contents(self, event: str) -> tuple[bytes, ...]:
        """The files that an event plays."""
        is_recorded = event in RECORD_SECTIONS
        return tuple(getattr(self, event).record_files(self._source.records).values()) if is_recorded else ()

    def shake_motion(self, rng: Generator, direction: float | None = None) -> Motion:
        """How the table moves in `shake`. A record is read now.

        `direction`, in radians, replaces the scenario's. The weakest is not known without it, and the motion
        can then be described but not played.
        """
        longest_ms = 1000 / self.shake.frequency_hz / STEPS_PER_CYCLE
        if "frequency_hz" not in self.shake.unused_keys() and (self.step_ms or 0) > longest_ms:
            problem = f"{self.step_ms:g} is too long to follow a shake of {self.shake.frequency_hz:g} Hz"
            raise self.error("step_ms", f"{problem}. Allowed: up to {longest_ms:.4g}.")
        return self._motion("shake", rng, direction)

    def carry_motion(self, rng: Generator) -> Motion:
        """How the support moves in `carry`. A record is read now."""
        return self._motion("carry", rng)

    def changed(self, overrides: Mapping[str, object]) -> "Scenario":
        """A copy with dotted keys changed, as by `--set`. None removes a key, or lifts the slide limit."""
        data = Document.of(self.model_dump(exclude_unset=True)).data
        scenario = Scenario.of(Document(data, self._source.origin), overrides)
        scenario._source = replace(scenario._source, records=self._source.records)
        return scenario

    def with_plan(self, plan: Plan) -> "Scenario":
        """A copy whose castle is this plan, in the `parts` form."""
        return self.changed({"castle": {"parts": [part_data(part) for part in plan]}})

    def with_records_loaded(self) -> "Scenario":
        """A copy that carries its record files inside it, through pickling and `changed`."""
        records = dict(self._source.records)
        for section in RECORD_SECTIONS:
            with self._blaming(section):
                records |= getattr(self, section).record_files(records)
        scenario = self.model_copy()
        scenario._source = replace(self._source, records=records)
        return scenario

    def to_dict(self) -> dict[str, Any]:
        """Every key that applies, defaults included, ready for JSON. It loads back as an equal scenario."""
        unused: Any = {name: set(value.unused_keys()) for name, value in self if isinstance(value, Section)}
        data = self.model_dump(mode="json", exclude=unused, exclude_none=True)
        if not self.chooses_bending:  # Its default depends on the engine.
            del data["bending"]
        return data | {key: getattr(self, key) for key in KEYS_THAT_KEEP_NULL}

    def _motion(self, name: str, rng: Generator, *direction: float | None) -> Motion:
        with self._blaming(name):
            motion: Motion = getattr(self, name).to_motion(rng, self._source.records, *direction)
            if motion.duration > MAX_SECONDS * (1 + 1e-9):
                length = f"this motion lasts {motion.duration:,.0f} s"
                raise InputError(f"the limit is {MAX_SECONDS:,g} simulated seconds, and {length}.")
        return motion

    @contextmanager
    def _blaming(self, section: str) -> Iterator[None]:
        """Say which key asked for a motion that cannot be made."""
        try:
            yield
        except InputError as error:
            if not getattr(self, section).record:
                raise self.error(section, str(error)) from error
            if self._source.origin.is_overridden((section, "record")):
                raise  # The user has just typed the file's name, and the message begins with it.
            raise self.error(f"{section}.record", str(error)) from error


class _WithoutFieldTitles(GenerateJsonSchema):
    """A title would only repeat its key, and editors show it in place of the description."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def json_schema() -> dict[str, Any]:
    """The schema that is published as assets/scenario.schema.json."""
    schema = Scenario.model_json_schema(schema_generator=_WithoutFieldTitles)
    return {"$schema": _WithoutFieldTitles.schema_dialect, **schema, "title": "castle-sim scenario"}
