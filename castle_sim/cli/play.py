"""`play`: a game in the viewer."""

import click

from castle_sim.cli.view import _size
from castle_sim.errors import InputError


@click.command()
@click.argument("variant", metavar="VARIANT or SAVED_GAME")
@click.option(
    "--players",
    metavar="P",
    help="A list such as Ann,Ben,bot:hasty, or a count: you and bots. By default the variant's fewest.",
)
@click.option("--castle", "castles", multiple=True, metavar="FILE", help="Namatsu: the next player's castle.")
@click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="KEY=VALUE",
    help="Change a key of the variant, as in deck.fours=8. Repeatable.",
)
@click.option("--engine", metavar="NAME", help="native (the card solver) or bullet.")
@click.option("--seed", type=int, metavar="N", help="Fixes the hands' errors and the heap.")
@click.option("--size", callback=_size, metavar="WxH", help="The window's size at first.")
def play(
    variant: str,
    players: str | None,
    castles: tuple[str, ...],
    settings: tuple[str, ...],
    engine: str | None,
    seed: int | None,
    size: tuple[int, int] | None,
) -> None:
    """Play a game in the viewer, with people and bots.

    VARIANT is a name, such as siote, or a variant file. A saved game goes on where it stopped.
    """
    raise InputError("The game window is not there yet.")
