import pytest

import castle_sim
from castle_sim.castle.plan import Floor, Tent
from castle_sim.errors import InputError
from castle_sim.scenario import save_scenario

LONE_TENT = "castle: {parts: [tent]}\nstock:\n  heki_mm: [127, 89]\n"
REFUSAL = r"line 3: stock.heki_mm: \[127, 89\] is not possible: .* off the large Yanegae"


@pytest.fixture
def lone_tent(tmp_path):
    (tmp_path / "tent.yaml").write_text(LONE_TENT)
    return castle_sim.load(tmp_path / "tent.yaml")


def test_a_stock_is_judged_only_by_the_cards_in_use(lone_tent, tmp_path):
    result = castle_sim.stand(lone_tent, 0.2, record=True)
    castle_sim.save_replay(result.replay, tmp_path / "tent.replay")
    assert result.verdict == "stands" and len(castle_sim.load_replay(tmp_path / "tent.replay").cards) == 2


def test_a_card_that_is_added_later_is_refused_with_the_stocks_line(lone_tent):
    with pytest.raises(InputError, match=REFUSAL):
        lone_tent.with_plan((Tent(), Floor()))
    assert "tent.yaml, line 3: stock.heki_mm" in lone_tent.stock_refusal((Floor(),))
    assert lone_tent.stock_refusal((Tent(),)) is None


def test_a_variant_is_judged_by_the_cards_in_its_box(tmp_path):
    (tmp_path / "big.yaml").write_text("extends: siote\nstock:\n  heki_mm: [127, 89]\nname: Big\n")
    with pytest.raises(InputError, match=REFUSAL):
        castle_sim.load_variant(tmp_path / "big.yaml")


def stiffness_mnm(scenario):
    return [1000 * value for value in scenario.to_stock().stiffness]


@pytest.mark.parametrize(
    ("stock", "expected"),
    [
        ({}, (13, 6)),
        ({"grammage_gsm": 300, "thickness_mm": 0.3}, (13, 6)),
        ({"stiffness_mnm": 4, "grammage_gsm": 80}, (4, 4)),
        ({"stiffness_mnm": [9, 2]}, (9, 2)),
        ({"thickness_mm": 0.6}, (104, 48)),
        ({"grammage_gsm": 150}, (13 / 8, 6 / 8)),
        ({"grammage_gsm": 600, "thickness_mm": 0.6}, (104, 48)),
        ({"grammage_gsm": 150, "thickness_mm": 0.6}, (26, 12)),
    ],
)
def test_the_stiffness_is_given_or_scaled_however_the_scenario_travels(stock, expected, tmp_path):
    scenario = castle_sim.load({"stock": stock})
    save_scenario(scenario, tmp_path / "kept.yaml")
    for source in (scenario, scenario.to_dict(), tmp_path / "kept.yaml", scenario.changed({"seed": 1})):
        assert stiffness_mnm(castle_sim.load(source)) == pytest.approx(expected)


def test_a_scaled_stiffness_follows_a_later_change():
    written_out = castle_sim.load({"stock": {"grammage_gsm": 80}}).to_dict()
    assert stiffness_mnm(castle_sim.load(written_out, {"stock.grammage_gsm": 600})) == pytest.approx(
        (104, 48)
    )


@pytest.mark.parametrize(
    ("text", "overrides", "message"),
    [
        ("engine: bullet\nbending: true", {}, "a.yaml, line 2: bending: PyBullet's cards are rigid"),
        ("engine: bullet", {"bending": True}, "a.yaml, line 1: engine: PyBullet's cards are rigid"),
        ("bending: true", {"engine": "bullet"}, "a.yaml, line 1: bending: PyBullet's cards are rigid"),
        ("stock: {stiffness_mnm: [3, -1]}", {}, r"stiffness_mnm\[1\]: -1 is not allowed. Allowed: a number"),
        ("stock: {stiffness_mnm: [3]}", {}, "Allowed: a list of 2 values; or a number from 0.001"),
    ],
)
def test_bad_keys_for_bending_are_refused_by_line(text, overrides, message, tmp_path):
    (tmp_path / "a.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        castle_sim.load(tmp_path / "a.yaml", overrides)
