import pytest

import castle_sim
from castle_sim.cards.stock import Kind
from castle_sim.castle.plan import card_count, pieces
from castle_sim.errors import InputError
from castle_sim.scenario import load, save_scenario
from castle_sim.units import MM

INDEX = {"size_mm": [127, 76], "thickness_mm": 0.6}
PARTS = [
    {"pyramid": {"levels": 2, "tents": 4, "card": "index", "turn_deg": 30}},
    {"grid": {"cells": [2, 1], "storeys": 2, "roof": False, "at_mm": [0, 400]}},
    {"weight": {"grams": 3.56}},
    {"card": {"card": "index"}},
]


def test_what_a_kind_leaves_out_comes_from_the_stock():
    measured = {"friction": 0.31, "surface": "felt", "stiffness_mnm": [10, 5]}
    stock = load({"stock": measured, "cards": {"index": INDEX, "bridge": {"friction": 0.2}}}).to_stock()
    heki, poker, bridge, index = (
        stock.spec(Kind.named(name)) for name in ("heki", "poker", "bridge", "index")
    )
    assert poker.material == heki.material and poker.size == pytest.approx((88.9 * MM, 63.5 * MM))
    assert (bridge.material.friction, bridge.size[1]) == pytest.approx((0.2, 57.15 * MM))
    assert index.material.stiffness == pytest.approx((0.08, 0.04))  # Twice as thick.
    assert index.material.table_friction == heki.material.table_friction


def test_the_new_parts_are_counted_saved_and_written_out(tmp_path):
    scenario = load({"cards": {"index": INDEX}, "castle": {"parts": PARTS}})
    plan, stock = scenario.to_plan(), scenario.to_stock()
    assert list(map(card_count, plan)) == [19, 18, 1, 1]
    assert sum(map(card_count, pieces(plan, stock))) == 39
    assert plan[3].position[2] == pytest.approx(0.3 * MM)
    save_scenario(scenario, tmp_path / "own.yaml")
    assert load(tmp_path / "own.yaml") == scenario == load(scenario.to_dict())
    assert hash(scenario.cards) == hash(load(scenario.to_dict()).cards)
    assert scenario.with_plan(plan).to_plan() == plan
    again = scenario.with_plan(tuple(pieces(plan, stock)))
    assert list(map(type, pieces(again.to_plan(), stock))) == list(map(type, pieces(plan, stock)))


def test_a_key_of_a_built_in_kind_can_be_set():
    stock = castle_sim.load("pyramid", {"cards.poker.thickness_mm": 0.25}).to_stock()
    assert stock.spec(Kind.named("poker")).thickness == pytest.approx(0.25 * MM)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cards:\n  ticket: {friction: 0.4}", r"line 2: cards.ticket: this card has no size"),
        ("cards:\n  heki: {size_mm: [80, 60]}", r"line 2: cards.heki: .*set stock.heki_mm"),
        ("cards:\n  weight_5mg: {size_mm: [80, 60]}", r"line 2: .*stand for weights"),
        ("cards:\n  3x5: {size_mm: [80, 60]}", r"line 2: .*a letter first"),
        ("cards:\n  size_mm: [80, 60]", r"line 2: .*belongs under a card's name"),
        ("cards:\n  poker: {thickness_mm: 9}", r"line 2: cards.poker.thickness_mm: 9 .*from 0.1 to 5"),
        ("cards:\n  poker: {grammage: 9}", r"line 2: .*Did you mean grammage_gsm"),
        (
            "castle:\n  parts:\n  - pyramid: {card: pokre}",
            r"line 3: .*pyramid.card: 'pokre' .*Did you mean poker",
        ),
        ("castle:\n  parts:\n  - floor: {card: '<b>'}", r"line 3: .*floor.card: '<b>' is not allowed"),
        (
            "castle:\n  parts:\n  - grid: {card: large_yanegae}",
            r"line 3: .*Allowed: gamen, heki, poker, bridge",
        ),
        ("castle:\n  parts:\n  - pyramid: {lean_deg: 35}", r"line 3: .*too far .* up to 24\."),
        ("castle:\n  parts:\n  - pyramid: {levels: 4, tents: 3}", r"line 3: .*tents: 3 is too few"),
        ("castle:\n  parts:\n  - grid: {cells: [2000, 2000]}", r"the limit is 2,000 cards"),
        ("castle:\n  parts:\n  - weight: {grams: 0}", r"line 3: .*from 0.1 to 2000"),
        ("castle:\n  parts:\n  - weight", r"only weights"),
    ],
)
def test_a_fault_is_named_with_its_line(write, text, message):
    with pytest.raises(InputError, match=message):
        load(write(text))
