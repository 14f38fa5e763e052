"""The moves that a person makes with the mouse: standing the Karigoya, and shaking the table."""

import json
import math
from itertools import combinations

import numpy as np
import pytest

from castle_sim.building.builder import drawn
from castle_sim.cards.stock import Stock
from castle_sim.castle.plan import Heap
from castle_sim.games.audit import discrepancy
from castle_sim.games.game import Game, IllegalMoveError
from castle_sim.games.moves import STROKE_S, Pull, Shake, Stand
from castle_sim.games.sites.shaking import HandOnTable
from castle_sim.games.spots import good_stands, spot_refusal
from castle_sim.games.variants import HouseRules, load_variant
from castle_sim.motion.signals import Still
from castle_sim.units import G


def test_players_stand_the_karigoya_in_turn_and_may_save_meanwhile(tmp_path):
    small = {"deck": {"ones": 6, "twos": 5, "threes": 5}, "karigoya": 2, "house_rules.heap_mm": [300, 120]}
    game = Game.new(load_variant("kitzune", small).by_hand(), "West,East")
    assert "2 to go" in game.refusal(Pull(0))
    assert "stands on the heap" in game.refusal(Stand((0.5, 0.0)))
    assert "out of reach" in game.refusal(Stand((math.nan, 0.0)))
    first = game.suggestion()
    assert len(game.preview(first).cards) == 19
    assert game.play(first, record=True).text == "West stands a Karigoya on the heap."
    assert math.dist(game.state.castle.poses.position[16, :2], first.at) < 0.002
    game.save(tmp_path / "half.game")
    game = Game.load(tmp_path / "half.game")
    assert (game.player.name, game.state.to_stand) == ("East", 1)
    assert "another Karigoya" in game.refusal(first)
    game.play_bot()
    assert "has been stood" in game.refusal(first)
    under = game.state.castle.structure.supports[game.state.karigoya[1].id]
    game.play(Pull(max(under), speed=2.0))
    game.play_bot()
    assert discrepancy(game.state) is None


def test_karigoya_are_stood_on_the_heap_and_out_of_each_others_reach():
    heap = drawn((Heap(size=(0.6, 0.45)),), Stock.of()).castle()
    stands = good_stands(heap, 6, np.random.default_rng(0))
    assert not any(spot_refusal(heap, stand.at) for stand in stands)
    assert min(math.dist(one.at, other.at) for one, other in combinations(stands, 2)) > 0.13


def test_a_file_of_version_1_keeps_the_heap_that_it_extended(tmp_path):
    for version, heap_mm in (("", (400, 300)), ("version: 2", (600, 450))):
        (tmp_path / "mine.yaml").write_text(f"extends: kitzune\n{version}")
        assert load_variant(tmp_path / "mine.yaml").house_rules.heap_mm == heap_mm


def test_a_variant_may_keep_the_standing_from_its_players():
    assert (
        not load_variant("kitzune", {"house_rules.players_stand_karigoya": False})
        .by_hand()
        .house_rules.players_stand_karigoya
    )


def test_the_table_keeps_to_its_limits_however_the_hand_jerks():
    rules, rng = HouseRules(hand_shake_g=0.5), np.random.default_rng(0)
    angles = np.repeat(rng.uniform(0, math.tau, 20), 25)
    table = HandOnTable(
        [(0.15 * math.cos(angle), 0.15 * math.sin(angle)) for angle in angles], rules, Still(1.0)
    )
    table.keep_up(12.0)
    times = np.arange(0.005, 11.0, 0.01)
    assert np.linalg.norm(table.acceleration(times), axis=1).max() == pytest.approx(0.5 * G)
    assert 0.14 < np.linalg.norm(table.track(times).position, axis=1).max() < 0.155
    assert not table.is_held


def two_towers(**changes):
    castles = [{"castle": {"storeys": storeys}} for storeys in (2, 4)]
    variant = load_variant("namatsu", {"house_rules.shake_rate_g_per_s": 0.5, **changes})
    return Game.new(variant, "bot,East", castles=castles)


@pytest.fixture(scope="module")
def ready_to_shake():
    return two_towers()


def test_a_shake_by_hand_plays_again_to_the_same_falls(ready_to_shake):
    game = ready_to_shake.copy()
    assert game.player.name == "East"
    live = game.begin_shake()
    while not live.is_over:
        live.stroke((0.0, 0.05 * live.time * math.sin(math.tau * 2 * live.time)))
    assert live.time < 3 and not game.is_over
    played = game.play(live.move, record=True)
    assert live.time - STROKE_S - 1e-6 <= min(played.outcome.seconds) <= live.time
    assert played.replay.result["motion"].startswith("shaken by hand")


def test_the_machine_finishes_a_shake_that_fells_nothing():
    # Rigid cards are the same after a rest. Paper's last tremor moves the moment of its fall.
    ready_to_shake = two_towers(bending=False)
    by_machine = ready_to_shake.copy().play(Shake()).outcome
    after_a_rest = ready_to_shake.copy().play(Shake(((0.0, 0.0),) * 25)).outcome
    assert min(after_a_rest.seconds) == pytest.approx(min(by_machine.seconds) + 0.5, abs=0.05)


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        (((0.2, 0.0),), "within 150 mm"),
        (((math.nan, 0.0),), "within 150 mm"),
        (((0, 0),) * 1501, "up to 30 s"),
    ],
)
def test_a_shake_past_the_limits_is_refused(ready_to_shake, path, reason):
    with pytest.raises(IllegalMoveError, match=reason):
        ready_to_shake.copy().play(Shake(path))


def test_a_game_saved_before_wins_were_earned_keeps_its_winner(tmp_path):
    game = Game.new(load_variant("siote", {"house_rules.turn_limit": 1})).play_out()
    game.save(path := tmp_path / "old.game")
    data = json.loads(path.read_text())
    assert Game.load(path).winners == game.winners == ()
    del data["variant"]["house_rules"]["win_is_earned"]
    path.write_text(json.dumps(data))
    assert Game.load(path).winners == (0,)
