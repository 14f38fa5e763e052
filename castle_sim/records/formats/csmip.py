"""California's CSMIP Volume 2: for each channel a header, then acceleration, velocity and displacement."""

import re

from castle_sim.records.channels import channel_named, stated_peak, unit_in_label
from castle_sim.records.formats.header import Header, sections
from castle_sim.records.reading import Reading
from castle_sim.records.text import NUMBER, SIGNED, Text, field_width, read_block, to_number

_TITLE = re.compile(r"\W{0,80}corrected\s+accelerogram\b", re.I)
_DATA = re.compile(
    rf"\W{{0,80}}(\d{{1,12}})\s+points\s+of\s+accel\s+data\s+equally\s+spaced\s+at\s+({NUMBER})(.*)", re.I
)
_CHANNEL = r"\bchan\s*(\d+)\s*:\s*([^\s,;]+)"
_SERIES_OR_END = re.compile(r"(veloc|displ) data equally|accel data|end of data|/&", re.I)
_FIELD_WIDTH = 10


def read_csmip(text: Text) -> list[Reading] | None:
    header = Header.of(text, "CSMIP V2")
    if not (header.search(f"^{_TITLE.pattern}") and header.search(_CHANNEL)):
        return None
    readings = [_channel(section) for section in sections(text, header.format, _TITLE)]
    _check_ending(text)
    return readings


def _check_ending(text: Text) -> None:
    """A file that stops within a velocity or a displacement may have lost whole channels."""
    last = next(filter(None, map(_SERIES_OR_END.search, reversed(text.lines))), None)
    if last and last[1]:
        raise text.error("the file is cut short: it stops before its 'End of data' line.", text.last_line)


def _channel(header: Header) -> Reading:
    text = header.text
    found = next(((line, match) for line in header.lines if (match := _DATA.match(line.text))), None)
    if found is None:
        problem = "this CSMIP V2 channel is cut short or damaged: it has no 'points of accel data' line."
        raise text.error(problem, header.lines[0].number)
    line, data = found
    values = read_block(text, line.number, int(data[1]), field_width(data[3]) or _FIELD_WIDTH)

    named = header.search(_CHANNEL)
    direction, label = (named[2], f"Chan {named[1]}: {named[2]}") if named else ("", "")
    quoted_peak = header.search(rf"^\W*peak\s+acceleration\s*=\s*({SIGNED})\s*(\S+)")
    peak = stated_peak(unit_in_label(quoted_peak[2]), quoted_peak[1]) if quoted_peak else None
    channel = channel_named(direction, unit_in_label(data[3]), peak, label)
    dt = to_number(data[2]) or 0.0
    return Reading(text.name, header.format, [channel], values[:, None], dt, usual_unit="cm/s2")
