import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import castle_sim
from castle_sim.cli import COMMANDS, main
from castle_sim.physics.solver.world import RigidWorld
from castle_sim.physics.world import DivergedError
from castle_sim.validation import single_bodies

RESULT_KEYS = {
    *("format", "event", "engine", "seed", "verdict", "cards", "levels", "levels_standing", "first_fall"),
    *("collapse", "castles", "peak_g", "max_drift_mm", "simulated_s", "wall_s"),
}


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(line, *more):
    return CliRunner().invoke(main, [*line.split(), *map(str, more)], catch_exceptions=False)


@pytest.mark.slow
def test_the_main_job_works_in_any_folder():
    done = run("shake tower.yaml")
    assert done.exit_code == 0
    assert f"It took {castle_sim.shake('tower.yaml').collapse.peak_g:.2f} g" in done.stdout
    assert "bundled" in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("event", "added"),
    [("stand", ()), ("shake", ()), ("carry", ("phase",)), ("pull", ("freed", "peak_force_n", "toppled"))],
)
def test_every_event_gives_json_a_replay_and_a_plot(event, added):
    done = run(f"{event} antei --json --seed 2 --save run.replay --plot run.png")
    result = json.loads(done.stdout)
    assert result.keys() >= {*RESULT_KEYS, *added}
    assert (result["event"], result["seed"], result["cards"]) == (event, 2, 6)
    assert castle_sim.load_replay("run.replay").result == result
    assert Image.open("run.png").width > 500


@pytest.mark.slow
def test_a_real_earthquake_runs_with_nothing_but_json_on_stdout(engine, records):
    flags = ["--record", records / "elcentro-180.AT2", "--peak", "0.4", "--engine", engine, "--json"]
    done = subprocess.run(
        [sys.executable, "-m", "castle_sim", "shake", "tower.yaml", *flags], capture_output=True, check=True
    )
    result = json.loads(done.stdout)
    assert (result["engine"], result["verdict"]) == (engine, "collapsed")
    assert result["collapse"]["peak_g"] == pytest.approx(0.4, abs=0.001)
    assert b"pybullet" not in done.stderr


def test_the_history_of_an_event_is_that_of_its_replay():
    assert run("shake karigoya --duration 0.2 --history run.csv --save run.replay").exit_code == 0
    assert run("export run.replay -o again.csv").exit_code == 0
    first, again = (np.genfromtxt(name, delimiter=",", names=True) for name in ("run.csv", "again.csv"))
    assert first["table_acceleration_x_g"].max() > 0.01
    np.testing.assert_allclose(first.tolist(), again.tolist(), atol=1e-3)
    assert "must end in .csv" in run("stand karigoya --history run.txt").stderr


@pytest.mark.slow
def test_a_carry_runs_on_either_engine(engine):
    result = json.loads(run(f"carry antei --distance 0.2 --json --engine {engine}").stdout)
    assert (result["verdict"], result["phase"]) == ("stands", None)
    assert result["peak_g"] > 0.03


def test_flags_apply_after_set_and_set_after_the_file():
    Path("own.yaml").write_text(
        "castle: {storeys: 1}\nshake: {motion: sine, peak_g: 0.01, duration_s: 0.5}\n"
    )
    result = json.loads(
        run("shake own.yaml --set castle.storeys=2 --set shake.peak_g=0.02 --peak 0.03 --json").stdout
    )
    assert (result["cards"], round(result["peak_g"], 3)) == (13, 0.03)


def test_several_pulls_are_all_reported():
    result = json.loads(run("pull antei --card 5 --card 1 --speed 500 --json").stdout)
    assert [pull["card"] for pull in result["pulls"]] == [5, 1]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("shake nowhere.yaml", "nowhere.yaml"),
        ("shake tower --set castle.storys=3", "storeys"),
        ("shake tower --engine bulet", "bullet"),
        ("shake tower --peak nan", "peak_g"),
        ("shake tower --record absent.AT2", "absent.AT2"),
        ("shake tower --save no/folder.replay", "does not exist"),
        ("shake tower --save same.csv --history same.csv", "another name"),
        ("shake tower --save fall.gif", "End it in .replay"),
        ("shake tower --plot run.doc", "run.doc"),
        ("stand tower --seconds 4000", "3,600"),
        ("pull tower --card 23", "0 to 22"),
        ("shak tower", "Did you mean shake"),
        ("init towr", "Did you mean tower"),
        ("validate --only nothing", "No case"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_nothing(line, message):
    done = run(line)
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr
    assert list(Path().iterdir()) == []


def test_a_failed_solver_exits_with_3(monkeypatch):
    step = RigidWorld.step

    def fail_once_shaken(world, support, *more):
        if support.gravity[:, :2].any():
            raise DivergedError("on purpose")
        return step(world, support, *more)

    monkeypatch.setattr(RigidWorld, "step", fail_once_shaken)
    done = run("shake tower --json")
    assert (done.exit_code, json.loads(done.stdout)["verdict"]) == (3, "diverged")


def test_a_file_name_cannot_steer_the_terminal():
    name = "[red]\x1b[2J.yaml"
    Path(name).write_text("castle: {storeys: 0}")
    assert "[red]?[2J.yaml" in run("stand", name).stdout


def test_init_lists_writes_and_never_overwrites():
    assert "kentikussi" in run("init").stdout
    assert run("init Tower").exit_code == 0
    assert castle_sim.load("tower.yaml").castle.storeys == 4
    Path("tower.yaml").write_text("mine")
    assert run("init tower").exit_code == 2
    assert Path("tower.yaml").read_text() == "mine"


def test_validate_reports_cases_and_exits_with_1_on_a_fault(monkeypatch):
    done = run("validate --engine native --only 0.4 --json")
    (case,) = json.loads(done.stdout)["cases"]
    assert case.keys() >= {"name", "engine", "expected", "measured", "tolerance", "ok", "limitation"}
    assert (done.exit_code, case["ok"]) == (0, True)
    monkeypatch.setattr(single_bodies, "_free_fall", lambda engine: 0.0)
    done = run("validate --engine native --only 0.4")
    assert done.exit_code == 1
    assert "FAULT" in done.stdout


def test_help_lists_every_command_without_loading_heavy_libraries():
    program = """
import sys
from castle_sim.cli import main
main(["--help"], standalone_mode=False)
sys.exit(", ".join({"numpy", "numba", "pydantic", "pyglet", "rich"} & set(sys.modules)) or None)
"""
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert all(f"  {command} " in printed for command in COMMANDS)


def test_a_records_name_keeps_its_letter_case():
    Path("up.csv").write_text("time,vertical (g)\n0,0\n0.1,0.2\n0.2,0\n")
    assert "0.2 s of up.csv, peaking at 0.2 g" in run("shake antei --record up.csv").stdout


@pytest.mark.parametrize(
    ("line", "said", "unsaid"),
    [
        ("stand antei --seconds 1", "Left alone for 1 s", "Notes"),
        ("pull antei --card 1 --speed 500", "and the castle fell.", "1 of 1 castle"),
        ("shake antei --motion sine --peak 0.05 --duration 1", "It took 0.05 g sideways", "sliding"),
        ("stand tower --set stock.friction=0", "fell before the event began", "First fall"),
    ],
)
def test_a_summary_says_only_what_is_known(line, said, unsaid):
    printed = run(line).stdout
    assert said in printed
    assert unsaid not in printed


def test_a_pull_that_fells_the_next_card_is_still_reported():
    done = run("pull antei --card 1 --card 2 --speed 500 --json")
    assert (done.exit_code, json.loads(done.stdout)["toppled"]) == (0, [0])
    assert "stopped before card 2" in done.stderr


def test_a_replay_given_as_a_scenario_is_the_one_that_it_ran():
    run("stand antei --seconds 0.1 --seed 5 --save run.replay")
    again = json.loads(run("shake run.replay --duration 0.1 --json").stdout)
    assert (again["seed"], again["cards"]) == (5, 6)
    for old in (Path(__file__).parents[1] / "simulation" / "samples").glob("*[12].replay"):
        assert "this replay holds no scenario" in run(f"shake {old}").stderr
    Path("cut.replay").write_bytes(Path("run.replay").read_bytes()[:200])
    assert "is damaged" in run("shake cut.replay").stderr
