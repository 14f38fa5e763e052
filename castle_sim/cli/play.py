"""`play`: a game in the viewer."""

from pathlib import Path

import click

from castle_sim.cli.options import (
    bending_option,
    engine_option,
    load_scenario,
    say_if_rigid,
    variant_changes,
    variant_options,
)
from castle_sim.cli.terminal import load_solver, say
from castle_sim.cli.view import parse_size
from castle_sim.errors import InputError


@click.command()
@click.argument("variant", metavar="VARIANT or SAVED_GAME")
@click.option(
    "--players",
    metavar="P",
    help="A list such as West,East,bot:hasty, or a count: you and bots. By default the variant's fewest.",
)
@variant_options
@bending_option
@engine_option
@click.option(
    "--seed", type=int, metavar="N", help="Fixes the hands' errors and the heap. By default a new one."
)
@click.option("--size", callback=parse_size, metavar="WxH", help="The window's size at first.")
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
    from castle_sim.games.game import Game
    from castle_sim.games.players import seat_players
    from castle_sim.games.variants import load_variant
    from castle_sim.physics.engines import DEFAULT_ENGINE, engine_named
    from castle_sim.viewer import app
    from castle_sim.viewer.app.menu import Menu
    from castle_sim.viewer.playing.mode import game_title
    from castle_sim.viewer.playing.session import any_seed
    from castle_sim.viewer.playing.solo import mode_for
    from castle_sim.viewer.shell import Viewer

    if path := _saved_game(variant):
        given = {"players": players, "castle": castles or None, "set": settings or None}
        _refuse_for_a_saved_game(path, given | {"engine": engine, "seed": seed, "bending": bending})
        load_solver(bending=False)
        game, brought = Game.load(path), []
        load_solver(game.variant.bending)
    else:
        rules = load_variant(variant, variant_changes(settings, bending)).by_hand()
        seated, brought = seat_players(players, rules, people=1), [load_scenario(file) for file in castles]
        seed = any_seed() if seed is None else seed
        engine = engine_named(engine or DEFAULT_ENGINE).name
        rules = rules.on_engine(engine)
        say_if_rigid(engine)
        load_solver(rules.bending, rigid_too=True)
        game = Game.new(rules, seated, seed=seed, engine=engine, castles=brought)
    app.require_display()
    say(f"{game.variant.name}, with seed {game.seed}. Press H in the window for the keys.")
    viewer = Viewer([mode_for(game, path, lambda last: last.rematch(brought))], title=game_title(game))
    Menu(viewer)
    app.show(viewer, size)


def _saved_game(name: str) -> Path | None:
    """A variant's bare name always means the variant, whatever files there are."""
    from castle_sim.games.saving import SUFFIX, is_saved_game
    from castle_sim.games.variants import variant_names

    if name.strip().lower() in variant_names():
        return None
    return Path(name) if name.lower().endswith(SUFFIX) or is_saved_game(Path(name)) else None


def _refuse_for_a_saved_game(path: Path, options: dict[str, object]) -> None:
    if given := [f"--{name}" for name, value in options.items() if value is not None]:
        raise InputError(
            f"{path}: a saved game has its own rules, players and seed. Leave out {' and '.join(given)}."
        )
