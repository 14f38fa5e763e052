"""Loading the card solvers ahead of a run, so that a wait is announced and workers find them compiled."""

from collections.abc import Callable, Iterable
from functools import partial

from castle_sim.physics.engines import prepare

COMPILING = "Compiling the card solver. This takes about half a minute, and only the first time."
COMPILING_RIGID = "Compiling the solver for rigid cards. This takes about 15 s, and only the first time."


def load_solvers(
    bending: bool, on_note: Callable[[str], object] = lambda note: None, *, rigid_too: bool = False
) -> None:
    """Load the solver for one kind of card. Notes say what has to be compiled.

    `rigid_too` is for work that also needs rigid cards: the statics, a preview, or a bot's rehearsal.
    PyBullet needs the rigid solver as well, to find which cards touch.
    """
    if rigid_too or not bending:
        prepare(lambda: on_note(COMPILING_RIGID))
    if bending:
        prepare(lambda: on_note(COMPILING), bending=True)


def loader_for(bending: Iterable[bool], *, rigid_too: bool = False) -> Callable[..., None]:
    """`load_solvers` for runs with each of these kinds of card. It can be sent to a worker."""
    kinds = set(bending)
    return partial(load_solvers, True in kinds, rigid_too=rigid_too or False in kinds)
