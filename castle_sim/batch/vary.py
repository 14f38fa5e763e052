"""The values of `--vary`: a list such as A,B,C, in which any item may be a range FROM:TO:STEP."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import islice, product
from pathlib import Path
from typing import Any

from castle_sim.batch.quoting import as_text, encodable, json_value
from castle_sim.errors import InputError
from castle_sim.scenario import parse_setting
from castle_sim.scenario.document import printable

MAX_DESIGNS = 1_000

Vary = Mapping[str, str | Iterable[object]]

_NUMBER = r"\s*[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?\s*"
_RANGE = re.compile(f"{_NUMBER}(?::{_NUMBER})+")
# Left out of a design's name. The hand's keys keep theirs, since other sections have keys of the same names.
_SECTION = re.compile(r"^(castle|stock|shake|carry|pull|blow|load)\.")
_TOKEN = re.compile(r"""(?<![^\s,\[{])(?:"(?:\\.|[^"\\])*"|'[^']*')|.""", re.DOTALL)


def parse_vary(texts: Iterable[str]) -> dict[str, str]:
    """Each KEY=VALUES as a key and the text of its values."""
    found: dict[str, str] = {}
    for text in texts:
        key, _, values = (piece.strip() for piece in text.partition("="))
        if not key or not values:
            raise InputError(
                f"--vary {printable(text)}: write KEY=A,B,C or KEY=FROM:TO:STEP, "
                "such as stock.friction=0.3:0.7:0.1."
            )
        if (key := key.lower()) in found:
            raise InputError(f"--vary {printable(key)} is given twice; list all of its values in one.")
        found[key] = values
    return found


def checked_vary(vary: Vary) -> dict[str, list[Any]]:
    """The values of each key, which is in lower case."""
    return {key.strip().lower(): values_of(key.strip().lower(), given) for key, given in vary.items()}


def variations(values: Mapping[str, Sequence[Any]]) -> Iterator[tuple[dict[str, Any], dict[str, str]]]:
    """Every combination of the values, and its labels, both by key."""
    labels = [labels_of(key, own) for key, own in values.items()]
    for chosen, labelled in zip(product(*values.values()), product(*labels), strict=True):
        yield dict(zip(values, chosen, strict=True)), dict(zip(values, labelled, strict=True))


def values_of(key: str, given: str | Iterable[object]) -> list[Any]:
    """The values, as plain data, from a list of them or from text as `--vary` takes it."""
    if isinstance(given, Mapping) or not isinstance(given, Iterable):
        raise _error(key, "give a list of values")
    items = _parsed(key, given) if isinstance(given, str) else given
    values = [_plain(key, value) for value in islice(items, MAX_DESIGNS + 1)]
    if not values:
        raise _error(key, "there are no values")
    if len(values) > MAX_DESIGNS:
        raise _error(key, f"the limit is {MAX_DESIGNS:,} designs, and this key alone has more values")
    for index, value in enumerate(values):
        if value in values[:index]:
            hint = "; write decimals with a point" if isinstance(value, int) and "," in str(given) else ""
            raise _error(key, f"{printable(as_text(value))} is listed twice{hint}")
    return values


def labels_of(key: str, values: Sequence[Any]) -> list[str]:
    """A short KEY=VALUE for each value. Records go without their folders, unless that confuses them."""
    texts = [as_text(value) for value in values]
    if key.endswith(".record"):
        files = (value if isinstance(value, list) else [value] for value in values)
        names = ["+".join(Path(str(file)).name for file in record) for record in files]
        texts = names if len(set(names)) == len(names) and None not in values else texts
    return [encodable(f"{_SECTION.sub('', key)}={text}") for text in texts]


def _parsed(key: str, text: str) -> Iterator[object]:
    for item in _items(text):
        if not item.strip():
            raise _error(key, f"{printable(text)} has an empty value")
        yield from _range(key, item) if _RANGE.fullmatch(item) else [parse_setting(f"{key}={item}")[1]]


def _items(text: str) -> list[str]:
    """Split at the commas that are outside brackets and quotes."""
    items, depth = [""], 0
    for token in _TOKEN.findall(text):
        depth += (token in ("[", "{")) - (token in ("]", "}"))
        if token == "," and depth == 0:
            items.append("")
        else:
            items[-1] += token
    return items


def _range(key: str, text: str) -> Iterator[float]:
    """In decimal arithmetic, so that 0.1:0.3:0.1 ends at 0.3 exactly."""
    numbers = [Decimal(piece) for piece in text.split(":")]
    if len(numbers) != 3:
        raise _error(key, f"{printable(text)} is not a range; write FROM:TO:STEP")
    first, last, step = numbers
    if step == 0 or (steps := (last - first) / step) < 0:
        raise _error(key, f"steps of {step} never lead from {first} to {last}; a range is FROM:TO:STEP")
    is_whole = first == first.to_integral_value() and step == step.to_integral_value()
    for index in range(min(int(steps), MAX_DESIGNS) + 1):
        yield int(first + index * step) if is_whole else float(first + index * step)


def _plain(key: str, value: object) -> Any:
    try:
        return json.loads(json.dumps(value, allow_nan=False, default=json_value))
    except (TypeError, ValueError, RecursionError) as error:
        raise _error(key, f"{printable(str(value))} is not a value that a scenario can hold") from error


def _error(key: str, problem: str) -> InputError:
    return InputError(f"--vary {printable(key)}: {problem}.")
