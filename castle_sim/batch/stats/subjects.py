"""What is fitted and compared: a design, or a series of designs that differ only in intensity."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from castle_sim.batch.storage.batch_folder import Design, Ramp, design_name
from castle_sim.batch.storage.tally import Tally

INTENSITY_KEYS = ("shake.peak_g", "shake.shindo", "blow.speed_m_s")
RECORD_KEY = "shake.record"
FILE = ""  # The factor that tells files apart; no key has this name.


@dataclass(frozen=True, eq=False)
class Subject:
    name: str
    factors: dict[str, Any]  # The file and the varied values that its designs share.
    designs: Sequence[Design]
    tallies: Sequence[Tally]
    axis: str | None  # The key that runs through a series.

    @property
    def ramp(self) -> Ramp | None:
        return self.designs[0].ramp

    @property
    def intensities(self) -> list[float]:
        """Of each design of a series."""
        section, key = str(self.axis).split(".")
        return [design.scenario[section][key] for design in self.designs]

    @property
    def axis_name(self) -> str:
        """What its curves are drawn against."""
        return "shindo" if self.axis == "shake.shindo" else self.tallies[0].measure.key

    @property
    def draws_stock(self) -> bool:
        return any(tally.drawn for tally in self.tallies)


def subjects_of(designs: Sequence[Design], tallies: Sequence[Tally]) -> list[Subject]:
    """Every design, in exactly one subject."""
    return _grouped(designs, tallies, ())


def suites_of(designs: Sequence[Design], tallies: Sequence[Tally]) -> list[Subject]:
    """Where records are varied as well as their peak: the series of all the records together."""
    records = {json.dumps(design.varied.get(RECORD_KEY)) for design in designs}
    if len(records) < 2 or "null" in records:
        return []
    return [subject for subject in _grouped(designs, tallies, (RECORD_KEY,)) if subject.axis]


def _grouped(designs: Sequence[Design], tallies: Sequence[Tally], pooled: Collection[str]) -> list[Subject]:
    has_files = len({design.file for design in designs}) > 1
    groups: dict[str, tuple[dict[str, Any], list[int]]] = {}
    for index, design in enumerate(designs):
        left_out = (axis, *pooled) if (axis := _axis(design)) else ()
        factors = {FILE: design.file} | {k: v for k, v in design.varied.items() if k not in left_out}
        groups.setdefault(json.dumps(factors), (factors, []))[1].append(index)
    found = []
    for factors, members in groups.values():
        own = [designs[index] for index in members]
        axis = _axis(own[0]) if len({json.dumps(d.varied.get(str(_axis(d)))) for d in own}) > 1 else None
        labels = [label for key, label in own[0].labels.items() if key in factors or not axis]
        name = design_name(own[0].file, labels, has_files) + (", all records" if pooled else "")
        found.append(Subject(name, factors, own, [tallies[index] for index in members], axis))
    return found


def _axis(design: Design) -> str | None:
    """A ramp's peak is only where it gives up, and no measure of its strength."""
    keys = [key for key in INTENSITY_KEYS if design.varied.get(key) is not None]
    return keys[0] if keys and design.ramp is None else None
