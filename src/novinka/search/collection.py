"""The corpus as the models read it. Each statistic is worked out on first use, and holds until a doc arrives."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from novinka.arrays import Array, kernel
from novinka.corpus import Corpus
from novinka.search.sums import add_up
from novinka.search.words import ENTRY, Dictionary, Usage, Word

T = TypeVar("T")

K1, B = 1.5, 0.75
TINY = 1e-20  # a divisor that changes no count, and keeps 0 / 0 away


class Collection:
    def __init__(self, corpus: Corpus, usage: Usage) -> None:
        self.corpus, self.size, self.population = corpus, len(corpus), corpus.vectors.population
        self.dictionary = Dictionary(corpus, usage)
        vectors, postings = corpus.vectors, corpus.postings
        self.matrix = vectors.bounds.array, vectors.terms.array, vectors.counts.array
        self._postings = tuple(
            column.array
            for column in (
                corpus.texts.language, postings.newest, postings.earlier, postings.bounds, postings.docs,
                postings.counts, postings.row_at, postings.rows, postings.segment_docs, postings.segment_runs,
            )
        )  # fmt: skip
        self._kept: dict[Callable[[Collection], Any], Any] = {}

    def kept(self, make: Callable[["Collection"], T]) -> T:
        """For a statistic that only one model needs."""
        if make not in self._kept:
            self._kept[make] = make(self)
        return self._kept[make]  # type: ignore[no-any-return]

    def sums(self, entries: Array, divisors: Array, saturates: bool = False) -> Array:
        """Every doc's score; see sums.py."""
        return add_up(entries, saturates, divisors, self.corpus.catalog.live.array, 0, *self._postings)[1]

    def best(self, entries: Array, divisors: Array, saturates: bool, allowed: Array, count: int) -> tuple[Array, Array]:
        return add_up(entries, saturates, divisors, allowed, count, *self._postings)

    def counts(self, *words: Word) -> Array:
        """How often each doc has these words in the index."""
        return self.sums(np.array([entry for word in words for entry in word.entries(1)], ENTRY), self.ones)

    def blend(self, docs: Array, weights: Array, presence: bool = False) -> Array:
        """Per term: the weighted sum of its counts in these docs, or of its presence."""
        total = np.zeros(len(self.corpus.vectors.frequency))
        _blend(*self.matrix, docs.astype(np.int64), weights.astype(np.float64), 1 if presence else 1 << 16, total)
        return total

    @cached_property
    def ones(self) -> Array:
        return np.ones(self.size, np.float32)

    @cached_property
    def tiny(self) -> Array:
        return np.full(self.size, TINY, np.float32)

    @cached_property
    def damping(self) -> Array:
        """BM25's divisors."""
        vectors = self.corpus.vectors
        usual = max(int(vectors.totals.array[1]), 1) / max(self.population, 1)
        return vectors.lengths.array.astype(np.float32) * np.float32(K1 * B / usual) + np.float32(K1 * (1 - B))

    @cached_property
    def idf(self) -> Array:
        """The textbook's, per term. If that is 0 for every term, as with a single doc, plain counts are used."""
        frequency = self.corpus.vectors.frequency.array
        idf = np.log10(max(self.population, 1) / np.maximum(frequency, 1)) * (frequency > 0)
        return (idf if idf.any() else frequency > 0).astype(np.float64)

    def term_of(self, word: Word) -> int:
        """The commonest of the terms that a known word stands for."""
        return max(word.terms, key=self.corpus.vectors.frequency.array.item)

    def idf_of(self, word: Word) -> float:
        return float(self.idf[self.term_of(word)])

    @property
    def norms(self) -> Array:
        """The length of each doc's vector of count * idf."""
        return self._measures[0]

    @property
    def peaks(self) -> Array:
        """Each doc's largest count."""
        return self._measures[1]

    @cached_property
    def _measures(self) -> tuple[Array, Array]:
        norms, peaks = np.empty(self.size, np.float32), np.empty(self.size, np.float32)
        _measure(*self.matrix, self.idf, norms, peaks)
        return norms, peaks


def entries_of(terms: Array, weights: Array) -> Array:
    """Terms as they stand in the index, whatever the language."""
    entries = np.empty(len(terms), ENTRY)
    entries["term"], entries["weight"], entries["languages"] = terms, weights, -1
    return entries


@kernel
def _measure(bounds: Array, terms: Array, counts: Array, idf: Array, norms: Array, peaks: Array) -> None:
    for doc in range(len(norms)):
        square, peak = 0.0, 1
        for i in range(np.uint64(bounds[doc]), np.uint64(bounds[doc + 1])):
            square += (counts[i] * idf[np.uint32(terms[i])]) ** 2
            peak = max(peak, counts[i])
        norms[doc], peaks[doc] = np.sqrt(square) if square else np.inf, peak


@kernel
def _blend(bounds: Array, terms: Array, counts: Array, docs: Array, weights: Array, most: int, total: Array) -> None:
    for d, doc in enumerate(docs):
        for i in range(np.uint64(bounds[doc]), np.uint64(bounds[doc + 1])):
            total[np.uint32(terms[i])] += weights[d] * min(counts[i], most)
