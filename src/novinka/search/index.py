"""Search's part of the derived state."""

from collections.abc import Mapping

from novinka.arrays import Array, Columns
from novinka.corpus import Corpus
from novinka.search.collection import Collection
from novinka.search.hits import Hits
from novinka.search.latent import Latent
from novinka.search.words import Usage


class SearchIndex(Columns):
    def __init__(self) -> None:
        self.usage = Usage()
        self.latent = Latent()
        self._opened: tuple[Collection, Hits] | None = None

    def add_docs(self, corpus: Corpus, first: int) -> None:
        self._opened = None
        self.usage.add(corpus, first)
        corpus.inverted.seal(corpus.vectors)  # so that a new process has little to invert before its first search

    def install(self, name: str, arrays: Mapping[str, Array], corpus: Corpus) -> None:
        self.latent.install(arrays, corpus)

    def open(self, corpus: Corpus, story_of: Array) -> tuple[Collection, Hits]:
        if self._opened is None:
            self._opened = Collection(corpus, self.usage), Hits(corpus, story_of)
        return self._opened

    def settle(self) -> None:
        self._opened = None
