"""What readers did in rows, and the rows seen that this adds up to."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from novinka.arrays import Array, Column, Columns, kernel
from novinka.corpus import Corpus
from novinka.corpus.catalog import SECOND
from novinka.model import Event
from novinka.model.fields import microseconds
from novinka.navigation.features import Features, row_vectors
from novinka.navigation.rows import UNKNOWN, Cards, Rows, codes_of, places, starts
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
    reader, time, clicked = steps["reader"], steps["time"], steps["kind"] == CLICKED
    visit = (starts(reader) | (np.diff(time, prepend=time[:1]) > VISIT_GAP)).cumsum()
    (passed_over, since), read_before = np.zeros((2, len(steps)), np.int64), np.zeros(len(steps), np.bool_)
    cards = np.flatnonzero(steps["kind"] >= SHOWN)
    pair = reader[cards].astype(np.int64) << 32 | corpus.catalog.article.array[steps["doc"][cards]]
    order = pair.argsort(kind="stable")
    cards, pair = cards[order], pair[order]
    # However often a card is reported, it is passed over once in a row of a visit.
    afresh = starts(pair, visit[cards], steps["row"][cards])
    read_before[cards] = _count_before(clicked[cards], pair) > 0
    passed_over[cards] = _count_before(afresh, pair) * ~read_before[cards]
    since[cards] = (passed_over[cards] + afresh) * ~(read_before | clicked)[cards]
    return Sightings(steps, visit, passed_over, read_before, since)


def rows_seen(seen: Sightings, features: Features) -> Rows:
    """One for each row of each visit. A row counts once the reader has left it, or has clicked in it."""
    order = np.lexsort((seen.steps["row"], seen.visit))
    seen = seen.at(order)
    row = starts(seen.visit, seen.steps["row"]).cumsum() - 1
    seen = seen.at(np.flatnonzero(np.bincount(row, seen.steps["kind"] != SHOWN)[row]))
    steps, first = seen.steps, starts(seen.visit, seen.steps["row"])
    row, kind, count = first.cumsum() - 1, steps["kind"], int(first.sum())
    scrolled = np.full(count, UNKNOWN)
    scrolled[row[kind == SKIPPED]] = 0
    scrolled[row[kind == SCROLLED]] = 1

    shown = np.flatnonzero(kind >= SHOWN)
    pairs = row[shown] << 32 | features.corpus.catalog.article.array[steps["doc"][shown]]
    firsts = np.sort(np.unique(pairs, return_index=True)[1])
    clicked, shown = np.isin(pairs[firsts], pairs[kind[shown] == CLICKED]), shown[firsts]
    vectors = features.of(steps["doc"][shown].astype(np.int64))
    cards = Cards(row[shown], vectors, seen.passed_over[shown], seen.read_before[shown], clicked)
    reader = steps["reader"][first].astype(np.int64)
    return Rows(steps["row"][first], reader, seen.visit[first], row_vectors(vectors, cards.row, count), scrolled, cards)


def _steps(event: Event) -> list[tuple[int, str]]:
    if event.type == "click":
        return [(CLICKED, event.article)]
    shown = [(SHOWN, article) for article in event.shown]
    return [*shown, (_ENDINGS[event.scrolled], "")] if event.type == "row" else shown


def _count_before(marked: Array, groups: Array) -> Array:
    """For each item, how many before it in its run of equals are marked."""
    before = marked.cumsum() - marked
    counts: Array = before - before[np.arange(len(groups)) - places(groups)]
    return counts


@kernel
def _walk(step: int, earlier: Array, most: int) -> Array:
    steps, count = np.empty(most, np.int64), 0
    while step >= 0 and count < most:
        steps[count], step, count = step, earlier[step], count + 1
    return steps[:count]
