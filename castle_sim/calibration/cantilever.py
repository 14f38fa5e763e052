"""A card held at one end: the stiffness that its droop implies. Any consistent units will do."""

import numpy as np
from scipy.integrate import cumulative_trapezoid

from castle_sim.arrays import Floats

_NODES, _ROUNDS = 61, 20  # These settle the stiffness to 0.1%, up to the greatest droop allowed.
_DROOPS = 20  # At which the elastica is solved. Those between are interpolated.


def strip_stiffness(length: Floats, droop: Floats, weight: Floats, tip: Floats) -> Floats:
    """For each width, of a strip that bends only along its length, by however much (the elastica).

    `weight` is for each area and `tip` for each width. The samples must be alike in how the two compare.
    """
    small_droop = (weight * length**4 / 8 + tip * length**3 / 3) / droop
    ratios = droop / length
    solved = np.unique([ratios[0], *np.linspace(ratios.min(), ratios.max(), _DROOPS)])
    return small_droop * np.interp(ratios, solved, _large_droop_factor(solved, weight[0] * length[0], tip[0]))


def _large_droop_factor(droops: Floats, spread: float, tip: float) -> Floats:
    """The true stiffness over that from the formula for small droops, for a strip of unit length."""
    along = np.linspace(0, 1, _NODES)
    shear = np.tile(spread * (1 - along) + tip, (len(droops), 1))
    slope = np.zeros_like(shear)
    for _ in range(_ROUNDS):
        # A steeper strip has shorter lever arms. Take the shape from the moments of the last one, and the
        # slope of its tip from one of Newton's steps toward the droop.
        moment = cumulative_trapezoid(shear * np.cos(slope), along, initial=0)
        bend = cumulative_trapezoid(moment[:, -1:] - moment, along, initial=0)
        shape, at_tip = bend / bend[:, -1:], slope[:, -1:]
        miss = droops - np.trapezoid(np.sin(at_tip * shape), along)
        step = miss / np.trapezoid(np.cos(at_tip * shape) * shape, along)
        slope = np.minimum(at_tip + step[:, None], np.pi / 2) * shape
    return bend[:, -1] / slope[:, -1] * droops / (spread / 8 + tip / 3)
