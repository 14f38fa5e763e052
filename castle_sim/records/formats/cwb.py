"""The text format of Taiwan's Central Weather Bureau: labelled comments, then time and three components."""

import re
from dataclasses import replace

from castle_sim.records.channels import channel_named, declared_unit, stated_peak
from castle_sim.records.formats.header import Header
from castle_sim.records.reading import Channel, Reading
from castle_sim.records.text import NUMBER, SIGNED, Text, half_last_digit, read_rows, take_promised

_FIELD_WIDTH = 10


def read_cwb(text: Text) -> Reading | None:
    header = Header.of(text, "CWB")
    if not (sequence := header.find("DataSequence")):
        return None
    named = re.findall(r"\b([UNEZ])\b(?: ?\(([-+])\))?", sequence.text.upper())
    if not named or "time" not in sequence.text.lower():
        raise text.error("expected a line like '#DataSequence: Time U(+); N(+); E(+)'.", sequence.number)
    unit = declared_unit(text, header.find("AmplitudeUnit"))
    last = max(
        [sequence.number, *(line.number for line in header.lines if line.text.lstrip(' "').startswith("#"))]
    )
    rows = read_rows(text, last, 1 + len(named), _FIELD_WIDTH)

    channels = [_channel(header, letter, sign, unit) for letter, sign in named]
    reading = Reading(text.name, header.format, channels, rows[:, 1:], times=rows[:, 0])
    if header.find("RecordLength") and header.find("SampleRate"):
        rate = header.number("SampleRate")
        promised = round(header.number("RecordLength") * rate)
        rounding = half_last_digit(header.fields("RecordLength", rf"[\s/]*({NUMBER})")[0])
        if len(rows) < promised - rounding * rate - 1:
            take_promised(text, rows, promised)
        if abs(len(rows) - promised) > 1:
            reading.notes.append(f"It holds {len(rows):,} samples, but its header says {promised:,}.")
    return reading


def _channel(header: Header, letter: str, sign: str, unit: str | None) -> Channel:
    extremes = re.findall(SIGNED, header.value(f"AmplitudeMAX. {letter}"))
    channel = channel_named(letter, unit, stated_peak(unit, *extremes))
    return replace(channel, downward=bool(channel.vertical) and sign == "-")
