"""What a card is about: its category, source, topics and key terms. Any of them may be missing.

Codes come from strings, and a topic goes by its leading term, so that what is learned outlives a refit of the topics.
"""

import numpy as np

from novinka.arrays import Array, Memo, Names, kernel
from novinka.corpus import Corpus
from novinka.navigation.rows import Vectors, summed
from novinka.stories import Stories
from novinka.topics import Topics

CATEGORY, SOURCE, TOPIC, TERM = 0.5, 0.25, 0.8, 0.25  # their values; a topic's is multiplied by its share
TOPICS, TERMS = 2, 6
WIDTH = 2 + TOPICS + TERMS
ROW_WIDTH, ROW_LENGTH = 32, 1.2
KEPT = 2**14  # docs


class Features:
    def __init__(self, corpus: Corpus, stories: Stories, topics: Topics) -> None:
        self.corpus, self._sketches, self._topics = corpus, stories.sketches, topics.model
        self.version = topics.fitted.array.tobytes()  # a doc keeps its features for as long as this stays
        self._kept = Memo(KEPT)

    def of(self, docs: Array) -> Vectors:
        return Vectors(*self._kept.of(docs, self._worked_out))

    def _worked_out(self, docs: Array) -> Vectors:
        catalog, terms, sketches = self.corpus.catalog, self.corpus.lexicon.terms, self._sketches
        codes, values = np.zeros((len(docs), WIDTH), np.int64), np.zeros((len(docs), WIDTH))
        for i, (names, column, value) in enumerate(
            ((catalog.categories, catalog.category, CATEGORY), (catalog.sources, catalog.source, SOURCE))
        ):
            numbers = column.array[docs]
            codes[:, i], values[:, i] = _codes(names, numbers, i), value * (numbers > 0)
        if len(sketches.terms):
            spots = sketches.bounds.array[docs, None] + np.arange(TERMS)
            codes[:, -TERMS:] = _codes(terms, sketches.terms.array.take(spots, mode="clip"), 2)
            values[:, -TERMS:] = TERM * (spots < sketches.bounds.array[docs + 1, None])
        if self._topics:
            mixtures, lines = self._topics.mixtures(self.corpus, docs), np.arange(len(docs))
            leading = _codes(terms, self._topics.top[0][:, 0].clip(0), 3)
            for i in range(2, 2 + TOPICS):
                strongest = mixtures.argmax(axis=1)
                codes[:, i], values[:, i] = leading[strongest], TOPIC * mixtures[lines, strongest]
                mixtures[lines, strongest] = 0
        return summed(Vectors(codes, values), np.arange(len(docs)), len(docs), WIDTH)  # two topics may share a name


def row_vectors(cards: Vectors, row: Array, rows: int) -> Vectors:
    """The mean of each row's cards, at one length, so that a row of many subjects says as much as a row of one."""
    codes, values = summed(cards, row, rows, ROW_WIDTH)
    return Vectors(codes, values * (ROW_LENGTH / np.maximum(np.sqrt(np.vecdot(values, values)), 1e-9))[:, None])


def _codes(names: Names, numbers: Array, seed: int) -> Array:
    return _hash(names.data.array, names.bounds.array, numbers.ravel().astype(np.int64), seed).reshape(numbers.shape)


@kernel
def _hash(data: Array, bounds: Array, numbers: Array, seed: int) -> Array:
    codes = np.empty(len(numbers), np.int64)
    for i, number in enumerate(numbers):
        code = (seed + 1) * 0x2545F4914F6CDD1D
        for place in range(bounds[number], bounds[number + 1]):
            code = (code ^ data[place] ^ (code >> 29)) * 0x2545F4914F6CDD1D
        codes[i] = code
    return codes
