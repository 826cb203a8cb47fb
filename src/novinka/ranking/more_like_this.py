"""The baseline: Lucene's MoreLikeThis with Elasticsearch's defaults. It knows nothing of novelty."""

import numpy as np

from novinka.arrays import Array
from novinka.corpus import Corpus
from novinka.model import Pick
from novinka.ranking.picks import to_pick
from novinka.ranking.view import View

QUERY_TERMS, LEAST_COUNT, LEAST_FREQUENCY, MUST_MATCH = 25, 2, 5, 0.3
ENOUGH_TERMS = 10  # with fewer, as in a short text or a small store, both minimums are dropped
K1, B = 1.2, 0.75


def more_like_this(view: View, doc: int, limit: int) -> list[Pick]:
    """The unread docs that match best by BM25, repeats and all. Their verdicts are given, but play no part."""
    view = view.after_reading(doc)
    docs, scores = _matches(view.corpus, _query(view.corpus, doc))
    order = np.lexsort((-view.corpus.catalog.published.array[docs], -scores))
    order = order[view.visible[docs[order]]]
    best = order[:0]
    for start in range(0, len(order), 4 * limit):  # in batches, since a muted word is costly to look for
        batch = order[start : start + 4 * limit]
        best = np.concatenate((best, batch[view.welcome(docs[batch])]))[:limit]
        if len(best) == limit:
            break
    judged = zip(view.judge(docs[best]), scores[best].tolist(), strict=True)
    return [to_pick(view, found, score, "Has many of the same words") for found, score in judged]


def _query(corpus: Corpus, doc: int) -> Array:
    terms, counts = corpus.vectors.of(doc)
    frequency = corpus.vectors.frequency.array[terms]
    usable = (counts >= LEAST_COUNT) & (frequency >= LEAST_FREQUENCY)
    if usable.sum() < ENOUGH_TERMS:
        usable = frequency > 1
    weights = counts[usable] * (1 + np.log((corpus.vectors.population + 1) / (frequency[usable] + 1)))
    best: Array = terms[usable][(-weights).argsort(kind="stable")[:QUERY_TERMS]]
    return best


def _matches(corpus: Corpus, terms: Array) -> tuple[Array, Array]:
    vectors, postings = corpus.vectors, corpus.postings
    scores, matched = np.zeros(len(corpus)), np.zeros(len(corpus), np.uint8)
    usual_length = vectors.totals.array[1] / max(vectors.population, 1)
    for term in terms.tolist():
        frequency, run = vectors.frequency.array[term], postings.newest.array[term]
        idf = np.log1p((vectors.population - frequency + 0.5) / (frequency + 0.5))
        while run >= 0:
            span = slice(*postings.bounds.array[run : run + 2])
            docs, counts = postings.docs.array[span], postings.counts.array[span]
            scores[docs] += idf * counts / (counts + K1 * (1 - B + B * vectors.lengths.array[docs] / usual_length))
            matched[docs] += 1
            run = postings.earlier.array[run]
    docs = np.flatnonzero(matched >= max(int(MUST_MATCH * len(terms)), 1))
    return docs, scores[docs]
