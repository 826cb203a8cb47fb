"""What readers did in rows, and the rows seen that this adds up to."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from novinka.arrays import SLOTS, Array, Column, Columns, kernel
from novinka.corpus import Corpus
from novinka.corpus.catalog import SECOND
from novinka.model import Event
from novinka.model.fields import microseconds
from novinka.navigation.features import Features, row_vectors
from novinka.navigation.rows import UNKNOWN, Cards, Rows, codes_of
from novinka.readers import History

VISIT_GAP = 1800 * SECOND

# The kinds of step. The first three say that a row was seen, and are one more than its `scrolled`.
SHORT, SKIPPED, SCROLLED, SHOWN, CLICKED = range(5)
STEP = np.dtype([("time", np.int64), ("row", np.int64), ("reader", np.int32), ("doc", np.int32), ("kind", np.int8)])

_ENDINGS = {None: SHORT, False: SKIPPED, True: SCROLLED}


class Trail(Columns):
    """Each reader's steps, chained from newest to oldest."""

    def __init__(self) -> None:
        self.steps = Column(STEP, np.zeros(0, STEP))
        self.earlier = Column(np.int64)
        self.newest = Column(np.int64, fill=-1, mutable=True)  # per reader

    def add(self, events: Sequence[Event], history: History, corpus: Corpus) -> None:
        events = [event for event in events if event.row and event.type in ("row", "impression", "click")]
        if not events:
            return
        found = [(i, *step) for i, event in enumerate(events) for step in _steps(event)]
        of_event, kinds, ids = map(list, zip(*found, strict=True))
        steps = np.zeros(len(found), STEP)
        steps["time"] = np.array([microseconds(event.time) for event in events])[of_event]  # type: ignore[arg-type]
        steps["row"] = codes_of(event.row for event in events)[of_event]
        steps["reader"] = history.readers.find_all([event.reader for event in events])[of_event]
        steps["kind"], steps["doc"] = kinds, corpus.catalog.docs_of(ids)
        steps = steps[(steps["kind"] < SHOWN) | (steps["doc"] >= 0)]
        self.newest.pad(int(steps["reader"].max(initial=-1)) + 1)
        for number, reader in enumerate(steps["reader"].tolist(), len(self.steps)):
            self.earlier.append(self.newest.array[reader])
            self.newest.array[reader] = number
        self.steps.extend(steps)

    def forget(self, reader: int) -> None:
        self.newest.array[reader : reader + 1] = -1

    def of(self, reader: int, most: int) -> Array:
        """A reader's last steps, in log order."""
        newest = int(self.newest.array[reader]) if 0 <= reader < len(self.newest) else -1
        steps: Array = self.steps.array.take(_walk(newest, self.earlier.array, most)[::-1])
        return steps

    def latest(self, most: int) -> Array:
        """Everyone's last steps, less those of erased readers."""
        steps = self.steps.array[-most:]
        kept: Array = steps[self.newest.array[steps["reader"]] >= 0]
        return kept


class Sightings(NamedTuple):
    """Steps by reader and time, with what each had been preceded by."""

    steps: Array
    visit: Array
    passed_over: Array
    read_before: Array
    passed_over_since: Array  # with this step

    def at(self, chosen: Array) -> "Sightings":
        """By place, not by mask."""
        return Sightings(*(column.take(chosen) for column in self))


def sightings(steps: Array, corpus: Corpus) -> Sightings:
    steps = steps.take(np.lexsort((steps["time"], steps["reader"])))
    cards = np.flatnonzero(steps["kind"] >= SHOWN)
    pairs = steps["reader"][cards].astype(np.int64) << 32 | corpus.catalog.article.array[steps["doc"][cards]]
    order = pairs.argsort(kind="stable")
    return Sightings(steps, *_preceded(steps, cards[order], pairs[order]))


def rows_seen(seen: Sightings, features: Features) -> Rows:
    """One for each row of each visit. A row counts once the reader has left it, or has clicked in it."""
    steps, catalog = seen.steps, features.corpus.catalog
    order, slots = np.lexsort((steps["row"], seen.visit)), SLOTS.zeros(len(catalog.ids))
    first, scrolled, shown, row, clicked = _grouped(steps, seen.visit, order, catalog.article.array, slots)
    vectors = features.of(steps["doc"][shown].astype(np.int64))
    cards = Cards(row, vectors, seen.passed_over[shown], seen.read_before[shown], clicked)
    reader = steps["reader"][first].astype(np.int64)
    return Rows(steps["row"][first], reader, seen.visit[first], row_vectors(vectors, row, len(first)), scrolled, cards)


def _steps(event: Event) -> list[tuple[int, str]]:
    if event.type == "click":
        return [(CLICKED, event.article)]
    shown = [(SHOWN, article) for article in event.shown]
    return [*shown, (_ENDINGS[event.scrolled], "")] if event.type == "row" else shown


@kernel
def _preceded(steps: Array, cards: Array, pairs: Array) -> tuple[Array, Array, Array, Array]:
    """The other columns of Sightings. `cards` are the steps that name one, sorted by `pairs` of reader and article."""
    visit, read_before = np.ones(len(steps), np.int64), np.zeros(len(steps), np.bool_)
    for i in range(1, len(steps)):
        parted = steps[i].reader != steps[i - 1].reader or steps[i].time - steps[i - 1].time > VISIT_GAP
        visit[i] = visit[i - 1] + parted
    passed_over, since = np.zeros(len(steps), np.int64), np.zeros(len(steps), np.int64)
    count, read, last = 0, False, -1
    for i, card in enumerate(cards):
        if i and pairs[i] != pairs[i - 1]:
            count, read, last = 0, False, -1
        read_before[card], passed_over[card] = read, 0 if read else count
        # However often a card is reported, it is passed over once in a row of a visit.
        count += last < 0 or visit[card] != visit[last] or steps[card].row != steps[last].row
        read, last = read or steps[card].kind == CLICKED, card
        since[card] = 0 if read else count
    return visit, passed_over, read_before, since


@kernel
def _grouped(
    steps: Array, visit: Array, order: Array, article_of: Array, slots: Array
) -> tuple[Array, Array, Array, Array, Array]:
    """Per row: its first step, and whether it was scrolled. Per card: its first step, its row, and any click."""
    first, scrolled = np.empty(len(order), np.int64), np.full(len(order), UNKNOWN)
    shown, row_of, clicked = np.empty_like(first), np.empty_like(first), np.empty(len(order), np.bool_)
    rows = cards = at = 0
    while at < len(order):
        first[rows], own, counts = order[at], cards, False
        while at < len(order) and visit[order[at]] == visit[first[rows]]:
            step = steps[order[at]]
            if step.row != steps[first[rows]].row:
                break
            counts |= step.kind != SHOWN
            if step.kind < SHOWN:
                scrolled[rows] = max(scrolled[rows], step.kind - 1)
            else:
                article = article_of[step.doc]
                if not slots[article]:
                    shown[cards], row_of[cards], clicked[cards] = order[at], rows, False
                    slots[article] = cards = cards + 1
                clicked[np.int64(slots[article]) - 1] |= step.kind == CLICKED
            at += 1
        for card in range(own, cards):
            slots[article_of[steps[shown[card]].doc]] = 0
        rows, cards = rows + counts, cards if counts else own
    return first[:rows], scrolled[:rows], shown[:cards], row_of[:cards], clicked[:cards]


@kernel
def _walk(step: int, earlier: Array, most: int) -> Array:
    steps, count = np.empty(most, np.int64), 0
    while step >= 0 and count < most:
        steps[count], step, count = step, earlier[step], count + 1
    return steps[:count]
