import json
import math
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import castle_sim
from benchmarks.calibration import DECKS
from castle_sim import InputError, calibrate
from castle_sim.calibration.droop import Overhang, strip_stiffness
from castle_sim.cli import main

DECK = {"cards": 52, "grams": 94, "height_mm": 15.6, "size_mm": [88.9, 63.5]}
ALONG = {"overhang_mm": 70, "tip_grams": 7.5, "droop_mm": [11, 12]}
ACROSS = {"overhang_mm": 50, "tip_grams": 7.5, "droop_mm": [6, 6.5]}


def test_a_known_stock_is_recovered_from_tests_in_the_solver():
    deck = DECKS["Poker cards"]
    found = calibrate(deck.measurements(tip_grams=7.5))
    misses = deck.misses(found.stock)
    assert len(misses) == 6
    assert max(map(abs, misses.values())) < 0.05, misses
    assert all(low <= true <= high for _, true, (low, high) in deck.beside(found.intervals))
    assert found.disagreements == found.notes == ()


@pytest.mark.parametrize(("load", "droop"), [(0.003, 0.001), (1, 0.30172), (2, 0.49346), (9, 0.79906)])
def test_large_droops_follow_the_elliptic_integrals(load, droop):
    """For a tip load of PL²/EI. The formula for small droops would be 3.75 times off at the last."""
    stiffness = strip_stiffness(*np.array([[1.0], [droop], [0.0], [load]]))
    assert stiffness == pytest.approx(1, rel=1e-3)


def test_a_plate_lies_between_a_narrow_strip_and_a_wide_one():
    assert Overhang(1, 100, 1, 1, weight=1, tip=0).linear_factor() == pytest.approx(1, abs=0.005)
    # The polynomials are too smooth for the short stretch in which the clamp stops a narrow strip curling.
    narrow = Overhang(1, 0.01, 1, 1, weight=1, tip=0)
    assert narrow.linear_factor() == pytest.approx(1 / (1 - 0.3**2), abs=0.02)


def test_a_plate_that_droops_by_many_thicknesses_no_longer_curls_or_dips():
    plate = Overhang(1, 1, 1, 1, weight=0, tip=0.3)  # It droops by 0.1.
    assert plate.factor(thickness=1) == pytest.approx(plate.linear_factor(), abs=1e-3)
    assert plate.linear_factor() > 1.07 > plate.factor(0.01) > plate.factor(0.001)
    assert plate.factor(1e-4) == pytest.approx(1, abs=0.01)


def test_repeats_narrow_an_interval_down_to_the_instrument():
    def degrees(readings, **more):
        ends = calibrate({"slide_on_table_deg": readings, **more}).intervals["table_friction"]
        return math.degrees(math.atan(ends[1]) - math.atan(ends[0]))

    assert degrees(25) > degrees([24, 25, 26]) > degrees([25] * 500) == pytest.approx(1.9, abs=0.1)
    assert degrees([21, 25, 29]) > degrees([24, 25, 26])
    assert degrees([25] * 500, reading_error={"protractor_deg": 0.1}) < 0.3


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({}, "nothing to calibrate from"),
        ({"deck": {"grams": 94}}, "deck.cards: a value is missing"),
        ({"deck": {**DECK, "height_mm": 1.56}}, "deck.height_mm: this gives thickness_mm = 0.03"),
        ({"slide_on_card_deg": 95}, "95 is not allowed. Allowed: a number from 1 to 80"),
        ({"slide_on_card_deg": [20, "steep"]}, r"slide_on_card_deg\[1\]: 'steep' is not allowed"),
        ({"widest_tent_mm": [120, 180]}, "180 is not possible: two cards of 88.9 mm"),
        ({"widest_tent_mm": 0.1}, "widest_tent_mm: this gives friction"),
        (
            {"droop_across": {**ACROSS, "overhang_mm": 75}},
            "overhang_mm: 75 is not possible: that side is 63.5",
        ),
        ({"droop_along": {**ALONG, "droop_mm": 80}}, "80 is not possible: the tip cannot drop"),
        ({"droop_along": {**ALONG, "droop_mm": 60}}, "hangs almost straight down"),
        ({"droop_along": {**ALONG, "droop_mm": 0.3}}, "cannot be told from 0"),
        ({"widest_tent_mm": [12, 11.6], "slide_on_card_deg": [22, 24, 23]}, "that it is in millimetres"),
        ({"widest_tent_on_table_mm": 12}, "widest_tent_on_table_mm: this gives a friction of 0.03"),
        ({"widest_tent_mm": 55, "slide_on_card_deg": [22, 24, 23]}, "but slide_on_card_deg gives 0.42"),
        ({"slide_on_card_deg": [2, 2, 2]}, "that it is in degrees"),
        ({"widest_tent_mm": [120, 11.6]}, "cannot all be right"),
        ({"deck": {**DECK, "grams": 940}}, "deck.grams: with deck.height_mm this gives a density"),
        ({"deck": DECK, "droop_along": {**ALONG, "tip_grams": 75}}, "droop_along: .* a modulus"),
        ({"deck": {"cards": 52, "grams": 3.3}}, "that the scales show grams"),
    ],
)
def test_impossible_measurements_are_refused(given, words):
    with pytest.raises(InputError, match=words):
        calibrate(given)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"slide_on_table_deg": [24, 35, 25]}, "35 is far from the rest"),
        (
            {"slide_on_card_deg": [14, 15], "widest_tent_mm": 120},
            "widest_tent_mm and slide_on_card_deg disagree",
        ),
        ({"droop_along": ALONG, "droop_across": {**ACROSS, "droop_mm": 1.5}}, "not swapped"),
    ],
)
def test_measurements_that_disagree_are_named(given, words):
    (named,) = calibrate(given).disagreements
    assert words in named


def test_what_is_assumed_is_said():
    found = calibrate({"droop_along": {"overhang_mm": 75, "droop_mm": 1}})
    assert [note.split()[0] for note in found.notes] == [
        "deck.size_mm",
        "deck.grams",
        "droop_along",
        "droop_across",
    ]
    assert list(found.stock) == ["stiffness_mnm"]


def test_the_command_writes_a_stock_and_replaces_nothing_else(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("tests.yaml").write_text(f"deck: {json.dumps(DECK)}\nwidest_tent_mm: 300\n")
    Path("castle.yaml").write_text("stock: {friction: 0.3}\n")

    def run(*words):
        return CliRunner().invoke(main, ["calibrate", "tests.yaml", *words], catch_exceptions=False)

    assert "tests.yaml, line 2: widest_tent_mm" in run("-o", "mine.yaml").stderr
    assert not Path("mine.yaml").exists()
    mended = ("--set", "widest_tent_mm=118")
    assert "320 g/m²" in run(*mended, "-o", "mine.yaml").stdout
    printed = json.loads(run(*mended, "-o", "mine.yaml", "--json").stdout)
    assert castle_sim.load("pyramid", {"stock": "mine.yaml"}).stock.friction == printed["stock"]["friction"]
    assert [run(*mended, "-o", name).exit_code for name in ("tests.yaml", "castle.yaml")] == [2, 2]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"droop_across": None}, "needs droop_across"),
        ({"crease.flap_mm": 70}, "some of it must be held"),
        ({"crease.drop_mm": 25}, "turned too far"),
        ({"crease.drop_mm": 0.8}, "crease_length_mm = 0"),
    ],
)
def test_an_impossible_crease_is_refused(changes, message):
    tests = {
        "droop_across": {"overhang_mm": 50, "tip_grams": 7.5, "droop_mm": 6},
        "crease": {"flap_mm": 32, "tip_grams": 7.5, "drop_mm": 8},
    }
    found = calibrate(tests)
    assert castle_sim.load({"stock": found.section()}).to_stock().crease_length == pytest.approx(
        found.stock["crease_length_mm"] / 1000
    )
    with pytest.raises(InputError, match=message):
        calibrate(tests, changes)
