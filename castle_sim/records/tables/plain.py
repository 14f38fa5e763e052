"""Plain numbers: a table, or one series wrapped into rows, perhaps below its count and step."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.errors import InputError
from castle_sim.records.channels import unit_in_prose
from castle_sim.records.reading import Channel, Reading, ReadOptions
from castle_sim.records.tables import prose
from castle_sim.records.tables.labels import Column, ColumnKind
from castle_sim.records.tables.table import read_table
from castle_sim.records.text import Text, TextLine, read_run, split_fields, to_number
from castle_sim.records.timing import step_in_prose

_WIDEST_TABLE = 4  # Time and three components.
_ROWS_TO_JUDGE = 8
_SMOOTHER = 0.8


def read_plain(text: Text, options: ReadOptions) -> Reading:
    text, count = _with_count_line_in_words(text)
    reading = None if options.columns else _read_wrapped(text, count)
    return reading or read_table(text, options.dt, options.columns)


def _rows_of_numbers(lines: Sequence[TextLine]) -> list[tuple[TextLine, list[float]]]:
    rows = []
    for line in lines:
        numbers = [to_number(field) for field in split_fields(line.text)]
        if numbers and None not in numbers:
            rows.append((line, [number for number in numbers if number is not None]))
    return rows


def _with_count_line_in_words(text: Text) -> tuple[Text, int | None]:
    """A first line such as "1560 0.02" would pass for a row, so it is rewritten as a comment."""
    rows = _rows_of_numbers(text.head())[:4]
    if len(rows) < 4 or len(rows[0][1]) != 2:
        return text, None
    (line, pair), (_, first), (_, second), (_, third) = rows
    step, count = sorted(pair)
    if not (0 < step < 1 < count and any(re.fullmatch(r"\d+", field) for field in split_fields(line.text))):
        return text, None
    if len(first) == 2:
        are_times = np.allclose([second[0] - first[0], third[0] - second[0]], step, rtol=0.01)
        if (
            pair[0] != count
            or first[0] >= count
            or not (are_times or _rows_below(text, line) in (count, -(-count // 2)))
        ):
            return text, None
    lines = list(text.lines)
    lines[line.number - 1] = f"# NPTS = {count:.0f}, dt = {step:.12f}"
    return replace(text, lines=lines), int(count)


def _rows_below(text: Text, line: TextLine) -> int:
    return sum(1 for _ in text.after(line.number))


def _read_wrapped(text: Text, count: int | None) -> Reading | None:
    """One series, several values to a row, as in an AT2 file without its header. None for a table."""
    head = text.head()
    rows = _rows_of_numbers(head)
    width = len(rows[0][1]) if len(rows) > 2 else 0
    if width < 2 or any(len(row) != width for _, row in rows[:-1]):
        return None
    first = rows[0][0]
    above = [line for line in head if line.number < first.number]
    start = np.array([row for _, row in rows[:-1]])
    is_timed = len(start) >= _ROWS_TO_JUDGE and (np.diff(start[:, 0]) > 0).all()
    are_pairs = is_timed and width > 2 and width % 2 == 0 and (np.diff(start.ravel()[::2]) > 0).all()
    if (above and _names_columns(above[-1].text, width)) or (is_timed and not are_pairs):
        return None
    try:
        values = read_run(text, first.number - 1)
    except InputError:
        if width > _WIDEST_TABLE and _is_continuous_series(start):
            raise
        return None
    full_rows = _rows_below(text, first)  # The last may be short.
    if not 0 < len(values) - full_rows * width <= width or (are_pairs and len(values) % 2):
        return None
    if not (
        are_pairs
        or len(values) == count
        or _is_continuous_series(values[: full_rows * width].reshape(-1, width))
    ):
        return None
    return _series(text, above, values, width, bool(are_pairs))


def _series(text: Text, above: list[TextLine], values: Floats, width: int, are_pairs: bool) -> Reading:
    prose.refuse_other_quantities(text, above)
    words = [line.text for line in above]
    channel = Channel(
        "", prose.says_vertical(words) or None, unit_in_prose(words), prose.peak_in_prose(words)
    )
    if are_pairs:
        kind = f"pairs of time and value, {width // 2} to a row"
        reading = Reading(text.name, kind, [channel], values[1::2, None], times=values[::2])
    else:
        kind = f"one series, {width} values to a row"
        reading = Reading(text.name, kind, [channel], values[:, None], step_in_prose(words))
    prose.compare_count(reading, words)
    return reading


def _names_columns(line: str, width: int) -> bool:
    names = re.split(r"\s*[,;\t|]\s*|\s{2,}", line.strip(" #"))
    return len(names) == width and all(Column.named(0, name).kind is not ColumnKind.UNKNOWN for name in names)


def _is_continuous_series(rows: Floats) -> bool:
    """Whether neighbours along the rows and across their ends are closer than those down the columns."""
    if len(rows) < (_ROWS_TO_JUDGE if rows.shape[1] <= _WIDEST_TABLE else 3):
        return False
    down = np.abs(np.diff(rows, axis=0)).mean()
    along = np.abs(np.diff(rows, axis=1)).mean(axis=0).max()
    across_ends = np.abs(rows[1:, 0] - rows[:-1, -1]).mean()
    return bool(max(along, across_ends) < _SMOOTHER * down)
