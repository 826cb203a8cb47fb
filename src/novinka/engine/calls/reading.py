"""What is new to a reader: novelty, read next and the catch-up."""

from collections.abc import Iterable
from datetime import datetime
from functools import partial

import numpy as np
from msgspec.structs import replace

from novinka import ranking
from novinka.corpus.catalog import SECOND
from novinka.engine.calls.core import clock, visible_doc
from novinka.engine.calls.exploring import Exploring
from novinka.engine.state.gate import Passage
from novinka.errors import FieldError, NotFoundError
from novinka.model import Novelty, Pick, Quote, fields
from novinka.novelty.published import PUBLISHED_METHODS, TOPIC_METHODS, published_novelty
from novinka.ranking import View
from novinka.ranking.appeal import appeal
from novinka.ranking.by_novelty import NEXT_METHODS, needs_topics, read_next_by
from novinka.ranking.collectors import COLLECTORS
from novinka.ranking.editorial import edited

NOVELTY_METHODS = ("auto", *PUBLISHED_METHODS)


class Reading(Exploring):
    def novelty(
        self,
        article: str,
        *,
        read: Iterable[str] | None = None,
        reader: str | None = None,
        method: str = "auto",
        at: datetime | None = None,
    ) -> Novelty:
        """What an article adds to the articles `read`, to what a `reader` knows, or to both together.

        One that was read and has since been withdrawn still counts, except for an account or the public: to them,
        what they may not see does not exist, or the answer would tell what it says.
        """
        fields.choice("method", method, NOVELTY_METHODS)
        if read is None and reader is None:
            raise FieldError("read or reader", "is missing; say what the article is to be compared with")
        ids = [] if read is None else fields.names("read", read)
        if method in TOPIC_METHODS:
            self._ensure_topics(clock(at))
        with self._replica.lock:
            view, doc, passage = self._view(article, reader, at)
            docs = view.corpus.catalog.docs_of(ids)
            is_scoped = self._where is not None and self._where.feeds is not None
            if len(missing := np.flatnonzero((docs < 0) | (is_scoped & ~passage.known[docs]))):
                raise NotFoundError(f"read: there is no article {ids[missing[0]]!r:.200} in this store")
            knowledge = view.reader.knowledge.after_reading(view.corpus, docs)
            found = view.judge(np.array([doc]), knowledge, brief=False)[0].novelty()
            if method == "auto":
                return found
            scores = published_novelty(method, view.corpus, view.topics, np.array([doc]), knowledge)
            return replace(found, score=float(scores[0]))

    def read_next(
        self,
        article: str,
        *,
        reader: str | None = None,
        limit: int = 10,
        method: str = "auto",
        candidates: str | None = None,
        at: datetime | None = None,
    ) -> list[Pick]:
        """Articles on this one's subject that add to it, to what the reader knows, and to each other.

        `candidates` names a way to collect those that the method chooses among.
        """
        fields.choice("method", method, NEXT_METHODS)
        if candidates is not None:
            fields.choice("candidates", candidates, COLLECTORS)
        fields.count("limit", limit)
        if needs_topics(method, candidates):
            self._ensure_topics(clock(at))
        with self._replica.lock:
            view, doc, passage = self._view(article, reader, at)
            pinned = passage.pinned[passage.pinned != doc] if len(passage.pinned) else passage.pinned
            ranked = partial(read_next_by, method, candidates, view, view.topics, doc)
            return edited(view, ranked, pinned, passage.boosts, limit) if limit else []

    def catch_up(
        self, article: str, *, reader: str | None = None, words: int = 150, at: datetime | None = None
    ) -> list[Quote]:
        """What the reader has missed on this article's subject, oldest first.

        Asking changes nothing: once the quotes are shown, record them in a `catch_up` event.
        """
        fields.count("words", words)
        with self._replica.lock:
            view, doc, _ = self._view(article, reader, at)
            return ranking.catch_up(view, doc, words)

    def _view(self, article: str, reader: str | None, at: datetime | None) -> tuple[View, int, Passage]:
        now = clock(at)
        state, passage = self._passage_at(now)
        story_of, known = state.stories.of_doc.array, self._reader(state, reader)
        number = -1 if reader is None else state.history.readers.find(fields.name("reader", reader))
        crowd = partial(appeal, state.audience, state.corpus.catalog, number, now=now / SECOND)
        view = View(state.corpus, story_of, passage.visible, known, state.topics.model, crowd)
        return view, visible_doc(state, passage.known, article), passage
