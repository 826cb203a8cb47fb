"""How much a topic tells someone who has read certain texts (Tomlein and Tvarožek, 2014)."""

import numpy as np

from novinka.arrays import Array

TOP_TERMS = 20
PRESENT = 0.1  # a topic with this share of a doc is one of the doc's topics


def top_terms(weights: Array, count: int) -> tuple[Array, Array]:
    """Each topic's heaviest rows of (terms, topics) weights, and their weights: both (topics, count), best first."""
    rows = (-weights.T).argsort(axis=1, kind="stable")[:, :count]
    return rows, np.take_along_axis(weights.T, rows, axis=1)


def present(mixtures: Array) -> Array:
    """The mixtures with only each doc's own topics left: those of some weight, and always the strongest."""
    return np.where(mixtures >= np.minimum(mixtures.max(axis=1, keepdims=True), PRESENT), mixtures, 0)


def pairs_of(mixture: Array) -> Array:
    """The unordered pairs of one doc's topics, as two rows. A single topic pairs with itself."""
    topics = np.flatnonzero(present(mixture[None]))
    return topics[np.array(np.triu_indices(len(topics), int(len(topics) > 1)))]


def pair_weights(mixtures: Array, pairs: Array) -> Array:
    """(docs, pairs): the product of the two topics' shares, or 0 if the pair is not one of the doc's."""
    own = present(mixtures)
    is_single = np.count_nonzero(own, axis=1, keepdims=True) == 1
    weights: Array = own[:, pairs[0]] * own[:, pairs[1]] * (is_single == (pairs[0] == pairs[1]))
    return weights


def history_idf(terms: Array, known: Array, read: int) -> Array:
    """Each term's idf among `read` texts. `known` lists each text's distinct terms, one text after another."""
    known = np.sort(known, axis=None)
    idf: Array = np.log((read + 1) / (known.searchsorted(terms, "right") - known.searchsorted(terms) + 0.5))
    return idf


def topic_novelty(terms: Array, weights: Array, known: Array, read: int) -> Array:
    """TN of each topic, given its top terms. Their weights are not renormalised, so a diffuse topic scores low."""
    novelty: Array = (history_idf(terms, known, read) * weights).mean(axis=1)
    return novelty
