"""Plain data that remembers where each value came from, so that an error can point at it."""

import numbers
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from pydantic import BaseModel

from castle_sim.castle.plan import Part
from castle_sim.errors import InputError
from castle_sim.limits import MAX_NESTING, MAX_VALUES

Key: TypeAlias = tuple[str | int, ...]

MAX_TEXT = 4_096  # As long as any path; it stops aliases from multiplying one huge text.
MAX_DIGITS = 40
TOO_DEEP = f"the limit is {MAX_NESTING} levels of nesting, and this is deeper."
TOO_MANY = f"the limit is {MAX_VALUES:,} values, with aliases expanded, and there are more."


class Located(NamedTuple):
    """A value, and its line in a file."""

    value: Any
    line: int


class Pairs(list[tuple[Any, Any]]):
    """A mapping as it was written, with any duplicate keys."""


@dataclass(frozen=True)
class Origin:
    """Where a document's values came from: a file's lines, or overrides."""

    file: str | None = None
    lines: Mapping[Key, int] = field(default_factory=dict)
    overridden: frozenset[Key] = frozenset()

    def is_overridden(self, key: Key) -> bool:
        """Whether an override set this key or a section around it, or brought it in on the way to another."""
        if any(key[:length] in self.overridden for length in range(1, len(key) + 1)):
            return True
        return key not in self.lines and any(other[: len(key)] == key for other in self.overridden)

    def line(self, key: Key) -> int | None:
        """The line of a key, or else of the nearest section around it."""
        if self.is_overridden(key):
            return None
        around = (key[:length] for length in range(len(key), -1, -1))
        return next((self.lines[outer] for outer in around if outer in self.lines), None)

    def error(self, key: Key, problem: str) -> InputError:
        """The error for a problem with one key."""
        file = None if self.is_overridden(key) else self.file
        return error_at(file, self.line(key), f"{dotted(key)}: {problem}" if key else problem)


class Document(NamedTuple):
    """Dicts, lists and scalars, within the limits, with every key trimmed and in lower case.

    Parts of a plan pass through, for `parts.with_parts_as_data` to write out.
    """

    data: Any
    origin: Origin

    @classmethod
    def of(cls, value: object, file: str | None = None, at: Key = ()) -> "Document":
        """A private copy of Python data or of parsed YAML. `at` is where it will sit in a larger document."""
        copier = _Copier(file)
        return cls(copier.copy(value, at, len(at)), Origin(file, copier.lines))


def error_at(file: str | None, line: int | None, problem: str) -> InputError:
    """An error that begins with as much of its place as is known."""
    place = f"{file}, line {line}" if file and line else file
    return InputError(f"{place}: {problem}" if place else problem)


def dotted(key: Key) -> str:
    """A key as users write it: castle.parts[2].tent."""
    steps = (f"[{step}]" if isinstance(step, int) else f".{printable(step)}" for step in key)
    return "".join(steps).removeprefix(".")


def printable(text: str, width: int = 40) -> str:
    """Users' text, short and with no control characters."""
    short = text if len(text) <= width else f"{text[:width]}…"
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in short) or "''"


class _Copier:
    def __init__(self, file: str | None) -> None:
        self.file = file
        self.lines: dict[Key, int] = {}
        self.count = 0

    def copy(self, value: Any, key: Key, depth: int) -> Any:
        if isinstance(value, Located):
            self.lines.setdefault(key, value.line)
            value = value.value
        self.count += 1
        if self.count > MAX_VALUES:
            raise self._error(key[:1], TOO_MANY)
        if isinstance(value, BaseModel):  # A section of another scenario.
            value = value.model_dump(exclude_unset=True)
        if hasattr(value, "tolist"):  # numpy's arrays and scalars
            value = value.tolist()
        if not isinstance(value, Mapping | list | tuple):
            return self._scalar(value, key)
        if depth >= MAX_NESTING:
            raise self._error(key[:1], TOO_DEEP)
        if isinstance(value, Mapping | Pairs):
            return self._mapping(value if isinstance(value, Pairs) else Pairs(value.items()), key, depth)
        return [self.copy(item, (*key, index), depth + 1) for index, item in enumerate(value)]

    def _mapping(self, pairs: Pairs, key: Key, depth: int) -> dict[str, Any]:
        copied: dict[str, Any] = {}
        for written, value in pairs:
            written, line = written if isinstance(written, Located) else (written, None)
            name = str(self._scalar(written, key)).strip().lower()
            inner = (*key, name)
            if name in copied:
                first = f" (first on line {self.lines[inner]})" if line else ""
                raise error_at(self.file, line, f"{dotted(inner)}: this key is given twice{first}; keep one.")
            if line:
                self.lines.setdefault(inner, line)
            copied[name] = self.copy(value, inner, depth + 1)
        return self._merged(copied, key) if "<<" in copied else copied

    def _merged(self, mapping: dict[str, Any], key: Key) -> dict[str, Any]:
        """YAML's merge key: a mapping's own keys win, and then those of the earliest source."""
        sources = mapping.pop("<<")
        for source in sources if isinstance(sources, list) else [sources]:
            if not isinstance(source, dict):
                raise self._error((*key, "<<"), "only keys with values can be merged.")
            for name, value in source.items():
                mapping.setdefault(name, value)
        return mapping

    def _scalar(self, value: object, key: Key) -> object:
        if isinstance(value, os.PathLike):
            value = os.fspath(value)
        if isinstance(value, str) and len(value) > MAX_TEXT:
            raise self._error(key, f"the limit is {MAX_TEXT:,} characters of text, and this is longer.")
        if isinstance(value, int) and abs(value) >= 10**MAX_DIGITS:
            raise self._error(key, f"the limit is {MAX_DIGITS} digits, and this number is longer.")
        if value is None or isinstance(value, str | numbers.Real | Part):
            return value
        raise self._error(key, f"a {type(value).__name__} cannot be used here; give a number or text.")

    def _error(self, key: Key, problem: str) -> InputError:
        return Origin(self.file, self.lines).error(key, problem)
