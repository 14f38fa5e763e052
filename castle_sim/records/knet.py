"""The ASCII format of Japan's K-NET and KiK-net: 17 labelled lines, then counts."""

import re

from castle_sim.records.numbers import NUMBER, counted, read_run, to_number
from castle_sim.records.reading import Channel, Reading
from castle_sim.records.text import Line, Text

# KiK-net numbers its channels: three down the borehole, then three at the surface.
_KIK_NET = {
    str(number): f"{place} {direction}"
    for place, first in (("borehole", 1), ("surface", 4))
    for number, direction in enumerate(("N-S", "E-W", "U-D"), first)
}
_FIELD_WIDTH = 9


def read_knet(text: Text) -> Reading | None:
    """The file's one component, or None if it is not in this format."""
    head = text.head()
    if not (_line(head, r"Origin Time\s") and _line(head, r"Lat\.") and _line(head, r"Long\.")):
        return None
    (rate,) = _numbers(text, head, "Sampling Freq(Hz)", rf"({NUMBER})")
    (seconds,) = _numbers(text, head, "Duration Time(s)", rf"({NUMBER})")
    gal, counts = _numbers(text, head, "Scale Factor", rf"({NUMBER}) ?\(gal\) ?/ ?({NUMBER})")
    direction = _field(text, head, "Dir.", r"([\w-]+)")[0].upper()
    direction = _KIK_NET.get(direction, direction)

    values = read_run(text, _required(text, head, "Memo.").number)
    counted(text, values[: round(rate * seconds)], round(rate * seconds))
    _check_last_count(text)
    values = (values - values.mean() if len(values) else values) * gal / counts
    channel = Channel(direction, direction.replace("-", "").endswith("UD"), "gal")
    notes = ["Counts were scaled as its header says, and their steady offset was removed."]
    return Reading(text.name, "K-NET/KiK-net", [channel], values[:, None], 1 / rate, notes=notes)


def _line(head: list[Line], pattern: str) -> Line | None:
    return next((line for line in head if re.match(pattern, line.text.lstrip(), re.I)), None)


def _required(text: Text, head: list[Line], label: str) -> Line:
    if line := _line(head, re.escape(label)):
        return line
    raise text.error(f"the K-NET header is cut short or damaged: it has no {label!r} line.", head[-1].number)


def _field(text: Text, head: list[Line], label: str, pattern: str) -> tuple[str, ...]:
    line = _required(text, head, label)
    if match := re.match(pattern, line.text.lstrip()[len(label) :].lstrip(), re.I):
        return match.groups()
    raise text.error(f"cannot read the value of {label!r}.", line.number)


def _numbers(text: Text, head: list[Line], label: str, pattern: str) -> list[float]:
    numbers = [to_number(field) or 0.0 for field in _field(text, head, label, pattern)]
    if min(numbers) < 1e-9:
        raise text.error(f"{label!r} must be above 0.", _required(text, head, label).number)
    return numbers


def _check_last_count(text: Text) -> None:
    """Counts stand right-aligned in columns, so one that was cut ends early."""
    if text.ends_abruptly:
        before, last = (len(line.rstrip()) % _FIELD_WIDTH for line in text.lines[-2:])
        if before == _FIELD_WIDTH - 1 != last:
            raise text.error("the file is cut short within its last number.", text.last_line)
