"""Folders that earlier versions wrote. The samples are never altered."""

import csv
import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from castle_sim import __version__
from castle_sim.batch import read_batch, run_batch
from castle_sim.batch.storage import batch_folder
from castle_sim.cli import main
from castle_sim.errors import InputError
from castle_sim.physics.revision import PHYSICS_REVISION
from tests.batch.helpers import QUICK

SAMPLES = Path(__file__).parent / "samples"
FRICTIONS = {"vary": {"stock.friction": [0.5, 0.7]}}
TILTS = {"overrides": {"shake.motion": "tilt"}, "vary": {"stock.table_friction": [0.2, 0.9]}}


def copied(name, tmp_path):
    return shutil.copytree(SAMPLES / name, tmp_path / name)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.rglob("*.*") if path.name != batch_folder.LOCK}


@pytest.mark.parametrize(("name", "revision"), [("format-1", 1), ("format-2", 2)])
def test_a_finished_batch_always_opens_and_keeps_its_physics(tmp_path, in_process, name, revision):
    summary = read_batch(SAMPLES / name)
    assert [design.trials for design in summary.designs] == [3, 3]
    assert (summary.comparisons[0].pairs, summary.physics_revision) == (3, revision)
    folder = copied(name, tmp_path)
    again = run_batch(QUICK, folder, trials=3, **FRICTIONS)
    assert (again.curves, again.physics_revision, in_process) == (summary.curves, revision, [])
    assert read_batch(folder).physics_revision == revision


@pytest.mark.parametrize(
    ("name", "scenario", "asked"),
    [
        ("format-1", QUICK, FRICTIONS | {"trials": 4}),
        ("format-1-unfinished", "karigoya", TILTS | {"trials": 6}),
    ],
)
def test_trials_of_another_physics_are_never_added(tmp_path, in_process, name, scenario, asked):
    folder = copied(name, tmp_path)
    with pytest.raises(
        InputError, match=r"physics revision 1, and must not be mixed.*another folder.*--report"
    ):
        run_batch(scenario, folder, **asked)
    assert (contents(folder), in_process) == (contents(SAMPLES / name), [])


def test_an_unfinished_batch_of_format_1_reports_whole(tmp_path):
    folder = copied("format-1-unfinished", tmp_path)
    done = CliRunner().invoke(main, ["batch", "--report", "--out", str(folder), "--json"])
    summary = json.loads(done.stdout)
    slippery, felt = summary["designs"]
    assert (summary["rows"], summary["missing"], summary["physics_revision"]) == (7, 5, 1)
    assert (slippery["slid"]["count"], slippery["slid_at_g"], felt["collapse_causes"]) == (
        4,
        0.21,
        {"fell": 3},
    )
    assert "These trials are from physics revision 1" in (folder / batch_folder.REPORT).read_text("utf-8")
    with (folder / batch_folder.CSV).open(newline="") as stream:
        assert [line["slid_at_g"] for line in csv.DictReader(stream)] == ["0.21"] * 4 + [""] * 3
    assert contents(SAMPLES / "format-1-unfinished").items() <= contents(folder).items()


@pytest.mark.parametrize("extra", [["siote"], ["--trials", "5"]])
def test_a_report_refuses_what_it_would_ignore(tmp_path, extra):
    done = CliRunner().invoke(main, ["batch", "--report", "--out", str(tmp_path), *extra])
    assert (done.exit_code, "--report runs nothing" in done.stderr) == (2, True)


def test_a_batch_from_before_a_key_existed_goes_on(tmp_path, in_process):
    folder = copied("format-2", tmp_path)
    manifest = json.loads((folder / batch_folder.MANIFEST).read_text("utf-8"))
    manifest["physics_revision"] = PHYSICS_REVISION
    manifest["versions"]["castle-sim"] = __version__
    for design in manifest["designs"]:
        del design["scenario"]["slide_limit_mm"]
    (folder / batch_folder.MANIFEST).write_text(json.dumps(manifest), "utf-8")
    with pytest.raises(InputError, match=r"had castle\.storeys 1, not 2"):
        run_batch(QUICK, folder, overrides={"castle.storeys": 2}, **FRICTIONS)
    assert run_batch(QUICK, folder, trials=4, **FRICTIONS).rows == 8
    assert in_process == [(0, 3), (1, 3)]
