"""A record file as numbered lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import NamedTuple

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
