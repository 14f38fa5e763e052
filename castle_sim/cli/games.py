"""`play`, `match` and `score`."""

from pathlib import Path
from typing import Any

import click

import castle_sim
from castle_sim.cli import DIVERGED
from castle_sim.cli.options import (
    Changes,
    given,
    json_option,
    load_scenario,
    say_if_rigid,
    scenario_options,
    size_option,
    variant_options,
    vary_option,
    worker_options,
)
from castle_sim.cli.terminal import deliver, load_solver, say, working
from castle_sim.errors import InputError
from castle_sim.files import require_writable


@click.command()
@click.argument("variant", metavar="VARIANT or SAVED_GAME")
@click.option(
    "--players",
    metavar="P",
    help="A list such as West,East,bot:hasty, or a count: you and bots. By default the variant's fewest.",
)
@variant_options
@click.option(
    "--seed", type=int, metavar="N", help="Fixes the hands' errors and the heap. By default a new one."
)
@size_option()
def play(
    variant: str,
    players: str | None,
    castles: tuple[str, ...],
    settings: tuple[str, ...],
    bending: bool | None,
    engine: str | None,
    seed: int | None,
    size: tuple[int, int] | None,
) -> None:
    """Play a game in the viewer, with people and bots.

    VARIANT is a name, such as siote, or a variant file. A saved game goes on where it stopped.
    """
    from castle_sim.games.players import seat_players
    from castle_sim.physics.engines import DEFAULT_ENGINE, engine_named
    from castle_sim.viewer import app
    from castle_sim.viewer.app.menu import Menu
    from castle_sim.viewer.playing.mode import game_title
    from castle_sim.viewer.playing.session import any_seed
    from castle_sim.viewer.playing.solo import mode_for

    if path := _saved_game(variant):
        flags = {"players": players, "castle": castles or None, "set": settings or None}
        if idle := given(flags | {"engine": engine, "seed": seed, "bending": bending}):
            names = " and ".join(f"--{flag}" for flag in idle)
            raise InputError(f"{path}: a saved game has its own rules, players and seed. Leave out {names}.")
        load_solver(bending=False)
        game, brought = castle_sim.Game.load(path), []
        load_solver(game.variant.bending)
    else:
        rules = castle_sim.load_variant(variant, Changes(settings, bending=bending).overrides()).by_hand()
        seated, brought = seat_players(players, rules, people=1), [load_scenario(file) for file in castles]
        seed = any_seed() if seed is None else seed
        engine = engine_named(engine or DEFAULT_ENGINE).name
        rules = rules.on_engine(engine)
        say_if_rigid(engine)
        load_solver(rules.bending, rigid_too=True)
        game = castle_sim.Game.new(rules, seated, seed=seed, engine=engine, castles=brought)
    app.require_display()
    say(f"{game.variant.name}, with seed {game.seed}. Press H in the window for the keys.")
    mode = mode_for(game, path, lambda last: last.rematch(brought))
    viewer = castle_sim.Viewer([mode], title=game_title(game))
    Menu(viewer)
    app.show(viewer, size)


def _saved_game(name: str) -> Path | None:
    """A variant's bare name always means the variant, whatever files there are."""
    from castle_sim.games.saving import SUFFIX, is_saved_game
    from castle_sim.games.variants import variant_names

    if name.strip().lower() in variant_names():
        return None
    return Path(name) if name.lower().endswith(SUFFIX) or is_saved_game(Path(name)) else None


@click.command()
@click.argument("variant")
@click.option(
    "--players",
    metavar="P",
    help="A count, or a list such as bot:careful,bot:hasty,bot:thinking. By default the variant's fewest.",
)
@click.option("--games", type=int, default=10, metavar="N", help="How many to play; 10 by default.")
@click.option("--keep-seats", is_flag=True, help="Do not move everyone up one seat after each game.")
@vary_option("A match for each of A,B,C or FROM:TO:STEP, compared.")
@click.option("--out", "-o", metavar="FILE", help="With --vary, also write the comparison as a web page.")
@variant_options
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
    as_json: bool,
    **options: Any,
) -> None:
    """Let bots play a variant, and report who wins.

    VARIANT is a name, such as siote, or a variant file.

    \b
    castle-sim match idzzi --vary deck.fours=6,12 --games 50 --out fours.html
    """
    from castle_sim.batch.vary import parse_vary
    from castle_sim.games.players import seat_players
    from castle_sim.games.report import comparison_report, match_report
    from castle_sim.physics.engines import DEFAULT_ENGINE, engine_named

    changes, varied = Changes(settings, bending=bending).overrides(), parse_vary(vary)
    if out is not None:
        if not varied or Path(out).suffix.lower() != ".html":
            raise InputError("--out writes the comparison that --vary makes, to a name that ends in .html.")
        require_writable(Path(out))
    rules = castle_sim.load_variant(variant, changes)
    if people := [player.name for player in seat_players(players, rules) if not player.is_bot]:
        say(f"Only bots play a match, so a careful one stands in for {' and for '.join(people)}.")
    engine = engine_named(engine or DEFAULT_ENGINE).name
    options |= {"castles": list(map(load_scenario, castles)), "rotate": not keep_seats, "engine": engine}
    load_solver(rules.on_engine(engine).bending, rigid_too=True)
    say_if_rigid(engine)
    with working("Starting") as move:
        options["progress"] = lambda done, total=games: move(done, total, f"{done:,} of {total:,} games")
        result = (
            castle_sim.compare_rules(variant, varied, players, games, overrides=changes, **options)
            if varied
            else castle_sim.match(rules, players, games, **options)
        )
    if isinstance(result, castle_sim.MatchResult):
        for error in result.errors:
            say(error)
        deliver(result, match_report, as_json)
        return
    deliver(result, comparison_report, as_json)
    if out is not None:
        from castle_sim.report.html import write_page

        write_page(comparison_report(result), Path(out))
        say(f"Wrote {out}.")


@click.command()
@click.argument("file")
@click.option("--variant", required=True, metavar="NAME", help="A name, such as idzzi, or a variant file.")
@scenario_options
@json_option
def score(file: str, variant: str, changes: Changes, as_json: bool) -> None:
    """Build a castle, and explain its score card by card."""
    from castle_sim.games.report import score_report

    rules, scenario = castle_sim.load_variant(variant), load_scenario(file, changes.overrides())
    load_solver(scenario.bending)
    with working("Building"):
        result = castle_sim.score(scenario, rules)
    deliver(result, score_report, as_json)
    if result.verdict == "diverged":
        raise click.exceptions.Exit(DIVERGED)
