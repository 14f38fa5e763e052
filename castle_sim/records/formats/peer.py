"""PEER's AT2 files: a few lines of text, the count and time step, then the values in rows."""

import re

from castle_sim.records.channels import channel_named, is_vertical, other_quantity, unit_in_prose
from castle_sim.records.reading import Reading
from castle_sim.records.text import NUMBER, Text, TextLine, quoted, read_run, take_promised, to_number

_COUNT_LINE = re.compile(r"^[^#%]*\bNPTS\b", re.I)
_COUNT = re.compile(r"\bNPTS[\s=:]{1,20}(\d{1,12})\b", re.I)
_STEP = re.compile(rf"\bDT[\s=:]{{1,20}}({NUMBER})", re.I)
_VALUES_FIRST = re.compile(rf"[\s\"]*(\d{{1,12}})[\s,;]{{1,20}}({NUMBER})[\s,;\"]{{1,20}}NPTS", re.I)
_QUANTITY_LINE = re.compile(r"\btime (?:series|history)\b|\bunits\b", re.I)


def read_peer(text: Text) -> Reading | None:
    """The file's one component, or None if it is not in this format."""
    head = text.head()
    place = next((index for index, line in enumerate(head) if _COUNT_LINE.match(line.text)), None)
    if place is None:
        if head and re.match(r"\W*PEER\b.*\bDATABASE RECORD", head[0].text, re.I) and len(head) <= 4:
            raise text.error("the file is cut short: it ends before NPTS and DT.", text.last_line)
        return None
    above = head[:place]
    _refuse_other_quantities(text, above)
    count, dt = _count_and_step(text, head[place])
    values = take_promised(text, read_run(text, head[place].number), count)

    prose = [line.text for line in above]
    channel = channel_named(_component(prose), unit_in_prose(prose))
    is_peer = any("peer" in line.lower() for line in prose) and not re.search(r"\bunits\b", str(prose), re.I)
    usual_unit = "g" if is_peer else None
    return Reading(text.name, "PEER AT2", [channel], values[:, None], dt, usual_unit=usual_unit)


def _refuse_other_quantities(text: Text, above: list[TextLine]) -> None:
    for line in above:
        if _QUANTITY_LINE.search(line.text) and (quantity := other_quantity(line.text)):
            raise text.wrong_quantity_error(quantity, line.number)


def _count_and_step(text: Text, line: TextLine) -> tuple[int, float]:
    if match := _VALUES_FIRST.match(line.text):
        return int(match[1]), to_number(match[2]) or 0.0
    count, step = _COUNT.search(line.text), _STEP.search(line.text)
    if not count or not step:
        raise text.error(
            f"expected a line like 'NPTS= 4000, DT= .01 SEC', not {quoted(line.text)}.", line.number
        )
    return int(count[1]), to_number(step[1]) or 0.0


def _component(prose: list[str]) -> str:
    """The last word of the line that names the earthquake and the station, such as 180 or UP."""
    titles = [line for line in prose if not _QUANTITY_LINE.search(line) and "database" not in line.lower()]
    if not titles:
        return ""
    title = re.sub(r"\([^()]*\)", "", titles[-1])
    for part in re.split(r"[,;]", title)[2:]:
        if is_vertical(part.strip()):
            return part.strip()
    words = re.findall(r"\b[a-z]{2}z[._]\d\d\b|[a-z]-[a-z]\b|[^\W_]+", title, re.I)
    return words[-1] if words else ""
