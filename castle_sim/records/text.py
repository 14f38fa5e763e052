"""A record file as numbered lines, and the numbers on them, however they are spelt."""

import re
from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.errors import InputError
from castle_sim.files import decode
from castle_sim.limits import MAX_RECORD_BYTES
from castle_sim.records.reading import MAX_SAMPLES

MAX_LINE_LENGTH = 10_000
HEAD_LINES = 300  # A header must end within this many lines, not counting blank ones.
_HEAD_WIDTH = 2_000  # Patterns search no further along a line, so that no file makes them slow.

# Full-width forms, and the typography that word processors add. "Â" is what a misread "²" leaves behind.
_PLAIN = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    "−–⁻²’“”μ\u00a0\u202f\u3000", '---2\'""µ   ', "Â\ufeff\u200b"
)
ARCHIVES = (b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf\x11\xe0")
_SMC_START = re.compile(rb"\d [A-Z]{5}")

# For headers. A comma is a decimal mark only between digits.
NUMBER = r"(?:\d{1,12}(?:\.\d{0,20}|,\d{1,20})?|[.,]\d{1,20})(?:[eE][-+]?\d{1,2})?"
SIGNED = rf"[-+]?{NUMBER}"

_LARGEST = 1e30  # Far above any time in nanoseconds, and far below what would overflow when squared.
_FORTRAN = str.maketrans(",dD", ".ee")
_TOUCHING = re.compile(r"(?<=[\d.])(?=[-+])")
_SEPARATOR = re.compile(r'[;"]|,(?=[\s-]|$)')
_WORDS = re.compile(r"[a-z]{4}|end|/&", re.I)
_ENOUGH_TO_COMPARE = 8


class NoAcceleration(InputError):
    """The file holds something else, so it may be passed over in an archive."""


class TextLine(NamedTuple):
    number: int  # From 1.
    text: str


@dataclass(frozen=True)
class Text:
    name: str
    lines: list[str]
    notes: list[str] = field(default_factory=list)  # For every reading that is taken from it.

    @classmethod
    def of(cls, name: str, data: bytes) -> "Text":
        check_size(name, data)
        if data.startswith(ARCHIVES):
            raise NoAcceleration(f"{name}: this is an archive or a workbook inside another. Unpack it.")
        if _SMC_START.match(data):
            data = data.replace(b"\0", b" ")  # Its header may be padded with them.
        try:
            content = decode(data, name).rstrip("\x1a").replace("\0", " ")
        except InputError as error:
            raise NoAcceleration(str(error)) from error
        if content.count("\n") > MAX_SAMPLES + HEAD_LINES:
            raise InputError(f"{name}: a record may have at most {MAX_SAMPLES:,} lines.")
        if not content.strip():
            raise NoAcceleration(f"{name}: this file is empty.")
        text = cls(name, (content if content.isascii() else content.translate(_PLAIN)).split("\n"))
        longest = max(text.lines, key=len)
        if len(longest) > MAX_LINE_LENGTH:
            message = f"this line has over {MAX_LINE_LENGTH:,} characters. Put each sample on its own line."
            raise text.error(message, text.lines.index(longest) + 1)
        return text

    def after(self, number: int, before: int | None = None) -> Iterator[TextLine]:
        """The lines between line `number` and line `before` or the end, without the blank ones."""
        for index in range(number, len(self.lines) if before is None else before - 1):
            if self.lines[index].strip():
                yield TextLine(index + 1, self.lines[index])

    def head(self, after: int = 0, before: int | None = None) -> list[TextLine]:
        """The lines in which to look for a header."""
        lines = islice(self.after(after, before), HEAD_LINES)
        return [TextLine(number, text[:_HEAD_WIDTH]) for number, text in lines]

    @cached_property
    def last_line(self) -> int:
        """The number of the last line that is not blank."""
        return next((index for index in range(len(self.lines), 0, -1) if self.lines[index - 1].strip()), 1)

    @property
    def ends_abruptly(self) -> bool:
        """Whether nothing follows the last value, which may therefore have been cut."""
        return self.lines[-1][-1:].strip(' \t,;"') != ""

    def error(self, message: str, line: int | None = None) -> InputError:
        return InputError(f"{self.name}{'' if line is None else f', line {line}'}: {message}")

    def no_acceleration_error(self, message: str, line: int | None = None) -> NoAcceleration:
        return NoAcceleration(str(self.error(message, line)))

    def wrong_quantity_error(self, quantity: str, line: int | None) -> NoAcceleration:
        return self.no_acceleration_error(not_acceleration(quantity), line)


def not_acceleration(quantity: str) -> str:
    """How to refuse a file of another quantity."""
    return f"this file holds {quantity}, not acceleration. Give the acceleration file of the same record."


def check_size(name: str, data: bytes) -> None:
    if len(data) > MAX_RECORD_BYTES:
        raise InputError(f"{name}: a record may be at most {MAX_RECORD_BYTES / 1e6:g} MB.")


def quoted(value: str) -> str:
    """A piece of the user's file, short and safe to print."""
    value = value.strip()
    return repr(value if len(value) <= 40 else value[:39] + "…")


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
    *before, last = (re.sub(r"\d", "0", re.sub(r"^[-+]?\d*|[-+]", "", cell.strip())) for cell in recent)
    cut_fraction = len(set(before)) == 1 and before[0].startswith(last) and last != before[0]
    cut_exponent = all("e" in shape.lower() for shape in before) and "e" not in last.lower()
    if (cut_fraction or cut_exponent) and to_number(recent[-1]) != 0:
        raise text.error(f"the file is cut short within the number {quoted(recent[-1])}.", text.last_line)


def split_fields(line: str, width: int | None = None) -> list[str]:
    if line.count(",") and line.count("."):
        line = line.replace(",", " ")
    fields = _TOUCHING.sub(" ", _SEPARATOR.sub(" ", line)).split()
    line = line.rstrip()
    if width and len(line) % width == 0 and any(cell.count(".") > 1 for cell in fields):
        return [line[start : start + width] for start in range(0, len(line), width)]
    return fields


def _numbers(text: Text, line: TextLine, fields: list[str], is_last: bool) -> list[float]:
    numbers = []
    for cell in fields:
        if (number := to_number(cell)) is None:
            cause = "the file is cut short: " if is_last and text.ends_abruptly else ""
            raise text.error(f"{cause}{quoted(cell)} is not a number.", line.number)
        numbers.append(number)
    return numbers
