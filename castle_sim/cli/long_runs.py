"""`rate`, `batch` and `design`: the commands that run many simulations, and report on Ctrl-C too."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import click

from castle_sim.cli import INTERRUPTED
from castle_sim.cli.options import (
    FLAG_KEYS,
    Changes,
    event_choice,
    event_keys,
    given,
    json_option,
    output_path,
    record_options,
    require_distinct,
    say_if_bundled,
    say_if_rigid,
    scenario_options,
    scenario_options_with_air,
    shake_options,
    vary_option,
    worker_options,
)
from castle_sim.cli.terminal import deliver, say, working
from castle_sim.errors import InputError

if TYPE_CHECKING:
    from castle_sim.design.search import SearchProgress

# The options that `run_batch` takes as they are.
_PASSED_ON = ("event", "trials", "seconds", "draw_stock", "observed", "jobs", "scheduler", "timeout")


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--out", "-o", type=output_path, metavar="REPORT.html", help="Write a report, with pictures.")
@click.option("--worksheet", type=output_path, metavar="PDF", help="Write a worksheet for a class.")
@click.option("--title", metavar="TEXT", help="Of the report and the worksheet.")
@click.option("--paper", metavar="NAME", help="For the worksheet: a4 (the default), letter or a3.")
@click.option("--minutes", type=float, default=5, show_default=True, metavar="M", help="Take no longer.")
@click.option(
    "--attempts", type=int, default=16, show_default=True, metavar="N", help="At each castle, for most tests."
)
@worker_options
@scenario_options_with_air
@json_option
def rate(files: tuple[str, ...], changes: Changes, as_json: bool, **asked: Any) -> None:
    """Say what each castle will bear on a real table, and which is best.

    Each is built many times, from cards that are slippery or grippy and limp or stiff. It is tilted, shaken,
    blown on, loaded and carried. Ctrl-C reports what has been found so far.

    \b
    castle-sim rate tower.yaml
    castle-sim rate pyramid siote -o report.html --worksheet class.pdf --title "Class 5"
    """
    from castle_sim.rating.rate import RatingInterrupted
    from castle_sim.rating.rate import rate as run
    from castle_sim.rating.report import summary_report

    written = [path for path in (asked["out"], asked["worksheet"]) if path]

    def finish(rating: object) -> None:
        deliver(rating, summary_report, as_json)
        for path in written:
            say(f"Wrote {path}")

    require_distinct(files, written)
    say_if_bundled(*files)
    say_if_rigid(changes.engine)
    try:
        with working("Starting") as move:
            asked["progress"] = lambda share, doing: move(share, 1.0, doing)
            rating = run(files, overrides=changes.overrides(), on_note=say, **asked)
    except RatingInterrupted as stop:
        if stop.rating is None:
            raise
        finish(stop.rating)
        _exit_as_stopped(advice="")
    finish(rating)


@click.command()
@click.argument("files", nargs=-1, metavar="FILE...")
@click.option("--out", required=True, metavar="DIR", help="The folder for the rows and the report.")
@click.option("--event", type=event_choice, default="shake", show_default=True)
@click.option("--trials", type=int, default=100, show_default=True, metavar="N", help="Of each design.")
@vary_option("A design for each of A,B,C or FROM:TO:STEP.")
@worker_options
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
@shake_options
@record_options
@scenario_options_with_air
@json_option
def batch(
    files: tuple[str, ...], out: str, vary: tuple[str, ...], report: bool, as_json: bool, **options: Any
) -> None:
    """Run many trials, and report how likely each design is to survive.

    A design is a file with one set of varied values. If a batch is stopped, the same command goes on from
    there; a larger --trials extends it.

    \b
    castle-sim batch siote --out grip --vary stock.friction=0.4,0.6
    castle-sim batch siote --out quakes --motion quake --vary shake.peak_g=0.1:0.5:0.1
    castle-sim batch siote --out wind --event blow --set stock=mine.yaml --draw-stock
    """
    from castle_sim.batch import Interrupted, report_batch, run_batch
    from castle_sim.batch.report import summary_report
    from castle_sim.batch.storage.batch_folder import REPORT
    from castle_sim.batch.vary import parse_vary

    def finish(summary: object) -> None:
        deliver(summary, summary_report, as_json)
        say(f"Wrote {Path(out) / REPORT}")

    if not out.strip():
        raise InputError("--out is empty; give the name of a folder.")
    _check_report(report, files)
    if report:
        with working("Reading the trials"):
            summary = report_batch(out, options["observed"])
        finish(summary)
        return
    say_if_bundled(*files)
    say_if_rigid(options["changes"].engine)
    asked = {key: options.pop(key) for key in _PASSED_ON}
    asked |= {"vary": parse_vary(vary), "overrides": _overrides(asked["event"], **options)}
    try:
        with working("Starting") as move:
            asked["progress"] = lambda done, total: move(done, total, f"{done:,} of {total:,} trials")
            summary = run_batch(files, out, on_note=say, **asked)
    except Interrupted as stop:
        finish(stop.summary)
        _exit_as_stopped()
    finish(summary)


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


def _overrides(event: str, changes: Changes, record: tuple[str, ...], **flags: object) -> dict[str, object]:
    """In the order of the single events: the record, then --set, then the other flags."""
    from castle_sim.scenario import Scenario, record_overrides

    section = getattr(Scenario.model_validate({}), event, None)
    for flag in given(flags | {"record": record or None}):
        if not hasattr(section, FLAG_KEYS.get(flag, flag)):
            raise InputError(f"--{flag.replace('_', '-')} has no effect on the event {event}.")
    first = record_overrides(record) if event == "shake" or not record else {"carry.record": list(record)}
    return {**first, **changes._replace(engine=changes.engine or None).overrides(event_keys(event, flags))}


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
@worker_options
@scenario_options
@json_option
def design(out: str, scenario: str | None, changes: Changes, as_json: bool, **asked: Any) -> None:
    """Search for the best castle that a kit allows, and compare it with the plain tower.

    Ctrl-C keeps the best so far. The same command goes on from there, and a larger budget extends it.

    \b
    castle-sim design --kit namatsu --goal strongest --levels 3 -o strong.yaml
    castle-sim design --kit yakata --goal tallest --bear 0.05 --minutes 10 -o tall.yaml
    """
    from castle_sim.design.search import SearchInterrupted
    from castle_sim.design.store import SearchFiles
    from castle_sim.design.wording import summary_report
    from castle_sim.games.designing import design_castle

    def finish(findings: object) -> None:
        deliver(findings, summary_report, as_json)
        say(f"Wrote {Path(out)} and {SearchFiles(Path(out)).report}")

    if scenario is not None:
        say_if_bundled(scenario)
        require_distinct([scenario], [Path(out)])
    say_if_rigid(changes.engine)
    try:
        with working("Starting") as move:
            asked["progress"] = lambda now: move(now.share, 1.0, _status(now, asked["goal"]))
            findings = design_castle(
                out=out, scenario=scenario, overrides=changes.overrides(), on_note=say, **asked
            )
    except SearchInterrupted as stop:
        if stop.findings is not None:
            finish(stop.findings)
        _exit_as_stopped()
    finish(findings)


def _status(now: "SearchProgress", goal: str) -> str:
    text = f"{now.doing.capitalize()}: {now.evaluated:,} evaluated"
    if (best := now.best) is None:
        return text
    figure = f"{best.in_search:,.0f} grams" if goal.strip().lower() == "load" else f"{best.in_search:.3f} g"
    return f"{text}, best {figure} at {best.height_mm:,.0f} mm"


def _exit_as_stopped(advice: str = " The same command goes on from here.") -> NoReturn:
    say(f"Stopped.{advice}")
    raise click.exceptions.Exit(INTERRUPTED) from None
