import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from PIL import Image

from castle_sim.cli import main

TWO_CASTLES = """castle:
  parts:
    - tower: {storeys: 1}
    - tent: {at_mm: [300, 0]}
    - floor: {at_mm: [320, 0]}
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("two.yaml").write_text(TWO_CASTLES)
    return lambda line: CliRunner().invoke(main, ["check", *line.split()], env={"COLUMNS": "200"})


def test_a_sound_castle_is_summed_up(run):
    result = run("siote --variant siote --no-bending")
    assert result.exit_code == 0
    for said in (
        "23 cards, 5 levels, 414 mm",
        "perfect hand, with rigid cards",
        "OK",
        "4 Antei and a cap",
        "lowest of 8 directions",
        "Heki #1",
    ):
        assert said in result.stdout


def test_advice_is_no_fault_until_a_variant_enforces_it(run):
    line = "siote --set castle.quarter_turn=false --directions 1 --statics-only"
    assert (run(line).exit_code, run(f"{line} --variant siote").exit_code) == (0, 1)
    assert "Advice" in run(line).stdout


def test_a_fault_names_its_line_and_each_castle_has_its_own_fate(run):
    result = run("two.yaml")
    assert result.exit_code == 1
    for said in (
        "castle.parts[2], line 5",
        "1 Antei and a cap; keeps still under at most 0.17",
        "1 level; does not stand",
    ):
        assert said in result.stdout


@pytest.mark.slow
@pytest.mark.parametrize(("file", "status"), [("antei", 0), ("two.yaml", 1)])
def test_json_is_all_of_stdout_and_the_plot_is_written(run, file, status):
    result = run(f"{file} --json --plot out.png")
    assert (result.exit_code, json.loads(result.stdout)["ok"]) == (status, not status)
    with Image.open("out.png") as picture:
        assert len(picture.getcolors(1 << 24)) > 100


@pytest.mark.parametrize(
    ("options", "said"),
    [("--variant siotte", "siote"), ("--plot out.txt", "must end in"), ("--plot two.yaml", "already uses")],
)
def test_bad_options_are_refused_before_any_work(run, options, said):
    result = run(f"two.yaml {options}")
    assert (result.exit_code, result.stdout) == (2, "")
    assert said in result.stderr and Path("two.yaml").read_text() == TWO_CASTLES


def test_one_direction_is_not_called_the_weakest(run):
    said = run("antei --directions 1").stdout
    assert "the only direction tried" in said and "weakest" not in said and "lowest" not in said


def test_a_knife_edge_is_not_ok(run):
    Path("edge.yaml").write_text(
        "castle: {parts: [card: {position_mm: [0, 0, 31], rotation_deg: [90, 0, 0]}]}"
    )
    result = run("edge.yaml")
    assert result.exit_code == 1 and "knife edge" in result.stdout and "bears" not in result.stdout
