"""Castles and replays as files for other programs: a web page, 3D models, and cards to print."""

from castle_sim.output.export.formats import Exported, export

__all__ = ["Exported", "export"]
