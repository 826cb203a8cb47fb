"""What readers like, alone and together."""

from collections.abc import Mapping, Sequence

from novinka.arrays import Array, Columns
from novinka.corpus import Corpus
from novinka.model import Event


class Audience(Columns):
    def add_docs(self, corpus: Corpus, first: int) -> None:
        pass

    def install(self, name: str, arrays: Mapping[str, Array], corpus: Corpus) -> None:
        pass

    def add_events(self, events: Sequence[Event], readers: Array, corpus: Corpus) -> None:
        pass

    def forget(self, reader: int) -> None:
        pass
