"""A variant: the rules of one game as data, and how a file of them is found, extended and checked."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from castle_sim.cards.stock import Kind
from castle_sim.errors import InputError, choices_hint, counted
from castle_sim.files import bundled
from castle_sim.limits import MAX_CARDS, MAX_SECONDS
from castle_sim.physics.engines import ONLY_RIGID, engine_named
from castle_sim.scenario import Scenario, load, read_yaml, validate
from castle_sim.scenario.document import Document, printable
from castle_sim.scenario.materials import StockSection
from castle_sim.scenario.parts import Angle
from castle_sim.scenario.validation import shown
from castle_sim.scenario.values import (
    AS_NAME,
    AS_NUMBER,
    Flag,
    KeyProblem,
    Section,
    as_name,
    refuse_newer_version,
)

MOST_PLAYERS = 8
MOST_TURNS = 100_000
VALUE_NAMES = {1: "ones", 2: "twos", 3: "threes", 4: "fours"}

Count = Annotated[int, Field(ge=0, le=MAX_CARDS), AS_NUMBER]
PlayerCount = Annotated[int, Field(ge=1, le=MOST_PLAYERS), AS_NUMBER]
Seconds = Annotated[float, Field(ge=0.1, le=MAX_SECONDS), AS_NUMBER]
Slip = Annotated[float, Field(ge=0, le=20), AS_NUMBER]
HeapSide = Annotated[float, Field(ge=100, le=2_000), AS_NUMBER]

VERSION = 2
# What takes a bundled variant back to version 1, so that a file written then keeps the rules it extended.
AS_VERSION_1 = {
    "keudzyou": {"version": 1, "goal": {"raised_percent": 0}},
    "kitzune": {"version": 1, "house_rules": {"heap_mm": [400, 300]}},
}
LONGEST_CHAIN = 10  # Of files that extend one another.

MechanismName = Literal["race", "survival", "piles", "pulling"]
End = Literal["first_finished", "all_finished", "carry", "shake", "fours_gone", "heap_gone"]
Scoring = Literal["cards", "size", "endurance", "high_values", "top_levels", "taken"]
Collapse = Literal["rebuild", "out", "return_heki", "keep_cards", "penalty"]
DrawRule = Literal["by_level", "lowest_first"]

# The choices that each mechanism can referee.
CHOICES: dict[str, dict[str, tuple[str | None, ...]]] = {
    "race": {
        "end": ("first_finished", "all_finished"),
        "scoring": ("cards", "size"),
        "collapse": ("rebuild",),
        "draw": (None,),
    },
    "survival": {
        "end": ("carry", "shake"),
        "scoring": ("endurance",),
        "collapse": ("rebuild", "out"),
        "draw": (None,),
    },
    "piles": {
        "end": ("fours_gone",),
        "scoring": ("high_values", "top_levels", "cards", "size"),
        "collapse": ("return_heki", "keep_cards"),
        "draw": ("by_level", "lowest_first"),
    },
    "pulling": {"end": ("heap_gone",), "scoring": ("taken",), "collapse": ("penalty",), "draw": (None,)},
}


class Seats(Section):
    """How many may play. With `teams`, seats join the teams in rotation; without, each plays alone."""

    fewest: PlayerCount = 2
    most: PlayerCount = 4
    teams: PlayerCount | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.fewest > self.most:
            raise KeyProblem("fewest", f"{self.fewest} is more than the most, which is {self.most}.")
        if not self.counts:
            players = f"{self.fewest} to {self.most} players"
            raise KeyProblem("teams", f"{players} make no {self.teams} even teams.")
        return self

    @property
    def counts(self) -> list[int]:
        """The numbers of players that are allowed."""
        return [count for count in range(self.fewest, self.most + 1) if count % (self.teams or 1) == 0]

    def sides(self, players: int) -> int:
        """How many castles that many players build."""
        return self.teams or players


class Kit(Section):
    """The cards of one player or team."""

    large_yanegae: Count = 0
    small_yanegae: Count = 0
    gamen: Count = 0
    heki: Count = 0

    def counts(self) -> dict[Kind, int]:
        return {kind: getattr(self, kind) for kind in Kind}


class CrowdedKit(Kit):
    """The kit that replaces the usual one from this many players up."""

    players: PlayerCount


class Expert(Kit):
    """An expert's handicap: more Antei to build, and the extra cards to build them with."""

    antei: Count = 1


class BoxContents(Section):
    """What one box holds, besides its Heki."""

    large_yanegae: Count = 18
    small_yanegae: Count = 18
    gamen: Count = 12


class Deck(Section):
    """The Heki of one box, by value."""

    ones: Count = 30
    twos: Count = 30
    threes: Count = 30
    fours: Count = 12


class Goal(Section):
    """What a castle must be before it can be called finished."""

    antei: Count = 0  # A stack of at least this many.
    cap: Flag = False  # A Karigoya on top of that stack.
    flank_karigoya: Count = 0  # The height of two side towers, bridged by Gamen.
    levels: Count = 0  # At least this many, built in any way.
    every_card: Flag = False  # The whole kit, in one connected castle.
    raised_percent: Annotated[int, Field(ge=0, le=100), AS_NUMBER] = 0  # Of the Heki, as walls above level 1.

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.cap and not self.antei:
            raise KeyProblem("cap", "a cap needs a tower under it: set goal.antei, or goal.cap to false.")
        if self.flank_karigoya > self.antei:
            raise KeyProblem("flank_karigoya", f"the side towers cannot be higher than {self.antei} Antei.")
        return self

    def least_kit(self) -> dict[Kind, int]:
        """No smaller kit can meet this goal."""
        flanks = 2 * self.flank_karigoya
        return {
            Kind.LARGE_YANEGAE: self.antei,
            Kind.SMALL_YANEGAE: self.cap + flanks,
            Kind.GAMEN: flanks,
            Kind.HEKI: 4 * self.antei + 2 * (self.cap + flanks),
        }


class Careful(Section):
    """A placement with no haste: how long it takes, and the standard deviations of the hand's errors."""

    tent_s: Seconds = 6.0
    floor_s: Seconds = 3.0
    shift_mm: Slip = 0.3
    turn_deg: Slip = 0.5
    lean_deg: Slip = 0.0


class Hasty(Careful):
    """A placement in full haste."""

    tent_s: Seconds = 4.0
    floor_s: Seconds = 2.0
    shift_mm: Slip = 0.9
    turn_deg: Slip = 2.0
    lean_deg: Slip = 0.3


class HouseRules(Section):
    """What the rule book leaves open. Every default is ours."""

    turn_limit: Annotated[int, Field(ge=1, le=MOST_TURNS), AS_NUMBER] = 2_000
    shared_wins: Flag = True
    win_is_earned: Flag = True
    parallel_tents: Flag = True
    stand_s: Seconds = 3.0
    any_fall_is_a_collapse: Flag = True
    careful: Careful = Careful()
    hasty: Hasty = Hasty()
    time_spread: Annotated[float, Field(ge=0, le=1), AS_NUMBER] = 0.2
    slack_deg: Annotated[float, Field(ge=0, le=10), AS_NUMBER] = 1.0

    most_drawn: Annotated[int, Field(ge=2, le=MAX_CARDS), AS_NUMBER] = 2
    last_draw_is_placed: Flag = True
    one_of_a_double_scores: Flag = True

    carry_style: Annotated[Literal["careful", "normal", "hurried"], AS_NAME] = "careful"
    carry_m: Annotated[float, Field(ge=0, le=100), AS_NUMBER] = 1.0
    brisker_by: Annotated[float, Field(ge=0, le=10), AS_NUMBER] = 0.25

    shake_hz: Annotated[float, Field(ge=0.1, le=100), AS_NUMBER] = 2.0
    shake_rate_g_per_s: Annotated[float, Field(ge=0.01, le=10), AS_NUMBER] = 0.1
    shake_peak_g: Annotated[float, Field(ge=0.01, le=20), AS_NUMBER] = 2.0
    shake_direction_deg: Angle = 90.0
    hand_shake_g: Annotated[float, Field(ge=0.01, le=5), AS_NUMBER] = 1.0
    hand_shake_mm: Annotated[float, Field(ge=1, le=1_000), AS_NUMBER] = 150.0
    hand_shake_s: Annotated[float, Field(ge=0, le=60), AS_NUMBER] = 30.0

    hand_carry_s: Annotated[float, Field(ge=0, le=60), AS_NUMBER] = 45.0
    most_help: Annotated[float, Field(ge=0, le=1), AS_NUMBER] = 1.0
    hand_only: Flag = False  # People may not click, and leave the placing, pulling or carrying to the dice.
    real_clock: Flag | None = None  # Of a race. None: in the window it is, and elsewhere it is not.
    table_edge: Flag = True
    heap_mm: tuple[HeapSide, HeapSide] = (400.0, 300.0)
    toppling_card_stays: Flag = True
    players_stand_karigoya: Flag | None = None  # None: in the window they do, and elsewhere they do not.


class Variant(Section):
    """The rules of one game."""

    version: Annotated[Literal[1, 2], AS_NUMBER] = 1
    name: Annotated[str, Field(min_length=1, max_length=60)]
    extends: str | None = Field(None, exclude=True)
    mechanism: Annotated[MechanismName, AS_NAME]
    players: Seats = Seats()
    boxes: Annotated[int, Field(ge=1, le=10), AS_NUMBER] = 1
    box: BoxContents = BoxContents()
    deck: Deck = Deck()
    kit: Kit = Kit()
    crowded_kit: CrowdedKit | None = None
    expert: Expert | None = None
    goal: Goal = Goal()
    draw: Annotated[DrawRule, AS_NAME] | None = None
    karigoya: Annotated[int, Field(ge=0, le=24), AS_NUMBER] = 0
    penalty: Count = 4
    end: Annotated[End, AS_NAME]
    scoring: Annotated[Scoring, AS_NAME]
    collapse: Annotated[Collapse, AS_NAME]
    bending: Flag = True
    air: Flag = True
    stock: StockSection = Field(default_factory=lambda: StockSection.model_validate({}))
    house_rules: HouseRules = HouseRules()

    @model_validator(mode="before")
    @classmethod
    def _known_version(cls, data: Any) -> Any:
        return refuse_newer_version(data, VERSION, "variant")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.name.isprintable():
            raise KeyProblem("name", f"{shown(self.name)} holds a character that cannot be printed.")
        self._check_choices()
        self._check_cards()
        self.stock.require_cuttable([kind for kind, held in self.supply.items() if held])
        for players in self.players.counts:
            self._check_kit(players)
        return self

    @property
    def enforces_antei(self) -> bool:
        """The Antei rules bind only where the goal names Antei."""
        return self.goal.antei > 0

    @property
    def heki_by_value(self) -> dict[int, int]:
        """All the Heki that the boxes hold."""
        return {value: self.boxes * getattr(self.deck, name) for value, name in VALUE_NAMES.items()}

    @property
    def supply(self) -> dict[Kind, int]:
        """All the cards that the boxes hold."""
        floors = {Kind(kind): self.boxes * count for kind, count in self.box}
        return {**floors, Kind.HEKI: sum(self.heki_by_value.values())}

    @property
    def heap_size(self) -> int:
        """How many Heki a heap begins with: all but the fours."""
        return self.supply[Kind.HEKI] - self.heki_by_value[4]

    def by_hand(self) -> "Variant":
        """The variant as people play it, unless it says otherwise.

        They stand the Karigoya themselves, and race on the real clock.
        """
        key = {"pulling": "players_stand_karigoya", "race": "real_clock"}.get(self.mechanism)
        if key is None or getattr(self.house_rules, key) is not None:
            return self
        return self.model_copy(update={"house_rules": self.house_rules.model_copy(update={key: True})})

    @property
    def has_real_clock(self) -> bool:
        return self.mechanism == "race" and bool(self.house_rules.real_clock)

    def on_engine(self, engine: str) -> "Variant":
        """The variant with rigid cards if the engine has no others. One that sets `bending` is refused."""
        if engine_named(engine).can_bend or not self.bending:
            return self
        if "bending" in self.model_fields_set:
            raise InputError(f"{self.name}: bending: {ONLY_RIGID}")
        return self.model_copy(update={"bending": False})

    def kit_for(self, players: int, is_expert: bool = False) -> dict[Kind, int]:
        """The cards dealt to one player or team, in a game of this many players."""
        kit = getattr(self, self._kit_key(players)).counts()
        extra = (self.expert if is_expert and self.expert else Kit()).counts()
        return {kind: kit[kind] + extra[kind] for kind in Kind}

    def goal_for(self, is_expert: bool = False) -> Goal:
        extra = self.expert.antei if is_expert and self.expert else 0
        return self.goal.model_copy(update={"antei": self.goal.antei + extra})

    def shortfall(self, kits: Iterable[Mapping[Kind, int]]) -> str | None:
        """What the boxes lack to deal all these kits, in words; None if they suffice."""
        needed = sum(map(Counter, kits), Counter[Kind]())
        lacks = [
            f"{needed[kind] - held} {kind.label} short ({needed[kind]} needed, {held} there)"
            for kind, held in self.supply.items()
            if needed[kind] > held
        ]
        boxes = "the box is" if self.boxes == 1 else f"the {self.boxes} boxes are"
        return f"{boxes} {' and '.join(lacks)}" if lacks else None

    def _kit_key(self, players: int) -> str:
        return "crowded_kit" if self.crowded_kit and players >= self.crowded_kit.players else "kit"

    def _check_choices(self) -> None:
        for key, allowed in CHOICES[self.mechanism].items():
            if (value := getattr(self, key)) not in allowed:
                fault = f"{value} does not go with" if value else "a value is needed for"
                advice = f"Allowed: {', '.join(map(str, allowed))}." if allowed[0] else "Remove this key."
                raise KeyProblem(key, f"{fault} the mechanism {self.mechanism}. {advice}")
        if self.mechanism in ("piles", "pulling") and (self.goal != Goal() or self.expert):
            key = "expert" if self.expert else "goal"
            raise KeyProblem(key, f"the mechanism {self.mechanism} is won on points, and has no goal.")
        if self.end == "carry" and (not self.goal.antei or self.collapse != "out"):
            raise KeyProblem("end", "carry needs a goal.antei of 1 or more, and collapse: out.")
        if self.karigoya and self.mechanism != "pulling":
            raise KeyProblem("karigoya", "only the mechanism pulling stands Karigoya on a heap.")

    def _check_cards(self) -> None:
        if (cards := sum(self.supply.values())) > MAX_CARDS:
            raise KeyProblem("boxes", f"the limit is {MAX_CARDS:,} cards, and the boxes hold {cards:,}.")
        fours = self.heki_by_value[4]
        if self.mechanism == "piles" and not fours:
            raise KeyProblem(("deck", "fours"), "play ends when the fours are gone, so there must be one.")
        if self.mechanism != "pulling":
            return
        if not self.karigoya or not self.heap_size:
            raise KeyProblem("karigoya", "pulling needs a Karigoya, and ones, twos or threes for the heap.")
        if fours < 2 * self.karigoya:
            lack = f"{2 * self.karigoya - fours} fours short ({2 * self.karigoya} needed, {fours} there)"
            raise KeyProblem("karigoya", f"for {self.karigoya} Karigoya the deck is {lack}.")
        if shortfall := self.shortfall([{Kind.SMALL_YANEGAE: self.karigoya}]):
            raise KeyProblem("karigoya", f"for {self.karigoya} Karigoya {shortfall}.")

    def _check_kit(self, players: int) -> None:
        key, kit = self._kit_key(players), self.kit_for(players)
        if self.mechanism == "pulling" and any(kit.values()):
            raise KeyProblem(key, "in the mechanism pulling every card is shared, so there is no kit.")
        if self.mechanism == "piles" and kit[Kind.HEKI]:
            raise KeyProblem((key, "heki"), "Heki come from the shared piles; change the deck instead.")
        if shortfall := self.shortfall([kit] * self.players.sides(players)):
            cure = "Use a smaller kit, fewer players or more boxes."
            raise KeyProblem(key, f"for {counted(players, 'player')} {shortfall}. {cure}")
        for is_expert, blamed in ((False, key), (True, "expert")):
            held, goal = self.kit_for(players, is_expert), self.goal_for(is_expert)
            for kind, least in goal.least_kit().items():
                if held[kind] < least:
                    lack = f"the goal takes {least} {kind.label}, but the kit has {held[kind]}."
                    raise KeyProblem(blamed, lack)
        floors = sum(kit.values()) - kit[Kind.HEKI]
        if self.goal.antei and not self.goal.cap and floors <= self.goal.antei + 4 * self.goal.flank_karigoya:
            raise KeyProblem(key, "the goal takes one more Yanegae or Gamen, as the top Antei's ceiling.")
        walls, least_walls = kit[Kind.HEKI] + kit[Kind.GAMEN], 2 * max(self.goal.levels, 1)
        if self.mechanism in ("race", "survival") and walls < least_walls:
            raise KeyProblem(key, f"the goal takes {least_walls} Heki or Gamen, but the kit has {walls}.")


def scenario_of(variant: Variant) -> Scenario:
    """One with the variant's cards and physics."""
    stock = variant.stock.model_dump(mode="json", exclude_unset=True)
    return load({"stock": stock} | variant.model_dump(include={"bending", "air"}, exclude_unset=True))


def variant_names() -> list[str]:
    """The variants that come with the product."""
    return sorted(path.stem for path in (bundled("assets") / "variants").glob("*.yaml"))


def load_variant(
    source: str | os.PathLike[str] | Variant, overrides: Mapping[str, object] | None = None
) -> Variant:
    """A variant by its name or from a file. `overrides` change it by dotted key: `{"deck.fours": 8}`."""
    if isinstance(source, Variant):
        unset = {"bending"} - source.model_fields_set  # Its default depends on the engine.
        document = Document.of(source.model_dump(mode="json", exclude=unset))
    else:
        document = _read(_find(os.fspath(source), Path()), ())
    data, origin = document
    for name, value in (overrides or {}).items():
        key = tuple(step.strip().lower() for step in name.split("."))
        if key[0] == "extends":
            raise InputError("extends: only a file can extend a variant; name the other variant instead.")
        change = Document.of(value, at=key).data
        for step in reversed(key):
            change = {step: change}
        data, origin = _merged(data, change), replace(origin, overridden=origin.overridden | {key})
    return validate(Variant, Document(data, origin))


def _find(name: str, folder: Path) -> Path:
    """A variant's bare name always means the bundled one, so that a file may extend its namesake."""
    if (known := as_name(name)) in variant_names():
        return bundled("assets") / "variants" / f"{known}.yaml"
    if Path(name).suffix or Path(name).name != name or os.path.isfile(folder / name):  # noqa: PTH113
        return folder / name
    hint = choices_hint(name, variant_names())
    raise InputError(f"There is no variant {shown(name)}. {hint} Or give the path of a variant file.")


def _read(path: Path, extending: tuple[Path, ...]) -> Document:
    """A file's keys, laid over those of the variant that it extends."""
    data, origin = read_yaml(path, "variant")
    if not isinstance(data, dict):
        raise InputError(f"{path}: a variant file holds keys with values. The shortest is: extends: siote")
    data.setdefault("name", printable(path.stem))
    if (parent := data.get("extends")) is None:
        return Document(data, origin)
    if not isinstance(parent, str):
        raise origin.error(("extends",), f"{shown(parent)} is not the name or the path of a variant.")
    if path.resolve() in extending or len(extending) >= LONGEST_CHAIN:
        fault = f"files extend one another in a circle, or over {LONGEST_CHAIN} deep."
        raise origin.error(("extends",), fault)
    try:
        base = _read(_find(parent, path.parent), (*extending, path.resolve()))
        validate(Variant, base)
    except InputError as error:
        raise origin.error(("extends",), str(error)) from error
    is_from_before = as_name(parent) in variant_names() and data.get("version", 1) in (1, "1")
    inherited = _merged(base.data, AS_VERSION_1.get(as_name(parent), {})) if is_from_before else base.data
    return Document(_merged(inherited, data), origin)


def _merged(base: Any, changes: Any) -> Any:
    """Sections change key by key. None removes a key that is there, and else is left for validation."""
    if not isinstance(base, dict) or not isinstance(changes, dict):
        return changes
    merged = base | {key: _merged(base.get(key), value) for key, value in changes.items()}
    return {key: value for key, value in merged.items() if value is not None or key not in base}
