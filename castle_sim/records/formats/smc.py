"""The USGS SMC format: 11 lines of text, 48 integers, 50 reals, comments, then values in cm/s²."""

import re
from dataclasses import replace

from castle_sim.records.channels import is_vertical, stated_peak
from castle_sim.records.reading import Channel, Reading
from castle_sim.records.text import Text, TextLine, is_a_few_more, read_run, take_promised, to_number

_KIND = re.compile(
    r"\s*\d\s+((?:un)?corrected accelerogram|velocity|displacement|response spectra|fourier|unknown)\b", re.I
)
_EIGHT_INTEGERS = re.compile(r"(?:\s+-?\d+){8}\s*")
_INTEGER_LINES, _REAL_LINES = 6, 10
_INTEGERS, _REALS = 48, 50
_FIELD_WIDTH = 10

# Places in the two blocks, from 0.
_ANGLE_FROM_UP, _COUNT = 12, 16
_SAMPLE_RATE, _EXTREMES = 1, (29, 31)
_UPWARD, _LEVEL, _DOWNWARD = 0, 90, 180


def read_smc(text: Text) -> Reading | None:
    """The file's one component, or None if it is not in this format."""
    head = text.head()
    kinds = ((line, match[1].lower()) for line in head[:10] if (match := _KIND.match(line.text)))
    first, kind = next(kinds, (None, ""))
    if first is None:
        return None
    if not kind.endswith(("accelerogram", "unknown")):
        raise text.wrong_quantity_error(kind.replace("fourier", "a Fourier spectrum"), first.number)

    integers, reals, end = _header_numbers(text, head)
    for line in text.after(end):
        if not line.text.lstrip().startswith("|"):
            break
        end = line.number
    values = read_run(text, end, _FIELD_WIDTH)

    angle, count, rate = integers[_ANGLE_FROM_UP], int(integers[_COUNT]), reals[_SAMPLE_RATE]
    if count < 0:
        raise text.error("its header does not give the number of samples.")
    unit = None if kind == "unknown" else "cm/s2"
    peak = stated_peak(unit, *(f"{reals[place]:.4e}" for place in _EXTREMES))
    channel = replace(_channel(head, angle, unit), peak=peak, downward=angle == _DOWNWARD)
    if rate:
        values = take_promised(text, values, count)
        return Reading(text.name, "USGS SMC", [channel], values[:, None], 1 / rate)
    # With no sampling rate, times and values alternate; the count may be of either.
    counts_both = count % 2 == 0 and len(values) < 2 * count and is_a_few_more(max(len(values), count), count)
    pairs = take_promised(text, values, count if counts_both else 2 * count).reshape(-1, 2)
    return Reading(text.name, "USGS SMC", [channel], pairs[:, 1:], times=pairs[:, 0])


def _header_numbers(text: Text, head: list[TextLine]) -> tuple[list[float], list[float], int]:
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


def _channel(head: list[TextLine], angle: float, unit: str | None) -> Channel:
    named = re.search(r"component\s*=[ \t]*(\S+)", "\n".join(line.text for line in head[:20]), re.I)
    label = named[1] if named else ""
    if angle in (_UPWARD, _LEVEL, _DOWNWARD):
        return Channel(label, angle != _LEVEL, unit)
    return Channel(label, is_vertical(label) or None, unit)
