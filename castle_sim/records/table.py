"""Columns of text: JMA's CSV, the exports of phone apps, and any other table of accelerations."""

import re
from array import array
from collections import deque
from pathlib import PurePath

import numpy as np

from castle_sim.arrays import Floats, Ints
from castle_sim.motion.record import AXES
from castle_sim.records import choose, timing
from castle_sim.records.labels import Column, Kind
from castle_sim.records.layout import Layout
from castle_sim.records.numbers import check_last_number, to_number
from castle_sim.records.reading import Channel, Reading
from castle_sim.records.text import Text, quoted
from castle_sim.records.units import unit_in_prose

_OTHER_SENSORS = re.compile(r"gyroscope|magnetometer|orientation|^gravity\.", re.I)
_SAID_VERTICAL = re.compile(
    r"\b(?:component|channel|stream|direction)\W{1,20}(?:up|u-?d|vertical|(?:[bhe][hn])?z)\b", re.I
)
_VERTICAL = {"x": False, "y": False, "horizontal": False, "z": True, "vertical": True}


def read_table(text: Text, dt: float | None) -> Reading:
    """The accelerations in a table. `dt` is the user's, which tells sample numbers from times."""
    layout = Layout.find(text)
    prose = [line.text for line in layout.above if line.number != layout.header_line]
    kind, usual_unit = _format(text, layout, prose)
    wanted = choose.worth_reading(text, layout)
    numbers, lines = _read_columns(text, layout, wanted)
    chosen = choose.settle(text, layout, numbers)

    stated = unit_in_prose(prose)
    is_up = len(chosen.accelerations) == 1 and any(map(_SAID_VERTICAL.search, prose))
    channels = [
        Channel(_label(column), _VERTICAL.get(column.axis or "", is_up or None), _unit(column) or stated)
        for column in chosen.accelerations
    ]
    values = np.column_stack([numbers[column] for column in chosen.accelerations])
    reading = Reading(
        text.name, kind, channels, values, lines=lines, usual_unit=usual_unit, notes=chosen.notes
    )
    reading.free_axes = len(channels) == 3 and all(c.axis != "vertical" for c in chosen.accelerations)
    if chosen.gravity:
        reading.up = np.array([numbers[column].mean() for column in chosen.gravity])
    if chosen.time:
        reading.times = timing.in_seconds(reading, numbers[chosen.time], chosen.time.seconds_per_unit, dt)
    if reading.times is None:
        reading.dt = timing.step_in_prose(prose)
    return reading


def _format(text: Text, layout: Layout, prose: list[str]) -> tuple[str, str | None]:
    """The name of the format, and the unit that it uses without saying so."""
    labels = [re.sub(r"[\s_]", "", column.label.lower()) for column in layout.columns]
    if {"secondselapsed", "x", "y", "z"} <= set(labels):
        # This app gives every sensor the same header, so only the name tells them apart.
        if _OTHER_SENSORS.search(PurePath(text.name).name):
            raise text.error("by its name this is another sensor's file. Give TotalAcceleration.csv.")
        return "Sensor Logger", "m/s2"
    if "gfx" in labels or {"time", "ax", "ay", "az", "at"} <= set(labels):
        return "Physics Toolbox", "m/s2"
    if "time(s)" in labels and any(label.endswith("accelerationx(m/s^2)") for label in labels):
        return "phyphox", None
    if any("site code" in line.lower() for line in prose):
        return "JMA CSV", None
    return ("plain columns" if layout.header_line is None else "a table with named columns"), None


def _label(column: Column) -> str:
    return str(column.axis) if column.axis in AXES else column.title


def _unit(column: Column) -> str | None:
    return column.unit or ("g" if choose.is_g_force(column) else None)


def _read_columns(text: Text, layout: Layout, wanted: list[Column]) -> tuple[dict[Column, Floats], Ints]:
    """The wanted columns as numbers, and the line of each row."""
    readers = [_ColumnReader(text, column) for column in wanted]
    fewest = max(len(layout.numeric), *(column.index + 1 for column in wanted))
    lines = array("q")
    recent: deque[str] = deque(maxlen=20)
    for line, cells in layout.rows(text):
        if len(cells) < fewest or (len(cells) > len(layout.columns) and _has_number(cells, layout)):
            cut = "the file is cut short: " if line == text.last_line and len(cells) < fewest else ""
            raise text.error(f"{cut}expected {fewest} values on this line, and found {len(cells)}.", line)
        for reader in readers:
            reader.add(cells[reader.column.index], line)
        lines.append(line)
        recent.append(cells[-1])
    if lines[-1] == text.last_line:
        check_last_number(text, list(recent))
    return {reader.column: reader.numbers() for reader in readers}, np.array(lines)


def _has_number(cells: list[str], layout: Layout) -> bool:
    """A remark may follow a row; a further number means that its cells have slipped."""
    return any(to_number(cell) is not None for cell in cells[len(layout.columns) :])


class _ColumnReader:
    """Collects one column, and sees that its cells are all written the same way."""

    def __init__(self, text: Text, column: Column) -> None:
        self.text = text
        self.column = column
        self.values = array("d")
        self.style = ""

    def add(self, cell: str, line: int) -> None:
        value, style = to_number(cell), "." if "." in cell else "," if "," in cell else ""
        if value is None and self.column.kind in (Kind.TIME, Kind.UNKNOWN):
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
        return timing.past_midnight(values) if self.style == ":" else values
