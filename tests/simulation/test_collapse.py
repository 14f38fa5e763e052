"""The detector, on poses that are made up rather than simulated."""

import numpy as np
import pytest

from castle_sim.building.builder import drawn
from castle_sim.cards.poses import Poses, turned
from castle_sim.cards.stock import Stock
from castle_sim.castle.plan import Tower
from castle_sim.simulation.collapse import Detector
from castle_sim.units import DEG, MM, G


def watching(*towers):
    return Detector(drawn(towers, Stock.of()).castle())


def show(detector, poses, time=1.0):
    detector.observe(poses[None], np.array([time]), np.array([0.25 * G]))
    return detector.results()


def dropped(detector, cards, mm=25):
    offsets = np.zeros((len(detector.castle.cards), 3))
    offsets[cards, 2] = -mm * MM
    return detector.castle.poses.shifted(offsets)


@pytest.mark.parametrize(
    ("cap", "cards", "verdict", "standing"),
    [
        ("karigoya", [11, 12], "damaged", 2),
        ("karigoya", [10, 11, 12], "damaged", 2),
        ("karigoya", [9], "collapsed", 1),
        ("roof", [10], "damaged", 2),
        ("roof", [6, 7, 8, 9, 10], "collapsed", 1),
        ("none", [6, 7, 8, 9], "damaged", 1),
        ("none", [5], "collapsed", 1),
    ],
)
def test_the_verdict_depends_on_what_the_fallen_cards_carried(cap, cards, verdict, standing):
    detector = watching(Tower(2, cap))
    (result,) = show(detector, dropped(detector, cards))
    assert (result.verdict, result.levels_standing, result.first_fall.card) == (verdict, standing, cards[0])


def test_rocking_sliding_and_a_small_drop_are_not_falls():
    detector = watching(Tower(4))
    rocked = Poses.at((0.25, 0, 0), turned(8 * DEG, axis=0)) @ dropped(detector, [22], mm=12)
    assert show(detector, rocked)[0].verdict == "stands"
    assert detector.max_drift > 0.25


def test_the_first_fall_and_the_collapse_keep_their_own_moments():
    detector = watching(Tower(2))
    show(detector, dropped(detector, [12]), time=1.0)
    (result,) = show(detector, dropped(detector, [12, 7, 2]), time=2.0)
    assert (result.first_fall.time_s, result.first_fall.card, result.first_fall.level) == (1.0, 12, 3)
    assert (result.collapse.time_s, result.collapse.card, result.collapse.peak_g) == (2.0, 2, 0.25)


def test_a_toppling_tower_names_the_level_that_it_hinged_on():
    detector = watching(Tower(4))
    start, hinge = detector.castle.poses, Poses.at((0, 0, 85 * MM))
    tipped = hinge @ Poses.at((0, 0, 0), turned(24 * DEG, axis=0)) @ hinge.inverse() @ start
    (result,) = show(detector, Poses.concatenate([start[:5], tipped[5:]]))
    assert (result.collapse.level, result.collapse.hinge_level) == (4, 2)


def test_storeys_that_only_rock_are_no_hinge():
    detector = watching(Tower(3))
    start = dropped(detector, [11])
    rocked = turned(7 * DEG, axis=0) @ start.rotation
    rocked[11] = turned(50 * DEG, axis=1) @ rocked[11]
    (result,) = show(detector, Poses(start.position, rocked))
    assert (result.collapse.level, result.collapse.hinge_level) == (3, 3)


def test_each_castle_has_its_own_verdict():
    detector = watching(Tower(1), Tower(1, at=(0.3, 0)))
    assert [castle.verdict for castle in show(detector, dropped(detector, [9]))] == ["stands", "collapsed"]
    assert not detector.all_collapsed
