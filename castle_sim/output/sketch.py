"""For the callers that have yet to import `report.sketch`."""

from castle_sim.report.sketch import TABLE, sketches

__all__ = ["TABLE", "sketches"]
