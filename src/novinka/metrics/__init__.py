"""Ranking metrics, on arrays or TREC files. This package needs no store and no engine. See docs/evaluation.md."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from novinka.metrics.cwl import Curves, Expectation, Position, UserModel
from novinka.metrics.measures import Measure, ModelMeasure, measure, per_list
from novinka.metrics.models import adaptive_insq, average_precision, insq, inst, precision, rbp, reciprocal_rank, sdcg
from novinka.metrics.rankings import Rankings
from novinka.metrics.statistics import Estimate, Ratio, paired_p, t_interval
from novinka.metrics.usage import click_through_rate, coverage, repeat_rate

if TYPE_CHECKING:
    from novinka.metrics.trec import Source

__all__ = [
    "Curves",
    "Estimate",
    "Expectation",
    "Measure",
    "ModelMeasure",
    "Position",
    "Rankings",
    "Ratio",
    "UserModel",
    "adaptive_insq",
    "average_precision",
    "click_through_rate",
    "coverage",
    "evaluate",
    "insq",
    "inst",
    "means",
    "measure",
    "paired_p",
    "per_list",
    "precision",
    "rbp",
    "read_rankings",
    "reciprocal_rank",
    "repeat_rate",
    "sdcg",
    "t_interval",
]


def evaluate(qrels: Source, run: Source, measures: Iterable[str | Measure]) -> dict[str, float]:
    """Each measure's mean over the judged queries. A source is a TREC file, or `{query: {doc: number}}`."""
    return means(read_rankings(qrels, run), measures)


def means(rankings: Rankings, measures: Iterable[str | Measure]) -> dict[str, float]:
    return {name: ratio.mean for name, ratio in per_list(rankings, measures).items()}


def read_rankings(qrels: Source, run: Source) -> Rankings:
    from novinka.metrics.trec import Judgments  # Polars takes longer to load than all the rest

    return Judgments(qrels).of(run).rankings
