"""Falls whose cause is known from the way that they are set up."""

import math
import re
from dataclasses import replace

import numpy as np
import pytest

import castle_sim
from castle_sim.building.builder import Builder
from castle_sim.cards.poses import Poses, turned
from castle_sim.cards.shapes import card_shape
from castle_sim.cards.stock import Kind
from castle_sim.castle.model import Card
from castle_sim.motion.signals import Still, Tilt
from castle_sim.simulation.loop import Run, Script
from castle_sim.units import DEG, GRAM, G

RIGID, GRIPPY = {"bending": False}, {"stock": {"table_friction": 1.5}}


def tilt(towards):
    return {"shake": {"motion": "tilt", "direction_deg": towards, "rate_g_per_s": 0.1}}


def parts(**kinds):
    return {"castle": {"parts": [{kind: keys} for kind, keys in kinds.items()]}}


def stock(**keys):
    return {"stock": keys}


TENT, TALL = parts(tent={}), {"castle": {"storeys": 6, "cap": "roof"}}
LIMP = {"castle": {"storeys": 4, "quarter_turn": False}}
ANTEI = {"castle": {"preset": "antei"}}

# The event, the scenario, then the mechanism, the level that it began on, and words of its sentence.
CASES = {
    "a slippery table in a tilt": (
        "shake", TENT | stock(table_friction=0.2) | tilt(0), "slipped", 1, "on the table"),
    "a slippery table under a weight": (
        "load_test", TENT | stock(table_friction=0.22), "slipped", 1, "on the table"),
    "a slippery table in a shake": (
        "shake", parts(pyramid={}) | stock(table_friction=0.27) | {"shake": {"direction_deg": 0}},
        "slipped", 1, "on the table"),
    "a table too slippery to build on": (
        "stand", parts(pyramid={}) | stock(table_friction=0.08), "slipped", 1, "on the table"),
    "rigid cards on a table too slippery to build on": (
        "stand", parts(pyramid={}) | stock(table_friction=0.08) | RIGID, "slipped", 1, "on the table"),
    "a slippery floor with no tabs": (
        "stand", ANTEI | stock(friction=0.05, simegu_height_mm=0), "slipped", 1, "the card beneath"),
    "a slippery ridge": (
        "shake", TENT | stock(table_friction=1, friction=0.1) | tilt(0), "slipped", 1, "ridge"),
    "a slippery ridge on PyBullet": (
        "shake", TENT | stock(table_friction=1, friction=0.2) | tilt(0) | {"engine": "bullet"},
        "slipped", 1, "ridge"),
    "a tall rigid tower in a tilt": ("shake", TALL | RIGID | tilt(90), "tipped", 2, "from level 2 up"),
    "a tall pyramid tilted along its ridges": (
        "shake", parts(pyramid={"levels": 4}) | stock(surface="felt") | tilt(90), "tipped", 1, "its base"),
    "a tall rigid tower in a wind": (
        "blow", TALL | RIGID | {"blow": {"direction_deg": 90}}, "tipped", None, "tipped over"),
    "a limp unturned tower in a tilt": ("shake", LIMP | tilt(90), "swayed", 2, "floors bent"),
    "a limp unturned tower in a wind": (
        "blow", LIMP | {"blow": {"direction_deg": 90}}, "swayed", 2, "floors bent"),
    "a heavy weight on an Antei": ("load_test", ANTEI, "buckled", 1, "wall"),
    "a heavy weight on a tent": ("load_test", TENT | GRIPPY, "buckled", 1, "wall"),
    "a floor pulled from rigid cards": ("pull", RIGID | {"pull": {"card": 10}}, "pulled", 3, "flat card"),
    "a wall pulled on PyBullet": (
        "pull", {"engine": "bullet", "castle": {"storeys": 2}, "pull": {"card": 1}}, "pulled", 1, "wall"),
    "a low castle on ice": (
        "shake", ANTEI | RIGID | stock(table_friction=0.05) | tilt(90), "slid", 1, "off the table"),
}  # fmt: skip


def origin(fall):
    return fall.mechanism, fall.why, fall.origin_cards, fall.origin_mm, fall.origin_time_s


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
def test_the_mechanism_is_the_one_that_was_built_in(case):
    event, scenario, mechanism, level, words = CASES[case]
    if scenario.get("engine") == "bullet":
        pytest.importorskip("pybullet")
    result = getattr(castle_sim, event)(scenario, until_verdict=True)
    fall = result.collapse
    assert (fall.mechanism, fall.origin_level) == (mechanism, level or fall.origin_level), fall.why
    assert words in fall.why
    assert result.first_fall.mechanism is not None and fall.origin_time_s <= fall.time_s
    assert result.to_dict()["collapse"]["mechanism"] == mechanism


def test_a_pull_blames_the_card_that_was_pulled_and_not_the_one_that_dropped():
    fall = next(castle_sim.pulls("tower.yaml", 1, until_verdict=True)).collapse
    assert (fall.mechanism, fall.origin_cards, fall.origin_level) == ("pulled", (1,), 1) and fall.card != 1


def test_a_foot_that_slips_is_placed_on_the_table_and_a_ridge_at_the_top():
    foot, ridge = (
        castle_sim.shake(CASES[case][1] | RIGID).collapse.origin_mm
        for case in ("a slippery table in a tilt", "a slippery ridge")
    )
    assert np.abs(foot) == pytest.approx((27, 0, 0), abs=1.5)
    assert ridge == pytest.approx((0, 0, 84), abs=1.5)


@pytest.mark.parametrize("bending", [False, True])
def test_a_tent_gives_way_at_whichever_joint_statics_says_is_weaker(bending):
    """Under a sideways a, per wall's weight, its ridge has a thrust of t / 2 and a shear of a / 2t."""
    t = math.tan(18 * DEG)
    a = 0.6 * t**2  # At which the ridge slips.
    even = (t / 2 + a) / (1 + a / (2 * t))  # The friction that the downhill foot then needs.
    for friction, joint in ((0.9 * even, "foot"), (1.1 * even, "ridge")):
        scenario = TENT | stock(table_friction=friction) | tilt(0) | {"bending": bending}
        assert joint in castle_sim.shake(scenario, until_verdict=True).collapse.why


def test_a_falling_neighbour_strikes_and_is_named():
    def castles(y):
        tall = {"name": "Himeji", "storeys": 6}
        low = {"name": "Osaka", "storeys": 1, "cap": "roof", "at_mm": [0, y], "turn_deg": 90}
        scenario = {"castle": {"parts": [{"tower": tall}, {"tower": low}]}} | RIGID | tilt(90)
        return castle_sim.shake(castle_sim.load(scenario, {"shake.peak_g": 0.2})).castles

    (tall, downhill), (_, uphill) = castles(-330), castles(330)
    assert (tall.name, tall.collapse.mechanism, uphill.verdict) == ("Himeji", "tipped", "stands")
    assert (downhill.name, downhill.collapse.mechanism) == ("Osaka", "struck")
    assert downhill.collapse.why.startswith("A card from Himeji struck")


def test_castles_that_fall_side_by_side_do_not_blame_each_other():
    towers = [{"tower": {"storeys": 6, "cap": "roof", "at_mm": [x, 0]}} for x in (0, 170)]
    result = castle_sim.shake({"castle": {"parts": towers}} | RIGID | tilt(90), until_verdict=True)
    assert [castle.collapse.mechanism for castle in result.castles] == ["tipped", "tipped"]


@pytest.mark.parametrize("bending", [False, True])
def test_a_dropped_coin_strikes(bending):
    stage = castle_sim.set_up(parts(pyramid={"levels": 2}) | {"bending": bending})
    castle, kind, pose = stage.castle, Kind.weighing(20 * GRAM), Poses.at((0.01, 0, 0.3))
    drawing = Builder(castle.stock)
    drawing.adopt(castle.cards, castle.poses)
    drawing.adopt([Card(0, kind, 0, "coin", 99)], pose[None])
    body = stage.world.add(card_shape(kind, castle.stock), pose, castle.stock.spec(kind).material)
    stage = replace(
        stage,
        castle=drawing.castle(),
        fallen=np.append(stage.fallen, False),
        bodies=stage.bodies.with_card(body),
    )
    result = Run(stage, Script("stand", Still(1.5)), until_verdict=True).finish()
    for fall in (result.first_fall, result.collapse):
        assert re.fullmatch("A falling 20 g weight struck a (wall|flat card) on level 2.", fall.why)
    assert result.first_fall.origin_time_s == pytest.approx(math.sqrt(2 * 0.13 / G), abs=0.02)


def test_a_card_that_is_only_held_is_not_pulled():
    sim = castle_sim.Simulation(TALL | RIGID | tilt(90), record=False)
    sim.hold(0)
    sim.shake()
    sim.step(2.5)
    assert sim.result().collapse.mechanism == "tipped"


def test_a_card_that_a_program_draws_out_is_pulled():
    sim = castle_sim.Simulation({"castle": {"storeys": 2}} | RIGID, record=False)
    sim.hold(sim.cards[1], velocity_m_s=(0, 0.1, 0))
    sim.step(1.5)
    assert sim.result().collapse.mechanism == "pulled"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("part", "keys", "towards", "mechanism"),
    [
        ({"tent": {}}, stock(table_friction=0.2), 0, "slipped"),
        ({"tower": TALL["castle"]}, RIGID, 90, "tipped"),
        ({"tower": LIMP["castle"]}, {}, 90, "swayed"),
    ],
)
def test_heading_place_seed_and_step_do_not_change_it(part, keys, towards, mechanism):
    ((kind, shape),) = part.items()

    def fall(turn=0, at=(0, 0), **others):
        placed = parts(**{kind: shape | {"turn_deg": turn, "at_mm": at}})
        return castle_sim.shake(placed | keys | tilt(towards + turn) | others, until_verdict=True).collapse

    here, there = fall(hand="perfect"), fall(37, (900, -400), hand="perfect")
    assert (here.mechanism, here.why) == (mechanism, there.why)
    assert there.origin_mm == pytest.approx(turned(37 * DEG) @ here.origin_mm + (900, -400, 0), abs=3)
    assert {one.mechanism for one in (fall(seed=1), fall(seed=2), fall(step_ms=0.5))} == {mechanism}


def tilted(frames_at_once, record=False):
    stage = castle_sim.set_up(LIMP | {"castle": {"storeys": 3, "quarter_turn": False}})
    run = Run(stage, Script("shake", Tilt(0.08 * G, G, 90 * DEG)), record=record)
    while not run.detector.collapsed:
        run.advance(frames_at_once)
    return run.result().collapse


@pytest.mark.slow
def test_it_is_the_same_however_many_frames_are_stepped_at_once_and_whether_or_not_they_are_kept():
    one, *others = tilted(1), tilted(7, record=True), tilted(250)
    assert one.time_s > 2 and [origin(fall) for fall in others] == [origin(one)] * 2


def test_it_survives_a_save_in_the_middle_of_the_fall():
    sim = castle_sim.Simulation(TALL | RIGID | tilt(90), record=False)
    sim.shake()
    sim.step(1.55)
    saved = sim.save()
    sim.step(0.5)
    fall = sim.result().collapse
    assert fall.origin_time_s < 1.55 < fall.time_s
    sim.restore(saved)
    sim.hold(3, velocity_m_s=(1, 0, 0))
    sim.step(0.5)
    sim.restore(saved)
    assert sim.result().collapse is None
    sim.step(0.5)
    assert sim.result().collapse == fall
