"""A booklet's sections set out on sheets of paper. Millimetres, from the top left corner."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from castle_sim.output.instructions.drawing import (
    CAUTION,
    CAUTION_TINT,
    FAINT,
    GREY,
    INK,
    NEW,
    WHITE,
    Anchor,
    Drawing,
    Label,
)
from castle_sim.output.instructions.sections import CREDIT, WIDTH, Figure, Section

TOP, BOTTOM = 12.0, 15.0
BODY, CAPTION, HEADING, TITLE = 3.0, 2.8, 4.6, 9.0  # Sizes of lettering.
LEADING = 1.36
GAP, BETWEEN_SECTIONS = 3.0, 6.0
STEP_BOX, INDENT = 11.0, 19.0

Measure: TypeAlias = Callable[[str, float, bool], float]  # The width of a text of a size, bold or not.


class Placed(NamedTuple):
    x: float
    y: float
    drawing: Drawing


Row: TypeAlias = list[Placed]  # What cannot be split between pages, placed from its own top left.


def pages(
    title: str, sections: Iterable[Section], width: float, height: float, measure: Measure
) -> Iterator[list[Placed]]:
    """A section starts a new page if it does not fit, and is split only if no page could hold it."""
    setter, left, bottom = _Setter(measure), (width - WIDTH) / 2, height - BOTTOM
    page: list[Placed] = []
    y, number = TOP, 1
    for section in sections:
        rows = setter.rows(section)
        needs = [sum(map(_height, rows)), *map(_height, rows[1:])]
        for index, (row, need) in enumerate(zip(rows, needs, strict=True)):
            if page and y + need > bottom:
                yield [*page, Placed(left, height - 11, _footer(title, number))]
                page, y, number = [], TOP, number + 1
            if page and index == 0:
                page.append(Placed(left, y - BETWEEN_SECTIONS / 2 - 0.5, _rule()))
            page += [Placed(left + one.x, y + one.y, one.drawing) for one in row]
            y += _height(row)
        y = height if section.is_cover else y + BETWEEN_SECTIONS
    yield [*page, Placed(left, height - 11, _footer(title, number))]


def _height(row: Row) -> float:
    return max(one.y + one.drawing.height for one in row)


def _rule() -> Drawing:
    drawing = Drawing(WIDTH, 1)
    drawing.line([(0, 0.5), (WIDTH, 0.5)], FAINT, 0.2)
    return drawing


def _footer(title: str, number: int) -> Drawing:
    marks = [
        Label(0, 2, CREDIT if number == 1 else title, GREY, 2.4, anchor="start"),
        Label(WIDTH, 2, str(number), GREY, 2.4, anchor="end"),
    ]
    return Drawing(WIDTH, 4, marks=[*marks])


class _Setter:
    """Sets sections as rows, in a font whose widths it can measure."""

    def __init__(self, measure: Measure) -> None:
        self._measure = measure

    def rows(self, section: Section) -> list[Row]:
        return [
            *self._header(section),
            *map(self._warning, section.warnings),
            *_flowed([self._captioned(figure) for figure in section.figures]),
            *(self._item(text, number) for text, number in section.items),
        ]

    def _header(self, section: Section) -> list[Row]:
        """The cards go beside the title if there is room, and otherwise under it."""
        size, indent = TITLE if section.is_cover else HEADING, STEP_BOX + GAP if section.step else 0.0
        title = self._text(section.title, WIDTH - indent, size, INK, is_bold=True)
        subtitle = self._text(section.subtitle, WIDTH - indent, BODY, GREY)
        subtitle.height += GAP
        row = [Placed(indent, 0, title), Placed(indent, title.height, subtitle)]
        if section.step:
            box = Drawing(STEP_BOX, STEP_BOX)
            box.box(0, 0, STEP_BOX, STEP_BOX - 0.5, INK)
            box.marks.append(
                Label(STEP_BOX / 2, 5.2, str(section.step), WHITE, 5.5 if section.step < 100 else 4, True)
            )
            row.append(Placed(0, 0, box))
        kit = _flowed([self._beside(figure) for figure in section.kit])
        taken = indent + max(
            self._measure(section.title, size, True), self._measure(section.subtitle, BODY, False)
        )
        if len(kit) == 1 and not section.is_cover and (spare := WIDTH - _width(kit[0]) + GAP) > taken + GAP:
            return [row + [Placed(one.x + spare, one.y + 1, one.drawing) for one in kit[0]]]
        return [row, *kit]

    def _beside(self, figure: Figure) -> Row:
        width = max(self._measure(line, CAPTION, False) for line in figure.caption.split("\n")) + GAP
        text = self._text(figure.caption, width, CAPTION, INK)
        return [
            Placed(0, 0, figure.drawing),
            Placed(figure.drawing.width + 1.5, (figure.drawing.height - text.height) / 2, text),
        ]

    def _captioned(self, figure: Figure) -> Row:
        text = self._text(figure.caption, figure.drawing.width, CAPTION, INK, anchor="middle")
        return [Placed(0, 0, figure.drawing), Placed(0, figure.drawing.height, text)]

    def _warning(self, words: str) -> Row:
        text = self._text(words, WIDTH - 7, BODY, INK)
        box = Drawing(WIDTH, text.height + 4.5)
        box.box(0, 0, WIDTH, text.height + 2.4, CAUTION_TINT)
        box.box(0, 0, 1.2, text.height + 2.4, CAUTION)
        return [Placed(0, 0, box), Placed(4, 1.2, text)]

    def _item(self, words: str, number: str) -> Row:
        indent = INDENT if number else 0.0
        text = self._text(words, WIDTH - indent, BODY, INK)
        text.height += 1.2
        return [
            Placed(0, 0, self._text(number, 2 * INDENT, BODY, NEW, is_bold=True)),
            Placed(indent, 0, text),
        ]

    def _text(
        self,
        text: str,
        width: float,
        size: float,
        colour: str,
        is_bold: bool = False,
        anchor: Anchor = "start",
    ) -> Drawing:
        lines = [line for part in text.splitlines() for line in self._wrapped(part, width, size, is_bold)]
        x = width / 2 if anchor == "middle" else 0.0
        drawing = Drawing(width, len(lines) * size * LEADING)
        for index, line in enumerate(lines):
            drawing.marks.append(
                Label(x, (index + 0.5) * size * LEADING, line, colour, size, is_bold, anchor)
            )
        return drawing

    def _wrapped(self, text: str, width: float, size: float, is_bold: bool) -> Iterator[str]:
        """Lines break at spaces, though not before a unit, and inside a word that is too long for one."""
        text = text.replace(" mm", "\N{NO-BREAK SPACE}mm")
        while text:
            end, used = 0, 0.0
            while end < len(text) and (used := used + self._measure(text[end], size, is_bold)) <= width:
                end += 1
            if end < len(text) and " " in text[1 : end + 1]:
                end = text.rindex(" ", 1, end + 1)
            yield text[: max(end, 1)].replace("\N{NO-BREAK SPACE}", " ")
            text = text[max(end, 1) :].lstrip(" ")


def _width(row: Row) -> float:
    return max(one.x + one.drawing.width for one in row)


def _flowed(blocks: Sequence[Row]) -> list[Row]:
    """Blocks side by side, in as many rows as they need, with a gap under each row."""
    rows: list[Row] = []
    for block in blocks:
        x = _width(rows[-1]) + GAP if rows else WIDTH
        if x + _width(block) > WIDTH + 1e-6:
            rows.append([])
            x = 0.0
        rows[-1] += [Placed(x + one.x, one.y, one.drawing) for one in block]
    return [[*row, Placed(0, _height(row), Drawing(0, GAP - 0.5))] for row in rows]
