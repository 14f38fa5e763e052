"""A batch's summary as a person reads it in a terminal."""

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from castle_sim.batch.report import wording
from castle_sim.batch.stats.findings import BatchFindings
from castle_sim.cli.terminal import console, printable

PIPED_WIDTH = 200  # A file or a pager has no edge to wrap at.


def show(summary: BatchFindings) -> None:
    out = console()
    if not out.is_terminal:
        out.width = PIPED_WIDTH
    out.print(printable(wording.headline(summary)), style="bold")
    if motion := wording.common_motion(summary):
        out.print(printable(motion[:1].upper() + motion[1:]), style="dim")
    print_table(out, wording.outcome_table(summary))
    if falls := wording.fall_table(summary):
        print_table(out, falls)
    if slides := wording.sliding_table(summary):
        print_table(out, slides)
    # A ramp's median is in the table above; a series has only its curve's.
    series = [curve for curve in summary.curves if not curve.is_ramp]
    if fitted := [curve for curve in series if curve.fit]:
        print_table(out, wording.curve_table(fitted))
    if statements := [f"{each.name}, {each.state}. {each.statement}" for each in series if each.statement]:
        out.print("", *map(printable, statements), sep="\n")
    if summary.comparisons:
        print_table(out, wording.comparison_table(summary.comparisons))
    if draws := wording.draw_table(summary):
        print_table(out, draws)
    for line in wording.agreement_lines(summary):
        out.print(f"\n{printable(line)}", soft_wrap=True)
    out.print("\nRanges are 95% intervals.", style="dim")
    for note in summary.notes:
        out.print(printable(note), style="yellow", soft_wrap=True)
    if examples := summary.designs[0].examples:
        hint = f"To watch trial {examples[0].trial} ({examples[0].what}): {examples[0].command} --view"
        out.print(printable(hint), style="dim", soft_wrap=True)


def print_table(out: Console, content: wording.Table) -> None:
    """With each interval beside its estimate if there is room, or else under it."""
    table = _table(content, " ")
    if out.measure(table, options=out.options.update_width(10 * PIPED_WIDTH)).maximum > out.width:
        table = _table(content, "\n")
    out.print()
    out.print(table)


def _table(content: wording.Table, gap: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, heading in enumerate(content.headings):
        is_text = any(isinstance(cell, str) for row in content.rows for cell in row[index : index + 1])
        table.add_column(
            heading, justify="left" if is_text else "right", no_wrap=not is_text, overflow="fold"
        )
    for row in content.rows:
        table.add_row(*(_cell(cell, gap) for cell in row))
    return table


def _cell(cell: wording.Cell, gap: str) -> RenderableType:
    if isinstance(cell, wording.Figure):
        return Text.assemble(cell.value, (f"{gap}({cell.interval})" if cell.interval else "", "dim"))
    return Text(f"{cell:,}" if isinstance(cell, int) else printable(cell))
