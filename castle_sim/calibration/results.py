"""What a calibration found, and the stock file that holds it."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from castle_sim.files import writing

FORMAT = 1
_HEADING = (
    "# Measured cards, from `castle-sim calibrate`. In a scenario, write `stock:` and this file's name."
)


@dataclass(frozen=True)
class Estimate:
    """What one test gave, with its 95% interval."""

    quantity: str
    value: float
    interval: tuple[float, float]
    unit: str
    test: str | None  # Its key in the measurements; None for a guess.
    key: str | None  # The key of the stock that it went to; None if it served only as a check.


@dataclass(frozen=True)
class Calibration:
    """Field names are the JSON keys."""

    stock: dict[str, Any]  # Those keys of a scenario's `stock` that were measured.
    intervals: dict[str, Any]  # [low, high] for each; for the stiffness, one along and one across.
    estimates: tuple[Estimate, ...]
    disagreements: tuple[str, ...]
    notes: tuple[str, ...]

    def section(self) -> dict[str, Any]:
        """A scenario's `stock` section, with the intervals."""
        return json.loads(json.dumps({**self.stock, "intervals": self.intervals}))

    def to_dict(self) -> dict[str, Any]:
        """Plain data, as `--json` prints it."""
        return json.loads(json.dumps({"format": FORMAT, **asdict(self)}))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a stock file, whole or not at all."""
        lines = [
            _HEADING,
            *(f"# {remark}" for remark in (*self.disagreements, *self.notes)),
            *(f"{key}: {json.dumps(value)}" for key, value in self.stock.items()),
            "intervals:  # 95%",
            *(f"  {key}: {json.dumps(ends)}" for key, ends in self.intervals.items()),
        ]
        with writing(Path(path)) as scratch:
            scratch.write_text("\n".join(lines) + "\n", "utf-8")
