import math

import numpy as np
import pytest

import castle_sim
from castle_sim.building.builder import Builder
from castle_sim.cards.boxes import deepest_overlap
from castle_sim.castle.plan import HANDS
from castle_sim.scenario import load, save_scenario
from castle_sim.units import MM

ON_EDGE = {"position_mm": [0, 0, 31], "rotation_deg": [90, 0, 0]}
FLAT = {"position_mm": [0, 0, 0.15]}
TENT = [{"position_mm": [side * 13.75, 0, 41.9], "rotation_deg": [0, side * 72, 0]} for side in (-1, 1)]
TEE = [ON_EDGE, {"position_mm": [0, 44.16, 31], "rotation_deg": [90, 0, 90]}]


def scenario(*cards, **keys):
    parts = [{"card": {"hand_errors": True, **card}} for card in cards]
    return load({"castle": {"parts": parts}, "hand": "shaky", **keys})


def placed(cards, seed, hand="shaky"):
    loaded = scenario(*cards)
    builder = Builder(loaded.to_stock(), None, HANDS[hand], np.random.default_rng(seed))
    builder.place(loaded.to_plan())
    return builder


def leans_deg(cards):
    return np.degrees(np.arcsin([placed(cards, seed).poses().rotation[0, 2, 2] for seed in range(200)]))


def test_a_card_on_edge_falls_from_a_shaky_hand():
    verdicts = [castle_sim.stand(scenario(ON_EDGE, seed=seed), 1).verdict for seed in range(10)]
    assert "stands" not in verdicts


def test_a_card_is_exact_unless_it_asks_and_draws_no_random_numbers():
    builder = placed([{**ON_EDGE, "hand_errors": False}], seed=1)
    assert builder.poses().position[0].tolist() == [0, 0, 31 * MM]
    assert builder.rng.random() == np.random.default_rng(1).random()
    assert placed([ON_EDGE], 1, "perfect").poses().position[0].tolist() == [0, 0, 31 * MM]


def test_a_card_on_edge_tips_either_way_and_one_that_leans_is_only_made_steeper():
    on_edge, leaning = leans_deg([ON_EDGE]), leans_deg(TENT[:1])
    assert (on_edge.mean(), on_edge.std()) == pytest.approx((0, 4), abs=0.7)
    assert leaning.max() <= 18 and 18 - leaning.mean() == pytest.approx(4 * math.sqrt(2 / math.pi), abs=0.5)


def test_a_flat_card_is_shifted_and_turned_but_stays_flat():
    poses = [placed([FLAT], seed).poses()[0] for seed in range(200)]
    assert np.std([pose.position / MM for pose in poses], axis=0) == pytest.approx([1, 1, 0], abs=0.15)
    assert np.degrees(np.std([pose.rotation[1, 0] for pose in poses])) == pytest.approx(2, abs=0.3)
    assert all(pose.rotation[2, 2] == 1 for pose in poses)


@pytest.mark.parametrize("cards", [TENT, TEE, [TEE[0], {**TEE[1], "hand_errors": False}]])
def test_walls_start_on_the_table_and_clear_of_each_other(cards):
    for seed in range(30):
        boxes = placed(cards, seed).boxes()
        assert deepest_overlap(boxes[:1], boxes[1:])[1] is None
        assert boxes.bounds[0][:, 2] == pytest.approx([0, 0], abs=0.5 * MM)


def test_a_tent_of_two_single_cards_stands_from_a_steady_hand():
    for seed in range(5):
        assert castle_sim.stand(scenario(*TENT, hand="steady", seed=seed), 1).verdict == "stands"


def test_the_key_survives_a_plan_and_a_file(tmp_path):
    original = scenario(ON_EDGE)
    save_scenario(original.with_plan(original.to_plan()), tmp_path / "edge.yaml")
    assert load(tmp_path / "edge.yaml").to_plan()[0].hand_errors
