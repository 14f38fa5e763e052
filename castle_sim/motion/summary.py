"""What a record holds, in the units that users see."""

from dataclasses import asdict, dataclass
from typing import Any

from castle_sim.motion.intensity import shindo, shindo_class
from castle_sim.motion.measures import main_frequency, strong_motion
from castle_sim.motion.record import Record
from castle_sim.units import G


@dataclass(frozen=True)
class MotionSummary:
    """A figure is None where the record is too short or too still to have it."""

    files: list[str]
    samples: int
    dt_s: float
    duration_s: float
    peak_g: dict[str, float]
    shindo: float | None
    shindo_class: str | None
    main_frequency_hz: float | None
    strong_motion_s: float | None
    strong_motion_start_s: float | None
    notes: list[str]

    @classmethod
    def of(cls, record: Record) -> "MotionSummary":
        intensity, frequency, strong = shindo(record), main_frequency(record), strong_motion(record)
        return cls(
            files=list(record.names),
            samples=record.samples,
            dt_s=_rounded(record.dt),
            duration_s=_rounded(record.duration),
            peak_g={axis: _rounded(peak / G) for axis, peak in record.peaks.items()},
            shindo=intensity,
            shindo_class=None if intensity is None else shindo_class(intensity),
            main_frequency_hz=None if frequency is None else _rounded(frequency, 3),
            strong_motion_s=None if strong is None else _rounded(strong[1] - strong[0]),
            strong_motion_start_s=None if strong is None else _rounded(strong[0]),
            notes=list(record.notes),
        )

    def to_dict(self) -> dict[str, Any]:
        return {"format": 1, **asdict(self)}


def _rounded(value: float, digits: int = 7) -> float:
    return float(f"{value:.{digits}g}")
