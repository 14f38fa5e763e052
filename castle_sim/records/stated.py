"""What a header says of its data, to be set beside what was read."""

import re

from castle_sim.arrays import Floats
from castle_sim.records.numbers import to_number
from castle_sim.records.reading import Peak, Reading
from castle_sim.records.units import unit_size
from castle_sim.units import G

_AGREES = 0.02  # Agencies quote some peaks from before the last filter.


def stated_peak(unit: str | None, *numbers: str) -> Peak | None:
    """The largest of the numbers as a header writes them. None if it gives none, or only a zero."""
    size, written = max(((abs(to_number(number) or 0.0), number) for number in numbers), default=(0.0, ""))
    if not unit or not size:
        return None
    half_a_digit = abs(to_number(_last_digit_alone(written.strip())) or 0.0) / 2
    return Peak(size * unit_size(unit), half_a_digit * unit_size(unit))


def compare_peaks(reading: Reading, peaks: Floats) -> None:
    """`peaks` are those of the whole file, in m/s²."""
    for channel, found in zip(reading.channels, peaks, strict=True):
        if (peak := channel.peak) and abs(found - peak.size) > _AGREES * peak.size + peak.rounding:
            whose = f" for {channel.label[:40]}" if channel.label else ""
            reading.notes.append(
                f"Its header gives a peak of {peak.size / G:.4g} g{whose}, "
                f"but the data's is {found / G:.4g} g."
            )


def _last_digit_alone(number: str) -> str:
    """1.25E-3 becomes 0.01E-3."""
    digits, *exponent = re.split(r"(?=[eEdD])", number)
    return re.sub(r"0(?=\D*$)", "1", re.sub(r"\d", "0", digits)) + "".join(exponent)
