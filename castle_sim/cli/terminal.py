"""Talking to the terminal: results on stdout, everything else on stderr, and users' text only as text."""

import codecs
import gc
import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING, Any

import click

from castle_sim.cli import DIVERGED
from castle_sim.report.document import Report, printable

if TYPE_CHECKING:
    from rich.console import Console

    from castle_sim.simulation.loop import Run

LOG_EVERY = 30.0  # s between lines of progress, where there is no terminal to draw a bar on.
_IN_ASCII = {
    "°": " deg",
    "→": "->",
    "–": "-",
    "−": "-",
    "×": "x",
    "±": "+/-",
    "…": "...",
    "²": "2",
    "·": ".",
    "≥": ">=",
    "≤": "<=",
}


def _spell(error: UnicodeError) -> tuple[str, int]:
    """What to print for characters that a terminal cannot encode."""
    assert isinstance(error, UnicodeEncodeError)
    return "".join(_IN_ASCII.get(one, "?") for one in error.object[error.start : error.end]), error.end


codecs.register_error("castle_sim.spell", _spell)


def console(stderr: bool = False) -> "Console":
    """A console that reads no markup in what it prints, and survives characters that it cannot encode."""
    from rich.console import Console

    class Plain(Console):
        def on_broken_pipe(self) -> None:
            raise BrokenPipeError  # For the command group to handle; rich would exit with 1.

    stream = sys.stderr if stderr else sys.stdout
    if hasattr(stream, "reconfigure"):
        stream.reconfigure(errors="castle_sim.spell")
    return Plain(stderr=stderr, highlight=False, markup=False, emoji=False)


def show(report: Report) -> None:
    """Print a report on stdout."""
    from castle_sim.report.terminal import print_report

    print_report(report, console())


def say(text: str) -> None:
    """A line on stderr."""
    click.echo(printable(text), err=True)


def print_json(data: Any) -> None:
    click.echo(json.dumps(data, allow_nan=False))


def deliver(found: Any, report: Callable[[Any], Report], as_json: bool) -> None:
    """Print what a command found: as JSON, or as the report that is made of it."""
    if as_json:
        print_json(found.to_dict())
    else:
        show(report(found))


@contextmanager
def exiting_if_diverged(name: str) -> Iterator[None]:
    """A failure of the solver on the castle of this name ends the command."""
    from castle_sim.physics.world import DivergedError

    try:
        yield
    except DivergedError as error:
        say(f"{name}: {error}")
        raise click.exceptions.Exit(DIVERGED) from error


def load_solver(bending: bool, *, rigid_too: bool = False) -> None:
    """Load the solver for one kind of card, or both, and say so if that means compiling it."""
    with working("Loading the solver"):
        from castle_sim.physics.engines import announcing
        from castle_sim.simulation.solvers import load_solvers

        load_solvers(bending, say, rigid_too=rigid_too)
    gc.freeze()  # What has been loaded is there to stay, and need never be searched for garbage.
    again = (
        "Compiling more of the card solver for this run. This takes up to a minute, and only the first time."
    )
    click.get_current_context().with_resource(announcing(lambda: say(again)))


@contextmanager
def working(doing: str) -> Iterator[Callable[[float, float | None, str], None]]:
    """Shows on stderr that a command is at work: a bar on a terminal, and elsewhere a line now and then.

    The bar pulses until it is moved to (done, total, text). What is said meanwhile appears above it.
    """
    from rich import progress

    stderr, logged_at = console(stderr=True), time.monotonic()
    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
        console=stderr,
        transient=True,
        disable=not stderr.is_terminal,
        refresh_per_second=4,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(doing, total=None)

        def move(done: float, total: float | None, text: str) -> None:
            nonlocal logged_at
            if bar.tasks[0].total is None:  # What an earlier run did says nothing of the speed.
                bar.tasks[0].completed = done
            bar.update(task, completed=done, total=total, description=printable(text))
            if not stderr.is_terminal and time.monotonic() - logged_at >= LOG_EVERY:
                logged_at, left = time.monotonic(), bar.tasks[0].time_remaining
                share = f"{done / total:4.0%}  " if total else ""
                say(share + text + (f", {timedelta(seconds=left)} left" if left else ""))

        yield move


@contextmanager
def run_progress() -> Iterator[Callable[["Run"], None]]:
    """A bar, and the function that a run calls to move it."""
    with working("Building") as move:

        def update(run: "Run") -> None:
            duration, is_over = run.script.motion.duration, run.ended_at is not None
            doing = "Settling" if is_over else run.script.event.capitalize()
            move(
                duration if is_over else min(run.time, duration),
                None if run.script.event == "load" else duration,  # Nobody knows how long it takes.
                f"{doing} {run.time:5.1f} s  {run.script.gauge(run)}",
            )

        yield update
