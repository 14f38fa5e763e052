import json
import os
import shlex
import signal
import subprocess
import sys
import time

import pytest
from click.testing import CliRunner

from castle_sim.cli import main
from tests.batch.helpers import QUICK, read_rows, timeless, write_record

COMMAND = [sys.executable, "-c", "from castle_sim.cli import main; main()"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "quick.yaml").write_text(json.dumps(QUICK))
    return tmp_path


def run(line, status=0):
    result = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def test_the_motion_is_a_flag_as_in_shake():
    shown = run("batch karigoya --out sine --trials 1 -j 1 --motion sine --amplitude 90 --direction 0").stdout
    assert "(90 mm each way)" in shown
    assert "--motion has no effect" in run("batch karigoya --out b --event load --motion sine", 2).stderr


def test_the_table_and_the_commands_that_it_offers(folder):
    (folder / "[red] b.yaml").write_text(json.dumps(QUICK | {"castle": {"storeys": 2}}))
    line = "batch quick.yaml '[red] b.yaml' --out 'my study' --trials 3 --seed 2 --direction 45"
    shown = run(line).stdout
    for text in ("6 shake trials of 2 designs", "towards 45°", "[red] b.yaml", "too few trials"):
        assert text in shown

    summary = json.loads((folder / "my study" / "summary.json").read_text())
    again = run(summary["command"].removeprefix("castle-sim") + " --json")
    assert json.loads(again.stdout) == summary
    assert "already has 6 of the 6" in again.stderr

    example = summary["designs"][0]["examples"][0]
    assert example["command"] in shown
    alone = json.loads(run(example["command"].removeprefix("castle-sim") + " --json --save one.npz").stdout)
    rows = {(row["design"], row["trial"]): row for row in read_rows(folder / "my study")}
    assert alone["collapse"] == rows["quick.yaml", example["trial"]]["collapse"] is not None


def test_records_at_several_peaks(folder):
    write_record(folder / "a.csv")
    result = run("batch quick.yaml --out out --trials 2 -j 1 --record a.csv --vary shake.peak_g=0.01,0.02")
    assert "No trial collapsed, up to 0.02 g." in result.stdout
    command = json.loads((folder / "out" / "summary.json").read_text())["command"]
    assert "already has 4" in run(command.removeprefix("castle-sim")).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--out quick.yaml", "this is a file"),
        ("--out ''", "--out is empty"),
        ("quick.yaml --out out", "given twice"),
        ("--out out --jobs 0", "jobs: 0 is not allowed"),
        ("--out out --vary stock.friction", "write KEY=A,B,C"),
        ("--out out --event stand --peak 1", "--peak has no effect on the event stand"),
        ("--out out --event pull --record a.csv", "--record has no effect on the event pull"),
    ],
)
def test_bad_input(folder, arguments, message):
    assert message in run(f"batch quick.yaml {arguments}", status=2).stderr
    assert not (folder / "out").exists()


@pytest.mark.slow
@posix_only
def test_a_full_disk_kill_9_and_ctrl_c_lose_and_double_nothing(folder, monkeypatch):
    line, rows = "batch quick.yaml --jobs 1 --out out --trials", folder / "out" / "trials.jsonl"

    def stopped_by(number):
        size = rows.stat().st_size
        with subprocess.Popen(
            [*COMMAND, *line.split(), "9999"], stderr=subprocess.PIPE, text=True
        ) as process:
            while rows.stat().st_size <= size and process.poll() is None:
                time.sleep(0.01)
            process.send_signal(number)
            # Workers share the pipe, so this returns only if they have ended too.
            return process.communicate(timeout=60)[1], process.returncode

    # A limit on the size of files makes a write stop part-way, as a full disk does.
    limited = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000)); " + COMMAND[2]
    run("stand quick.yaml --seconds 0.1")  # Caches the solver, which the limit would prevent.
    with monkeypatch.context() as patch:
        patch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # Python would keep a file of it that was cut short.
        full = subprocess.run([*COMMAND[:2], limited, *line.split(), "99"], capture_output=True, text=True)
    assert (full.returncode, "Traceback" in full.stderr) == (2, False)
    assert "the same command goes on" in full.stderr
    assert len(read_rows(folder / "out")) > 1

    assert stopped_by(signal.SIGKILL)[1] == -signal.SIGKILL
    said, status = stopped_by(signal.SIGINT)
    assert (status, "Traceback" in said) == (130, False)

    trials = len(read_rows(folder / "out")) + 2
    run(f"{line} {trials}")
    run(f"batch quick.yaml --jobs 1 --out undisturbed --trials {trials}")
    assert timeless(folder / "out") == timeless(folder / "undisturbed")
