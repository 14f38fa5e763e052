"""Columns of text: JMA's CSV, the exports of phone apps, and any other table of accelerations."""

import re
from array import array
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise

import numpy as np

from castle_sim.arrays import Floats, Ints
from castle_sim.motion.record import AXES
from castle_sim.records import timing
from castle_sim.records.channels import unit_in_prose
from castle_sim.records.reading import Channel, Pick, Reading
from castle_sim.records.tables import choose, knet_csv
from castle_sim.records.tables.labels import Column, ColumnKind
from castle_sim.records.tables.prose import compare_count, peak_in_prose, says_vertical
from castle_sim.records.tables.sniffing import TableLayout
from castle_sim.records.text import Text, check_last_number, quoted, to_number

SENSOR_LOGGER, JMA = "Sensor Logger", "JMA CSV"
_BLANK_CELL = re.compile(r'[\s"]*(?:[,;|\t]|$)')
_VERTICAL = {"x": False, "y": False, "horizontal": False, "z": True, "vertical": True}


def read_table(text: Text, dt: float | None, picks: Sequence[Pick] = ()) -> Reading:
    """The accelerations in a table. `dt` is the user's, which tells sample numbers from times."""
    layout = TableLayout.find(text)
    if knet_csv.is_knet_csv(layout):
        layout = knet_csv.with_directions(text, layout, picks)
    if picks:
        layout = choose.as_picked(text, layout, picks)
    prose = [line.text for line in layout.above if line.number != layout.header_line]
    kind, usual_unit = _format(layout, prose)
    wanted = choose.candidate_columns(text, layout)
    numbers, lines, restarts = _read_columns(text, layout, wanted)
    chosen = choose.choose_columns(text, layout, numbers)
    if kind in (JMA, knet_csv.FORMAT) and not picks:  # Their x is north, even if the columns have been moved.
        chosen.accelerations.sort(key=lambda column: not column.label.upper().startswith("N"))

    stated = unit_in_prose(prose)
    is_up = len(chosen.accelerations) == 1 and says_vertical(prose)
    channels = [
        Channel(
            _label(column),
            _VERTICAL.get(column.axis or "", is_up or None),
            _unit(column) or stated,
            axis=column.role,
        )
        for column in chosen.accelerations
    ]
    if len(channels) == 1 and not picks:
        channels = [replace(channels[0], peak=peak_in_prose(prose))]
    values = np.column_stack([numbers[column] for column in chosen.accelerations])
    reading = Reading(
        text.name,
        kind,
        channels,
        values,
        lines=lines,
        usual_unit=usual_unit,
        notes=chosen.notes,
        restarts=restarts,
        is_table=True,
    )
    compare_count(reading, prose)
    if kind == knet_csv.FORMAT:
        knet_csv.complete(reading, text, layout, chosen.accelerations)
    if restarts:
        reading.notes.append(f"Its header comes again, before line {lines[restarts[0]]}.")
    reading.free_axes = len(channels) == 3 and all(c.axis != "vertical" for c in chosen.accelerations)
    if chosen.gravity:
        reading.up = np.column_stack([numbers[column] for column in chosen.gravity])
    step = timing.step_in_prose(prose)
    if chosen.time:
        times = numbers[chosen.time]
        reading.times = timing.in_seconds(reading, times, chosen.time.seconds_per_unit, step or dt)
    if reading.times is None:
        reading.dt = step
    return reading


def _format(layout: TableLayout, prose: list[str]) -> tuple[str, str | None]:
    """The name of the format, and the unit that it uses without saying so."""
    labels = [re.sub(r"[\s_]", "", column.label.lower()) for column in layout.columns]
    if {"secondselapsed", "x", "y", "z"} <= set(labels):
        return SENSOR_LOGGER, "m/s2"
    if "gfx" in labels or {"time", "ax", "ay", "az", "at"} <= set(labels):
        return "Physics Toolbox", "m/s2"
    if "time(s)" in labels and any(label.endswith("accelerationx(m/s^2)") for label in labels):
        return "phyphox", None
    if knet_csv.is_knet_csv(layout):
        return knet_csv.FORMAT, None
    if any("site code" in line.lower() for line in prose):
        return JMA, None
    return ("plain columns" if layout.header_line is None else "a table with named columns"), None


def _label(column: Column) -> str:
    return str(column.axis) if column.axis in AXES and not column.role else column.title


def _unit(column: Column) -> str | None:
    return column.unit or ("g" if choose.is_g_force(column) else None)


def _read_columns(
    text: Text, layout: TableLayout, wanted: list[Column]
) -> tuple[dict[Column, Floats], Ints, list[int]]:
    """The wanted columns as numbers, the line of each row, and the rows that follow a repeated header."""
    readers = [_ColumnReader(text, column) for column in wanted]
    fewest = max(len(layout.numeric), *(column.index + 1 for column in wanted))
    lines = array("q")
    recent: deque[str] = deque(maxlen=20)
    restarts = []
    for line, cells, follows_header in _without_repeated_headers(text, layout, fewest):
        if follows_header:
            restarts.append(len(lines))
        if not fewest <= len(cells) <= len(layout.columns):
            cut = "the file is cut short: " if line == text.last_line and len(cells) < fewest else ""
            raise text.error(f"{cut}expected {fewest} values on this line, and found {len(cells)}.", line)
        for reader in readers:
            reader.add(cells[reader.column.index], line)
        lines.append(line)
        recent.append(cells[-1])
    if not lines:
        raise text.error("found no whole row of numbers.", layout.first_line)
    if lines[-1] == text.last_line:
        check_last_number(text, list(recent))
    if len(layout.columns) == 1:
        _refuse_blank_cell(text, np.array(lines))
    return {reader.column: reader.numbers() for reader in readers}, np.array(lines), restarts


def _refuse_blank_cell(text: Text, lines: Ints) -> None:
    """In one column a blank line may be a lost sample, unless every row has one after it."""
    gaps = np.diff(lines)
    for row in np.flatnonzero(gaps > gaps.min(initial=len(text.lines))):
        if all(_BLANK_CELL.match(between) for between in text.lines[lines[row] : lines[row + 1] - 1]):
            raise text.error(
                "a value is missing. With one column, leaving it out would move every later sample: "
                "fill it in, or delete the line if it is only a gap.",
                int(lines[row]) + 1,
            )


def _without_repeated_headers(
    text: Text, layout: TableLayout, fewest: int
) -> Iterator[tuple[int, list[str], bool]]:
    """Each row, and whether the header came again before it. A row that a restart cut off is left out."""
    header = {line.text.strip() for line in layout.above}
    names = text.lines[layout.header_line - 1].strip() if layout.header_line else "\n"

    def is_header(line: int) -> bool:
        content = text.lines[line - 1].strip()
        return content in header or content.endswith(names)

    last_row = layout.first_line
    for (line, cells), (following, _) in pairwise(chain(layout.rows(text), [(0, [])])):
        if not is_header(line) and not (len(cells) < fewest and following and is_header(following)):
            yield line, cells, any(map(is_header, range(last_row + 1, line)))
            last_row = line


class _ColumnReader:
    """Collects one column, and sees that its cells are all written the same way."""

    def __init__(self, text: Text, column: Column) -> None:
        self.text = text
        self.column = column
        self.values = array("d")
        self.style = ""

    def add(self, cell: str, line: int) -> None:
        value, style = to_number(cell), "." if "." in cell else "," if "," in cell else ""
        if value is None and self.column.kind in (ColumnKind.TIME, ColumnKind.UNKNOWN):
            value, style = timing.clock_seconds(cell), ":"
        if value is None:
            cut = "the file is cut short: " if line == self.text.last_line and self.text.ends_abruptly else ""
            what = f"{quoted(cell)} is not a number" if cell.strip() else "a value is missing"
            raise self.text.error(f"{cut}{what}, in {quoted(self.column.title)}.", line)
        if style and style != self.style:
            if self.style:
                problem = (
                    f"{quoted(cell)} is written with {style!r}, but the values above it with {self.style!r}."
                )
                raise self.text.error(f"{problem} Use one decimal mark, and no thousands mark.", line)
            self.style = style
        self.values.append(value)

    def numbers(self) -> Floats:
        values = np.array(self.values)
        return timing.unwrap_midnight(values) if self.style == ":" else values
