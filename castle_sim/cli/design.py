"""`castle-sim design`."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from castle_sim.cli import INTERRUPTED
from castle_sim.cli.options import (
    bending_option,
    json_option,
    require_distinct,
    say_if_bundled,
    say_if_rigid,
    scenario_options,
)
from castle_sim.cli.terminal import console, print_json, printable, say

if TYPE_CHECKING:
    from castle_sim.design.findings import Findings
    from castle_sim.design.search import Progress

LOG_EVERY = 30.0  # s between lines of progress, where there is no terminal to draw a bar on.


@click.command()
@click.option("--kit", required=True, metavar="K", help="A variant or its file, or counts: heki=40,gamen=4.")
@click.option(
    "--goal", default="strongest", show_default=True, metavar="G", help="strongest, tallest or load."
)
@click.option("--levels", type=int, metavar="N", help="For strongest and load; the variant's, or else 3.")
@click.option(
    "--bear", "bear_g", type=float, metavar="G", help="For tallest: a steady acceleration; 0.05 by default."
)
@click.option(
    "--players", type=int, metavar="N", help="Chooses among a variant's kits; the fewest by default."
)
@click.option(
    "--out",
    "-o",
    default="design.yaml",
    show_default=True,
    metavar="FILE",
    help="The scenario. The report goes beside it.",
)
@click.option("--minutes", type=float, metavar="M", help="The budget; 5 if no other is given.")
@click.option(
    "--cpu-minutes", type=float, metavar="M", help="A budget of processor time, over all the workers."
)
@click.option("--evaluations", type=int, metavar="N", help="A budget of castles.")
@click.option("--trials", type=int, metavar="N", help="Fresh seeds for the final test; 0 for none.")
@click.option(
    "--checks",
    type=int,
    default=1,
    show_default=True,
    metavar="N",
    help="Seeds with which a finalist must hold again before it wins.",
)
@click.option("--scenario", metavar="FILE", help="Take the stock, hand and other settings from this file.")
@click.option("--jobs", "-j", type=int, metavar="J", help="Worker processes; one for each core by default.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers instead.")
@scenario_options
@bending_option
@json_option
def design(
    out: str,
    scenario: str | None,
    settings: tuple[str, ...],
    engine: str | None,
    seed: int | None,
    bending: bool | None,
    as_json: bool,
    **asked: Any,
) -> None:
    """Search for the best castle that a kit allows, and compare it with the plain tower.

    Ctrl-C keeps the best so far. The same command goes on from there, and a larger budget extends it.

    \b
    castle-sim design --kit namatsu --goal strongest --levels 3 -o strong.yaml
    castle-sim design --kit yakata --goal tallest --bear 0.05 --minutes 10 -o tall.yaml
    """
    from castle_sim.design.search import SearchInterrupted
    from castle_sim.games.designing import design_castle
    from castle_sim.scenario import parse_setting

    if scenario is not None:
        say_if_bundled(scenario)
        require_distinct([scenario], [Path(out)])
    say_if_rigid(engine)
    flags = {"engine": engine, "seed": seed, "bending": bending}
    overrides = dict(map(parse_setting, settings)) | {
        key: flag for key, flag in flags.items() if flag is not None
    }
    try:
        with _progress(asked["goal"].strip().lower()) as (progress, note):
            findings = design_castle(
                out=out, scenario=scenario, overrides=overrides, progress=progress, on_note=note, **asked
            )
    except SearchInterrupted as stop:
        if stop.findings is not None:
            _deliver(stop.findings, Path(out), as_json)
        say("Stopped. The same command goes on from here.")
        raise click.exceptions.Exit(INTERRUPTED) from None
    _deliver(findings, Path(out), as_json)


@contextmanager
def _progress(goal: str) -> Iterator[tuple[Callable[["Progress"], None], Callable[[str], None]]]:
    """The functions that move a bar on stderr, and that print a note above it."""
    from rich.progress import BarColumn, TaskProgressColumn, TimeElapsedColumn
    from rich.progress import Progress as Bar

    stderr, logged_at = console(stderr=True), time.monotonic()
    columns = (BarColumn(20), TaskProgressColumn(), TimeElapsedColumn(), "{task.description}")
    with Bar(
        *columns, console=stderr, transient=True, disable=not stderr.is_terminal, refresh_per_second=4
    ) as bar:

        def show(progress: "Progress") -> None:
            nonlocal logged_at
            text = f"{progress.doing.capitalize()}: {progress.evaluated:,} evaluated"
            if best := progress.best:
                figure = f"{best.in_search:,.0f} grams" if goal == "load" else f"{best.in_search:.3f} g"
                text += f", best {figure} at {best.height_mm:,.0f} mm"
            task = bar.task_ids[0] if bar.tasks else bar.add_task("", total=1.0)
            bar.update(task, completed=progress.share, description=text)
            if not stderr.is_terminal and time.monotonic() - logged_at >= LOG_EVERY:
                logged_at = time.monotonic()
                say(f"{progress.share:4.0%}  {text}")

        yield show, lambda note: stderr.print(printable(note), soft_wrap=True)


def _deliver(findings: "Findings", out: Path, as_json: bool) -> None:
    from castle_sim.design.store import SearchFiles

    if as_json:
        print_json(findings.to_dict())
    else:
        _show(findings)
    say(f"Wrote {out} and {SearchFiles(out).report}")


def _show(findings: "Findings") -> None:
    from castle_sim.cards.stock import kit_text
    from castle_sim.cli.batch_summary import PIPED_WIDTH, print_table
    from castle_sim.design import wording

    out = console()
    if not out.is_terminal:
        out.width = PIPED_WIDTH
    out.print(wording.headline(findings), style="bold")
    out.print(wording.verdict(findings))
    print_table(out, wording.results_table(findings))
    out.print(f"\nThe best found takes {kit_text(findings.best.kit)}.")
    if findings.baseline is not None:
        out.print(f"The plain tower is {{{wording.tower_keys(findings.baseline)}}}.")
    for line in wording.checks(findings):
        out.print(line)
    out.print(
        findings.goal.method(findings.scenario),
        "Ranges are 95% intervals.",
        wording.effort(findings),
        style="dim",
    )
    for note in wording.notes(findings):
        out.print(note, style="yellow")
