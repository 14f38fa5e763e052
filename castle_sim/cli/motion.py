"""`castle-sim motion`: what a record holds, and how it was read."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from castle_sim.cli import terminal
from castle_sim.errors import InputError
from castle_sim.files import require_writable

if TYPE_CHECKING:
    from castle_sim.motion.summary import Summary

_BAR_WIDTH = 24


@click.command()
@click.argument("records", metavar="RECORD...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--unit", metavar="UNIT", help="For a file that states none: g, m/s2, gal, cm/s2 and others.")
@click.option("--dt", type=float, metavar="S", help="Seconds between samples, for a file with no times.")
@click.option("--start", type=float, metavar="S", help="Skip this many seconds from the first sample.")
@click.option("--end", type=float, metavar="S", help="Stop this many seconds after the first sample.")
@click.option(
    "--time-scale", type=float, default=1.0, metavar="X", help="Multiply time: 2 is half the speed."
)
@click.option(
    "--columns", metavar="A,B,C", help="The columns or channels to read, by name or by number from 1."
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object instead of the summary.")
@click.option("--plot", type=click.Path(path_type=Path), metavar="PNG", help="Draw the traces and spectrum.")
def motion(
    records: tuple[Path, ...],
    unit: str | None,
    dt: float | None,
    start: float | None,
    end: float | None,
    time_scale: float,
    columns: str | None,
    as_json: bool,
    plot: Path | None,
) -> None:
    """Show what a record holds, and how it was read.

    A record is one file, or one file for each of up to three components: a strong-motion file
    (PEER, SMC, K-NET, COSMOS, SAC and others), a phone app's export, or any columns of time and
    acceleration, also in a zip or an Excel workbook.
    """
    from castle_sim.motion.summary import Summary
    from castle_sim.records import read_record

    if plot is not None:
        if plot.resolve() in [path.resolve() for path in records]:
            raise InputError(f"{plot}: this is the record itself; give the plot another name.")
        require_writable(plot)
    record = read_record(
        records, unit=unit, dt=dt, start=start, end=end, time_scale=time_scale, columns=columns
    )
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
