import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import castle_sim
from castle_sim.cli import main
from castle_sim.rating.protocols import Protocols
from castle_sim.simulation.doubts import Luck, attempt, doubts

TESTS = Protocols.around(2.0)


def test_attempts_span_the_doubts_evenly():
    tower = castle_sim.load("tower.yaml")
    stocks = [attempt(tower, 0, Luck.of_attempt(number, 3)).to_stock() for number in range(16)]
    frictions, stiffnesses = [one.friction for one in stocks], [one.stiffness[0] for one in stocks]
    assert 0.35 <= min(frictions) < 0.375 and 0.575 < max(frictions) <= 0.6
    assert 1.8 < max(stiffnesses) / min(stiffnesses) <= 2


@pytest.mark.parametrize(
    ("given", "left"),
    [
        ({"stock": {"friction": 0.6}}, {"table_friction", "stiffness"}),
        ({"stock": {"surface": "felt", "stiffness_mnm": [9, 5]}}, {"friction"}),
        ({"bending": False}, {"friction", "table_friction"}),
    ],
)
def test_what_the_user_has_set_is_not_in_doubt_even_once_saved(tmp_path, given, left):
    castle_sim.save_scenario(castle_sim.load(given), tmp_path / "a.yaml")
    assert doubts(castle_sim.load(tmp_path / "a.yaml")).keys() == left


@pytest.mark.slow
def test_a_test_gives_what_its_event_does_whatever_the_guess_and_whatever_came_before():
    scenario = castle_sim.load({"castle": {"storeys": 1, "cap": "roof"}, "blow": {"direction_deg": 90}})
    stage = castle_sim.set_up(scenario)
    first = TESTS.shake.reading(stage, 90)
    for test, alone in (
        (TESTS.load, castle_sim.load_test(scenario, until_verdict=True).collapse.load_grams),
        (TESTS.wind, castle_sim.blow(scenario, until_verdict=True).collapse.speed_m_s),
    ):
        assert test.reading(stage, 90, test.safe_share * alone).collapse == pytest.approx(alone, rel=0.05)
    assert TESTS.wind.reading(stage, 90, 2 * alone).collapse == pytest.approx(alone, rel=0.05)
    assert TESTS.shake.reading(stage, 90) == first


@pytest.mark.slow
def test_the_command_writes_a_report_and_a_worksheet_in_which_names_stay_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("castle_sim.rating.run.remedies", lambda *_: ())
    Path("<b>.yaml").write_text("castle: {storeys: 0}\nload: {max_grams: 5}")
    line = ["rate", "<b>.yaml", "--attempts", "2", "-j", "1", "-o", "a.html", "--worksheet", "a.pdf"]
    done = CliRunner().invoke(main, [*line, "--title", "<i>Class 5", "--json"], catch_exceptions=False)
    (found,) = json.loads(done.stdout)["castles"]
    assert found["builds"] == 1 and found["limited_by"] == "slipped" and "slipped" in found["why"]
    assert 0 < found["tilt_deg"]["low"] < found["tilt_deg"]["high"]
    page = Path("a.html").read_text("utf-8")
    assert "&lt;i&gt;Class 5" in page and "&lt;b&gt;" in page and "Its weak point" in page
    assert Path("a.pdf").read_bytes().startswith(b"%PDF")
