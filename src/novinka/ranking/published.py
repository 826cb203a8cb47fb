"""The published methods and the baselines. Each scores the docs it is given, and says why in a few words."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from novinka.arrays import Array
from novinka.audience import covisits, interest
from novinka.audience.steps import HOUR
from novinka.ranking.scene import Scene, Taste

FLOOR = 0.1  # of the collaborative score in the product, or no unclicked article could ever be offered


class Method(NamedTuple):
    score: Callable[[Scene, Taste, Array], Array]
    reason: str  # for a score above 0
    of_others: bool = True  # whether that tells what other readers opened


def recency(scene: Scene, docs: Array) -> Array:
    """From 1 for the newest article. 0 for one that a replay knows of before its date."""
    hours = (scene.shelf.newest - scene.corpus.catalog.published.array[docs]) / HOUR
    scores: Array = (hours >= 0) / (1 + abs(hours))
    return scores


def _popular(scene: Scene, _: Taste, docs: Array) -> Array:
    """Clicks, with a half-life of an hour."""
    trends = scene.audience.trends
    heat = trends.heat.array[scene.corpus.catalog.article.array[docs]]
    scores: Array = np.exp2(np.minimum(heat - trends.clock(scene.now) / HOUR, 1000))
    return scores


def _interest(scene: Scene, taste: Taste, docs: Array) -> Array:
    shares = interest.predicted(taste.trend, taste.lifts)
    shares /= shares[scene.shelf.stocked].sum()  # not every number is a subject's
    scores: Array = shares[interest.subjects_of(scene.corpus.catalog, docs)]
    return scores


def _covisit(scene: Scene, taste: Taste, docs: Array) -> Array:
    now = scene.audience.trends.clock(scene.now)
    return _scaled(scene, covisits.covisitation(scene.audience.clicks, taste.articles, taste.times, now), docs)


def _minhash(scene: Scene, taste: Taste, docs: Array) -> Array:
    audience = scene.audience
    return _scaled(
        scene, audience.minhash.scores(audience.clicks, taste.reader, audience.trends.clock(scene.now)), docs
    )


def _plsi(scene: Scene, taste: Taste, docs: Array) -> Array:
    return _scaled(scene, scene.audience.communities.scores(taste.articles, len(scene.corpus.catalog.ids)), docs)


def _cf(scene: Scene, taste: Taste, docs: Array) -> Array:
    scores: Array = sum((method(scene, taste, docs) for method in (_covisit, _minhash, _plsi)), np.zeros(len(docs))) / 3
    return scores


def product(category: Array, collaborative: Array) -> Array:
    scores: Array = category * (FLOOR + (1 - FLOOR) * collaborative)
    return scores


def _interest_cf(scene: Scene, taste: Taste, docs: Array) -> Array:
    return product(_interest(scene, taste, docs), _cf(scene, taste, docs))


def _scaled(scene: Scene, by_article: Array, docs: Array) -> Array:
    scores: Array = by_article[scene.corpus.catalog.article.array[docs]]
    return scores / scores.max() if scores.any() else scores


METHODS = {
    "interest": Method(_interest, "From {subject}, by your lasting interest and today's trend", of_others=False),
    "covisit": Method(_covisit, "Read by people who read what you did"),
    "minhash": Method(_minhash, "Read by people whose reading overlaps with yours"),
    "plsi": Method(_plsi, "Read in the communities of readers that you belong to"),
    "cf": Method(_cf, "Read by people like you"),
    "interest-cf": Method(
        _interest_cf, "From {subject}, by your interest, today's trend and what people like you read"
    ),
    "latest": Method(lambda scene, _, docs: recency(scene, docs), "In order of publication", of_others=False),
    "popular": Method(_popular, "Among the most read"),
}
