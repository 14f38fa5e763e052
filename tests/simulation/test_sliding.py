"""A castle that slides far enough has left the table."""

import math

import pytest

import castle_sim
from castle_sim.scenario import parse_setting, save_scenario

ANTEI = {"storeys": 1, "cap": "roof"}
FLAT_CARD = {"parts": [{"floor": {"card": "heki"}}]}


def tilted(castle, rate=0.02, friction=0.2, **keys):
    shake = {"motion": "tilt", "rate_g_per_s": rate, "peak_g": 0.6, "direction_deg": 90}
    keys |= {"bending": False, "air": False}  # The closed forms have no drag.
    return castle_sim.shake({"castle": castle, "stock": {"table_friction": friction}, "shake": shake} | keys)


@pytest.mark.parametrize(
    ("name", "castle", "rate"),
    [
        ("native", ANTEI, 0.02),
        ("native", ANTEI, 0.05),
        ("native", FLAT_CARD, 0.02),
        ("bullet", FLAT_CARD, 0.05),
    ],
)
def test_a_slide_takes_its_friction_whatever_the_ramp(name, castle, rate):
    if name == "bullet":
        pytest.importorskip("pybullet")
    result = tilted(castle, rate, engine=name)
    collapse = result.collapse
    assert (result.verdict, collapse.cause, result.levels_standing) == ("collapsed", "slid", 0)
    assert collapse.peak_g == result.slid_at_g == result.castles[0].slid_at_g == pytest.approx(0.2, abs=0.008)
    assert collapse.tilt_deg == pytest.approx(math.degrees(math.atan(collapse.peak_g)), abs=0.01)
    # Past 0.2 g it slips by rate * t**3 / 6.
    assert collapse.time_s == pytest.approx(0.2 / rate + (6 * 0.3 / (rate * 9.81)) ** (1 / 3), abs=0.05)


def test_a_shorter_limit_is_passed_sooner_at_the_same_strength():
    near, far = tilted(FLAT_CARD, 0.1, slide_limit_mm=2).collapse, tilted(FLAT_CARD, 0.1).collapse
    assert (near.time_s < far.time_s, near.peak_g) == (True, far.peak_g)


def test_with_no_limit_it_stands_and_is_said_to_have_slid():
    result = tilted({"storeys": 0}, 0.05, slide_limit_mm=None)
    assert (result.verdict, result.slid_at_g) == ("stands", pytest.approx(0.2, abs=0.008))
    assert "was sliding whole" in result.notes[0]


def test_toppling_is_no_slide_even_at_a_short_limit():
    result = tilted({"storeys": 4}, 0.1, friction=1, slide_limit_mm=2)
    assert (result.collapse.cause, result.slid_at_g) == ("fell", None)


def test_a_castle_on_a_heap_slides_with_it():
    parts = [{"heap": {"count": 1, "size_mm": [1, 1]}}, {"floor": {"card": "small_yanegae"}}, {"tent": {}}]
    assert tilted({"parts": parts}, 0.1, friction=0.05).collapse.cause == "slid"


def test_a_castle_slides_off_a_slippery_hand():
    scenario = {
        "bending": False,
        "castle": {"storeys": 0},
        "stock": {"table_friction": 0.005},
        "carry": {"style": "hurried"},
    }
    result = castle_sim.carry(scenario)
    assert (result.collapse.cause, result.collapse.tilt_deg) == ("slid", None)


def test_no_limit_survives_every_way_of_copying_a_scenario(tmp_path):
    scenario = castle_sim.load("karigoya", dict([parse_setting("slide_limit_mm=null")]))
    save_scenario(scenario, tmp_path / "copy.yaml")
    copies = [
        scenario.changed({"seed": 2}),
        *map(castle_sim.load, [scenario.to_dict(), tmp_path / "copy.yaml"]),
    ]
    assert [copy.slide_limit_mm for copy in copies] == [None] * 3
    assert castle_sim.load("karigoya").slide_limit_mm == 300
