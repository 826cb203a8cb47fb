"""One day's topics. `fit_day` is a pure function of plain arrays, so any executor can run it, and any cache keep it."""

from typing import NamedTuple

import numpy as np

from novinka.arrays import Array
from novinka.topics import lda
from novinka.topics.bags import Bags
from novinka.topics.ranks import top_terms

KEPT_TERMS = 200  # of each topic; the rest weigh next to nothing in a cosine


class DayModel(NamedTuple):
    terms: Array  # (topics, KEPT_TERMS at most), heaviest first
    weights: Array
    topic_of: Array  # per doc: its strongest topic, or -1 if it has no words
    strength: Array  # and that topic's share of it

    def renumbered(self, vocabulary: Array) -> "DayModel":
        """With the corpus's numbers for its terms."""
        return self._replace(terms=vocabulary[self.terms])


def fit_day(bags: Bags, topics: int | None = None) -> DayModel:
    """A topic that is no doc's strongest is dropped: it has no articles to name it or to lead to."""
    weights = lda.fit(bags, topics or lda.topics_for(int(np.count_nonzero(np.diff(bags.bounds)))))
    rows = np.arange(bags.width, dtype=np.int32)
    mixtures = lda.fold_in(weights, rows, bags.bounds, bags.terms, bags.counts, np.arange(bags.size))
    strength, topic_of = mixtures.max(axis=1), np.full(bags.size, -1)
    used, topic_of[strength > 0] = np.unique(mixtures.argmax(axis=1)[strength > 0], return_inverse=True)
    terms, weights = top_terms(weights[:, used], KEPT_TERMS)
    return DayModel(terms.astype(np.int32), weights, topic_of, strength)
