"""`castle-sim validate`: each engine beside theory and measurement."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from castle_sim.cli import FOUND_A_FAULT
from castle_sim.cli.options import json_option
from castle_sim.cli.terminal import load_solver, print_json, show, working
from castle_sim.errors import InputError
from castle_sim.report.document import (
    Block,
    DataTable,
    Paragraph,
    Report,
    Statistic,
    TableCell,
    aside,
    chapters,
)

if TYPE_CHECKING:
    from castle_sim.validation import CaseOutcome

# For each basis of a case: its title, and what follows the count of those that were met.
_SECTIONS = {
    "theory": ("Against theory", "within tolerance."),
    "measurement": (
        "Against measurements: the Falling-Paper data set, and the cube tosses of the DAIR Lab",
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

    The card solver takes under a minute, and PyBullet several minutes.
    """
    from castle_sim.physics.engines import ONLY_RIGID, engine_named, installed_engines
    from castle_sim.validation import all_cases

    engines = [engine_named(engine).name] if engine else installed_engines()
    cases = [case for case in all_cases(records, tosses) if (only or "").lower() in case.name.lower()]
    if not cases:
        raise InputError(
            f"No case has '{only}' in its name. Leave out --only to see them. Some need --record or --tosses."
        )
    work = [(case, name) for case in cases for name in engines if case.suits(name)]
    if not work:
        raise InputError(ONLY_RIGID)
    load_solver(any(case.needs_bending for case, _ in work), rigid_too=True)
    outcomes: list[CaseOutcome] = []
    with working("Measuring") as move:
        for case, name in work:
            move(len(outcomes), len(work), "Measuring")
            outcomes.append(case.run(name))
    if as_json:
        print_json(_as_json(outcomes))
    else:
        absent = [option for option, given in (("--record", records), ("--tosses", tosses)) if not given]
        more = [aside(f"More cases need files of real data: see {' and '.join(absent)}.")]
        sections = {title: _section(outcomes, basis, tally) for basis, (title, tally) in _SECTIONS.items()}
        show(Report("Validation", [*chapters(sections), *(more if absent and not only else ())]))
    if any(outcome.is_fault for outcome in outcomes):
        raise click.exceptions.Exit(FOUND_A_FAULT)


def _as_json(outcomes: "list[CaseOutcome]") -> dict[str, Any]:
    return {
        "cases": [one.to_dict() for one in outcomes if one.basis != "regression"],
        "regression_checks": [one.to_dict() for one in outcomes if one.basis == "regression"],
    }


def _section(outcomes: "list[CaseOutcome]", basis: str, tally: str) -> Iterator[Block]:
    if not (own := [outcome for outcome in outcomes if outcome.basis == basis]):
        return
    rows: list[list[TableCell]] = [
        [
            "" if index and own[index - 1].name == one.name else one.name,
            one.engine,
            *map(Statistic, _figures(one)),
            "ok" if one.ok else "FAULT" if one.is_fault else "limit",
        ]
        for index, one in enumerate(own)
    ]
    yield DataTable(["Case", "Engine", "Expected", "Measured", "Error", "Allowed", ""], rows)
    for one in own:
        if not one.ok and one.miss_bounds:
            yield Paragraph(_about_a_miss(one, *one.miss_bounds), "warning")
    yield Paragraph(f"{sum(one.ok for one in own)} of {len(own)} {tally}")


def _about_a_miss(outcome: "CaseOutcome", low: float, high: float) -> str:
    bounds = f"{low:g} to {_with_unit(f'{high:g}', outcome.unit)}"
    if outcome.is_fault:
        return f"{outcome.name}, on {outcome.engine}: this is outside its known miss, of {bounds}."
    return f"{outcome.name}, on {outcome.engine}: {outcome.limitation} It must stay within {bounds}."


def _figures(outcome: "CaseOutcome") -> tuple[str, str, str, str]:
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
