"""SI units inside; these convert at the edge: `4 * MM` is metres, and `height / MM` is millimetres."""

import math

MM = 1e-3
GRAM = 1e-3
MILLINEWTON_METRE = 1e-3
DEG = math.pi / 180
G = 9.80665
