"""Named surfaces, stock files, and stocks drawn from intervals."""

import numpy as np
import pytest

from castle_sim import InputError, Kind, load, save_scenario

MINE = """friction: 0.4
table_friction: 0.6
stiffness_mnm: [10, 5]
intervals: {friction: [0.36, 0.5], table_friction: [0.5, 0.7], stiffness_mnm: [[8, 12], [4, 6]]}
"""


@pytest.fixture
def mine(tmp_path):
    (tmp_path / "mine.yaml").write_text(MINE)
    return tmp_path / "mine.yaml"


def test_a_surface_and_a_table_friction_displace_each_other():
    felt = load({"stock": {"surface": " Felt"}})
    assert felt.to_stock().table_friction == 0.8
    assert load(felt.to_dict()) == felt
    given = felt.changed({"stock.table_friction": 0.2})
    assert given.to_stock().table_friction == 0.2
    assert given.changed({"stock.surface": "glass"}).to_stock().table_friction == 0.3


def test_a_saved_scenario_is_whole_without_its_stock_file(mine, tmp_path):
    (tmp_path / "a.yaml").write_text("stock: mine.yaml\ncastle: {parts: [pyramid: {levels: 2, card: poker}]}")
    scenario = load(tmp_path / "a.yaml")
    mine.unlink()
    save_scenario(scenario, tmp_path / "b.yaml")
    assert load(tmp_path / "b.yaml") == load(scenario.to_dict()) == scenario
    assert scenario.to_stock().spec(Kind.named("poker")).material.friction == 0.4


def test_a_key_that_is_set_wins_and_loses_its_interval(mine):
    base = {"stock": {"lean_deg": 20, "surface": "glass"}}
    stock = load(base, {"stock.friction": 0.9, "stock": mine, "stock.draw": True}).stock
    assert (stock.lean_deg, stock.friction, stock.surface) == (20, 0.9, None)
    assert list(stock.drawn(1)) == ["table_friction", "stiffness_mnm"]
    own = load({"stock": {"file": str(mine), "surface": "felt", "draw": True}})
    assert own.to_stock().table_friction == 0.8


def test_draws_follow_the_seed_and_fill_the_interval(mine):
    scenario = load({}, {"stock": mine, "stock.draw": True, "seed": 7})
    assert scenario.to_stock().friction == scenario.stock.drawn(7)["friction"] != 0.4
    draws = [scenario.stock.drawn(seed) for seed in range(1_000)]
    frictions = [each["friction"] for each in draws]
    assert np.quantile(frictions, [0.025, 0.5, 0.975]) == pytest.approx([0.36, 0.4, 0.5], rel=0.03)
    assert abs(np.corrcoef(np.transpose([each["stiffness_mnm"] for each in draws]))[0, 1]) < 0.1


@pytest.mark.parametrize(
    ("stock", "words"),
    [
        ({"surface": "flet"}, "Did you mean felt"),
        ({"surface": "felt", "table_friction": 0.3}, "only one of the two"),
        ("felt", "Did you mean stock.surface"),
        ("absent.yaml", "cannot read this stock file"),
        ({"draw": True}, "no intervals to draw from"),
        ({"intervals": {"friction": [0.1, 0.2]}}, "does not hold the stock's 0.6"),
    ],
)
def test_a_bad_stock_is_explained(stock, words):
    with pytest.raises(InputError, match=words):
        load({"stock": stock})


def test_a_fault_in_a_stock_file_is_placed_in_that_file(mine):
    mine.write_text("friction: 0.4\nthickness_mm: 30\n")
    with pytest.raises(InputError, match=r"mine.yaml, line 2: thickness_mm: 30 is not allowed"):
        load({}, {"stock": mine})
