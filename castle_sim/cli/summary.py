"""An event's progress and its result, in the terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from castle_sim.cli import terminal
from castle_sim.cli.terminal import console
from castle_sim.report.result import result_report
from castle_sim.simulation.loop import Run
from castle_sim.simulation.results import Result


@contextmanager
def progress_bar() -> Iterator[Callable[[Run], None]]:
    """A bar on stderr, if that is a terminal, and the function that a run calls to move it."""
    stderr = console(stderr=True)
    if not stderr.is_terminal:
        yield lambda run: None
        return
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = (
        TextColumn("{task.description}"),
        BarColumn(),
        TextColumn("{task.fields[detail]}"),
        TimeElapsedColumn(),
    )
    with Progress(*columns, console=stderr, transient=True) as bar:
        task = bar.add_task("Building", total=None, detail="")

        def update(run: Run) -> None:
            duration, is_over = run.script.motion.duration, run.ended_at is not None
            bar.update(
                task,
                description="Settling" if is_over else run.script.event.capitalize(),
                total=None if run.script.event == "load" else duration,  # Nobody knows how long it takes.
                completed=duration if is_over else min(run.time, duration),
                detail=f"{run.time:5.1f} s  {run.script.gauge(run)}",
            )

        yield update


def show(result: Result, name: str) -> None:
    terminal.show(result_report(result, name, with_pictures=False))
