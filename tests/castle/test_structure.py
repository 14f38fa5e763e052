import numpy as np

from castle_sim.cards.poses import Poses, turned
from castle_sim.castle.structure import NONE
from castle_sim.units import DEG, MM


def test_what_carries_what_in_a_capped_storey(built):
    structure = built(storeys=1).structure
    assert structure.supports == ({NONE}, {0}, {0}, {0}, {0}, {1, 2, 3, 4}, {5}, {5})
    assert structure.loads == ({1, 2, 3, 4}, {5}, {5}, {5}, {5}, {6, 7}, set(), set())
    assert structure.level.tolist() == [1, 1, 1, 1, 1, 2, 2, 2]
    assert np.flatnonzero(structure.expendable).tolist() == [5, 6, 7]


def test_a_roof_is_no_level(built):
    assert built(storeys=3, cap="roof").levels == 3


def test_flat_cards_add_no_level(built):
    castle = built(*[{"floor": {"card": "gamen"}}] * 3, {"tent": {}})
    assert castle.structure.level.tolist() == [1] * 5


def test_a_nested_tent_shares_its_level(built):
    assert built({"tent": {}}, {"tent": {}}).levels == 1


def test_a_wall_is_one_above_the_highest_wall_under_its_floor(built):
    castle = built(preset="kentikussi")
    levels = castle.structure.level[castle.structure.upright]
    assert np.bincount(levels).tolist() == [0, 8, 8, 8, 4, 4, 4, 4, 4, 4, 2]


def test_a_bridge_joins_two_castles(built):
    tents = [{"tent": {"at_mm": [x, 0]}} for x in (-50, 50)]
    assert built(*tents).structure.castle_of.tolist() == [0, 0, 1, 1]
    assert built(*tents, {"floor": {"card": "gamen"}}).structure.castles == 1


def test_a_stray_flat_card_is_in_no_castle(built):
    assert built({"tent": {}}, {"floor": {"at_mm": [200, 0]}}).structure.castle_of.tolist() == [0, 0, NONE]


def test_a_heki_with_no_value_takes_its_levels(built):
    castle = built(storeys=5, cap="none")
    assert [card.value for card in castle.cards[1::5]] == [1, 2, 3, 4, 4]


def test_dropping_or_tipping_is_a_fall_and_sliding_is_not(built):
    castle = built(storeys=1)
    before = castle.poses
    assert not castle.has_fallen(before.shifted((0.3, 0, -19 * MM))).any()
    assert castle.has_fallen(before.shifted((0, 0, -21 * MM))).all()
    assert castle.has_fallen(Poses(before.position, turned(65 * DEG, axis=0) @ before.rotation))[0]
