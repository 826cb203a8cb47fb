"""What a replay found. Intervals come from resampling readers, since one reader's clicks are not independent."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime

import msgspec
import numpy as np

from novinka import metrics
from novinka.evaluation.replay.trials import BASELINES, Task, Trial
from novinka.metrics import Estimate, Measure, Rankings, Ratio
from novinka.metrics.rankings import Array
from novinka.metrics.statistics import percentile_interval, resampled
from novinka.model import Pick

REPEATS = "Repeats"


class Result(msgspec.Struct):
    """One method on one group of readers."""

    scores: dict[str, Estimate]  # by measure, with the repeat rate last
    lead: Estimate  # over the group's best baseline, on the first measure
    coverage: float  # the share of all articles that it offered at least once


class Group(msgspec.Struct):
    trials: int
    readers: int
    best_baseline: str
    methods: dict[str, Result]


class Replay(msgspec.Struct):
    task: Task
    since: datetime
    until: datetime
    every: int
    limit: int
    events: int
    untimed: int  # events that were left out for having no time
    groups: dict[str, Group]  # "all"; "known", who had clicked before; and "new". An empty one is left out.


class Answers:
    """One method's answers, trial by trial."""

    def __init__(self) -> None:
        self.hits: list[list[bool]] = []
        self.offered: list[list[str]] = []
        self.repeats: list[int] = []

    def add(self, trial: Trial, picks: Sequence[Pick], limit: int) -> None:
        """What the method did not place of a list comes after what it did."""
        order = dict.fromkeys([*(pick.id for pick in picks), *trial.shown])
        self.hits.append([id in trial.clicked for id in order])
        self.offered.append([pick.id for pick in picks[:limit]])
        self.repeats.append(sum(pick.verdict == "repeat" for pick in picks[:limit]))


def tabulate(
    tested: Sequence[tuple[Trial, bool]],
    answers: Mapping[str, Answers],
    measures: Sequence[Measure],
    catalog: Collection[str],
) -> dict[str, Group]:
    """`tested` has each trial, and whether its reader was known by then."""
    relevant = [[1] * len(trial.clicked) for trial, _ in tested]
    ratios = {
        method: metrics.per_list(Rankings(given.hits, relevant), measures)
        | {REPEATS: Ratio(np.array(given.repeats, float), np.array(list(map(len, given.offered)), float))}
        for method, given in answers.items()
    }
    readers, known = np.array([trial.reader for trial, _ in tested], object), np.array([known for _, known in tested])
    groups = {}
    for name, chosen in (("all", known | True), ("known", known), ("new", ~known)):
        if len(rows := np.flatnonzero(chosen)):
            covered = {m: metrics.coverage((given.offered[i] for i in rows), catalog) for m, given in answers.items()}
            groups[name] = _group(ratios, rows, readers[rows], covered)
    return groups


def _group(ratios: dict[str, dict[str, Ratio]], rows: Array, readers: Array, covered: dict[str, float]) -> Group:
    names, whose = np.unique(readers, return_inverse=True)
    summed = {
        (method, measure): Ratio(ratio.parts[rows], ratio.weights[rows]).summed_by(whose, len(names))
        for method, by_measure in ratios.items()
        for measure, ratio in by_measure.items()
    }
    samples = dict(zip(summed, resampled(list(summed.values())), strict=True))
    estimates = {key: percentile_interval(ratio.mean, samples[key], len(names)) for key, ratio in summed.items()}
    first = next(iter(summed))[1]
    best = max(((method, first) for method in BASELINES), key=lambda key: estimates[key].value)
    results = {}
    for method, by_measure in ratios.items():
        own = method, first
        lead = percentile_interval(summed[own].mean - summed[best].mean, samples[own] - samples[best], len(names))
        results[method] = Result({name: estimates[method, name] for name in by_measure}, lead, covered[method])
    return Group(len(rows), len(names), best[0], results)
