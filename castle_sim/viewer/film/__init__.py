"""Pictures and films of a castle or a run, drawn with no window."""

from castle_sim.viewer.film.rendering import Shot, render

__all__ = ["Shot", "render"]
