"""`match` and `score`."""

from pathlib import Path
from typing import Any

import click

from castle_sim.cli import DIVERGED
from castle_sim.cli.long_runs import worker_options
from castle_sim.cli.options import (
    bending_option,
    engine_option,
    json_option,
    load_scenario,
    say_if_rigid,
    scenario_options,
    variant_changes,
    variant_options,
)
from castle_sim.cli.terminal import load_solver, print_json, say, show, working
from castle_sim.errors import InputError


@click.command()
@click.argument("variant")
@click.option(
    "--players",
    metavar="P",
    help="A count, or a list such as bot:careful,bot:hasty,bot:thinking. By default the variant's fewest.",
)
@click.option("--games", type=int, default=10, metavar="N", help="How many to play; 10 by default.")
@click.option("--keep-seats", is_flag=True, help="Do not move everyone up one seat after each game.")
@click.option(
    "--vary",
    multiple=True,
    metavar="KEY=VALUES",
    help="A match for each of A,B,C or FROM:TO:STEP, compared. Repeat for every combination.",
)
@click.option("--out", "-o", metavar="FILE", help="With --vary, also write the comparison as a web page.")
@variant_options
@bending_option
@engine_option
@click.option("--seed", type=int, default=0, metavar="N", help="The first game's; each next game adds 1.")
@worker_options
@json_option
def match(
    variant: str,
    players: str | None,
    games: int,
    castles: tuple[str, ...],
    keep_seats: bool,
    vary: tuple[str, ...],
    out: str | None,
    settings: tuple[str, ...],
    bending: bool | None,
    engine: str | None,
    seed: int,
    jobs: int | None,
    scheduler: str | None,
    as_json: bool,
) -> None:
    """Let bots play a variant, and report who wins.

    VARIANT is a name, such as siote, or a variant file.

    \b
    castle-sim match idzzi --vary deck.fours=6,12 --games 50 --out fours.html
    """
    from castle_sim.batch.vary import parse_vary
    from castle_sim.files import require_writable
    from castle_sim.games import match as matches
    from castle_sim.games.comparison import compare_rules
    from castle_sim.games.players import seat_players
    from castle_sim.games.report import comparison_report, match_report, write_report
    from castle_sim.games.variants import load_variant
    from castle_sim.physics.engines import DEFAULT_ENGINE, engine_named

    changes, varied = variant_changes(settings, bending), parse_vary(vary)
    if out is not None:
        if not varied or Path(out).suffix.lower() != ".html":
            raise InputError("--out writes the comparison that --vary makes, to a name that ends in .html.")
        require_writable(Path(out))
    rules = load_variant(variant, changes)
    if people := [player.name for player in seat_players(players, rules) if not player.is_bot]:
        say(f"Only bots play a match, so a careful one stands in for {' and for '.join(people)}.")
    options: dict[str, Any] = {"castles": [load_scenario(file) for file in castles], "rotate": not keep_seats}
    engine = engine_named(engine or DEFAULT_ENGINE).name
    options |= {"seed": seed, "engine": engine, "jobs": jobs, "scheduler": scheduler}
    load_solver(rules.on_engine(engine).bending, rigid_too=True)
    say_if_rigid(engine)
    with working("Starting") as move:
        options["progress"] = lambda done, total=games: move(done, total, f"{done:,} of {total:,} games")
        result = (
            compare_rules(variant, varied, players, games, overrides=changes, **options)
            if varied
            else matches.match(rules, players, games, **options)
        )
    for error in result.errors if isinstance(result, matches.MatchResult) else ():
        say(error)
    if as_json:
        print_json(result.to_dict())
    elif isinstance(result, matches.MatchResult):
        show(match_report(result))
    else:
        show(comparison_report(result))
    if out is not None and not isinstance(result, matches.MatchResult):
        write_report(result, Path(out))
        say(f"Wrote {out}.")


@click.command()
@click.argument("file")
@click.option("--variant", required=True, metavar="NAME", help="A name, such as idzzi, or a variant file.")
@scenario_options
@bending_option
@json_option
def score(
    file: str,
    variant: str,
    settings: tuple[str, ...],
    engine: str | None,
    seed: int | None,
    bending: bool | None,
    as_json: bool,
) -> None:
    """Build a castle, and explain its score card by card."""
    from castle_sim.games import checking
    from castle_sim.games.report import score_report
    from castle_sim.games.variants import load_variant
    from castle_sim.simulation.results import Verdict

    rules, scenario = load_variant(variant), load_scenario(file, settings, engine, seed, bending=bending)
    load_solver(scenario.bending)
    with working("Building"):
        result = checking.score(scenario, rules)
    if as_json:
        print_json(result.to_dict())
    else:
        show(score_report(result))
    if result.verdict is Verdict.DIVERGED:
        click.get_current_context().exit(DIVERGED)
