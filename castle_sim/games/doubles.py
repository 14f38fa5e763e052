"""Walls that are doubled onto one another, of which only one counts."""

import math

import numpy as np

from castle_sim.castle.model import Castle
from castle_sim.units import DEG, MM

DOUBLED_ANGLE = 10 * DEG  # Walls this near to parallel,
DOUBLED_GAP = 3 * MM  # and this near face to face, are doubled if one covers the other's middle.


def doubled_pairs(castle: Castle) -> list[list[int]]:
    """The walls that lie face to face, each pair in building order."""
    walls = np.flatnonzero(castle.structure.upright)
    poses = castle.poses[walls]
    reach = np.array([(*castle.shapes[wall].half_sizes[0], DOUBLED_GAP) for wall in walls]).reshape(-1, 3)
    middles = poses.inverse()[:, None].apply(poses.position)
    covers = (np.abs(middles) <= reach[:, None]).all(axis=2)
    normals = poses.rotation[:, :, 2]
    pieces = np.array([castle.cards[wall].piece for wall in walls])
    parallel = (np.abs(normals @ normals.T) > math.cos(DOUBLED_ANGLE)) & (pieces[:, None] != pieces)
    return walls[np.argwhere(np.triu((covers | covers.T) & parallel, 1))].tolist()
