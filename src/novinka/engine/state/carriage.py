"""Which feeds carry which articles, and which one supplied each text.

Feeds that may not share a text each have their own article for an item. Those are *versions*, of one *family*.
"""

from collections.abc import Collection

import msgspec
import numpy as np

from novinka.arrays import Array, Column, Columns, Names, kernel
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
        self.earlier = Column(np.int32)  # the pair before it with an article of the same family
        self.newest = Column(np.int32, fill=-1, mutable=True)  # per family: its last pair
        self.supplier = Column(np.int32, mutable=True)  # per doc, up to the last that a feed supplied
        # Per article, up to the last version.
        self.family = Column(np.int32, fill=-1, mutable=True)  # the number of its family's first article, if it has one
        self.precedence = Column(np.int32, mutable=True)

    def apply(self, body: bytes, corpus: Corpus) -> None:
        carried, catalog = _read(body), corpus.catalog
        articles, first = catalog.mention(carried.articles), len(self.article)
        self.article.extend(articles)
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
        self.newest.pad(len(catalog.ids))
        for pair, number in enumerate(self.families(articles).tolist(), first):  # a version has no earlier pairs
            self.earlier.append(self.newest.array[number])
            self.newest.array[number] = pair

    def supplier_of(self, doc: int) -> int:
        """The feed; 0 for a text that was imported or posted."""
        return int(self.supplier.array[doc]) if 0 <= doc < len(self.supplier) else 0

    def carriers_of(self, doc: int, corpus: Corpus) -> list[int]:
        """The feeds whose followers may read this very article."""
        _, pairs = self.listings(np.array([doc]), None, corpus)
        return list(self.feed.array[pairs[self.article.array[pairs] == corpus.catalog.article.array[doc]]].tolist())

    def feeds_of(self, doc: int, corpus: Corpus) -> list[int]:
        """Those that list it in any version, in the order in which they did."""
        _, pairs = self.listings(np.array([doc]), None, corpus)
        return list(dict.fromkeys(self.feed.array[pairs].tolist()))

    def read_with(self, feeds: Collection[int], corpus: Corpus) -> Array:
        """Per live doc, whether someone who follows these feeds reads it. Of an item's versions, they read one."""
        catalog, family = corpus.catalog, self.family.array
        followed = np.isin(np.arange(self.feed.array.max(initial=0) + 1), list(feeds))
        pairs, carried = (self.feed.array, self.article.array), np.zeros(len(catalog.ids), bool)
        read = _reached(followed, *pairs, carried, self.supplier.array, catalog.article.array)
        versions = np.flatnonzero(family >= 0)
        versions = versions[read[catalog.latest.array[versions]]]
        versions = versions[np.lexsort((-self.precedence.array[versions], family[versions]))]
        read[catalog.latest.array[versions[np.diff(family[versions], prepend=-1) == 0]]] = False
        return read

    def listed_by(self, feeds: Collection[int], docs: Array, corpus: Corpus) -> Array:
        """For each doc, whether any of these feeds lists some version of it. That is no right to read it."""
        listed = np.zeros(len(docs), bool)
        listed[self.listings(docs, feeds, corpus)[0]] = True
        return listed

    def other_sources(self, docs: Array, feeds: Collection[int] | None, corpus: Corpus) -> dict[int, list[str]]:
        """For each of these docs that has any, the names of the feeds that list it but did not supply it.

        Only `feeds` count; with None, all do.
        """
        docs = docs[docs < len(self.supplier)]
        places, pairs = self.listings(docs, feeds, corpus)
        others = self.feed.array[pairs] != self.supplier.array[docs[places]]
        return self.named(docs[places[others]], pairs[others])

    def named(self, docs: Array, pairs: Array) -> dict[int, list[str]]:
        """The names of these pairs' feeds, by the doc that is given with each."""
        names = dict[int, list[str]]()
        for doc, source in zip(docs.tolist(), self.source.array[pairs].tolist(), strict=True):
            names.setdefault(doc, []).append(self.sources[source])
        return names

    def listings(self, docs: Array, feeds: Collection[int] | None, corpus: Corpus) -> tuple[Array, Array]:
        """The pairs in which these feeds, or any, list a version of these docs: (places in `docs`, pairs).

        They come doc by doc, and a doc's oldest first.
        """
        families = self.families(corpus.catalog.article.array[docs])
        places, pairs = _chains(families, self.newest.array, self.earlier.array)
        if feeds is None or not len(pairs):
            return places, pairs
        wanted = np.isin(self.feed.array[pairs], np.fromiter(feeds, np.int32), kind="table")
        return places[wanted], pairs[wanted]

    def families(self, articles: Array) -> Array:
        """An article with no versions is a family of its own."""
        if not len(self.family):
            return articles
        family = self.family.array.take(articles, mode="clip")
        return np.where((family >= 0) & (articles < len(self.family)), family, articles)


@kernel
def _reached(
    followed: Array, feeds: Array, articles: Array, carried: Array, supplier: Array, article_of: Array
) -> Array:
    """Per doc, whether a followed feed carries its article. What was imported is for everyone."""
    for pair in range(len(feeds)):
        carried[np.uint32(articles[pair])] |= followed[np.uint32(feeds[pair])]
    reached = np.ones(len(article_of), np.bool_)
    for doc in range(len(supplier)):
        reached[doc] = (supplier[doc] == 0) | carried[np.uint32(article_of[doc])]
    return reached


@kernel
def _chains(families: Array, newest: Array, earlier: Array) -> tuple[Array, Array]:
    count = 0
    for family in families:
        pair = newest[family] if family < len(newest) else -1
        while pair >= 0:
            count, pair = count + 1, earlier[pair]
    places, pairs = np.empty(count, np.int64), np.empty(count, np.int64)
    for place in range(len(families) - 1, -1, -1):
        pair = newest[families[place]] if families[place] < len(newest) else -1
        while pair >= 0:
            count -= 1
            places[count], pairs[count], pair = place, pair, earlier[pair]
    return places, pairs
