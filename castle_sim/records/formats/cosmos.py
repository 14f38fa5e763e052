"""The COSMOS format 1.20: for each series some text, 100 integers, 100 reals, comments, then the values."""

import re
from dataclasses import replace

from castle_sim.arrays import Floats
from castle_sim.records.channels import channel_named, declared_unit, other_quantity, stated_peak
from castle_sim.records.formats.header import Header, sections
from castle_sim.records.reading import Channel, Reading
from castle_sim.records.text import Text, TextLine, field_width, read_block

_TITLE = re.compile(r"[^(]{0,60}\(format\s+v\d\d\.\d\d\s+with\b", re.I)
_COUNT = r"\W{0,80}(\d{1,12})\s+"

# Places in the two blocks, from 0. The recorder's step is not the series' step if that was resampled.
_AZIMUTH = 53
_RECORDER_STEP_S, _STEP_MS, _PEAK = 33, 61, 63
_UP, _DOWN, _VERTICAL = 400, 401, 402


def read_cosmos(text: Text) -> list[Reading] | None:
    head = Header.of(text, "COSMOS")
    if not head.search(f"^{_TITLE.pattern}"):
        return None
    every = sections(text, head.format, _TITLE)
    if accelerations := [header for header in every if "accel" in header.lines[0].text.lower()]:
        return [_series(header) for header in accelerations]
    title = every[0].lines[0]
    raise text.wrong_quantity_error(other_quantity(title.text) or "COSMOS spectra", title.number)


def _series(header: Header) -> Reading:
    text = header.text
    integers, reals = (_block(header, f"{kind}-header")[1] for kind in ("integer", "real"))
    if len(integers) <= _AZIMUTH or len(reals) <= _PEAK:
        raise text.error("a COSMOS header has 100 integers and then 100 reals.", header.lines[0].number)
    line, values = _block(header, r"(?:raw\s+)?accel")
    units = TextLine(line.number, re.sub(r".*units\s*=|\(.*|,.*", "", line.text.lower()))
    raw = "counts" if "count" in units.text else None
    unit = None if raw else declared_unit(text, units)

    peak = stated_peak(unit, f"{reals[_PEAK]:f}") if reals[_PEAK] != -999 else None
    channel = replace(_channel(header, int(integers[_AZIMUTH])), unit=unit, peak=peak)
    dt = float(reals[_STEP_MS] / 1000 if reals[_STEP_MS] > 0 else reals[_RECORDER_STEP_S])
    return Reading(text.name, header.format, [channel], values[:, None], dt, raw=raw)


def _block(header: Header, name: str) -> tuple[TextLine, Floats]:
    """Each block of numbers follows a line with their count and their Fortran format."""
    for line in header.lines:
        if match := re.match(_COUNT + name, line.text, re.I):
            return line, read_block(header.text, line.number, int(match[1]), field_width(line.text))
    raise header.text.error("the COSMOS header is cut short or damaged.", header.lines[-1].number)


def _channel(header: Header, azimuth: int) -> Channel:
    """By its azimuth; where that is unknown, by its line of text or its SEED code."""
    if azimuth in (_UP, _DOWN, _VERTICAL):
        return channel_named("Down" if azimuth == _DOWN else "Up", None)
    named = header.search(r"^\W*sta\s+chan[^:]{0,10}:\s*(up|down|\d+)\b")
    coded = header.search(r"SCNL\W{1,4}\w+\.(\w{3})\.")
    if coded and not named and (channel := channel_named(coded[1], None)).vertical is not None:
        return channel
    return channel_named(named[1] if named else str(azimuth) if 0 <= azimuth <= 360 else "", None)
