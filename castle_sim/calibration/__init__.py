"""A stock, with intervals, from tests that need only kitchen scales, a ruler and a tilted board."""

from castle_sim.calibration.calibrating import calibrate
from castle_sim.calibration.results import Calibration, Estimate

__all__ = ["Calibration", "Estimate", "calibrate"]
