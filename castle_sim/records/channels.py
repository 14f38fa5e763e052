"""What a header says of a channel: which way it points, its peak, and its unit in any spelling."""

import re

from castle_sim.arrays import Floats
from castle_sim.errors import InputError, choices_hint
from castle_sim.records.reading import Channel, Peak, Reading
from castle_sim.records.text import Text, TextLine, half_last_digit, to_number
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

UNITS = {
    "g": G,
    "m/s2": 1.0,
    "cm/s2": 0.01,
    "gal": 0.01,
    "mm/s2": 0.001,
    "nm/s2": 1e-9,
    "in/s2": 0.0254,
    "ft/s2": 0.3048,
    "mg": G / 1000,
    "%g": G / 100,
}

_PER_SECOND = r"(nm|mm|cm|m|in|ft)(?:ch(?:es)?)? ?(?:/|[_ ]?per[_ ]?|[_p.·*])? ?s(?:ec(?:ond)?)?"
_SQUARED = r" ?(?:(?:\^|\*\*)?-?2|[/_] ?s(?:ec)?|s)"
_SPELLED_OUT = re.compile(rf"(?<![^\W_]){_PER_SECOND}{_SQUARED}(?![a-z\d])")
_NAMED = re.compile(r"(?<![^\W_])(gal|%g|mg|milli-?g|g)(?:'?s)?(?![^\W_])")
_VELOCITY = re.compile(r"(?<![a-z])(?:mm|cm|m|km|in|ft) ?/ ?(?:s|sec|h)(?![a-z])")
_LENGTH = re.compile(r"(?:[(\[]|units? ?(?:of|in|[=:]) ?)(?:mm|cm|m|in|ft)(?![\w/ ]*[\w/])")
_SAYS_VELOCITY = re.compile(
    r"(?<![a-z])(?:velocit|velocidad|vel(?![a-z])|speed|vitesse|snelheid|скорост)|geschwindigk|(?<!加)速度"
)
_SAYS_DISPLACEMENT = re.compile(
    r"(?<![a-z])(?:displacement|position|disp?l?(?![a-z])|d[eé]placement|desplazam|deslocam|spostam"
    r"|verschiebung|auslenkung|weg(?![a-z])|verplaatsing|перемещ|смещ)|変位|位移"
)
_BRACKETED = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_PER_COUNTS = re.compile(r"(.*?) ?/ ?(\d{1,12}(?:\.\d{0,12})?(?:e[-+]?\d)?)")
_DECLARED = re.compile(r"(?:\bunits?\b(?: of| in| are)?|\bin\b)[\s=:,;\"]{0,20}(?=([^,;\"]{1,24}))")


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


def unit_named(name: str) -> str:
    """The key of `UNITS` that a user means. For raw counts, a divisor follows it: g/16384."""
    spelling = name.strip().lower().replace("²", "2")
    divisor = ""
    if (counts := _PER_COUNTS.fullmatch(spelling)) and float(counts[2]) > 0:
        spelling, divisor = counts[1], f"/{counts[2]}"
    match = _SPELLED_OUT.fullmatch(spelling) or _NAMED.fullmatch(spelling)
    if match is None:
        raise InputError(f"{name!r} is not a unit of acceleration. {choices_hint(name, UNITS)}")
    return _key(match) + divisor


def unit_size(unit: str) -> float:
    """In m/s², of what `unit_named` gives."""
    if unit in UNITS:
        return UNITS[unit]
    whole, _, counts = unit.rpartition("/")
    return UNITS[whole] / float(counts)


def declared_unit(text: Text, line: TextLine | None) -> str | None:
    """The unit on a line that a format keeps for it. A file of another quantity is refused."""
    if line is None:
        return None
    unit = unit_in_label(line.text)
    if unit is None and (quantity := other_quantity(line.text) or other_quantity(f"({line.text.strip()})")):
        raise text.wrong_quantity_error(quantity, line.number)
    return unit


def unit_in_label(label: str) -> str | None:
    """The unit in a column's name. One with a factor, such as (0.1 g) or (g/10), is not taken."""
    label = label.lower()
    match = _SPELLED_OUT.search(label) or _NAMED.search(label)
    if match is None:
        return None
    for bracketed in _BRACKETED.findall(label):
        if match[0] in bracketed and re.search(r"\d", bracketed.replace(match[0], "")):
            return None
    return _key(match)


def unit_in_prose(lines: list[str]) -> str | None:
    """The one unit that the lines above the data declare."""
    found = set()
    for line in map(str.lower, lines):
        if re.search(r"\b(?:peak|pga|max)", line) and not re.search(r"\bunits?\b", line):
            continue  # A peak is often quoted in another unit than the data's.
        for phrase in _DECLARED.findall(line):
            match = _SPELLED_OUT.match(phrase) or _NAMED.match(phrase)
            if match and not re.match(r" ?[/*x] ?\d", phrase[match.end() :]):
                found.add(_key(match))
        found.update(unit_in_label(f"({phrase})") or "" for phrase in _BRACKETED.findall(line))
        found.update(_key(match) for match in _SPELLED_OUT.finditer(_BRACKETED.sub("", line)))
    by_size = {UNITS[unit]: unit for unit in sorted(found) if unit}
    return by_size.popitem()[1] if len(by_size) == 1 else None


def other_quantity(label: str) -> str | None:
    """Whether a label is that of a "velocity" or a "displacement", by its words or by its unit."""
    label = label.lower()
    if _SPELLED_OUT.search(label):
        return None
    if _SAYS_VELOCITY.search(label) or _VELOCITY.search(label):
        return "velocity"
    if _SAYS_DISPLACEMENT.search(label) or _LENGTH.search(label):
        return "displacement"
    return None


def _key(match: re.Match[str]) -> str:
    if match.re is _SPELLED_OUT:
        return f"{match[1]}/s2"
    return "mg" if match[1].startswith("milli") else match[1]
