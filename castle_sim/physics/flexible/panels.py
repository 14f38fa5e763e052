"""One panel of a folded card: a plate that also bends and stretches within its plane, as a beam does.

Its neighbours load its edges in that plane, which is what a fold's stiffness comes from. As in Vlasov's
theory of folded plates (1961), it neither shears nor widens there.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from castle_sim.arrays import Floats, Ints
from castle_sim.cards.bends import PANEL_TERMS, panel_terms, term_degrees, term_values
from castle_sim.cards.shapes import Shape
from castle_sim.physics.flexible import slots, tuning
from castle_sim.physics.flexible.plates import Plate
from castle_sim.physics.flexible.slots import BEAM_POWERS, FLAT_TERMS
from castle_sim.physics.flexible.tabulating import tabulated
from castle_sim.physics.solver.lanes import WIDTH


@dataclass(frozen=True, eq=False)
class Panel(Plate):
    """Its last chunk of coordinates are its vibrations as a beam, of unit modal mass."""

    @tabulated
    def chunks(self) -> int:
        return slots.chunks_for(slots.FIRST_MODE + PANEL_TERMS - FLAT_TERMS) + 1

    @tabulated
    def degrees(self) -> tuple[Ints, Ints]:
        x, y = term_degrees(self._kept[-1] + 1)
        return x[self._kept], y[self._kept]

    @tabulated
    def masses(self) -> Floats:
        return np.append(super().masses, np.ones(WIDTH))

    @tabulated
    def stiffness_matrix(self) -> Floats:
        return super().stiffness_matrix + np.diag(np.pad(self._beam[0], (PANEL_TERMS - FLAT_TERMS, 0)))

    @tabulated
    def beam_series(self) -> Floats:
        return np.pad(self._beam[1], ((0, 0), (PANEL_TERMS - FLAT_TERMS, 0)))

    def as_bends(self, solved: Floats) -> Floats:
        """(..., 3, PANEL_TERMS), from the solver's, whose deflection is followed by the beam's amounts."""
        bends = solved[..., :PANEL_TERMS].copy()
        bends[..., :2, :] += np.tensordot(solved[..., 2, PANEL_TERMS : self.terms], self._beam_bends, axes=1)
        return bends

    def from_bend(self, bend: Floats) -> Floats:
        """The solver's form (3, terms) of a flat card's bend. What the deflection draws in is left out."""
        solved = np.pad(bend[:, self._kept], ((0, 0), (0, WIDTH)))
        deflection, in_plane = solved[2, FLAT_TERMS:], solved[:2, :PANEL_TERMS]
        in_plane[:, : slots.PLANE_TERMS] -= (self.shortening @ deflection @ deflection / 2).reshape(2, -1)
        solved[2, PANEL_TERMS:] = np.linalg.lstsq(
            self._beam_bends.reshape(WIDTH, -1).T, in_plane.ravel(), rcond=None
        )[0]
        return solved

    @property
    def _kept(self) -> Ints:
        return panel_terms(self.shape)

    def _terms(self, by_x: int, by_y: int) -> Floats:
        values = term_values(self._quadrature[0], self.shape.half_sizes[0], self._kept[-1] + 1, (by_x, by_y))
        return np.pad(values[:, self._kept], ((0, 0), (0, WIDTH)))

    def _beam_motion(self, order: int) -> Floats:
        """(2, places, 2 × BEAM_POWERS): along x and along y, after so many derivatives along y."""
        (x, y), half = self._quadrature[0].T, self.shape.half_sizes[0, 1]

        def powers(order: int) -> Floats:
            series = np.polynomial.polynomial.polyder(np.eye(BEAM_POWERS), order, 1 / half)
            return np.polynomial.polynomial.polyval(y / half, series).T

        sideways = np.hstack([powers(order), 0 * powers(order)])
        return np.stack([sideways, np.hstack([-x[:, None] * powers(order + 1), powers(order)])])

    @tabulated
    def _beam(self) -> tuple[Floats, Floats]:
        """Its squared frequencies, and their series as columns. See `Plate.beam_series`."""
        weights, (half, _) = self._quadrature[1], self.shape.half_sizes[0]
        # The last power of the motion along y is left out, since no bend of a neighbour could match it.
        motion, strain = self._beam_motion(0)[..., :-1], self._beam_motion(1)[1, :, :-1]
        mass = np.einsum("p,kpi,kpj->ij", weights, motion, motion) * self.shape.mass / weights.sum()
        modulus = 12 * self.rigidity[1, 1] * (1 - tuning.POISSON**2) / self.shape.thickness**2
        # Its rectangle is wider than the paper between its folds, by their rounding.
        narrowing = (1 - self.shape.thickness / (2 * half)) ** 3
        unit = np.linalg.inv(np.linalg.cholesky(mass))
        squares, shapes = np.linalg.eigh(unit @ (narrowing * modulus * strain.T * weights @ strain) @ unit.T)
        return squares[-WIDTH:], np.pad(unit.T @ shapes[:, -WIDTH:], ((0, 1), (0, 0)))

    @tabulated
    def _beam_bends(self) -> Floats:
        """(8, 2, PANEL_TERMS): each vibration as a bend along x and y."""
        fit = np.linalg.pinv(self._terms(0, 0)[:, :PANEL_TERMS])
        return np.moveaxis(fit @ self._beam_motion(0) @ self._beam[1], 2, 0)


@lru_cache(maxsize=64)
def panel_of(shape: Shape, stiffness: tuple[float, float]) -> Panel:
    """`stiffness` is along the panel's own long side, and across it."""
    return Panel(shape, stiffness, tuning.PANEL_DEGREE)


def stiffness_of_panel(card: Shape, panel: Shape, stiffness: tuple[float, float]) -> tuple[float, float]:
    """The grain follows the card's long side, which may be the panel's short one."""
    (width, length), across = (
        panel.half_sizes[0],
        card.half_sizes[:, 0].sum() - len(card.folds) * card.thickness / 2,
    )
    return stiffness if (across >= length * (1 - 1e-9)) == (width >= length) else (stiffness[1], stiffness[0])
