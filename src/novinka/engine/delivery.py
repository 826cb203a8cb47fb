"""What a feed's items become: new articles, revisions of its own, or others' articles that it carries too."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from msgspec.structs import replace

from novinka.engine.carriage import Carried
from novinka.engine.state import State
from novinka.formats.identity import Marks, alike, ids_for, recognise, shared_links, sketch
from novinka.formats.links import site_of
from novinka.model import Article
from novinka.model.feed import Item, Poll
from novinka.store.feeds import FeedTables, Remembered

_MAX_COMPARED = 5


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

    def __init__(self, state: State, tables: FeedTables, poll: Poll, now: datetime) -> None:
        self._state, self._tables, self._poll, self._now = state, tables, poll, now
        self._catalog = state.corpus.catalog
        self._title, self._folder = tables.labels(poll.id)
        self.articles: dict[str, Article] = {}  # to be logged

    def take(self, items: dict[Marks, Item], site: str) -> Carried:
        seen, shared = sightings(self._tables, self._poll.id, items), shared_links(items, site)
        taken = {sighting.before.article for sighting in seen if sighting.before}
        linked = defaultdict[int, list[str]](list)
        for link, id in self._tables.linked({s.marks.link for s in seen if not s.before} - shared):
            linked[link].append(id)
        changed, new = [], []
        for sighting in seen:
            item, marks, before = sighting
            if before is None:
                others = [] if marks.link in shared else [item.article.url, *linked[marks.link][-_MAX_COMPARED:]]
                id = self._join(sighting, [id for id in others if id not in taken])
                id = id or self._start(item, ids_for(item, marks, marks.link in shared))
                taken.add(id)
                new.append(Remembered(0, id, item.page is not None, marks))
                continue
            doc = self._doc(before.article)
            if (sighting.is_edited or item.page) and self._state.carriage.supplier_of(doc) == self._poll.id:
                self._supply(before.article, item, doc)
            after = before._replace(marks=marks, page_tried=item.page is not None or not sighting.lacks_page)
            if after != before:
                changed.append(after)
        self._tables.remember(self._poll.id, changed, new)
        return Carried(self._poll.id, [item.article for item in new], list(self.articles))

    def _join(self, sighting: Sighting, same_link: list[str]) -> str:
        """The article that this item is another listing of, if any. A link alone is no proof: anyone can write one."""
        item, corpus, carriage = sighting.item, self._state.corpus, self._state.carriage
        for id in dict.fromkeys(same_link):
            if (doc := self._doc(id)) < 0 or self._poll.id in carriage.feeds_of(doc, corpus):
                continue
            title, text = corpus.texts.title(doc), " ".join(map(corpus.texts.sentence, corpus.texts.sentences(doc)))
            if title.casefold() == item.article.title.casefold() != "" or alike(
                sketch(f"{title} {text}"), sighting.marks.words
            ):
                # A site's own feed has the last word over one that merely got there first.
                supplier, site = carriage.supplier_of(doc), site_of(item.article.url)
                if supplier and site_of(self._poll.url) == site != site_of(self._tables.poll(supplier).url):
                    self._supply(id, item, doc)
                return id
        return ""

    def _start(self, item: Item, ids: Iterator[str]) -> str:
        id = next(id for id in ids if id not in self.articles and self._doc(id) < 0)
        self._supply(id, item, -1)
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

    def _doc(self, id: str) -> int:
        return int(self._catalog.docs_of([id])[0])
