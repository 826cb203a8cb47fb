"""Docs as bags of words: all that a fit needs of them, copied out of the corpus."""

from typing import NamedTuple

import numpy as np

from novinka.arrays import Array, kernel
from novinka.corpus import BOILERPLATE, Corpus
from novinka.text import ABBREVIATION, NUMBER, STOP

VOCABULARY = 10_000
# A term in most articles, such as their country's name, is a stop word in that store. A small store cannot tell.
COMMON, ENOUGH_TO_TELL = 0.5, 1_000


class Bags(NamedTuple):
    """Doc d has terms[bounds[d]:bounds[d + 1]], with `counts` beside them. Terms are numbered below `width`."""

    bounds: Array
    terms: Array
    counts: Array
    width: int

    @property
    def size(self) -> int:
        return len(self.bounds) - 1

    def every(self, step: int) -> "Bags":
        """An even sample of the docs."""
        sizes = np.diff(self.bounds)
        kept = np.repeat(np.arange(self.size) % step == 0, sizes)
        return Bags(np.append(0, sizes[::step].cumsum()), self.terms[kept], self.counts[kept], self.width)


def bags_of(corpus: Corpus, docs: Array) -> tuple[Bags, Array]:
    """The bags, and the corpus's number for each of their terms. Figures and outlets' footers are left out.

    Terms are numbered by how many of these docs have them, so the same texts give the same bags in any store.
    """
    texts, vectors, lexicon = corpus.texts, corpus.vectors, corpus.lexicon
    common = COMMON * vectors.population if vectors.population >= ENOUGH_TO_TELL else np.inf
    most = int((vectors.bounds.array[docs + 1] - vectors.bounds.array[docs]).sum())
    bounds, terms, counts, vocabulary = _count(
        docs.astype(np.int64), texts.doc_sentences.array, texts.flags.array, texts.sentence_words.array,
        texts.words.array, lexicon.flags.array, lexicon.term_of.array, vectors.frequency.array, common, most,
    )  # fmt: skip
    kept = (-np.bincount(terms)).argsort(kind="stable")[:VOCABULARY]
    numbers = np.full(len(vocabulary), -1, np.int32)
    numbers[kept] = np.arange(len(kept))
    terms = numbers[terms]
    places = np.flatnonzero(terms >= 0)
    return Bags(places.searchsorted(bounds), terms[places], counts[places], len(kept)), vocabulary[kept]


@kernel
def _count(
    docs: Array, doc_sentences: Array, sentence_flags: Array, sentence_words: Array,
    words: Array, word_flags: Array, term_of: Array, frequency: Array, common: float, most: int,
) -> tuple[Array, Array, Array, Array]:  # fmt: skip
    """Terms are numbered in order of first use."""
    bounds, vocabulary = np.zeros(len(docs) + 1, np.int64), np.zeros(most, np.int32)
    terms, counts = np.zeros(most, np.int32), np.zeros(most, np.uint16)
    last_use = np.zeros(len(frequency), np.int64)  # each term's latest place in `terms`, plus 1
    end = width = 0
    for i, doc in enumerate(docs):
        for sentence in range(doc_sentences[doc], doc_sentences[doc + 1]):
            if sentence_flags[sentence] & BOILERPLATE:
                continue
            for word in words[sentence_words[sentence] : sentence_words[sentence + 1]]:
                term = term_of[word]
                if word_flags[word] & (STOP | NUMBER | ABBREVIATION) or frequency[term] > common:
                    continue
                place = last_use[term] - 1
                if place >= bounds[i]:
                    counts[place] += counts[place] < 0xFFFF
                    continue
                if place < 0:
                    terms[end], vocabulary[width] = width, term
                    width += 1
                else:
                    terms[end] = terms[place]
                counts[end], last_use[term] = 1, end + 1
                end += 1
        bounds[i + 1] = end
    return bounds, terms[:end], counts[:end], vocabulary[:width]
