"""Pictures and films of a castle or a run, drawn with no window."""

from castle_sim.viewer.film.rendering import render
from castle_sim.viewer.film.shot import Shot

__all__ = ["Shot", "render"]
