"""`castle-sim design`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from castle_sim.cli.long_runs import exit_as_stopped, worker_options
from castle_sim.cli.options import (
    bending_option,
    json_option,
    require_distinct,
    say_if_bundled,
    say_if_rigid,
    scenario_options,
)
from castle_sim.cli.terminal import print_json, say, show, working

if TYPE_CHECKING:
    from castle_sim.design.findings import Findings
    from castle_sim.design.search import SearchProgress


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
        with working("Starting") as move:
            asked["progress"] = lambda now: move(now.share, 1.0, _status(now, asked["goal"]))
            findings = design_castle(out=out, scenario=scenario, overrides=overrides, on_note=say, **asked)
    except SearchInterrupted as stop:
        if stop.findings is not None:
            _deliver(stop.findings, Path(out), as_json)
        exit_as_stopped()
    _deliver(findings, Path(out), as_json)


def _status(now: "SearchProgress", goal: str) -> str:
    text = f"{now.doing.capitalize()}: {now.evaluated:,} evaluated"
    if (best := now.best) is None:
        return text
    figure = f"{best.in_search:,.0f} grams" if goal.strip().lower() == "load" else f"{best.in_search:.3f} g"
    return f"{text}, best {figure} at {best.height_mm:,.0f} mm"


def _deliver(findings: "Findings", out: Path, as_json: bool) -> None:
    from castle_sim.design.store import SearchFiles
    from castle_sim.design.wording import summary_report

    if as_json:
        print_json(findings.to_dict())
    else:
        show(summary_report(findings))
    say(f"Wrote {out} and {SearchFiles(out).report}")
