"""What someone has been told."""

from dataclasses import dataclass, field

import numpy as np

from novinka.arrays import Array
from novinka.corpus import Corpus


def _nothing() -> Array:
    return np.zeros(0, np.int64)


@dataclass(frozen=True, slots=True)
class Knowledge:
    """Docs known whole, and single sentences of others. Arrays are ascending."""

    docs: Array = field(default_factory=_nothing)  # known whole or in part
    quoted: Array = field(default_factory=_nothing)  # the known sentences of those known in part
    # The reader's corrections of our verdicts, as article numbers.
    not_repeats: frozenset[int] = frozenset()
    not_same_story: frozenset[int] = frozenset()

    def has(self, docs: Array) -> Array:
        """Whether any of each doc is known."""
        if not len(self.docs):
            return np.zeros(len(docs), np.bool_)
        found: Array = self.docs.take(self.docs.searchsorted(docs), mode="clip") == docs
        return found

    def quoted_from(self, corpus: Corpus, doc: int) -> Array:
        if not len(self.quoted):
            return self.quoted
        first, stop = self.quoted.searchsorted(corpus.texts.doc_sentences.array[doc : doc + 2])
        return self.quoted[first:stop]

    def has_whole(self, corpus: Corpus, doc: int) -> bool:
        place = self.docs.searchsorted(doc)
        return bool(place < len(self.docs) and self.docs[place] == doc and not len(self.quoted_from(corpus, doc)))

    def whole(self, corpus: Corpus) -> Array:
        """The docs that are known whole."""
        partly = corpus.texts.doc_sentences.array.searchsorted(self.quoted, "right") - 1
        return self.docs[~np.isin(self.docs, partly)]

    def last_read(self, corpus: Corpus, doc: int) -> int:
        """The last revision of the doc's article that is known whole, up to the doc itself; or -1."""
        return next((revision for revision in corpus.catalog.revisions(doc) if self.has_whole(corpus, revision)), -1)

    def revisions_read(self, corpus: Corpus, docs: Array) -> dict[int, int]:
        """`last_read` of each doc that has one, by its place in `docs`."""
        possible = (self.has(docs) | (corpus.catalog.previous.array[docs] >= 0)).nonzero()[0].tolist()
        return {i: read for i in possible if (read := self.last_read(corpus, int(docs[i]))) >= 0}

    def after_reading(self, corpus: Corpus, docs: Array) -> "Knowledge":
        quoted, edges = self.quoted, corpus.texts.doc_sentences.array
        if len(quoted):
            quoted = quoted[~np.isin(edges.searchsorted(quoted, "right") - 1, docs)]
        known = np.concatenate((self.docs, np.fromiter(set(docs[~self.has(docs)].tolist()), np.int64)))
        known.sort(kind="stable")  # which merely merges two runs
        return Knowledge(known, quoted, self.not_repeats, self.not_same_story)
