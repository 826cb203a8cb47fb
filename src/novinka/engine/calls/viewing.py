"""Lists, articles and stories as one reader sees them. Asking records nothing."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import compress

import numpy as np

from novinka.arrays import Array
from novinka.engine.calls.browsing import Browsing
from novinka.engine.calls.core import clock, visible_doc
from novinka.engine.calls.scoping import Scoping
from novinka.engine.decisions.inbox import starred_docs
from novinka.engine.state import State
from novinka.errors import FieldError
from novinka.model import Pick, Quote, fields
from novinka.model.topics import Headline
from novinka.model.views import Marks, Opened, Stretch, Timeline
from novinka.novelty.quoting import lead_of
from novinka.ranking import View, to_pick
from novinka.ranking.mutes import muted
from novinka.ranking.shelf import best
from novinka.ranking.timeline import closest, story_docs, timeline
from novinka.readers import Act


class Viewing(Scoping, Browsing):
    def latest(
        self,
        reader: str | None = None,
        *,
        feeds: Collection[int] | None = None,
        unread: bool = False,
        cursor: str | None = None,
        limit: int = 30,
        at: datetime | None = None,
    ) -> Stretch:
        """The newest articles, of any feed or of these `feeds`. Nothing is folded; what is muted is left out."""
        fields.count("limit", limit)
        if cursor and not re.fullmatch(r"-?\d{1,19}", cursor):
            raise FieldError("cursor", "is not one that a list gave; leave it out to start again")
        with self._replica.lock:
            state, view = self._outlook(reader, at)
            corpus, catalog = state.corpus, state.corpus.catalog
            read = view.reader.knowledge.whole(corpus) if unread else None

            def order(docs: Array) -> Array:
                """A revision keeps its place."""
                places: Array = catalog.published.array[docs] << 26 | catalog.article.array[docs] % 2**26
                return places

            def wanted(before: int | None, docs: Array) -> Array:
                mask: Array = view.visible[docs] & (before is None or order(docs) < before)
                if feeds is not None:
                    mask[mask] = state.carriage.listed_by(feeds, docs[mask], corpus)
                return mask if read is None else mask & ~np.isin(docs, read)

            found, batch, before = list[int](), limit + 1, int(cursor) if cursor else None
            while len(found) <= limit and len(docs := catalog.recent(partial(wanted, before), batch)):
                docs = docs[best(order(docs), batch)]
                before, batch = int(order(docs)[-1]), 2 * batch
                found += docs[~muted(corpus, docs, view.reader)].tolist()
            shown = np.array(found[:limit], np.int64)
            return Stretch(_picks(view, shown), str(order(shown)[-1]) if len(found) > limit > 0 else None)

    def picks(self, articles: Iterable[str], *, reader: str | None = None, at: datetime | None = None) -> list[Pick]:
        """These articles in their own order, less any that may not be shown."""
        with self._replica.lock:
            state, view = self._outlook(reader, at)
            docs = state.corpus.catalog.docs_of(list(articles))
            docs = docs[docs >= 0]
            return _picks(view, docs[view.visible[docs]])

    def marks(self, reader: str, articles: Collection[str], *, at: datetime | None = None) -> Marks:
        with self._replica.lock:
            state, view = self._outlook(reader, at)
            docs = state.corpus.catalog.docs_of(list(articles))
            is_read = [view.reader.knowledge.has_whole(state.corpus, doc) for doc in docs.tolist()]
            leads = [
                lead_of(state.corpus.texts, doc) if doc >= 0 and view.visible[doc] else "" for doc in docs.tolist()
            ]
            stars = starred_docs(state, reader)
            is_starred = np.isin(docs, stars[self._passage_at(clock(at))[1].known[stars]])
        read, starred = frozenset(compress(articles, is_read)), frozenset(compress(articles, is_starred))
        return Marks(read, starred, dict(zip(articles, leads, strict=True)))

    def opened(self, article: str, *, reader: str, at: datetime | None = None) -> Opened:
        """Having read this very revision changes nothing, so the page is the same when it is opened again."""
        given = self.article(article, at=at)
        with self._replica.lock:
            state, view = self._outlook(reader, at)
            corpus, doc, knowledge = state.corpus, visible_doc(state, view.visible, article), view.reader.knowledge
            if knowledge.has_whole(corpus, doc):
                knowledge = replace(knowledge, docs=knowledge.docs[knowledge.docs != doc])
            [found] = view.judge(np.array([doc]), knowledge, brief=False)
            others = replace(knowledge, docs=knowledge.docs[knowledge.docs != doc])
            like = None if found.verdict == "new" or found.revises else closest(view, doc, others)
            return Opened(
                article=given,
                published=corpus.catalog.published_at(doc),
                language=corpus.lexicon.languages[corpus.texts.language.array[doc]],
                verdict=found.verdict,
                new_sentences=found.new_sentences(),
                revised=found.revises,
                closest=None if like is None else _headline(view, like),
                story_size=len(_story(state, view, doc)),
            )

    def timeline(
        self, article: str, *, reader: str | None = None, skip: int = 0, limit: int = 25, at: datetime | None = None
    ) -> Timeline:
        """An article's story: its last `limit` articles, before the `skip` newest."""
        fields.count("limit", limit)
        fields.count("skip", skip, 2**31)
        with self._replica.lock:
            state, view = self._outlook(reader, at)
            docs = _story(state, view, visible_doc(state, view.visible, article))
            story, shown = self._story_from(state, docs), docs[: max(len(docs) - skip, 1)]
            earlier = max(len(shown) - limit, 0)
            told = [] if reader is None else _last_told(state, view, reader, docs)
            reports = timeline(view, shown, earlier)
            return Timeline(story.title, story.sources, len(docs), story.started, story.updated, reports, earlier, told)

    def _outlook(self, reader: str | None, at: datetime | None) -> tuple[State, View]:
        state, visible = self._state_at(clock(at))
        return state, state.view(visible, self._reader(state, reader))


def _picks(view: View, docs: Array) -> list[Pick]:
    return [to_pick(view, judgement, 0) for judgement in view.judge(docs)] if len(docs) else []


def _story(state: State, view: View, doc: int) -> Array:
    return story_docs(view, state.stories.members(view.story_of[doc]), doc)


def _headline(view: View, doc: int) -> Headline:
    catalog, texts = view.corpus.catalog, view.corpus.texts
    return Headline(catalog.id_of(doc), texts.title(doc), texts.url(doc), catalog.source_of(doc))


def _last_told(state: State, view: View, reader: str, docs: Array) -> list[Quote]:
    """The last catch-up that quoted any of these docs, less the quotes that no longer stand."""
    catalog, acts = state.corpus.catalog, state.history.of(reader, state.corpus)
    quoted = (acts.kind == Act.QUOTED.value) & (acts.doc >= 0) & view.visible[acts.doc]
    last = acts.time[quoted & np.isin(acts.doc, docs)].max(initial=-1)
    told = quoted & (acts.time == last)
    return [
        Quote(state.history.phrases[phrase], catalog.id_of(doc), catalog.source_of(doc), catalog.published_at(doc))
        for phrase, doc in zip(acts.phrase[told].tolist(), acts.doc[told].tolist(), strict=True)
    ]
