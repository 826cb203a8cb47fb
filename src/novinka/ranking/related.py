"""The candidates for "read next" and the catch-up: docs on one doc's subject."""

from typing import NamedTuple

import numpy as np

from novinka.arrays import Array
from novinka.novelty.nearby import Query, key_terms, search
from novinka.ranking.view import View

FEEDBACK_DOCS, FEEDBACK_TERMS = 30, 32
FULL_LENGTH = 100  # terms; a text this long names its own subject, while a shorter one needs its matches' help
SEARCHED = 240
LEADERS = 10  # relevance is measured against the mean of this many
LEAST_RELEVANCE = 0.33
SAME_STORY = 1.3  # what a score is multiplied by
DISTANT = 0.6  # likewise, for an article from another time; halfway there after:
DAYS_AFTER, DAYS_BEFORE = 14, 5
KNOWN_DOCS = 24


class Related(NamedTuple):
    docs: Array  # that the reader would welcome, most relevant first
    relevance: Array  # about 1 for the closest
    trust: float  # in the relevance, from 0 to 1: short texts on one subject share words only by luck
    known: Array  # docs on the subject of which the reader knows some or all
    subject: Query


def related(view: View, doc: int, count: int) -> Related:
    """Searches twice: for the doc's key terms, then also for those of its closest matches (Rocchio feedback)."""
    corpus = view.corpus
    query = key_terms(corpus, np.array([doc]), np.ones(1))
    docs, scores = search(corpus, query, doc, view.visible, FEEDBACK_DOCS)
    if not len(docs):
        return Related(docs, scores, 0, docs, query)
    trust = float(np.minimum(corpus.vectors.lengths.array[docs], FULL_LENGTH).sum() / (len(docs) * FULL_LENGTH)) ** 2
    weights = scores ** (2 * trust)
    query = key_terms(corpus, np.append(docs, doc), np.append(weights, trust * weights.sum()), FEEDBACK_TERMS)
    docs, scores = search(corpus, query, doc, view.visible, max(SEARCHED, 2 * count))

    published = corpus.catalog.published.array
    days = (published[docs] - published[doc]) / 86_400
    scores *= DISTANT + (1 - DISTANT) / (1 + (days / np.where(days > 0, DAYS_AFTER, DAYS_BEFORE)) ** 2)
    scores[view.story_of[docs] == view.story_of[doc]] *= SAME_STORY
    order = (-scores).argsort(kind="stable")
    docs, scores = docs[order], scores[order]
    relevance = scores * (len(scores[:LEADERS]) / scores[:LEADERS].sum())
    docs = docs[relevance >= LEAST_RELEVANCE]
    offered = view.welcome(docs).nonzero()[0][:count]
    return Related(docs[offered], relevance[offered], trust, docs[view.reader.knowledge.has(docs)][:KNOWN_DOCS], query)
