"""What must not matter to rigid cards on the card solver: their mass, and their size."""

import numpy as np
import pytest

import castle_sim
from castle_sim.cards.stock import default_settings


def rocked(**keys):
    """The cards' places after a second of rocking. In air, mass and size would matter."""
    shake = {"motion": "sine", "peak_g": 0.19, "frequency_hz": 2, "duration_s": 1}
    scenario = castle_sim.load(
        {"bending": False, "hand": "perfect", "castle": {"storeys": 4, "cap": "roof"}, "shake": shake},
        keys | {"air": False},
    )
    replay = castle_sim.shake(scenario, record=True).replay
    return replay.poses.position - replay.poses.position[0]


@pytest.mark.parametrize("grammage", [10, 100, 1000, 10_000])
def test_a_tower_rocks_alike_at_any_grammage(grammage):
    usual, other = rocked()[:45], rocked(**{"stock.grammage_gsm": grammage})[:45]
    assert np.abs(usual).max() > 0.01
    # Rounding differs, and rocking magnifies it.
    assert other == pytest.approx(usual, abs=0.03 * np.abs(usual).max())


def test_four_times_the_size_rocks_alike_in_twice_the_time():
    sizes = {
        f"stock.{key}": np.multiply(value, 4).tolist()
        for key, value in default_settings().items()
        if key.endswith("_mm")
    }
    usual = rocked()[:45]
    large = rocked(**sizes, **{"shake.frequency_hz": 1, "shake.duration_s": 2})[:90:2]
    assert large / 4 == pytest.approx(usual, abs=0.05 * np.abs(usual).max())
