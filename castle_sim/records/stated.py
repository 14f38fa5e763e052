"""What a header says of its data, to be set beside what was read."""

from castle_sim.arrays import Floats
from castle_sim.records.numbers import half_last_digit, to_number
from castle_sim.records.reading import Peak, Reading
from castle_sim.records.units import unit_size
from castle_sim.units import G

_AGREES = 0.02  # Agencies quote some peaks from before the last filter.
_CONTRADICTS = 2.0  # A factor that no filter explains. The nearest units, cm and inches, differ by 2.54.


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
