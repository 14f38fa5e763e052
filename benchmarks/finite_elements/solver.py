"""The card solver's side of the comparison: the same tower, tilted as `check` does it."""

import castle_sim
from castle_sim.simulation.stage import set_up
from castle_sim.simulation.tilting import tilt_limits
from castle_sim.units import DEG, MM


def checked_limit(storeys, quarter_turn, stiffness):
    """The acceleration borne along y, in g. None if it cannot stand."""
    settings = {
        "hand": "perfect",
        "bending": True,
        "stock": {"stiffness_mnm": [one / MM for one in stiffness]},
        "castle": {"storeys": storeys, "cap": "roof", "quarter_turn": quarter_turn},
    }
    stage = set_up(castle_sim.load(settings))
    if stage.fallen.any():
        return None
    start = 0.04 * (4 / storeys) ** 2 * (1 if quarter_turn else 0.5)  # It only saves time.
    return tilt_limits(stage, 90 * DEG, start)[0].collapse.g
