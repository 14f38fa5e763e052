"""Numbers as files spell them, and the runs of them that seismological formats hold."""

import re
from array import array

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.records.reading import MAX_SAMPLES
from castle_sim.records.text import Line, Text, quoted

# For headers. A comma is a decimal mark only between digits.
NUMBER = r"(?:\d{1,12}(?:\.\d{0,20}|,\d{1,20})?|[.,]\d{1,20})(?:[eE][-+]?\d{1,2})?"

_LARGEST = 1e30  # Far above any time in nanoseconds, and far below what would overflow when squared.
_FORTRAN = str.maketrans(",dD", ".ee")
_TOUCHING = re.compile(r"(?<=[\d.])(?=[-+])")
_SEPARATOR = re.compile(r'[;"]|,(?=[\s-]|$)')
_ENOUGH_TO_COMPARE = 8


def to_number(cell: str) -> float | None:
    """A finite number, with a decimal point or comma; otherwise None."""
    try:
        value = float(cell)
    except ValueError:
        try:
            value = float(cell.translate(_FORTRAN))
        except ValueError:
            return None
    return value if abs(value) < _LARGEST and "_" not in cell else None


def read_run(text: Text, after: int, width: int | None = None) -> Floats:
    """Every number below line `after`, however many each line holds. Fields of `width` may touch."""
    values = array("d")
    recent: list[str] = []
    last_line = text.last_line
    for line in text.after(after):
        if line.number == last_line and re.fullmatch(r"\W*(?:end\b[a-z ]*\W*)?", line.text[:80], re.I):
            break
        fields = _fields(line.text, width)
        values.extend(_numbers(text, line, fields, is_last=line.number == last_line))
        recent = recent[-2 * _ENOUGH_TO_COMPARE :] + fields
        if len(values) > MAX_SAMPLES:
            raise text.error(f"a record may have at most {MAX_SAMPLES:,} samples.", line.number)
    check_last_number(text, recent)
    return np.array(values)


def counted(text: Text, values: Floats, promised: int) -> Floats:
    """The values that a header promises. Zeros that only fill out the last line are dropped."""
    if len(values) < promised:
        problem = f"the file is cut short: it ends after {len(values):,} of its {promised:,} samples."
        raise text.error(problem, text.last_line)
    if values[promised:].any():
        problem = f"the file holds {len(values):,} samples, but its header says {promised:,}."
        raise text.error(problem, text.last_line)
    return values[:promised]


def check_last_number(text: Text, recent: list[str]) -> None:
    """Refuse a file that stops within a number: -.179E-03 less its last digit is 1,000 times as large."""
    if not text.ends_abruptly or len(recent) <= _ENOUGH_TO_COMPARE:
        return
    *before, last = (re.sub(r"\d", "0", re.sub(r"^[-+]?\d*|[-+]", "", field.strip())) for field in recent)
    cut_fraction = len(set(before)) == 1 and before[0].startswith(last) and last != before[0]
    cut_exponent = all("e" in shape.lower() for shape in before) and "e" not in last.lower()
    if (cut_fraction or cut_exponent) and to_number(recent[-1]) != 0:
        raise text.error(f"the file is cut short within the number {quoted(recent[-1])}.", text.last_line)


def _fields(line: str, width: int | None) -> list[str]:
    if line.count(",") and line.count("."):
        line = line.replace(",", " ")
    fields = _TOUCHING.sub(" ", _SEPARATOR.sub(" ", line)).split()
    line = line.rstrip()
    if width and len(line) % width == 0 and any(field.count(".") > 1 for field in fields):
        return [line[start : start + width] for start in range(0, len(line), width)]
    return fields


def _numbers(text: Text, line: Line, fields: list[str], is_last: bool) -> list[float]:
    numbers = []
    for field in fields:
        if (number := to_number(field)) is None:
            cause = "the file is cut short: " if is_last and text.ends_abruptly else ""
            raise text.error(f"{cause}{quoted(field)} is not a number.", line.number)
        numbers.append(number)
    return numbers
