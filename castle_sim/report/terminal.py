"""A report laid out in a terminal, with rich. Pictures are left out."""

from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from castle_sim.report.document import (
    Bar,
    Block,
    Chapter,
    DataTable,
    Facts,
    Gallery,
    Headline,
    Paragraph,
    Report,
    Statistic,
    TableCell,
    printable,
)

PIPED_WIDTH = 1000  # A file or a pager has no edge to wrap at.
BAR_WIDTH = 16
_COLOURS = {"good": "green", "caution": "yellow", "bad": "red", "unknown": "magenta"}
_STYLES = {"aside": "dim", "warning": "yellow"}


def print_report(report: Report, console: Console) -> None:
    if not console.is_terminal:
        console.width = PIPED_WIDTH
    _print_heading(console, report.title, report.size, report.subtitle)
    _print_blocks(console, report.blocks)


def _print_heading(console: Console, title: str, beside: str, subtitle: str) -> None:
    console.print(Text.assemble((printable(title), "bold"), (beside and f"  {beside}", "dim")))
    if subtitle:
        console.print(printable(subtitle), style="dim")


def _print_blocks(console: Console, blocks: Iterable[Block]) -> None:
    last = None
    for block in (block for block in blocks if not isinstance(block, Gallery)):
        if not (isinstance(block, Paragraph) and isinstance(last, Paragraph)):
            console.print()
        last = block
        match block:
            case Paragraph(text, style):
                # rich would break a command with line feeds, and it could not be copied.
                shown = printable(text, keep="\n" * (style == "code"))
                console.print(shown, style=_STYLES.get(style), soft_wrap="castle-sim " in text)
            case Headline(word, tone, text):
                console.print(Text.assemble((word, _COLOURS[tone]), "  ", printable(text), style="bold"))
            case Facts():
                _print_trimmed(console, _facts(console, block))
            case DataTable():
                _print_table(console, block)
            case Chapter():
                title = f"{block.step}. {block.title}" if block.step else block.title
                _print_heading(console, title, "", block.subtitle)
                _print_blocks(console, block.blocks)


def _facts(console: Console, facts: Facts) -> Table:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="dim", no_wrap=True)
    grid.add_column(overflow="fold")
    for label, content in facts.rows:
        shown = printable(content) if isinstance(content, str) else _table(console, content, " ", None)
        grid.add_row(printable(label), shown)
    return grid


def _print_table(console: Console, content: DataTable) -> None:
    """With each interval beside its estimate if there is room, or else under it."""
    table = _table(console, content, " ", box.SIMPLE_HEAD)
    if console.measure(table, options=console.options.update_width(2 * PIPED_WIDTH)).maximum > console.width:
        table = _table(console, content, "\n", box.SIMPLE_HEAD)
    if content.title:
        console.print(printable(content.title), style="dim")
    _print_trimmed(console, table)


def _print_trimmed(console: Console, table: Table) -> None:
    """Without the spaces that fill each line out to the longest, which a pager would wrap."""
    for segments in console.render_lines(table, pad=False):
        line = Text.assemble(*((segment.text, segment.style or "") for segment in segments))
        line.rstrip()
        console.print(line, soft_wrap=True)


def _table(console: Console, content: DataTable, gap: str, rules: box.Box | None) -> Table:
    table = Table(box=rules, show_edge=False, pad_edge=False, collapse_padding=rules is not None)
    for heading, is_number in zip(content.headings, content.are_numbers, strict=True):
        table.add_column(
            printable(heading), justify="right" if is_number else "left", no_wrap=is_number, overflow="fold"
        )
    for row in content.rows:
        table.add_row(*(_cell(cell, gap, "#" if console.options.ascii_only else "█") for cell in row))
    return table


def _cell(cell: TableCell, gap: str, ink: str) -> Text:
    match cell:
        case Statistic(value, interval):
            return Text.assemble(value, (interval and f"{gap}({interval})", "dim"))
        case Bar(share, remark):
            return Text(f"{ink * round(BAR_WIDTH * share)}  {remark}".rstrip())
    return Text(f"{cell:,}" if isinstance(cell, int) else printable(cell))
