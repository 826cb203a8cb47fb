"""The models that differ only in their weights: BM25, the vector model and its kin, and binary independence."""

import math

import numpy as np
from msgspec import Struct

from novinka.arrays import Array
from novinka.search.collection import Collection, entries_of
from novinka.search.feedback import with_feedback
from novinka.search.query import Query
from novinka.search.scores import KERNEL_BEST, MATCHES, RELATED, Parts, Ranking, Request, Scores, Sum, Weighted
from novinka.search.words import ENTRY

ACTIVE, SPREAD = 0.1, 0.5  # the cosine from which a doc excites its terms, and how strongly they join the query
BIR_DOCS, BIR_ROUNDS = 5, 10


def bm25(collection: Collection, said: Weighted, _: Request) -> Sum:
    """As in Lucene."""
    return Sum(collection, [(word, count * word.idf) for word, count in said], collection.damping, True)


class PlainBm25(Struct):
    """BM25 of the words as typed, whose entries the dictionary keeps ready."""

    query: Query
    reason: str = MATCHES

    def best(self, allowed: Array, count: int) -> tuple[Array, Array]:
        if count > KERNEL_BEST:
            return self.whole().best(allowed, count)
        collection = self.query.collection
        return collection.best(np.frombuffer(self.query.packed, ENTRY), collection.damping, True, allowed, count)

    def whole(self) -> Scores:
        collection = self.query.collection
        return Sum(collection, [(word, word.idf) for word in self.query.words], collection.damping, True).whole()


def bm25_as_asked(query: Query, request: Request) -> Ranking:
    if request.feedback or request.relevant is not None:
        return with_feedback(bm25, query, request)
    return PlainBm25(query)


def vector(collection: Collection, said: Weighted, _: Request) -> Ranking:
    """The cosine. A belief network with a constant prior gives the same sum."""
    weighted = [(word, weight * collection.idf_of(word)) for word, weight in unit_query(collection, said)]
    cosines = Sum(collection, weighted, collection.norms)
    if all(weight for _, weight in weighted):
        return cosines
    scores = cosines.whole()  # a word that is in every doc weighs nothing, but is found all the same
    scores.found = collection.counts(*(word for word, _ in said)) > 0
    return scores


def unit_query(collection: Collection, said: Weighted) -> Weighted:
    """Salton and Buckley's weights, scaled to length 1. Those of feedback, which are not counts, are kept in ratio."""
    most = max((count for _, count in said), default=1)
    counted = all(isinstance(count, int) for _, count in said)
    weights = [(0.5 + 0.5 * count / most if counted else count) * collection.idf_of(word) for word, count in said]
    length = math.hypot(*weights) or 1
    return [(word, weight / length) for (word, _), weight in zip(said, weights, strict=True)]


def neural(collection: Collection, said: Weighted, request: Request) -> Scores:
    """Spreading activation, for one round: from the query to the docs, to their terms, and to the docs again."""
    first = vector(collection, said, request).whole()
    active = np.flatnonzero((first.values >= ACTIVE) & request.allowed)
    if not len(active):
        return first
    excited = collection.blend(active, first.values[active] / collection.norms[active]) * collection.idf
    excited *= SPREAD / np.linalg.norm(excited)
    terms = np.flatnonzero(excited)
    spread = collection.sums(entries_of(terms, (excited * collection.idf)[terms]), collection.norms)
    for word, weight in unit_query(collection, said):
        excited[collection.term_of(word)] += weight
    length = float(np.linalg.norm(excited))

    def parts(docs: Array) -> Parts:
        yield from ((name, part / length) for name, part in first.parts(docs))
        yield "(spread)", spread[docs] / length

    return Scores((first.values + spread) / length, first.found | (spread > 0), parts, RELATED)


def bir(query: Query, request: Request) -> Scores:
    """The odds of relevance, estimated from the marked docs, or again and again from the best ones."""
    collection, words = query.collection, list(dict.fromkeys(query.words))
    found = collection.counts(*words) > 0

    def ranked(relevant: Array) -> Scores:
        having, size = collection.blend(relevant, np.ones(len(relevant)), presence=True), len(relevant)
        weighted = []
        for word in words:
            among = min(having[list(word.terms)].sum(), size, word.frequency)
            p = (among + 0.5) / (size + 1)
            u = min((word.frequency - among + 0.5) / (max(collection.population - size, 0) + 1), 1 - 1e-9)
            weighted.append((word, math.log(p / (1 - p)) + math.log((1 - u) / u)))
        scores = Sum(collection, weighted, collection.tiny, True).whole()
        return Scores(scores.values, found, scores.parts, MATCHES)  # a weight may be below 0

    if request.relevant is not None:
        return ranked(request.relevant)
    taken = BIR_DOCS if request.feedback is None else request.feedback
    scores = ranked(top := np.zeros(0, np.int64))
    for _ in range(BIR_ROUNDS if taken else 0):
        before, top = top, np.sort(scores.best(request.allowed, taken)[0])
        if np.array_equal(before, top):
            break
        scores = ranked(top)
    return scores
