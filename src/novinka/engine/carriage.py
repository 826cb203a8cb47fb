"""Which feeds carry which articles, and which one supplied each text."""

from collections.abc import Collection

import msgspec
import numpy as np

from novinka.arrays import Array, Column, Columns
from novinka.corpus import Corpus


class Carried(msgspec.Struct):
    """The body of a fact. It follows the articles that it names."""

    feed: int
    articles: list[str]  # those that the feed carries from now on
    supplied: list[str]  # those whose newest text is the feed's


_read = msgspec.json.Decoder(Carried).decode


class Carriage(Columns):
    def __init__(self) -> None:
        # Per pair of a feed and an article that it carries.
        self.feed = Column(np.int32)
        self.article = Column(np.int32)
        self.supplier = Column(np.int32, mutable=True)  # per doc, up to the last that a feed supplied

    def apply(self, body: bytes, corpus: Corpus) -> None:
        carried = _read(body)
        self.article.extend(corpus.catalog.mention(carried.articles))
        self.feed.grow(len(carried.articles))[:] = carried.feed
        self.supplier.pad(len(corpus))
        docs = corpus.catalog.docs_of(carried.supplied)
        self.supplier.array[docs[docs >= 0]] = carried.feed

    def supplier_of(self, doc: int) -> int:
        """The feed; 0 for a text that was imported or posted."""
        return int(self.supplier.array[doc]) if 0 <= doc < len(self.supplier) else 0

    def feeds_of(self, doc: int, corpus: Corpus) -> list[int]:
        """In the order in which they listed it."""
        return list(self.feed.array[self.article.array == corpus.catalog.article.array[doc]].tolist())

    def carried_by(self, feeds: Collection[int], corpus: Corpus) -> Array:
        """Per doc, whether any of these feeds carries its article."""
        articles = np.zeros(len(corpus.catalog.ids), bool)
        articles[self.article.array[np.isin(self.feed.array, list(feeds))]] = True
        return articles[corpus.catalog.article.array]
