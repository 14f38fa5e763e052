"""See `games.sites.shared`."""

from castle_sim.games.sites.shared import GAP, offsets

__all__ = ["GAP", "offsets"]
