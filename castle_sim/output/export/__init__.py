"""Castles and replays as files for other programs: 3D models, and cards to print."""

from castle_sim.output.export.formats import Exported, Source, check_options, export

__all__ = ["Exported", "Source", "check_options", "export"]
