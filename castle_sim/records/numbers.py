"""Numbers as files spell them, and the runs of them that seismological formats hold."""

import re
from array import array

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.records.reading import MAX_SAMPLES
from castle_sim.records.text import Text, TextLine, quoted

# For headers. A comma is a decimal mark only between digits.
NUMBER = r"(?:\d{1,12}(?:\.\d{0,20}|,\d{1,20})?|[.,]\d{1,20})(?:[eE][-+]?\d{1,2})?"
SIGNED = rf"[-+]?{NUMBER}"

_LARGEST = 1e30  # Far above any time in nanoseconds, and far below what would overflow when squared.
_FORTRAN = str.maketrans(",dD", ".ee")
_TOUCHING = re.compile(r"(?<=[\d.])(?=[-+])")
_SEPARATOR = re.compile(r'[;"]|,(?=[\s-]|$)')
_WORDS = re.compile(r"[a-z]{4}|end|/&", re.I)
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


def half_last_digit(number: str) -> float:
    """The most that rounding can have changed a number as it is written: 0.005E-3 for 1.25E-3."""
    digits, *exponent = re.split(r"(?=[eEdD])", number.strip())
    last_digit = re.sub(r"0(?=\D*$)", "1", re.sub(r"\d", "0", digits)) + "".join(exponent)
    return abs(to_number(last_digit) or 0.0) / 2


def read_run(
    text: Text,
    after: int,
    width: int | None = None,
    before: int | None = None,
    *,
    per_line: int | None = None,
    skip: int = 0,
) -> Floats:
    """Every number between line `after` and line `before`, or the end. Fields of `width` may touch.

    Each line must hold `per_line` numbers, if that is given, once its first `skip` words are left out.
    """
    values = array("d")
    recent: list[str] = []
    last_line = text.last_line
    for line in text.after(after, before):
        is_last = line.number == last_line
        if is_last and re.fullmatch(r"\W*(?:end\b[a-z ]*\W*)?", line.text[:80], re.I):
            break
        fields = split_fields(" ".join(line.text.split()[skip:]) if skip else line.text, width)
        values.extend(_numbers(text, line, fields, is_last))
        if per_line and fields and len(fields) != per_line:
            cut = "the file is cut short: " if is_last and len(fields) < per_line else ""
            raise text.error(
                f"{cut}expected {per_line} values on this line, and found {len(fields)}.", line.number
            )
        recent = recent[-2 * _ENOUGH_TO_COMPARE :] + fields
        if len(values) > MAX_SAMPLES * (per_line or 1):
            raise text.error(f"a record may have at most {MAX_SAMPLES:,} samples.", line.number)
    if before is None or before > last_line:
        check_last_number(text, recent)
    return np.array(values)


def read_rows(text: Text, after: int, columns: int, width: int) -> Floats:
    """(rows, columns), from below line `after` to the end."""
    return read_run(text, after, width, per_line=columns).reshape(-1, columns)


def read_block(text: Text, after: int, promised: int, width: int | None) -> Floats:
    """The numbers that line `after` announces, which end at the next line of words."""
    end = end_of_run(text, after)
    return take_promised(text, read_run(text, after, width, end), promised, end)


def end_of_run(text: Text, after: int) -> int:
    """The next line that has words on it, or the one past the end."""
    return next((line.number for line in text.after(after) if _WORDS.search(line.text)), len(text.lines) + 1)


def field_width(line: str) -> int | None:
    """From a Fortran format on the line, such as (8F10.5)."""
    match = re.search(r"\(\d{0,3}[EFGI](\d{1,2})", line, re.I)
    return int(match[1]) if match else None


def is_a_few_more(found: int, promised: int) -> bool:
    return 0 <= found - promised <= 32 + 0.02 * promised


def take_promised(text: Text, values: Floats, promised: int, before: int | None = None) -> Floats:
    """The values that a header promises, of those that end at line `before`. Too few are refused.

    Zeros that only fill out the last line are dropped. So are a few other values, with a note.
    """
    line = min(text.last_line, before or text.last_line)
    if len(values) < promised:
        what = "the file is cut short: it ends" if line == text.last_line else "values are missing: they end"
        raise text.error(f"{what} after {len(values):,} of its {promised:,} samples.", line)
    if values[promised:].any():
        if not is_a_few_more(len(values), promised):
            raise text.error(
                f"the file holds {len(values):,} samples, but its header says {promised:,}.", line
            )
        more = f"{len(values) - promised} more {'rows' if values.ndim > 1 else 'values'}"
        text.notes.append(
            f"It holds {more} than the {promised:,} that its header promises; they were left out."
        )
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


def split_fields(line: str, width: int | None = None) -> list[str]:
    if line.count(",") and line.count("."):
        line = line.replace(",", " ")
    fields = _TOUCHING.sub(" ", _SEPARATOR.sub(" ", line)).split()
    line = line.rstrip()
    if width and len(line) % width == 0 and any(field.count(".") > 1 for field in fields):
        return [line[start : start + width] for start in range(0, len(line), width)]
    return fields


def _numbers(text: Text, line: TextLine, fields: list[str], is_last: bool) -> list[float]:
    numbers = []
    for field in fields:
        if (number := to_number(field)) is None:
            cause = "the file is cut short: " if is_last and text.ends_abruptly else ""
            raise text.error(f"{cause}{quoted(field)} is not a number.", line.number)
        numbers.append(number)
    return numbers
