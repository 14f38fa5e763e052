import math

import numpy as np
import pytest

import castle_sim
from castle_sim.building.builder import Builder, drawn
from castle_sim.cards.stock import Kind, Stock
from castle_sim.castle.plan import HANDS, Floor, Hand, Single, Tent, Tower
from castle_sim.errors import InputError
from castle_sim.physics.engines import make_world
from castle_sim.units import DEG, MM

STOCK = Stock.of()
RIDGE = 88 * math.cos(18 * DEG) + 0.3 * math.sin(18 * DEG)  # mm: the outer top edge of a wall at 18°.


def mm(*values):
    return tuple(value * MM for value in values)


def leans(builder):
    castle = builder.castle()
    return np.degrees(np.arcsin(castle.poses.rotation[castle.structure.upright, 2, 2]))


def faults(*plan):
    return [fault.text for fault in drawn(plan, STOCK).faults]


def stand(*parts, seconds=1, **keys):
    return castle_sim.stand({"castle": {"parts": list(parts)}, **keys}, seconds)


def test_a_floor_is_lowered_onto_the_ridges():
    castle = drawn((Tower(1, "roof"),), STOCK).castle()
    assert castle.poses.position[5] / MM == pytest.approx([0, 0, 0.3 + RIDGE + 0.15], abs=0.02)


def test_a_floor_on_uneven_ridges_slopes_to_touch_both():
    plan = Tent(at=mm(-45, 0)), Tent(at=mm(45, 0), lean=28 * DEG), Floor(Kind.GAMEN)
    builder = drawn(plan, STOCK)
    assert builder.poses().rotation[4, 2, 0] == pytest.approx(-6 / 90, abs=0.002)
    assert not builder.faults


@pytest.mark.parametrize(
    ("tent", "x", "lean"),
    [
        (Tent(at=mm(3, 1), turn=10 * DEG), 0, 28),
        (Tent(at=mm(12, 0)), 14.1, 18),
        (Tent(lean=22 * DEG), 0, 22),
        (Tent(Kind.GAMEN), 0, 28),
    ],
)
def test_a_tent_near_simegu_is_seated_against_them(tent, x, lean):
    builder = drawn((Floor(Kind.SMALL_YANEGAE), tent), STOCK)
    assert builder.poses().position[1:, :2].mean(axis=0) / MM == pytest.approx([x, 0], abs=0.01)
    assert leans(builder) == pytest.approx([lean, lean], abs=0.01)


def test_a_tent_far_from_simegu_stays_where_it_is_put():
    builder = drawn((Floor(Kind.GAMEN), Tent(at=mm(11, 7), turn=30 * DEG)), STOCK)
    assert builder.poses().position[1:, :2].mean(axis=0) / MM == pytest.approx([11, 7])


@pytest.mark.parametrize(("floor", "verdict"), [("large_yanegae", "stands"), ("gamen", "unbuildable")])
def test_on_slippery_cards_only_simegu_hold_a_tent(floor, verdict):
    parts = {"floor": {"card": floor}}, {"tent": {"at_mm": [32.5, 0]}}
    assert stand(*parts, hand="perfect", stock={"friction": 0.1}).verdict == verdict


def test_gamen_serve_as_walls_floors_and_bridges(engine):
    result = stand(
        {"floor": {"card": "gamen"}},
        {"tent": {"card": "gamen", "at_mm": [-30, 0]}},
        {"tent": {"card": "gamen", "at_mm": [30, 0]}},
        {"tent": {"card": "gamen", "at_mm": [140, 0]}},
        {"floor": {"card": "gamen", "at_mm": [85, 0]}},
        {"tent": {"at_mm": [85, 0]}},
        engine=engine,
    )
    assert (result.verdict, result.levels, len(result.castles), result.notes) == ("stands", 2, 1, ())


@pytest.mark.slow
def test_each_castle_on_a_table_has_its_own_verdict():
    towers = [{"tower": {"storeys": n, "cap": "roof", "at_mm": [x, 0]}} for n, x in ((1, -400), (7, 400))]
    shake = {"motion": "tilt", "peak_g": 0.15, "rate_g_per_s": 0.1}
    result = castle_sim.shake({"castle": {"parts": towers}, "shake": shake})
    assert [castle.verdict for castle in result.castles] == ["stands", "collapsed"]
    assert result.verdict == "collapsed"


def test_a_steady_hand_makes_a_storeys_tents_equally_high_and_a_shaky_one_does_not():
    spread = {}
    for name in ("steady", "shaky"):
        builder = Builder(STOCK, hand=HANDS[name], rng=np.random.default_rng(1))
        builder.place((Tower(1, "none"),))
        spread[name] = np.ptp(leans(builder))
        assert leans(builder).max() < 18
    assert spread["steady"] < 1e-6 and spread["shaky"] > 0.5


@pytest.mark.parametrize("seed", range(10))
def test_a_slip_of_the_hand_never_leaves_a_foot_on_a_tab(seed):
    builder = Builder(STOCK, rng=np.random.default_rng(seed))
    builder.place((Floor(Kind.SMALL_YANEGAE),))
    builder.hand = Hand(shift=1 * MM)
    builder.place((Tent(at=mm(-22.8, 0), lean=12 * DEG),))
    assert leans(builder) == pytest.approx([12, 12], abs=0.01)


def test_a_restored_builder_forgets_what_came_after():
    builder = Builder(STOCK, make_world("native", 0.6, 0.5))
    builder.place((Tower(1, "none"),))
    snapshot, before = builder.save(), builder.poses().position.copy()
    assert builder.place((Floor(at=mm(-60, 0)),)) == range(5, 6)
    assert builder.settle()[5] and builder.faults
    builder.restore(snapshot)
    assert np.array_equal(builder.poses().position, before) and not builder.faults
    builder.place((Floor(),))
    assert not builder.settle().any()


def test_a_floor_off_its_ridge_is_named():
    assert faults(Tent(label="the tent"), Floor(at=mm(20, 0), label="the deck")) == [
        "the deck: the large Yanegae is not balanced: "
        "its middle is off the ridge or edge of Heki #0 (the tent)."
    ]


def test_a_tent_with_a_foot_over_the_edge_is_named():
    (text,) = faults(Tower(1, "roof"), Tent(at=mm(60, 0), lean=12 * DEG, label="the turret"))
    assert text == "the turret: the tent has nothing under one of its feet."


def test_a_tent_across_another_is_named():
    (text,) = faults(Tent(label="one"), Tent(turn=90 * DEG, label="two"))
    assert text.startswith("two: the tent cannot reach its floor: Heki #") and "(one)" in text


def test_cards_in_mid_air_are_named_even_if_they_touch_each_other():
    pair = Single(position=mm(0, 0, 10.15), label="a"), Single(position=mm(0, 0, 10.45), label="b")
    assert faults(*pair) == [
        "a: this Heki is in mid-air, 10.0 mm above anything that could hold it.",
        "b: this Heki is in mid-air, 10.3 mm above anything that could hold it.",
    ]


def test_a_card_may_rest_on_single_cards_that_follow_it():
    posts = [Single(position=mm(0, y, 31), rotation=(90 * DEG, 0, 0)) for y in (-20, 20)]
    assert faults(Single(position=mm(0, 0, 62.2)), *posts) == []


def test_an_event_notes_a_card_in_mid_air_that_lands_safely():
    result = stand({"tower": {"storeys": 1}}, {"card": {"position_mm": [200, 0, 5]}})
    assert result.verdict == "stands"
    assert result.notes[0].startswith("castle.parts[1]: this Heki is in mid-air")


def test_cards_inside_each_other_are_refused_by_file_and_line(tmp_path):
    (tmp_path / "two.yaml").write_text("castle:\n  parts:\n    - card: {}\n    - card: {card: gamen}\n")
    said = r"two\.yaml: castle\.parts\[1\], line 4: this Gamen starts 0\.30 mm inside Heki #0 .*line 3"
    with pytest.raises(InputError, match=said):
        castle_sim.stand(tmp_path / "two.yaml")


def test_a_card_inside_the_table_is_refused():
    with pytest.raises(InputError, match=r"0\.15 mm inside the table"):
        drawn((Single(),), STOCK)


@pytest.mark.parametrize("side", [-1, 1])
def test_a_karigoya_stands_on_a_sloping_floor(engine, side):
    shims = [{"floor": {"card": "heki", "at_mm": [80 * side, 10]}}] * 10
    result = stand(*shims, {"tower": {"storeys": 0}}, seconds=0.3, engine=engine)
    assert result.verdict == "stands" and result.max_drift_mm < 0.1


def test_a_card_that_clips_a_floors_edge_lies_over_it_but_a_deeper_one_is_refused():
    clipping = Single(position=mm(0, 90, 0.15), rotation=(0, 0, 30 * DEG))
    assert drawn((Floor(), clipping), STOCK).poses().position[1] / MM == pytest.approx(
        (0, 90, 0.45), abs=0.01
    )
    with pytest.raises(InputError, match="inside large Yanegae #0"):
        drawn((Floor(), Single(position=mm(0, 68, 0.15))), STOCK)
