"""`castle-sim check`."""

from functools import partial
from pathlib import Path
from typing import Any

import click

import castle_sim
from castle_sim.cli import FOUND_A_FAULT
from castle_sim.cli.options import (
    Changes,
    json_option,
    load_scenario,
    output_path,
    require_distinct,
    scenario_options,
)
from castle_sim.cli.terminal import deliver, exiting_if_diverged, load_solver, say, working


@click.command()
@click.argument("file")
@click.option("--variant", metavar="NAME", help="Also hold it to this variant's kit and goal; or a file.")
@click.option(
    "--directions",
    type=click.IntRange(1, 360),
    default=8,
    show_default=True,
    metavar="N",
    help="Evenly spaced directions to try. From 8 up, the walls' own are added.",
)
@click.option("--own-hand", is_flag=True, help="Build with the scenario's hand and seed, not a perfect hand.")
@click.option(
    "--statics-only", is_flag=True, help="Skip the tilts. This is quicker, but only an upper bound."
)
@scenario_options
@json_option
@click.option("--plot", type=output_path, metavar="PNG", help="Draw the strength and the load on each card.")
def check(
    file: str, variant: str | None, changes: Changes, as_json: bool, plot: Path | None, **how: Any
) -> None:
    """Check a castle's kit, rules and strength.

    The strength comes from the statics and a slow tilt in each direction.
    Unless the cards are rigid, it also gives the sag of the floors, and the walls' margins against buckling.
    The exit status is 1 if there is a problem; advice is not one.
    """
    from castle_sim.report.check import check_report

    scenario = load_scenario(file, changes.overrides())
    rules = None if variant is None else castle_sim.load_variant(variant)
    require_distinct([file, variant or file], [plot])
    if plot:
        from castle_sim.output import plotting

        plotting.require_plot_name(plot)
    load_solver(scenario.bending, rigid_too=True)
    with exiting_if_diverged(scenario.name), working("Checking"):
        found = castle_sim.check(scenario, rules, **how)
    try:
        deliver(found, partial(check_report, name=scenario.name), as_json)
    finally:  # The plot is still wanted if the reader of stdout has gone.
        if plot:
            with working("Drawing"):
                castle_sim.plot_strength(found, plot, scenario.name)
            say(f"Wrote {plot}")
    if not found.ok:
        raise click.exceptions.Exit(FOUND_A_FAULT)
