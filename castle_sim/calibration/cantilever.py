"""A card held at one end: the stiffness that its droop implies. Any consistent units will do."""

import math

import numpy as np
from numpy.polynomial import legendre
from scipy.integrate import cumulative_trapezoid

from castle_sim.arrays import Floats
from castle_sim.physics.flexible.tuning import POISSON

_NODES, _ROUNDS = 61, 20  # These settle the stiffness to 0.1%, up to the greatest droop allowed.
_DROOPS = 20  # At which the elastica is solved. Those between are interpolated.
_POWERS_ALONG, _POWERS_ACROSS = range(2, 10), range(0, 10, 2)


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


def plate_factors(length: float, width: float, crosswise: float, weight: float, tip: float) -> Floats:
    """How much further the middle of a plate's tip droops than such a strip's: the least and the most.

    A plate dips under a weight at the middle of its tip, and curls across its width, where it is `crosswise`
    times as stiff. One that bends far no longer curls, which is as if it had no Poisson's ratio. This is
    Ritz's method. `weight` is for each area, and `tip` is the whole force.
    """
    points, shares = legendre.leggauss(12)
    x, y, area = (points + 1) / 2, points, np.outer(shares, shares).ravel() * length * width / 4
    powers = [(i, j) for i in _POWERS_ALONG for j in _POWERS_ACROSS]

    def derivative(by_x: int, by_y: int) -> Floats:
        terms = np.kron(
            [_power(x, i, by_x) for i in _POWERS_ALONG], [_power(y, j, by_y) for j in _POWERS_ACROSS]
        )
        return terms / (length**by_x * (width / 2) ** by_y)

    curvatures = np.array([derivative(2, 0), derivative(0, 2), 2 * derivative(1, 1)])
    at_tip, mean = np.array([float(j == 0) for _, j in powers]), np.sqrt(crosswise)

    def droop(poisson: float) -> float:
        rigidity = [[1, poisson * mean, 0], [poisson * mean, crosswise, 0], [0, 0, (1 - poisson) / 2 * mean]]
        stiffness = np.einsum("aip,ab,bjp,p->ij", curvatures, rigidity, curvatures, area, optimize=True)
        return float(at_tip @ np.linalg.solve(stiffness, weight * derivative(0, 0) @ area + tip * at_tip))

    return np.array([droop(0), droop(POISSON)]) / (weight * length**4 / 8 + tip / width * length**3 / 3)


def _power(at: Floats, power: int, derivatives: int) -> Floats:
    return math.perm(power, derivatives) * at ** max(power - derivatives, 0)
