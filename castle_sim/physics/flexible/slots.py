"""How a card's coordinates lie in a vector, which kernels handle in chunks of eight numbers.

Slots 0 to 5 are its rigid motion, and from slot 6 on each is the amount of one shape. So a card of one chunk
has two shapes, and a card of two has ten.
"""

import math

from castle_sim.physics.flexible import tuning
from castle_sim.physics.solver.lanes import WIDTH

FIRST_MODE = 6
FLAT_TERMS = 3  # 1, x and y move a plate without bending it.
# Within its plane a card moves by terms up to the third degree, which is exact for an arc.
# Terms are counted here, since an import from `cards` would have any change there compile the solver again.
PLANE_TERMS = math.comb(3 + 2, 2)
SHIFTS = PLANE_TERMS - 1  # The constant term is left to the pose.
# What stretching that leaves is measured against three states of stress. Thirty give the same towers.
STRESSES = 3
# The quadratic forms of the deflection: the motion along x, that along y, then the stretching.
FORMS = 2 * SHIFTS + STRESSES
# A panel's motion as a beam has so many powers of y. With fewer than five, a fan is a quarter too stiff.
BEAM_POWERS = 6
HINGE_NODES = 9  # Along a crease: more than the degree of its panels, so that no gap can open between them.


def chunks_for(numbers: int) -> int:
    return -(-numbers // WIDTH)


MOST_CHUNKS = chunks_for(FIRST_MODE - FLAT_TERMS + math.comb(tuning.FINEST_DEGREE + 2, 2))
MOST_SLOTS = MOST_CHUNKS * WIDTH
MOST_NODES = WIDTH * chunks_for(tuning.FINEST_NODES**2)
NODE_CHUNKS = MOST_NODES // WIDTH
MOST_KNOTS = (2 * tuning.FINEST_DEGREE) ** 2  # Coefficients of the spline, with room to spare.

# Where a node is. Those of the rim come first, anticlockwise, and stretch k runs from node k to the next.
CORNER, ON_X_EDGE, ON_Y_EDGE, INSIDE = range(4)
