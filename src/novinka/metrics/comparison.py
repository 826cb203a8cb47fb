"""Several runs against one set of judgments, each compared with the first."""

from collections.abc import Mapping, Sequence

import msgspec

from novinka.metrics.measures import Measure, ModelMeasure, per_list
from novinka.metrics.rankings import Rankings
from novinka.metrics.statistics import Estimate, holm, paired_p, t_interval


class Score(msgspec.Struct, omit_defaults=True):
    """One run by one measure."""

    mean: Estimate
    queries: dict[str, float]
    difference: Estimate | None = None  # from the first run
    p: float | None = None  # of the paired t-test, corrected by Holm's method for the number of runs
    depth: float | None = None  # this and the rest are a user model's
    total_gain: float | None = None
    residual: float | None = None
    curves: dict[str, list[float]] = {}  # C, W and L at the first ranks


def compare(runs: Mapping[str, Rankings], measures: Sequence[Measure]) -> dict[str, dict[str, Score]]:
    """By run, and then by measure. The runs must cover the same queries, in one order."""
    ratios = {run: per_list(rankings, measures) for run, rankings in runs.items()}
    first, *others = runs
    scores: dict[str, dict[str, Score]] = {run: {} for run in runs}
    for measure in measures:
        name, base = measure.name, ratios[first][measure.name]
        for run, rankings in runs.items():
            values = dict(zip(rankings.names, ratios[run][name].values.tolist(), strict=True))
            score = scores[run][name] = Score(_bounded(t_interval(ratios[run][name]), measure.most), values)
            if isinstance(measure, ModelMeasure):
                score.depth, score.total_gain, score.residual, curves = measure.reading(rankings)
                score.curves = {letter: curve.tolist() for letter, curve in curves._asdict().items()}
        for run, p in zip(others, holm([paired_p(ratios[run][name], base) for run in others]), strict=True):
            scores[run][name].difference, scores[run][name].p = t_interval(ratios[run][name], base), p
    return scores


def _bounded(mean: Estimate, most: float) -> Estimate:
    return Estimate(mean.value, max(mean.low, 0), min(mean.high, most))
