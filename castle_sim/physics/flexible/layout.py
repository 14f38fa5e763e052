"""How a card's coordinates lie in a vector, which kernels handle in chunks of eight numbers.

Slots 0 to 5 are its rigid motion, and from slot 6 on each is a term of its deflection. Vectors of terms are
shifted to match, so the three terms that a deflection lacks (1, x and y) are in slots 3 to 5.
"""

import math

from castle_sim.physics.flexible import tuning
from castle_sim.physics.native.lanes import WIDTH

FIRST_TERM, FIRST_MODE = 3, 6
# Within its plane a card moves by terms up to the third degree, which is exact for an arc.
# Terms are counted here, since an import from `cards` would have any change there compile the solver again.
PLANE_TERMS = math.comb(3 + 2, 2)
# What stretching that leaves is measured against three states of stress. Thirty give the same towers.
STRESSES = 3
# The quadratic forms of the deflection: the motion along x, that along y, then the stretching.
FORMS = 2 * PLANE_TERMS + STRESSES


def chunks_for(numbers: int) -> int:
    return -(-numbers // WIDTH)


PLANE_CHUNKS = chunks_for(FIRST_TERM + PLANE_TERMS)
MOST_CHUNKS = chunks_for(FIRST_TERM + math.comb(tuning.FINEST_DEGREE + 2, 2))
MOST_SLOTS = MOST_CHUNKS * WIDTH
MOST_NODES = 240
NODE_CHUNKS = MOST_NODES // WIDTH

# Where a node is. Those of the rim come first, anticlockwise, and stretch k runs from node k to the next.
CORNER, ON_X_EDGE, ON_Y_EDGE, INSIDE = range(4)
