"""The candidates for "read next" and the catch-up: docs on one doc's subject."""

from typing import NamedTuple

import numpy as np

from novinka.arrays import Array
from novinka.novelty.nearby import key_terms, search
from novinka.ranking.view import View

FEEDBACK_DOCS, FEEDBACK_TERMS, FEEDBACK_POWER = 20, 20, 2.0
OWN = 1.0
SEARCHED = 300
LEADERS = 10  # relevance is measured against the mean of this many
LEAST_RELEVANCE = 0.25
KNOWN_DOCS = 24


class Related(NamedTuple):
    docs: Array  # that the reader would welcome, most relevant first
    relevance: Array  # about 1 for the closest
    known: Array  # docs on the subject of which the reader knows some or all


def related(view: View, doc: int, count: int) -> Related:
    """Searches twice: for the doc's own key terms, then for those of its closest matches, which stand for its subject."""
    corpus = view.corpus
    docs, scores = search(corpus, key_terms(corpus, np.array([doc]), np.ones(1)), doc, view.visible, FEEDBACK_DOCS)
    if not len(docs):
        return Related(docs, scores, docs)
    query = key_terms(corpus, docs, scores**FEEDBACK_POWER, FEEDBACK_TERMS)
    docs, scores = search(corpus, query, doc, view.visible, max(SEARCHED, 2 * count))
    relevance = scores / scores[:LEADERS].mean()
    near = relevance >= LEAST_RELEVANCE
    docs, relevance = docs[near], relevance[near]
    welcome = view.welcome(docs)
    return Related(
        docs[welcome][:count], relevance[welcome][:count], docs[view.reader.knowledge.has(docs)][:KNOWN_DOCS]
    )
