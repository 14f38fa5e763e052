"""Results as flat columns, for data frames and for trials.csv, which has the rows by design and trial."""

import csv
import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from castle_sim.batch.storage.batch_folder import CSV, ROWS, Manifest
from castle_sim.batch.storage.rows import Row, drawn_values, parse_row
from castle_sim.batch.storage.tally import Tally
from castle_sim.files import writing

_FALLS = ("first_fall", "collapse")
_FALL_KEYS = ("time_s", "peak_g", "level", "hinge_level", "card", "card_name")
_COLUMNS = (
    *("seed", "event", "engine", "verdict", "cards", "levels", "levels_standing"),
    *(f"{fall}_{key}" for fall in _FALLS for key in _FALL_KEYS),
    *("peak_g", "max_drift_mm", "simulated_s", "wall_s"),
)
_EVENT_COLUMNS = {
    "carry": ("phase",),
    "pull": ("card", "direction_deg", "freed", "peak_force_n", "toppled"),
    "blow": ("first_fall_speed_m_s", "collapse_speed_m_s", "peak_speed_m_s", "wind"),
    "load": (
        *("first_fall_load_grams", "collapse_load_grams", "peak_load_grams"),
        *("buckled_at_grams", "creased_at_grams"),
    ),
}
# These come last in trials.csv, so that a spreadsheet finds the released columns in their places.
LATER_COLUMNS = (
    *("collapse_cause", "collapse_tilt_deg", "slid_at_g", "unconverged_steps", "bending", "air"),
    *("direction_deg", "collapse_amplitude_mm"),
)
# What an event measures. A run with no verdict on it has only zeros, or a part, which would drag a mean down.
_MEASURED = (
    *(
        f"{fall}_{key}"
        for fall in _FALLS
        for key in ("time_s", "peak_g", "tilt_deg", "speed_m_s", "load_grams", "amplitude_mm")
    ),
    *("peak_g", "peak_speed_m_s", "peak_load_grams", "peak_force_n", "max_drift_mm", "freed"),
)

_FORMULA_MARKS = ("=", "+", "-", "@")


def result_columns(event: str) -> tuple[str, ...]:
    return (*_COLUMNS, *_EVENT_COLUMNS.get(event, ()))


def flattened(row: Row) -> Row:
    falls = {f"{fall}_{key}": value for fall in _FALLS for key, value in (row[fall] or {}).items()}
    drawn = {drawn_column(key): value for key, value in drawn_values(row).items()}
    unmeasured = dict.fromkeys(_MEASURED) if row["verdict"] in ("unbuildable", "diverged") else {}
    return {**row, **falls, **unmeasured, **drawn, "notes": " ".join(row["notes"])}


def drawn_column(key: str) -> str:
    return f"drawn_{key}"


def write_csv(folder: Path, manifest: Manifest, tallies: Sequence[Tally]) -> None:
    fixed = (*result_columns(manifest.event), "error", "notes", *LATER_COLUMNS)
    varied = (key for key in manifest.designs[0].varied if key not in fixed)  # `engine` is a column already.
    drawn = (drawn_column(key) for tally in tallies for key in tally.drawn)
    columns = dict.fromkeys(("design", *varied, "trial", *fixed, *drawn))
    with writing(folder / CSV) as scratch, scratch.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(map(_cell, columns))
        for row in _in_order(folder / ROWS, tallies):
            flat = row["varied"] | flattened(row)
            writer.writerow(_cell(flat.get(column)) for column in columns)


def _in_order(path: Path, tallies: Sequence[Tally]) -> Iterator[Row]:
    with path.open("rb") as stream:
        for offset in (offset for tally in tallies for offset in tally.offsets):
            stream.seek(offset)
            yield parse_row(stream.readline())


def _cell(value: object) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    if not isinstance(value, str):
        return "" if value is None else json.dumps(value, ensure_ascii=False)
    text = "".join(letter if letter.isprintable() else " " for letter in value)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_MARKS) else text
