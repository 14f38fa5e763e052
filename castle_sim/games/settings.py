"""The sections of a variant file."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from castle_sim.cards.stock import Kind
from castle_sim.limits import MAX_CARDS, MAX_SECONDS
from castle_sim.scenario.parts import Angle
from castle_sim.scenario.values import AS_NAME, AS_NUMBER, Flag, KeyProblem, Section

MOST_PLAYERS = 8
MOST_TURNS = 100_000
VALUE_NAMES = {1: "ones", 2: "twos", 3: "threes", 4: "fours"}

Count = Annotated[int, Field(ge=0, le=MAX_CARDS), AS_NUMBER]
PlayerCount = Annotated[int, Field(ge=1, le=MOST_PLAYERS), AS_NUMBER]
Seconds = Annotated[float, Field(ge=0.1, le=MAX_SECONDS), AS_NUMBER]
Slip = Annotated[float, Field(ge=0, le=20), AS_NUMBER]
HeapSide = Annotated[float, Field(ge=100, le=2_000), AS_NUMBER]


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
            raise KeyProblem(
                "teams", f"{self.fewest} to {self.most} players make no {self.teams} even teams."
            )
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
