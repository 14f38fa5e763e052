"""Time histories, against closed forms, and from files."""

import csv
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import castle_sim
from castle_sim.cards.poses import Poses, turned
from castle_sim.cards.shapes import card_shape
from castle_sim.units import DEG, G

SAMPLE = Path(__file__).parent / "samples" / "version-1.replay"
ANTEI = {"storeys": 1, "cap": "roof"}
SINE = {"motion": "sine", "peak_g": 0.1, "duration_s": 0.5, "direction_deg": 90}


def weight(result):
    return G * sum(card_shape(card.kind, result.replay.stock).mass for card in result.replay.cards)


def test_a_castle_that_rides_the_table_has_a_base_shear_of_mass_times_acceleration(engine):
    result = castle_sim.shake({"engine": engine, "castle": ANTEI, "shake": SINE}, record=True)
    history = result.history()
    sine = 0.1 * np.sin(4 * np.pi * history["time_s"][:50])
    for values in (history["base_shear_y_n"] / weight(result), history["level_1_acceleration_y_g"]):
        assert values[:50] == pytest.approx(sine, abs=0.005)


def test_a_sliding_castle_has_a_base_shear_of_its_friction_and_lags_behind():
    shake = {"motion": "tilt", "rate_g_per_s": 0.2, "peak_g": 0.25, "direction_deg": 180}
    result = castle_sim.shake(
        {"castle": ANTEI, "stock": {"table_friction": 0.1}, "shake": shake}, record=True
    )
    history = result.history()
    assert history["base_shear_x_n"][60:120] == pytest.approx(-0.1 * weight(result), rel=0.02)
    for name in ("level_1_displacement_x_mm", "top_displacement_x_mm"):
        assert history[name][100] == pytest.approx(1000 * 0.2 * G * 0.5**3 / 6, rel=0.1)  # Less some drag.


def test_the_base_shear_in_a_wind_is_the_tables_friction(engine):
    sim = castle_sim.Simulation({"engine": engine, "castle": ANTEI})
    sim.wind(0.6, direction_deg=90)
    sim.step(2.0)
    contacts = sim.contacts()
    friction = contacts.where(contacts.second == -1).force[:, 1].sum()
    assert friction < -0.0005
    assert sim.result().history()["base_shear_y_n"][-20:].mean() == pytest.approx(friction, rel=0.1)


def test_lean_is_signed_and_a_turning_hand_flings_the_castle_outward():
    replay = castle_sim.stand({"castle": ANTEI}, 0.1, record=True).replay
    frames = len(replay.times)
    tipped = Poses.at((0, 0, 0), turned(3 * DEG, axis=0)) @ replay.poses[0]
    leaning = replace(replay, poses=Poses.stack([replay.poses[0]] + [tipped] * (frames - 1))).history()
    assert (leaning["level_1_lean_x_deg"][-1], leaning["level_1_lean_y_deg"][-1]) == pytest.approx((0, -3))
    spinning = Poses.stack([Poses.at((0, 0, 0), turned(2 * time)) for time in replay.times])
    carried = replace(
        replay,
        table=spinning,
        poses=replay.poses.shifted((0.5, 0, 0)),
        result=replay.result | {"event": "carry"},
    )
    assert carried.history()["level_1_acceleration_x_g"][5] == pytest.approx(-(2**2) * 0.5 / G, rel=0.01)


def test_each_castle_has_its_own_columns_even_if_the_replay_does_not_say_whose_cards_are_whose():
    parts = [{"tower": ANTEI}, {"tower": {"storeys": 2, "cap": "roof", "at_mm": [300, 0]}}]
    replay = castle_sim.shake({"castle": {"parts": parts}, "shake": SINE}, record=True).replay
    history, worked_out = replay.history(), replace(replay, castle_of=None).history()
    assert "castle_1_level_2_lean_y_deg" in history and "castle_0_level_2_lean_y_deg" not in history
    assert history["castle_1_base_shear_y_n"].max() > 1.5 * history["castle_0_base_shear_y_n"].max()
    np.testing.assert_equal(worked_out, history)


def test_a_saved_replay_has_the_same_history_with_its_pushes(tmp_path):
    sim = castle_sim.Simulation({"castle": ANTEI})
    sim.push(5, (0.002, 0, 0))
    sim.step(0.1)
    sim.hold(5)
    sim.step(0.1)
    castle_sim.save_replay(sim.result().replay, tmp_path / "run.replay")
    loaded = castle_sim.load_replay(tmp_path / "run.replay").history()
    for name, values in sim.result().history().items():
        np.testing.assert_allclose(loaded[name], values, atol=1e-4, err_msg=name)


def test_a_version_1_replay_gives_a_history_and_a_plot(tmp_path):
    castle_sim.export(SAMPLE, tmp_path / "old.png")
    castle_sim.export(SAMPLE, tmp_path / "old.csv")
    assert (tmp_path / "old.png").read_bytes().startswith(b"\x89PNG")
    with (tmp_path / "old.csv").open() as stream:
        rows = list(csv.DictReader(stream))
    replay = castle_sim.load_replay(SAMPLE)
    assert [float(row["time_s"]) for row in rows] == pytest.approx(replay.times)
    assert [float(row["table_acceleration_y_g"]) for row in rows] == pytest.approx(
        replay.acceleration[:, 1] / G, abs=1e-6
    )
    assert "base_shear_y_n" in rows[0]


def test_a_history_needs_a_recorded_run(tmp_path):
    with pytest.raises(castle_sim.InputError, match="record=True"):
        castle_sim.stand("karigoya", 0.1).history()
    with pytest.raises(castle_sim.InputError, match="only a replay has a history"):
        castle_sim.export("karigoya", tmp_path / "run.csv")
