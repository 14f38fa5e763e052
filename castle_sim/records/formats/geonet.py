"""New Zealand's GeoNet V1A and V2A: for each component 16 lines of text, 100 numbers, then the series."""

import re

from castle_sim.records.channels import channel_named, stated_peak
from castle_sim.records.formats.header import Header, sections
from castle_sim.records.reading import Reading
from castle_sim.records.text import NUMBER, SIGNED, Text, end_of_run, read_run, take_promised, to_number

_TITLE = re.compile(r"\W{0,80}(?:un)?corrected\s+accelerogram\b", re.I)
_INTEGERS = re.compile(r"\s*-?\d+(?:\s+-?\d+){9}\s*")
_FIELD_WIDTH = 8
_HEADER_NUMBERS = 100
# Places among those numbers, from 0: the samples of velocity and of displacement, and the time step.
_OTHER_SERIES, _STEP = slice(34, 36), 65


def read_geonet(text: Text) -> list[Reading] | None:
    header = Header.of(text, "GeoNet")
    if not (header.search(f"^{_TITLE.pattern}") and header.find("Site") and header.find("Number of points")):
        return None
    return [_component(section) for section in sections(text, header.format, _TITLE)]


def _component(header: Header) -> Reading:
    text = header.text
    count = int(header.number("Number of points"))
    (direction,) = header.fields("Component", r"(\S+)")
    after = header.required("Component").number
    start = next((n for n, line in header.lines if n > after and _INTEGERS.fullmatch(line)), None)
    if start is None:
        raise text.error("the GeoNet header is cut short or damaged: it has no block of integers.", after)
    end = end_of_run(text, start)
    numbers = read_run(text, start - 1, _FIELD_WIDTH, end)
    others = max(0, int(numbers[_OTHER_SERIES].sum()))
    values = take_promised(text, numbers[_HEADER_NUMBERS:], count + others, end)[:count]

    if scale := header.search(rf"readings in units of\s+({NUMBER})\s+mm"):
        values = values * (to_number(scale[1]) or 1.0)

    peak = stated_peak("mm/s2", *re.findall(rf"peak\s+({SIGNED})\s+mm", header.value("Acceleration").lower()))
    channel = channel_named(direction, "mm/s2", peak)
    return Reading(text.name, header.format, [channel], values[:, None], float(numbers[_STEP]))
