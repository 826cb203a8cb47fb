"""Looking things up: articles, stories, and everything that was stored."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np

from novinka.arrays import Array
from novinka.corpus.catalog import SECOND
from novinka.engine import facts
from novinka.engine.core import Core, clock, visible_doc
from novinka.engine.state import State
from novinka.errors import FieldError, NotFoundError
from novinka.model import Article, Event, Rule, Story, fields
from novinka.model.article import MAX_URL

DAY = 86_400


class Size(NamedTuple):
    articles: int
    facts: int  # how many the log has ever been given


class Browsing(Core):
    def article(self, id: str, *, at: datetime | None = None) -> Article:
        """An article's newest revision, as it was given."""
        with self._replica.lock:
            state, passage = self._passage_at(clock(at))
            position = int(state.corpus.catalog.position.array[visible_doc(state, passage.known, id)])
        if (entry := self._replica.log.entry(position)) is None:
            raise NotFoundError(f"the article {id!r:.200} has just been removed")
        return facts.read_article(entry)[0].article

    def article_at(self, url: str, *, at: datetime | None = None) -> str:
        """The id of the article on this page. If several claim it, the first to arrive."""
        url = fields.prose("url", url, MAX_URL).strip()
        with self._replica.lock:
            state, passage = self._passage_at(clock(at))
            for doc in state.corpus.links.docs_at(url):
                if passage.known[doc]:
                    return state.corpus.catalog.id_of(doc)
        raise NotFoundError(f"there is no article at {url!r:.200} in this store")

    def unknown(self, ids: Sequence[str]) -> set[str]:
        """Those of these ids whose article has not arrived, or is taken down, embargoed or expired."""
        with self._replica.lock:
            state, passage = self._passage_at(clock(None))
            docs = state.corpus.catalog.docs_of(ids).tolist()
            return {id for id, doc in zip(ids, docs, strict=True) if doc < 0 or not passage.known[doc]}

    def size(self) -> Size:
        with self._replica.lock:
            state = self._replica.current()
            return Size(int(np.count_nonzero(state.corpus.catalog.live.array)), state.mark.position)

    def story_of(self, article: str, *, at: datetime | None = None) -> Story:
        with self._replica.lock:
            state, visible = self._state_at(clock(at))
            return _story(state, visible, int(state.stories.of_doc.array[visible_doc(state, visible, article)]))

    def story(self, id: str, *, at: datetime | None = None) -> Story:
        """The story with this id, or the one that it has been merged into."""
        with self._replica.lock:
            state, visible = self._state_at(clock(at))
            text = fields.name("story", id)
            if text.isdecimal() and int(text) < len(state.stories):
                number = state.stories.resolve(int(text))
                if visible[state.stories.members(number)].any():
                    return _story(state, visible, number)
            raise NotFoundError(f"there is no story {id!r:.200} in this store")

    def stories(self, *, limit: int = 10, days: float | None = 3, at: datetime | None = None) -> list[Story]:
        """The biggest stories of the last days (None: of all time): most outlets first, then most articles.

        The days end at the newest article, so that an old archive has stories too.
        """
        fields.count("limit", limit)
        if days is not None and not days > 0:
            raise FieldError("days", "must be above 0")
        now = clock(at)
        with self._replica.lock:
            state, visible = self._state_at(now)
            catalog = state.corpus.catalog
            published = catalog.published.array
            recent = visible & (published <= now // SECOND + DAY)
            if days is not None and recent.any():
                recent &= published >= published[recent].max() - days * DAY
            numbers = state.stories.of_doc.array[recent].astype(np.int64)
            found, articles = np.unique(numbers, return_counts=True)
            outlets = np.unique(np.unique(numbers << 32 | catalog.source.array[recent]) >> 32, return_counts=True)[1]
            biggest = found[np.lexsort((found, articles, outlets))[::-1][:limit]]
            return [_story(state, visible, number) for number in biggest.tolist()]

    def export_articles(self, *, revisions: bool = False) -> Iterator[Article]:
        """Every article as it was given, in log order. With `revisions`, its earlier forms too.

        A takedown is written as the article's `expires` or `embargo`, so that an import elsewhere does not undo it.
        """
        with self._replica.lock:
            state = self._replica.current()
            catalog, head = state.corpus.catalog, state.mark.position
            outdated = set() if revisions else set(catalog.position.array[~catalog.live.array].tolist())
            now, takedowns = clock(None), defaultdict[str, list[Rule]](list)
            for rule, docs in state.gate.takedowns(state.corpus, now):
                for doc in docs.tolist():
                    takedowns[catalog.id_of(doc)].append(rule)
        for entries in self._replica.log.read(kind=facts.ARTICLE):
            for entry in entries:
                if entry.position <= head and entry.position not in outdated:
                    article = facts.read_article(entry)[0].article
                    for rule in takedowns.get(article.id, ()):
                        _hide(article, rule, fields.from_microseconds(now))
                    yield article

    def export_events(self) -> Iterator[Event]:
        for entries in self._replica.log.read(kind=facts.EVENT):
            for entry in entries:
                yield facts.read_event(entry.body)


def _hide(article: Article, takedown: Rule, now: datetime) -> None:
    if takedown.until is None:
        article.expires = min(filter(None, (article.expires, takedown.since or now)))
    elif takedown.until > now:
        article.embargo = max(filter(None, (article.embargo, takedown.until)))


def _story(state: State, visible: Array, number: int) -> Story:
    catalog, docs = state.corpus.catalog, np.sort(state.stories.members(number))
    docs = docs[visible[docs]]
    return story_from(state, docs[catalog.published.array[docs].argsort(kind="stable")])


def story_from(state: State, docs: Array) -> Story:
    """These docs of one story, oldest first."""
    catalog = state.corpus.catalog
    sources = Counter(catalog.source.array[docs].tolist())
    typical, texts = state.stories.headline(state.corpus, docs), state.corpus.texts
    return Story(
        id=str(state.stories.of_doc.array[docs[0]]),
        title=texts.title(typical) or next(map(texts.sentence, texts.sentences(typical)), ""),
        articles=[catalog.id_of(doc) for doc in docs.tolist()],
        sources=[catalog.sources[source] for source, _ in sources.most_common() if source],
        started=catalog.published_at(docs[0]),
        updated=catalog.published_at(docs[-1]),
    )
