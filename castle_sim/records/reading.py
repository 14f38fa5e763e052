"""What a format's reader finds in one file, and what the user adds to it."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from castle_sim.arrays import Floats, Ints
from castle_sim.errors import InputError

MAX_SAMPLES = 2_000_000  # Of each component: an hour at over 500 Hz.
MIN_DT, MAX_DT = 1e-6, 10.0

File = tuple[str, bytes]  # Its name and its content.


class Pick(NamedTuple):
    """A column or channel that the user chose."""

    name: str  # Or its number, from 1.
    role: str | None = None  # "time", "x", "y", "z" or "sheet", if the user said.


class Peak(NamedTuple):
    """A peak as a header states it, in m/s²."""

    size: float
    rounding: float


@dataclass(frozen=True)
class ReadOptions:
    """The user's choices, checked."""

    unit: str | None = None
    dt: float | None = None
    start: float | None = None
    end: float | None = None
    time_scale: float = 1.0
    columns: tuple[Pick, ...] = ()

    def __post_init__(self) -> None:
        if self.dt is not None and not MIN_DT <= self.dt <= MAX_DT:
            raise InputError(f"The time step (dt) must be from {MIN_DT:g} to {MAX_DT:g} s, not {self.dt:g}.")
        if not 0 < self.time_scale < math.inf:
            raise InputError(f"The time scale must be a number above 0, not {self.time_scale:g}.")
        if self.start is not None and not 0 <= self.start < math.inf:
            raise InputError(f"The start must be 0 s or later, not {self.start:g}.")
        if self.end is not None and not (self.start or 0) < self.end < math.inf:
            raise InputError(
                f"The end must be later than the start, {self.start or 0:g} s, not {self.end:g}."
            )


@dataclass(frozen=True)
class Channel:
    """One component, as the file labels it."""

    label: str
    vertical: bool | None = None  # None where the file does not say.
    unit: str | None = None  # A key of UNITS, where the file states one.
    peak: Peak | None = None
    downward: bool = False
    axis: str | None = None  # The one that the user gave it.


@dataclass(eq=False)
class Reading:
    """One file's numbers, in its own units, at either a steady `dt` or the given `times`."""

    name: str
    format: str
    channels: list[Channel]
    values: Floats  # (samples, channels)
    dt: float | None = None
    times: Floats | None = None  # Seconds.
    lines: Ints | None = None  # The line of each of `times`.
    usual_unit: str | None = None  # The format's custom, for a file that states none.
    free_axes: bool = False  # Three axes of a device that may lie at any angle.
    up: Floats | None = None  # Gravity along those axes at each sample, where the file records it separately.
    notes: list[str] = field(default_factory=list)
    raw: str | None = None  # "counts" or "volts", for an instrument's own numbers, which no plain unit fits.
    refusal: str = ""  # Why it cannot be played, said only if it is among those chosen.
    is_table: bool = False  # Its columns were chosen as it was read.
    began: float | None = None  # Seconds since 1970, for a trace that must be lined up with others.
    restarts: list[int] = field(default_factory=list)  # The samples before which a logger repeats its header.

    def error(self, message: str, sample: int | None = None) -> InputError:
        line = "" if sample is None or self.lines is None else f", line {self.lines[sample]}"
        return InputError(f"{self.name}{line}: {message}")
