import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from castle_sim.castle.constructions import bridges
from castle_sim.castle.rules import Rule, broken_rules, recognise
from castle_sim.units import MM

SMALL = {"floor": {"card": "small_yanegae"}}


def tent(x, turn=0, **keys):
    return {"tent": {"at_mm": [x, 0], "turn_deg": turn, **keys}}


def stacks(castle):
    return [(len(stack.antei), stack.is_capped) for stack in recognise(castle).stacks]


def broken(castle):
    return [(rule.rule, rule.card) for rule in broken_rules(castle)]


@pytest.mark.parametrize("layout", ["perpendicular", "parallel"])
@pytest.mark.parametrize("cap", ["karigoya", "roof", "none"])
def test_a_tower_is_a_stack_of_antei_at_any_turn(built, layout, cap):
    castle = built({"tower": {"storeys": 3, "cap": cap, "layout": layout, "turn_deg": 37}})
    found = recognise(castle)
    assert stacks(castle) == [(3, cap == "karigoya")]
    assert {antei.layout for antei in found.antei} == {layout}
    assert bool(found.antei[-1].ceilings) == (cap != "none")
    assert broken(castle) == []


def test_a_tower_written_card_by_card_is_the_same_tower(built):
    tower = built(storeys=2)
    angles = Rotation.from_matrix(tower.poses.rotation).as_euler("xyz", degrees=True)
    cards = [
        {"card": {"card": card.kind.value, "position_mm": (at / MM).tolist(), "rotation_deg": turn.tolist()}}
        for card, at, turn in zip(tower.cards, tower.poses.position, angles, strict=True)
    ]
    assert stacks(built(*reversed(cards))) == [(2, True)]


def test_kentikussi_is_nine_antei_and_a_cap_bridged_to_two_stacks_of_karigoya(built):
    castle = built(preset="kentikussi")
    found = recognise(castle)
    assert stacks(castle) == [(9, True)]
    joined = [
        (len(side), len(bridges(castle, side, found.stacks[0].antei))) for side in found.karigoya_stacks
    ]
    assert joined == [(3, 3), (3, 3)]


def test_each_castle_has_its_own_stack(built):
    castle = built({"tower": {"storeys": 2}}, {"tower": {"storeys": 0, "at_mm": [300, 0]}})
    assert stacks(castle) == [(2, True), (0, False)]
    assert broken(castle) == [(Rule.ANTEI_BASE, 13)]


def test_a_storey_that_is_no_antei_ends_the_stack(built):
    gamen_storey = {"floor": {"card": "gamen"}}, tent(-32.5, 90), tent(32.5)
    assert stacks(built({"tower": {"storeys": 1, "cap": "none"}}, *gamen_storey, {"tower": {}})) == [
        (1, False)
    ]


@pytest.mark.parametrize(
    "parts",
    [
        [{"floor": {}}, tent(32.5)],
        [{"floor": {}}, tent(32.5), tent(32.5)],
        [{"floor": {"card": "gamen"}}, tent(-32.5), tent(32.5, 90)],
        [{"floor": {}}, tent(-32.5, card="gamen"), tent(32.5, card="gamen")],
        [tent(-32.5), tent(32.5, 90), {"floor": {}}],
    ],
)
def test_a_base_that_is_no_antei_is_named(built, parts):
    (rule,) = broken_rules(castle := built(*parts))
    assert rule.rule is Rule.ANTEI_BASE and rule.is_about_antei
    assert castle.cards[0].name in rule.text


@pytest.mark.parametrize("layout", ["perpendicular", "parallel"])
def test_each_storey_without_its_quarter_turn_is_named(built, layout):
    castle = built(storeys=3, quarter_turn=False, layout=layout)
    assert broken(castle) == [(Rule.QUARTER_TURN, 6), (Rule.QUARTER_TURN, 11)]
    assert "Heki #6 (tower, storey 2)" in broken_rules(castle)[0].text


def test_a_third_simegu_in_use_is_named(built):
    # The narrow span uses two, and a wall leans on that tent from the third.
    lean = np.radians(24)
    prop = {
        "position_mm": [-41.3 + 44 * np.sin(lean), 0, 0.4 + 44 * np.cos(lean)],
        "rotation_deg": [0, -66, 0],
    }
    assert Rule.THIRD_SIMEGU not in dict(broken(built(SMALL, tent(14))))
    rule = broken_rules(built(SMALL, tent(14), {"card": prop}))[-1]
    assert (rule.rule, rule.card, rule.is_about_antei) == (Rule.THIRD_SIMEGU, 3, False)
    assert rule.text.startswith("Heki #3 (castle.parts[2]) uses a third Simegu of small Yanegae #0")


def test_nested_tents_are_paired_wall_by_wall(built):
    assert [found.walls for found in recognise(built(tent(0), tent(0))).tents] == [(0, 1), (2, 3)]


def test_flat_cards_alone_are_no_construction_and_break_no_rule(built):
    castle = built({"floor": {}})
    assert (recognise(castle).tents, broken(castle)) == ((), [])
