"""The candidates for "read next" and the catch-up: docs on one doc's subject."""

from typing import NamedTuple

import numpy as np

from novinka.arrays import Array, kernel
from novinka.novelty.nearby import Nearby, Query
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

_ONE = np.ones(1)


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
    nearby, lengths = Nearby(view.corpus), view.corpus.vectors.lengths.array
    query = nearby.key_terms(np.array([doc]), _ONE, QUERY_TERMS // (2 if lengths[doc] >= FULL_LENGTH else 1))
    docs, scores = nearby.search(query, doc, NEAR, view.visible, 2 * NEAR)
    if not len(docs):
        return Related(docs, scores, 0, docs, query)
    docs, weights, copies, trust = _feedback(doc, docs, scores, lengths)

    narrowing = 2 if trust >= FULL else 1
    count = max(least, round(CANDIDATES * (1 - 0.8 * trust))) + len(copies)  # others are too far behind in relevance
    query = nearby.key_terms(docs, weights, QUERY_TERMS // narrowing)
    docs, scores = nearby.search(query, doc, FAR // narrowing, view.visible, 3 * count)
    docs, relevance = _relevant(doc, docs, scores, copies, view.corpus.catalog.published.array, view.story_of)
    offered = view.welcome(docs).nonzero()[0][:count]
    return Related(docs[offered], relevance[offered], trust, docs[view.reader.knowledge.has(docs)][:KNOWN_DOCS], query)


@kernel
def _feedback(doc: int, matches: Array, scores: Array, lengths: Array) -> tuple[Array, Array, Array, float]:
    """The docs that steer the second search, their weights, the doc's copies, and the trust."""
    own = scores[0]
    for i in range(len(matches)):
        own = scores[i] if matches[i] == doc else own
    docs, weights, copies = np.empty(FEEDBACK_DOCS + 1, np.int64), np.empty(FEEDBACK_DOCS + 1), matches.copy()
    size = copied = 0
    length = min(lengths[doc], FULL_LENGTH)
    for i, match in enumerate(matches):
        if abs(scores[i] / own - 1) < COPY and abs(lengths[match] / lengths[doc] - 1) < COPY and match != doc:
            copies[copied], copied = match, copied + 1
        elif size < FEEDBACK_DOCS:
            docs[size], weights[size], size = match, scores[i], size + 1
            length += min(lengths[match], FULL_LENGTH)
    trust = max((length / (size + 1) - EXCERPT) / (FULL_LENGTH - EXCERPT), 0)
    docs[size], weights[size] = doc, 1e-9
    for i in range(size):
        weights[i] **= 2 * trust
        weights[size] += trust * weights[i]
    return docs[: size + 1], weights[: size + 1], copies[:copied], trust


@kernel
def _relevant(
    doc: int, docs: Array, scores: Array, copies: Array, published: Array, story_of: Array
) -> tuple[Array, Array]:
    """Weighs in time and story, in place, and returns the docs that are then relevant enough, with their relevance."""
    for i in range(len(docs)):
        match, at = docs[i], i
        days = (published[match] - published[doc]) / 86_400
        score = scores[i] * (DISTANT + (1 - DISTANT) / (1 + (days / (DAYS_AFTER if days > 0 else DAYS_BEFORE)) ** 2))
        score *= SAME_STORY if story_of[match] == story_of[doc] else 1
        while at and scores[at - 1] < score:
            docs[at], scores[at], at = docs[at - 1], scores[at - 1], at - 1
        docs[at], scores[at] = match, score
    leaders, total, kept = 0, 1e-12, 0
    for i in range(len(docs)):
        is_copy = False
        for copy in copies:  # loading a kernel that has `in` would import SciPy
            is_copy |= copy == docs[i]
        if leaders < LEADERS and not is_copy:
            leaders, total = leaders + 1, total + scores[i]
    for i in range(len(docs)):
        scores[i] *= leaders / total
        kept += scores[i] >= LEAST_RELEVANCE
    return docs[:kept], scores[:kept]
