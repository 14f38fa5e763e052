"""Loading the card solvers ahead of a run, so that a wait is announced and workers find them compiled."""

from collections.abc import Callable

from castle_sim.physics.engines import announcing, make_world, prepare
from castle_sim.physics.world import SupportMotion

COMPILING = "Compiling the card solver. This takes about 20 s, and only the first time."
COMPILING_BENDING = "Compiling the solver for bending. This takes about a minute, and only the first time."


def load_solvers(bending: bool = False, on_note: Callable[[str], object] = lambda note: None) -> None:
    """Load the card solver, and that for bending if it is wanted. Notes say which have to be compiled."""
    prepare(lambda: on_note(COMPILING))
    if bending:
        with announcing(lambda: on_note(COMPILING_BENDING)):
            make_world("native", 0.0, 0.0, bending=True).step(SupportMotion.at_rest(1))
