import numpy as np
import pytest

import castle_sim
from castle_sim.motion.carry import CarryMotion, walked_carry
from castle_sim.simulation.loop import Run, Script
from castle_sim.simulation.stage import set_up


@pytest.mark.parametrize("air", [False, True])
def test_working_a_motion_out_ahead_changes_nothing(air, monkeypatch):
    def carried():
        walk = walked_carry("normal", 0.5, np.random.default_rng(0))
        run = Run(set_up(castle_sim.load("karigoya", {"air": air})), Script("carry", walk))
        run.advance(7)
        saved = run.save()
        run.advance(130)
        run.restore(saved)
        run.finish()
        return run.time, run.peak, run.poses.position.tolist()

    ahead = carried()
    monkeypatch.setattr(CarryMotion, "is_fixed", False)
    assert ahead[0] > 2 and carried() == ahead
