"""`castle-sim motion`: what a record holds, and how it was read."""

from pathlib import Path
from typing import Any

import click

import castle_sim
from castle_sim.cli.options import given, json_option, output_path, reading_options, require_distinct
from castle_sim.cli.terminal import deliver, say, working
from castle_sim.report.document import Bar, DataTable, Facts, Report, Statistic, TableCell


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
    require_distinct(records, [plot])
    with working("Reading"):
        record = castle_sim.read_record(records, **given(reading))
        summary = castle_sim.MotionSummary.of(record)
        if plot is not None:
            castle_sim.plot_motion(record, plot)
            say(f"Wrote {plot}")
    deliver(summary, _report, as_json)


def _report(summary: "castle_sim.MotionSummary") -> Report:
    tallest = max(summary.peak_g.values()) or 1.0
    peaks: list[list[TableCell]] = [
        ["z (up)" if axis == "z" else axis, Statistic(f"{peak:.3f} g"), Bar(peak / tallest)]
        for axis, peak in summary.peak_g.items()
    ]
    facts = Facts.of([*_figures(summary), *(("Notes", note) for note in summary.notes)])
    return Report(", ".join(summary.files), [DataTable(["Axis", "Peak", ""], peaks), facts])


def _figures(summary: "castle_sim.MotionSummary") -> list[tuple[str, str]]:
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
