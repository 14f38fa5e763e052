"""Recorded accelerations, and the motion that plays them on the table."""

import copy
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.cards.poses import Poses, turned
from castle_sim.errors import InputError
from castle_sim.motion.base import Aimed, Motion, level_track, towards
from castle_sim.motion.series import FOLLOWED, NOT_FOLLOWED, displacement, low_passed, sample
from castle_sim.units import DEG, G

AXES = ("x", "y", "z")
STRAIGHT = 0.25  # The most that a record along one axis moves across it, by root mean square.
NEGLIGIBLE = 0.005  # Of a record's peak. If a filter would take less from it, it is played as it is.


@dataclass(frozen=True, eq=False)
class Record:
    """Accelerations in m/s², `dt` seconds apart, without gravity. x and y are horizontal, and z is up."""

    dt: float
    components: Mapping[str, Floats]  # Those present, keyed by axis; equally long, two samples or more.
    notes: tuple[str, ...] = ()  # What was detected, assumed or removed.
    names: tuple[str, ...] = ()  # The files that it came from.

    @property
    def samples(self) -> int:
        return len(next(iter(self.components.values())))

    @property
    def duration(self) -> float:
        """Seconds from the first sample to the last."""
        return (self.samples - 1) * self.dt

    @property
    def times(self) -> Floats:
        return np.arange(self.samples, dtype=float) * self.dt

    @property
    def peaks(self) -> dict[str, float]:
        """The largest magnitude of each component."""
        return {axis: float(np.abs(values).max()) for axis, values in self.components.items()}

    @property
    def horizontal_peak(self) -> float:
        """The larger peak of x and y; 0 for a record with neither."""
        return max((peak for axis, peak in self.peaks.items() if axis != "z"), default=0.0)

    @property
    def main_axis(self) -> float | None:
        """The angle from x, to a whole degree, of the line that its horizontal motion keeps near; or None."""
        horizontal = self.vectors()[:, :2]
        (across, along), axes = np.linalg.eigh(horizontal.T @ horizontal)
        if not along or across > STRAIGHT**2 * along:
            return None
        return round(math.remainder(math.atan2(axes[1, 1], axes[0, 1]), math.pi) / DEG) * DEG

    def vectors(self) -> Floats:
        """(samples, 3), with zeros for an absent component."""
        return np.column_stack([self.components.get(axis, np.zeros(self.samples)) for axis in AXES])

    def scaled(self, factor: float) -> "Record":
        return replace(self, components={axis: values * factor for axis, values in self.components.items()})


class Recorded(Aimed, Motion):
    """A record played with its x along `direction`, scaled to a horizontal `peak`, for at most `seconds`."""

    is_fixed = True

    def __init__(
        self, record: Record, direction: float, peak: float | None = None, seconds: float | None = None
    ) -> None:
        self.record = record
        self.direction = direction
        self.peak = peak
        self.seconds = seconds
        self._unscaled_peak = record.horizontal_peak or record.peaks.get("z", 0.0)
        if peak and not self._unscaled_peak:
            raise InputError(f"{self._title}: this record is all zeros, so it cannot be scaled to a peak.")
        self.scale = peak / self._unscaled_peak if peak is not None and self._unscaled_peak else 1.0
        self._table = self.scale * record.vectors()
        self._filtering: tuple[str, ...] = ()

    @property
    def duration(self) -> float:
        return self.record.duration if self.seconds is None else min(self.seconds, self.record.duration)

    @property
    def notes(self) -> tuple[str, ...]:
        notes = list(self.record.notes)
        if self.peak is not None and not self.record.horizontal_peak:
            notes.append("The record has no horizontal motion, so its vertical was scaled to the peak.")
        if self.duration < self.record.duration - self.record.dt / 2:
            notes.append(f"The record is cut short: {self.duration:g} s of its {self.record.duration:.4g} s.")
        return (*notes, *self._filtering)

    def describe(self) -> str:
        return f"{self.duration:.4g} s of {self._title}, {self._size}, {towards(self.direction)}"

    def at_step(self, step_s: float) -> "Recorded":
        keep_hz = FOLLOWED / step_s
        if 0.5 / self.record.dt <= keep_hz * (1 + 1e-9):
            return self
        table = low_passed(self._table, self.record.dt, keep_hz, NOT_FOLLOWED / step_s)
        removed = np.linalg.norm((self._table - table)[self._played], axis=1).max()
        if removed <= NEGLIGIBLE * np.linalg.norm(self._table[self._played], axis=1).max():
            return self
        followed = copy.copy(self)
        followed._table = table
        followed._filtering = (
            f"The record was filtered above {keep_hz:.3g} Hz, which a step of {step_s * 1000:g} ms "
            f"cannot follow. That removed up to {removed / G:.2g} g.",
        )
        return followed

    def acceleration(self, times: Floats) -> Floats:
        times = np.asarray(times, float)
        under_way = (times >= 0) & (times <= self.duration)
        return sample(self._table, self.record.dt, times) * under_way[..., None] @ turned(self.direction).T

    def track(self, times: Floats) -> Poses:
        return level_track(sample(self._travel, self.record.dt, np.minimum(times, self.duration)))

    @cached_property
    def _travel(self) -> Floats:
        return displacement(self._table, self.record.dt) @ turned(self.direction).T

    @property
    def _played(self) -> slice:
        return slice(math.ceil(self.duration / self.record.dt - 1e-9) + 1)

    @property
    def _size(self) -> str:
        """Records are scaled by their larger axis, but a castle feels both horizontal axes together."""
        played = self._table[self._played]
        felt = np.linalg.norm(played[:, :2] if self.record.horizontal_peak else played[:, 2:], axis=1).max()
        reached, nominal = (f"{peak / G:.3g} g" for peak in (felt, self.scale * self._unscaled_peak))
        is_combined = felt > self.scale * self._unscaled_peak and {"x", "y"} <= self.record.components.keys()
        if reached == nominal:
            return f"{'peaking at' if self.peak is None else 'scaled to'} {nominal}"
        if self.peak is not None:
            return f"scaled to {nominal}{' along one axis' * bool(is_combined)}, peaking at {reached}"
        return f"peaking at {reached}" + (f" ({nominal} along one axis)" if is_combined else "")

    @property
    def _title(self) -> str:
        return ", ".join(self.record.names) or "a record"
