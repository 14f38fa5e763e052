"""What the commands that run many simulations share: their workers, their progress, and Ctrl-C."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import NoReturn

import click

from castle_sim.cli import INTERRUPTED
from castle_sim.cli.options import together
from castle_sim.cli.terminal import console, printable, say

LOG_EVERY = 30.0  # s between lines of progress, where there is no terminal to draw a bar on.

# The command receives `jobs` and `scheduler`.
worker_options = together(
    click.option("--jobs", "-j", type=int, metavar="J", help="Worker processes; by default one a core."),
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers instead."),
)


@contextmanager
def progress_bar() -> Iterator[tuple[Callable[[float, float, str], None], Callable[[str], None]]]:
    """Two functions: one moves a bar on stderr to (done, total, text), and one prints a note above it."""
    from rich.progress import Progress

    stderr, logged_at = console(stderr=True), time.monotonic()
    with Progress(
        console=stderr, transient=True, disable=not stderr.is_terminal, refresh_per_second=4
    ) as bar:

        def move(done: float, total: float, text: str) -> None:
            nonlocal logged_at
            task = bar.task_ids[0] if bar.tasks else bar.add_task(text, completed=int(done))
            bar.update(task, completed=done, total=total, description=text)
            if not stderr.is_terminal and time.monotonic() - logged_at >= LOG_EVERY:
                logged_at, left = time.monotonic(), bar.tasks[0].time_remaining
                say(f"{done / total:4.0%}  {text}" + (f", {timedelta(seconds=left)} left" if left else ""))

        yield move, lambda note: stderr.print(printable(note), soft_wrap=True)


def exit_as_stopped() -> NoReturn:
    say("Stopped. The same command goes on from here.")
    raise click.exceptions.Exit(INTERRUPTED) from None
