"""Other cards, pyramids, grids and weights; wind, coins and loads; and the cards' numbers."""

from dataclasses import replace

import numpy as np
import pytest

import castle_sim
from castle_sim.building.builder import Builder, drawn
from castle_sim.cards.poses import Poses
from castle_sim.cards.shapes import card_shape
from castle_sim.cards.stock import Kind, Stock
from castle_sim.castle.plan import Floor, Pyramid, Tower, Weight
from castle_sim.physics.engines import make_world
from castle_sim.simulation.stage import Stage
from castle_sim.viewer.app import make_viewer
from castle_sim.viewer.live.handling import Fingers
from castle_sim.viewer.live.trial import LiveTrial
from castle_sim.viewer.scene import Scene, SceneCards, framing_points
from castle_sim.viewer.scene.camera import Camera
from castle_sim.viewer.scene.picking import pick
from castle_sim.viewer.scene.picture import number_spots
from castle_sim.viewer.ui.rows import Readout
from tests.viewer.harness import Hands

ROOFED = {"storeys": 1, "cap": "roof"}
TENT = {"parts": [{"tent": {}}]}


def figures(hands):
    return {row.label: row.value for row in hands.mode.hud().rows if isinstance(row, Readout)}


def run_event(hands, label):
    hands.click_button(label)
    hands.mode.study.wait()
    hands.wait(0.02)
    return hands.mode.trial


def standing(*plan):
    castle = drawn(plan, Stock.of()).castle()
    cards = SceneCards(castle.stock, castle.cards, castle.poses)
    return Scene(cards, 0.45), Camera((400, 300)).framing(framing_points(cards))


def test_a_grid_a_weight_a_pyramid_and_ones_own_card_are_placed_and_saved(tmp_path):
    hands = Hands(make_viewer(base=castle_sim.load({"cards": {"index": {"size_mm": [127, 76]}}})))
    for labels, point in (
        (("Grid", "Bridge"), (0, 0, 0)),
        (("Weight",), (0.048, 0.048, 0.057)),
        (("Floor", "Index"), (-0.1, 0.22, 0)),
        (("Pyramid",), (-0.23, 0, 0)),
    ):
        for label in labels:
            hands.click_button(label)
        hands.click_point(point)
        assert hands.viewer.message is None
    hands.mode.document.save(tmp_path / "mixed.yaml")
    saved = castle_sim.load(tmp_path / "mixed.yaml")
    castle = drawn(saved.to_plan(), saved.to_stock()).castle()
    assert {kind.value: count for kind, count in castle.kit.items() if count} == {
        "bridge": 20,
        "index": 1,
        "poker": 15,
    }
    assert castle.poses.position[castle.weights[0].id, 2] > 0.057 and figures(hands)["Cards"] == "36"


@pytest.mark.parametrize("part", [Pyramid(1), Weight(0.5), Floor(Kind.named("bridge"))])
def test_other_cards_and_weights_are_drawn(renderer, part):
    scene, camera = standing(part)
    pictures = []
    for solid in (scene.solid, replace(scene.solid, cards=[], poses=Poses.stack([]))):
        renderer.draw(replace(scene, solid=solid), camera, camera.size)
        pictures.append(np.asarray(renderer.image(), int))
    x, y = camera.project(scene.solid.poses.position[0]).astype(int)
    assert np.abs(pictures[0] - pictures[1])[y - 5 : y + 5, x - 5 : x + 5].mean() > 8


def test_each_number_lies_on_its_own_card_and_none_covers_another():
    scene, camera = standing(Tower(2))
    spots = number_spots(scene, camera, 1.0)
    assert {0, 5, 10, 12} <= spots.keys()
    for card, box in spots.items():
        assert pick(camera.ray(*box.middle), scene.solid).card == card
        assert sum((np.abs(np.subtract(box[:2], other[:2])) < box[2:]).all() for other in spots.values()) == 1


def test_the_fingers_take_the_card_and_not_the_body_of_its_number():
    stock = Stock.of()
    world = make_world("native", stock.friction, stock.table_friction)
    world.add(card_shape(Kind.GAMEN, stock), Poses.at((0.3, 0, stock.thickness / 2)))
    builder = Builder(stock, world)
    builder.place((Floor(Kind.HEKI),))
    trial = LiveTrial(Stage.of(builder))
    trial.script.fingers = Fingers(0, np.zeros(3), trial.run.poses.position[0])
    trial.script.fingers.goal = np.array([0, 0, 0.05])
    for _ in range(4):
        trial.advance(10)
    assert world.poses().position[:, 2] == pytest.approx((0, 0.05), abs=0.004)


@pytest.mark.slow
def test_blow_in_the_viewer_is_the_command_and_its_replay_shows_the_wind(testing):
    hands = testing(castle=TENT, blow={"rate_m_s2": 3, "direction_deg": 0})
    expected = castle_sim.blow(hands.mode.document.draft.scenario)
    trial = run_event(hands, "Blow")
    hands.wait_until(lambda: trial.is_at_rest)
    assert trial.falls()[1] == expected.collapse and not hands.mode.document.is_unsaved
    assert figures(hands)["Collapse"].endswith(f"{expected.collapse.speed_m_s:.2f} m/s")
    hands.click_button("Replay")
    hands.mode.scrub(0.2)
    tails, heads = hands.mode.scene().streaks.swapaxes(0, 1)
    assert figures(hands)["Wind"] == "0.60 m/s" and ((heads - tails)[:, 0] > 0).all()


@pytest.mark.parametrize(("speed", "verdict"), [(0.5, "stands"), (10.0, "collapsed")])
def test_a_puff_goes_from_the_eye_to_the_click_and_leaves_no_air_after_a_reset(testing, speed, verdict):
    hands = testing(castle=TENT, air=False)
    hands.click_button("Puff")
    hands.mode.puff_m_s, trial = speed, hands.mode.trial
    hands.click_point((0, 0, 0.06))
    hands.wait_until(lambda: trial.run.time > 0.1)
    assert trial.air()[1][3:] @ -hands.viewer.camera.pose.rotation[:, 2] == pytest.approx(speed, rel=0.02)
    hands.wait_until(lambda: trial.is_at_rest)
    assert trial.run.verdict == verdict
    hands.key("r")
    assert hands.mode.trial.run.world.air is None


def test_a_coin_falls_on_the_roof_and_a_heavy_one_on_its_corner_fells_it(testing):
    hands = testing(castle=ROOFED)
    hands.click_button("Coin")
    hands.mode.coin_grams, hands.mode.drop_mm = 2.0, 5.0
    hands.click_point((0, 0, 0.085))
    hands.wait_until(lambda: hands.mode.trial.is_at_rest)
    run = hands.mode.trial.run
    assert run.verdict == "stands" and 0.085 < run.poses.position[6, 2] < 0.091
    hands.mode.coin_grams = 50.0
    hands.click_point((0.06, -0.037, 0.085))
    hands.wait_until(lambda: hands.mode.trial.run.verdict != "stands")
    fall = next(row for row in hands.mode.hud().rows if getattr(row, "label", "") == "First fall")
    assert fall.value.endswith(" s"), "the table was still, so there is no acceleration to give"
    hands.click_point((0, 0, 0))
    assert "Reset" in hands.viewer.message.text and len(hands.mode.trial.replay().cards) == 8
    hands.key("r")
    assert len(hands.mode.trial.run.world.poses()) == 6


def test_a_load_grows_as_for_the_command_and_is_shown_as_a_stack(testing):
    hands = testing(castle=ROOFED, bending=False, load={"at_mm": [58, 38], "doubling_s": 0.2})
    expected = castle_sim.load_test(hands.mode.document.draft.scenario)
    trial = run_event(hands, "Load")
    hands.wait_until(lambda: trial.is_at_rest)
    assert trial.falls()[0] == expected.first_fall
    hands.click_button("Replay")
    hands.mode.scrub(0.2)
    scene = hands.mode.scene()
    assert scene.pins[0].text == figures(hands)["Load"] == "1 grams"
    assert scene.ghost.poses.position[0] == pytest.approx((0.058, 0.038, 0.086), abs=0.004)


def test_a_bump_is_one_knock(testing):
    hands = testing(castle=TENT)
    expected = castle_sim.shake(hands.mode.document.draft.scenario.changed({"shake.motion": "bump"}))
    trial = run_event(hands, "Bump")
    hands.wait_until(lambda: trial.is_at_rest)
    assert (trial.run.verdict, trial.replay().result["peak_g"]) == (expected.verdict, expected.peak_g)
