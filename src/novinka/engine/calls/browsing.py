"""Looking things up: articles, stories, and everything that was stored."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np

from novinka.arrays import Array
from novinka.corpus.catalog import SECOND
from novinka.engine import facts
from novinka.engine.calls.core import Core, clock, visible_doc
from novinka.engine.decisions.stories import OtherSources, count_outlets, members_of, story_from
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
        entry = self._replica.log.entry(position)
        if (article := entry and facts.article_in(entry.body)) is None:
            raise NotFoundError(f"the article {id!r:.200} has just been removed")
        return article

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

    def revised_since(self, ids: Sequence[str], time: datetime) -> set[str]:
        """Those of these ids whose article has been revised after this time."""
        with self._replica.lock:
            state, passage = self._passage_at(clock(None))
            catalog = state.corpus.catalog
            docs = catalog.docs_of(ids)
            docs = docs[docs >= 0]
            docs = docs[passage.known[docs] & (catalog.previous.array[docs] >= 0)]
            return set(map(catalog.id_of, docs[catalog.seen.array[docs] > clock(time)].tolist()))

    def size(self) -> Size:
        with self._replica.lock:
            state = self._replica.current()
            return Size(int(np.count_nonzero(state.corpus.catalog.live.array)), state.mark.position)

    def story_of(self, article: str, *, at: datetime | None = None) -> Story:
        """An article that is only blocked or filtered out is not listed, unless nothing else in its story is."""
        with self._replica.lock:
            state, passage = self._passage_at(clock(at))
            doc = visible_doc(state, passage.known, article)
            docs = members_of(state, passage.visible, int(state.stories.of_doc.array[doc]))
            return self._story_from(state, docs if len(docs) else np.array([doc]))

    def story(self, id: str, *, at: datetime | None = None) -> Story:
        """The story with this id, or the one that it has been merged into."""
        with self._replica.lock:
            state, visible = self._state_at(clock(at))
            text = fields.name("story", id)
            is_number = text.isdecimal() and int(text) < len(state.stories)
            if is_number and len(docs := members_of(state, visible, state.stories.resolve(int(text)))):
                return self._story_from(state, docs)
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

            def dated(docs: Array) -> Array:
                found: Array = visible[docs] & (published[docs] <= now // SECOND + DAY)
                return found

            if not len(newest := catalog.recent(dated, 1)):
                return []
            docs = catalog.since(-np.inf if days is None else published[newest].max() - days * DAY)
            docs, story_of = docs[dated(docs)], state.stories.of_doc.array
            found, articles = np.unique(story_of[docs], return_counts=True)
            outlets = count_outlets(state, docs, self._other_sources(state, docs))
            biggest = found[np.lexsort((found, articles, outlets))[::-1][:limit]]
            members = [members_of(state, visible, number) for number in biggest.tolist()]
            others = self._other_sources(state, np.concatenate(members)) if members else {}
            return [story_from(state, docs, others) for docs in members]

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
                is_wanted = entry.position <= head and entry.position not in outdated
                if is_wanted and (article := facts.article_in(entry.body)):
                    for rule in takedowns.get(article.id, ()):
                        _hide(article, rule, fields.from_microseconds(now))
                    yield article

    def export_events(self) -> Iterator[Event]:
        for entries in self._replica.log.read(kind=facts.EVENT):
            for entry in entries:
                yield facts.read_event(entry.body)

    def _story_from(self, state: State, docs: Array) -> Story:
        return story_from(state, docs, self._other_sources(state, docs))

    def _other_sources(self, state: State, docs: Array) -> OtherSources:
        return state.carriage.other_sources(docs, self._where.feeds if self._where else None, state.corpus)


def _hide(article: Article, takedown: Rule, now: datetime) -> None:
    if takedown.until is None:
        article.expires = min(filter(None, (article.expires, takedown.since or now)))
    elif takedown.until > now:
        article.embargo = max(filter(None, (article.embargo, takedown.until)))
