"""`castle-sim batch`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from castle_sim.cli.events import record_options
from castle_sim.cli.long_runs import exit_as_stopped, worker_options
from castle_sim.cli.options import (
    air_option,
    bending_option,
    direction_option,
    json_option,
    say_if_bundled,
    say_if_rigid,
    scenario_options,
)
from castle_sim.cli.terminal import print_json, say, show, working
from castle_sim.errors import InputError

if TYPE_CHECKING:
    from castle_sim.batch import BatchSummary


# The options that `run_batch` takes as they are.
_PASSED_ON = ("trials", "seed", "seconds", "draw_stock", "observed", "jobs", "scheduler", "timeout")
# The key that each flag sets, in the event's own section.
_FLAG_KEYS = {
    "motion": "motion",
    "peak": "peak_g",
    "amplitude": "amplitude_mm",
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
@click.option("--motion", metavar="NAME", help="Of a shake: rising (the default), sine, tilt, bump or quake.")
@click.option("--peak", type=float, metavar="G", help="The peak acceleration; a record is scaled to it.")
@click.option("--amplitude", type=float, metavar="MM", help="Of a sine, in place of --peak.")
@direction_option
@record_options
@scenario_options
@bending_option
@air_option
@json_option
def batch(
    files: tuple[str, ...],
    out: str,
    event: str,
    vary: tuple[str, ...],
    report: bool,
    as_json: bool,
    **options: Any,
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
    from castle_sim.batch.vary import parse_vary

    if not out.strip():
        raise InputError("--out is empty; give the name of a folder.")
    _check_report(report, files)
    if report:
        with working("Reading the trials"):
            summary = report_batch(out, options["observed"])
        _deliver(summary, Path(out), as_json)
        return
    for file in files:
        say_if_bundled(file)
    say_if_rigid(options["engine"])
    asked = {key: options.pop(key) for key in _PASSED_ON}
    asked |= {"event": event, "vary": parse_vary(vary), "overrides": _overrides(event, **options)}
    try:
        with working("Starting") as move:
            asked["progress"] = lambda done, total: move(done, total, f"{done:,} of {total:,} trials")
            summary = run_batch(files, out, on_note=say, **asked)
    except Interrupted as stop:
        _deliver(stop.summary, Path(out), as_json)
        exit_as_stopped()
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


def _deliver(summary: "BatchSummary", folder: Path, as_json: bool) -> None:
    from castle_sim.batch.report.wording import summary_report
    from castle_sim.batch.storage.batch_folder import REPORT

    if as_json:
        print_json(summary.to_dict())
    else:
        show(summary_report(summary))
    say(f"Wrote {folder / REPORT}")
