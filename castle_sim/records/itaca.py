"""The first format of Italy's ITACA archive: labelled lines, the quantity, then the values."""

import re

from castle_sim.records.directions import pointing
from castle_sim.records.header import Header
from castle_sim.records.numbers import counted, read_run
from castle_sim.records.reading import Reading
from castle_sim.records.stated import stated_peak
from castle_sim.records.text import Text
from castle_sim.records.units import declared_unit, unit_in_label

_FIELD_WIDTH = 14


def read_itaca(text: Text) -> Reading | None:
    header = Header.of(text, "ITACA")
    if not (header.find("Orientation") and header.find("Time Increment") and header.find("Number of Data")):
        return None
    title = next((line for line in header.lines if re.search(r"time\s+series", line.text, re.I)), None)
    if title is None:
        return None
    unit = declared_unit(text, title)
    notes: list[str] = []
    values = read_run(text, title.number, _FIELD_WIDTH)
    values = counted(text, values, int(header.number("Number of Data")), notes)

    peak_line = header.search(r"^\W*PGA([^:]{0,40}):(.*)")
    peak = stated_peak(unit_in_label(peak_line[1]), peak_line[2]) if peak_line else None
    channel = pointing(header.value("Orientation"), unit, peak)
    dt = header.number("Time Increment")
    return Reading(text.name, header.format, [channel], values[:, None], dt, notes=notes)
