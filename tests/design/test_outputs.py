"""A search replaces nothing but what it wrote itself."""

import html
import json
import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from castle_sim.cli import main
from castle_sim.design import report, wording
from castle_sim.design.tasks import TaskResult, TaskRunner
from castle_sim.errors import InputError
from castle_sim.games.designing import design_castle

MINE = {"design.yaml": "castle: {storeys: 2}\n", "design.html": "<!DOCTYPE html>\n<p>My notes</p>\n"}
SEARCH = {"kit": "small_yanegae=1,heki=2", "levels": 1, "evaluations": 1, "trials": 0, "jobs": 1}


@pytest.fixture(autouse=True)
def unsimulated(monkeypatch, tmp_path):
    """Only the plain tower is found, and nothing is simulated or drawn."""

    def work(self, task):
        return TaskResult(task.design, 0.08, {0.0: 0.2}) if hasattr(task, "design") else TaskResult()

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(TaskRunner, "__call__", work)
    monkeypatch.setattr(report, "_portrait", lambda *_: report.Graphic(b"", ""))
    monkeypatch.setattr(report, "player", lambda *_, **__: report.Graphic(b"", ""))
    monkeypatch.setattr(report, "_trade_chart", lambda _: b"")


def search(**changes):
    return design_castle(**SEARCH | changes, out="design.yaml")


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize(
    "other",
    [
        {"kit": "heki=4"},
        {"goal": "load"},
        {"goal": "tallest", "levels": None, "bear_g": 0.34},  # It would find nothing.
        {"overrides": {"seed": 1}},
        {"overrides": {"bending": False}},
    ],
)
def test_another_search_is_refused_and_the_first_goes_on(other):
    search()
    before = files()
    with pytest.raises(InputError, match=r"design\.search\.json: .*another kit.*another name"):
        search(**other)
    assert files() == before and search(evaluations=2).evaluated == 2


@pytest.mark.parametrize("name", MINE)
@pytest.mark.parametrize("named", [[], ["-o", "design.yaml"]])
def test_the_command_keeps_a_file_that_it_did_not_write(name, named):
    Path(name).write_text(MINE[name])
    before = files()
    done = CliRunner().invoke(main, ["design", "--kit", "namatsu", "--evaluations", "1", "-j", "1", *named])
    assert done.exit_code == 2 and name in done.stderr and files() == before


@pytest.mark.parametrize("name", MINE)
def test_a_result_that_was_edited_is_kept(name):
    search()
    Path(name).write_bytes(Path(name).read_bytes() + b"# Mine.\n")
    before = files()
    with pytest.raises(InputError, match=f"{name}: .*changed since"):
        search(evaluations=2)
    assert files() == before


@pytest.mark.parametrize("name", MINE)
def test_a_file_that_is_made_during_the_search_is_kept_and_so_is_the_search(name):
    with pytest.raises(InputError, match="The search is saved"):
        search(progress=lambda _: Path(name).write_text(MINE[name]))
    assert Path(name).read_text() == MINE[name]
    Path(name).rename("mine")
    notes = []
    search(on_note=notes.append)
    assert notes[-1].startswith("Going on") and set(MINE) < set(files())


def test_a_search_that_takes_the_name_meanwhile_is_kept():
    search(overrides={"seed": 1})
    other = files()["design.search.json"]
    for name in files():
        Path(name).unlink()
    with pytest.raises(InputError, match="another kit"):
        search(progress=lambda _: Path("design.search.json").write_bytes(other))
    assert files() == {"design.search.json": other}


def test_a_search_that_kept_no_digests_knows_its_files_by_their_headings():
    search()
    state = json.loads(Path("design.search.json").read_text())
    del state["written"]
    Path("design.search.json").write_text(json.dumps(state))
    assert search(evaluations=2).evaluated == 2
    Path("design.search.json").write_text(json.dumps(state))
    Path("design.yaml").write_text(MINE["design.yaml"])
    with pytest.raises(InputError, match="did not write"):
        search(evaluations=2)


@pytest.mark.parametrize("name", ["plain.yaml", "my castle.yaml", "cost$5.yaml", 'a "b".yaml'])
def test_the_reports_commands_name_the_file_in_a_shell(name):
    design_castle(**SEARCH, out=name)
    page = html.unescape(Path(name).with_suffix(".html").read_text("utf-8"))
    assert re.search("castle-sim view (.*)", page)[1] == shlex.quote(name)


def test_a_plain_winner_has_one_row_by_direction():
    findings = search(trials=2, checks=0)
    assert findings.best.is_plain
    assert [row[0] for row in wording.directions_table(findings).rows] == ["Best found"]
