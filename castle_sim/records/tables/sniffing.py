"""Where the table is in a text file: its separator, its first row and its header."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from castle_sim.records.channels import other_quantity, unit_in_label, unit_in_prose
from castle_sim.records.tables.labels import Column, ColumnKind, columns_named
from castle_sim.records.text import HEAD_LINES, Text, TextLine, quoted, to_number
from castle_sim.records.timing import clock_seconds, step_in_prose

SPACES = " "
_SEPARATORS = (";", "\t", "|", ",", SPACES)
_COMMENTS = ("#", "%", "$", "!", "//", "```")
_MISSING = re.compile(r"[-+]?(?:nan|inf\w*|n/?a|null|none|#[a-z/0]+[!?]?|[\d.,]+(?:e[-+]?\d+)?\W?)", re.I)
_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|[A-Z/0]+[!?])")
_DECIMAL_COMMA = re.compile(r"\s*[-+]?\d+(?:,\d+)?(?:[eE][-+]?\d+)?\s*")
_REMARK = re.compile(r"[:=]\s*\S|\d[-./]\d")  # Such as "Filter: 0.2 to 20 Hz".
# No title is only a number after a word that hedges it.
_HEDGED = re.compile(
    r"(?:approx\w*|about|around|roughly|circa|ca|est|estimated|[~≈<>≤≥])\.? ?[-+−]?[.,]?\d[-+\d.,e]*", re.I
)
_PROBE_LINES = 40
_HEADER_REACH = 4  # Lines above the data in which the columns' names may stand.
_MAX_COLUMNS = 200


@dataclass(frozen=True)
class TableLayout:
    """How a table is written. Lines count from 1."""

    separator: str
    first_line: int
    numeric: tuple[bool, ...]  # For each cell of a usual row.
    columns: list[Column]
    header_line: int | None
    above: list[TextLine]  # Every line before the first row.
    chosen: tuple[Column, ...] = ()  # The accelerations, if the user chose them.

    @classmethod
    def find(cls, text: Text) -> "TableLayout":
        lines = list(islice(_uncommented(text.after(0)), HEAD_LINES + _PROBE_LINES))
        separator, numeric = _row_shape(text, lines)
        first = _first_row(lines, separator, numeric)
        above = [line for line in text.head() if line.number < first.number]
        header_line, labels = _header(text, above, separator, numeric, len(split(first.text, separator)))
        if len(labels) == 1:
            _refuse_word_as_first_value(text, above, header_line, first)
        return cls(separator, first.number, numeric, columns_named(labels), header_line, above)

    def rows(self, text: Text) -> Iterator[tuple[int, list[str]]]:
        """Each row's line number and cells. A line with cells only beside the table is no row."""
        for line in _uncommented(text.after(self.first_line - 1)):
            if cells := _row(line.text, self.separator, len(self.columns)):
                yield line.number, cells


def split(line: str, separator: str) -> list[str]:
    if separator == SPACES:
        return line.replace('"', " ").split()
    if '"' in line:
        return next(csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True))
    return line.split(separator)


def _uncommented(lines: Iterator[TextLine]) -> Iterator[TextLine]:
    for line in lines:
        content = line.text.strip(' \t,;|"')
        if content and (not content.startswith(_COMMENTS) or _SPREADSHEET_ERROR.match(content)):
            yield line


def _trimmed(cells: list[str]) -> list[str]:
    while cells and not cells[-1].strip():
        cells.pop()
    return cells


def _row(line: str, separator: str, width: int) -> list[str]:
    """Past a table's `width`, a blank or a word begins what stands beside it, such as "Peak, 0.3"."""
    cells = split(line, separator)
    end = next((i for i in range(width, len(cells)) if to_number(cells[i]) is None), len(cells))
    return _trimmed(cells[:end])


def _shape(line: str, separator: str) -> tuple[bool, ...]:
    """Which cells hold a number or a time of day, up to the last that does."""
    cells = split(line, separator)[:_MAX_COLUMNS]
    shape = [to_number(cell) is not None or clock_seconds(cell) is not None for cell in cells]
    while shape and not shape[-1]:
        shape.pop()
    return tuple(shape)


def _row_shape(text: Text, lines: list[TextLine]) -> tuple[str, tuple[bool, ...]]:
    """The separator, and the usual row under it, judged well below any header."""
    probe = lines[-min(_PROBE_LINES, len(lines) // 2 + 1) :]
    found = {}
    for separator in _SEPARATORS:
        used = sum(separator == SPACES or separator in line.text for line in probe)
        shapes = Counter(shape for line in probe if (shape := _shape(line.text, separator)))
        if shapes and 2 * used >= len(probe):
            found[separator] = shapes.most_common(1)[0][0]
    if not found or 2 * sum(bool(_shape(line.text, next(iter(found)))) for line in probe) < len(probe):
        raise text.no_acceleration_error(
            "found no rows of numbers. A record is a strong-motion file, a phone's export, or a table."
        )
    separator = next(iter(found))
    if separator == "," and SPACES in found and _commas_are_decimal(text, lines, probe):
        separator = SPACES
    return separator, found[separator]


def _commas_are_decimal(text: Text, lines: list[TextLine], probe: list[TextLine]) -> bool:
    """Whether a comma belongs to a number, as in the one column "0,25" or the two columns "0,01 0,25"."""
    if not all(_DECIMAL_COMMA.fullmatch(cell) for line in probe for cell in line.text.split()):
        return False
    if any(len(line.text.split()) > 1 for line in probe):
        return True
    rows = [line for line in lines if _DECIMAL_COMMA.fullmatch(line.text)]
    names = [line for line in lines if line.number < rows[0].number]
    if names:
        return len(_trimmed(split(names[-1].text, ","))) < 2
    if any(re.search(r",0\d|-0,", row.text) or "," not in row.text for row in rows):
        return True
    problem = f"{quoted(rows[0].text)} may be one number with a decimal comma, or two. Add a row of names."
    raise text.error(problem, rows[0].number)


def _first_row(lines: list[TextLine], separator: str, numeric: tuple[bool, ...]) -> TextLine:
    """The first usual row, or a damaged one just above it: that must be reported, not taken for a title."""
    place = next(index for index, line in enumerate(lines) if _shape(line.text, separator) == numeric)
    while place and _is_damaged_row(_row(lines[place - 1].text, separator, len(numeric)), numeric):
        place -= 1
    return lines[place]


def _is_damaged_row(cells: list[str], numeric: tuple[bool, ...]) -> bool:
    if any(Column.named(0, cell).kind is ColumnKind.TIME for cell in cells):
        return False
    values = [cell.strip() for cell, is_number in zip(cells, numeric, strict=False) if is_number]
    return len(cells) <= len(numeric) + 1 and any(_MISSING.fullmatch(value[:50]) for value in values)


def _refuse_word_as_first_value(
    text: Text, above: list[TextLine], header_line: int | None, first: TextLine
) -> None:
    """With no other column to show that it is a row, a spoilt first cell would pass for a title."""
    decimals = re.search(r"[.,](\d{2,})", first.text)
    for line in above[-_HEADER_REACH:]:
        cell = line.text.strip(' \t,;|"')
        is_remark = (
            cell.startswith(_COMMENTS) or re.search("[:=]", cell) or (cell.strip("-") and _are_units([cell]))
        )
        if is_remark or line.number == header_line or step_in_prose([cell]) or unit_in_prose([cell]):
            continue
        is_under_header = header_line is not None and line.number > header_line
        is_word = re.fullmatch(r"[^\W\d]+(?: [^\W\d]+)?\W?|[-?]", cell)
        # An empty cell in quotes, or one such as "about 0.08", or words and a number as fine as the next.
        is_like_a_row = (
            line.text.strip() == '""'
            or _HEDGED.fullmatch(cell[:50])
            or (decimals and re.fullmatch(rf"\D{{1,12}}\d+[.,]\d{{{len(decimals[1])}}}\D?", cell))
        )
        if (is_word and is_under_header) or (is_like_a_row and (is_under_header or line is above[-1])):
            problem = f"{quoted(cell)} is not a number" if cell else "a value is missing"
            advice = "Give the first value, or put # before the line if it is a title."
            raise text.error(f"{problem}. {advice}", line.number)


def _header(
    text: Text, above: list[TextLine], separator: str, numeric: tuple[bool, ...], widest: int
) -> tuple[int | None, list[str]]:
    """The line of the columns' names and the names, with any units from the row below; or blank names."""
    if len(numeric) == 1:  # Any line would fit as the name of one column.
        _refuse_misfit_header(text, above, separator, 1, telling={ColumnKind.TIME})
    units = [""] * _MAX_COLUMNS
    for line in reversed(above[-_HEADER_REACH:]):
        for labels in _ways_to_split(line.text, separator):
            labels = _without_side_cells(labels, len(numeric), widest)
            # Blank cells at the end of a row of units have been trimmed.
            fits = len(numeric) <= len(labels) or (len(labels) > 1 and _are_units(labels))
            if not fits or len(labels) > min(widest, _MAX_COLUMNS):
                continue
            if _are_units(labels):
                units[: len(labels)] = [label.strip("()[]-") for label in labels]
                break
            labels = [f"{name} ({unit})" if unit else name for name, unit in zip(labels, units, strict=False)]
            if _are_names(labels, separator):
                return line.number, labels
    _refuse_misfit_header(
        text, above, separator, len(numeric), telling={ColumnKind.ACCELERATION, ColumnKind.AXIS}
    )
    return None, [f"({unit})" if unit else "" for unit in units[: len(numeric)]]


def _without_side_cells(labels: list[str], width: int, widest: int) -> list[str]:
    """What follows a blank past the table's `width` names no column, nor does a remark over empty cells."""
    if "" in labels[width:]:
        labels = labels[: labels.index("", width)]
    kinds = [Column.named(0, label).kind for label in labels[:_MAX_COLUMNS]]
    is_whole = ColumnKind.UNKNOWN not in kinds[:width] and ColumnKind.ACCELERATION in kinds[:width]
    return (
        labels[:widest]
        if is_whole and set(kinds[widest:]) <= {ColumnKind.UNKNOWN, ColumnKind.OTHER}
        else labels
    )


def _ways_to_split(line: str, separator: str) -> Iterator[list[str]]:
    """A header in a comment often keeps a separator of its own, and names may hold spaces."""
    line = re.sub(r'^\s*("?)[#%$!/]+ *', r"\1", line)
    for mark in dict.fromkeys((separator, *_SEPARATORS)):
        if mark != SPACES:
            yield _trimmed([cell.strip() for cell in split(line, mark)])
    if separator == SPACES:
        yield re.split(r"\s{2,}", line.strip())
        yield re.findall(r'"[^"]*"|[^\s(\[]+(?: [xyz]\b)?(?: ?[(\[][^()\[\]]*[)\]])?|\S+', line)


def _are_units(labels: list[str]) -> bool:
    plain = [label.strip("()[]- ").lower() for label in labels]
    simple = r"|[mnuµ]?s|secs?|seconds|[mc]?m|m?g|g's|gal|[a-z]{1,3} ?/.{1,8}"
    says_more_than_time = any(unit_in_label(unit) or other_quantity(f"({unit})") for unit in plain)
    others = [unit for unit in plain if not re.fullmatch(simple, unit)]
    if any(unit_in_label(unit) for unit in plain if unit not in others):
        # Beside g, whatever does not name a time or an acceleration is some other unit, such as volts.
        others = [
            unit
            for unit in others
            if Column.named(0, unit).kind not in (ColumnKind.UNKNOWN, ColumnKind.OTHER)
        ]
    return not others and (says_more_than_time or not all(plain))


def _are_names(labels: list[str], separator: str) -> bool:
    columns = [Column.named(0, label) for label in labels]
    kinds = {column.kind for column in columns}
    if (
        len(labels) == 1
        and _REMARK.search(labels[0])
        and kinds.isdisjoint({ColumnKind.ACCELERATION, ColumnKind.AXIS})
    ):
        return False
    if all(column.is_unreadable for column in columns):
        return True
    if separator == SPACES and ColumnKind.UNKNOWN in kinds:
        return ColumnKind.TIME in kinds  # Otherwise any title with the right number of words would pass.
    return kinds != {ColumnKind.UNKNOWN} or any(column.is_unreadable for column in columns)


def _refuse_misfit_header(
    text: Text, above: list[TextLine], separator: str, width: int, telling: set[ColumnKind]
) -> None:
    """Refuse a last line that is plainly a header, with a `telling` name in it, but of another width."""
    for labels in _ways_to_split(above[-1].text, separator) if above else ():
        kinds = {Column.named(0, label).kind for label in labels[:_MAX_COLUMNS]}
        if len(labels) > 1 and ColumnKind.UNKNOWN not in kinds and kinds & telling:
            hint = " If the commas are decimal marks, separate the columns by semicolons."
            problem = f"this header names {len(labels)} columns, but the rows hold numbers in {width}."
            raise text.error(
                problem + (hint if separator == "," and width > len(labels) else ""), above[-1].number
            )
