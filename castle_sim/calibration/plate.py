"""How much further the middle of a plate's tip droops than a strip's, by Ritz's method.

A plate dips under a weight at the middle of its tip, and curls across its width. Once it droops by more than
its thickness, neither can happen without stretching it, so both lessen: this is von Kármán's theory.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial import legendre
from scipy.optimize import least_squares

from castle_sim.arrays import Floats
from castle_sim.physics.flexible.tuning import POISSON

_POINTS, _SHARES = legendre.leggauss(14)
# The powers of x, from the clamp, and of y, from the middle line, in each displacement.
Powers = tuple[range, range]
_DEFLECTION = range(2, 9), range(0, 10, 2)
_SHIFT_ALONG, _SHIFT_ACROSS = (range(1, 11), range(0, 12, 2)), (range(1, 11), range(1, 13, 2))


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
