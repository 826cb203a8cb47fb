"""What a feed's items become: new articles, revisions of its own, or others' articles that it carries too.

Only the store's own feeds and imports share a text. An account's feed may be a paid or a forged one, so its words are
kept apart, as a version that only its followers read.
"""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from novinka.engine import facts
from novinka.engine.state import State
from novinka.engine.state.carriage import Carried, Version
from novinka.formats.feeds import LISTED_BY
from novinka.formats.identity import Marks, alike, ids_for, recognise, shared_links, sketch
from novinka.formats.links import site_of
from novinka.model import Article
from novinka.model.feed import Item, Listing, Poll
from novinka.model.fields import microseconds
from novinka.store import Writer
from novinka.store.accounts import subscribed_feeds
from novinka.store.feeds import FeedTables, Remembered

_MAX_COMPARED = 5
_FULLER = 2  # times the length of a teaser


class Sighting(NamedTuple):
    item: Item
    marks: Marks
    before: Remembered | None

    @property
    def is_edited(self) -> bool:
        """Only words count: addresses, dates and markup change for no reason."""
        return self.before is not None and self.before.marks[2:4] != self.marks[2:4]

    @property
    def lacks_page(self) -> bool:
        return self.before is None or self.is_edited or not self.before.page_tried


def sightings(tables: FeedTables, feed: int, items: dict[Marks, Item]) -> list[Sighting]:
    """Oldest first, as stories need them."""
    listed = sorted(items, key=lambda marks: marks.published, reverse=True)[::-1]  # the undated are listed newest first
    known = tables.remembered(feed, listed)
    pairs = recognise(listed, [Marks._make(old.marks) for old in known])
    return [Sighting(items[marks], marks, known[pairs[n]] if n in pairs else None) for n, marks in enumerate(listed)]


class Delivery:
    """Decides, under the store's write lock, what one fetch adds."""

    def __init__(self, state: State, writer: Writer, poll: Poll, now: datetime) -> None:
        self._corpus, self._catalog, self._carriage = state.corpus, state.corpus.catalog, state.carriage
        self._horizon = int(state.horizons.articles.array[0])
        self._writer, self._tables, self._poll, self._now = writer, FeedTables(writer.connection), poll, now
        self._title, self._folder = self._tables.labels(poll.id)
        self._versions: list[Version] = []
        self.articles: dict[str, Article] = {}  # to be logged

    def take(self, items: dict[Marks, Item], listing: Listing) -> Carried:
        seen, ambiguous = sightings(self._tables, self._poll.id, items), shared_links(items, listing.site)
        taken = {sighting.before.article for sighting in seen if sighting.before}
        linked = defaultdict[int, list[str]](list)
        for link, id in self._tables.linked({s.marks.link for s in seen if not s.before} - ambiguous):
            linked[link].append(id)
        changed, new, carried = [], [], []
        for sighting in seen:
            item, marks, before = sighting
            ids = ids_for(item, marks, marks.link in ambiguous)
            if before is None:
                others = [] if marks.link in ambiguous else [*self._imported_at(item.article.url), *linked[marks.link]]
                id = self._place(item, self._match(sighting, [id for id in others if id not in taken]), ids)
                new.append(Remembered(0, id, item.page is not None, marks))
            else:
                id = self._revise(before.article, item, ids) if sighting.is_edited or item.page else before.article
                after = Remembered(before.number, id, item.page is not None or not sighting.lacks_page, marks)
                if after != before:
                    changed.append(after)
            if before is None or id != before.article:
                taken.add(id)
                carried.append(id)
        self._tables.remember(self._poll.id, changed, new)
        return Carried(self._poll.id, carried, list(self.articles), self._title or listing.title, self._versions)

    def _imported_at(self, url: str) -> list[str]:
        """The ids that an import may have given the article at this address."""
        docs = [doc for doc in self._corpus.links.docs_at(url) if not self._carriage.supplier_of(doc)]
        return [url, *map(self._catalog.id_of, docs)]

    def _match(self, sighting: Sighting, same_link: list[str]) -> int:
        """The doc that this item is another listing of, or -1. A link alone is no proof: anyone can write one."""
        texts = self._corpus.texts
        docs = [doc for doc in self._catalog.docs_of(list(dict.fromkeys(same_link))).tolist() if doc >= 0]
        for doc in sorted(docs, key=lambda doc: (self._is_shared(doc), doc), reverse=True)[:_MAX_COMPARED]:
            title = texts.title(doc)
            if self._catalog.removed.array[doc]:  # no words are left to compare
                is_same = self._is_past_horizon(sighting.item)
            else:
                is_same = title.casefold() == sighting.item.article.title.casefold() != "" or alike(
                    sketch(f"{title} {texts.text(doc)}"), sighting.marks.words
                )
            if is_same and self._poll.id not in self._carriage.feeds_of(doc, self._corpus):
                return int(doc)
        return -1

    def _place(self, item: Item, match: int, ids: Iterator[str]) -> str:
        """The article of an item that is new to this feed."""
        if match < 0:
            return self._start(item, ids)
        id, supplier, site = self._catalog.id_of(match), self._carriage.supplier_of(match), site_of(item.article.url)
        if not supplier or self._catalog.removed.array[match]:
            return id
        # A site's own feed has the last word over one that merely got there first.
        is_own = site_of(self._poll.url) == site
        takes_over = is_own and site_of(self._tables.poll(supplier).url) != site
        if {supplier, self._poll.id} <= self._shared_feeds:
            if takes_over:
                self._supply(id, item, match)
            return id
        is_fuller = len(item.page or item.article.text) > _FULLER * len(self._corpus.texts.text(match))
        return self._branch(item, match, ids, leads=takes_over or (is_own and is_fuller))

    def _revise(self, id: str, item: Item, ids: Iterator[str]) -> str:
        """The article of an item that has been edited: the same, unless others would read what they may not."""
        doc, feed = int(self._catalog.docs_of([id])[0]), self._poll.id
        supplier = self._carriage.supplier_of(doc)
        if doc >= 0 and self._catalog.removed.array[doc]:  # with new words and a new date, the item is being reused
            is_reused = item.article.published and not self._is_past_horizon(item)
            return self._start(item, ids) if is_reused else id
        if doc < 0 or not (supplier == feed if supplier else self._was_saved_from_here(doc, item)):
            return id
        if feed in self._shared_feeds or (supplier and self._carriage.carriers_of(doc, self._corpus) == [feed]):
            self._supply(id, item, doc)
            return id
        return self._branch(item, doc, ids, leads=True)

    def _is_past_horizon(self, item: Item) -> bool:
        """Whether it is dated among the articles that retention has removed."""
        return item.article.published is not None and microseconds(item.article.published) < self._horizon

    def _was_saved_from_here(self, doc: int, item: Item) -> bool:
        """Whether an imported text came from a saved copy of this feed, and so is nobody else's work."""
        entry = self._writer.entry(int(self._catalog.position.array[doc]))
        name = entry and facts.read_article(entry)[0].article.metadata.get(LISTED_BY)
        return bool(name) and name == item.article.metadata.get(LISTED_BY)

    def _is_shared(self, doc: int) -> bool:
        supplier = self._carriage.supplier_of(doc)
        return not supplier or supplier in self._shared_feeds

    @cached_property
    def _shared_feeds(self) -> set[int]:
        return set(subscribed_feeds(self._writer.connection, [""]))

    def _branch(self, item: Item, doc: int, ids: Iterator[str], *, leads: bool) -> str:
        id = self._start(item, ids, doc if leads else -1)
        self._versions.append(Version(id, self._catalog.id_of(doc), leads))
        return id

    def _start(self, item: Item, ids: Iterator[str], replaced: int = -1) -> str:
        id = next(id for id in ids if id not in self.articles and self._catalog.docs_of([id])[0] < 0)
        self._supply(id, item, replaced)
        return id

    def _supply(self, id: str, item: Item, revised: int) -> None:
        """An article's time never moves: a missing or future date becomes the time first seen."""
        article = item.article
        published = (
            self._catalog.published_at(revised) if revised >= 0 else min(article.published or self._now, self._now)
        )
        labels = {"source": self._title or article.source, "category": article.category or self._folder}
        page = {"text": item.page, "html": ""} if item.page else {}
        self.articles[id] = replace(article, id=id, published=published, **labels, **page)
