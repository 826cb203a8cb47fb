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


def history_idf(terms: Array, known: Array, read: int) -> Array:
    """Each term's idf among `read` texts. `known` lists each text's distinct terms, one text after another."""
    known = np.sort(known, axis=None)
    idf: Array = np.log((read + 1) / (known.searchsorted(terms, "right") - known.searchsorted(terms) + 0.5))
    return idf


def topic_novelty(terms: Array, weights: Array, known: Array, read: int) -> Array:
    """TN of each topic, given its top terms. Their weights are not renormalised, so a diffuse topic scores low."""
    novelty: Array = (history_idf(terms, known, read) * weights).mean(axis=1)
    return novelty
