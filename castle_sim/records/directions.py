"""Which way a component points, going by what seismologists call it."""

import re

from castle_sim.records.reading import Channel, Peak

# A SEED code is a band, an instrument and a direction, and a location code may follow: BHZ00.
SEED_VERTICAL = r"[bcdefhlms][hnlgp]z(?:[._]?\d\d?)?"
_DOWNWARD = r"dwn|down|dn|-v|-z"
_VERTICAL = re.compile(
    rf"\+?(?:up?|u-?d\d?|v\d?|ver|vert|vrt|vertical|z|{SEED_VERTICAL})|({_DOWNWARD})", re.I
)
_HORIZONTAL = re.compile(
    r"\d{1,3}|[ns]\d{1,2}[ew]|[nsew]|n-?s|s-?n|e-?w|w-?e|[bcdefhlms][hnlgp][ne](?:[._]?\d\d?)?", re.I
)


def is_vertical(direction: str) -> bool | None:
    """None where the name does not tell."""
    return True if _VERTICAL.fullmatch(direction) else False if _HORIZONTAL.fullmatch(direction) else None


def pointing(direction: str, unit: str | None, peak: Peak | None = None, label: str = "") -> Channel:
    """The channel that a file calls by a direction, such as UP, 360, N10E or HNZ."""
    match = _VERTICAL.fullmatch(direction)
    return Channel(label or direction, is_vertical(direction), unit, peak, downward=bool(match and match[1]))


def is_only_numbered(label: str) -> bool:
    """Whether a label holds a SEED code such as HN1, which names no direction."""
    return re.search(r"(?<![a-z])[bcdefhlms][hnlgp][123](?!\d)", label, re.I) is not None
