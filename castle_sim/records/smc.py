"""The USGS SMC format: 11 lines of text, 48 integers, 50 reals, comments, then values in cm/s²."""

import re

import numpy as np

from castle_sim.records.numbers import counted, read_run, to_number
from castle_sim.records.reading import Channel, Reading
from castle_sim.records.text import Line, Text
from castle_sim.records.units import not_acceleration

_KIND = re.compile(
    r"\s*\d\s+((?:un)?corrected accelerogram|velocity|displacement|response spectra|fourier|unknown)\b", re.I
)
_EIGHT_INTEGERS = re.compile(r"(?:\s+-?\d+){8}\s*")
_INTEGER_LINES, _REAL_LINES = 6, 10
_INTEGERS, _REALS = 48, 50
_FIELD_WIDTH = 10

# Places in the two blocks, from 0.
_ANGLE_FROM_UP, _COUNT = 12, 16
_SAMPLE_RATE = 1
_UPWARD, _LEVEL, _DOWNWARD = 0, 90, 180


def read_smc(text: Text) -> Reading | None:
    """The file's one component, or None if it is not in this format."""
    head = text.head()
    kinds = ((line, match[1].lower()) for line in head[:10] if (match := _KIND.match(line.text)))
    first, kind = next(kinds, (None, ""))
    if first is None:
        return None
    if not kind.endswith(("accelerogram", "unknown")):
        raise text.error(not_acceleration(kind.replace("fourier", "a Fourier spectrum")), first.number)

    integers, reals, end = _header_numbers(text, head)
    for line in text.after(end):
        if not line.text.lstrip().startswith("|"):
            break
        end = line.number
    values = read_run(text, end, _FIELD_WIDTH)

    angle, count, rate = integers[_ANGLE_FROM_UP], int(integers[_COUNT]), reals[_SAMPLE_RATE]
    if count < 0:
        raise text.error("its header does not give the number of samples.")
    channel = _channel(head, angle, unit=None if kind == "unknown" else "cm/s2")
    if rate:
        reading = Reading(text.name, "USGS SMC", [channel], counted(text, values, count)[:, None], 1 / rate)
    else:
        # With no sampling rate, times and values alternate; the count may be of either.
        pairs = counted(text, values, 2 * count if len(values) > count or count % 2 else count).reshape(-1, 2)
        reading = Reading(text.name, "USGS SMC", [channel], pairs[:, 1:], times=pairs[:, 0])
    if angle == _DOWNWARD:
        reading.values = np.negative(reading.values)
        reading.notes.append("Its component points down, so its sign was reversed.")
    return reading


def _header_numbers(text: Text, head: list[Line]) -> tuple[list[float], list[float], int]:
    """The two blocks of numbers, with 0 for an undefined real, and the line on which they end."""
    start = next((i for i, line in enumerate(head) if _EIGHT_INTEGERS.fullmatch(f" {line.text}")), len(head))
    lines = head[start : start + _INTEGER_LINES + _REAL_LINES]
    if len(lines) < _INTEGER_LINES + _REAL_LINES:
        raise text.error("the file is cut short, or damaged, within its SMC header.", head[-1].number)
    integers = [to_number(field) or 0.0 for line in lines[:_INTEGER_LINES] for field in line.text.split()]
    reals = [to_number(field) or 0.0 for line in lines[_INTEGER_LINES:] for field in line.text.split()]
    if (len(integers), len(reals)) != (_INTEGERS, _REALS):
        raise text.error(f"an SMC header has {_INTEGERS} integers and then {_REALS} reals.", lines[0].number)
    return integers, reals, lines[-1].number


def _channel(head: list[Line], angle: float, unit: str | None) -> Channel:
    named = re.search(r"component\s*=[ \t]*(\S+)", "\n".join(line.text for line in head[:20]), re.I)
    label = named[1] if named else ""
    if angle in (_UPWARD, _LEVEL, _DOWNWARD):
        return Channel(label, angle != _LEVEL, unit)
    return Channel(label, label.lower() == "up" or None, unit)
