"""The shape of a bent card.

A bend (3, terms) moves each point of the plate's middle surface along the card's own x, y and z. Each of the
three is a sum of products of Legendre polynomials in x and y, which run from -1 to 1 across the plate. Terms
are in order of total degree, then of their degree in y: 1, x, y, x², xy, y², and so on. Bending moves neither
the plate's mean position nor its mean plane, so those are the card's pose.
"""

from functools import cache

import numpy as np
from numpy.polynomial import legendre

from castle_sim.arrays import Floats, Ints
from castle_sim.cards.poses import Poses
from castle_sim.cards.shapes import Shape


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
    factors = []
    for axis, degrees in enumerate(term_degrees(terms)):
        series = _derivatives(int(degrees.max()), derivative[axis]) / half_size[axis] ** derivative[axis]
        factors.append(
            legendre.legvander(places[:, axis] / half_size[axis], len(series) - 1) @ series[:, degrees]
        )
    return factors[0] * factors[1]


def surface_frames(shape: Shape, bend: Floats, places: Floats) -> Poses:
    """(..., places), for bends (..., 3, terms): the frame of the bent plate at each (x, y), in the card's."""
    moved, along_x, along_y = (
        (bend @ term_values(places, shape.half_sizes[0], bend.shape[-1], order).T).swapaxes(-1, -2)
        for order in ((0, 0), (1, 0), (0, 1))
    )
    x = _unit(np.add(along_x, (1, 0, 0)))
    normal = _unit(np.cross(x, np.add(along_y, (0, 1, 0))))
    return Poses(
        moved + np.pad(places, ((0, 0), (0, 1))), np.stack([x, np.cross(normal, x), normal], axis=-1)
    )


def bent_points(shape: Shape, bend: Floats, points: Floats) -> Floats:
    """(..., points, 3): where points of the flat card are once it is bent, in its own frame."""
    return surface_frames(shape, bend, points[:, :2]).apply(points * (0.0, 0.0, 1.0))


@cache
def _derivatives(degree: int, order: int) -> Floats:
    """A column for each Legendre polynomial up to a degree: its derivative, as a Legendre series."""
    return np.asarray(legendre.legder(np.eye(degree + 1), order), float)


def _unit(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
