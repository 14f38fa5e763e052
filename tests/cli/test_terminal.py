import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from castle_sim.cli import main
from castle_sim.simulation.loop import Run


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(line, stdout=subprocess.PIPE, **environment):
    command = [sys.executable, "-m", "castle_sim", *line.split()]
    return subprocess.run(
        command, stdout=stdout, stderr=subprocess.PIPE, text=True, env=os.environ | environment, check=False
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "line",
    ["stand antei --save run.replay", "stand antei --json --save run.replay", "check antei --plot a.png"],
)
def test_a_pipe_that_closes_early_loses_no_file(line):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as pipe:
        done = run(line, pipe)
    name = line.split()[-1]
    assert (done.returncode, done.stderr.splitlines()[1:]) == (141, [f"Wrote {name}"])
    assert Path(name).stat().st_size > 1000


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_under_stdout_gets_one_message():
    with Path("/dev/full").open("w") as full:
        done = run("init", full)
    assert (done.returncode, done.stderr) == (2, "Error: [Errno 28] No space left on device.\n")


def test_ctrl_c_is_not_mistaken_for_a_fault(monkeypatch):
    def interrupt(run):
        raise KeyboardInterrupt

    monkeypatch.setattr(Run, "advance", interrupt)
    done = CliRunner().invoke(main, ["stand", "antei", "--save", "run.replay"])
    assert (done.exit_code, list(Path().iterdir())) == (130, [])


def test_an_ascii_terminal_gets_symbols_spelt_out():
    assert (
        "towards 90 deg" in run("shake antei --duration 0.1 --direction 90", PYTHONIOENCODING="ascii").stdout
    )


@pytest.mark.parametrize("line", ["stand {} --seconds 0.1", "export {} -o castle.stl"])
def test_a_scenario_can_come_down_a_pipe(line):
    reader, writer = os.pipe()
    with os.fdopen(writer, "w") as pipe:
        pipe.write("castle: {storeys: 0}")
    with os.fdopen(reader):
        done = CliRunner().invoke(main, line.format(f"/dev/fd/{reader}").split())
    assert "3 cards" in done.output
