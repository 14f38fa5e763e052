"""The ASCII format of Japan's K-NET and KiK-net: 17 labelled lines, then counts."""

from castle_sim.records.channels import stated_peak
from castle_sim.records.formats.header import Header
from castle_sim.records.reading import Channel, Reading
from castle_sim.records.text import NUMBER, Text, read_run, take_promised

# KiK-net numbers its channels: three down the borehole, then three at the surface.
_KIK_NET = {
    str(number): f"{place} {direction}"
    for place, first in (("borehole", 1), ("surface", 4))
    for number, direction in enumerate(("N-S", "E-W", "U-D"), first)
}
_FIELD_WIDTH = 9


def read_knet(text: Text) -> Reading | None:
    """The file's one component, or None if it is not in this format."""
    header = Header.of(text, "K-NET")
    if not all(header.search(rf"^\s*{label}") for label in (r"Origin Time\s", r"Lat\.", r"Long\.")):
        return None
    rate = header.number("Sampling Freq(Hz)")
    count = round(rate * header.number("Duration Time(s)"))
    gal, counts = header.numbers("Scale Factor", rf"({NUMBER}) ?\(gal\) ?/ ?({NUMBER})")
    direction = header.fields("Dir.", r"([\w-]+)")[0].upper()
    direction = _KIK_NET.get(direction, direction)

    values = read_run(text, header.required("Memo.").number)
    take_promised(text, values[:count], count)
    _check_last_count(text)
    values = (values - values.mean() if len(values) else values) * gal / counts
    peak = stated_peak("gal", header.value("Max. Acc. (gal)"))
    channel = Channel(direction, direction.replace("-", "").endswith("UD"), "gal", peak)
    notes = ["Counts were scaled as its header says, and their steady offset was removed."]
    if len(values) >= count + rate:  # The duration is in whole seconds.
        notes.append(f"It holds {len(values):,} samples, but its header says {count:,}.")
    return Reading(text.name, "K-NET/KiK-net", [channel], values[:, None], 1 / rate, notes=notes)


def _check_last_count(text: Text) -> None:
    """Counts stand right-aligned in columns, so one that was cut ends early."""
    if text.ends_abruptly:
        before, last = (len(line.rstrip()) % _FIELD_WIDTH for line in text.lines[-2:])
        if before == _FIELD_WIDTH - 1 != last:
            raise text.error("the file is cut short within its last number.", text.last_line)
