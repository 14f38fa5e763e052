"""The top-level names: typed, light to import, and enough for a script."""

import ast
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import castle_sim

ROOT = Path(__file__).parents[1]

# What a researcher writes, with no annotations and no casts. It is both run and type-checked.
SCRIPT = """\
import castle_sim

sim = castle_sim.Simulation("tower.yaml")
built = sim.save()
sim.push(card=21, force_n=(0.02, 0, 0))
sim.step(0.5)
time, poses, contacts, pushed = sim.time, sim.poses, sim.contacts(), sim.result()
sim.restore(built)
shift = poses.position[21] - sim.poses.position[21]

history = castle_sim.shake("tower.yaml", record=True).history()

scenarios = [castle_sim.load("karigoya", {"stock.friction": friction}) for friction in (0.4, 0.6)]
runs = castle_sim.evaluate(scenarios, seeds=range(2), overrides={"engine": sim.scenario.engine}, jobs=1)
verdicts = [result.verdict for result in runs]
"""

TYPES = """\
from typing import assert_type

assert_type(time, float)
assert_type(poses, castle_sim.Poses)
assert_type(contacts, castle_sim.Contacts)
assert_type(pushed.replay, castle_sim.Replay | None)
assert_type(history, castle_sim.History)
assert_type(runs, castle_sim.Evaluation)
assert_type(verdicts, list[castle_sim.Verdict])
assert_type(castle_sim.shake("tower.yaml"), castle_sim.Result)
assert_type(castle_sim.pull("kitzune"), castle_sim.PullResult)
assert_type(castle_sim.read_batch("study"), castle_sim.BatchSummary)
"""

MISTAKES = {
    'castle_sim.shaek("tower.yaml")': "attr-defined",
    "from castle_sim import Simulaton": "attr-defined",
    "castle_sim.shake(3)": "arg-type",
    'castle_sim.shake("tower.yaml", recrod=True)': "call-arg",
    'castle_sim.shake("tower.yaml").verdikt': "attr-defined",
}


@pytest.mark.slow
def test_mypy_accepts_a_script_knows_every_type_and_finds_each_mistake(tmp_path):
    pytest.importorskip("mypy")
    programs = {
        "right.py": SCRIPT + TYPES,
        "wrong.py": "\n".join(["import castle_sim", *MISTAKES]),
        "names.py": "\n".join(
            ["import castle_sim", *(f"reveal_type(castle_sim.{n})" for n in castle_sim.__all__)]
        ),
    }
    for name, program in programs.items():
        (tmp_path / name).write_text(program, "utf-8")
    # The package's own errors are for `make lint`.
    command = [
        sys.executable,
        "-m",
        "mypy",
        "--follow-imports=silent",
        *(tmp_path / name for name in programs),
    ]
    report = subprocess.run(
        [*command, "--cache-dir=.mypy_cache/scripts"], cwd=ROOT, capture_output=True, text=True
    ).stdout
    errors = re.findall(r"(\w+\.pyi?):(\d+): error: .*\[(.+)\]$", report, re.MULTILINE)
    assert errors == [("wrong.py", str(line), code) for line, code in enumerate(MISTAKES.values(), 2)], report
    revealed = re.findall(r'Revealed type is "(.*)"', report)
    assert len(revealed) == len(castle_sim.__all__) and "Any" not in revealed


@pytest.mark.slow
def test_the_script_runs(engine, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    quick_tower = castle_sim.load("tower.yaml", {"engine": engine, "shake.rate_g_per_s": 0.5})
    castle_sim.save_scenario(quick_tower, "tower.yaml")
    Path("script.py").write_text(SCRIPT, "utf-8")
    found = runpy.run_path("script.py")
    assert (found["time"], found["sim"].time) == (0.5, 0)
    assert {result.engine for result in (found["pushed"], *found["runs"])} == {engine}
    assert found["shift"][0] > 0.005 and len(found["contacts"].force) > 0
    assert {column.shape for column in found["history"].values()} == {found["history"]["time_s"].shape}
    assert np.ptp(found["history"]["top_displacement_z_mm"]) > 100
    assert [result.seed for result in found["runs"]] == [0, 1, 0, 1]


def test_the_stub_declares_the_names_that_a_program_gets():
    stub = ast.parse((ROOT / "castle_sim/__init__.pyi").read_text("utf-8"))
    imported = [name for line in stub.body if isinstance(line, ast.ImportFrom) for name in line.names]
    declared = [name.name for name in imported if name.asname == name.name]
    assert sorted(declared) == castle_sim.__all__ == dir(castle_sim)
    assert [name for name in declared if not callable(getattr(castle_sim, name))] == []
    with pytest.raises(AttributeError, match="attribute shaek"):
        castle_sim.shaek  # noqa: B018


def test_the_manual_lists_every_name():
    quoted = re.findall(r"`(?:castle_sim\.)?(\w+)[`(]", (ROOT / "docs/python.md").read_text("utf-8"))
    assert set(castle_sim.__all__) - set(quoted) == set()


def modules_after(program):
    listing = f"import sys; before = set(sys.modules)\n{program}\nprint(*set(sys.modules) - before)"
    environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    done = subprocess.run([sys.executable, "-c", listing], capture_output=True, text=True, env=environment)
    assert done.returncode == 0, done.stderr
    return set(done.stdout.split())


def test_importing_the_package_loads_nothing_else():
    loaded = modules_after("import castle_sim; dir(castle_sim)")
    ours = {name for name in loaded if name.partition(".")[0] not in sys.stdlib_module_names}
    assert ours == {"castle_sim", "lazy_loader"}


def test_a_scenario_and_a_result_load_their_drawing_only_to_be_shown():
    loaded = modules_after("import castle_sim; castle_sim.load('antei'); castle_sim.Result")
    assert not {"castle_sim.report", "jinja2", "matplotlib", "numba", "pyglet"} & loaded


def test_every_name_imports_with_no_display():
    assert "pyglet.window" not in modules_after("from castle_sim import *")


def test_only_the_commands_use_the_top_level_names():
    """Anywhere else they would hide an import from import-linter, which does not read the stub."""
    top_level = re.compile(r"^\s*(import castle_sim$|from castle_sim import (?!__version__$))", re.MULTILINE)
    package = ROOT / "castle_sim"
    users = {file for file in package.rglob("*.py") if top_level.search(file.read_text("utf-8"))}
    assert {file.relative_to(package).parts[0] for file in users} <= {"cli"}


def test_a_scenario_and_its_results_show_themselves():
    scenario = castle_sim.load("karigoya")
    assert "As drawn" in scenario._repr_html_()
    assert "STANDS" in castle_sim.stand(scenario, 0.1)._repr_html_()
    assert "<img" in castle_sim.stand(scenario, 0.1, record=True)._repr_html_()
