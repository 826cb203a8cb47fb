"""The candidates for "read next" and the catch-up: docs on one doc's subject."""

from typing import NamedTuple

import numpy as np

from novinka.arrays import Array
from novinka.novelty.nearby import Query, key_terms, search
from novinka.ranking.view import View

QUERY_TERMS, FEEDBACK_DOCS = 32, 20
EXCERPT, FULL_LENGTH = 40, 100  # terms; a full text names its own subject, while an excerpt needs its matches' help
FULL = 0.5  # the trust from which a search half as wide does as well
NEAR, FAR = 64, 256  # postings read on each side of the doc, in the first and the second search
COPY = 0.1  # a match this near the doc's own score and length is probably a copy of it
CANDIDATES = 120
LEADERS = 10  # relevance is measured against the mean of this many
LEAST_RELEVANCE = 0.33
SAME_STORY = 1.2  # what a score is multiplied by
DISTANT = 0.6  # likewise, for an article from another time; halfway there after:
DAYS_AFTER, DAYS_BEFORE = 14, 7
KNOWN_DOCS = 12


class Related(NamedTuple):
    docs: Array  # that the reader would welcome, most relevant first
    relevance: Array  # about 1 for the closest
    trust: float  # in the relevance, from 0 to 1: short texts on one subject share words only by luck
    known: Array  # docs on the subject of which the reader knows some or all
    subject: Query


def related(view: View, doc: int, least: int) -> Related:
    """At least so many docs, if there are that many on the subject.

    Searches twice: for the doc's key terms, then also for those of its closest matches (Rocchio feedback). Copies of
    the doc stay, since one may correct it, but they neither steer the search nor use up places.
    """
    corpus, lengths = view.corpus, view.corpus.vectors.lengths.array
    query = key_terms(corpus, np.array([doc]), np.ones(1), QUERY_TERMS // (2 if lengths[doc] >= FULL_LENGTH else 1))
    docs, scores = search(corpus, query, doc, NEAR, view.visible, 2 * NEAR)
    if not len(docs):
        return Related(docs, scores, 0, docs, query)
    own = scores[(docs == doc).argmax()]
    is_copy = (abs(scores / own - 1) < COPY) & (abs(lengths[docs] / lengths[doc] - 1) < COPY) & (docs != doc)
    copies, docs, scores = docs[is_copy], docs[~is_copy][:FEEDBACK_DOCS], scores[~is_copy][:FEEDBACK_DOCS]
    docs = np.append(docs, doc)

    usual = np.minimum(lengths[docs], FULL_LENGTH).sum() / len(docs)
    trust = max(float(usual - EXCERPT) / (FULL_LENGTH - EXCERPT), 0)
    narrowing = 2 if trust >= FULL else 1
    count = max(least, round(CANDIDATES * (1 - 0.8 * trust))) + len(
        copies
    )  # others could not make up for their relevance
    weights = scores ** (2 * trust)
    query = key_terms(corpus, docs, np.append(weights, trust * weights.sum() + 1e-9), QUERY_TERMS // narrowing)
    docs, scores = search(corpus, query, doc, FAR // narrowing, view.visible, 3 * count)

    scores *= _nearness(view, docs, doc)
    order = (-scores).argsort(kind="stable")
    docs, scores = docs[order], scores[order]
    leaders = (scores[(docs[:, None] != copies).all(axis=1)] if len(copies) else scores)[:LEADERS]
    relevance = scores * (len(leaders) / max(leaders.sum(), 1e-9))
    docs = docs[relevance >= LEAST_RELEVANCE]
    offered = view.welcome(docs).nonzero()[0][:count]
    return Related(docs[offered], relevance[offered], trust, docs[view.reader.knowledge.has(docs)][:KNOWN_DOCS], query)


def _nearness(view: View, docs: Array, doc: int) -> Array:
    """What time and story say of each doc's relevance, as a factor."""
    published = view.corpus.catalog.published.array
    days = (published[docs] - published[doc]) / 86_400
    factor: Array = DISTANT + (1 - DISTANT) / (1 + (days / np.where(days > 0, DAYS_AFTER, DAYS_BEFORE)) ** 2)
    factor[view.story_of[docs] == view.story_of[doc]] *= SAME_STORY
    return factor
