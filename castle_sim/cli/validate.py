"""`castle-sim validate`: each engine beside theory."""

from typing import TYPE_CHECKING

import click

from castle_sim.cli import FOUND_A_FAULT
from castle_sim.cli.options import json_option
from castle_sim.cli.terminal import console, load_solver, print_json
from castle_sim.errors import InputError

if TYPE_CHECKING:
    from castle_sim.validation import Outcome


@click.command()
@click.option("--engine", metavar="NAME", help="Only this one; by default, every engine that is installed.")
@click.option(
    "--record",
    "records",
    multiple=True,
    metavar="FILE",
    help="El Centro 180 or Kobe Takatori 090, to add its cases. Repeatable.",
)
@click.option("--only", metavar="TEXT", help="Only the cases whose names contain this.")
@json_option
def validate(engine: str | None, records: tuple[str, ...], only: str | None, as_json: bool) -> None:
    """Compare each engine with theory.

    The card solver takes seconds, and PyBullet a few minutes.
    """
    from rich.progress import track

    from castle_sim.physics.engines import installed_engines
    from castle_sim.validation import all_cases

    engines = [engine.strip().lower()] if engine else installed_engines()
    cases = [case for case in all_cases(records) if (only or "").lower() in case.name.lower()]
    if not cases:
        raise InputError(f"No case has '{only}' in its name. Leave out --only to see them all.")
    load_solver()
    work, stderr = [(case, name) for case in cases for name in engines], console(stderr=True)
    shown = track(work, "Measuring", console=stderr, transient=True, disable=not stderr.is_terminal)
    outcomes = [case.run(name) for case, name in shown]
    if as_json:
        print_json({"cases": [outcome.to_dict() for outcome in outcomes]})
    else:
        _show(outcomes, has_records=bool(records or only))
    if any(outcome.is_fault for outcome in outcomes):
        raise click.exceptions.Exit(FOUND_A_FAULT)


def _show(outcomes: "list[Outcome]", has_records: bool) -> None:
    from rich.table import Table
    from rich.text import Text

    table = Table("Case", "Engine", box=None, header_style="bold", pad_edge=False)
    for heading in ("Theory", "Measured", "Error", "Allowed"):
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column(no_wrap=True)
    for index, outcome in enumerate(outcomes):
        name = "" if index and outcomes[index - 1].name == outcome.name else outcome.name
        mark = (
            ("ok", "green")
            if outcome.ok
            else ("FAULT", "bold red")
            if outcome.is_fault
            else ("limit", "yellow")
        )
        table.add_row(name, outcome.engine, *_figures(outcome), Text(*mark))
    out = console()
    out.print(table)
    for outcome in outcomes:
        if outcome.limitation:
            out.print(f"\n{outcome.name}, on {outcome.engine}: {outcome.limitation}", style="yellow")
    out.print(f"\n{sum(outcome.ok for outcome in outcomes)} of {len(outcomes)} within tolerance.")
    if not has_records:
        out.print("El Centro's and SLAMMER's cases need their records: see --record.", style="dim")


def _figures(outcome: "Outcome") -> tuple[str, str, str, str]:
    if outcome.unit == "yes":
        return "yes" if outcome.expected else "no", "yes" if outcome.measured else "no", "", ""
    theory, measured = (
        f"{value:.4g} {outcome.unit}".strip() for value in (outcome.expected, outcome.measured)
    )
    if outcome.expected == 0:
        return theory, f"{outcome.measured:.2g} {outcome.unit}", "", f"{outcome.tolerance:g} {outcome.unit}"
    error = outcome.measured / outcome.expected - 1
    return theory, measured, f"{error:+.1%}", f"{outcome.tolerance / outcome.expected:.0%}"
