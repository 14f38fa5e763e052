import json

import pytest
import trimesh
from click.testing import CliRunner

import castle_sim
from castle_sim.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    castle_sim.save_replay(castle_sim.stand("karigoya", 0.2, record=True).replay, "run.replay")
    return lambda line: CliRunner().invoke(main, ["export", *line.split()])


def test_a_scenario_is_exported_with_its_settings(run):
    result = run("tower.yaml --set castle.storeys=1 -o tower.glb")
    assert (result.exit_code, result.stdout) == (0, "")
    assert "8 cards in metres, y up." in result.stderr
    assert len(trimesh.load("tower.glb").graph.nodes_geometry) == 8


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("-o out.glb", "animated over"),
        ("-o out.obj --time 0.1 --unit cm", "3 cards in cm, z up"),
        ("-o out.pdf --paper letter --backs", "3 cards on 2 Letter pages"),
    ],
)
def test_a_replay_is_exported(run, tmp_path, options, said):
    assert said in run(f"run.replay {options}").stderr
    assert (tmp_path / options.split()[1]).stat().st_size > 1000


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("run.replay -o out.glb --seed 0", "this is a replay"),
        ("run.replay -o run.replay", "another name"),
        ("run.replay -o out.html --motion tilt", "--motion goes with a scenario"),
        ("tower.yaml -o out.html --event load --direction 0", "Allowed: shake, blow, pull"),
        ("tower.yaml -o out.txt", "must end in"),
        ("absent.replay -o out.glb", "no such file"),
    ],
)
def test_bad_input_exits_with_2_and_writes_nothing(run, tmp_path, line, said):
    result = run(line)
    assert result.exit_code == 2
    assert said in result.stderr
    assert [file.name for file in tmp_path.iterdir()] == ["run.replay"]


def test_the_options_of_a_shake_run_one_and_its_page_opens_again(run):
    result = run("karigoya -o out.html --motion bump --peak 0.1 --direction 30 --json")
    assert "Shake: stands" in result.stderr and json.loads(result.stdout)["cards"] == 3
    shake = castle_sim.load("out.html").shake
    assert (shake.motion, shake.peak_g, shake.direction_deg) == ("bump", 0.1, 30)
