"""The `shake`, `carry`, `pull` and `load` sections: what is done to a castle once it is built."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from numpy.random import Generator
from pydantic import Field, model_validator

from castle_sim.limits import MAX_CARDS, MAX_SECONDS
from castle_sim.motion.base import UNAIMED, Motion
from castle_sim.motion.record import Recorded
from castle_sim.motion.signals import Bump, Rising, Sine, Tilt
from castle_sim.scenario.parts import Angle, Coordinate, Direction
from castle_sim.scenario.records import RECORD_KEYS, RecordKeys
from castle_sim.scenario.validation import shown
from castle_sim.scenario.values import AS_NAME, Choices, KeyProblem, Section, as_name
from castle_sim.units import DEG, MM, G

# Every motion also takes direction_deg, peak_g and duration_s.
MOTION_KEYS = Choices(
    rising=("frequency_hz", "rate_g_per_s", "amplitude_mm"),
    sine=("frequency_hz", "amplitude_mm"),
    bump=(),
    quake=("shindo",),
    tilt=("rate_g_per_s",),
    record=RECORD_KEYS,
)
# By a key, where no motion is named.
IMPLIED_MOTIONS = {"record": "record", "shindo": "quake", "amplitude_mm": "sine"}
SIZE_KEYS = ("peak_g", "shindo", "amplitude_mm")  # Three ways to say how hard a shake is.
WALK_KEYS = ("distance_m", "turn_deg")

MOST_PEAK_G = 20.0
TWO_AXES_DEG = 90.0  # The default direction of a motion that shakes every way.
RAMP_RATES_G_PER_S = {"rising": 0.1, "tilt": 0.02}
RAMP_PEAK_G = 2.0
SINE_PEAK_G = 0.3
SINE_SECONDS = 10.0
BUMP_PEAK_G = 0.5
BUMP_SECONDS, LONGEST_BUMP = 0.1, 1.0


class ShakeSection(RecordKeys):
    """Namatsu: how the table moves."""

    motion: Annotated[Literal["rising", "sine", "quake", "tilt", "bump", "record"], AS_NAME] = Field(
        "rising", description="The kind of motion. If absent, record, shindo or amplitude_mm implies it."
    )
    frequency_hz: float = Field(2.0, ge=0.01, le=100, description="Of rising and sine.")
    direction_deg: Direction | None = Field(
        "weakest",
        description="Where the motion's first horizontal axis points. With two such axes the default is 90.",
    )
    peak_g: float | None = Field(
        None,
        ge=0,
        le=MOST_PEAK_G,
        description="The top acceleration: 2 for rising and tilt, 0.3 for sine and quake, 0.5 for bump.",
    )
    amplitude_mm: float | None = Field(
        None, ge=0, le=10_000, description="For a sine, in place of peak_g: how far the table goes each way."
    )
    rate_g_per_s: float | None = Field(
        None, gt=0, le=1_000, description="How fast the acceleration grows: 0.1 for rising, 0.02 for tilt."
    )
    shindo: float | None = Field(
        None, ge=0, le=7.5, description="The measured JMA intensity of a quake, in place of peak_g."
    )
    duration_s: float | None = Field(
        None,
        gt=0,
        le=MAX_SECONDS,
        description="By default the whole record, 10 for sine, 0.1 for bump, and otherwise no limit.",
    )

    @model_validator(mode="before")
    @classmethod
    def _implied_motion(cls, data: Any) -> Any:
        if isinstance(data, dict) and "motion" not in data:
            for key, motion in IMPLIED_MOTIONS.items():
                if data.get(key) is not None:
                    return {**data, "motion": motion}
        return data

    @model_validator(mode="after")
    def _check(self) -> Self:
        self.refuse_unused(
            f"with motion {self.motion}",
            lambda key: f"Remove this key, or use motion {MOTION_KEYS.taking(key)}.",
        )
        if self.motion == "record" and self.record is None:
            raise KeyProblem("motion", "'record' needs a file: give shake.record, or --record.")
        if (sizes := [key for key in SIZE_KEYS if getattr(self, key) is not None])[1:]:
            problem = f"a {IMPLIED_MOTIONS[sizes[1]]} is scaled by {sizes[1]} or by {sizes[0]}"
            raise KeyProblem(sizes[1], f"{problem}; give only one of them.")
        if self.amplitude_mm and (peak := self._peak_g(0.0)) > MOST_PEAK_G:
            problem = f"{self.amplitude_mm:g} at {self.frequency_hz:g} Hz is {peak:,.3g} g"
            most = self.amplitude_mm * MOST_PEAK_G / peak
            raise KeyProblem("amplitude_mm", f"{problem}. Allowed: up to {most:.3g}, or {MOST_PEAK_G:g} g.")
        if self.motion in ("quake", "record") and "direction_deg" not in self.model_fields_set:
            vars(self)["direction_deg"] = None  # It depends on the record, which is not read yet.
        if self.motion == "bump" and (self.duration_s or 0) > LONGEST_BUMP:
            problem = f"{self.duration_s:g} is too long for one knock"
            raise KeyProblem("duration_s", f"{problem}. Allowed: up to {LONGEST_BUMP:g}.")
        if self.motion in RAMP_RATES_G_PER_S and self.duration_s is None:
            rate, peak = self._ramp()
            if peak / rate > MAX_SECONDS:
                problem = (
                    f"at {rate:g} g/s, {peak:g} g is beyond the limit of {MAX_SECONDS:,g} simulated seconds"
                )
                raise KeyProblem("rate_g_per_s", f"{problem}: raise it, lower peak_g, or give duration_s.")
        return self

    def unused_keys(self) -> list[str]:
        return MOTION_KEYS.unused_by(self.motion)

    def _peak_g(self, default: float) -> float:
        if self.amplitude_mm is not None:
            return self.amplitude_mm * MM * (math.tau * self.frequency_hz) ** 2 / G
        return default if self.peak_g is None else self.peak_g

    def _ramp(self) -> tuple[float, float]:
        return self.rate_g_per_s or RAMP_RATES_G_PER_S[self.motion], self._peak_g(RAMP_PEAK_G)

    def given_direction_deg(self, carried: Mapping[str, bytes]) -> float | None:
        """None for the weakest."""
        if self.direction_deg is None:
            is_straight = self.record and self.read_record(carried).main_axis is not None
            return None if is_straight else TWO_AXES_DEG
        return None if isinstance(self.direction_deg, str) else self.direction_deg

    def to_motion(
        self, rng: Generator, carried: Mapping[str, bytes], direction: float | None = None
    ) -> Motion:
        """The table's motion. A record's files come from `carried`, or else from disk."""
        if direction is None:
            degrees = self.given_direction_deg(carried)
            direction = UNAIMED if degrees is None else degrees * DEG
        peak, seconds = None if self.peak_g is None else self.peak_g * G, self.duration_s
        if self.motion == "record":
            return Recorded(self.read_record(carried), direction, peak, seconds)
        if self.motion == "quake":
            from castle_sim.motion.quake import synthetic_quake

            return Recorded(synthetic_quake(rng, peak=peak, shindo=self.shindo, seconds=seconds), direction)
        if self.motion == "sine":
            return Sine(self._peak_g(SINE_PEAK_G) * G, self.frequency_hz, direction, seconds or SINE_SECONDS)
        if self.motion == "bump":
            return Bump(self._peak_g(BUMP_PEAK_G) * G, direction, seconds or BUMP_SECONDS)
        rate, peak = (G * value for value in self._ramp())
        if self.motion == "tilt":
            return Tilt(rate, peak, direction, seconds)
        return Rising(rate, self.frequency_hz, peak, direction, seconds)


class CarrySection(RecordKeys):
    """Hakkobu: how the castle is carried. A made-up walk, or a recorded one."""

    style: Annotated[Literal["careful", "normal", "hurried"], AS_NAME] = Field(
        "careful", description="How roughly it is carried; with a record, only lifted and set down."
    )
    distance_m: float = Field(1.0, ge=0, le=1_000, description="How far to walk.")
    turn_deg: Angle = Field(90.0, description="How far the carrier turns on the way, anticlockwise.")

    @model_validator(mode="before")
    @classmethod
    def _a_file_is_no_style(cls, data: Any) -> Any:
        style = data.get("style") if isinstance(data, dict) else None
        if isinstance(style, str) and (as_name(style) == "record" or "." in style.strip(". ")):
            advice = "Allowed: careful, normal, hurried. A recorded walk goes under carry.record."
            raise KeyProblem("style", f"{shown(style)} is not allowed. {advice}")
        return data

    @model_validator(mode="after")
    def _check(self) -> Self:
        self.refuse_unused("with a record" if self.record else "without a record")
        return self

    def unused_keys(self) -> list[str]:
        return list(WALK_KEYS if self.record else RECORD_KEYS)

    def to_motion(self, rng: Generator, carried: Mapping[str, bytes]) -> Motion:
        """The carrier's motion. A record's files come from `carried`, or else from disk."""
        from castle_sim.motion.carry import recorded_carry, walked_carry

        if self.record:
            return recorded_carry(self.read_record(carried), rng, style=self.style)
        return walked_carry(self.style, self.distance_m, rng, turn=self.turn_deg * DEG)


class PullSection(Section):
    """Kitzune: one card is gripped by its edge and slid out."""

    card: int | None = Field(
        None,
        ge=0,
        le=MAX_CARDS - 1,
        description="Its place in building order, from 0. If absent, one is chosen.",
    )
    direction_deg: Angle | None = Field(None, description="Which way to pull. If absent, outward.")
    speed_mm_s: float = Field(100.0, ge=1, le=10_000, description="How fast the hand moves.")
    max_force_n: float = Field(0.5, gt=0, le=100, description="The hardest that the hand pulls.")


class LoadSection(Section):
    """A weight on top, which grows until the castle falls."""

    at_mm: tuple[Coordinate, Coordinate] | None = Field(
        None, description="The x and y of its middle. If absent, the middle of the castle's top."
    )
    width_mm: float = Field(
        20.0, ge=1, le=1_000, description="Of its square foot. The default is about that of a coin."
    )
    max_grams: float = Field(2_000.0, ge=0.1, le=10_000, description="It grows no heavier than this.")
    doubling_s: float = Field(
        0.5,
        ge=0.2,
        le=30,
        description="How soon it doubles while the cards keep still. It waits while they move.",
    )
