"""`castle-sim init`: a bundled scenario, to edit."""

import os
from pathlib import Path

import click

from castle_sim.cli.terminal import console, say
from castle_sim.errors import InputError, choices_hint
from castle_sim.file_kinds import KINDS_BY_SUFFIX, FileKind
from castle_sim.files import bundled, writing


@click.command()
@click.argument("name", required=False)
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Where to write it; NAME.yaml by default.",
)
@click.option("--force", is_flag=True, help="Replace the scenario if it exists.")
def init(name: str | None, output: Path | None, force: bool) -> None:
    """Write a bundled scenario to edit, or list them."""
    from castle_sim.scenario import bundled_scenarios

    scenarios = bundled_scenarios()
    if name is None:
        _list(scenarios)
        return
    stem = name.strip().lower().removesuffix(".yaml")
    if stem not in scenarios:
        raise InputError(f"There is no bundled scenario '{name}'. {choices_hint(stem, scenarios)}")
    target = output or Path(f"{stem}.yaml")
    if os.path.isfile(target) and not force:  # noqa: PTH113 (`Path.is_file` raises for a name too long)
        raise InputError(f"{target} already exists. Choose another name with -o, or replace it with --force.")
    # A scenario that was edited beyond recognition is known only by its name.
    is_named_as_one = KINDS_BY_SUFFIX.get(target.suffix.lower()) is FileKind.SCENARIO
    with writing(target, also_replaces=FileKind.TEXT if is_named_as_one else None) as scratch:
        scratch.write_bytes((bundled("scenarios") / f"{stem}.yaml").read_bytes())
    say(f"Wrote {target}. Edit it, then try: castle-sim {'pull' if stem == 'kitzune' else 'shake'} {target}")


def _list(scenarios: dict[str, str]) -> None:
    from rich.table import Table

    table = Table.grid(padding=(0, 2))
    table.add_column(style="bold cyan")
    for name, description in scenarios.items():
        table.add_row(name, description)
    out = console()
    out.print(table)
    out.print("\n`castle-sim init NAME` writes one here, to edit.", style="dim")
