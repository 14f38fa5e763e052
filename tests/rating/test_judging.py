"""What a rating makes of attempts whose truth is known. benchmarks/rate.py measures real ones."""

import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from scipy import stats

import castle_sim
from castle_sim.batch.storage.batch_folder import trial_seed
from castle_sim.cli import main
from castle_sim.errors import InputError
from castle_sim.rating.pictures import weak_sides
from castle_sim.rating.protocols import Reading
from castle_sim.rating.wording import middle, span
from castle_sim.report.diagram import INK
from castle_sim.stats.intervals import Range, prediction_range

TENT = "karigoya"
PAIR = {"low": {"castle": {"storeys": 0}}, "high": {"castle": {"storeys": 1}}}


def is_low(attempt):
    return attempt.scenario.castle.storeys == 0


@pytest.mark.parametrize(
    ("truth", "count"),
    [(stats.lognorm(0.3), 4), (stats.lognorm(0.3), 16), (stats.uniform(1, 1), 24), (stats.expon(), 24)],
)
def test_a_range_holds_eight_further_values_in_ten(truth, count):
    found = np.array([prediction_range(one) for one in truth.rvs((500, count), random_state=0)])
    assert np.mean(truth.cdf(found[:, 2]) - truth.cdf(found[:, 1])) == pytest.approx(0.8, abs=0.035)


@pytest.mark.parametrize(
    ("found", "words"),
    [
        (Range(1.166, 1.152, 1.181), ("1.17", "1.15 to 1.18")),
        (Range(4.63, 4.21, 5.24), ("4.6", "4.2 to 5.2")),
        (Range(3.0, 3.0, 3.0), ("3.0", "nearly always")),
    ],
)
def test_a_figure_is_rounded_to_lie_inside_its_range(found, words):
    assert (middle(found), span(found)) == words


def test_a_plan_shows_each_panel_of_a_folded_column(formulas):
    (found,) = castle_sim.rate("columns").castles
    walls = [mark.points for mark in weak_sides(found.evidence)[0].picture.marks if mark.colour == INK]
    along = np.array([wall[np.linalg.norm(wall - wall[0], axis=1).argmax()] - wall[0] for wall in walls])
    assert len(walls) == 8 and np.linalg.matrix_rank(along, tol=0.1) == 2


def test_each_test_is_made_in_its_own_weakest_direction(formulas):
    weakest = {"shake_g": 90, "tilt_deg": 0}
    formulas.strength = lambda _, play: (
        2 if round(play.direction_deg) == weakest.get(play.protocol.key) else 5
    )
    (found,) = castle_sim.rate(TENT).to_dict()["castles"]
    assert {key: round(found["tests"][key]["direction_deg"]) for key in weakest} == weakest
    assert found["tilt_deg"]["low"] < 2 < found["tilt_deg"]["high"] < 3
    assert found["shake_mm"]["median"] == pytest.approx(62.1 * found["shake_g"]["median"], rel=0.002)


def test_two_unlucky_walks_do_not_choose_its_direction(formulas):
    def strength(attempt, play):
        is_unlucky = attempt.seed in {trial_seed(0, 0), trial_seed(0, 1)}
        return (1 if is_unlucky else 3) if round(play.direction_deg) == 0 else 2

    formulas.strength = strength
    (found,) = castle_sim.rate(TENT).castles
    assert round(found.to_dict()["walk"]["direction_deg"]) == 90


@pytest.mark.parametrize("seed", range(3))
def test_equals_share_a_group_and_a_clear_lead_is_ranked(formulas, seed):
    formulas.scatter = 0.2
    formulas.strength = lambda attempt, play: 2 if is_low(attempt) and play.protocol.key == "wind_m_s" else 1
    rating = castle_sim.rate(PAIR, overrides={"seed": seed})
    assert {key: groups for key, groups in rating.ranking.items() if groups[1:]} == {
        "wind_m_s": [["low"], ["high"]]
    }
    notes = rating.to_dict()["ranking_notes"]
    assert "This holds whether" in notes["wind_m_s"] and "cannot be told apart" in notes["builds"]
    tests = rating.castles[0].evidence.tests
    assert tests["wind_m_s"].attempts == 16 < tests["load_grams"].attempts  # Only doubt earns more.


@pytest.mark.parametrize(
    ("loses", "words"),
    [
        (lambda _, play: play.protocol.key == "slow_shake_g", "but lost when shaken once a second"),
        (lambda attempt, _: attempt.luck.friction < 0.5, "but lost with slippery cards"),
    ],
)
def test_a_castle_that_loses_somewhere_is_not_named_the_winner(formulas, loses, words):
    formulas.scatter = 0.02
    formulas.strength = lambda attempt, play: (0.8 if loses(attempt, play) else 3) if is_low(attempt) else 1
    rating = castle_sim.rate(PAIR)
    assert len(rating.ranking["shake_g"]) == 1 and words in rating.to_dict()["ranking_notes"]["shake_g"]


def test_advice_is_a_change_that_helped_with_its_gain(formulas):
    formulas.scatter = 0.03
    formulas.strength = lambda attempt, _: 1.5 if attempt.scenario.stock.surface == "felt" else 1
    (found,) = castle_sim.rate(TENT).castles
    assert found.advice.startswith("Build it on felt") and "% harder" in found.advice
    assert [one.times for one in found.evidence.gain.effects.values()] == pytest.approx([1.5] * 3, 0.05)
    formulas.strength = lambda *_: 1
    assert castle_sim.rate(TENT).castles[0].advice.startswith("None of these changes")


@pytest.mark.parametrize(
    ("in_the_shake", "words"), [(1, "not clearly last longer in the shake"), (0.7, "None of these")]
)
def test_a_change_that_gains_in_the_tilt_is_offered_unless_it_loses_in_the_shake(
    formulas, in_the_shake, words
):
    formulas.scatter = 0.0
    gains = {"tilt_deg": 2, "shake_g": in_the_shake}
    formulas.strength = lambda attempt, play: (
        gains[play.protocol.key] if attempt.scenario.stock.surface else 1
    )
    assert words in castle_sim.rate(TENT).castles[0].advice


def test_a_change_that_only_saves_the_first_card_is_offered_as_that(formulas):
    formulas.reading = lambda attempt, _: Reading(2 if attempt.scenario.stock.surface else 1, 3, None)
    advice = castle_sim.rate(TENT).castles[0].advice
    assert "kept every card on a slope 100% steeper" in advice and "longer in the tilt or the shake" in advice


def test_a_castle_that_never_goes_up_has_no_figures_and_is_told_what_would_help(formulas):
    formulas.goes_up = lambda attempt: attempt.scenario.stock.surface == "felt"
    (found,) = castle_sim.rate(TENT).castles
    assert (found.builds, found.tilt_deg, found.shake_mm) == (0, None, None)
    assert "felt" in found.advice and "went up 8 times in place of 0" in found.advice


def test_it_keeps_to_its_minutes_and_says_that_it_was_cut_short(formulas):
    formulas.seconds_each = 1.0
    rating = castle_sim.rate(PAIR, minutes=1)
    assert 54 <= formulas.now <= 60 and not rating.is_complete and "ended early" in rating.notes[0]
    assert all(castle.shake_g and castle.tilt_deg for castle in rating.castles)


@pytest.mark.parametrize("tasks", [1, 20])
def test_ctrl_c_reports_what_it_has(formulas, tasks):
    def goes_up(_):
        if len(formulas.tasks) > tasks:
            raise KeyboardInterrupt
        return True

    formulas.goes_up = goes_up
    done = CliRunner().invoke(main, ["rate", TENT, "antei", "--json", "-o", "a.html"])
    found = json.loads(done.stdout)
    assert done.exit_code == 130 and not found["is_complete"] and found["castles"][0]["shake_g"]["median"]
    assert "ended early" in Path("a.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"minutes": 0.1}, r"too short.*at least 0\.15"),
        ({"minutes": float("nan")}, "minutes"),
        ({"attempts": 0}, "attempts"),
        ({"out": "a.yaml"}, r"must end in \.html"),
        ({"worksheet": "missing/a.pdf"}, "does not exist"),
        ({"paper": "letter"}, "only for a worksheet"),
        ({"overrides": {"shake.peak_g": 1}}, "no effect on a rating"),
        ({"scenarios": [TENT] * 41}, "1 to 40 castles"),
        ({"scenarios": {"castle": {"parts": [{"floor": {}}]}}}, "nothing to rate"),
    ],
)
def test_bad_input_is_refused_before_any_attempt(formulas, asked, message):
    with pytest.raises(InputError, match=message):
        castle_sim.rate(**{"scenarios": TENT} | asked)
    assert not formulas.tasks and not list(Path().iterdir())
