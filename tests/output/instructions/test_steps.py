"""The steps, their measurements and their warnings."""

import math
import re
import threading

import numpy as np
import pytest

import castle_sim
from castle_sim.cancelling import Cancelled, cancelled_by
from castle_sim.output.instructions import instructions, steadiness
from castle_sim.output.instructions.chapters import steps_report
from castle_sim.output.instructions.steadiness import GRIP

BRIDGE = [
    {"floor": {"card": "large_yanegae"}},
    {"floor": {"card": "small_yanegae", "at_mm": [112, 0], "turn_deg": 180}},
    {"tent": {"at_mm": [-32.5, 0]}},
    {"tent": {"at_mm": [32.5, 0], "turn_deg": 90}},
    {"tent": {"at_mm": [97.9, 0]}},
    {"floor": {"card": "gamen", "at_mm": [63, 0]}},
    {"weight": {"grams": 2, "at_mm": [70, 0]}},
]


def steps_of(*parts, **keys):
    return instructions({"castle": {"parts": list(parts)}, **keys}).steps


def two_tents(middle):
    return (
        {"tent": {"at_mm": [-30, 0]}},
        {"tent": {"at_mm": [30, 0]}},
        {"floor": {"card": "gamen", "at_mm": [middle, 0]}},
    )


@pytest.fixture(scope="module")
def bridge():
    return instructions({"castle": {"parts": BRIDGE}})


def test_each_card_comes_once_with_the_number_that_messages_give_it(bridge):
    assert [step.cards for step in bridge.steps] == [(0, 1), (2, 3, 4, 5, 6, 7), (8,), (9,)]
    castle = castle_sim.set_up(castle_sim.load({"castle": {"parts": BRIDGE}})).castle
    for part in bridge.placements:
        assert castle.cards[part.cards[0]].name.startswith(f"{part.kind.label} {part.number.split('–')[0]} ")
    assert bridge.to_dict()["cards"] == 9  # The weight is no card.


def test_measurements_are_those_of_the_sizes_and_places_given(bridge):
    small, gamen, weight = (bridge.steps[step].moves[-1].text for step in (0, 2, 3))
    assert "to the right of #0 with a gap of 2 mm" in small  # 112 − 90/2 − 130/2
    assert "front edge is 13 mm behind that of #0" in small  # (90 − 64)/2
    assert "middle Simegu nearer the right" in small
    assert "on the ridges of #4–5 and #6–7" in gamen
    assert "right edge overhangs the ridge of #6–7 by 27 mm" in gamen  # 63 + 124/2 − 97.9
    assert "middle is 55 mm to the left of the right edge of #8" in weight


def test_only_the_simegu_of_a_tents_own_seat_are_named(bridge):
    seats = ["".join(one.letter for one in move.placement.simegu) for move in bridge.steps[1].moves]
    assert seats == ["DF", "CM", "BC"]
    assert [move.folded for move in bridge.steps[0].moves] == [tuple("CDFM"), tuple("BC")]
    assert all(move.position is None for move in bridge.steps[1].moves)


def test_turning_a_castle_does_not_change_its_measurements():
    def lengths(turn):
        steps = steps_of({"pyramid": {"levels": 2, "turn_deg": turn}})
        texts = [move.text for step in steps for move in step.moves][1:]
        return [sorted(re.findall(r"[\d.]+ mm", text)) for text in texts]

    assert lengths(0) == lengths(25) == lengths(90)


@pytest.mark.parametrize(("middle", "miss_mm"), [(0, None), (25, 5), (-27, 3)])
def test_a_card_near_its_tipping_point_has_a_warning_with_the_margin(middle, miss_mm):
    tents, card = (step.to_dict() for step in steps_of(*two_tents(middle)))
    assert not tents["warnings"]
    # The ridge is two cards thick.
    assert card["miss_mm"] == (miss_mm and pytest.approx(miss_mm, abs=0.35))
    way = f"too far to the {'right' if middle > 0 else 'left'}"
    assert any(way in text for text in card["warnings"]) == bool(miss_mm)


@pytest.mark.parametrize("share", [0.9, 1.1])
def test_a_tent_is_said_to_rely_on_friction_where_theory_puts_it(share):
    needed = math.tan(math.radians(18)) / 2
    (step,) = steps_of({"tent": {}}, stock={"table_friction": share * needed / GRIP})
    assert step.steadiness.slipping == ((0, 1) if share < 1 else ())


def test_a_tower_gets_delicate_as_it_rises_and_agrees_with_check():
    tower = {"castle": {"storeys": 5, "cap": "roof"}}
    booklet = instructions(tower)
    assert booklet.delicate == (11,)
    limit = castle_sim.check(tower, directions=4, statics_only=True).limit_g["min"]
    assert math.tan(booklet.steps[-1].steadiness.slope.size) == pytest.approx(limit, rel=0.02)


def test_a_card_on_edge_is_refused_once_it_falls_and_is_on_a_knife_edge_until_then(monkeypatch):
    on_edge = {"card": {"position_mm": [0, 0, 31], "rotation_deg": [90, 0, 0]}}
    with pytest.raises(castle_sim.InputError, match=r"does not stand.*Heki #0.* fell after"):
        steps_of(on_edge, bending=False)
    monkeypatch.setattr("castle_sim.output.instructions.booklet.STAND_SECONDS", 0.1)
    (step,) = steps_of(on_edge, bending=False)
    assert "long edge down, on the table, running left to right, upright" in step.moves[0].text
    assert "knife edge" in step.warnings[0]


def test_a_castle_that_falls_is_refused_and_the_card_at_fault_is_named():
    parts = [*two_tents(40), {"card": {"position_mm": [300, 0, 150]}}]
    with pytest.raises(
        castle_sim.InputError, match=r"does not stand.*is not balanced.*in mid-air.*#\d.* fell"
    ):
        instructions({"castle": {"parts": parts}})


def test_a_card_that_a_later_one_presses_down_is_not_said_to_fall():
    """In the finished castle the weight has rocked the top card onto the edge of the one below."""
    steps = steps_of(
        {"floor": {"card": "gamen"}},
        {"floor": {"card": "gamen", "at_mm": [40, 0]}},
        {"weight": {"grams": 50, "at_mm": [88, 0]}},
    )
    assert not any(step.steadiness.falling for step in steps)


def test_heaps_and_cells_are_one_movement_each():
    steps = steps_of({"heap": {"count": 6}}, {"grid": {"cells": [5, 1], "roof": False, "at_mm": [0, 400]}})
    assert [step.title for step in steps][:1] == ["Scatter the heap"]
    assert all(len(move.placement.cards) == 4 for step in steps[1:] for move in step.moves)
    assert np.array_equal([card for step in steps for card in step.cards], range(26))


def test_it_can_be_cancelled_and_then_leaves_no_file(tmp_path):
    flag = threading.Event()
    with cancelled_by(flag), pytest.raises(Cancelled):
        instructions(
            "karigoya.yaml", tmp_path / "a.html", progress=lambda done, total: done > 2 and flag.set()
        )
    assert not list(tmp_path.iterdir())


def test_weights_that_balance_each_other_must_be_let_go_together():
    weights = [{"weight": {"grams": 6, "at_mm": [x, 0]}} for x in (-52, 52)]
    assert "not one by one" in steps_of(*two_tents(0), *weights)[-1].warnings[0]


def test_a_wall_is_held_until_its_partner_comes():
    left, right = (
        {"card": {"position_mm": [13.75 * x, 0, 41.9], "rotation_deg": [0, 72 * x, 0]}} for x in (-1, 1)
    )
    steps = steps_of(left, {"card": {"position_mm": [200, 0, 0.15]}}, right)
    assert [step.steadiness.falling for step in steps] == [(0,), (0,), ()]
    assert "until step 3" in steps[0].warnings[0]
    assert re.search(r"leaning 27(\.5)? mm to the right", steps[0].moves[0].text)  # 88 sin 18° is 27.2.


def test_a_stack_is_one_step_and_only_the_feet_under_it_can_slip():
    stack = [{"floor": {"card": "gamen"}}, *[{"floor": {"card": "heki"}}] * 9]
    booklet = instructions(
        {"castle": {"parts": [*two_tents(0)[:2], *stack]}, "stock": {"table_friction": 0.35}}
    )
    _, step = booklet.steps
    assert (step.title, step.cards) == ("Stack 10 cards", tuple(range(4, 14)))
    assert step.steadiness.slipping and set(step.steadiness.slipping) <= {0, 1, 2, 3}
    assert steps_report(booklet).blocks[-1].blocks[-1].rows[-1][1].startswith("Lay 8 more Heki")


def test_cards_that_step_out_sideways_are_no_stack():
    steps = steps_of(*({"floor": {"card": "gamen", "at_mm": [x, 0]}} for x in (0, 20, 40)))
    assert len(steps) == 3


@pytest.mark.slow
def test_a_large_castle_is_judged_whole_when_it_has_doubled_and_at_the_end(monkeypatch):
    tower = {"bending": False, "castle": {"storeys": 7, "cap": "roof"}}
    exact = instructions(tower).steps
    monkeypatch.setattr(steadiness, "MOST_SOLVED", 12)
    monkeypatch.setattr(steadiness, "NEARBY", 4)
    steps = instructions(tower).steps
    whole = [step.number for step in steps if not step.steadiness.is_local]
    assert len(whole) < len(steps) - 5 and whole[-1] == len(steps)
    for step in (steps[number - 1] for number in whole):
        assert step.to_dict()["slope_deg"] == pytest.approx(
            exact[step.number - 1].to_dict()["slope_deg"], abs=0.2
        )
    assert {one.number for one in exact if one.warnings} <= {one.number for one in steps if one.warnings}
    assert f"delicate at step {len(steps)}," in steps[-2].warnings[0]
