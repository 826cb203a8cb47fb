from collections.abc import Sequence

from novinka.arrays import Array, Columns
from novinka.corpus.boilerplate import Boilerplate
from novinka.corpus.catalog import Catalog, Revision
from novinka.corpus.links import Links
from novinka.corpus.postings import Postings
from novinka.corpus.texts import Texts
from novinka.corpus.vectors import Vectors
from novinka.text import Lexicon


class Corpus(Columns):
    """Every doc, analysed once. Its contents do not depend on how the docs were batched."""

    def __init__(self) -> None:
        self.catalog = Catalog()
        self.links = Links()
        self.lexicon = Lexicon()
        self.texts = Texts()
        self.vectors = Vectors()
        self.boilerplate = Boilerplate()
        self.inverted = Postings()

    def __len__(self) -> int:
        return len(self.catalog)

    @property
    def postings(self) -> Postings:
        """Inverted on first use, so that a long import does not rebuild the last segment again and again."""
        self.inverted.catch_up(self.vectors)
        return self.inverted

    def add(self, revisions: Sequence[Revision]) -> None:
        first = len(self)
        self.catalog.add(revisions)
        self.links.add([revision.article.url for revision in revisions])
        self.texts.add(revisions, self.lexicon)
        self.vectors.add(self.texts, self.lexicon)
        self.boilerplate.add(self.texts, self.catalog, first)
        revised = self.catalog.previous.array[first:]
        for doc in revised[(revised >= 0) & ~self.catalog.removed.array[revised]].tolist():
            self.vectors.retire(doc)

    def remove(self, docs: Array) -> None:
        """Their words stay in memory, out of every answer and statistic."""
        for doc in docs[self.catalog.live.array[docs]].tolist():
            self.vectors.retire(doc)
        self.catalog.live.array[docs], self.catalog.removed.array[docs] = False, True
