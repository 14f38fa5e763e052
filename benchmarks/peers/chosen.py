"""The cheapest settings that peer_search.py found, with PyBullet 3.2.7 and MuJoCo 4.2.0, and why no cheaper.

A price is in CPU seconds for each simulated second, on the search's small tower. Prices vary by about a tenth
from run to run, and a setting close to the line may pass where its neighbour fails.
"""

from .bullet_world import Bullet
from .mujoco_world import Mujoco

# Price 0.42. The 33 cheaper candidates, from 0.16 up:
# - 29, with steps of 0.5 to 2.5 ms and 10 to 100 iterations, miss the roofed tower's limit by over 5%.
# - At 1 ms with 40 iterations (0.32), nine storeys drift by 0.17 mm, and at 0.83 ms with 30 by 1.2 mm.
# - At 0.5 ms with 10 or 15 iterations, warm start 0.3 and contact ERP 0.9, a card slides too little.
# Stopping early on a small residual saves nothing.
BULLET = Bullet(step_ms=0.5, iterations=15, warm_start=0.5, contact_erp=0.5, friction_erp=0.9)

# Price 0.23. What was tried besides:
# - At 2 and 2.5 ms, contacts are softer, and the roofed tower misses its limit by over 5%. Those candidates
#   were priced with 100 iterations, from 0.23 up, beside 0.27 for this step.
# - With impratio 3, or an impedance of 0.95 (both 0.19), a card that should stick creeps.
# - Euler, impratio 30, a looser tolerance, 10 or 4 iterations, another solref, a margin, a gap and diagexact
#   each save less than a tenth.
# - Speculative contacts, dual NoSlip and no islands cost more. implicitfast, CG, PGS and pyramidal cones cost
#   over twice as much. Primal NoSlip saves a tenth at this step, but misses the tower's limit.
MUJOCO = Mujoco(
    step_ms=10 / 6,
    integrator="discrete",
    solver="Newton",
    cone="elliptic",
    impratio=100,
    iterations=20,
    timeconst=2,
    impedance=0.99,
)

CHOSEN = {"bullet": BULLET, "mujoco": MUJOCO}
