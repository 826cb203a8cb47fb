"""Each doc as counts of terms, without stop words."""

import numpy as np

from novinka.arrays import Array, Column, Columns, kernel
from novinka.corpus.texts import Texts
from novinka.text import STOP, Lexicon

MAX_COUNT = 2**16 - 1


class Vectors(Columns):
    """Doc d has terms[bounds[d]:bounds[d + 1]], in order of first use, with `counts` beside them."""

    def __init__(self) -> None:
        self.bounds = Column(np.int64, [0])
        self.terms = Column(np.int32)
        self.counts = Column(np.uint16)
        self.lengths = Column(np.int32)  # per doc: the sum of its counts
        self.frequency = Column(np.int32, mutable=True)  # per term: how many live docs have it
        self.totals = Column(np.int64, [0, 0], mutable=True)  # how many live docs have terms, and their lengths' sum

    @property
    def population(self) -> int:
        """The N of idf."""
        return int(self.totals.array[0])

    def of(self, doc: int) -> tuple[Array, Array]:
        span = slice(self.bounds.array[doc], self.bounds.array[doc + 1])
        return self.terms.array[span], self.counts.array[span]

    def add(self, texts: Texts, lexicon: Lexicon) -> None:
        """Count the docs that `texts` has and we lack."""
        first = len(self.lengths)
        doc_words = texts.sentence_words.array[texts.doc_sentences.array[first:]]
        docs, most = len(doc_words) - 1, doc_words[-1] - doc_words[0]
        self.frequency.pad(len(lexicon.terms))
        lengths = self.lengths.grow(docs)
        _count(
            texts.words.array, doc_words, lexicon.term_of.array, lexicon.flags.array, len(self.terms),
            self.terms.reserve(most + 1), self.counts.reserve(most + 1), self.bounds.grow(docs), lengths,
            self.frequency.array,
        )  # fmt: skip
        self.terms.set_length(self.bounds.array[-1])
        self.counts.set_length(self.bounds.array[-1])
        self.totals.array += np.count_nonzero(lengths), lengths.sum()

    def retire(self, doc: int) -> None:
        """Take a doc that is no longer live out of the statistics."""
        length = int(self.lengths.array[doc])
        self.frequency.array[self.of(doc)[0]] -= 1
        self.totals.array -= length > 0, length


@kernel
def _count(
    words: Array, doc_words: Array, term_of: Array, flags: Array, end: int,
    terms: Array, counts: Array, bounds: Array, lengths: Array, frequency: Array,
) -> None:  # fmt: skip
    # Written without branches: whether a word is a stop word, or a term's first use, is a coin toss to the CPU.
    tally = np.zeros(len(frequency), np.int32)
    for doc in range(len(lengths)):
        start, length = end, 0
        for i in range(doc_words[doc], doc_words[doc + 1]):
            word = np.uint32(words[np.uint64(i)])
            term, counted = np.uint32(term_of[word]), flags[word] & STOP == 0
            terms[np.uint64(end)] = term
            end += counted & (tally[term] == 0)
            tally[term] += counted
            length += counted
        for i in range(start, end):
            counts[i] = min(tally[terms[i]], MAX_COUNT)
            tally[terms[i]] = 0
            frequency[terms[i]] += 1
        bounds[doc], lengths[doc] = end, length
