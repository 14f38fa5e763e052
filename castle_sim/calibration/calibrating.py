"""From measurements to a stock, and the stock file that holds it."""

import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.calibration.measurements import MeasurementSource, read_measurements
from castle_sim.calibration.plausibility import FRICTION_TESTS, assumptions, disagreements, implausible
from castle_sim.calibration.quantities import Quantities, guessed_crosswise, interval
from castle_sim.files import writing
from castle_sim.scenario.document import Origin
from castle_sim.scenario.uncertainty import RANGES

FORMAT = 1
_HEADING = (
    "# Measured cards, from `castle-sim calibrate`. In a scenario, write `stock:` and this file's name."
)

_UNITS = {"grammage_gsm": "g/m²", "thickness_mm": "mm", "stiffness_mnm": "mN·m", "crease_length_mm": "mm"}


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


class _Finding(NamedTuple):
    quantity: str
    samples: Floats | None
    test: str | None
    key: str
    is_used: bool = True


def calibrate(source: MeasurementSource, overrides: Mapping[str, object] | None = None) -> Calibration:
    """A stock with 95% intervals, from a file or a dict of measurements. `overrides` change them by key.

    Raises InputError for a measurement that no cards could give.
    """
    given, origin = read_measurements(source, overrides or {})
    found = Quantities(given)
    estimates = tuple(
        _estimate(finding, finding.samples, origin)
        for finding in _findings(found)
        if finding.samples is not None
    )
    for key, problem in implausible(found):
        raise origin.error(tuple(key.split(".")), problem)
    return Calibration(
        stock=_by_key([(each.key, each.value) for each in estimates]),
        intervals=_by_key([(each.key, list(each.interval)) for each in estimates]),
        estimates=estimates,
        disagreements=tuple(disagreements(found)),
        notes=tuple(assumptions(found)),
    )


def _findings(found: Quantities) -> Iterator[_Finding]:
    yield _Finding("Grammage", found.grammage, "deck.grams", "grammage_gsm")
    yield _Finding("Thickness", found.thickness, "deck.height_mm", "thickness_mm")
    for (key, (tent, slide)), under in zip(FRICTION_TESTS.items(), ("a card", "the table"), strict=True):
        edge = found.tent_friction(tent)
        yield _Finding(f"Friction of an edge on {under}", edge, tent, key)
        yield _Finding(
            f"Friction of a face on {under}", found.sliding_friction(slide), slide, key, edge is None
        )
    along, across = found.stiffnesses
    tests = [None if along is None else "droop_along", None if across is None else "droop_across"]
    if along is not None and across is None:
        across = along * guessed_crosswise()
    elif along is None and across is not None:
        along = across / guessed_crosswise()
    yield _Finding("Stiffness along", along, tests[0], "stiffness_mnm")
    yield _Finding("Stiffness across", across, tests[1], "stiffness_mnm")
    yield _Finding("Crease length", found.crease_length, "crease", "crease_length_mm")


def _estimate(finding: _Finding, samples: Floats, origin: Origin) -> Estimate:
    (least, most), unit = RANGES[finding.key], _UNITS.get(finding.key, "")
    if finding.test and not least <= _rounded(samples[0]) <= most:
        implied = f"{finding.key} = {samples[0]:.3g}"
        raise origin.error(
            tuple(finding.test.split(".")),
            f"this gives {implied}, and a stock allows {least:g} to {most:,.0f}. Check the units, the size "
            "and the number of cards.",
        )
    value, low, high = map(_rounded, np.clip([samples[0], *interval(samples)], least, most))
    key = finding.key if finding.is_used else None
    return Estimate(finding.quantity, value, (low, high), unit, finding.test, key)


def _rounded(value: float) -> float:
    return float(f"{value:.3g}")


def _by_key(pairs: list[tuple[str | None, Any]]) -> dict[str, Any]:
    """The stiffness is a list of two."""
    grouped = {key: [value for other, value in pairs if other == key] for key, _ in pairs if key}
    return {key: values if values[1:] else values[0] for key, values in grouped.items()}
