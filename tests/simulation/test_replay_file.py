import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import castle_sim
from castle_sim.errors import InputError
from castle_sim.simulation import replay as replay_module
from castle_sim.simulation.replay_file import is_replay, load_replay, save_replay

SAMPLE = Path(__file__).parent / "samples" / "version-1.replay"
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=5,
)


def rewritten(path, change_header=lambda header: None, **entries):
    with zipfile.ZipFile(SAMPLE) as old, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        header = json.loads(old.read("replay.json"))
        change_header(header)
        for name in old.namelist():
            kept = json.dumps(header) if name == "replay.json" else old.read(name)
            new.writestr(name, entries.get(name.partition(".")[0], kept))
    return path


def opens_or_is_refused(path):
    try:
        replay = load_replay(path)
    except InputError as error:
        return str(error).startswith(str(path))
    return replay.poses.position.shape == (len(replay.times), len(replay.cards), 3)


def test_a_replay_comes_back_as_it_was(tmp_path):
    replay = castle_sim.carry({"castle": {"storeys": 3}, "carry": {"style": "hurried"}}, record=True).replay
    save_replay(replay, tmp_path / "run.replay")
    again = load_replay(tmp_path / "run.replay")
    assert (again.cards, again.stock, again.result) == (replay.cards, replay.stock, replay.result)
    assert np.array_equal(again.fall_times, replay.fall_times)
    assert np.array_equal(again.times, replay.times)
    for name in ("poses", "table"):
        assert np.allclose(getattr(again, name).position, getattr(replay, name).position, atol=1e-6)
        assert np.allclose(getattr(again, name).rotation, getattr(replay, name).rotation, atol=1e-6)
    assert [path.name for path in tmp_path.iterdir()] == ["run.replay"]


def test_version_1_always_opens():
    replay = load_replay(SAMPLE)
    assert is_replay(SAMPLE)
    assert [card.kind for card in replay.cards] == ["small_yanegae", "heki", "heki"]
    assert replay.result["verdict"] == "collapsed"
    assert replay.poses.position[0, 1, 2] == pytest.approx(0.039, abs=0.001)
    assert replay.poses.position[-1, 1, 2] < 0.01


def test_version_3_always_opens():
    replay = load_replay(SAMPLE.with_name("version-3.replay"))
    fall = replay.result["collapse"]
    assert (fall["mechanism"], fall["origin_level"], replay.names) == ("slipped", 1, {0: "姫路城"})
    assert replay.scenario.stock.table_friction == 0.2
    assert np.abs(replay.air_force).max() > 0 and np.abs(replay.poses.bend).max() > 0
    assert replay.poses.position[0, 0, 2] > 0.04 > replay.poses.position[-1, 0, 2]


def test_a_result_is_saved_as_its_replay_is(tmp_path):
    save_replay(castle_sim.stand("karigoya", 0.05, record=True), tmp_path / "run.replay")
    assert load_replay(tmp_path / "run.replay").scenario == castle_sim.load("karigoya")
    with pytest.raises(InputError, match="record=True"):
        save_replay(castle_sim.stand("karigoya", 0.05), tmp_path / "none.replay")


def test_a_newer_version_is_refused_by_name(tmp_path):
    with pytest.raises(InputError, match="version 4, and this castle-sim reads up to version 3"):
        load_replay(rewritten(tmp_path / "new", lambda header: header.update(version=4)))


def test_a_zip_bomb_is_not_unpacked(tmp_path):
    with pytest.raises(InputError, match="damaged"):
        load_replay(rewritten(tmp_path / "bomb", cards=bytes(50_000_000)))
    with pytest.raises(InputError, match="damaged"):
        load_replay(rewritten(tmp_path / "deep", replay="[" * 100_000))


def test_a_long_run_is_thinned_evenly_and_keeps_its_end(monkeypatch):
    monkeypatch.setattr(replay_module, "MOST_POSES", 2000)
    result = castle_sim.stand(castle_sim.load("tower.yaml", {"bending": False}), 5.03, record=True)
    assert len(result.replay.times) * 23 < 2100
    assert np.diff(result.replay.times)[:-1] == pytest.approx(0.08)
    assert result.replay.times[-1] == pytest.approx(result.simulated_s)


@settings(max_examples=300)
@given(st.data())
def test_any_damage_gives_a_replay_or_a_clear_error(tmp_path, data):
    content = bytearray(SAMPLE.read_bytes())
    near_either_end = st.integers(-400, 900)
    for place, byte in data.draw(st.lists(st.tuples(near_either_end, st.integers(0, 255)), max_size=4)):
        content[place] = byte
    (tmp_path / "damaged").write_bytes(content[: data.draw(st.none() | st.integers(0, len(content)))])
    assert opens_or_is_refused(tmp_path / "damaged")


@settings(max_examples=300)
@given(st.data())
def test_any_header_gives_a_replay_or_a_clear_error(tmp_path, data):
    def change(header):
        section = data.draw(st.sampled_from([header, header["stock"], header["cards"][0], header["result"]]))
        section[data.draw(st.sampled_from(sorted(section)))] = data.draw(JSON_VALUES)

    assert opens_or_is_refused(rewritten(tmp_path / "odd", change))
