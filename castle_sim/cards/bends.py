"""The shape of a bent card.

A bend (3, terms) moves each point of the plate's middle surface along the card's own x, y and z. Each of the
three is a sum of products of Legendre polynomials in x and y, which run from -1 to 1 across the plate. Terms
are in order of total degree, then of their degree in y: 1, x, y, x², xy, y², and so on. Bending moves neither
the plate's mean position nor its mean plane, so those are the card's pose.

A folded card's bend is those of its panels, one after another, of PANEL_TERMS each. They move each panel from
its place at rest, along its own axes there, so they also hold its swing about a crease.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre

from castle_sim.arrays import Floats, Ints
from castle_sim.cards.poses import Poses, cross
from castle_sim.cards.shapes import Shape

PANEL_TERMS = 29


def term_count(degree: int) -> int:
    """How many terms there are up to a total degree."""
    return (degree + 1) * (degree + 2) // 2


@cache
def term_degrees(terms: int) -> tuple[Ints, Ints]:
    """Each term's degree in x, and in y."""
    degrees = np.array([(total - y, y) for total in range(terms) for y in range(total + 1)][:terms])
    return degrees[:, 0], degrees[:, 1]


def term_values(
    places: Floats, half_size: Floats, terms: int, derivative: tuple[int, int] = (0, 0)
) -> Floats:
    """(places, terms): each term at each (x, y), after so many derivatives along x and along y."""
    x, y = (_factors(places, half_size, terms, axis, (derivative[axis],))[0] for axis in (0, 1))
    return x * y


def panel_terms(panel: Shape) -> Ints:
    """Which terms a panel's bend has. A narrow one has none past x⁴, and so more along its folds."""
    x, y = panel.half_sizes[0]
    degrees = term_degrees(2 * PANEL_TERMS)[0]
    return np.flatnonzero((degrees <= 4) | (x > y / 2))[:PANEL_TERMS]


def panel_bends(shape: Shape, bend: Floats) -> Floats:
    """(..., panels, 3, terms): a folded card's bend (..., 3, terms), panel by panel, as a flat card's."""
    kept = [panel_terms(panel) for panel in shape.panels]
    bends = np.zeros((*bend.shape[:-2], len(kept), 3, np.max(kept) + 1))
    for number, terms in enumerate(kept):
        own = bend[..., number * PANEL_TERMS :][..., :PANEL_TERMS]
        bends[..., number, :, :][..., terms[: own.shape[-1]]] = own
    return bends


def surface_frames(shape: Shape, bend: Floats, places: Floats) -> Poses:
    """(..., places), for bends (..., 3, terms) of a flat card: its plate at each (x, y), in its own frame."""
    (x, by_x), (y, by_y) = (_factors(places, shape.half_sizes[0], bend.shape[-1], k, (0, 1)) for k in (0, 1))
    moved, along_x, along_y = (terms @ bend.swapaxes(-1, -2) for terms in (x * y, by_x * y, x * by_y))
    moved[..., :2] += places
    first = _unit(np.add(along_x, (1, 0, 0)))
    normal = _unit(cross(first, np.add(along_y, (0, 1, 0))))
    return Poses(moved, np.stack([first, cross(normal, first), normal], axis=-1))


def bent_frames(shape: Shape, bend: Floats, points: Floats) -> Poses:
    """(..., points): where points of the card at rest are once it is bent, and how it has turned there."""
    if not shape.folds:
        frames = surface_frames(shape, bend, points[:, :2])
        return Poses(frames.apply(points * (0.0, 0.0, 1.0)), frames.rotation)
    size, owners = (*bend.shape[:-2], len(points), 3), shape.nearest_panels(points)
    moved = Poses(np.empty(size), np.empty((*size, 3)))
    for number, own_bend in enumerate(np.moveaxis(panel_bends(shape, bend), -3, 0)):
        at_rest, is_own = shape.rectangles[number], owners == number
        own = at_rest @ bent_frames(shape.panels[number], own_bend, at_rest.inverse().apply(points[is_own]))
        moved.position[..., is_own, :] = own.position
        moved.rotation[..., is_own, :, :] = own.rotation @ at_rest.rotation.T
    return moved


def bent_points(shape: Shape, bend: Floats, points: Floats) -> Floats:
    """(..., points, 3), in the card's own frame."""
    return bent_frames(shape, bend, points).position


def placed_points(shape: Shape, pose: Poses, points: Floats) -> Floats:
    """Where points (..., 3) of the card at rest are on the table, with the pose's bend."""
    if pose.bend is not None:
        points = bent_points(shape, pose.bend, points.reshape(-1, 3)).reshape(points.shape)
    return pose.apply(points)


def trimmed(shape: Shape, bends: Floats) -> Floats:
    """Bends (..., 3, terms) of cards of one shape, without the terms that only other shapes have."""
    used = np.flatnonzero(bends.reshape(-1, bends.shape[-1]).any(axis=0)).max(initial=2) + 1
    return bends[..., : len(shape.panels) * PANEL_TERMS if shape.folds else used]


class Tracked(NamedTuple):
    """Points on cards' middle surfaces, ready to be followed through many bends."""

    points: Floats  # (n, 3): at rest, each in its card's frame.
    values: Floats  # (n, terms): each term at each point.
    axes: Floats  # (n, 3, 3): those that it moves along.

    @classmethod
    def on(cls, shapes: Sequence[Shape], points: Floats, terms: int) -> "Tracked":
        """`shapes` has that of each point's card."""
        values, axes = np.zeros((len(points), terms)), np.tile(np.eye(3), (len(points), 1, 1))
        for shape in set(shapes):
            own = np.flatnonzero([one is shape for one in shapes])
            if not shape.folds:
                values[own] = term_values(points[own, :2], shape.half_sizes[0], terms)
                continue
            owners = shape.nearest_panels(points[own])
            for number, panel in enumerate(shape.panels[: terms // PANEL_TERMS]):
                at_rest, rows, kept = shape.rectangles[number], own[owners == number], panel_terms(panel)
                found = term_values(at_rest.inverse().apply(points[rows]), panel.half_sizes[0], kept[-1] + 1)
                values[rows, number * PANEL_TERMS : (number + 1) * PANEL_TERMS] = found[:, kept]
                axes[rows] = at_rest.rotation
        return cls(points, values, axes)

    def bent(self, bends: Floats) -> Floats:
        """(..., n, 3), from the bend (..., n, 3, terms) of each point's card."""
        return self.points + np.einsum(
            "nij,...nj->...ni", self.axes, np.einsum("...nit,nt->...ni", bends, self.values)
        )


def _factors(
    places: Floats, half_size: Floats, terms: int, axis: int, orders: tuple[int, ...]
) -> list[Floats]:
    """(places, terms) for each order: each term's polynomial along one axis, after so many derivatives."""
    series = [_power_series(terms, axis, order) / half_size[axis] ** order for order in orders]
    powers = np.vander(places[:, axis] / half_size[axis], len(series[0]), increasing=True)
    return [powers @ one for one in series]


@cache
def _power_series(terms: int, axis: int, order: int) -> Floats:
    """A column for each term. Up to the degrees in use, powers lose only three digits."""
    degrees = term_degrees(terms)[axis]
    series = np.zeros((degrees.max() + 1, terms))
    for degree in range(len(series)):
        powers = legendre.leg2poly(legendre.legder(np.eye(degree + 1)[degree], order))
        series[: len(powers), degrees == degree] = powers[:, None]
    return series


def _unit(vectors: Floats) -> Floats:
    return vectors / np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
