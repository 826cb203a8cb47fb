"""How far retention has reached. Times are in microseconds."""

import msgspec
import numpy as np

from novinka.arrays import Array, Column, Columns
from novinka.corpus import Corpus
from novinka.corpus.catalog import ALWAYS


class Removal(msgspec.Struct, omit_defaults=True):
    """The body of a fact: one step of retention. A step that deletes events has nothing to add."""

    horizon: int = ALWAYS
    stubs: list[int] = []  # the positions of the docs that have just lost their contents


_read = msgspec.json.Decoder(Removal).decode


class Horizons(Columns):
    def __init__(self) -> None:
        self.articles = Column(np.int64, [ALWAYS], mutable=True)  # those before this time may have been removed
        self.last_run = Column(np.int64, [ALWAYS], mutable=True)  # the last that finished

    def apply(self, body: bytes, corpus: Corpus) -> Array:
        """Returns the docs that are removed."""
        removal = _read(body)
        self.articles.array[0] = max(self.articles.array[0], removal.horizon)
        return corpus.catalog.position.array.searchsorted(removal.stubs)
