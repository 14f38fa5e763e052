"""What the free text above a table says of it. `channels` finds its unit, and `timing` its step."""

import re

from castle_sim.records.channels import (
    SEED_VERTICAL,
    other_quantity,
    stated_peak,
    unit_in_label,
    unit_in_prose,
)
from castle_sim.records.reading import Peak, Reading
from castle_sim.records.text import SIGNED, Text, TextLine

# A line with one of these words speaks of the site, the device or a peak, and not of the data.
_ASIDE = re.compile(
    r"accel|position|speed|wave|vs30|peak|pg[vd]|depth|height|elevation|altitud|distance", re.I
)
_ONE_VALUE = re.compile(r"[^,;]{0,60}[)\]]\s{0,40}[:=][\s/]{0,20}[-+]?\.?\d")  # Such as "Radius (m): 12".
_SAID_VERTICAL = re.compile(
    rf"\b(?:component|channel|stream|direction|orientation)\W{{1,30}}(?:up|u-?d|vertical|z|{SEED_VERTICAL})\b",
    re.I,
)
_COUNT = re.compile(r"\b(?:npts|ndata|number of (?:data|points|samples))[\s=:,;]{1,30}(\d{1,12})\b", re.I)
_PEAK = re.compile(rf"\b(?:pga|peak acc\w*)([^:=]{{0,20}})[:=]\s*({SIGNED})([^,;\d]{{0,12}}2?)", re.I)


def refuse_other_quantities(text: Text, lines: list[TextLine]) -> None:
    if unit_in_prose([line.text for line in lines]) is None:
        for line in lines:
            if not _ASIDE.search(line.text) and (quantity := other_quantity(_ONE_VALUE.sub("", line.text))):
                raise text.wrong_quantity_error(quantity, line.number)


def says_vertical(prose: list[str]) -> bool:
    return any(map(_SAID_VERTICAL.search, prose))


def peak_in_prose(prose: list[str]) -> Peak | None:
    match = next(filter(None, map(_PEAK.search, prose)), None)
    return stated_peak(unit_in_label(match[1]) or unit_in_label(match[3]), match[2]) if match else None


def compare_count(reading: Reading, prose: list[str]) -> None:
    """Refuse a table with fewer samples than its comments promise. With more, all of them are played."""
    match = next(filter(None, map(_COUNT.search, prose)), None)
    if not match or (promised := int(match[1])) == len(reading.values):
        return
    difference = f"holds {len(reading.values):,} samples, but its header says {promised:,}."
    if len(reading.values) < promised:
        raise reading.error(f"the file is cut short: it {difference} If that was meant, correct the header.")
    reading.notes.append(f"It {difference}")
