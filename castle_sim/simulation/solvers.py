"""Loading the card solvers ahead of a run, so that a wait is announced and workers find them compiled."""

import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

from castle_sim.physics.engines import prepare
from castle_sim.physics.threads import thread_count

COMPILING = "Compiling the card solver. This takes about half a minute, and only the first time."
COMPILING_RIGID = "Compiling the solver for rigid cards. This takes about 10 s, and only the first time."


def load_solvers(
    bending: bool, on_note: Callable[[str], object] = lambda note: None, *, rigid_too: bool = False
) -> None:
    """Load the solver for one kind of card. Notes say what has to be compiled.

    `rigid_too` is for work that also needs rigid cards: the statics, a preview, or a bot's rehearsal.
    PyBullet needs the rigid solver as well, to find which cards touch.
    """
    with ExitStack() as meanwhile:

        def on_compile() -> None:
            on_note(COMPILING)
            if rigid_too and thread_count() > 1:
                meanwhile.enter_context(_compiling_rigid())

        if bending:
            prepare(on_compile, bending=True)
    if rigid_too or not bending:
        prepare(lambda: on_note(COMPILING_RIGID))


@contextmanager
def _compiling_rigid() -> Iterator[None]:
    """Into the cache, on another core. If that fails, it is compiled again when it is loaded."""
    program = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as own; own.load_solvers(False)"
    with subprocess.Popen(
        [sys.executable, "-P", "-c", program, *sys.path], stderr=subprocess.DEVNULL
    ) as child:
        try:
            yield
        except BaseException:
            child.kill()
            raise


def loader_for(bending: Iterable[bool], *, rigid_too: bool = False) -> Callable[..., None]:
    """`load_solvers` for runs with each of these kinds of card. It can be sent to a worker."""
    kinds = set(bending)
    return partial(load_solvers, True in kinds, rigid_too=rigid_too or False in kinds)
