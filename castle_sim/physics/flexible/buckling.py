"""How near a wall is to buckling under the forces that it carries."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.linalg import eigh, null_space

from castle_sim.arrays import Floats
from castle_sim.cards.bends import term_values
from castle_sim.physics.flexible.plates import FLAT_TERMS, Plate
from castle_sim.physics.flexible.slots import PLANE_TERMS


def buckling_factor(
    plate: Plate, places: Floats, forces: Floats, up: int, creases: Sequence[int] = ()
) -> float:
    """The multiple of forces in its plane (n, 2), at places (n, 2), at which a plate buckles.

    It is pinned along its top and its foot, which are the ends of its axis `up`, and along any `creases`,
    which are its edges at an x of -1 or 1. Its own weight balances whatever the forces leave over. Infinite
    if they only stretch it.
    """
    half = plate.shape.half_sizes[0]
    work = (forces.T @ term_values(places, half, PLANE_TERMS)).ravel()
    softening = np.tensordot(work, plate.shortening_by_term, axes=1)
    along = np.linspace(-1, 1, plate.degree + 2)
    edges = [(-1, up), (1, up), *((side, 0) for side in creases)]
    pinned = np.array([np.roll((end, place), axis) for end, axis in edges for place in along]) * half
    free = null_space(term_values(pinned, half, plate.terms))
    stiffness = np.pad(plate.stiffness_matrix, (FLAT_TERMS, 0))
    most = eigh(free.T @ softening @ free, free.T @ stiffness @ free, eigvals_only=True)[-1]
    return 1 / float(most) if most > 0 else math.inf
