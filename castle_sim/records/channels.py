"""What a header says of a channel: which way it points, and its peak."""

import re

from castle_sim.arrays import Floats
from castle_sim.records.numbers import half_last_digit, to_number
from castle_sim.records.reading import Channel, Peak, Reading
from castle_sim.records.units import unit_size
from castle_sim.units import G

# A SEED code is a band, an instrument and a direction, and a location code may follow: BHZ00.
SEED_VERTICAL = r"[bcdefhlms][hnlgp]z(?:[._]?\d\d?)?"
_DOWNWARD = r"dwn|down|dn|-v|-z"
_VERTICAL = re.compile(
    rf"\+?(?:up?|u-?d\d?|v\d?|ver|vert|vrt|vertical|z|{SEED_VERTICAL})|({_DOWNWARD})", re.I
)
_HORIZONTAL = re.compile(
    r"\d{1,3}|[ns]\d{1,2}[ew]|[nsew]|n-?s|s-?n|e-?w|w-?e|[bcdefhlms][hnlgp][ne](?:[._]?\d\d?)?", re.I
)
_AGREES = 0.02  # Agencies quote some peaks from before the last filter.
_CONTRADICTS = 2.0  # A factor that no filter explains. The nearest units, cm and inches, differ by 2.54.


def is_vertical(direction: str) -> bool | None:
    """None where the name does not tell."""
    return True if _VERTICAL.fullmatch(direction) else False if _HORIZONTAL.fullmatch(direction) else None


def channel_named(direction: str, unit: str | None, peak: Peak | None = None, label: str = "") -> Channel:
    """The channel that a file calls by a direction, such as UP, 360, N10E or HNZ."""
    match = _VERTICAL.fullmatch(direction)
    return Channel(label or direction, is_vertical(direction), unit, peak, downward=bool(match and match[1]))


def is_only_numbered(label: str) -> bool:
    """Whether a label holds a SEED code such as HN1, which names no direction."""
    return re.search(r"(?<![a-z])[bcdefhlms][hnlgp][123](?!\d)", label, re.I) is not None


def stated_peak(unit: str | None, *numbers: str) -> Peak | None:
    """The largest of the numbers as a header writes them. None if it gives none, or only a zero."""
    size, written = max(((abs(to_number(number) or 0.0), number) for number in numbers), default=(0.0, ""))
    if not unit or not size:
        return None
    return Peak(size * unit_size(unit), half_last_digit(written) * unit_size(unit))


def compare_peaks(reading: Reading, peaks: Floats, centred_peaks: Floats) -> None:
    """Note a peak that differs a little from the header's, and refuse one that differs as a wrong unit does.

    The peaks are those of the whole file in m/s², as written and with each channel's mean taken out.
    """
    for channel, found, centred in zip(reading.channels, peaks, centred_peaks, strict=True):
        if not (peak := channel.peak) or abs(found - peak.size) <= _AGREES * peak.size + peak.rounding:
            continue
        whose = f" for {channel.label[:40]}" if channel.label else ""
        difference = (
            f"header gives a peak of {peak.size / G:.4g} g{whose}, but the data's is {found / G:.4g} g."
        )
        if not any(peak.size / _CONTRADICTS < size < peak.size * _CONTRADICTS for size in (found, centred)):
            raise reading.error(
                f"its {difference} Check the unit, or correct the header if the data were edited."
            )
        reading.notes.append(f"Its {difference}")
