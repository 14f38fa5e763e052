"""`castle-sim validate`: each engine beside theory and measurement."""

from typing import TYPE_CHECKING, Any

import click

from castle_sim.cli import FOUND_A_FAULT
from castle_sim.cli.options import json_option
from castle_sim.cli.terminal import console, load_solver, print_json
from castle_sim.errors import InputError

if TYPE_CHECKING:
    from rich.table import Table

    from castle_sim.validation import Outcome

# For each basis of a case: its title, and what follows the count of those that were met.
_SECTIONS = {
    "theory": ("Against theory", "within tolerance."),
    "measurement": (
        "Against real tosses of a cube, measured by the DAIR Lab of the University of Pennsylvania",
        "within tolerance, with nothing fitted.",
    ),
    "regression": (
        "Regression checks, against earlier runs of the card solver",
        "unchanged. These are no evidence that an engine is right.",
    ),
}


@click.command()
@click.option("--engine", metavar="NAME", help="Only this one; by default, every engine that is installed.")
@click.option(
    "--record",
    "records",
    multiple=True,
    metavar="FILE",
    help="El Centro 180 or Kobe Takatori 090, to add its cases. Repeatable.",
)
@click.option("--tosses", metavar="FILE", help="The DAIR Lab's real cube tosses (.npz), to add their cases.")
@click.option("--only", metavar="TEXT", help="Only the cases whose names contain this.")
@json_option
def validate(
    engine: str | None, records: tuple[str, ...], tosses: str | None, only: str | None, as_json: bool
) -> None:
    """Compare each engine with theory, and with real measurements.

    The card solver takes about a minute, and PyBullet several minutes.
    """
    from rich.progress import track

    from castle_sim.physics.engines import ONLY_RIGID, engine_named, installed_engines
    from castle_sim.validation import all_cases

    engines = [engine_named(engine).name] if engine else installed_engines()
    cases = [case for case in all_cases(records, tosses) if (only or "").lower() in case.name.lower()]
    if not cases:
        raise InputError(
            f"No case has '{only}' in its name. Leave out --only to see them. Some need --record or --tosses."
        )
    work = [(case, name) for case in cases for name in engines if case.suits(name)]
    stderr = console(stderr=True)
    if not work:
        raise InputError(ONLY_RIGID)
    load_solver(any(case.needs_bending for case, _ in work), rigid_too=True)
    shown = track(work, "Measuring", console=stderr, transient=True, disable=not stderr.is_terminal)
    outcomes = [case.run(name) for case, name in shown]
    if as_json:
        print_json(_as_json(outcomes))
    else:
        _show(outcomes)
        absent = [option for option, given in (("--record", records), ("--tosses", tosses)) if not given]
        if absent and not only:
            console().print(f"More cases need files of real data: see {' and '.join(absent)}.", style="dim")
    if any(outcome.is_fault for outcome in outcomes):
        raise click.exceptions.Exit(FOUND_A_FAULT)


def _as_json(outcomes: "list[Outcome]") -> dict[str, Any]:
    return {
        "cases": [one.to_dict() for one in outcomes if one.basis != "regression"],
        "regression_checks": [one.to_dict() for one in outcomes if one.basis == "regression"],
    }


def _show(outcomes: "list[Outcome]") -> None:
    out = console()
    for basis, (title, tally) in _SECTIONS.items():
        if section := [outcome for outcome in outcomes if outcome.basis == basis]:
            out.print(title, style="bold cyan")
            out.print(_table(section))
            for outcome in section:
                if not outcome.ok and outcome.miss_bounds:
                    out.print(f"\n{_about_a_miss(outcome, *outcome.miss_bounds)}", style="yellow")
            out.print(f"\n{sum(outcome.ok for outcome in section)} of {len(section)} {tally}\n")


def _table(outcomes: "list[Outcome]") -> "Table":
    from rich.table import Table
    from rich.text import Text

    table = Table("Case", "Engine", box=None, header_style="bold", pad_edge=False)
    for heading in ("Expected", "Measured", "Error", "Allowed"):
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column(no_wrap=True)
    for index, outcome in enumerate(outcomes):
        name = "" if index and outcomes[index - 1].name == outcome.name else outcome.name
        miss = ("FAULT", "bold red") if outcome.is_fault else ("limit", "yellow")
        table.add_row(
            name, outcome.engine, *_figures(outcome), Text("ok", "green") if outcome.ok else Text(*miss)
        )
    return table


def _about_a_miss(outcome: "Outcome", low: float, high: float) -> str:
    bounds = f"{low:g} to {_with_unit(f'{high:g}', outcome.unit)}"
    if outcome.is_fault:
        return f"{outcome.name}, on {outcome.engine}: this is outside its known miss, of {bounds}."
    return f"{outcome.name}, on {outcome.engine}: {outcome.limitation} It must stay within {bounds}."


def _figures(outcome: "Outcome") -> tuple[str, str, str, str]:
    if outcome.unit == "yes":
        return "yes" if outcome.expected else "no", "yes" if outcome.measured else "no", "", ""
    expected, measured, allowed = (
        _with_unit(f"{value:.{4 if outcome.expected else 3}g}", outcome.unit)
        for value in (outcome.expected, outcome.measured, outcome.tolerance)
    )
    if outcome.expected == 0:
        return expected, measured, "", allowed
    error = outcome.measured / outcome.expected - 1
    return expected, measured, f"{error:+.1%}", f"{outcome.tolerance / outcome.expected:.0%}"


def _with_unit(number: str, unit: str) -> str:
    return f"{number}{unit}" if unit in ("", "%", "°", "×") else f"{number} {unit}"
