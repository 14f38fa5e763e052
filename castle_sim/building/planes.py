"""The lowest plane over some points: a linear programme in three unknowns.

SciPy takes longer to set one up than a storey takes to settle, so the simplex method is written out.
"""

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.units import MM

LEVEL_PREFERENCE = 0.01 * MM  # Of height, per unit of slope: on one ridge, any slope is as low as another.
CLEARED = 1e-12  # m: a point that is no farther above the plane is under it.
MOST_PIVOTS = 200  # About ten are needed.

_ASIDE = LEVEL_PREFERENCE * np.array([(-1, -1, 0), (-1, 1, 0), (1, -1, 0), (1, 1, 0)])
_SLOPES = np.array([(0.0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1)])


def lowest_plane(points: Floats, steepest: float) -> tuple[float, float, float]:
    """The height at the origin, and the slopes along x and y, neither of them over `steepest`."""
    if np.ptp(points[:, 2]) < CLEARED:
        return float(points[0, 2]), 0.0, 0.0
    # To clear each point all round by a little is to charge for the size of the slopes.
    spread = (points[:, None] + _ASIDE).reshape(-1, 3)
    rows = np.concatenate([_SLOPES, np.column_stack([np.ones(len(spread)), spread[:, :2]])])
    least = np.concatenate([np.full(len(_SLOPES), -steepest), spread[:, 2]])
    # It starts on the highest point, tipped as far as it may be. Three constraints always bear its weight.
    top = int(spread[:, 2].argmax())
    bearing = [len(_SLOPES) + top, int(spread[top, 0] > 0), 2 + int(spread[top, 1] > 0)]
    for _ in range(MOST_PIVOTS):
        inverse = np.linalg.inv(rows[bearing])
        plane = inverse @ least[bearing]
        excess = least - rows @ plane
        if excess[worst := int(excess.argmax())] < CLEARED:
            break
        relief = (rows[worst] @ inverse).tolist()
        ratios = [
            max(load, 0.0) / by if by > 1e-9 else np.inf for load, by in zip(inverse[0], relief, strict=True)
        ]
        bearing[ratios.index(min(ratios))] = worst
    _, slope_x, slope_y = plane.tolist()
    return float((points @ (-slope_x, -slope_y, 1.0)).max()), slope_x, slope_y
