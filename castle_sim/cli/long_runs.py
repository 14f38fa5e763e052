"""What the commands that run many simulations share: their workers, and Ctrl-C."""

from typing import NoReturn

import click

from castle_sim.cli import INTERRUPTED
from castle_sim.cli.options import together
from castle_sim.cli.terminal import say

# The command receives `jobs` and `scheduler`.
worker_options = together(
    click.option("--jobs", "-j", type=int, metavar="J", help="Worker processes; by default one a core."),
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers instead."),
)


def exit_as_stopped() -> NoReturn:
    say("Stopped. The same command goes on from here.")
    raise click.exceptions.Exit(INTERRUPTED) from None
