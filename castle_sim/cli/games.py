"""`match` and `score`."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from castle_sim.cli import DIVERGED
from castle_sim.cli.long_runs import progress_bar, worker_options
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
from castle_sim.cli.terminal import console, load_solver, print_json, printable, say
from castle_sim.errors import InputError, counted

if TYPE_CHECKING:
    from rich.table import Table

    from castle_sim.games.checking import Appraisal
    from castle_sim.games.comparison import Comparison
    from castle_sim.games.match import MatchResult, Standings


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
    from castle_sim.games.report import write_report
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
    with progress_bar() as (move, _):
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
        _print_match(result)
    else:
        _print_comparison(result)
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
    from castle_sim.games.variants import load_variant
    from castle_sim.simulation.results import Verdict

    rules, scenario = load_variant(variant), load_scenario(file, settings, engine, seed, bending=bending)
    load_solver(scenario.bending)
    result = checking.score(scenario, rules)
    if as_json:
        print_json(result.to_dict())
    else:
        _print_score(result)
    if result.verdict is Verdict.DIVERGED:
        click.get_current_context().exit(DIVERGED)


def _print_match(result: "MatchResult") -> None:
    out, count = console(), len(result.games)
    players = ", ".join(f"{player.name} ({player.style})" for player in result.players)
    out.print(printable(f"{result.variant}, {counted(count, 'game')}: {players}"))
    if not count:
        return
    seats = ((f"Seat {seat}", standings) for seat, standings in enumerate(result.by_seat, 1))
    rows = [_standings_row(*row) for row in (*seats, *result.by_style.items())]
    out.print(
        _table(("", "Wins", "Win rate", "95% interval", "Mean score", "Mean collapses"), rows, left={0})
    )
    out.print("Turns: median {median:g}, from {min:g} to {max:g}.".format(**result.turns))
    out.print(f"Ended by: {', '.join(f'{ending} {games}' for ending, games in result.endings.items())}.")
    for note in result.notes:
        out.print(printable(note))


def _print_comparison(comparison: "Comparison") -> None:
    from castle_sim.batch.report.wording import Figure
    from castle_sim.games import report

    out, table = console(), report.settings_table(comparison)
    rows = [
        [
            f"{cell.value}\n{cell.interval}".strip() if isinstance(cell, Figure) else printable(str(cell))
            for cell in row
        ]
        for row in table.rows
    ]
    out.print(printable(report.headline(comparison)))
    out.print(_table(table.headings, rows, left={0}))
    for line in (report.LEGEND, *report.findings(comparison), *comparison.notes):
        out.print(printable(line))


def _standings_row(label: str, standings: "Standings") -> tuple[object, ...]:
    low, high = standings.interval
    return (
        label,
        standings.wins,
        f"{standings.win_rate:.0%}",
        f"{low:.0%} to {high:.0%}",
        f"{standings.mean_score:.1f}",
        f"{standings.mean_collapses:.2f}",
    )


def _print_score(result: "Appraisal") -> None:
    out = console()
    rows = [
        (card.id, card.kind.label, card.value or "", line.card.level, line.points, line.reason)
        for card, line in zip(result.cards, result.sheet.lines, strict=True)
    ]
    if rows:
        out.print(_table(("Id", "Card", "Value", "Level", "Points", "Why"), rows, left={1, 5}))
    out.print(printable(f"{result.variant} score: {result.sheet.working}"))
    for problem in result.problems:
        out.print(printable(f"Against the rules: {problem}"))


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]], left: set[int]) -> "Table":
    from rich.table import Table

    table = Table(box=None, pad_edge=False)
    for index, heading in enumerate(headings):
        table.add_column(heading, justify="left" if index in left else "right")
    for row in rows:
        table.add_row(*map(str, row))
    return table
