"""No two lines of a result contradict each other, whatever was run."""

import re

import numpy as np
import pytest

import castle_sim
from castle_sim.cli.terminal import show
from castle_sim.report.result import result_report

PARTS = (
    {"tower": {"storeys": 0}},
    {"tower": {"storeys": 1, "cap": "roof"}},
    {"tower": {"storeys": 2}},
    {"tower": {"storeys": 2, "cap": "none"}},
    {"tent": {"lean_deg": 35}},
    {"floor": {"card": "heki"}},
)
SHAKES = (
    {"motion": "tilt", "rate_g_per_s": 0.5},
    {"motion": "tilt", "rate_g_per_s": 0.2, "peak_g": 0.25},
    {"motion": "rising", "rate_g_per_s": 0.5, "peak_g": 0.8},
    {"motion": "quake", "peak_g": 0.1, "duration_s": 1},
    {"motion": "quake", "peak_g": 0.6, "duration_s": 1},
)


def random_result(seed):
    rng = np.random.default_rng(seed)
    chosen = [PARTS[index] for index in rng.integers(len(PARTS), size=rng.choice([1, 1, 2]))]
    parts = [
        {name: keys | {"at_mm": [400 * place, 0]}}
        for place, part in enumerate(chosen)
        for name, keys in part.items()
    ]
    if rng.random() < 0.1:
        parts.append({"card": {"card": "heki", "position_mm": [-300, 0, 50]}})
    scenario = {
        "seed": seed,
        "castle": {"parts": parts},
        "stock": {"table_friction": rng.choice([0.1, 0.3, 0.8])},
        "slide_limit_mm": [20, 300, None][rng.integers(3)],
        "shake": SHAKES[rng.integers(len(SHAKES))] | {"direction_deg": rng.choice([0, 45, 90])},
    }
    return (castle_sim.pull if rng.random() < 0.15 else castle_sim.shake)(scenario)


def check_castle(castle):
    first, collapse = castle.first_fall, castle.collapse
    assert 0 <= castle.levels_standing <= castle.levels
    if castle.verdict == "stands":
        assert (first, collapse, castle.levels_standing) == (None, None, castle.levels)
    elif castle.verdict == "damaged":
        assert first and not collapse and castle.levels_standing > 0
    else:
        assert castle.levels_standing < max(castle.levels, 1)
    if castle.verdict == "collapsed":
        assert first.time_s <= collapse.time_s and collapse.hinge_level <= collapse.level
        assert collapse.cause == "fell" or (collapse.peak_g, castle.levels_standing) == (castle.slid_at_g, 0)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(40))
def test_the_lines_of_a_result_agree(seed, capsys):
    result = random_result(seed)
    for castle in result.castles:
        check_castle(castle)
        assert all(fall.peak_g <= result.peak_g for fall in (castle.first_fall, castle.collapse) if fall)
    assert result.verdict is max(
        (castle.verdict for castle in result.castles), key=list(castle_sim.Verdict).index
    )
    assert result.levels == max(castle.levels for castle in result.castles)

    show(result_report(result))
    text = " ".join(capsys.readouterr().out.split())
    took, stated = re.search(r"took ([\d.]+) g", text), re.search(r"peaking at ([\d.]+) g", text)
    if stated:
        assert result.peak_g <= float(stated[1]) * 1.005
    if took and len(result.castles) == 1 and result.slid_at_g is not None:
        assert float(took[1]) <= result.slid_at_g + 0.005
    for fall in (castle.collapse or castle.first_fall for castle in result.castles):
        if fall:
            assert fall.mechanism and fall.why in text and fall.origin_time_s <= fall.time_s
    if took:
        assert ("(a tilt of" in text) == result.motion.startswith("steady sideways")


def test_an_antei_that_lost_one_tent_has_no_level_standing():
    shake = {"motion": "tilt", "direction_deg": 0, "rate_g_per_s": 0.1}
    result = castle_sim.shake({"castle": {"preset": "antei"}, "shake": shake})
    assert (result.verdict, result.levels_standing) == ("collapsed", 0)
