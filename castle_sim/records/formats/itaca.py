"""The formats of Europe's ESM and Italy's ITACA archives: labelled lines, then the values."""

import re

from castle_sim.records.channels import channel_named, declared_unit, stated_peak, unit_in_label
from castle_sim.records.formats.header import Header
from castle_sim.records.reading import Peak, Reading
from castle_sim.records.text import Text, read_run, take_promised

_FIELD_WIDTH = 14


def read_esm(text: Text) -> Reading | None:
    """The format that both archives use now."""
    header = Header.of(text, "ESM")
    if not (header.find("SAMPLING_INTERVAL_S") and header.find("NDATA") and header.find("STREAM")):
        return None
    if "spectrum" in header.value("DATA_TYPE").lower():
        raise text.wrong_quantity_error("a spectrum", header.required("DATA_TYPE").number)
    declared_unit(text, header.find("DATA_TYPE"))
    unit = declared_unit(text, header.find("UNITS"))
    last = max(line.number for line in header.lines if ":" in line.text)
    values = take_promised(text, read_run(text, last, per_line=1), int(header.number("NDATA")))
    channel = channel_named(header.value("STREAM"), unit, _peak(header))
    dt = header.number("SAMPLING_INTERVAL_S")
    return Reading(text.name, header.format, [channel], values[:, None], dt)


def read_itaca(text: Text) -> Reading | None:
    """ITACA's first format, which names the quantity above the values."""
    header = Header.of(text, "ITACA")
    if not (header.find("Orientation") and header.find("Time Increment") and header.find("Number of Data")):
        return None
    title = next((line for line in header.lines if re.search(r"time\s+series", line.text, re.I)), None)
    if title is None:
        return None
    unit = declared_unit(text, title)
    values = read_run(text, title.number, _FIELD_WIDTH)
    values = take_promised(text, values, int(header.number("Number of Data")))
    channel = channel_named(header.value("Orientation"), unit, _peak(header))
    dt = header.number("Time Increment")
    return Reading(text.name, header.format, [channel], values[:, None], dt)


def _peak(header: Header) -> Peak | None:
    line = header.search(r"^\W*PGA([^:]{0,40}):(.*)")
    return stated_peak(unit_in_label(line[1]), line[2]) if line else None
