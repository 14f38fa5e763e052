"""A plate's shapes, tabulated as the kernels read them.

The surface is a uniform cubic B-spline, through the plate's polynomials, so a point needs 16 coefficients
whatever the degree. Every table is in chunks of eight numbers.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.polynomial.legendre import legvander

from castle_sim.arrays import Bools, Floats, Ints
from castle_sim.cards.bends import term_values
from castle_sim.physics.flexible import slots, tuning
from castle_sim.physics.flexible.plates import Plate
from castle_sim.physics.flexible.slots import FIRST_MODE
from castle_sim.physics.flexible.tabulating import tabulated
from castle_sim.physics.solver.lanes import WIDTH
from castle_sim.physics.solver.records import Array
from castle_sim.units import G


class Tables(NamedTuple):
    numbers: Floats
    starts: dict[str, int]  # In chunks, by the field of a body that says where each table is.


@dataclass(frozen=True, eq=False)
class Sheet:
    """A plate, with its nodes and its spline. Its coordinates are its free vibrations, of unit stiffness."""

    plate: Plate
    refinement: int = 0

    @tabulated
    def modes(self) -> Floats:
        """(modes, modes): each coordinate's terms, as a column."""
        frequencies, shapes = self.plate.vibrations
        return shapes / frequencies

    @tabulated
    def masses(self) -> Floats:
        return self.plate.vibrations[0] ** -2

    @tabulated
    def cells(self) -> Ints:
        half = self.plate.shape.half_sizes[0]
        if self.plate.shape.is_panel:
            return np.max(self.plate.degrees, axis=1) + 1
        return np.round(self.plate.degree * np.clip(np.sqrt(half / half[::-1]), 0.9, 1.2)).astype(int)

    @tabulated
    def nodes(self) -> tuple[Floats, Ints, Bools]:
        """The (x, y) of the points that can touch another card, and where each is. See `slots`.

        Last, those at its corners and in the middles.
        """
        shape = self.plate.shape
        core, weight = (
            shape.half_sizes[0] - shape.thickness / 2,
            G * shape.mass / (4 * shape.half_sizes[0].prod()),
        )
        droop = (math.sqrt(math.prod(self.plate.stiffness)) / weight) ** (1 / 3)
        spacing = min(tuning.NODE_SPACING, droop / tuning.NODES_IN_DROOP)
        halves = np.clip(np.round(core / spacing), tuning.LEAST_NODES // 2, tuning.MOST_NODES_ALONG // 2)
        halves = np.minimum(halves + self.refinement, tuning.FINEST_NODES // 2)
        if shape.is_panel:
            across = np.clip(np.round(core[0] / spacing), 1, tuning.MOST_NODES_ALONG // 2)
            halves = np.array([across, slots.HINGE_NODES // 2])
        xs, ys = (np.arange(-half, half + 1) / half for half in halves.tolist())
        rim = [(x, -1) for x in xs[:-1]] + [(1, y) for y in ys[:-1]]
        places = np.array([*rim, *(-np.array(rim)), *((x, y) for x in xs[1:-1] for y in ys[1:-1])])
        at_end, at_side = (np.abs(places) == 1).T
        kinds = [slots.CORNER, slots.ON_X_EDGE, slots.ON_Y_EDGE]
        kind = np.select([at_end & at_side, at_side, at_end], kinds, slots.INSIDE)
        return places * core, kind, (places == places.round()).all(axis=1)

    @tabulated
    def tables(self) -> Tables:
        """Those of the whole plate: what a review needs, and what any card's own are made from."""
        spline = np.pad(self._spline, ((0, len(self._spline) % 2), (0, 0)))
        terms = term_values(self.nodes[0], self.plate.shape.half_sizes[0], slots.PLANE_TERMS)[:, 1:]
        by_shape = (
            _across(self._samples[: len(self.nodes[0]), 0].T),
            _across(self.modes.T, slots.FLAT_TERMS),
            _across(np.eye(len(self.modes)), FIRST_MODE),
        )
        return _joined(
            plate_spline_at=_across(spline, FIRST_MODE),
            plate_forms_at=_by_slot(_across(self._forms, FIRST_MODE)),
            node_terms_at=_across(terms.T),
            masses_at=_across(self.masses, FIRST_MODE),
            by_place_at=_by_slot(_across(self._by_place.T)).swapaxes(0, 1),
            by_shape_at=_by_slot(np.concatenate(by_shape)),
        )

    @property
    def table_rows(self) -> int:
        return WIDTH * slots.chunks_for(len(self._by_place))

    @tabulated
    def _by_place(self) -> Floats:
        samples = self._samples.reshape(-1, len(self.modes))
        return np.concatenate([self._spline, samples, self.plate.beam_series @ self.modes])

    @tabulated
    def _spline(self) -> Floats:
        """(coefficients, modes), line after line of the grid.

        It has the polynomials' values at its knots and their slopes at the edges. Such a spline curves no
        more than they do, so the card is no softer for it.
        """
        fits = []
        for cells, degrees in zip(self.cells, self.plate.degrees, strict=True):
            knots, own = np.linspace(-1, 1, cells + 1), degrees[slots.FLAT_TERMS :]
            values, slopes = _b_splines(knots, cells)
            end_slopes = own * (own + 1) / 2 * np.array([[-1], [1]]) ** (own + 1)
            wanted = np.concatenate([legvander(knots, own.max())[:, own], end_slopes])
            fits.append(np.linalg.solve(np.concatenate([values, slopes[[0, -1]]]), wanted))
        by_term = (fits[1][:, None] * fits[0]).reshape(-1, len(own))
        return (by_term @ self.modes[: len(own)]).astype(np.float32)

    @tabulated
    def _samples(self) -> Floats:
        """(nodes and tabs, 3, modes): values, and slopes along x and along y."""
        shape = self.plate.shape
        half = shape.half_sizes[0]
        places = np.concatenate([self.nodes[0], shape.rectangles.position[1:, :2]]) / half
        (x, by_x), (y, by_y) = (_b_splines(places[:, k], self.cells[k]) for k in (0, 1))
        weights = [
            one[:, :, None] * other[:, None]
            for one, other in ((y, x), (y, by_x / half[0]), (by_y / half[1], x))
        ]
        return (np.stack(weights, axis=1).reshape(len(places), 3, -1) @ self._spline).astype(np.float32)

    @tabulated
    def _forms(self) -> Floats:
        """(FORMS, modes, modes)"""
        shifts = np.delete(self.plate.shortening, [0, slots.PLANE_TERMS], axis=0)
        return (self.modes.T @ np.concatenate([shifts, self.plate.stretching]) @ self.modes).astype(
            np.float32
        )


@lru_cache(maxsize=64)
def sheet_of(plate: Plate, refinement: int = 0) -> Sheet:
    return Sheet(plate, refinement)


def _b_splines(places: Floats, cells: int) -> tuple[Floats, Floats]:
    """(places, cells + 3): their values and slopes, at places from -1 to 1."""
    offsets = (places[:, None] + 1) * cells / 2 - np.arange(-1, cells + 2)
    outer, inner = (np.maximum(reach - np.abs(offsets), 0.0) for reach in (2, 1))
    return (outer**3 - 4 * inner**3) / 6, np.sign(offsets) * (4 * inner**2 - outer**2) * cells / 4


def _across(rows: Floats, lead: int = 0) -> Array:
    """(chunks, ..., 8): the last axis in whole chunks, after so many zeros."""
    padded = np.zeros((*rows.shape[:-1], slots.chunks_for(lead + rows.shape[-1]) * WIDTH), np.float32)
    padded[..., lead : lead + rows.shape[-1]] = rows
    chunked = padded.reshape(*rows.shape[:-1], -1, WIDTH)
    return chunked.transpose(chunked.ndim - 2, *range(chunked.ndim - 2), chunked.ndim - 1)


def _by_slot(table: Floats) -> Floats:
    """A table (..., modes, 8) with empty rows for the rigid motion."""
    return np.pad(table, [(0, 0)] * (table.ndim - 2) + [(FIRST_MODE, 0), (0, 0)])


def _joined(**tables: Floats) -> Tables:
    starts = accumulate((table.size // WIDTH for table in tables.values()), initial=0)
    return Tables(np.concatenate(list(tables.values()), axis=None), dict(zip(tables, starts, strict=False)))
