"""A card held over a table's edge: the stiffness that its droop implies. Any consistent units will do.

It is first taken for a strip, whose large droop is Euler's elastica. But a plate also dips under a weight at
the middle of its tip, and curls across its width. Once it droops by more than its thickness, neither can
happen without stretching it, so both lessen. That is von Kármán's theory, solved here by Ritz's method.

The solver's plate is not used: with its three states of stretching, a stiffness would be up to 3% too high.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial import legendre
from scipy.integrate import cumulative_trapezoid
from scipy.optimize import least_squares

from castle_sim.arrays import Floats
from castle_sim.physics.flexible.tuning import POISSON

_NODES, _ROUNDS = 61, 20  # These settle the stiffness to 0.1%, up to the greatest droop allowed.
_DROOPS = 20  # At which the elastica is solved. Those between are interpolated.

_POINTS, _SHARES = legendre.leggauss(14)
# The powers of x, from the clamp, and of y, from the middle line, in each displacement.
Powers = tuple[range, range]
_DEFLECTION = range(2, 9), range(0, 10, 2)
_SHIFT_ALONG, _SHIFT_ACROSS = (range(1, 11), range(0, 12, 2)), (range(1, 11), range(1, 13, 2))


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


@dataclass(frozen=True)
class Overhang:
    """A plate clamped along its width. Any consistent units will do."""

    length: float
    width: float
    stiffness: float  # For each width, against bending along its length.
    crosswise: float  # Its stiffness across, for each unit of that.
    weight: float  # For each area.
    tip: float  # The whole force.

    def linear_factor(self) -> float:
        """For a droop that is small beside its thickness."""
        return self._factor(np.asarray(np.linalg.solve(self._bending, self._load)))

    def factor(self, thickness: float) -> float:
        """The least of its energy, which is a sum of squares."""
        slope_x, slope_y = (self._terms(_DEFLECTION, *by) for by in ((1, 0), (0, 1)))
        eased = np.linalg.qr(self._weighted(self._shifting()))[0]

        def stretching(strains: list[Floats]) -> Floats:
            """What is left of strains once the plate has shifted in its own plane to ease them."""
            weighted = self._weighted(np.array(strains)) * math.sqrt(12) / thickness
            return np.asarray(weighted - eased @ (eased.T @ weighted))

        # In amounts of shapes that each store unit energy in bending.
        shapes = np.linalg.inv(self._bending)
        slope_x, slope_y = shapes.T @ slope_x, shapes.T @ slope_y

        def residuals(amounts: Floats) -> Floats:
            x, y = amounts[None] @ slope_x, amounts[None] @ slope_y
            return np.concatenate([amounts - self._load, stretching([x * x / 2, y * y / 2, x * y])[:, 0]])

        def jacobian(amounts: Floats) -> Floats:
            x, y = amounts @ slope_x, amounts @ slope_y
            rates = stretching([x * slope_x, y * slope_y, x * slope_y + y * slope_x])
            return np.vstack([np.eye(len(amounts)), rates])

        least = least_squares(residuals, np.zeros_like(self._load), jacobian, method="lm", ftol=1e-6)
        return self._factor(shapes @ least.x)

    def _factor(self, deflection: Floats) -> float:
        strip = self.weight * self.length**4 / 8 + self.tip / self.width * self.length**3 / 3
        return float(_at_tip() @ deflection * self.stiffness / strip)

    @cached_property
    def _bending(self) -> Floats:
        """A square root of the stiffness matrix."""
        along, across, twist = (self._terms(_DEFLECTION, *by) for by in ((2, 0), (0, 2), (1, 1)))
        return np.asarray(np.linalg.qr(self._weighted(np.array([along, across, 2 * twist]))).R)

    @cached_property
    def _load(self) -> Floats:
        forces = self.weight * self._terms(_DEFLECTION, 0, 0) @ self._areas + self.tip * _at_tip()
        return np.asarray(np.linalg.solve(self._bending.T, forces))

    @cached_property
    def _areas(self) -> Floats:
        return np.outer(_SHARES, _SHARES).ravel() * self.length * self.width / 4

    def _shifting(self) -> Floats:
        """The strains of each term of a shift in the plate's own plane."""
        (along_x, along_y), (across_x, across_y) = (
            (self._terms(powers, 1, 0), self._terms(powers, 0, 1)) for powers in (_SHIFT_ALONG, _SHIFT_ACROSS)
        )
        none = np.zeros_like(along_x)
        return np.concatenate([[along_x, none, along_y], [none, across_y, across_x]], axis=1)

    def _weighted(self, strains: Floats) -> Floats:
        """From (3, terms, points), a column for each term, whose square is twice its energy in bending."""
        mean = math.sqrt(self.crosswise)
        coupling, twisting = POISSON * mean, (1 - POISSON) / 2 * mean
        rigidity = np.array([[1, coupling, 0], [coupling, self.crosswise, 0], [0, 0, twisting]])
        root = np.linalg.cholesky(self.stiffness * rigidity)
        return np.einsum("ab,atp,p->bpt", root, strains, np.sqrt(self._areas)).reshape(-1, strains.shape[1])

    def _terms(self, powers: Powers, by_x: int, by_y: int) -> Floats:
        """(terms, points): a derivative of each term."""
        along = [_power((_POINTS + 1) / 2, power, by_x) for power in powers[0]]
        across = [_power(_POINTS, power, by_y) for power in powers[1]]
        return np.kron(along, across) / (self.length**by_x * (self.width / 2) ** by_y)


def _at_tip() -> Floats:
    return np.array([float(across == 0) for _ in _DEFLECTION[0] for across in _DEFLECTION[1]])


def _power(at: Floats, power: int, derivatives: int) -> Floats:
    return math.perm(power, derivatives) * at ** max(power - derivatives, 0)
