"""For `batch` and `design`, until they call `terminal.show` themselves."""

from castle_sim.batch.report.wording import summary_report
from castle_sim.batch.stats.findings import BatchFindings
from castle_sim.cli import terminal
from castle_sim.report.terminal import PIPED_WIDTH
from castle_sim.report.terminal import _print_table as print_table

__all__ = ["PIPED_WIDTH", "print_table", "show"]


def show(summary: BatchFindings) -> None:
    terminal.show(summary_report(summary))
