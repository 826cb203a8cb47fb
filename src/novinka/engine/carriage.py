"""Which feeds carry which articles, and which one supplied each text.

Feeds that may not share a text each have their own article for an item. Those are *versions*, of one *family*.
"""

from collections import defaultdict
from collections.abc import Collection

import msgspec
import numpy as np

from novinka.arrays import Array, Column, Columns, Names
from novinka.corpus import Corpus


class Version(msgspec.Struct):
    article: str
    of: str
    leads: bool  # it is shown in place of the earlier ones, to whoever may read both


class Carried(msgspec.Struct):
    """The body of a fact. It follows the articles that it names."""

    feed: int
    articles: list[str]  # those that the feed carries from now on
    supplied: list[str]  # those whose newest text is the feed's
    source: str = ""  # the feed's name
    versions: list[Version] = []


_read = msgspec.json.Decoder(Carried).decode


class Carriage(Columns):
    def __init__(self) -> None:
        # Per pair of a feed and an article that it carries.
        self.feed = Column(np.int32)
        self.article = Column(np.int32)
        self.sources, self.source = Names(), Column(np.int32)
        self.supplier = Column(np.int32, mutable=True)  # per doc, up to the last that a feed supplied
        # Per article, up to the last version.
        self.family = Column(np.int32, fill=-1, mutable=True)  # the number of its family's first article, if it has one
        self.precedence = Column(np.int32, mutable=True)

    def apply(self, body: bytes, corpus: Corpus) -> None:
        carried, catalog = _read(body), corpus.catalog
        self.article.extend(catalog.mention(carried.articles))
        self.feed.grow(len(carried.articles))[:] = carried.feed
        self.source.grow(len(carried.articles))[:] = self.sources.add_all([carried.source])[0]
        self.supplier.pad(len(corpus))
        docs = catalog.docs_of(carried.supplied)
        self.supplier.array[docs[docs >= 0]] = carried.feed
        for version in carried.versions:
            article, other = catalog.mention([version.article, version.of]).tolist()
            self.family.pad(len(catalog.ids))
            self.precedence.pad(len(catalog.ids))
            family = self.family.array
            family[article] = family[other] = other if family[other] < 0 else family[other]
            self.precedence.array[article] = len(self.feed) if version.leads else -len(self.feed)

    def supplier_of(self, doc: int) -> int:
        """The feed; 0 for a text that was imported or posted."""
        return int(self.supplier.array[doc]) if 0 <= doc < len(self.supplier) else 0

    def carriers_of(self, doc: int, corpus: Corpus) -> list[int]:
        """The feeds whose followers may read this very article."""
        return list(self.feed.array[self.article.array == corpus.catalog.article.array[doc]].tolist())

    def feeds_of(self, doc: int, corpus: Corpus) -> list[int]:
        """Those that list it in any version, in the order in which they did."""
        families = self.families(corpus)
        listing = families[self.article.array] == families[corpus.catalog.article.array[doc]]
        return list(dict.fromkeys(self.feed.array[listing].tolist()))

    def carried_by(self, feeds: Collection[int], corpus: Corpus) -> Array:
        """Per doc, whether someone who follows these feeds reads it. Of an item's versions, they read one."""
        articles = np.zeros(len(corpus.catalog.ids), bool)
        articles[self.article.array[self._pairs_of(feeds)]] = True
        family = self.family.array
        versions = np.flatnonzero(articles[: len(family)] & (family >= 0))
        versions = versions[np.lexsort((-self.precedence.array[versions], family[versions]))]
        articles[versions[np.diff(family[versions], prepend=-1) == 0]] = False
        return articles[corpus.catalog.article.array]

    def listed_by(self, feeds: Collection[int], corpus: Corpus) -> Array:
        """Per doc, whether any of these feeds lists some version of it. That is no right to read it."""
        families = self.families(corpus)
        listed = np.zeros(len(families), bool)
        listed[families[self.article.array[self._pairs_of(feeds)]]] = True
        result: Array = listed[families[corpus.catalog.article.array]]
        return result

    def other_sources(self, docs: Array, feeds: Collection[int] | None, corpus: Corpus) -> dict[int, list[str]]:
        """For each of these docs that has any, the names of the feeds that list it but did not supply it.

        Only `feeds` count; with None, all do.
        """
        families, docs = self.families(corpus), docs[docs < len(self.supplier)]
        doc_of = np.full(len(families), -1)
        doc_of[families[corpus.catalog.article.array[docs]]] = docs
        listed = doc_of[families[self.article.array]]
        pairs = np.flatnonzero((listed >= 0) & (feeds is None or self._pairs_of(feeds)))
        pairs = pairs[self.feed.array[pairs] != self.supplier.array[listed[pairs]]]
        others = defaultdict[int, list[str]](list)
        for doc, source in zip(listed[pairs].tolist(), self.source.array[pairs].tolist(), strict=True):
            others[doc].append(self.sources[source])
        return others

    def _pairs_of(self, feeds: Collection[int]) -> Array:
        return np.isin(self.feed.array, list(feeds))

    def families(self, corpus: Corpus) -> Array:
        """Per article. One with no versions is a family of its own."""
        families, family = np.arange(len(corpus.catalog.ids), dtype=np.int32), self.family.array
        np.copyto(families[: len(family)], family, where=family >= 0)
        return families
