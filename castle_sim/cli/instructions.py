"""The `instructions` command."""

from pathlib import Path

import click

from castle_sim.cli.options import (
    Changes,
    json_option,
    load_scenario,
    output_path,
    require_distinct,
    scenario_options,
)
from castle_sim.cli.terminal import deliver, exiting_if_diverged, load_solver, say, working
from castle_sim.errors import counted


@click.command(short_help="Write a booklet of the steps that build a castle.")
@click.argument("file")
@click.option("-o", "--out", type=output_path, metavar="OUT", help="A name that ends in .pdf or .html.")
@click.option("--paper", metavar="NAME", help="Of a PDF: a4 (the default), letter or a3.")
@scenario_options
@json_option
def instructions(file: str, out: Path | None, paper: str | None, changes: Changes, as_json: bool) -> None:
    """Write the steps that build a castle at a real table.

    Each step has its cards, a picture, a plan with measurements, and a warning if it is delicate.
    A castle that does not stand is refused. Without OUT, the words alone are printed.
    """
    from castle_sim.output.instructions import writing
    from castle_sim.output.instructions.chapters import steps_report
    from castle_sim.output.instructions.wording import runs

    writing.check_output(out, paper)
    require_distinct([file], [out])
    scenario = load_scenario(file, changes.overrides())
    load_solver(scenario.bending, rigid_too=True)
    with exiting_if_diverged(scenario.name), working("Building") as move:
        booklet = writing.instructions(
            scenario,
            out,
            paper=paper,
            progress=lambda done, total: move(done, total, "Working out the steps"),
        )
    if as_json or out is None:
        deliver(booklet, steps_report, as_json)
    if out is not None:
        delicate = f" Delicate: {runs(booklet.delicate)}." if booklet.delicate else ""
        cards = counted(sum(booklet.kit.values()), "card")
        say(f"Wrote {out}: {cards} in {counted(len(booklet.steps), 'step')}.{delicate}")
