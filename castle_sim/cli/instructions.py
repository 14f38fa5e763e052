"""The `instructions` command."""

from pathlib import Path

import click

from castle_sim.cli import DIVERGED
from castle_sim.cli.options import (
    bending_option,
    json_option,
    load_scenario,
    output_path,
    require_distinct,
    scenario_options,
)
from castle_sim.cli.terminal import load_solver, print_json, say, show, working
from castle_sim.errors import counted


@click.command(short_help="Write a booklet of the steps that build a castle.")
@click.argument("file")
@click.option("-o", "--out", type=output_path, metavar="OUT", help="A name that ends in .pdf or .html.")
@click.option("--paper", metavar="NAME", help="Of a PDF: a4 (the default), letter or a3.")
@scenario_options
@bending_option
@json_option
def instructions(
    file: str,
    out: Path | None,
    paper: str | None,
    settings: tuple[str, ...],
    engine: str | None,
    seed: int | None,
    bending: bool | None,
    as_json: bool,
) -> None:
    """Write the steps that build a castle at a real table.

    Each step has its cards, a picture, a plan with measurements, and a warning if it is delicate.
    A castle that does not stand is refused. Without OUT, the words alone are printed.
    """
    from castle_sim.output.instructions import writing
    from castle_sim.output.instructions.chapters import steps_report
    from castle_sim.output.instructions.wording import runs
    from castle_sim.physics.world import DivergedError

    writing.check_output(out, paper)
    require_distinct([file], [out])
    scenario = load_scenario(file, settings, engine, seed, bending=bending)
    load_solver(scenario.bending, rigid_too=True)
    try:
        with working("Building") as move:
            booklet = writing.instructions(
                scenario,
                out,
                paper=paper,
                progress=lambda done, total: move(done, total, "Working out the steps"),
            )
    except DivergedError as error:
        say(f"{scenario.name}: {error}")
        raise click.exceptions.Exit(DIVERGED) from error
    if as_json:
        print_json(booklet.to_dict())
    elif out is None:
        show(steps_report(booklet))
    if out is not None:
        delicate = f" Delicate: {runs(booklet.delicate)}." if booklet.delicate else ""
        cards = counted(sum(booklet.kit.values()), "card")
        say(f"Wrote {out}: {cards} in {counted(len(booklet.steps), 'step')}.{delicate}")
