import json

import numpy as np
import pytest
from click.testing import CliRunner

import castle_sim
from castle_sim.cli import main
from castle_sim.physics.air import Air
from castle_sim.physics.solver.world import RigidWorld

TENT = {
    "bending": False,
    "hand": "perfect",
    "castle": {"parts": [{"tent": {"turn_deg": 90}}]},
    "blow": {"rate_m_s2": 1, "direction_deg": 90},
}


def felling(**changes):
    return castle_sim.blow(castle_sim.load(TENT, changes), until_verdict=True).collapse.speed_m_s


@pytest.fixture
def winds(monkeypatch):
    """The wind that the loop gives the world in each step."""
    seen, step = [], RigidWorld.step

    def noting(world, support, frames=1, wind=None):
        seen.extend([] if wind is None else wind.velocity)
        return step(world, support, frames, wind)

    monkeypatch.setattr(RigidWorld, "step", noting)
    return seen


def test_the_felling_wind_ignores_place_and_heading_and_goes_as_the_root_of_the_weight():
    speed = felling()
    moved = {"castle.parts.0.tent": {"at_mm": [300, -100], "turn_deg": 130}, "blow.direction_deg": 130}
    assert felling(**moved) == pytest.approx(speed, rel=0.03)
    heavy = {"stock.grammage_gsm": 1200, "blow.rate_m_s2": 2}
    assert felling(**heavy) == pytest.approx(2 * speed, rel=0.05)


def test_a_puff_fells_only_what_it_is_aimed_at():
    tents = [{"tent": {"at_mm": [x, 0], "turn_deg": 90}} for x in (0, 400)]
    puff = {"wind": "puff", "speed_m_s": 15, "at_mm": [400, 0, 60], "direction_deg": 90}
    result = castle_sim.blow({"castle": {"parts": tents}, "blow": puff}, record=True)
    assert [castle.verdict for castle in result.castles] == ["stands", "collapsed"]
    assert result.history()["puff_speed_m_s"].max() == pytest.approx(15) == result.collapse.speed_m_s


def test_a_carried_castle_meets_the_rooms_air_head_on_even_after_a_turn(winds):
    carry = {"style": "normal", "distance_m": 3, "turn_deg": 90}
    result = castle_sim.carry(
        {"air": True, "castle": {"parts": [{"floor": {}}]}, "carry": carry}, record=True
    )
    after_turn = round(0.68 * len(winds))
    path = result.replay.table.position[[after_turn // 10 - 50, after_turn // 10 + 50]]
    speed = np.linalg.norm(path[1] - path[0])
    assert result.air
    assert speed > 0.4
    assert path[1, 1] - path[0, 1] > 0.9 * speed
    assert np.mean(winds[after_turn - 500 : after_turn + 500], axis=0) == pytest.approx(
        [-speed, 0, 0], abs=0.05
    )
    assert np.abs(winds[-1]).max() < 0.01


@pytest.mark.parametrize(("motion", "most"), [("sine", 0.2), ("tilt", 0.0)])
def test_the_air_on_a_shaken_table_changes_no_faster_than_the_table_accelerates(winds, motion, most):
    shake = {"motion": motion, "peak_g": 0.1, "duration_s": 0.7, "direction_deg": 90}
    castle_sim.shake({"air": True, "castle": {"parts": [{"floor": {}}]}, "shake": shake})
    assert np.abs(np.diff([np.zeros(3), *winds], axis=0)).max() <= most * 9.81e-3
    assert (np.abs(winds).max() > 0.07) == (motion == "sine")


def test_a_script_blows_and_takes_it_back():
    sim = castle_sim.Simulation(TENT)
    built = sim.save()
    sim.wind(6)
    sim.step(1.0)
    assert sim.result().collapse.speed_m_s > 1
    sim.restore(built)
    sim.step(0.2)
    assert (sim.verdict, sim.result().replay.wind) == ("stands", None)
    sim.puff((0, -0.2, 0.06), (0, 0, 0.06), 15)
    sim.step(0.8)
    assert sim.verdict == "collapsed"
    with pytest.raises(castle_sim.InputError, match="no direction"):
        sim.puff((0, 0, 1), (0, 0, 1))


@pytest.mark.parametrize(
    ("file", "changes", "air"),
    [
        ({}, {}, Air()),
        ({}, {"air": False}, None),
        ({"air": True}, {"air.sheltering": False}, Air(sheltering=False)),
        ({"air": {"density_kg_m3": 1}}, {"air": True}, Air(1.0)),
        ({"air": {"density_kg_m3": 1}}, {"air": False}, None),
    ],
)
def test_the_air_key(file, changes, air):
    scenario = castle_sim.load(file, changes)
    assert scenario.to_air() == air == castle_sim.load(scenario.to_dict()).to_air()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"air": "windy"}, "air: 'windy' is not allowed"),
        ({"air": {"shelter": False}}, "Did you mean sheltering"),
        ({"blow": {"gustiness": 0.2}}, "use wind gusts"),
        ({"blow": {"rate_m_s2": 1e-6}}, "simulated seconds"),
        ({"blow": {"start_m_s": 12}}, "not below the top"),
        ({"shake": {"motion": "bump", "duration_s": 10}}, "too long for one knock"),
    ],
)
def test_bad_input_is_named(data, message):
    with pytest.raises(castle_sim.InputError, match=message):
        castle_sim.load(data)


def test_the_command_writes_its_wind_everywhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    castle_sim.save_scenario(castle_sim.load(TENT), "tent.yaml")
    line = "blow tent.yaml --wind steady --speed 8 --save a.replay --history a.csv"
    found = json.loads(CliRunner().invoke(main, f"{line} --json").stdout)
    assert 1 < found["collapse"]["speed_m_s"] <= found["peak_speed_m_s"] <= 8
    history = castle_sim.load_replay("a.replay").history()
    assert history["wind_y_m_s"].max() == pytest.approx(found["peak_speed_m_s"], rel=1e-3)
    assert f"{found['collapse']['speed_m_s']:.2f} m/s is" in CliRunner().invoke(main, line).stdout
    assert CliRunner().invoke(main, "blow tent.yaml --no-air").exit_code == 2
