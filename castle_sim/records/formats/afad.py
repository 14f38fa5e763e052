"""The older text format of Türkiye's AFAD: labelled lines, a row of directions, then three columns in gal."""

import re

from castle_sim.records.channels import channel_named, is_vertical, stated_peak
from castle_sim.records.formats.header import Header
from castle_sim.records.reading import Reading
from castle_sim.records.text import SIGNED, Text, TextLine, read_rows, take_promised

_FIELD_WIDTH = 12


def read_afad(text: Text) -> Reading | None:
    header = Header.of(text, "AFAD")
    if not header.search(r"^\W*STRONG\s+GROUND\s+MOTION\s+RECORDS\s+OF\s+T"):
        return None
    count, dt = int(header.number("NUMBER OF DATA")), header.number("SAMPLING INTERVAL")
    names = next((line for line in header.lines if _directions(line)), None)
    if names is None:
        raise text.error("the AFAD header is cut short or damaged: it has no line like 'N-S E-W U-D'.")
    directions = _directions(names)
    rows = take_promised(text, read_rows(text, names.number, len(directions), _FIELD_WIDTH), count)

    peaks = dict(re.findall(rf"\((\w-\w)\)\s*({SIGNED})", header.value("RAW PGA VALUES").upper()))
    channels = [channel_named(name, "gal", stated_peak("gal", peaks.get(name, ""))) for name in directions]
    return Reading(text.name, header.format, channels, rows, dt)


def _directions(line: TextLine) -> list[str]:
    """The names on a line that holds nothing but directions."""
    names = re.findall(r"[\w.-]+", line.text.upper())
    return names if all(name[0].isalpha() and is_vertical(name) is not None for name in names) else []
