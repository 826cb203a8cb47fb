"""Sentences that an outlet puts under many articles, such as "Subscribe to our newsletter"."""

import numpy as np

from novinka.arrays import Array, Column, Columns, kernel
from novinka.corpus.catalog import Catalog
from novinka.corpus.texts import BOILERPLATE, TITLE, Texts

ENOUGH = 4  # articles from one source
SLOTS = 2**19  # about 20,000 articles' sentences; a footer recurs long before it is forgotten


class Boilerplate(Columns):
    """Sets the BOILERPLATE flag of sentences, on their earlier uses too."""

    def __init__(self) -> None:
        self.last_use = Column(np.int64, fill=-1, mutable=True)  # by a hash of source and sentence
        self.earlier_use = Column(np.int64)  # per sentence

    def add(self, texts: Texts, catalog: Catalog, first: int) -> None:
        self.last_use.pad(SLOTS)
        self.earlier_use.grow(len(texts.flags) - len(self.earlier_use))[:] = -1
        _flag(
            first, texts.doc_sentences.array, texts.fingerprints.array, texts.flags.array,
            catalog.source.array, catalog.previous.array, self.last_use.array, self.earlier_use.array,
        )  # fmt: skip


@kernel
def _flag(
    first: int, doc_sentences: Array, prints: Array, flags: Array, source: Array, revises: Array,
    last_use: Array, earlier_use: Array,
) -> None:  # fmt: skip
    for doc in range(first, len(source)):
        start, stop, reused = doc_sentences[doc], doc_sentences[doc + 1], 0
        for sentence in range(start, stop):
            last = last_use[(prints[sentence] + np.uint64(source[doc])) % np.uint64(SLOTS)]
            if last >= 0 and prints[last] == prints[sentence] and not flags[sentence] & TITLE:
                earlier_use[sentence] = last
                flags[sentence] |= flags[last] & BOILERPLATE
                reused += not flags[last] & BOILERPLATE
        # A copy says nothing of what is boilerplate. A teaser may be mostly footer, but its opening is its own.
        opening = start + (start < stop and flags[start] & TITLE != 0)
        if revises[doc] >= 0 or (2 * reused > stop - start and earlier_use[opening] >= 0):
            continue
        for sentence in range(start, stop):
            last_use[(prints[sentence] + np.uint64(source[doc])) % np.uint64(SLOTS)] = sentence
            uses, use = 0, sentence
            while use >= 0 and uses < ENOUGH:
                uses, use = uses + 1, earlier_use[use]
            use = sentence
            while uses == ENOUGH and use >= 0 and not flags[use] & BOILERPLATE:
                flags[use] |= BOILERPLATE
                use = earlier_use[use]
