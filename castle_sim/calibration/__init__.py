"""A stock, with intervals, from tests that need only kitchen scales, a ruler and a tilted board."""

from castle_sim.calibration.calibrating import Calibration, Estimate, calibrate

__all__ = ["Calibration", "Estimate", "calibrate"]
