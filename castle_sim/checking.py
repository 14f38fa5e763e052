"""A released name for `castle_sim.check`, which nothing inside the package imports."""

from castle_sim.games.checking import check

__all__ = ["check"]
