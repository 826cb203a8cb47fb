"""What is known of each doc apart from its text."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np

from novinka.arrays import Array, Column, Columns, Names, Peaks
from novinka.model import Article
from novinka.model.fields import from_microseconds, microseconds

SECOND = 1_000_000
ALWAYS, NEVER = -(2**63), 2**63 - 1
CLOCK_SKEW = 600 * SECOND  # a date this little ahead of our clock is not in the future


class Revision(NamedTuple):
    """An article as logged."""

    article: Article
    language: str  # the one that it is analysed in
    digest: int  # of all its fields
    seen: int  # when it was logged, in microseconds
    position: int  # where in the log
    is_removed: bool = False  # by retention, which has left only a stub


class Catalog(Columns):
    def __init__(self) -> None:
        # Per article. An id is numbered as soon as anything mentions it, since an event may precede its article.
        self.ids = Names()
        self.latest = Column(np.int32, fill=-1, mutable=True)  # its newest doc, or -1
        # Per doc.
        self.article = Column(np.int32)
        self.previous = Column(np.int32)  # the doc that it revises, or -1
        self.live = Column(np.bool_, mutable=True)  # neither revised nor removed since
        self.removed = Column(np.bool_, mutable=True)
        self.published = Column(np.int64)  # Unix seconds; when first seen, if the date is missing or in the future
        self.latest_published = Peaks()
        self.seen = Column(np.int64)  # microseconds
        self.position = Column(np.int64)
        self.digest = Column(np.uint64)
        self.sources, self.source = Names(), Column(np.int32)
        self.categories, self.category = Names(), Column(np.int32)
        # The docs that have an embargo or an expiry, and those times, in microseconds.
        self.timed, self.embargo, self.expires = Column(np.int32), Column(np.int64), Column(np.int64)
        self.sources.add_all([""])  # so that 0 means none
        self.categories.add_all([""])

    def __len__(self) -> int:
        return len(self.article)

    def add(self, revisions: Sequence[Revision]) -> None:
        first, articles = len(self), [revision.article for revision in revisions]
        numbers = self.mention([article.id for article in articles])
        self.article.extend(numbers)
        self.removed.extend([revision.is_removed for revision in revisions])
        self.live.extend(~self.removed.array[first:])
        self.seen.extend([revision.seen for revision in revisions])
        self.position.extend([revision.position for revision in revisions])
        self.digest.extend([revision.digest for revision in revisions])
        timed = {doc: article for doc, article in enumerate(articles, first) if article.embargo or article.expires}
        self.timed.extend(list(timed))
        self.embargo.extend([microseconds(a.embargo) if a.embargo else ALWAYS for a in timed.values()])
        self.expires.extend([microseconds(a.expires) if a.expires else NEVER for a in timed.values()])
        self.source.extend(self.sources.add_all([article.source for article in articles]))
        self.category.extend(self.categories.add_all([article.category for article in articles]))
        previous, published = self.previous.grow(len(articles)), self.published.grow(len(articles))
        for i, (number, revision) in enumerate(zip(numbers.tolist(), revisions, strict=True)):
            before = previous[i] = self.latest.array[number]
            self.latest.array[number] = first + i
            stated = microseconds(revision.article.published) if revision.article.published else NEVER
            if stated <= revision.seen + CLOCK_SKEW:
                published[i] = stated // SECOND
            else:
                published[i] = revision.seen // SECOND if before < 0 else self.published.array[before]
            if before >= 0:
                self.live.array[before] = False
        self.latest_published.note(self.published.array, np.arange(first, len(self)))

    def mention(self, ids: Sequence[str]) -> Array:
        """These articles' numbers, whether or not they have arrived."""
        numbers = self.ids.add_all(ids)
        self.latest.pad(len(self.ids))
        return numbers

    def docs_of(self, ids: Sequence[str]) -> Array:
        """Each article's newest doc; -1 for one that has not arrived."""
        if len(ids) == 1:  # as in most requests; several times quicker
            number = self.ids.find(ids[0])
            return np.array([self.latest.array[number] if number >= 0 else -1], np.int32)
        docs = self.ids.find_all(ids)
        known = docs >= 0
        docs[known] = self.latest.array[docs[known]]
        return docs

    def recent(self, wanted: Callable[[Array], Array], count: int) -> Array:
        """Some of the docs that are `wanted`, among them the `count` last published. The last logged comes first."""
        for _, docs in self.latest_published.widening(self.published.array):
            if len(found := docs[wanted(docs)]) >= count:
                break
        return found

    def since(self, published: float) -> Array:
        """The docs that were published then or later, ascending."""
        return self.latest_published.above(self.published.array, np.ceil(published) - 1)[::-1]

    def revisions(self, doc: int) -> Iterator[int]:
        """This doc and those before it of the same article, newest first."""
        while doc >= 0:
            yield doc
            doc = int(self.previous.array[doc])

    def id_of(self, doc: int) -> str:
        return self.ids[self.article.array.item(doc)]

    def source_of(self, doc: int) -> str:
        return self.sources[self.source.array.item(doc)]

    def published_at(self, doc: int) -> datetime:
        return from_microseconds(self.published.array.item(doc) * SECOND)
