"""The worked examples of docs/methods/metrics.md, and the laws of C/W/L."""

import math
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from novinka import InputError, metrics
from novinka.metrics import ModelMeasure, Rankings, UserModel

BINARY, GRADED = [1, 0, 1, 1, 0], [0, 0.5, 1, 0, 0.25]
MODELS = {
    "P@5": metrics.precision(5),
    "SDCG@5": metrics.sdcg(5),
    "RBP(p=0.8)": metrics.rbp(0.8),
    "RR": metrics.reciprocal_rank(),
    "CWL_AP": metrics.average_precision(),
    "INSQ(T=2)": metrics.insq(2),
    "INSQ'(T=2)": metrics.adaptive_insq(2),
    "INST(T=2)": metrics.inst(2),
}
gain_lists = st.lists(st.sampled_from([0, 0, 0.25, 0.5, 1, None]), max_size=12)


def near(expected):
    return pytest.approx(expected, abs=1e-4, nan_ok=True)


@pytest.mark.parametrize(
    ("name", "score", "depth", "residual", "graded"),
    [
        ("P@5", 0.6, 5, 0, 0.35),
        ("SDCG@5", 0.6548, 2.9485, 0, 0.3094),
        ("RBP(p=0.8)", 0.4304, 5, 0.3277, 0.2285),
        ("RR", 1, 1, math.nan, 0.25),
        ("CWL_AP", 0.8056, 1.8947, math.nan, 0.4071),
        ("INSQ(T=2)", 0.39, 4.5412, 0.414, 0.1821),
        ("INSQ'(T=2)", 0.4974, 3.1973, 0.2766, 0.2135),
        ("INST(T=2)", 0.5357, 2.9688, 0.1949, 0.2135),
    ],
)
def test_worked_examples(name, score, depth, residual, graded):
    found = MODELS[name].score(BINARY)
    assert (found.score, found.depth, found.residual) == near((score, depth, residual))
    assert found.total_gain == pytest.approx(score * depth, abs=1e-3)
    assert metrics.per_list(Rankings([BINARY, GRADED]), [name])[name].values == near([score, graded])
    assert metrics.measure(name).reading(Rankings([BINARY]))[:3] == near((depth, found.total_gain, residual))


def test_worked_continuations_and_residuals():
    assert near([0.64, 0.6944, 0.7347, 0.7656, 0.7901]) == metrics.insq(2).curves(BINARY).C
    assert near([0.5625, 0.64, 0.64, 0.6944, 0.7347]) == metrics.adaptive_insq(2).curves(BINARY).C
    assert near([0.5625, 0.64, 0.64, 0.64, 0.6944]) == metrics.inst(2).curves(BINARY).C
    assert metrics.adaptive_insq(2).score(GRADED).residual == near(0.3118)
    assert metrics.inst(2).score(GRADED).residual == near(0.2284)
    assert metrics.inst(1).score([1, 1, 1, 0, 0]).score == near(0.9702)


@pytest.mark.parametrize(
    ("model", "with_gain"), [(metrics.insq, 2.5797), (metrics.adaptive_insq, 1.6449), (metrics.inst, 1.3333)]
)
def test_worked_depths(model, with_gain):
    assert model(1).score([]).depth == near(2.5797)
    assert model(1).score(np.ones(100_000)).depth == near(with_gain)


def test_at_the_depth_of_cwl_eval():
    found = metrics.means(Rankings([BINARY]), ["INSQ(T=2,depth=1000)", "INST(T=2,depth=1000)", "INST(T=1,depth=5)"])
    assert list(found.values())[:2] == near([0.3914, 0.5364])
    assert metrics.means(Rankings([[1, 1, 1, 0, 0]]), "INST(T=1,depth=5)") == near({"INST(T=1,depth=5)": 0.9831})


@given(gain_lists, st.sampled_from([0.5, 1, 2.3, 7]), st.sampled_from(["insq", "adaptive_insq", "inst"]))
def test_exact_tails_match_sums_by_the_definition(gains, target, name):
    def by_definition(unknown):
        r = np.full(20_000, float(unknown))
        r[: len(gains)] = [unknown if gain is None else gain for gain in gains]
        wanted = {"insq": target, "inst": target - r.cumsum(), "adaptive_insq": np.maximum(target - r.cumsum(), 0)}
        m = np.arange(1, len(r) + 1) + target + wanted[name]
        reached = np.append(1, (((m - 1) / m) ** 2).cumprod())
        rest = reached[-1] * m[-1]  # an integral stands for the ranks left
        return (reached[:-1] @ r + unknown * rest) / (reached[:-1].sum() + rest)

    found = getattr(metrics, name)(target).score(gains)
    assert (found.score, found.score + found.residual) == pytest.approx((by_definition(0), by_definition(1)), abs=1e-6)


@given(gain_lists, st.sampled_from(sorted(MODELS)))
def test_the_curves_agree_with_each_other_and_with_the_score(gains, name):
    gains = np.nan_to_num(np.array([*gains, 1], float))
    (going_on, attention, last), found = MODELS[name].curves(gains), MODELS[name].score(gains)
    assert attention @ gains == pytest.approx(found.score)
    assert 1 / attention[0] == pytest.approx(found.depth)
    assert attention[1:] == pytest.approx(attention[:-1] * going_on[:-1])
    assert last @ gains.cumsum() + (1 - last.sum()) * gains.sum() == pytest.approx(found.total_gain)


@given(st.lists(gain_lists, min_size=1, max_size=6), st.sampled_from(sorted(MODELS)))
def test_a_list_scores_the_same_among_others(lists, name):
    alone = [MODELS[name].score(gains).score for gains in lists]
    assert metrics.per_list(Rankings(lists), [name])[name].values == pytest.approx(alone)


def test_a_continuation_function_is_all_that_a_new_metric_needs():
    assert UserModel(lambda at: 0.8).score(BINARY) == near(tuple(metrics.rbp(0.8).score(BINARY)))
    assert UserModel(metrics.inst(2).continuation).score(BINARY) == near(tuple(metrics.inst(2).score(BINARY)))
    sated = ModelMeasure("sated", UserModel(lambda at: np.where(at.found < 2, 0.5, 0)))
    assert metrics.means(Rankings([[1, 1, 1], [0, 1]]), [sated]) == {"sated": pytest.approx((1 + 0.5 / 2) / 2)}
    with pytest.raises(InputError, match="from 0 to 1"):
        UserModel(lambda at: 1.5).score([1])


def test_mean_curves_follow_the_readers_who_get_there():
    going_on, attention, last = metrics.measure("RR").reading(Rankings([[1, 1], [0, 0, 1], [0]]), ranks=4).curves
    assert going_on == near([0.5, 1, 0, math.nan])
    assert attention == near([2 / 3, 1 / 6, 1 / 6, 0])
    assert last == near([0.5, 0, 0.5, 0])


def test_lists_with_nothing_in_them():
    assert [model.score([]).score for model in MODELS.values()] == [0] * len(MODELS)
    assert math.isnan(metrics.reciprocal_rank().score([0, 0]).depth)
    assert math.isnan(metrics.average_precision().score([0, 0]).depth)
    assert metrics.precision(10).score([1]) == pytest.approx((0.1, 10, 1, 0.9))
    assert metrics.sdcg(3).score([1]).score == pytest.approx(1 / (1 + 1 / math.log2(3) + 0.5))


@pytest.mark.parametrize(
    "wrong",
    [
        lambda: metrics.rbp(1),
        lambda: metrics.precision(0),
        lambda: metrics.inst(0.4),
        lambda: metrics.rbp().score([2]),
        lambda: metrics.rbp().score([-0.5]),
        lambda: metrics.rbp().score(["a"]),
        lambda: Rankings([1, 0, 1]),
        lambda: Rankings([[1]], known=[[1], [1]]),
    ],
)
def test_meaningless_input_is_refused(wrong):
    with pytest.raises(InputError):
        wrong()


def test_the_package_loads_nothing_heavy():
    check = "import sys, novinka.metrics; print({'numba', 'sqlalchemy', 'polars', 'scipy'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", check], capture_output=True, text=True).stdout == "set()\n"
