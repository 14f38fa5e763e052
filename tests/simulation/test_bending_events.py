"""Bending through the events, scripts, replays, batches and games."""

import json
from pathlib import Path

import numpy as np
import pytest

import castle_sim
from castle_sim.castle.plan import Floor, Tent
from castle_sim.errors import InputError
from castle_sim.games.moves import Place, TakeBack
from castle_sim.simulation import replay as replay_module
from castle_sim.units import MM

TESTS = Path(__file__).parents[1]
KARIGOYA = {"castle": {"storeys": 0}}


def test_a_result_says_whether_cards_bent():
    bent, rigid = (castle_sim.stand(KARIGOYA | {"bending": flag}, 0.1, record=True) for flag in (True, False))
    assert (bent.to_dict()["bending"], bent.verdict, bent.notes) == (True, "stands", ())
    assert (rigid.to_dict()["bending"], rigid.replay.poses.bend) == (False, None)
    assert np.abs(bent.replay.poses.bend).max() > 0.001 * MM


def test_a_scaled_stiffness_is_named_only_where_it_matters():
    light = KARIGOYA | {"stock": {"grammage_gsm": 240}}
    assert "[6.66, 3.07] mN·m is an estimate" in castle_sim.stand(light, 0.1).notes[0]
    assert "estimate, scaled" not in " ".join(castle_sim.stand(light | {"bending": False}, 0.1).notes)


def test_a_replay_keeps_the_bends(tmp_path):
    replay = castle_sim.stand(KARIGOYA | {"stock": {"stiffness_mnm": 5}}, 0.1, record=True).replay
    castle_sim.save_replay(replay, tmp_path / "bent.replay")
    again = castle_sim.load_replay(tmp_path / "bent.replay")
    assert np.array_equal(again.poses.bend, replay.poses.bend) and again.stock.stiffness == (5e-3, 5e-3)


def test_bends_count_against_a_recordings_size(monkeypatch):
    monkeypatch.setattr(replay_module, "MOST_POSES", 2000)
    poses = castle_sim.stand(KARIGOYA, 0.5, record=True).replay.poses
    assert 8 <= len(poses) <= 2000 / replay_module.pose_count(1, 10, poses.bend.shape[-1]) + 2


def test_the_kept_replay_of_version_2_opens_whole():
    replay = castle_sim.load_replay(TESTS / "simulation/samples/version-2.replay")
    assert [card.kind for card in replay.cards] == ["small_yanegae", "poker", "poker"]
    assert replay.stock.spec(replay.cards[1].kind).material.friction == 0.4
    assert replay.result["bending"] and np.abs(replay.poses.bend).max() > 0.001 * MM


def test_a_carry_and_one_pull_after_another():
    assert castle_sim.carry(KARIGOYA | {"carry": {"distance_m": 0, "turn_deg": 0}}).verdict == "stands"
    heap = {"castle": {"parts": [{"heap": {"count": 3, "size_mm": [100, 100]}}]}}
    assert [(pull.freed, pull.bending) for pull in castle_sim.pulls(heap, [2, 1])] == [(True, True)] * 2


def test_a_simulation_restores_its_bends_bit_for_bit():
    sim = castle_sim.Simulation(KARIGOYA)
    sim.push(1, (0.005, 0, 0), point_m=(0, 0, 0))
    saved, before = sim.save(), sim.poses.bend
    sim.step(0.05)
    after = sim.poses.bend
    sim.restore(saved)
    assert np.array_equal(sim.poses.bend, before) and not np.allclose(before, after, atol=1e-7)
    sim.step(0.05)
    assert np.array_equal(sim.poses.bend, after)


def test_a_grip_on_a_bent_card_starts_slack():
    sim = castle_sim.Simulation(KARIGOYA | {"stock": {"stiffness_mnm": 3}})
    sim.hold(1)
    sim.step(0.1)
    assert sim._run.peak_grip_force < 0.005  # Aimed at the card's mean plane, it jerks with 0.014 N.


def test_a_batch_sets_rigid_beside_bending(tmp_path):
    summary = castle_sim.run_batch(
        {"castle": {"storeys": 0}, "stock": {"grammage_gsm": 240}},
        tmp_path,
        event="stand",
        seconds=0.1,
        trials=2,
        vary={"bending": "false,true"},
        jobs=1,
    )
    rows = [json.loads(line) for line in (tmp_path / "trials.jsonl").read_text().splitlines()]
    assert {(row["design"], row["bending"]) for row in rows} == {
        ("bending=false", False),
        ("bending=true", True),
    }
    assert sum("bending=true: The stiffness of [6.66, 3.07]" in note for note in summary.notes) == 1


def test_a_saved_game_keeps_its_bends(tmp_path):
    game = castle_sim.Game.new("siote", "A,B", seed=1)
    for move in (Place(Floor()), Place(Tent(at=(0.0325, 0))), Place(Tent(at=(-0.0325, 0))), TakeBack()):
        for _ in game.state.players:
            game.play(move)
    game.save(tmp_path / "bent.game")
    kept, resumed = game.castles[0].poses.bend, castle_sim.Game.load(tmp_path / "bent.game")
    assert kept.shape[0] == 3 and np.abs(kept).max() > 0.001 * MM
    assert np.allclose(resumed.castles[0].poses.bend, kept, atol=1e-10)


def test_the_kept_game_of_version_2_opens_and_plays_on():
    game = castle_sim.Game.load(TESTS / "games/samples/siote-version-2.json")
    assert game.variant.bending and np.abs(game.castles[0].poses.bend).max() > 0.001 * MM
    assert not game.play_bot().outcome.collapsed


def test_a_game_that_asks_for_bending_refuses_pybullet():
    with pytest.raises(InputError, match="Siote: bending: PyBullet's cards are rigid"):
        castle_sim.Game.new(castle_sim.load_variant("siote", {"bending": True}), engine="bullet")
