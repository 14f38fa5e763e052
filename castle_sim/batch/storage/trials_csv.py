"""trials.csv: the rows in order of design and trial, flattened for a spreadsheet."""

import csv
import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from castle_sim.batch.storage.layout import CSV, ROWS
from castle_sim.batch.storage.manifest import Manifest
from castle_sim.batch.storage.rows import Row
from castle_sim.batch.storage.tally import Tally
from castle_sim.files import writing

_FALL = ("time_s", "peak_g", "level", "hinge_level", "card", "card_name")
_COLUMNS = (
    *("trial", "seed", "event", "engine", "verdict", "cards", "levels", "levels_standing"),
    *(f"{fall}_{key}" for fall in ("first_fall", "collapse") for key in _FALL),
    *("peak_g", "max_drift_mm", "simulated_s", "wall_s"),
)
_EVENT_COLUMNS = {"carry": ("phase",), "pull": ("card", "direction_deg", "freed", "peak_force_n", "toppled")}
_FORMULA_MARKS = ("=", "+", "-", "@")


def write_csv(folder: Path, manifest: Manifest, tallies: Sequence[Tally]) -> None:
    # A varied `engine` is a column already.
    varied = [key for key in manifest.designs[0].varied if key not in _COLUMNS]
    columns = ["design", *varied, *_COLUMNS, *_EVENT_COLUMNS.get(manifest.event, ()), "error", "notes"]
    with writing(folder / CSV) as scratch, scratch.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(map(_cell, columns))
        for row in _in_order(folder / ROWS, tallies):
            flat = _flattened(row)
            writer.writerow(_cell(flat.get(column)) for column in columns)


def _in_order(path: Path, tallies: Sequence[Tally]) -> Iterator[Row]:
    with path.open("rb") as stream:
        for offset in (offset for tally in tallies for offset in tally.offsets):
            stream.seek(offset)
            yield json.loads(stream.readline())


def _flattened(row: Row) -> Row:
    falls = {
        f"{fall}_{key}": value
        for fall in ("first_fall", "collapse")
        for key, value in (row[fall] or {}).items()
    }
    return {**row["varied"], **row, **falls, "notes": " ".join(row["notes"])}


def _cell(value: object) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    if not isinstance(value, str):
        return "" if value is None else json.dumps(value, ensure_ascii=False)
    text = "".join(letter if letter.isprintable() else " " for letter in value)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_MARKS) else text
