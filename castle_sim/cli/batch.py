"""`castle-sim batch`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from castle_sim.cli import INTERRUPTED
from castle_sim.cli.events import record_options
from castle_sim.cli.options import (
    air_option,
    bending_option,
    json_option,
    say_if_bundled,
    say_if_rigid,
    scenario_options,
)
from castle_sim.cli.terminal import console, print_json, printable, say
from castle_sim.errors import InputError

if TYPE_CHECKING:
    from castle_sim.batch.summary import Summary

LOG_EVERY = 30.0  # s between lines of progress, where there is no terminal to draw a bar on.

# The key that each flag sets, in the event's own section.
_FLAG_KEYS = {
    "peak": "peak_g",
    "direction": "direction_deg",
    "unit": "unit",
    "columns": "columns",
    "dt": "dt_s",
    "start": "start_s",
    "end": "end_s",
    "time_scale": "time_scale",
}


@click.command()
@click.argument("files", nargs=-1, metavar="FILE...")
@click.option("--out", required=True, metavar="DIR", help="The folder for the rows and the report.")
@click.option(
    "--event",
    type=click.Choice(["stand", "shake", "carry", "pull", "blow", "load"], case_sensitive=False),
    default="shake",
    show_default=True,
)
@click.option("--trials", type=int, default=100, show_default=True, metavar="N", help="Of each design.")
@click.option(
    "--vary",
    multiple=True,
    metavar="KEY=VALUES",
    help="A design for each of A,B,C or FROM:TO:STEP. Repeat for every combination.",
)
@click.option("--jobs", "-j", type=int, metavar="J", help="Worker processes; one for each core by default.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers instead.")
@click.option(
    "--timeout",
    type=float,
    default=600,
    show_default=True,
    metavar="S",
    help="A trial has hung after this long with no progress.",
)
@click.option(
    "--report", is_flag=True, help="Run nothing, and report on the trials that DIR has. Give no FILE."
)
@click.option(
    "--draw-stock", is_flag=True, help="Draw each trial's stock from a calibrated stock's intervals."
)
@click.option("--observed", metavar="FILE.csv", help="Lay what became of real castles over the curves.")
@click.option("--seconds", type=float, metavar="S", help="How long to watch, in stand; 3 by default.")
@click.option("--peak", type=float, metavar="G", help="The peak acceleration; a record is scaled to it.")
@click.option("--direction", type=float, metavar="DEG", help="Of the shake, the pull or the wind.")
@record_options
@scenario_options
@bending_option
@air_option
@json_option
def batch(
    files: tuple[str, ...],
    out: str,
    event: str,
    trials: int,
    vary: tuple[str, ...],
    jobs: int | None,
    scheduler: str | None,
    timeout: float,
    report: bool,
    draw_stock: bool,
    observed: str | None,
    seconds: float | None,
    seed: int | None,
    as_json: bool,
    **changes: Any,
) -> None:
    """Run many trials, and report how likely each design is to survive.

    A design is a file with one set of varied values. If a batch is stopped, the same command goes on from
    there; a larger --trials extends it.

    \b
    castle-sim batch siote --out grip --vary stock.friction=0.4,0.6
    castle-sim batch siote --out quakes --set shake.motion=quake --vary shake.peak_g=0.1:0.5:0.1
    castle-sim batch siote --out wind --event blow --set stock=mine.yaml --draw-stock
    """
    from castle_sim.batch import Interrupted, report_batch, run_batch
    from castle_sim.batch.vary import parse_vary

    if not out.strip():
        raise InputError("--out is empty; give the name of a folder.")
    _check_report(report, files)
    if report:
        _deliver(report_batch(out, observed), Path(out), as_json)
        return
    for file in files:
        say_if_bundled(file)
    say_if_rigid(changes["engine"])
    try:
        with _progress() as (progress, note):
            summary = run_batch(
                files,
                out,
                event=event,
                trials=trials,
                vary=parse_vary(vary),
                overrides=_overrides(event, **changes),
                seed=seed,
                seconds=seconds,
                draw_stock=draw_stock,
                observed=observed,
                jobs=jobs,
                scheduler=scheduler,
                timeout=timeout,
                progress=progress,
                on_note=note,
            )
    except Interrupted as stop:
        _deliver(stop.summary, Path(out), as_json)
        say("Stopped. The same command goes on from here.")
        raise click.exceptions.Exit(INTERRUPTED) from None
    _deliver(summary, Path(out), as_json)


def _check_report(report: bool, files: tuple[str, ...]) -> None:
    """A report takes only --out, --observed and --json, and anything else needs a file."""
    context = click.get_current_context()
    for option in context.command.params:
        if not report and option.name == "files" and not files:
            raise click.MissingParameter(ctx=context, param=option)
        is_given = context.get_parameter_source(str(option.name)) == click.core.ParameterSource.COMMANDLINE
        if report and is_given and option.name not in ("report", "out", "observed", "as_json"):
            given = "a FILE" if option.name == "files" else option.opts[0]
            raise InputError(f"--report runs nothing, so {given} has no effect. Give only --out DIR.")


def _overrides(
    event: str,
    settings: tuple[str, ...],
    engine: str | None,
    bending: bool | None,
    air: bool | None,
    records: tuple[str, ...],
    **flags: object,
) -> dict[str, object]:
    """In the order of the single events: the record, then --set, then the other flags."""
    from castle_sim.scenario import Scenario, parse_setting, record_overrides

    given = {flag: value for flag, value in flags.items() if value is not None}
    section = getattr(Scenario.model_validate({}), event, None)
    for flag in [*given, *["record"] * bool(records)]:
        if not hasattr(section, _FLAG_KEYS.get(flag, flag)):
            raise InputError(f"--{flag.replace('_', '-')} has no effect on the event {event}.")
    record = record_overrides(records) if event == "shake" or not records else {"carry.record": list(records)}
    keys = {f"{event}.{_FLAG_KEYS[flag]}": value for flag, value in given.items()}
    whole = {"engine": engine, "bending": bending, "air": air}
    keys |= {key: value for key, value in whole.items() if value not in (None, "")}
    return {**record, **dict(map(parse_setting, settings)), **keys}


@contextmanager
def _progress() -> Iterator[tuple[Callable[[int, int], None], Callable[[str], None]]]:
    """The functions that move a bar on stderr, and that print a note above it."""
    import time
    from datetime import timedelta

    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    stderr, logged_at = console(stderr=True), time.monotonic()
    columns = ("Trials", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(), "left")
    with Progress(
        *columns, console=stderr, transient=True, disable=not stderr.is_terminal, refresh_per_second=4
    ) as bar:

        def progress(done: int, total: int) -> None:
            nonlocal logged_at
            if not bar.tasks:
                bar.add_task("", total=total, completed=done)
            bar.update(bar.task_ids[0], completed=done)
            if not stderr.is_terminal and time.monotonic() - logged_at >= LOG_EVERY:
                logged_at, left = time.monotonic(), bar.tasks[0].time_remaining
                say(f"{done:,} of {total:,} trials" + (f", {timedelta(seconds=left)} left" if left else ""))

        yield progress, lambda note: stderr.print(printable(note), soft_wrap=True)


def _deliver(summary: "Summary", folder: Path, as_json: bool) -> None:
    from castle_sim.batch.storage.layout import REPORT
    from castle_sim.cli.batch_summary import show

    if as_json:
        print_json(summary.to_dict())
    else:
        show(summary)
    say(f"Wrote {folder / REPORT}")
