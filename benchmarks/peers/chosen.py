"""The cheapest settings that peer_search.py found, with PyBullet 3.2.7 and MuJoCo 4.2.0, and why no cheaper.

Those of Rapier 0.36.1 were chosen to keep its cards from crossing, which the search does not ask.
A price is in CPU seconds for each simulated second, on the search's small tower. Prices vary by about a tenth
from run to run, and a setting close to the line may pass where its neighbour fails.
"""

from .bullet_world import Bullet
from .mujoco_world import Mujoco
from .rapier_world import Rapier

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

# It meets every case, and no cards cross in engines.py. What was tried besides, with its cost over the five
# moving scenes as a share of this one's:
# - At 2 ms with 3 substeps, 2 iterations and 450 Hz (1.25), a card that should stick creeps, and nine storeys
#   sink by 0.54 mm. With 4 substeps and 650 Hz (1.4), it meets every case.
# - The search's own choice is 10 ms, 20 substeps, 1 iteration, 650 Hz and a prediction of 1 mm (0.6). It
#   meets every case, but leaves 1 to 4 pairs of Siote's cards crossed, and 22 of the box's.
# - At 700 Hz, or with friction in the bias pass, nine storeys fall. With friction at every point, a card that
#   should stick slides away.
RAPIER = Rapier(step_ms=5, substeps=10, iterations=1, contact_hz=650, damping=5, prediction_mm=3)

CHOSEN = {"bullet": BULLET, "mujoco": MUJOCO, "rapier": RAPIER}
