"""Which feeds carry which articles."""

from novinka.arrays import Columns
from novinka.corpus import Corpus


class Carriage(Columns):
    def apply(self, body: bytes, corpus: Corpus) -> None:
        pass
