"""The front page."""

from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import compress
from typing import Any

import numpy as np
import xxhash

from novinka.arrays import Array
from novinka.audience.steps import DAY, HOUR, WEEK
from novinka.corpus.catalog import SECOND
from novinka.engine.calls.browsing import Browsing
from novinka.engine.calls.core import clock
from novinka.engine.calls.exploring import Exploring
from novinka.engine.calls.subscribing import Subscribing
from novinka.engine.state import State
from novinka.engine.state.gate import labelled
from novinka.errors import FieldError
from novinka.model import Filter, fields
from novinka.model.page import CARDS, MAX_CARDS, MAX_ROWS, ROWS, STANDARD_LAYOUT, Page, RowPlan, checked_layout
from novinka.navigation import TOUCH, em
from novinka.navigation.rows import codes_of
from novinka.ranking import View
from novinka.ranking.page import Carriers, Cursor, Drafter, Stock, next_rows, window
from novinka.ranking.scene import Scene, Taste
from novinka.ranking.shelf import best
from novinka.search import syntax
from novinka.search.models import rank
from novinka.search.query import Query
from novinka.search.scores import Request

OWN_DOCS = 100  # that a row with filters takes, whatever their age
SEARCHED = 2 * WEEK
OPENED = 30  # of the reader's last articles may be of this visit
STUDIED_DAYS, RESTUDY, FEWEST_STUDIED = 7, 0.1, 50


class Paging(Subscribing, Exploring, Browsing):
    def front_page(
        self,
        reader: str | None = None,
        *,
        cursor: str | None = None,
        rows: int = ROWS,
        cards: int = CARDS,
        layout: Iterable[RowPlan | Mapping[str, Any]] | None = None,
        owner: str = "",
        touch: bool = False,
        at: datetime | None = None,
    ) -> Page:
        """The first `rows` of a page; or with the last answer's `cursor` and the same other arguments, the next.

        No story has two cards on one page. The page ends when the cursor is None; that answer may have no rows.
        `layout` replaces STANDARD_LAYOUT. To add a saved search: [*STANDARD_LAYOUT, {"title": ..., "query": ...}].
        `owner` is whose folders of feeds become rows. With `touch`, a lone swipe is allowed to be an accident.

        Asking records nothing. The page adapts to these events, recorded before the next rows are asked for:

            {"type": "impression", "row": row.id, "shown": [ids]}
                Cards that have really been on screen, in their order, each once. Send more as scrolling shows more.
            {"type": "row", "row": row.id, "scrolled": true}
                As soon as the reader scrolls the row sideways.
            {"type": "row", "row": row.id, "scrolled": false}
                When they move on down past a row that they saw and did not scroll. Leave `scrolled` out if the
                row had nothing to scroll to. If both are sent in one visit, true counts.
            {"type": "click", "row": row.id, "article": id}
                When they open a card. Without `row`, the click still steers this visit, but trains nothing.

        Send nothing for a row that was never reached, or for a scroll position that the browser restored.
        Of these, only a click marks anything read.
        """
        for field, given, most in (("rows", rows, MAX_ROWS), ("cards", cards, MAX_CARDS)):
            if not fields.count(field, given, most):
                raise FieldError(field, "must be at least 1")
        plans = STANDARD_LAYOUT if layout is None else checked_layout(layout)
        served, now = None if cursor is None or cursor == "" else Cursor.decode(cursor), clock(at)
        folders = self.folders(owner=owner)
        with self._replica.lock:
            state, passage = self._passage_at(now)
            scene = state.scene(passage, now / SECOND)
            view = View(state.corpus, state.stories.of_doc.array, passage.visible, self._reader(state, reader))
            taste = Taste(scene, state.history.readers.find(fields.name("reader", reader)))
            served = served or Cursor(window(scene))
            if not len(scene.shelf.docs):
                return Page([], None)
            searched = [plan for plan in plans if plan.query and served.has(plan.id)]  # too dear to do again
            plans = tuple(plan for plan in plans if plan not in searched)
            allowed = [_allowed(state, scene, plan) for plan in plans]
            stock = Stock(scene, view, taste, served, [own for _, own in allowed])
            filed = _filed(state, folders, stock.docs)
            drafter = Drafter(scene, taste, stock, filed, state.topics.model, state.navigation)
            drafts = [d for plan, (admits, _) in zip(plans, allowed, strict=True) for d in drafter.drafts(plan, admits)]
            features = state.navigation.features(state.corpus, state.stories, state.topics)

            def typical(row: int) -> Array:
                for plan in compress(searched, codes_of(plan.id for plan in searched) == row):
                    return _allowed(state, scene, plan)[1][:cards]
                found = np.flatnonzero(codes_of(draft.id for draft in drafts) == row)
                return stock.docs[drafts[found[0]].places[:cards] if len(found) else found]

            docs = state.corpus.catalog.latest.array[taste.articles[:OPENED]]
            opened = docs[docs >= 0], np.round(taste.times[:OPENED][docs >= 0] * SECOND).astype(np.int64)
            visit = state.navigation.visit(taste.reader, now, features, opened, typical, TOUCH if touch else 0)
            carriers: Carriers = partial(self._other_sources, state) if len(state.carriage.feed) else lambda _: {}
            return next_rows(scene, view, stock, drafts, visit, features, served, rows, cards, carriers)

    def _maintain_navigation(self, now: int) -> None:
        self._study_storylines(now)
        with self._replica.lock:
            state = self._replica.current()
            if not state.navigation.is_due():
                return
            seen = state.navigation.sample(state.navigation.features(state.corpus, state.stories, state.topics))
        codes, values = em.train(seen).shared.items() if seen.size else (np.zeros(0, np.int64), np.zeros(0))
        self._replica.publish_model("navigation.page", {"codes": codes, "values": values.astype(np.float32)})

    def _study_storylines(self, now: int) -> None:
        """Log which articles of the last week are in which storyline."""
        with self._replica.lock:
            state, visible = self._state_at(now)
            catalog, lengths = state.corpus.catalog, state.corpus.vectors.lengths.array

            def dated(docs: Array) -> Array:
                found: Array = visible[docs] & (catalog.published.array[docs] <= now // SECOND) & (lengths[docs] > 0)
                return found

            newest = int(catalog.published.array[catalog.recent(dated, 1)].max(initial=0))
            week = catalog.since(newest - STUDIED_DAYS * DAY + 1)
            week = week[dated(week)]
            if np.count_nonzero(week >= state.navigation.studied.array[0]) < max(FEWEST_STUDIED, RESTUDY * len(week)):
                return
        end = datetime.fromtimestamp(newest, UTC).date()
        found = self.dynamics(end - timedelta(STUDIED_DAYS - 1), end, at=fields.from_microseconds(now)).storylines
        ids = "\n".join(id for storyline in found for id in storyline.articles)
        codes = np.array([xxhash.xxh32_intdigest(storyline.articles[0].encode()) for storyline in found], np.int64)
        sizes = [len(storyline.articles) for storyline in found]
        model: dict[str, Array] = {"articles": np.frombuffer(ids.encode(), np.uint8), "storylines": codes.repeat(sizes)}
        self._replica.publish_model("navigation.storylines", model)


def _allowed(state: State, scene: Scene, plan: RowPlan) -> tuple[Callable[[Array], Array] | None, Array]:
    """Which of any visible docs pass a plan's filters, if it has any; and the docs that it brings."""
    catalog, where = state.corpus.catalog, Filter(plan.sources, plan.categories, plan.languages)
    if where == Filter() and not (plan.max_age or plan.articles or plan.query):
        return None, np.zeros(0, np.int64)
    published = catalog.published.array
    oldest = (scene.now - plan.max_age * HOUR) // 1 + 1 if plan.max_age else -np.inf

    def passes(docs: Array) -> Array:
        found: Array = scene.visible[docs] & labelled(state.corpus, where, docs) & (published[docs] >= oldest)
        return found

    if plan.query:
        oldest = max(oldest, scene.shelf.newest - SEARCHED)
    if plan.articles:
        docs = np.setdiff1d(catalog.docs_of(plan.articles), [-1])
    else:
        docs = catalog.since(oldest) if plan.query or plan.max_age else catalog.recent(passes, OWN_DOCS)
    docs = docs[passes(docs)]
    docs = np.sort(_found(state, scene, plan.query, docs) if plan.query else docs)[::-1]
    admits = partial(np.isin, test_elements=docs) if plan.articles or plan.query else passes
    return admits, docs if plan.articles else docs[best(published[docs], OWN_DOCS)]


def _found(state: State, scene: Scene, query: str, among: Array) -> Array:
    """By BM25, which unlike `auto` need not score every doc. The row puts them in an order of its own."""
    collection, _ = state.search.open(state.corpus, state.stories.of_doc.array)
    request = Request(_only(among, collection.size), state.search.latent)
    ranking = rank("bm25", Query(syntax.read(query, "lenient"), collection, scene.visible), request)
    return ranking.best(request.allowed, OWN_DOCS)[0]


def _filed(state: State, folders: Mapping[str, list[int]], docs: Array) -> dict[str, Array]:
    """For each folder, which of these docs its feeds list."""
    if not folders:
        return {}
    places, pairs = state.carriage.listings(docs, None, state.corpus)
    feeds = state.carriage.feed.array[pairs]
    return {name: _only(places[np.isin(feeds, ids, kind="table")], len(docs)) for name, ids in folders.items()}


def _only(docs: Array, length: int) -> Array:
    mask = np.zeros(length, np.bool_)
    mask[docs] = True
    return mask
