"""PLSI communities (Das et al.): fitted in `maintain`, and kept up to date by every click.

A logged model may hold nothing of single readers. So it holds each community's clicks on each article, and a reader's
P(z|u) is found again from those by the same EM. New articles gather counts as they are clicked, and need no refit.
"""

import math
from collections.abc import Mapping

import numpy as np

from novinka.arrays import Array, Column, Columns, inline, kernel
from novinka.audience.clicks import RING, Clicks
from novinka.audience.steps import DAY, HALF_LIFE
from novinka.corpus import Catalog

COMMUNITIES, ROUNDS = 20, 50
LEAST_CLICKS, MOST_CLICKS = 10, 150_000  # to fit on
FOLDED_CLICKS, FOLDING_ROUNDS = 12, 3
_MOST_DOUBLINGS = 90.0  # a click's weight grows with time instead of older ones fading, and must fit a float32


def em_round(readers: Array, articles: Array, memberships: Array, tastes: Array) -> tuple[Array, Array]:
    """The next P(z|u) and P(s|z), with a row for each reader and article, and a column for each community."""
    by_reader, by_article = _expect(readers, articles, memberships, tastes)
    return by_reader / by_reader.sum(axis=1, keepdims=True), by_article / (by_article.sum(axis=0) + 1e-300)


def fit(clicks: Array) -> tuple[Array, Array, float]:
    """The articles clicked, each community's faded clicks on them, and the time of those counts."""
    _, readers = np.unique(clicks["reader"], return_inverse=True)
    numbers, articles = np.unique(clicks["article"], return_inverse=True)
    random, time = np.random.default_rng(0), float(clicks["time"].max())
    memberships = random.dirichlet(np.ones(COMMUNITIES), readers.max() + 1)
    tastes = random.dirichlet(np.ones(len(numbers)), COMMUNITIES).T.copy()
    for _ in range(ROUNDS):
        memberships, tastes = em_round(readers, articles, memberships, tastes)
    weights = np.exp2((clicks["time"] - time) / HALF_LIFE)
    counts = [np.bincount(articles, weights * column[readers]) for column in memberships.T]
    return numbers, np.stack(counts, axis=1).astype(np.float32), time


class Communities(Columns):
    def __init__(self) -> None:
        self.counts = Column(np.float32, mutable=True)  # per article and community; empty until the first fit
        self.totals = Column(np.float64, np.zeros(COMMUNITIES), mutable=True)
        self.fitted = Column(np.float64, [0, 0], mutable=True)  # the fit's time, and how many clicks there had been

    def is_due(self, clicks: Clicks, now: float) -> bool:
        """Whenever the clicks have doubled, and daily."""
        time, then = map(float, self.fitted.array)
        return len(clicks) - then >= (LEAST_CLICKS if now - time >= DAY else max(then, LEAST_CLICKS))

    def install(self, model: Mapping[str, Array], catalog: Catalog, clicks: Clicks) -> None:
        articles = catalog.ids.find_all(model["articles"].tobytes().decode().split("\n"))
        counts = np.zeros((len(catalog.ids), COMMUNITIES), np.float32)
        counts[articles[articles >= 0]] = model["counts"][articles >= 0]
        self.counts.adopt(counts.ravel())
        self.totals.array[:] = model["counts"].sum(axis=0, dtype=np.float64) + 1e-9
        self.fitted.array[:] = model["time"], len(clicks)

    def add(self, clicks: Clicks, first: int) -> None:
        """Count the clicks from this number on."""
        if len(self.counts):
            counts = self._table(len(clicks.of_article))
            _count(clicks.ring.array, first, len(clicks), self.fitted.array[0], counts, self.totals.array)

    def scores(self, opened: Array, articles: int) -> Array:
        """P(s|u) of every article, for a reader who opened these, newest first."""
        if not (len(self.counts) and len(opened)):
            return np.zeros(articles)
        counts, membership = self._table(articles), np.empty(COMMUNITIES)
        _fold_in(opened[:FOLDED_CLICKS], counts, self.totals.array, membership)
        scores: Array = (counts * (membership / self.totals.array)).sum(axis=1)
        return scores

    def _table(self, articles: int) -> Array:
        self.counts.pad(articles * COMMUNITIES)
        return self.counts.array.reshape(-1, COMMUNITIES)


@kernel
def _expect(readers: Array, articles: Array, memberships: Array, tastes: Array) -> tuple[Array, Array]:
    by_reader, by_article = np.zeros(memberships.shape), np.zeros(tastes.shape)
    for i in range(len(readers)):
        reader, article, total = readers[i], articles[i], 1e-300
        for z in range(tastes.shape[1]):
            total += memberships[reader, z] * tastes[article, z]
        for z in range(tastes.shape[1]):
            share = memberships[reader, z] * tastes[article, z] * (1 / total) + 1e-30  # keeps clear of denormals
            by_reader[reader, z] += share
            by_article[article, z] += share
    return by_reader, by_article


@kernel
def _fold_in(opened: Array, counts: Array, totals: Array, membership: Array) -> None:
    weights = np.empty(COMMUNITIES)
    membership[:] = 1 / COMMUNITIES
    for _ in range(FOLDING_ROUNDS):
        for z in range(COMMUNITIES):
            weights[z], membership[z] = membership[z] / totals[z], 1e-3
        for article in opened:
            scale = 1 / _weighed(counts, article, weights)
            for z in range(COMMUNITIES):
                membership[z] += weights[z] * counts[article, z] * scale
    membership /= membership.sum()


@inline
def _weighed(counts: Array, article: int, weights: Array) -> float:
    total = 1e-300
    for z in range(COMMUNITIES):
        total += weights[z] * counts[article, z]
    return total


@kernel
def _count(ring: Array, first: int, stop: int, fitted: float, counts: Array, totals: Array) -> None:
    opened, membership = np.empty(FOLDED_CLICKS, np.int32), np.empty(COMMUNITIES)
    for number in range(first, stop):
        link, count = number, 0
        while link >= max(number - RING // 2, 0) and count < FOLDED_CLICKS:  # not so far that batching would show
            opened[count], link = ring[link % RING].article, ring[link % RING].before
            count += 1
        _fold_in(opened[:count], counts, totals, membership)
        weight = math.exp2(min((ring[number % RING].time - fitted) / HALF_LIFE, _MOST_DOUBLINGS))
        for z in range(COMMUNITIES):
            counts[opened[0], z] += weight * membership[z]
            totals[z] += weight * membership[z]
