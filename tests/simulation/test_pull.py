import numpy as np
import pytest

import castle_sim
from castle_sim.cards.crossing import crossings
from castle_sim.errors import InputError
from castle_sim.simulation.events import run_script
from castle_sim.simulation.pull import PullScript, after_pull
from castle_sim.simulation.stage import set_up
from castle_sim.units import MM

TWO_FLAT_CARDS = {
    "bending": False,
    "hand": "perfect",
    "castle": {"parts": [{"floor": {"card": "heki"}}, {"floor": {"card": "heki"}}]},
}


def rider_travel(engine, speed_mm_s):
    pull = {"card": 0, "direction_deg": 0, "speed_mm_s": speed_mm_s}
    result = castle_sim.pull(TWO_FLAT_CARDS | {"engine": engine, "pull": pull}, record=True)
    assert result.freed
    return result.replay.poses.position[-1, 1, 0] / MM


def test_a_slow_pull_takes_the_card_above_along(engine):
    assert rider_travel(engine, 100) > 85


def test_a_fast_pull_leaves_it_behind(engine):
    assert abs(rider_travel(engine, 3000)) < 5


@pytest.mark.slow
def test_pulling_a_wall_brings_its_tower_down(engine):
    result = castle_sim.pull({"engine": engine, "castle": {"storeys": 2}, "pull": {"speed_mm_s": 300}})
    assert (result.card, result.verdict, result.toppled) == (1, "collapsed", (0,))
    assert 1 not in (result.first_fall.card, result.collapse.card)
    assert 0 < result.peak_force_n <= 0.5


def test_a_small_heap_can_be_pulled_on_either_engine(engine):
    parts = [
        {"heap": {"count": 6, "size_mm": [160, 120]}},
        {"floor": {"card": "small_yanegae"}},
        {"tent": {}},
    ]
    result = castle_sim.pull({"engine": engine, "castle": {"parts": parts}, "pull": {"speed_mm_s": 200}})
    assert result.card < 6
    assert result.freed != bool(result.toppled)
    assert [castle.cards for castle in result.castles] == [3]


def test_a_grip_too_weak_leaves_the_card_where_it_is():
    result = castle_sim.pull(TWO_FLAT_CARDS | {"pull": {"card": 0, "max_force_n": 0.01}})
    assert (result.freed, result.peak_force_n, result.verdict) == (False, 0.01, "stands")


@pytest.mark.slow
def test_pulls_from_a_rigid_heap_go_both_ways_and_cross_no_cards():
    toppled = []
    for seed in range(8):
        stage = set_up(castle_sim.load("kitzune", {"seed": seed, "bending": False}))
        result = run_script(stage, PullScript(stage, 11 * seed + 5))
        assert (len(result.castles), result.cards) == (6, 108)
        assert result.first_fall is None or result.first_fall.card >= 90
        in_play = np.delete(np.arange(108), [result.card] if result.freed else [])
        assert (
            len(crossings([stage.castle.shapes[card] for card in in_play], stage.world.poses()[in_play])) == 0
        )
        toppled.append(bool(result.toppled))
    assert 2 <= sum(toppled) <= 6


@pytest.mark.parametrize("seed", range(3))
def test_a_toppled_karigoya_leaves_and_the_others_keep_their_numbers(seed):
    places = [[0, y] for y in (-300, 0, 300)]  # Too far apart for one to fell another.
    parts = [
        {"floor": {"card": "heki", "at_mm": [300, 0]}},
        *({"floor": {"card": "small_yanegae", "at_mm": at}} for at in places),
        *({"tent": {"at_mm": at}} for at in places),
    ]
    stage = set_up(castle_sim.load({"seed": seed, "castle": {"parts": parts}}))
    first = run_script(stage, PullScript(stage, 6, direction=np.pi, speed=1.0))
    assert first.toppled == (1,)
    stage = after_pull(stage, first)
    assert stage.absent == {2, 6, 7}
    assert [castle.number for castle in run_script(stage, PullScript(stage, 0, direction=0.0)).castles] == [
        0,
        2,
    ]


def test_a_card_cannot_be_pulled_twice_or_if_it_is_not_there():
    with pytest.raises(InputError, match="card 1 has already been taken"):
        list(castle_sim.pulls(TWO_FLAT_CARDS, [1, 1]))
    with pytest.raises(InputError, match=r"pull\.card.*run from 0 to 1"):
        castle_sim.pull(TWO_FLAT_CARDS | {"pull": {"card": 2}})
