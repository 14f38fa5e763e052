import math

import numpy as np
import pytest
from scipy import stats

from benchmarks.interval_coverage import BETA, CASES, MEDIAN, coverage
from castle_sim.stats.fragility import NoFitError, fit_lognormal
from castle_sim.stats.intervals import wilson
from castle_sim.stats.paired import paired_amounts, paired_outcomes
from castle_sim.stats.survival import censored_median

INF = math.inf


@pytest.mark.parametrize(("successes", "trials"), [(0, 1), (0, 20), (3, 20), (20, 20), (499, 1000)])
def test_wilson_agrees_with_scipy(successes, trials):
    expected = stats.binomtest(successes, trials).proportion_ci(method="wilson")
    assert wilson(successes, trials) == pytest.approx(tuple(expected))


def test_wilson_knows_nothing_without_trials():
    assert wilson(0, 0) == (0, 1)


@pytest.mark.parametrize("case", CASES)
def test_the_fit_recovers_the_truth(case):
    fit = fit_lognormal(*CASES[case](np.random.default_rng(1), 20_000))
    # About four standard errors. Ignoring the sine's steps would put the median 4% high.
    assert fit.median == pytest.approx(MEDIAN, rel=0.007)
    assert fit.beta == pytest.approx(BETA, rel=0.035)


@pytest.mark.parametrize("case", CASES)
def test_the_fit_agrees_with_scipy(case):
    low, high, seeds = CASES[case](np.random.default_rng(2), 40)
    with np.errstate(divide="ignore"):
        mean, deviation = stats.norm.fit(stats.CensoredData(interval=np.log(np.column_stack([low, high]))))
    fit = fit_lognormal(low, high, seeds)
    assert (fit.median, fit.beta) == pytest.approx((math.exp(mean), deviation), rel=1e-3)


@pytest.mark.parametrize("case", CASES)
def test_intervals_cover_as_often_as_they_claim(case):
    found = coverage(CASES[case], trials=100, repeats=300)
    assert found.pop("fitted") == 1
    # The standard error of a share of 300 is 1.3 points.
    assert all(0.91 <= share <= 0.99 for share in found.values()), found


def test_repeating_a_seed_is_no_new_evidence():
    low, high, seeds = CASES["five peaks, wholly the seed's"](np.random.default_rng(3), 200)
    once = fit_lognormal(low, high, seeds).median_interval
    tenfold = fit_lognormal(*(np.tile(values, 10) for values in (low, high, seeds))).median_interval
    assert tenfold == pytest.approx(once, rel=1e-3)


@pytest.mark.parametrize(
    ("brackets", "message"),
    [
        ([(1, INF), (2, INF)], "ended alike"),
        ([(0, 1), (0, 2)], "ended alike"),
        ([(1, INF), (2, INF), (0, 2), (0, 3)], "too sharp"),
        ([(1, 2), (2, 3)], "too sharp"),
        ([(0, 1), (2, INF)], "did not grow"),
        ([(0, 1), (1, INF), (0, 2), (2, INF)], "did not grow"),
    ],
)
def test_data_that_determine_no_curve(brackets, message):
    with pytest.raises(NoFitError, match=message):
        fit_lognormal(*np.array(brackets, float).T, np.arange(len(brackets)))


def test_any_brackets_give_a_finite_fit_or_a_reason():
    rng, fitted = np.random.default_rng(4), 0
    for _ in range(400):
        sizes = rng.choice(rng.lognormal(0, rng.choice([0.01, 1, 3]), 4), rng.integers(2, 30))
        kind = rng.integers(0, rng.integers(2, 4), len(sizes))
        low, high = np.choose(kind, [0, sizes, 0.99 * sizes]), np.choose(kind, [sizes, INF, sizes])
        try:
            fit = fit_lognormal(low, high, rng.integers(0, 8, len(sizes)))
        except NoFitError:
            continue
        fitted += 1
        assert 0 < fit.beta < INF
        assert 0 < fit.median < INF
        if fit.median_interval:
            assert fit.median_interval[0] < fit.median < fit.median_interval[1] < INF
    assert fitted > 150


def test_the_median_interval_is_the_textbook_pair_of_ranks():
    found = censored_median(np.arange(100.0, 0.0, -1), np.zeros(100))
    assert (found.median, found.interval, found.survivors) == (50, (40, 61), 0)


def test_survivors_rank_last_and_are_not_dropped():
    peaks = np.full(10, 9.0)
    found = censored_median(np.array([1, 2, 3, 4, 5, 6, *[INF] * 4]), peaks)
    assert (found.median, found.interval, found.survived) == (5, (2, None), 9)
    assert censored_median(np.array([1, 2, *[INF] * 8]), peaks).median is None


def test_five_trials_give_no_median_interval():
    assert censored_median(np.arange(5.0), np.zeros(5)).interval is None
    assert censored_median(np.arange(6.0), np.zeros(6)).interval == (0, 5)


def test_mcnemar_counts_only_the_pairs_that_disagree():
    found = paired_outcomes(np.array([1.0] * 9 + [-1.0] + [0.0] * 90), 0.95)
    assert found.p_value == pytest.approx(2 * 11 / 1024)
    assert 0 < found.interval[0] < found.mean == 0.08


def test_amounts_agree_with_scipy():
    differences = np.random.default_rng(5).normal(0.3, 1, 30)
    expected, found = stats.ttest_1samp(differences, 0), paired_amounts(differences, 0.95)
    assert (found.p_value, *found.interval) == pytest.approx(
        (expected.pvalue, *expected.confidence_interval())
    )


def test_a_few_equal_steps_prove_nothing():
    assert paired_amounts(np.full(3, 0.025), 0.95).p_value == 0.25
    assert paired_amounts(np.zeros(50), 0.95).p_value == 1


@pytest.mark.parametrize("pairs", [4, 10, 100])
def test_equal_designs_are_seldom_told_apart(pairs):
    steps = np.random.default_rng(6).lognormal(0, 0.1, (2, 600, pairs)) // 0.1
    alarms = [paired_amounts(differences, 0.95).p_value < 0.05 for differences in steps[0] - steps[1]]
    assert np.mean(alarms) < 0.07
