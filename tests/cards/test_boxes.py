import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from castle_sim.cards.boxes import Boxes, deepest_overlap, first_touch, points_under
from castle_sim.cards.poses import Poses, turned
from castle_sim.cards.shapes import card_shape
from castle_sim.cards.stock import Kind, Stock
from castle_sim.units import MM

STOCK = Stock.of()
NOTHING = Boxes.of([], Poses.stack([]))


def card(position_mm, rotation=None, kind=Kind.HEKI):
    return Boxes.of([card_shape(kind, STOCK)], Poses.at(np.multiply(position_mm, MM), rotation)[None])


def raised(boxes, height):
    return Boxes(boxes.poses.shifted((0, 0, height)), boxes.halves, boxes.owners, boxes.are_tabs)


def test_a_floor_is_its_plate_and_its_tabs():
    floor = card((0, 0, 0.15), kind=Kind.LARGE_YANEGAE)
    low, high = floor.bounds
    assert floor.owners.tolist() == [0] * 13
    assert low.min(axis=0) / MM == pytest.approx([-65, -45, 0])
    assert high.max(axis=0) / MM == pytest.approx([65, 45, 4.3])


def test_with_nothing_below_a_card_lands_on_the_table():
    assert first_touch(card((0, 0, 50), turned(math.pi / 2, axis=1)), NOTHING) == (
        pytest.approx(-6 * MM),
        None,
    )


@pytest.mark.parametrize(("x", "lift_mm", "touched"), [(0, 0.45, 0), (87.9, 0.45, 0), (88, 0.15, None)])
def test_a_card_lands_on_another_unless_it_only_grazes_it(x, lift_mm, touched):
    lift, found = first_touch(card((x, 0, 0)), card((0, 0, 0.15)))
    assert (lift / MM, found) == (pytest.approx(lift_mm, abs=1e-3), touched)


def test_a_card_lands_on_the_tabs_of_a_floor():
    lift, _ = first_touch(card((0, 0, 0)), card((0, 0, 0.15), kind=Kind.LARGE_YANEGAE))
    assert lift / MM == pytest.approx(4.45, abs=1e-3)


def test_crossed_cards_overlap_though_no_corner_is_inside_the_other():
    upright = turned(math.pi / 2, axis=0)
    depth, other = deepest_overlap(card((0, 0, 31), upright), card((0, 0, 31), turned(math.pi / 2) @ upright))
    assert (depth / MM, other) == (pytest.approx(44.15), 0)


def test_cards_that_are_apart_do_not_overlap():
    assert deepest_overlap(card((0, 0, 0.46)), card((0, 0, 0.15))) == (0.0, None)
    assert deepest_overlap(card((0, 0, 0)), NOTHING) == (0.0, None)


def test_points_under_a_patch_are_cut_to_it():
    points = points_under(card((44, 0, 10)), np.array([-0.01, -0.01]), np.array([0.01, 0.01])) / MM
    on_top = points[np.isclose(points[:, 2], 10.15)]
    assert {tuple(point) for point in on_top[:, :2].round(6)} == {(0, -10), (0, 10), (10, -10), (10, 10)}
    assert (points[:, 2] == 0).sum() == 4


@given(st.integers(0, 10_000), st.sampled_from(Kind), st.sampled_from(Kind))
def test_the_first_touch_is_clear_and_any_lower_is_not(seed, kind, other):
    rng = np.random.default_rng(seed)
    moving, fixed = (
        card((*rng.uniform(-30, 30, 2), 200), Rotation.random(None, rng).as_matrix(), each)
        for each in (kind, other)
    )
    lift, touched = first_touch(moving, fixed)
    for above in np.linspace(0, 0.2, 20):
        assert deepest_overlap(raised(moving, lift + above), fixed)[0] < 0.001 * MM
    lower = raised(moving, lift - 0.01 * MM)
    assert lower.bounds[0][:, 2].min() < 0 if touched is None else deepest_overlap(lower, fixed)[0] > 0
