"""Every reference case, on both engines."""

import json

import pytest
from click.testing import CliRunner

from castle_sim.cards.stock import Stock
from castle_sim.cli import main
from castle_sim.errors import InputError
from castle_sim.records import read_record
from castle_sim.validation import all_cases, castles, regressions, single_bodies
from castle_sim.validation.case import Case, KnownMiss, threshold


def assert_met(case, engine):
    outcome = case.run(engine)
    assert not outcome.is_fault, outcome


@pytest.mark.slow
@pytest.mark.parametrize("case", all_cases(), ids=lambda case: case.name)
def test_reference(case, engine):
    if not case.suits(engine):
        pytest.skip("its cards are rigid")
    if engine == "bullet" and ("alike" in case.name or "in a wind" in case.name):
        pytest.skip("too slow for the tests; `castle-sim validate` runs it")
    assert_met(case, engine)


@pytest.mark.slow
@pytest.mark.parametrize("index", range(4))
def test_el_centro(index, engine, records):
    assert_met(list(regressions.el_centro_cases(read_record([records / "elcentro-180.AT2"])))[index], engine)


@pytest.mark.slow
@pytest.mark.parametrize("index", range(4))
def test_slammer(index, engine, records):
    assert_met(
        list(single_bodies.slammer_cases(read_record([records / "kobe-takatori-090.csv"])))[index], engine
    )


def test_records_are_known_by_their_content(records):
    assert (
        len(all_cases([records / "elcentro-180.AT2", records / "kobe-takatori-090.csv"]))
        == len(all_cases()) + 8
    )
    with pytest.raises(InputError, match="no reference results for this record"):
        all_cases([records / "elcentro-270.AT2"])


@pytest.mark.parametrize(
    ("name", "measured", "ok", "limitation"),
    [
        ("bullet", 1.05, True, None),
        ("bullet", 2.0, False, "why"),
        ("native", 2.0, False, None),
        ("bullet", 2.6, False, None),
        ("bullet", 1.4, False, None),
        ("bullet", float("nan"), False, None),
    ],
)
def test_a_known_miss_excuses_only_its_own_engine_within_its_bounds(name, measured, ok, limitation):
    case = Case("case", 1.0, 0.1, "", lambda engine: measured, (KnownMiss("bullet", "why", (1.5, 2.5)),))
    outcome = case.run(name)
    assert (outcome.ok, outcome.limitation, outcome.is_fault) == (ok, limitation, not (ok or limitation))


def test_a_miss_outside_its_bounds_fails_the_command(monkeypatch):
    monkeypatch.setattr(castles, "_ridge_slip", lambda engine, near: 0.001)
    done = CliRunner().invoke(main, ["validate", "--engine", "bullet", "--only", "free ridge"])
    assert (done.exit_code, "FAULT" in done.stdout, "outside its known miss" in done.stdout) == (
        1,
        True,
        True,
    )


def test_regression_checks_are_listed_and_counted_apart():
    line = ["validate", "--engine", "native", "--only", "siote"]
    listed = json.loads(CliRunner().invoke(main, [*line, "--json"]).stdout)
    assert (listed["cases"], [one["basis"] for one in listed["regression_checks"]]) == ([], ["regression"])
    text = CliRunner().invoke(main, line).stdout
    assert "Regression checks" in text and "theory" not in text and "within tolerance" not in text


def test_the_tipping_limit_follows_from_the_stock():
    assert castles.tipping_on_ridges_g(Stock.of(), 2) == pytest.approx(0.488, abs=5e-4)
    taller = castles.tipping_on_ridges_g(Stock.of(heki_mm=[176, 62], thickness_mm=0.6), 2)
    assert taller == pytest.approx(0.244, abs=5e-4)


def test_a_threshold_out_of_range_is_outside_every_tolerance():
    assert threshold(lambda value: value > 1.03, 1.0) == pytest.approx(1.03, abs=0.004)
    assert threshold(lambda value: True, 1.0) < 0.81
