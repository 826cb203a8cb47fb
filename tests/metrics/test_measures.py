import math

import numpy as np
import pytest
from scipy import stats

from novinka import InputError, metrics
from novinka.metrics import Rankings, Ratio
from novinka.metrics.statistics import holm, percentile_interval, resampled

DCG = 2 / math.log2(3) + 1 / math.log2(5)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("P@2", 1 / 2),
        ("P(rel=2)@4", 1 / 4),
        ("RR", 1 / 2),
        ("RR@1", 0),
        ("AP", (1 / 2 + 2 / 4) / 3),
        ("AP@3", 1 / 2 / 3),
        ("CWL_AP", (1 / 2 + 2 / 4) / 2),
        ("nDCG", DCG / (4 + 2 / math.log2(3) + 1 / 2)),
        ("nDCG@2", 2 / math.log2(3) / (4 + 2 / math.log2(3))),
        ("R@4", 2 / 3),
        ("Rprec", 1 / 3),
        ("Success@1", 0),
        ("hr@2", 1),
        ("Judged@10", 3 / 5),
        ("AUC", 3 / 6),
        ("RBP(p=0.5)", 2 / 4 / 4 + 1 / 4 / 16),
        ("RBP(p=0.5, rel=1)", 1 / 4 + 1 / 16),
        ("RBP(p=.5,max_rel=2)@3", 1 / 4),
    ],
)
def test_by_the_definitions(name, expected):
    rankings = Rankings([[0, 2, None, 1, -1]], known=[[0, 1, 2, 4, -1]])
    assert metrics.means(rankings, [name]) == {name: pytest.approx(expected)}


def test_the_r_score_is_a_ratio_of_sums():
    ratio = metrics.per_list(Rankings([[1, 0, 1, 1, 0], [0, 0, 0, 0, 1], [0, 0]]), ["RScore"])["RScore"]
    assert ratio.values == pytest.approx([90.33, 50, math.nan], abs=0.01, nan_ok=True)
    assert ratio.mean == pytest.approx(78.97, abs=0.01)
    assert metrics.means(Rankings([[3, 5]]), ["RScore(alpha=2,d=3)"]) == {"RScore(alpha=2,d=3)": 50}


def test_auc_leaves_out_lists_with_one_kind():
    assert metrics.means(Rankings([[1, 0, 0], [0, 1, 0], [1, 1], [0], []]), ["AUC"]) == {"AUC": 0.75}


def test_one_long_list_does_not_widen_the_others():
    rankings = Rankings([np.ones(200_000), *[[0, 1]] * 20_000])
    assert sum(block.grades.size for _, block in rankings.blocks()) == 240_000
    assert metrics.means(rankings, ["RR"])["RR"] == pytest.approx(10_001 / 20_001)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("Q@10", "is not one of P, SDCG"),
        ("P@0", "whole number from 1"),
        ("RBP(p=1)", "below 1"),
        ("RBP(q=0.5)", "is not one of p, "),
        ("RBP(0.8)", "like p=0.8"),
        ("INST(max_rel=0)", "above min_rel"),
        ("P@@", "is not a measure"),
    ],
)
def test_a_wrong_name_says_why(name, cause):
    with pytest.raises(InputError, match=cause):
        metrics.measure(name)


def test_measures_of_use():
    assert metrics.click_through_rate(10, [None, 15, 16, 90]) == 0.4
    assert metrics.click_through_rate(10, [None, 15, 16, 90], long_reads=True) == 0.2
    assert metrics.repeat_rate(["new", "repeat", "update", "new", None]) == 0.25
    assert metrics.coverage([["a", "b"], ["b", "gone"]], "abcd") == 0.5
    assert math.isnan(metrics.click_through_rate(0, []))


def test_tests_and_intervals_agree_with_scipy():
    a, b = np.random.default_rng(1).random((2, 25))
    first, second, expected = Ratio(a, np.ones(25)), Ratio(b, np.ones(25)), stats.ttest_rel(a, b)
    found = metrics.t_interval(first, second)
    assert (found.low, found.high) == pytest.approx(tuple(expected.confidence_interval()))
    assert metrics.paired_p(first, second) == pytest.approx(expected.pvalue)
    assert metrics.paired_p(first, first) == 1
    assert holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])


def test_resampling_gives_the_textbook_interval():
    values = np.random.default_rng(2).normal(5, 2, 400)
    found = percentile_interval(values.mean(), resampled([Ratio(values, np.ones(400))])[0], 400)
    assert (found.low, found.high) == pytest.approx(
        values.mean() + np.array([-1.96, 1.96]) * stats.sem(values), abs=0.03
    )
