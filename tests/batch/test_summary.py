import math

import numpy as np
import pytest

from castle_sim.batch import read_batch
from castle_sim.batch.report import page_report
from castle_sim.report.html import web_page
from tests.batch.helpers import made_up, outcome, write_record

SINE = {"shake": {"motion": "sine"}}
TILT = {"shake": {"motion": "tilt"}}
STRENGTHS = np.random.default_rng(0).lognormal(math.log(0.3), 0.2, 300)


def test_only_judged_trials_are_estimated(tmp_path):
    verdicts = ["stands", "damaged", "collapsed", "collapsed", "unbuildable", "diverged", "error"]
    summary = read_batch(made_up(tmp_path, SINE, {}, 7, lambda _, trial: outcome(verdicts[trial])))
    (design,) = summary.designs
    assert list(design.verdicts.values()) == [1, 1, 2, 1, 1, 1]
    assert (design.survival.count, design.survival.trials, design.intact.count) == (2, 4, 1)
    assert (design.first_fall_levels, design.hinge_levels) == ({2: 3}, {1: 2})
    assert design.collapse_g is None
    assert [note.split()[1] for note in summary.notes] == verdicts[4:]
    assert summary.notes[-1].endswith("1.yaml --seed 6")


def test_a_design_that_is_never_built_has_no_estimate(tmp_path):
    summary = read_batch(
        made_up(tmp_path, {}, {"hand": "steady,shaky"}, 3, lambda *_: outcome("unbuildable"))
    )
    assert (summary.designs[0].survival, summary.designs[0].collapse_g) == (None, None)
    assert (summary.curves, [each.measure for each in summary.comparisons]) == ([], ["built"])


def test_a_tilt_gives_a_median_and_a_curve_despite_survivors(tmp_path):
    def tilted(_, trial):
        return outcome("collapsed" if STRENGTHS[trial] < 0.33 else "stands", min(STRENGTHS[trial], 0.33))

    summary = read_batch(made_up(tmp_path, TILT, {}, 300, tilted))
    assert summary.designs[0].collapse_g.median == pytest.approx(np.median(STRENGTHS), rel=0.005)
    for curve in summary.curves:
        assert curve.fit.median_interval[0] < 0.3 < curve.fit.median_interval[1]
        assert curve.fit.beta_interval[0] < 0.2 < curve.fit.beta_interval[1]


def test_peaks_form_a_series_for_each_other_value(tmp_path):
    def shaken(varied, trial):
        strength = STRENGTHS[trial] * varied["stock.friction"] / 0.5
        peak = varied["shake.peak_g"]
        return outcome("collapsed" if peak > strength else "damaged" if peak > 0.8 * strength else "stands")

    vary = {"shake.peak_g": "0:0.5:0.05", "stock.friction": [0.5, 0.6]}
    summary = read_batch(made_up(tmp_path, SINE, vary, 300, shaken))
    assert {(curve.name, curve.state): curve.fit.median for curve in summary.curves} == pytest.approx(
        {
            ("friction=0.5", "damaged"): 0.24,
            ("friction=0.5", "collapsed"): 0.3,
            ("friction=0.6", "damaged"): 0.288,
            ("friction=0.6", "collapsed"): 0.36,
        },
        rel=0.03,
    )
    found = {comparison.measure: comparison.stronger for comparison in summary.comparisons}
    assert found == {"mean_survival": "friction=0.6", "unharmed": "friction=0.6"}


def test_shindo_is_fitted_as_the_logarithm_that_it_is(tmp_path):
    def shaken(varied, trial):
        return outcome(
            "collapsed" if varied["shake.shindo"] > 5 + 2 * math.log10(STRENGTHS[trial] / 0.3) else "stands"
        )

    scenario = {"shake": {"motion": "quake", "duration_s": 2}}
    curve = read_batch(made_up(tmp_path, scenario, {"shake.shindo": "4.6:5.4:0.2"}, 300, shaken)).curves[1]
    assert curve.axis == "shindo"
    assert (curve.fit.median, curve.fit.beta) == pytest.approx((5, 0.2), abs=0.03)


def test_records_are_fitted_apart_and_together(tmp_path):
    files = [str(write_record(tmp_path / f"{name}.csv", hz)) for name, hz in (("a", 2), ("b", 3))]

    def shaken(varied, trial):
        strength = STRENGTHS[trial] * (1 + 0.3 * files.index(varied["shake.record"]))
        return outcome("collapsed" if varied["shake.peak_g"] > strength else "stands")

    vary = {"shake.record": files, "shake.peak_g": "0.2:0.5:0.1"}
    together, first, second = read_batch(made_up(tmp_path, {}, vary, 100, shaken)).curves[1::2]
    assert together.name.endswith("all records")
    assert first.fit.median < together.fit.median < second.fit.median


@pytest.mark.parametrize(
    ("verdict_at", "statement"),
    [
        (lambda peak, trial: "stands", "No trial collapsed, up to 0.3 g."),
        (lambda peak, trial: "collapsed", "Every trial collapsed, even at 0.1 g."),
        (
            lambda peak, trial: ["stands", "collapsed"][peak > 0.15],
            "none had collapsed at 0.1 g, and all had at 0.2",
        ),
        (
            lambda peak, trial: ["stands", "collapsed"][peak > 0.25 and trial > 3],
            "only 0.3 g gave mixed results",
        ),
        (lambda peak, trial: ["stands", "collapsed"][peak < 0.15], "failures did not grow more common"),
    ],
)
def test_plain_statements_stand_in_for_a_fit(tmp_path, verdict_at, statement):
    def shaken(varied, trial):
        return outcome(verdict_at(varied["shake.peak_g"], trial))

    curve = read_batch(made_up(tmp_path, SINE, {"shake.peak_g": "0.1:0.3:0.1"}, 8, shaken)).curves[1]
    assert curve.fit is None
    assert statement in curve.statement


def test_a_ramp_that_all_survive_is_not_fitted(tmp_path):
    summary = read_batch(made_up(tmp_path, {}, {}, 8, lambda *_: outcome("stands", 2.0)))
    assert (summary.designs[0].collapse_g.median, summary.designs[0].collapse_g.survived) == (None, 2.0)
    assert summary.curves[1].statement == "No trial collapsed, up to 2 g."


def test_pairing_finds_a_change_far_smaller_than_the_scatter(tmp_path):
    noise = np.random.default_rng(1).normal(0, 0.002, (3, 30))

    def tilted(varied, trial):
        index = ["perfect", "steady", "shaky"].index(varied["hand"])
        if (index, trial) == (2, 0):
            return outcome("unbuildable", 0.0)
        return outcome("collapsed", STRENGTHS[trial] + noise[index, trial] - 0.005 * (index == 2))

    same, weaker, *_ = read_batch(
        made_up(tmp_path, TILT, {"hand": "perfect,steady,shaky"}, 30, tilted)
    ).comparisons
    assert (same.stronger, same.statement, same.pairs) == (None, "no detectable difference", 30)
    assert (weaker.statement, weaker.pairs) == ("hand=perfect takes more to collapse", 29)
    assert weaker.interval[0] < -0.005 < weaker.interval[1] < 0


def test_many_comparisons_are_allowed_for(tmp_path):
    def shaken(varied, trial):
        return outcome("collapsed" if varied["castle.storeys"] > 1 and trial < 6 else "stands")

    (alone,) = read_batch(made_up(tmp_path, SINE, {"castle.storeys": "1,2"}, 9, shaken)).comparisons
    among = read_batch(made_up(tmp_path, SINE, {"castle.storeys": "1:6:1"}, 9, shaken)).comparisons
    assert (alone.p_value, alone.stronger) == (pytest.approx(1 / 32), "storeys=1")
    assert [(each.first, each.p_value, each.stronger) for each in among] == [
        ("storeys=1", pytest.approx(5 / 32), None)
    ] * 5


def test_survivors_of_a_ramp_cap_the_comparison(tmp_path):
    def tilted(varied, trial):
        return (
            outcome("stands", 0.5)
            if varied["castle.storeys"] == 1
            else outcome("collapsed", 0.2 + trial / 100)
        )

    (found,) = read_batch(made_up(tmp_path, TILT, {"castle.storeys": "1,2"}, 11, tilted)).comparisons
    assert (found.capped_at_g, found.stronger) == (0.5, "storeys=1")
    assert found.difference == pytest.approx(-0.25)


def test_sliding_is_read_from_its_field_and_not_from_the_notes(tmp_path):
    def shaken(_, trial):
        return outcome("stands") | {
            "slid_at_g": [0.4, None, 0.6][trial],
            "notes": ["It was sliding whole by 9.00 g"],
        }

    (design,) = read_batch(made_up(tmp_path, SINE, {}, 3, shaken)).designs
    assert (design.slid.count, design.slid_at_g) == (2, 0.5)


def test_a_card_is_lost_no_later_than_its_castle(tmp_path):
    row = outcome("collapsed", 0.5)
    row["collapse"] = row["collapse"] | {"cause": "slid", "peak_g": 0.3}
    (design,) = read_batch(made_up(tmp_path, TILT, {}, 3, lambda *_: row)).designs
    assert design.damage_g.median == design.collapse_g.median == 0.3


def test_unconverged_steps_are_reported(tmp_path):
    def shaken(_, trial):
        return outcome("stands") | {"unconverged_steps": [2, 0, 7, 1][trial]}

    summary = read_batch(made_up(tmp_path, SINE, {}, 4, shaken))
    assert (summary.designs[0].unconverged_trials, summary.designs[0].unconverged_steps) == (3, 10)
    (note,) = summary.notes
    assert note.startswith("In 3 of the trials the solver did not converge")
    assert "7 such steps" in note and note.endswith("--seed 2")
    assert "Steps that did not converge" in web_page(page_report(summary))
