"""trials.csv: the rows in order of design and trial, flattened for a spreadsheet."""

import csv
import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from castle_sim.batch.storage.columns import LATER_COLUMNS, drawn_column, flattened, result_columns
from castle_sim.batch.storage.layout import CSV, ROWS
from castle_sim.batch.storage.manifest import Manifest
from castle_sim.batch.storage.rows import Row, parse_row
from castle_sim.batch.storage.tally import Tally
from castle_sim.files import writing

_FORMULA_MARKS = ("=", "+", "-", "@")


def write_csv(folder: Path, manifest: Manifest, tallies: Sequence[Tally]) -> None:
    # A varied `engine` is a column already, and so are `bending` and `air`.
    varied = [
        key
        for key in manifest.designs[0].varied
        if key not in (*result_columns(manifest.event), *LATER_COLUMNS)
    ]
    columns = ["design", *varied, "trial", *result_columns(manifest.event), "error", "notes", *LATER_COLUMNS]
    columns += dict.fromkeys(drawn_column(key) for tally in tallies for key in tally.drawn)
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
