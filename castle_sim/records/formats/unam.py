"""Mexico's standard acceleration file (ASA 2.0), from UNAM: labelled lines, then a column a channel."""

import re
from itertools import zip_longest

from castle_sim.records.channels import channel_named, declared_unit, stated_peak
from castle_sim.records.formats.header import Header
from castle_sim.records.reading import Reading
from castle_sim.records.text import Text, read_rows, take_promised, to_number

_FIELD_WIDTH = 10
_RULER = re.compile(r"\W*?-{9}\+")


def read_unam(text: Text) -> Reading | None:
    header = Header.of(text, "UNAM")
    if not header.search(r"^\W*ARCHIVO\s+EST.NDAR\s+DE\s+ACELERACI"):
        return None
    header.required("ORIENTACION")
    directions = [re.split(r"[;\s]", name)[0] for name in _each(header, "ORIENTACION")]
    dt, count = _shared(header, "INTERVALO DE MUESTREO"), int(_shared(header, "NUM. TOTAL DE MUESTRAS"))
    unit = declared_unit(text, header.find("UNIDADES DE LOS DATOS"))
    title = header.required("DATOS DE ACELERACION")
    rulers = [line.number for line in header.lines if line.number > title.number and _RULER.match(line.text)]
    if len(rulers) < 2 or not directions:
        raise text.error("the UNAM header is cut short or damaged where it names the channels.", title.number)
    rows = take_promised(text, read_rows(text, rulers[1], len(directions), _FIELD_WIDTH), count)

    peaks = _each(header, "ACEL. MAX.(Gal),")[: len(directions)]
    channels = [
        channel_named(direction, unit, stated_peak("gal", peak))
        for direction, peak in zip_longest(directions, peaks, fillvalue="")
    ]
    return Reading(text.name, header.format, channels, rows, dt)


def _each(header: Header, label: str) -> list[str]:
    """One value for each channel. A line holds those of six, with a slash before each."""
    lines = [Header(header.text, header.format, [line]).value(label) for line in header.lines]
    return [value.strip() for line in lines for value in line.split("/") if value.strip()]


def _shared(header: Header, label: str) -> float:
    if len(set(map(to_number, _each(header, label)))) > 1:
        problem = f"its channels differ in {label!r}, and such a UNAM file is not read."
        raise header.text.error(problem, header.required(label).number)
    return header.number(label)
