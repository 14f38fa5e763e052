"""Every reference case, on both engines."""

import pytest

from castle_sim.errors import InputError
from castle_sim.records import read_record
from castle_sim.validation import all_cases, castles, single_bodies
from castle_sim.validation.case import Case, threshold

# Where an engine is known to miss a case, the range that it must keep to instead.
KNOWN_MISSES = {
    "Free ridge slips": (0.035, 0.17),
    "Toppled nine storeys: still moving": (0, 1),
    "Roofed 4 tips": (0.145, 0.156),
    "Roofed 4 falls in El Centro at 0.3 g": (2.8, 5.7),
    "Roofed 9 tips": (0.056, 0.061),
}


def assert_met(case, engine):
    outcome = case.run(engine)
    assert not outcome.is_fault, outcome
    if not outcome.ok:
        low, high = KNOWN_MISSES[case.name]
        assert low <= outcome.measured <= high


@pytest.mark.parametrize("case", all_cases(), ids=lambda case: case.name)
def test_reference(case, engine):
    assert_met(case, engine)


@pytest.mark.parametrize("index", range(4))
def test_el_centro(index, engine, records):
    assert_met(list(castles.el_centro_cases(read_record([records / "elcentro-180.AT2"])))[index], engine)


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


def test_a_limitation_excuses_only_its_own_engine_and_stays_a_miss():
    case = Case("case", 1.0, 0.1, "", lambda engine: 2.0, (("bullet", "why"),))
    assert case.run("native").is_fault
    assert (case.run("bullet").ok, case.run("bullet").is_fault, case.run("bullet").limitation) == (
        False,
        False,
        "why",
    )


def test_a_threshold_out_of_range_is_outside_every_tolerance():
    assert threshold(lambda value: value > 1.03, 1.0) == pytest.approx(1.03, abs=0.004)
    assert threshold(lambda value: True, 1.0) < 0.81
