"""For `check`, until it calls `terminal.show` itself."""

from castle_sim.cli import terminal
from castle_sim.report.check import check_report
from castle_sim.simulation.check import Check


def show(found: Check, name: str) -> None:
    terminal.show(check_report(found, name))
