"""YAML 1.2 as a `Document`.

Only the parser's events are used. So no tag can construct an object, and the limits stop a hostile file
part-way through, before it has taken time or memory.
"""

import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.reader import ReaderError

from castle_sim.errors import InputError
from castle_sim.files import read_text
from castle_sim.limits import MAX_NESTING, MAX_SCENARIO_BYTES, MAX_VALUES
from castle_sim.scenario.document import (
    MAX_DIGITS,
    TOO_DEEP,
    TOO_MANY,
    Document,
    Located,
    Pairs,
    error_at,
    printable,
)

_TEXT_TAGS = {"!", "tag:yaml.org,2002:str"}
_DATA_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("int", "float", "bool", "null", "seq", "map")}
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_WHOLE = re.compile(rf"[-+]?[0-9]{{1,{MAX_DIGITS}}}")
_REAL = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)(e[-+]?[0-9]+)?", re.IGNORECASE)


def read_yaml(path: Path, what: str) -> Document:
    """A YAML or JSON file. In errors, `what` is its kind."""
    return parse_yaml(read_text(path, MAX_SCENARIO_BYTES, what), str(path))


def parse_yaml(text: str, name: str) -> Document:
    """YAML or JSON text, which errors call `name`. With no content, its data is None."""
    # Text pasted from a web page is indented with no-break spaces, which YAML would take for part of a key.
    text = re.sub(r"(?m)(?:^ *|(?<=[:,-]))\xa0[ \xa0]*", lambda spaces: " " * len(spaces[0]), text)
    with warnings.catch_warnings(action="ignore"):
        return Document.of(_Composer(text, name).compose(), name)


class _Composer:
    """Joins events into a tree, in which an alias shares its anchor's value."""

    def __init__(self, text: str, name: str) -> None:
        self.name = name
        self.events = _events(text, name)
        self.anchors: dict[str, Any] = {}
        self.count = 0

    def compose(self) -> Located | None:
        found = None
        for event in self.events:
            if isinstance(event, events.NodeEvent) and (node := self._node(event, 0)).value is not None:
                if found:
                    raise self._error(event, "a second document starts here; remove the --- above it.")
                found = node
        return found

    def _node(self, event: Any, depth: int) -> Located:
        line = event.start_mark.line + 1
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self.anchors:
                raise self._error(event, f"the alias *{printable(event.anchor)} has no anchor before it.")
            return Located(self.anchors[event.anchor], line)
        if event.tag is not None and event.tag not in _TEXT_TAGS | _DATA_TAGS:
            tag = event.tag.replace("tag:yaml.org,2002:", "!!")
            raise self._error(event, f"the tag {printable(tag)} is not allowed; give a plain value.")
        value = _scalar(event) if isinstance(event, events.ScalarEvent) else self._collection(event, depth)
        if event.anchor is not None:
            self.anchors[event.anchor] = value
        return Located(value, line)

    def _collection(self, start: Any, depth: int) -> list[Any]:
        if depth >= MAX_NESTING:
            raise self._error(start, TOO_DEEP)
        is_mapping = isinstance(start, events.MappingStartEvent)
        items = Pairs() if is_mapping else list[Any]()
        while not isinstance(event := next(self.events), events.CollectionEndEvent):
            self.count += 1
            if self.count > MAX_VALUES:
                raise self._error(event, TOO_MANY)
            node = self._node(event, depth + 1)
            if is_mapping and isinstance(node.value, list):
                raise self._error(event, "a key must be a name; look for a doubled or missing bracket.")
            items.append((node, self._node(next(self.events), depth + 1)) if is_mapping else node)
        return items

    def _error(self, event: Any, problem: str) -> InputError:
        return error_at(self.name, event.start_mark.line + 1, problem)


def _events(text: str, name: str) -> Iterator[Any]:
    try:
        yield from YAML(typ="safe", pure=True).parse(text)
    except MarkedYAMLError as error:
        raise _syntax_error(error, text, name) from error
    except ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise error_at(name, line, f"the character U+{error.character:04X} is not allowed.") from error
    # The parser lets the last three escape, from a bad %YAML line or \U escape.
    except (YAMLError, AssertionError, ValueError, OverflowError) as error:
        raise error_at(name, None, f"this is not valid YAML: {printable(str(error), 80)}.") from error


def _syntax_error(error: Any, text: str, name: str) -> InputError:
    line = (error.problem_mark or error.context_mark).line + 1
    problem = printable(str(error.problem or error.context).replace("<stream end>", "the end"), 80)
    if "\t" in "".join(text.split("\n")[line - 1 : line]):
        problem = "it holds a tab; use spaces"
    elif "mapping values are not allowed" in problem:
        problem = "check the indentation, and that a space follows each colon, here and on the line above"
    elif error.context_mark and error.context_mark.line + 1 < line:
        problem += f", in what starts on line {error.context_mark.line + 1}"
    return error_at(name, line, f"this is not valid YAML: {problem}.")


def _scalar(event: Any) -> object:
    """A value under YAML 1.2's core schema. What else reads as a number is left to the model."""
    text = event.value
    if event.tag in _TEXT_TAGS or (event.style and event.tag is None):
        return text
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if _WHOLE.fullmatch(text):
        return int(text)
    return float(text) if _REAL.fullmatch(text) else text
