"""Topics joined across days, and the findings of the dynamics study. Topics are numbered on from day to day."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from novinka.arrays import Array
from novinka.topics.days import DayModel
from novinka.topics.ranks import TOP_TERMS, topic_novelty

LONG_ENOUGH = 3  # days with a novelty, for a storyline's peak to have a place


class Course(NamedTuple):
    """One storyline. All but `topics` are per day."""

    topics: Array
    days: Array
    novelty: Array  # the mean over its topics
    sizes: Array


class Graph(NamedTuple):
    day: Array  # per topic
    novelty: Array  # per topic; NaN where the day before has no topics
    links: list[tuple[int, int, float]]  # older topic, newer topic, cosine
    storylines: list[Course]  # the one with the most articles first


class Findings(NamedTuple):
    """Each is None if there is nothing to measure it on."""

    lone_topic_share: float | None
    falling_link_share: float | None
    peak_position: float | None
    midway_peak_share: float | None
    novelty_size_correlation: float | None


def join(days: Sequence[DayModel | None], threshold: float, top: int = TOP_TERMS) -> Graph:
    """`days` are consecutive, None for an empty one, and number their terms alike."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    counts = [len(model.terms) if model else 0 for model in days]
    first = np.cumsum([0, *counts]).tolist()
    day = np.repeat(np.arange(len(days)), counts)
    novelty, sizes = np.full(len(day), np.nan), np.zeros(len(day), np.int64)
    links: list[tuple[int, int, float]] = []
    for number, (before, today) in enumerate(zip([None, *days], days, strict=False)):
        topics = slice(first[number], first[number + 1])
        if today:
            sizes[topics] = np.bincount(today.topic_of[today.topic_of >= 0], minlength=counts[number])
        if today and before:
            known = before.terms[:, :top]
            novelty[topics] = topic_novelty(today.terms[:, :top], today.weights[:, :top], known, len(known))
            cosines = _cosines(before, today)
            for older, newer in np.argwhere(cosines >= threshold).tolist():
                links.append((first[number - 1] + older, first[number] + newer, float(cosines[older, newer])))

    ends = np.array([link[:2] for link in links], np.int64).reshape(-1, 2).T
    _, component = connected_components(coo_array((np.ones(len(links)), tuple(ends)), (len(day),) * 2), directed=False)
    storylines = []
    for number in np.unique(component[ends[0]]):
        members = np.flatnonzero(component == number)
        dates, starts, widths = np.unique(day[members], return_index=True, return_counts=True)
        means = np.add.reduceat(novelty[members], starts) / widths
        storylines.append(Course(members, dates, means, np.add.reduceat(sizes[members], starts)))
    return Graph(day, novelty, links, sorted(storylines, key=lambda course: -course.sizes.sum()))


def findings(graph: Graph) -> Findings:
    joined = {topic for link in graph.links for topic in link[:2]}
    changes = [graph.novelty[newer] - graph.novelty[older] for older, newer, _ in graph.links]
    valued = [(c.novelty[known], c.sizes[known]) for c in graph.storylines for known in [~np.isnan(c.novelty)]]
    peaks = [novelty.argmax() / (len(novelty) - 1) for novelty, _ in valued if len(novelty) >= LONG_ENOUGH]
    points = np.hstack([np.zeros((2, 0)), *map(np.stack, valued)])
    varied = points.size > 0 and np.ptp(points, axis=1).all()
    return Findings(
        lone_topic_share=_mean([topic not in joined for topic in range(len(graph.day))]),
        falling_link_share=_mean([change < 0 for change in changes if not np.isnan(change)]),
        peak_position=_mean(peaks),
        midway_peak_share=_mean([0 < peak < 1 for peak in peaks]),
        novelty_size_correlation=float(np.corrcoef(points)[0, 1]) if varied else None,
    )


def _cosines(before: DayModel, today: DayModel) -> Array:
    shared = np.intersect1d(before.terms, today.terms)

    def on_shared_terms(model: DayModel) -> Array:
        rows, places = np.isin(model.terms, shared).nonzero()
        dense = np.zeros((len(model.terms), len(shared)))
        dense[rows, shared.searchsorted(model.terms[rows, places])] = model.weights[rows, places]
        unit: Array = dense / np.linalg.norm(model.weights.astype(float), axis=1, keepdims=True)
        return unit

    cosines: Array = (on_shared_terms(before) @ on_shared_terms(today).T).round(6)  # whatever the order of the sum
    return cosines


def _mean(values: Sequence[Any]) -> float | None:
    return float(np.mean(values)) if values else None
