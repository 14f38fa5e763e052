import pytest

import castle_sim
from castle_sim.castle.plan import Floor, Tent
from castle_sim.errors import InputError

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
