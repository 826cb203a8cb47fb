"""The five novelty scores that Tomlein and Tvarožek (2014) compared. Higher is more novel.

The first five functions are the formulas. `published_novelty` applies one to docs, by its name.
"""

from typing import NamedTuple

import numpy as np

from novinka.arrays import Array
from novinka.corpus import Corpus
from novinka.novelty.knowledge import Knowledge
from novinka.topics import TopicModel
from novinka.topics.ranks import history_idf, pair_weights, pairs_of, present, topic_novelty

TOPIC_METHODS = ("topic-rank", "topic-pairs", "jensen-shannon")  # these need a topic model
PUBLISHED_METHODS = (*TOPIC_METHODS, "idf", "cosine")


class Rows(NamedTuple):
    """Some docs' term vectors, one entry for each term of each."""

    size: int
    row: Array
    terms: Array
    values: Array

    def sums(self, values: Array) -> Array:
        return np.bincount(self.row, values, self.size)


def inverse_cosine(docs: Rows, read: Rows) -> Array:
    from scipy.sparse import csr_array

    width = 1 + max(docs.terms.max(initial=0), read.terms.max(initial=0))
    ours, theirs = (
        csr_array((r.values / np.sqrt(r.sums(r.values**2))[r.row], (r.row, r.terms)), (r.size, width))
        for r in (docs, read)
    )
    scores: Array = 1 - (theirs @ ours.T).toarray().max(axis=0, initial=0)
    return scores


def idf_novelty(docs: Rows, read: Rows) -> Array:
    idf = history_idf(docs.terms, read.terms, read.size)
    return _share(docs.sums(docs.values * idf), docs.sums(docs.values))


def jensen_shannon(mixtures: Array, read: Array) -> Array:
    read = read[read.any(axis=1)].astype(np.float64)
    theirs = _entropy(read)
    return np.array([(_entropy((one + read) / 2) - (_entropy(one) + theirs) / 2).min(initial=1) for one in mixtures])


def unseen_pairs(mixtures: Array, read: Array) -> Array:
    scores = np.zeros(len(mixtures))
    for i, pairs in enumerate(map(pairs_of, mixtures)):
        weights = pair_weights(mixtures[i : i + 1], pairs)[0]
        scores[i] = _share(weights[~pair_weights(read, pairs).any(axis=0)].sum(), weights.sum())
    return scores


def topic_rank(mixtures: Array, top_terms: Array, top_weights: Array, read: Rows) -> Array:
    own = present(mixtures)
    return _share(own @ topic_novelty(top_terms, top_weights, read.terms, read.size), own.sum(axis=1))


def published_novelty(
    method: str, corpus: Corpus, model: TopicModel | None, docs: Array, knowledge: Knowledge
) -> Array:
    """Each doc's score against the docs known whole, from 0 to 1. One with no usable terms scores 0.

    `idf` and `topic-rank` grow with the history, so each is divided by the most that it could be.
    """
    read = knowledge.whole(corpus)
    most_idf, usable = np.log(2 * (len(read) + 1)), corpus.vectors.lengths.array[docs] > 0
    if method == "cosine":
        scores = inverse_cosine(tf_idf(corpus, docs), tf_idf(corpus, read))
    elif method == "idf":
        scores = idf_novelty(term_counts(corpus, docs), term_counts(corpus, read)) / most_idf
    elif model is None:
        return np.zeros(len(docs))
    else:
        mixtures = model.mixtures(corpus, docs)
        usable &= mixtures.any(axis=1)
        if method == "topic-rank":
            terms, weights = model.top
            scores = topic_rank(mixtures, terms, weights, term_counts(corpus, read)) * terms.shape[1] / most_idf
        else:
            scores = (unseen_pairs if method == "topic-pairs" else jensen_shannon)(
                mixtures, model.mixtures(corpus, read)
            )
    return np.where(usable, np.clip(scores, 0, 1).round(6), 0)  # rounded, so that equals tie


def term_counts(corpus: Corpus, docs: Array) -> Rows:
    vectors = corpus.vectors
    starts = vectors.bounds.array[docs]
    sizes = vectors.bounds.array[docs + 1] - starts
    row = np.repeat(np.arange(len(docs)), sizes)
    places = np.arange(len(row)) + (starts - sizes.cumsum() + sizes)[row]
    return Rows(len(docs), row, vectors.terms.array[places], vectors.counts.array[places].astype(np.float64))


def tf_idf(corpus: Corpus, docs: Array) -> Rows:
    rows, vectors = term_counts(corpus, docs), corpus.vectors
    idf = np.log((vectors.population + 1) / (vectors.frequency.array[rows.terms] + 0.5))
    return rows._replace(values=rows.values * idf)


def _entropy(shares: Array) -> Array:
    bits: Array = -(shares * np.log2(np.where(shares > 0, shares, 1), dtype=np.float64)).sum(axis=-1)
    return bits


def _share(part: Array, whole: Array) -> Array:
    share: Array = part / np.where(whole > 0, whole, 1)
    return share
