"""LDA topics, and storylines across days."""

from collections.abc import Mapping

from novinka.arrays import Array, Columns
from novinka.corpus import Corpus


class Topics(Columns):
    def add_docs(self, corpus: Corpus, first: int) -> None:
        pass

    def install(self, name: str, arrays: Mapping[str, Array], corpus: Corpus) -> None:
        pass
