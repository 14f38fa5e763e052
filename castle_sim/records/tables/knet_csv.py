"""The CSV form of K-NET and KiK-net: a table, under a header that gives each value below its name."""

from collections.abc import Sequence
from dataclasses import replace

from castle_sim.records.picks import HOW_TO_CHOOSE
from castle_sim.records.reading import Pick, Reading
from castle_sim.records.tables.labels import Column
from castle_sim.records.tables.sniffing import TableLayout, split
from castle_sim.records.text import Text, take_promised, to_number

FORMAT = "K-NET CSV"
_TIME_COLUMNS = 2
_KIK_NET_AXES = ("horizontal", "horizontal", "vertical") * 2


def is_knet_csv(layout: TableLayout) -> bool:
    return any(FORMAT in line.text.upper() for line in layout.above)


def with_directions(text: Text, layout: TableLayout, picks: Sequence[Pick]) -> TableLayout:
    """KiK-net only numbers its six channels."""
    times, channels = layout.columns[:_TIME_COLUMNS], layout.columns[_TIME_COLUMNS:]
    if len(channels) != len(_KIK_NET_AXES):
        return layout
    if not picks:
        raise text.error(
            f"it has KiK-net's 6 channels. {HOW_TO_CHOOSE}: 4,5,6 for the surface, or 1,2,3 for the borehole."
        )
    directed = [replace(column, axis=axis) for column, axis in zip(channels, _KIK_NET_AXES, strict=True)]
    return replace(layout, columns=times + directed)


def complete(reading: Reading, text: Text, layout: TableLayout, columns: list[Column]) -> None:
    """Take out the offsets of the `columns` that were read, and see that no row is missing."""
    offsets = dict(zip(_below(layout, "offset"), _numbers(_below(layout, "offset", 2)), strict=False))
    if any(offsets.values()):
        reading.values = reading.values - [offsets.get(column.label.lower(), 0.0) for column in columns]
        reading.notes.append("The offsets that its header gives were removed.")
    rates, durations = (_numbers(_below(layout, name)) for name in ("samplingfreq", "durationtime"))
    for rate, seconds in zip(rates, durations, strict=False):
        promised = max(round(rate * seconds), 0)
        take_promised(text, reading.values[:promised], promised)


def _below(layout: TableLayout, name: str, lines: int = 1) -> list[str]:
    """The cells so many `lines` below a name in the header, which may have kept its commas."""
    rows = [row for line in layout.above if (row := line.text.lower().replace('"', "").strip(" #,;\t"))]
    row = next((row for above, row in zip(rows, rows[lines:], strict=False) if above.startswith(name)), "")
    separator = layout.separator if layout.separator in row else ","
    return [cell.strip(" #") for cell in split(row, separator)]


def _numbers(cells: list[str]) -> list[float]:
    return [to_number(cell) or 0.0 for cell in cells]
