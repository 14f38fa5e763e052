"""An event's progress, and its result as a person reads it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

from castle_sim.cli.terminal import console, printable
from castle_sim.errors import counted
from castle_sim.simulation.loop import Run
from castle_sim.simulation.results import CarryResult, Fall, PullResult, Result, Verdict
from castle_sim.units import G

_COLOURS = {
    Verdict.STANDS: "green",
    Verdict.DAMAGED: "yellow",
    Verdict.COLLAPSED: "red",
    Verdict.UNBUILDABLE: "magenta",
    Verdict.DIVERGED: "magenta",
}
_PHASES = {
    "lift": "while being lifted",
    "walk": "on the walk",
    "turn": "in the turn",
    "set_down": "on being set down",
}


@contextmanager
def progress_bar() -> Iterator[Callable[[Run], None]]:
    """A bar on stderr, if that is a terminal, and the function that a run calls to move it."""
    stderr = console(stderr=True)
    columns = (
        TextColumn("{task.description}"),
        BarColumn(),
        TextColumn("{task.fields[detail]}"),
        TimeElapsedColumn(),
    )
    with Progress(*columns, console=stderr, transient=True, disable=not stderr.is_terminal) as bar:
        task = bar.add_task("Building", total=None, detail="")

        def update(run: Run) -> None:
            duration, is_over = run.script.motion.duration, run.ended_at is not None
            bar.update(
                task,
                description="Settling" if is_over else run.script.event.capitalize(),
                total=duration,
                completed=duration if is_over else min(run.time, duration),
                detail=f"{run.time:5.1f} s  {run.peak / G:.2f} g",
            )

        yield update


def show(result: Result, name: str) -> None:
    out, colour = console(), _COLOURS[result.verdict]
    size = f"{counted(result.cards, 'card')}, {counted(result.levels, 'level')}"
    out.print(Text.assemble((printable(name), "bold"), (f"  {size}", "dim")))
    out.print(printable(result.motion[:1].upper() + result.motion[1:]), style="dim", end="\n\n")
    out.print(
        Text.assemble((result.verdict.upper(), f"bold {colour}"), "  ", (_headline(result), "bold")),
        end="\n\n",
    )
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim", no_wrap=True)
    table.add_column(overflow="fold")
    for label, text in _rows(result):
        table.add_row(label, printable(text))
    out.print(table)


def _headline(result: Result) -> str:
    if result.verdict is Verdict.DIVERGED:
        return "The solver failed, which says nothing about the castle. Try a smaller step_ms."
    if result.verdict is Verdict.UNBUILDABLE:
        return "It fell before the event began."
    if isinstance(result, PullResult):
        fate = f"{len(result.toppled)} of {len(result.castles)} castles fell"
        if len(result.castles) == 1:
            fate = "the castle fell"
        if not result.toppled:
            fate = "nothing fell" if result.first_fall is None else "no castle collapsed"
        return f"The card {'came free' if result.freed else 'did not come free'}, and {fate}."
    fall = result.collapse or result.first_fall
    if fall is None:
        return {
            "stand": f"No card fell in {result.simulated_s:.1f} s.",
            "carry": "It arrived with every card in place.",
        }.get(result.event, f"It took {result.peak_g:.2f} g sideways, and no card fell.")
    fate = "fell" if result.collapse else "lost cards"
    if isinstance(result, CarryResult):
        return f"It {fate} {_PHASES.get(result.phase or '', '')}, after {fall.time_s:.1f} s."
    if result.event == "stand":
        return f"It {fate} by itself, after {fall.time_s:.1f} s."
    if result.collapse is None:
        return f"It took {result.peak_g:.2f} g, but lost cards at {fall.peak_g:.2f} g."
    subject = "It" if len(result.castles) == 1 else "The weakest castle"
    return f"{subject} took {fall.peak_g:.2f} g, and fell after {fall.time_s:.1f} s."


def _falls(result: Result) -> Iterator[tuple[str, str]]:
    if result.first_fall is not None:
        yield "First fall", _fall(result.first_fall, result)
    if result.collapse is not None and result.collapse != result.first_fall:
        yield "Collapse", _fall(result.collapse, result)
    if result.collapse is not None and result.collapse.hinge_level < result.collapse.level:
        yield "Gave way", f"from level {result.collapse.hinge_level} up"


def _rows(result: Result) -> Iterator[tuple[str, str]]:
    if result.verdict is not Verdict.UNBUILDABLE:  # Nothing watched the order in which those cards fell.
        yield from _falls(result)
    if len(result.castles) > 1:
        for castle in result.castles:
            fall = castle.collapse or castle.first_fall
            left = f"; {castle.levels_standing} of {castle.levels} levels left" if castle.levels > 1 else ""
            when = "" if fall is None else f" at {_moment(fall, result)}"
            yield (
                f"Castle {castle.number}",
                f"{castle.verdict}{when}{left}",
            )
    else:
        yield "Standing", f"{result.levels_standing} of {counted(result.levels, 'level')}"
    if isinstance(result, PullResult):
        yield "Peak force", f"{result.peak_force_n:.3f} N"
    if isinstance(result, CarryResult):
        yield "Peak", f"{result.peak_g:.2f} g sideways"
    if result.verdict is Verdict.STANDS:
        yield "Drift", f"{result.max_drift_mm:.3f} mm at most"
    speed = f"{result.simulated_s:.1f} s simulated in {result.wall_s:.2f} s"
    yield (
        "Run",
        f"{speed}; engine {result.engine}, seed {result.seed}",
    )
    for index, note in enumerate(result.notes):
        yield "" if index else "Notes", note


def _fall(fall: Fall, result: Result) -> str:
    return f"{_moment(fall, result)}: level {fall.level}, {fall.card_name}"


def _moment(fall: Fall, result: Result) -> str:
    return f"{fall.time_s:.2f} s" + (f", {fall.peak_g:.2f} g" if result.peak_g > 0 else "")
