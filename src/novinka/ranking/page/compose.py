"""The next rows of a page, and the cards in them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from msgspec.structs import asdict

from novinka.arrays import Array
from novinka.model.page import MAX_ROWS, Card, Page, Row
from novinka.navigation import Features, Visit
from novinka.navigation.features import row_vectors
from novinka.navigation.rows import UNKNOWN, Cards, Rows, Vectors, codes_of, places, starts
from novinka.novelty import Judgement
from novinka.ranking.editorial import PINNED
from novinka.ranking.page.cursor import Cursor, mark
from novinka.ranking.page.drafts import Draft
from novinka.ranking.page.stock import Stock
from novinka.ranking.picks import to_pick
from novinka.ranking.reasons import NONE, reasons
from novinka.ranking.scene import Scene
from novinka.ranking.shelf import best
from novinka.ranking.timeline import story_docs
from novinka.ranking.view import View

CONSIDERED = 100  # stories, to fill one row from
MOOD = 2.0  # how much the visit's interests count in the choice of cards
UNREAD = "You have not read this story"
PIN = 1e12  # added to a logit: more than any difference in dates
_NO_VECTORS = Vectors(np.zeros((0, 0), np.int64), np.zeros((0, 0)))

Carriers = Callable[[Array], Mapping[int, Sequence[str]]]  # for docs: the feeds that list them, besides their source


def next_rows(
    scene: Scene,
    view: View,
    stock: Stock,
    drafts: Sequence[Draft],
    visit: Visit,
    features: Features,
    cursor: Cursor,
    count: int,
    cards: int,
    carriers: Carriers,
) -> Page:
    composer = _Composer(scene, view, stock, visit, features, cards, carriers)
    served, filled = list(cursor.rows), list[_Filled]()
    for draft in composer.in_order(drafts, served):
        if len(filled) == count or len(served) == MAX_ROWS:
            more = True
            break
        if row := composer.fill(draft):
            filled.append(row)
            served.append(mark(draft.id))
    else:
        more = False
    cursor = Cursor(cursor.since, tuple(served), (*cursor.stories, *stock.closed()))
    left = len(stock.leaders(np.flatnonzero(stock.due))) if more else 0
    return Page(composer.written(filled), cursor.encode() if more and not cursor.is_full else None, left)


class _Filled(NamedTuple):
    draft: Draft
    chosen: Array  # places in the stock
    chances: list[float]


class _Composer:
    def __init__(
        self, scene: Scene, view: View, stock: Stock, visit: Visit, features: Features, cards: int, carriers: Carriers
    ) -> None:
        self._scene, self._view, self._stock, self._visit, self._size = scene, view, stock, visit, cards
        self._carriers = carriers
        self._features, self._judged = features.of(stock.docs), dict[int, Judgement]()
        articles = scene.corpus.catalog.article.array
        self._passed_over = visit.passed_over(articles[stock.docs])
        self._read_before = stock.known & (scene.corpus.catalog.previous.array[stock.docs] >= 0)
        for place in np.flatnonzero(self._read_before).tolist():
            self._read_before[place] = view.reader.knowledge.last_read(scene.corpus, int(stock.docs[place])) >= 0

    def in_order(self, drafts: Sequence[Draft], served: list[int]) -> Iterator[Draft]:
        """Those that have enough left when their turn comes, and are not among the `served`, which may grow."""
        waiting = [draft for draft in drafts if draft.plan.kind != "more" and mark(draft.id) not in served]
        for fixed in (True, False):
            for draft in self._ranked([draft for draft in waiting if draft.plan.fixed == fixed]):
                if mark(draft.id) not in served and len(self._stock.leaders(draft.places)) >= draft.fewest:
                    yield draft
        for draft in drafts:
            while draft.plan.kind == "more" and self._stock.open[draft.places].any():
                yield draft._replace(id=f"{draft.id}:{len(served) + 1}")

    def fill(self, draft: Draft) -> _Filled | None:
        """None if too many of its stories turn out to be muted, or to hold only repeats."""
        stock, left = self._stock, draft.places
        while True:
            leaders = stock.leaders(left)
            if len(leaders) < draft.fewest:
                return None
            appeal = draft.appeal[leaders] + PIN * stock.pin[leaders]
            shortlist = best(appeal, CONSIDERED)
            leaders, appeal = leaders[shortlist], appeal[shortlist]
            row, model = self._rows([draft], np.zeros(len(leaders), np.int64), leaders), self._visit.model
            taken, chances = model.arrange(row, appeal + MOOD * model.mood(row), self._size)
            chosen = leaders[taken]
            if not len(wanting := self._unfit(draft, chosen)):
                break
            alike = left[stock.open[left] & np.isin(stock.story[left], stock.story[wanting])]
            left = np.setdiff1d(left, self._unfit(draft, alike), assume_unique=True)
        stock.close(chosen)
        return _Filled(draft, chosen, chances)

    def written(self, filled: Sequence[_Filled]) -> list[Row]:
        """With their titles and cards. Reasons and outlets are found for all the rows at once."""
        if not filled:
            return []
        stock, rows, every = self._stock, [], np.concatenate([row.chosen for row in filled])
        own, coverage = iter(reasons(self._scene, stock.blended, every.tolist())), self._coverage(every)
        for draft, chosen, chances in filled:
            title = draft.title(stock.docs[chosen])
            for_row = draft.reason.format(title=title)
            cards = [
                self._card(place, chance, for_row, next(own), next(coverage))
                for place, chance in zip(chosen.tolist(), chances, strict=True)
            ]
            rows.append(Row(draft.id, draft.plan.kind, title, cards))
        return rows

    def _ranked(self, drafts: list[Draft]) -> list[Draft]:
        """Fixed rows keep their order; the others go by their chance of a click. So do ties."""
        if len(drafts) < 2 or drafts[0].plan.fixed:
            return drafts
        stock, members = self._stock, np.concatenate([draft.places for draft in drafts])
        row = np.arange(len(drafts)).repeat([len(draft.places) for draft in drafts])
        row, members = row[stock.open[members]], members[stock.open[members]]
        leading = starts(row, stock.story[members])
        row, members = row[leading], members[leading]
        first = places(row) < self._size
        rows = self._rows(drafts, row[first], members[first])
        vectors = row_vectors(rows.cards.features, rows.cards.row, len(drafts))
        scores = self._visit.model.scores(rows._replace(vector=vectors))
        scores *= [draft.plan.weight for draft in drafts]
        return [drafts[i] for i in best(scores, len(drafts)).tolist()]

    def _rows(self, drafts: Sequence[Draft], row: Array, members: Array) -> Rows:
        """Without their vectors, which the choice of cards does not need."""
        features, nobody = self._features.at(members), np.zeros(len(drafts), np.int64)
        unclicked = np.zeros(len(row), np.bool_)
        cards = Cards(row, features, self._passed_over[members], self._read_before[members], unclicked)
        return Rows(codes_of(draft.id for draft in drafts), nobody, nobody, _NO_VECTORS, nobody + UNKNOWN, cards)

    def _unfit(self, draft: Draft, members: Array) -> Array:
        """A doc may be in a story that the reader knows, and yet be news of its own. That one is left to other rows."""
        self._vet(members)
        fit = self._stock.open[members]
        if draft.plan.kind == "updates":
            fit[fit] = [self._judged[place].verdict == "update" for place in members[fit].tolist()]
        return members[np.logical_not(fit)]

    def _vet(self, members: Array) -> None:
        """Judge these docs, and close those that the reader does not want or that add nothing."""
        stock = self._stock
        new = members[[place not in self._judged for place in members.tolist()]]
        stock.open[new] = self._view.welcome(stock.docs[new])
        if len(new := new[stock.open[new]]):
            judgements = self._view.judge(stock.docs[new])
            self._judged.update(zip(new.tolist(), judgements, strict=True))
            stock.open[new] = [judgement.verdict != "repeat" for judgement in judgements]

    def _coverage(self, chosen: Array) -> Iterator[tuple[list[str], int]]:
        """Each one's story: its outlets, and how many articles it has."""
        scene, catalog = self._scene, self._scene.corpus.catalog
        members = map(scene.stories.members, self._stock.story[chosen].tolist())
        stories = [docs.compress(scene.visible.take(docs)) for docs in members]
        shown = self._stock.docs[chosen].tolist()
        if self._view.reader.knowledge.not_same_story:
            stories = list(map(partial(story_docs, self._view), stories, shown))
        carriers, name_of = self._carriers(np.concatenate(stories)), cache(catalog.sources.__getitem__)
        for doc, docs in zip(shown, stories, strict=True):
            sources = dict.fromkeys([catalog.source.array.item(doc), *catalog.source.array.take(docs).tolist()])
            names = list(map(name_of, sources))
            names += [name for member in docs.tolist() for name in carriers.get(member, ())]
            yield [name for name in dict.fromkeys(names) if name], len(docs)

    def _card(self, place: int, chance: float, for_row: str, own: str, coverage: tuple[list[str], int]) -> Card:
        judgement, (named, articles) = self._judged[place], coverage
        if self._stock.pin[place]:
            reason = PINNED
        elif judgement.verdict == "update":
            reason = ""  # what it adds is the reason
        else:
            covered = f"Covered by {len(named)} outlets" if len(named) > 1 else ""
            first = for_row or ("" if "outlets" in own else covered)
            reason = ". ".join(dict.fromkeys(part for part in (first, own) if part and part != NONE)) or UNREAD
        pick = to_pick(self._view, judgement, chance, reason)
        return Card(**asdict(pick), outlets=named, articles=articles)
