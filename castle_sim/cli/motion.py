"""`castle-sim motion`: what a record holds, and how it was read."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from castle_sim.cli import terminal
from castle_sim.cli.options import json_option, output_path, reading_options, require_distinct

if TYPE_CHECKING:
    from castle_sim.motion.summary import Summary

_BAR_WIDTH = 24


@click.command()
@click.argument("records", metavar="RECORD...", nargs=-1, required=True, type=click.Path(path_type=Path))
@reading_options
@json_option
@click.option("--plot", type=output_path, metavar="PNG", help="Draw the traces and spectrum.")
def motion(records: tuple[Path, ...], as_json: bool, plot: Path | None, **reading: Any) -> None:
    """Show what a record holds, and how it was read.

    A record is one file, or one file for each of up to three components: a strong-motion file
    (PEER, SMC, K-NET, COSMOS, SAC and others), a phone app's export, or any columns of time and
    acceleration, also in a zip or an Excel workbook.
    """
    from castle_sim.motion.summary import Summary
    from castle_sim.records import read_record

    require_distinct(records, [plot])
    record = read_record(records, **{name: value for name, value in reading.items() if value is not None})
    summary = Summary.of(record)
    if plot is not None:
        from castle_sim.output.motion_plot import plot_motion

        plot_motion(record, plot)
        terminal.say(f"Wrote {plot}")
    if as_json:
        terminal.print_json(summary.to_dict())
    else:
        _show(summary)


def _show(summary: "Summary") -> None:
    from rich.table import Table
    from rich.text import Text

    console = terminal.console()
    bar = "━" if console.encoding.startswith("utf") else "="
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim", no_wrap=True)
    table.add_column(overflow="fold")
    tallest = max(summary.peak_g.values()) or 1.0
    for axis, peak in summary.peak_g.items():
        row = Text.assemble((f"{peak:.3f} g  ", "bold"), (bar * round(_BAR_WIDTH * peak / tallest), "cyan"))
        table.add_row(f"Peak {axis}{' (up)' if axis == 'z' else ''}", row)
    for label, value in _figures(summary):
        table.add_row(label, value)
    table.add_row()
    for index, note in enumerate(summary.notes):
        table.add_row("" if index else "Notes", terminal.printable(note))
    console.print(terminal.printable(", ".join(summary.files)), style="bold", end="\n\n")
    console.print(table)


def _figures(summary: "Summary") -> list[tuple[str, str]]:
    sampling = f"{summary.samples:,} samples, {summary.dt_s * 1000:.4g} ms apart"
    figures = [("Duration", f"{summary.duration_s:.2f} s ({sampling})")]
    if summary.strong_motion_s is not None:
        strong = f"{summary.strong_motion_s:.1f} s, from {summary.strong_motion_start_s:.1f} s"
        figures.append(("Strong motion", strong))
    if summary.main_frequency_hz is not None:
        figures.append(("Main frequency", f"{summary.main_frequency_hz:g} Hz"))
    if summary.shindo is not None:
        partial = "" if len(summary.peak_g) == 3 else f", from {len(summary.peak_g)} of three components"
        figures.append(("Shindo", f"{summary.shindo:.1f} (class {summary.shindo_class}){partial}"))
    return figures
