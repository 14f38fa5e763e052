"""A card as a thin orthotropic plate, by the Rayleigh-Ritz method."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.polynomial import Polynomial
from numpy.polynomial.legendre import leggauss

from castle_sim.arrays import Floats, Ints
from castle_sim.cards.bends import term_count, term_degrees, term_values
from castle_sim.cards.shapes import Shape
from castle_sim.physics.flexible import slots, tuning
from castle_sim.physics.flexible.slots import FLAT_TERMS
from castle_sim.physics.flexible.tabulating import tabulated
from castle_sim.physics.solver.lanes import WIDTH


@dataclass(frozen=True, eq=False)
class Plate:
    """Its coordinates q, or modes, are the terms of its deflection from the second degree up.

    The tabs' mass is spread over it, and their cut-outs do not weaken it.
    """

    shape: Shape
    stiffness: tuple[float, float]  # Along its long side, and across it.
    degree: int

    @tabulated
    def chunks(self) -> int:
        return slots.chunks_for(slots.FIRST_MODE + term_count(self.degree) - FLAT_TERMS)

    @tabulated
    def terms(self) -> int:
        """Those of its degree, and as many of the next as fill the last chunk."""
        return self.chunks * WIDTH - slots.FIRST_MODE + FLAT_TERMS

    @property
    def degrees(self) -> tuple[Ints, Ints]:
        """Of each term of its deflection, in x and in y."""
        return term_degrees(self.terms)

    @property
    def beam_series(self) -> Floats:
        """(rows, modes): for a panel, its motion along x and then along y, each as a series in y."""
        return np.empty((0, self.terms - FLAT_TERMS))

    @tabulated
    def masses(self) -> Floats:
        """(modes,): the terms are orthogonal, so the mass matrix is diagonal."""
        x, y = self.degrees
        return (self.shape.mass / ((2 * x + 1) * (2 * y + 1)))[FLAT_TERMS:]

    @tabulated
    def rigidity(self) -> Floats:
        """(3, 3): moments from curvatures (xx, yy, 2xy). The twisting term is Huber's estimate."""
        length, width = self.shape.half_sizes[0]
        x, y = self.stiffness if length >= width else self.stiffness[::-1]
        mean, poisson = math.sqrt(x * y), tuning.POISSON
        return np.array([[x, poisson * mean, 0], [poisson * mean, y, 0], [0, 0, (1 - poisson) / 2 * mean]])

    @tabulated
    def stiffness_matrix(self) -> Floats:
        """(modes, modes)"""
        curvatures = np.stack([self._modes(2, 0), self._modes(0, 2), 2 * self._modes(1, 1)], axis=1)
        return self._integral(curvatures, curvatures)

    @tabulated
    def vibrations(self) -> tuple[Floats, Floats]:
        """The free plate's angular frequencies, and their shapes as columns of unit modal mass."""
        roots = np.sqrt(self.masses)[:, None]
        squares, shapes = np.linalg.eigh(self.stiffness_matrix / roots / roots.T)
        return np.sqrt(squares), shapes / roots

    @tabulated
    def shortening(self) -> Floats:
        """(2 × PLANE_TERMS, modes, modes): term m of the motion along x, then along y, is ½ qᵀ G[m] q."""
        return self.shortening_by_term[:, FLAT_TERMS:, FLAT_TERMS:]

    @tabulated
    def shortening_by_term(self) -> Floats:
        """The same over all the terms, so that the plate may also tilt.

        A card that bows draws its edges in, in whichever way stretches it least. A load on its edge does
        work on that motion, which is what makes a wall buckle.
        """
        by_x, by_y, value = (
            self._terms(*order)[:, : slots.PLANE_TERMS] for order in ((1, 0), (0, 1), (0, 0))
        )
        none = np.zeros_like(by_x)
        strains = np.stack([np.hstack(row) for row in ((by_x, none), (none, by_y), (by_y, by_x))], axis=1)
        # It neither shifts nor turns on average, since its pose does that.
        places, weights = self._quadrature
        turning = np.hstack([-places[:, 1:] * value, places[:, :1] * value]) / self.shape.radius
        rigid = (
            weights @ np.stack([np.hstack([value, none]), np.hstack([none, value]), turning]) / weights.sum()
        )
        resistance = self._integral(strains, strains) + self.rigidity[0, 0] * rigid.T @ rigid
        work = self._work_on_slopes(self.rigidity @ strains)
        return -np.linalg.solve(resistance, work).reshape(-1, self.terms, self.terms)

    @tabulated
    def stretching(self) -> Floats:
        """(STRESSES, modes, modes): with e[m] = ½ qᵀ S[m] q, the energy of stretching is ½ e·e.

        A card cannot curve two ways at once without it, and that stiffens one that is twisted or dished by
        more than its thickness. Each S is the work on the slopes of a state of stress that leaves the edges
        free, from an Airy function.
        """
        (places, weights), half = self._quadrature, self.shape.half_sizes[0]
        bubble = Polynomial([1, 0, -1]) ** 2
        stresses = np.zeros((len(places), 3, slots.STRESSES))
        for stress, degrees in enumerate(zip(*term_degrees(slots.STRESSES), strict=True)):
            factors = [bubble * Polynomial.basis(degree) for degree in degrees]
            for component, (sign, orders) in enumerate([(1, (0, 2)), (1, (2, 0)), (-1, (1, 1))]):
                x, y = (
                    factors[k].deriv(orders[k])(places[:, k] / half[k]) / half[k] ** orders[k] for k in (0, 1)
                )
                stresses[:, component, stress] = sign * x * y
        compliance = np.linalg.inv(12 * self.rigidity / self.shape.thickness**2)
        energy = np.einsum("p,pim,ij,pjn->mn", weights, stresses, compliance, stresses)
        work = self._work_on_slopes(stresses)
        forms = np.linalg.solve(np.linalg.cholesky(energy), work).reshape(-1, self.terms, self.terms)
        return np.asarray(forms[:, FLAT_TERMS:, FLAT_TERMS:], float)

    @tabulated
    def _quadrature(self) -> tuple[Floats, Floats]:
        roots, weights = leggauss(self.degree + 4)
        half = self.shape.half_sizes[0]
        places = np.stack(np.meshgrid(roots, roots), axis=-1).reshape(-1, 2) * half
        return places, np.outer(weights, weights).ravel() * half.prod()

    def _work_on_slopes(self, stresses: Floats) -> Floats:
        """(n, terms²): twice the work of stresses (places, 3, n) on each pair of terms' slopes."""
        x, y = self._terms(1, 0), self._terms(0, 1)
        xx, yy, xy = (self._quadrature[1] * stresses.transpose(1, 2, 0))[..., None]
        return (x.T @ (xx * x + xy * y) + y.T @ (yy * y + xy * x)).reshape(stresses.shape[2], -1)

    def _terms(self, by_x: int, by_y: int) -> Floats:
        return term_values(self._quadrature[0], self.shape.half_sizes[0], self.terms, (by_x, by_y))

    def _modes(self, by_x: int, by_y: int) -> Floats:
        return self._terms(by_x, by_y)[:, FLAT_TERMS:]

    def _integral(self, left: Floats, right: Floats) -> Floats:
        """Of leftᵀ · rigidity · right over the plate, for (places, 3, n) arrays."""
        weighted = self._quadrature[1][:, None, None] * (self.rigidity @ left)
        return np.tensordot(weighted, right, axes=((0, 1), (0, 1)))


@lru_cache(maxsize=64)
def plate_of(shape: Shape, stiffness: tuple[float, float], refinement: int = 0) -> Plate:
    """A card's plate, with a degree that suits its size, plus `refinement`."""
    size = 2 * math.sqrt(shape.half_sizes[0].prod())
    degree = min(max(round(size / tuning.DEGREE_LENGTH), tuning.LEAST_DEGREE), tuning.MOST_DEGREE)
    return Plate(shape, stiffness, min(degree + refinement, tuning.FINEST_DEGREE))
