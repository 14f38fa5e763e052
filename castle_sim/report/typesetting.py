"""A report laid out on paper. Each block is set as strips, which no page break may split."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from castle_sim.report.diagram import (
    AMBER,
    BLUE,
    FAINT,
    GREY,
    INK,
    ORANGE,
    PALE_AMBER,
    PAPERS,
    RED,
    WHITE,
    Anchor,
    Bitmap,
    Diagram,
    Inset,
    Lettering,
    Paper,
)
from castle_sim.report.document import (
    Bar,
    Block,
    Chapter,
    DataTable,
    Facts,
    Gallery,
    Graphic,
    Headline,
    Paragraph,
    Report,
    Statistic,
    TableCell,
    printable,
)
from castle_sim.report.pdf import PdfFile

# Millimetres.
WIDTH, TOP, BOTTOM = 182.0, 12.0, 15.0  # Of the text on a page, and its margins.
GAP, STEP_BOX, NARROWEST_LABEL = 3.0, 11.0, 16.0
FOOTNOTE, CAPTION, BODY, HEADING, TITLE = 2.4, 2.8, 3.0, 4.6, 9.0  # Sizes of lettering.
PIXEL = 0.2
LEADING = 1.36  # From one line to the next, in sizes of lettering.
_COLOURS = {"good": "#1a7f37", "caution": AMBER, "bad": RED, "unknown": "#8250df"}


def write_pdf(report: Report, path: Path, paper: Paper = PAPERS["a4"]) -> None:
    """The pages are set for A4 or Letter, and enlarged for bigger paper."""
    zoom = paper.width / PAPERS["a4"].width if paper.width > PAPERS["letter"].width else 1.0
    file = PdfFile(report.title, paper, zoom)
    for number, body in enumerate(_Typesetter(file).pages(report), 1):
        page, left, foot = Diagram(file.width, file.height), (file.width - WIDTH) / 2, file.height - 9
        footer = printable(report.footer if number == 1 else report.title)
        page.marks += [
            Inset(left, TOP, body),
            Lettering(left, foot, footer, GREY, FOOTNOTE, anchor="start"),
            Lettering(left + WIDTH, foot, str(number), GREY, FOOTNOTE, anchor="end"),
        ]
        file.add_page(page)
    file.save(path)


class _Typesetter:
    def __init__(self, file: PdfFile) -> None:
        self._file = file

    def pages(self, report: Report) -> Iterator[Diagram]:
        """A chapter starts a new page if it does not fit, and is split only if no page could hold it."""
        room = self._file.height - TOP - BOTTOM
        subtitle = " · ".join(filter(None, (report.size, report.subtitle)))
        page = [self._heading(report.title, subtitle, WIDTH, TITLE), *self._icons(report.icons)]
        for block in report.blocks:
            strips = self._strips(block, WIDTH)
            if isinstance(block, Chapter):
                height = _column([*page, _rule(WIDTH, 2 * GAP), *strips]).height
                if block.starts_page or (height > room and _column(strips).height <= room):
                    yield _column(page)
                    page = []
                elif page:
                    page.append(_rule(WIDTH, 2 * GAP))
            for strip in strips:
                if page and strip.marks and _column([*page, strip]).height > room:
                    yield _column(page)
                    page = []
                page.append(strip)
        yield _column(page)

    def _strips(self, block: Block, width: float) -> list[Diagram]:
        match block:
            case Paragraph(text, "warning"):
                words = self._text(text, width - 7)
                box = Diagram(width, words.height + 4.5)
                box.box(0, 0, width, words.height + 2.4, PALE_AMBER)
                box.box(0, 0, 1.2, words.height + 2.4, AMBER)
                box.marks.append(Inset(4, 1.2, words))
                return [box]
            case Paragraph(text, style):
                lines = self._file.wrapped(_tied(text), width, BODY)
                colour = GREY if style == "aside" else INK
                return [*(self._text(line, width, colour=colour) for line in lines), Diagram(0, 1.2)]
            case Headline(word, tone, text):
                lead = self._text(word, None, HEADING, _COLOURS[tone], is_bold=True)
                return [_spaced(_row([lead, self._text(text, width - lead.width - GAP, HEADING)]))]
            case Facts():
                return list(self._facts(block, width))
            case DataTable():
                return self._table(block, width)
            case Gallery(graphics, columns):
                share = (width + GAP) / columns - GAP if columns else None
                return _flowed(self._graphic(graphic, share) for graphic in graphics)
            case Chapter():
                strips = [strip for inner in block.blocks for strip in self._strips(inner, width)]
                first, *rest = strips or [_row([])]
                return [_column([*self._header(block), first]), *rest]

    def _header(self, chapter: Chapter) -> list[Diagram]:
        """Its icons go beside the title if there is room, and otherwise under it."""
        boxes = [Diagram(STEP_BOX, STEP_BOX) for _ in range(chapter.step is not None)]
        for box in boxes:
            box.box(0, 0, STEP_BOX, STEP_BOX - 0.5, INK)
            size = 5.5 if len(str(chapter.step)) < 3 else 4
            box.marks.append(Lettering(STEP_BOX / 2, 5.2, str(chapter.step), WHITE, size, is_bold=True))
        room, icons = WIDTH - (STEP_BOX + GAP) * len(boxes), self._icons(chapter.icons)
        is_beside = len(icons) == 1 and icons[0].width < room / 2
        beside, under = (icons, []) if is_beside else ([], icons)
        heading = self._heading(
            chapter.title, chapter.subtitle, room - sum(one.width + GAP for one in beside)
        )
        return [_row([*boxes, heading, *beside]), *under]

    def _heading(self, title: str, subtitle: str, width: float, size: float = HEADING) -> Diagram:
        lines = [self._text(title, width, size, is_bold=True), self._text(subtitle, width, colour=GREY)]
        return _spaced(_column(lines), GAP)

    def _icons(self, graphics: Sequence[Graphic]) -> list[Diagram]:
        pairs = ((_picture(one, None), self._text(one.caption, None, CAPTION)) for one in graphics)
        return _flowed((_row(pair, GAP / 2, is_centred=True) for pair in pairs), 2 * GAP)

    def _graphic(self, graphic: Graphic, width: float | None) -> Diagram:
        picture = _picture(graphic, width)
        title = self._text(graphic.title, picture.width, is_bold=True)
        caption = self._text(graphic.caption, picture.width, CAPTION, anchor="middle")
        legend = (
            self._text(f"▬ {label}", picture.width, CAPTION, colour) for label, colour in graphic.legend
        )
        return _column([title, picture, caption, *legend])

    def _facts(self, facts: Facts, width: float) -> Iterator[Diagram]:
        labels = max(
            [NARROWEST_LABEL, *(self._text(label, None, is_bold=True).width for label, _ in facts.rows)]
        )
        for label, content in facts.rows:
            strips = self._strips(
                Paragraph(content) if isinstance(content, str) else content, width - labels - GAP
            )
            for index, strip in enumerate(strips):
                yield _row([self._text("" if index else label, labels, colour=ORANGE, is_bold=True), strip])

    def _table(self, table: DataTable, width: float) -> list[Diagram]:
        """Columns share the width in proportion to their widest cells, and a long text is wrapped."""
        wanted = [0.0] * len(table.headings)
        for row in (table.headings, *table.rows):
            for column, cell in enumerate(row):
                wanted[column] = max(wanted[column], min(self._cell(cell, None, "start").width, width / 3))
        widths = [want / sum(wanted) * (width - GAP * (len(wanted) - 1)) for want in wanted]
        anchors: list[Anchor] = ["end" if is_number else "start" for is_number in table.are_numbers]
        strips = [self._text(table.title, width, is_bold=True)]
        for row in (table.headings, *table.rows):
            spans = [*widths[: len(row) - 1], sum(widths[len(row) - 1 :])]
            strips.append(_column([_row(map(self._cell, row, spans, anchors)), _rule(width, 2.0)]))
        return [_column(strips[:3]), *strips[3:]]

    def _cell(self, cell: TableCell, width: float | None, anchor: Anchor) -> Diagram:
        match cell:
            case Statistic(value, interval):
                small = self._text(interval, width, FOOTNOTE, GREY, anchor=anchor)
                return _column([self._text(value, width, is_bold=True, anchor=anchor), small])
            case Bar(share, remark):
                bar = Diagram(width or WIDTH, BODY * LEADING)
                bar.box(0, 0.5, length := 0.6 * share * bar.width, BODY, BLUE)
                bar.marks.append(Inset(length + 1, 0, self._text(remark, None)))
                return bar
        return self._text(f"{cell:,}" if isinstance(cell, int) else cell, width, anchor=anchor)

    def _text(
        self,
        text: str,
        width: float | None,
        size: float = BODY,
        colour: str = INK,
        is_bold: bool = False,
        anchor: Anchor = "start",
    ) -> Diagram:
        """Wrapped. With no width, it takes as much as it needs."""
        text = _tied(text)
        width = width or self._file.text_width(text, size, is_bold) + 0.5
        x, pitch = {"start": 0.0, "middle": width / 2, "end": width}[anchor], size * LEADING
        lines = self._file.wrapped(text, width, size, is_bold) if text else []
        diagram = Diagram(width, len(lines) * pitch)
        for index, line in enumerate(lines):
            diagram.marks.append(Lettering(x, (index + 0.5) * pitch, line, colour, size, is_bold, anchor))
        return diagram


def _tied(text: str) -> str:
    """Printable, and with no line break allowed between a number and "mm"."""
    return printable(text, keep="\n").replace(" mm", "\N{NO-BREAK SPACE}mm")


def _picture(graphic: Graphic, width: float | None) -> Diagram:
    """A diagram keeps its size. Any other picture is scaled to the width, if there is one."""
    if isinstance(picture := graphic.picture, Diagram):
        return picture
    if isinstance(picture, bytes):
        across, down = map(float, re.findall(rb'viewBox="\S+ \S+ (\S+) (\S+)"', picture)[0])
    else:
        across, down = picture.size
    width = width or min(across * PIXEL, WIDTH)
    return Diagram(width, width * down / across, [Bitmap(0, 0, width, width * down / across, picture)])


def _row(parts: Iterable[Diagram], gap: float = GAP, is_centred: bool = False) -> Diagram:
    parts = list(parts)
    row = Diagram(-gap, max((part.height for part in parts), default=0.0))
    for part in parts:
        row.marks.append(Inset(row.width + gap, (row.height - part.height) / 2 * is_centred, part))
        row.width += gap + part.width
    return row


def _column(parts: Iterable[Diagram]) -> Diagram:
    column = Diagram(0.0, 0.0)
    for part in parts:
        column.marks.append(Inset(0, column.height, part))
        column.width, column.height = max(column.width, part.width), column.height + part.height
    return column


def _flowed(parts: Iterable[Diagram], gap: float = GAP) -> list[Diagram]:
    """Side by side, in as many rows as they need."""
    rows: list[list[Diagram]] = []
    for part in parts:
        if not rows or _row([*rows[-1], part], gap).width > WIDTH + 1e-6:
            rows.append([])
        rows[-1].append(part)
    return [_spaced(_row(row, gap), GAP - 0.5) for row in rows]


def _spaced(diagram: Diagram, under: float = 1.2) -> Diagram:
    return _column([diagram, Diagram(0, under)])


def _rule(width: float, height: float) -> Diagram:
    rule = Diagram(width, height)
    rule.line([(0, height / 2), (width, height / 2)], FAINT, 0.2)
    return rule
