"""The model of recent articles: when it is due, how it is logged, and what it says of any doc."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from novinka.arrays import Array, Column, Columns, Memo
from novinka.corpus import Corpus
from novinka.topics import lda
from novinka.topics.bags import Bags, bags_of
from novinka.topics.ranks import TOP_TERMS, top_terms

RECENT = 5_000  # articles in a fit
REFIT = 0.25  # a refit is due when the articles that the last one did not see are this share of those that it did
OUTGROWN = 8  # with this many times its articles now to fit on, a model is no longer worth asking
KEPT_MIXTURES = 2**16


class TopicModel:
    """One fit. Topics are numbered from 0, afresh in each. Docs are folded in when first asked about."""

    def __init__(self, weights: Array, vocabulary: Array) -> None:
        """`weights` is (terms, topics), and `vocabulary` has the corpus's number of each of those terms."""
        self.weights, self.vocabulary = weights, vocabulary
        self._row_of = np.full(vocabulary.max() + 2, -1, np.int32)  # the last place takes terms that are gone
        self._row_of[vocabulary] = np.where(vocabulary >= 0, np.arange(len(vocabulary)), -1)
        self._mixtures = Memo(KEPT_MIXTURES)

    @cached_property
    def top(self) -> tuple[Array, Array]:
        """Each topic's top terms, as the corpus numbers them, and their weights."""
        rows, weights = top_terms(self.weights, TOP_TERMS)
        return self.vocabulary[rows], weights

    def mixtures(self, corpus: Corpus, docs: Array) -> Array:
        """(docs, topics). A row sums to 1, or is all 0 for a doc with none of the model's terms."""
        bags = corpus.vectors.bounds.array, corpus.vectors.terms.array, corpus.vectors.counts.array
        return self._mixtures.of(docs, lambda new: [lda.fold_in(self.weights, self._row_of, *bags, new)])[0]


class Sample(NamedTuple):
    """All that a fit needs, so that it can run with no lock held."""

    bags: Bags
    terms: list[str]
    docs: int  # how many the corpus had
    time: int

    def fit(self, run: Callable[..., Iterable[None]] = map) -> dict[str, Array]:
        """The model as it is logged."""
        return {
            "weights": lda.fit(self.bags, lda.topics_for(self.bags.size), run=run),
            "terms": np.frombuffer("\n".join(self.terms).encode(), np.uint8),
            "fitted": np.array([self.bags.size, self.docs, self.time]),
        }


class Topics(Columns):
    def __init__(self) -> None:
        self.weights = Column(np.float32, mutable=True)
        self.vocabulary = Column(np.int32, mutable=True)
        self.fitted = Column(np.int64, [0, 0, 0], mutable=True)  # on how many docs, out of how many, and when
        self._model: TopicModel | None = None

    @property
    def model(self) -> TopicModel | None:
        """None until the first fit."""
        if self._model is None and len(self.vocabulary):
            weights = self.weights.array.reshape(len(self.vocabulary), -1)
            self._model = TopicModel(np.array(weights), np.array(self.vocabulary.array))
        return self._model

    def add_docs(self, corpus: Corpus, first: int) -> None:
        """An import pays nothing: see `TopicModel.mixtures`."""

    def install(self, name: str, arrays: Mapping[str, Array], corpus: Corpus) -> None:
        size, docs, time = arrays["fitted"].tolist()
        self.weights.adopt(arrays["weights"].ravel())
        self.vocabulary.adopt(corpus.lexicon.terms.find_all(arrays["terms"].tobytes().decode().split("\n")))
        self.fitted.array[:] = size, min(docs, len(corpus)), time
        self._model = None

    def is_due(self, corpus: Corpus, visible: Array) -> bool:
        size, docs, time = self.fitted.array.tolist()
        unseen = np.arange(len(corpus)) >= docs
        unseen[corpus.catalog.timed.array] |= corpus.catalog.embargo.array > time
        usable = _usable(corpus, visible)
        left = min(size, int(np.count_nonzero(usable & ~unseen)))  # what it saw may have been removed since
        return bool(np.count_nonzero(usable & unseen) > REFIT * left)

    def is_lacking(self, corpus: Corpus, visible: Array) -> bool:
        """Whether there is no model that a request could make do with."""
        enough = OUTGROWN * int(self.fitted.array[0])
        return enough < RECENT and bool(np.count_nonzero(_usable(corpus, visible)) > enough)


def sample(corpus: Corpus, visible: Array, now: int) -> Sample | None:
    """What to fit on. None if the articles have no words, figures aside."""
    bags, vocabulary = bags_of(corpus, nearest_in_time(corpus, visible))
    terms = [corpus.lexicon.terms[term] for term in vocabulary.tolist()]
    return Sample(bags, terms, len(corpus), now) if terms else None


def nearest_in_time(corpus: Corpus, visible: Array, time: int | None = None) -> Array:
    """The RECENT visible docs with words that are dated nearest to a time, by default the newest. Ascending."""
    if time is None:
        docs = corpus.catalog.recent(lambda docs: _usable(corpus, visible, docs), RECENT)[::-1]
    else:
        docs = np.flatnonzero(_usable(corpus, visible))
    if len(docs) <= RECENT:
        return docs
    published = corpus.catalog.published.array[docs]
    distance = np.abs(published - (published.max() if time is None else time))
    near = distance <= np.partition(distance, RECENT - 1)[RECENT - 1]
    return np.sort(docs[near][np.lexsort((-docs[near], distance[near]))[:RECENT]])


def _usable(corpus: Corpus, visible: Array, docs: Array | slice = slice(None)) -> Array:
    usable: Array = visible[docs] & (corpus.vectors.lengths.array[docs] > 0)
    return usable
