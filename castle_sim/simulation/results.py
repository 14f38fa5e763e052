"""What a run found. Field names are the JSON keys, and carry their units."""

from dataclasses import KW_ONLY, asdict, dataclass, field, fields
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from castle_sim.errors import InputError
from castle_sim.scenario import Scenario
from castle_sim.showing import ShownAsReport

if TYPE_CHECKING:
    from castle_sim.simulation.replay import History, Replay

FORMAT = 1


class Verdict(StrEnum):
    """From best to worst."""

    STANDS = "stands"
    DAMAGED = "damaged"
    COLLAPSED = "collapsed"
    UNBUILDABLE = "unbuildable"
    DIVERGED = "diverged"


class Cause(StrEnum):
    """Whether a card fell, or its castle slid away."""

    FELL = "fell"
    SLID = "slid"  # Off the table, whole.


class Mechanism(StrEnum):
    """How a fall began."""

    SLIPPED = "slipped"  # A foot, a ridge or a flat card slid on what it rested on.
    TIPPED = "tipped"  # Cards turned about an edge, and kept their shape.
    SWAYED = "swayed"  # It leant over as its floors bent.
    BUCKLED = "buckled"
    STRUCK = "struck"  # By a weight, or a card that was not its own.
    PULLED = "pulled"
    SLID = "slid"  # Off the table, whole.


@dataclass(frozen=True)
class Fall:
    """The moment at which a card fell or was crushed, or its castle passed the limit for sliding."""

    time_s: float
    peak_g: float  # The largest horizontal acceleration until then; for a slide, until the slide began.
    level: int
    card: int
    card_name: str
    # When a tower topples, its top drops first. This is the lowest level whose walls had tipped by then.
    hinge_level: int
    cause: Cause = Cause.FELL
    tilt_deg: float | None = None  # In a tilt, the slope that goes with `peak_g`.
    speed_m_s: float | None = None  # In a wind, its highest speed until the same moment.
    load_grams: float | None = None  # Under a growing weight, the heaviest until then.
    amplitude_mm: float | None = None  # In a sine, how far the table goes each way at `peak_g`.
    # The card that falls is seldom where the trouble began. Older files lack these.
    mechanism: Mechanism | None = None
    why: str = ""  # One plain sentence.
    origin_cards: tuple[int, ...] = ()
    origin_level: int | None = None
    origin_mm: tuple[float, float, float] | None = None  # On the castle as it stood.
    origin_time_s: float | None = None

    def intensity(self) -> str:
        """What the castle was bearing, with its unit."""
        if self.load_grams is not None:
            return in_grams(self.load_grams)
        if self.speed_m_s is not None and not self.peak_g:
            return f"{self.speed_m_s:.2f} m/s"
        return f"{self.peak_g:.2f} g"


@dataclass(frozen=True)
class CastleResult:
    """The fate of one of the separate castles on a table."""

    verdict: Verdict
    first_fall: Fall | None
    collapse: Fall | None
    cards: int
    levels: int
    levels_standing: int
    number: int  # From 0, in building order. It keeps this when others leave the table.
    slid_at_g: float | None = None  # The peak acceleration at which it began to slide, if it did.
    name: str | None = None  # If the scenario gives it one.

    @property
    def title(self) -> str:
        """Its name, or else its number."""
        return self.name or f"Castle {self.number}"


@dataclass(frozen=True)
class Result(ShownAsReport):
    """The outcome of `stand` or `shake`. The verdict is the worst of `castles`."""

    event: str
    engine: str
    seed: int
    verdict: Verdict
    cards: int
    levels: int
    levels_standing: int
    first_fall: Fall | None
    collapse: Fall | None
    castles: tuple[CastleResult, ...]
    peak_g: float
    max_drift_mm: float
    simulated_s: float
    wall_s: float
    motion: str
    notes: tuple[str, ...]
    _: KW_ONLY
    direction_deg: float | None = None  # None if the event has none.
    slid_at_g: float | None = None  # The lowest of `castles`.
    unconverged_steps: int = 0  # In building and in the event.
    tilt_deg: float | None = None  # In a tilt, the slope that it ended at.
    bending: bool = False  # Whether the cards could bend.
    creased: tuple[int, ...] = ()  # Those that failed by being crushed.
    air: bool = False  # Whether the cards felt the air.
    replay: "Replay | None" = field(default=None, repr=False, compare=False)

    @property
    def scenario(self) -> Scenario | None:
        """That of a recorded run."""
        return None if self.replay is None else self.replay.scenario

    def history(self) -> "History":
        """Time histories as named columns, ready for `pandas.DataFrame`. The run must have been recorded."""
        if self.replay is None:
            raise InputError("This result has no history: run the event with record=True.")
        return self.replay.history()

    def to_dict(self) -> dict[str, Any]:
        """Plain data, as `--json` prints it."""
        kept = {item.name: getattr(self, item.name) for item in fields(self) if item.name != "replay"}
        return {"format": FORMAT, **_plain(kept)}


@dataclass(frozen=True)
class CarryResult(Result):
    """The outcome of `carry`."""

    phase: str | None  # In which the castle collapsed, or else first lost a card.


@dataclass(frozen=True)
class PullResult(Result):
    """The outcome of `pull`."""

    card: int
    freed: bool
    peak_force_n: float
    toppled: tuple[int, ...]  # The numbers of the castles that collapsed.


@dataclass(frozen=True)
class BlowResult(Result):
    """The outcome of `blow`."""

    wind: str  # rising, steady, gusts or puff.
    peak_speed_m_s: float  # For a puff, at the mouth.


@dataclass(frozen=True)
class LoadResult(Result):
    """The outcome of `load`."""

    at_mm: tuple[float, float]  # Where the weight bore.
    peak_load_grams: float
    buckled_at_grams: float | None  # When a wall first bowed by a thirtieth of its length, if one did.
    creased_at_grams: float | None  # When a card was crushed, if one was. The weight grew no more.


def cards_in_words(bending: bool) -> str:
    return "cards that bend" if bending else "rigid cards"


def in_grams(grams: float) -> str:
    """A weight in words. The unit is spelt out, since "g" is an acceleration here."""
    return f"{grams:,.{int(grams < 20)}f} grams"


def _plain(value: Any) -> Any:
    match value:
        case Fall() | CastleResult():
            return _plain(asdict(value))
        case dict():
            return {key: _plain(item) for key, item in value.items()}
        case tuple():
            return [_plain(item) for item in value]
        case StrEnum():
            return value.value
        case _:
            return value
