"""Recorded accelerations, and the motion that plays them on the table."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.cards.poses import Poses, turned
from castle_sim.errors import InputError
from castle_sim.motion.base import Motion, level_track, towards
from castle_sim.motion.series import displacement, sample
from castle_sim.units import G

AXES = ("x", "y", "z")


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

    def vectors(self) -> Floats:
        """(samples, 3), with zeros for an absent component."""
        return np.column_stack([self.components.get(axis, np.zeros(self.samples)) for axis in AXES])

    def scaled(self, factor: float) -> "Record":
        return replace(self, components={axis: values * factor for axis, values in self.components.items()})


class Recorded(Motion):
    """A record played with its x along `direction`, scaled to a horizontal `peak`, for at most `seconds`."""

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
        self._table = self.scale * record.vectors() @ turned(direction).T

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
        return tuple(notes)

    def describe(self) -> str:
        how = "peaking at" if self.peak is None else "scaled to"
        size = f"{how} {self.scale * self._unscaled_peak / G:.3g} g"
        return f"{self.duration:.4g} s of {self._title}, {size}, {towards(self.direction)}"

    def acceleration(self, times: Floats) -> Floats:
        times = np.asarray(times, float)
        under_way = (times >= 0) & (times <= self.duration)
        return sample(self._table, self.record.dt, times) * under_way[..., None]

    def track(self, times: Floats) -> Poses:
        return level_track(sample(self._travel, self.record.dt, np.minimum(times, self.duration)))

    @cached_property
    def _travel(self) -> Floats:
        return displacement(self._table, self.record.dt)

    @property
    def _title(self) -> str:
        return ", ".join(self.record.names) or "a record"
