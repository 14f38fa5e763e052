"""The settings that the search tries: a grid, and then one change at a time to the best so far.

No step is over 2.5 ms. The next that divides a 10 ms frame is 3.3 ms, at which a first-order integrator is
1.1% out after the 0.3 s of the sliding card, where 1% is allowed. Rapier's steps may be longer, since it
integrates in substeps.
"""

from itertools import product

from .bullet_world import Bullet
from .mujoco_world import Mujoco
from .rapier_world import Rapier

BULLET_ITERATIONS = {
    2.5: (50, 100),
    2: (40, 60, 80),
    1.25: (30, 45, 60),
    1: (20, 30, 40, 50, 60),
    10 / 12: (30,),
    0.625: (20,),
    0.5: (10, 15, 20, 30),
}
# Ways to keep MuJoCo's soft friction from creeping.
MUJOCO_GRIPS = (
    {"impratio": 100},
    {"impratio": 1000},
    {"noslip_iterations": 1, "primalnoslip": True},
)
RAPIER_SUBSTEPS = {10: (15, 20), 5: (8, 10), 10 / 3: (5, 7), 2.5: (4, 5), 2: (3, 4)}

GRIDS = {
    "bullet": [
        *(
            Bullet(step, iterations, warm_start, contact_erp)
            for step, counts in BULLET_ITERATIONS.items()
            for iterations in counts
            for warm_start, contact_erp in ((0.3, 0.9), (0.5, 0.5))
        ),
        *(Bullet(1, 40, warm_start, 0.9) for warm_start in (0.1, 0.2)),
        *(Bullet(0.25, iterations) for iterations in (20, 40)),
    ],
    "mujoco": [
        Mujoco(step, impedance=impedance, **grip)
        for step, impedance, grip in product((2.5, 2, 10 / 6, 10 / 7, 1.25, 1), (0.99, 0.997), MUJOCO_GRIPS)
    ],
    "rapier": [
        Rapier(step, substeps, iterations, contact_hz)
        for step, counts in RAPIER_SUBSTEPS.items()
        for substeps, iterations, contact_hz in product(counts, (1, 2), (450, 650))
    ],
}

CHANGES = {
    "bullet": [{"residual": 1e-4}, {"residual": 1e-2}],
    "mujoco": [
        *({"integrator": name} for name in ("Euler", "implicitfast")),
        *({"solver": name} for name in ("CG", "PGS")),
        {"cone": "pyramidal"},
        *({"impratio": ratio} for ratio in (3, 30)),
        {"impratio": 10, "noslip_iterations": 1, "primalnoslip": False},
        *({"tolerance": tolerance} for tolerance in (1e-6, 1e-4)),
        *({"iterations": count} for count in (20, 10, 4)),
        *({"timeconst": steps} for steps in (1, 3)),
        {"impedance": 0.95},
        {"margin_mm": 0.05},
        {"gap_mm": 0.1},
        *({flag: True} for flag in ("speculative", "diagexact")),
        {"island": False},
    ],
    "rapier": [
        *({"prediction_mm": reach} for reach in (1, 0.2)),
        *({"recycle_mm": distance} for distance in (0, 0.5)),
        {"damping": 10},
        {"coulomb": True},
    ],
}
