"""The front page."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from functools import partial
from itertools import compress
from typing import Any

import numpy as np

from novinka.arrays import Array
from novinka.corpus.catalog import SECOND
from novinka.engine.calls.browsing import Browsing
from novinka.engine.calls.core import clock
from novinka.engine.calls.subscribing import Subscribing
from novinka.engine.decisions.rows import allowed_by, filed_under
from novinka.model import fields
from novinka.model.page import CARDS, MAX_CARDS, MAX_ROWS, ROWS, STANDARD_LAYOUT, Page, RowPlan, checked_layout
from novinka.navigation import TOUCH
from novinka.navigation.rows import codes_of
from novinka.ranking.page import Carriers, Cursor, Drafter, Stock, next_rows, window
from novinka.ranking.scene import Taste

OPENED = 30  # of the reader's last articles may be of this visit


class Paging(Subscribing, Browsing):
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
        fields.count("rows", rows, MAX_ROWS, least=1)
        fields.count("cards", cards, MAX_CARDS, least=1)
        plans = STANDARD_LAYOUT if layout is None else checked_layout(layout)
        served, now = None if cursor is None or cursor == "" else Cursor.decode(cursor), clock(at)
        folders = self.folders(owner=owner)
        with self._replica.lock:
            state, passage = self._passage_at(now)
            scene = state.scene(passage, now / SECOND)
            view = state.view(passage.visible, self._reader(state, reader))
            taste = Taste(scene, state.history.readers.find(fields.name("reader", reader)))
            served = served or Cursor(window(scene))
            if not len(scene.shelf.docs):
                return Page([], None)
            searched = [plan for plan in plans if plan.query and served.has(plan.id)]  # too dear to do again
            plans = tuple(plan for plan in plans if plan not in searched)
            allowed = [allowed_by(state, scene, plan) for plan in plans]
            stock = Stock(scene, view, taste, served, [own for _, own in allowed])
            filed = filed_under(state, folders, stock.docs)
            drafter = Drafter(scene, taste, stock, filed, state.topics.model, state.navigation)
            drafts = [d for plan, (admits, _) in zip(plans, allowed, strict=True) for d in drafter.drafts(plan, admits)]
            features = state.navigation.features(state.corpus, state.stories, state.topics)

            def typical(row: int) -> Array:
                for plan in compress(searched, codes_of(plan.id for plan in searched) == row):
                    return allowed_by(state, scene, plan)[1][:cards]
                found = np.flatnonzero(codes_of(draft.id for draft in drafts) == row)
                return stock.docs[drafts[found[0]].places[:cards] if len(found) else found]

            docs = state.corpus.catalog.latest.array[taste.articles[:OPENED]]
            opened = docs[docs >= 0], np.round(taste.times[:OPENED][docs >= 0] * SECOND).astype(np.int64)
            visit = state.navigation.visit(taste.reader, now, features, opened, typical, TOUCH if touch else 0)
            carriers: Carriers = partial(self._other_sources, state) if len(state.carriage.feed) else lambda _: {}
            return next_rows(scene, view, stock, drafts, visit, features, served, rows, cards, carriers)
