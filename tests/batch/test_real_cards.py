"""Winds and loads in batches, drawn stocks, and real castles over the curves."""

import csv
import math

import numpy as np
import pytest

from castle_sim import InputError, load, shake
from castle_sim.batch import read_batch, report_batch, run_batch
from castle_sim.batch.report import page_report
from castle_sim.report.html import web_page
from tests.batch.helpers import QUICK, made_up, outcome, read_rows, timeless

TENT = {"castle": {"parts": [{"pyramid": {"levels": 1, "card": "poker"}}]}}
UNSURE = {"friction": 0.5, "intervals": {"friction": [0.3, 0.7]}}
STRENGTHS = np.exp(0.1 * np.random.default_rng(1).standard_normal(60))


def fell_at(key, amount):
    row = outcome("collapsed", took_g=0.0)
    fall = {**row["collapse"], key: amount}
    return {**row, "first_fall": fall, "collapse": fall, f"peak_{key}": amount}


def winds(folder):
    return made_up(folder, TENT, {}, 60, lambda _, trial: fell_at("speed_m_s", 2 * STRENGTHS[trial]), "blow")


def observe(folder, text):
    (folder / "real.csv").write_text(text)
    (found,) = report_batch(folder, folder / "real.csv").observed
    return found


@pytest.mark.parametrize(
    ("event", "key", "unit"), [("blow", "speed_m_s", "m/s"), ("load", "load_grams", "grams")]
)
def test_each_event_is_measured_in_its_own_unit(tmp_path, event, key, unit):
    def row(varied, trial):
        return fell_at(key, 10 * varied["stock.friction"] * STRENGTHS[trial])

    summary = read_batch(made_up(tmp_path, TENT, {"stock.friction": [0.4, 0.8]}, 60, row, event))
    assert getattr(summary.designs[0], f"collapse_{key}").median == pytest.approx(4, rel=0.03)
    assert summary.designs[0].collapse_g is None
    assert (summary.curves[1].axis, summary.curves[1].fit.median) == (key, pytest.approx(4, rel=0.03))
    assert summary.comparisons[0].difference == pytest.approx(4, rel=0.03)
    page = web_page(page_report(summary))
    assert f"A change in {unit} is" in page
    assert not any(word in page for word in ("acceleration", " g<", "sine"))


def test_in_old_rows_a_creased_card_ends_what_a_castle_carries(tmp_path):
    creased = {**outcome("stands"), "peak_load_grams": 80.0, "creased_at_grams": 80.0, "creased": [0]}
    summary = read_batch(made_up(tmp_path, TENT, {}, 3, lambda *_: creased, "load"))
    assert summary.designs[0].collapse_load_grams.median == 80


def test_a_batch_of_winds_runs_in_air(tmp_path, in_process):
    summary = run_batch({**TENT, "blow": {"rate_m_s2": 10}}, tmp_path, event="blow", trials=1)
    (row,) = csv.DictReader((tmp_path / "trials.csv").read_text().splitlines())
    assert float(row["collapse_speed_m_s"]) == summary.designs[0].collapse_speed_m_s.median > 0
    assert row["air"] == "true"
    assert "feel the air" in (tmp_path / "report.html").read_text()


def test_drawn_stocks_are_stored_resumed_and_run_alone(tmp_path, in_process):
    scenario = {**QUICK, "stock": UNSURE}
    run_batch(scenario, tmp_path / "parts", trials=1, draw_stock=True)
    summary = run_batch(scenario, tmp_path / "parts", trials=2, draw_stock=True)
    run_batch(scenario, tmp_path / "whole", trials=2, draw_stock=True)
    assert timeless(tmp_path / "parts") == timeless(tmp_path / "whole")
    first, last = (row["drawn_stock"]["friction"] for row in read_rows(tmp_path / "parts"))
    (drawn,) = summary.designs[0].drawn_stock
    assert drawn.least == min(first, last) < max(first, last) == drawn.greatest
    alone = shake(load(tmp_path / "parts/designs/1.yaml", {"seed": 1}), record=True, until_verdict=True)
    assert alone.replay.stock.friction == last
    assert "drawn_friction" in (tmp_path / "parts/trials.csv").read_text()
    with pytest.raises(InputError, match=r"stock\.draw"):
        run_batch(scenario, tmp_path / "parts", trials=2)


def test_the_key_that_matters_is_found_and_one_stock_counts_once(tmp_path):
    def row(_, trial):
        drawn = {"friction": STRENGTHS[trial] / 2, "grammage_gsm": 300 + trial % 7}
        return {**fell_at("speed_m_s", 2 * STRENGTHS[trial]), "drawn_stock": drawn}

    (design,) = read_batch(made_up(tmp_path, TENT, {}, 60, row, "blow")).designs
    assert [(each.key, each.matters) for each in design.drawn_stock] == [
        ("friction", True),
        ("grammage_gsm", False),
    ]
    assert observe(tmp_path, "speed_m_s\n" + "1.8\n" * 12).agrees


@pytest.mark.parametrize(
    ("text", "agrees", "words"),
    [
        ("speed_m_s\n1.9\n2.2\n2.0\n", True, "your 3 castles is 2 m/s"),
        ("speed_m_s\n" + "1.8\n" * 12, False, "real castles are weaker"),
        ("Speed m_s;outcome\n2,6;stood\n2,7;stood\n", False, "real castles are stronger"),
        ("speed_m_s,outcome\n0.5,stood\n", None, "too little to tell"),
    ],
)
def test_real_castles_beside_a_ramp(tmp_path, text, agrees, words):
    found = observe(winds(tmp_path), text)
    assert (found.agrees, words in found.statement) == (agrees, True)
    (tmp_path / "real.csv").unlink()
    assert read_batch(tmp_path).observed == [found]


def test_real_castles_beside_fixed_speeds(tmp_path):
    def row(varied, trial):
        speed = varied["blow.speed_m_s"]
        return fell_at("speed_m_s", speed) if speed > 2 * STRENGTHS[trial] else outcome("stands")

    made_up(
        tmp_path, {**TENT, "blow": {"wind": "steady"}}, {"blow.speed_m_s": "1.6:2.4:0.2"}, 60, row, "blow"
    )
    assert observe(tmp_path, "speed_m_s,outcome\n1.7,stood\n1.7,stood\n2.3,fell\n").agrees
    assert "weaker" in observe(tmp_path, "speed_m_s\n1.7\n1.7\n1.7\n").statement


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "give a heading"),
        ("load_grams\n20\n", "line 1: 'load_grams' is not a heading that suits this batch"),
        ("speed_m_s\n2\nfast\n", "line 3: speed_m_s: 'fast' is not allowed"),
        ("speed_m_s\n2,5\n", "Write decimals with a point"),
        ("speed_m_s,outcome\n2,colapsed\n", "Did you mean collapsed"),
        ("speed_m_s,design\n2,other\n", "there is no curve 'other'"),
    ],
)
def test_bad_observations_are_explained(tmp_path, text, words):
    with pytest.raises(InputError, match=words):
        observe(winds(tmp_path), text)


def test_a_wind_misses_a_tents_edges_by_default_and_the_table_gives_its_direction(tmp_path, in_process):
    tent = {"castle": {"parts": [{"tent": {"card": "poker"}}]}, "blow": {"wind": "steady", "duration_s": 0.1}}
    run_batch(tent, tmp_path, event="blow", trials=1)
    (row,) = csv.DictReader((tmp_path / "trials.csv").read_text("utf-8").splitlines())
    assert abs(math.cos(math.radians(float(row["direction_deg"])))) > 0.4


def test_real_tilts_are_answered_in_degrees_whatever_else_the_class_wrote_down(tmp_path):
    made_up(tmp_path, {**TENT, "shake": {"motion": "tilt"}}, {}, 8, lambda *_: outcome("collapsed", 1.0))
    statement = observe(tmp_path, "note,tilt_deg,note\nGroup A,7.5,windy\n").statement
    assert "(a tilt of 7.5°), and that of the trials 1 g (a tilt of 45.0°)" in statement
