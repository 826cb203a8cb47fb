"""The recent articles that a front page is drawn from, and what can be said of them before any reader asks."""

from typing import NamedTuple

import numpy as np

from novinka.arrays import Array
from novinka.audience.interest import smoothed, subject_count, subjects_of
from novinka.audience.steps import HOUR, WEEK
from novinka.corpus import Catalog, Corpus

SIZE = 2_000  # the newest docs, however old; and as many more from the last week's quiet sources
QUIET = 1 / 3  # of the average source's output
_KEPT = 32


class Shelf(NamedTuple):
    docs: Array  # newest first
    newest: int  # when that one was published
    outlets: Array  # per story: how many sources have covered it
    quietness: Array  # per source: 0, or for a quiet one the log of how much more the average source publishes
    shares: Array  # per subject: of the articles, smoothed
    stocked: Array  # the subjects that have any
    boosted: Array  # the docs that editors favour most, of any age


class Shelves:
    """A cache. A shelf follows from what the gate says, the hour and the stories."""

    def __init__(self) -> None:
        self._kept: dict[int, tuple[Array, float, Shelf]] = {}

    def at(self, corpus: Corpus, story_of: Array, visible: Array, boosts: Array | None, now: float) -> Shelf:
        until, kept = (now // HOUR + 1) * HOUR, self._kept.get(id(visible))
        if kept is None or kept[1] != until:
            if len(self._kept) >= _KEPT or any(len(mask) != len(visible) for mask, _, _ in self._kept.values()):
                self.clear()
            kept = self._kept[id(visible)] = visible, until, _shelf(corpus, story_of, visible, boosts, until)
        return kept[2]

    def clear(self) -> None:
        self._kept.clear()


def best(values: Array, count: int) -> Array:
    """The places of the highest values, highest first. Of equals, the earlier comes first."""
    places = np.arange(len(values))
    if len(values) > 4 * count > 0:
        places = np.flatnonzero(values >= np.partition(values, -count)[-count])
    return places[(-values[places]).argsort(kind="stable")[:count]]


def _shelf(corpus: Corpus, story_of: Array, visible: Array, boosts: Array | None, until: float) -> Shelf:
    catalog = corpus.catalog
    published, sources = catalog.published.array, catalog.source.array
    latest = _latest(catalog, visible, until)
    times = published[latest]
    newest = int(times.max()) if len(times) else 0
    week = latest[times >= newest - WEEK]

    output = np.bincount(sources[week], minlength=len(catalog.sources))
    average = len(week) / max(int(np.count_nonzero(output)), 1)
    quietness = np.where((output > 0) & (output <= QUIET * average), np.log((average + 1) / (output + 1)), 0)
    quietness[0] = 0  # no source is not a source

    docs = latest[best(times, SIZE)]
    if len(week) > SIZE:
        quiet = week[(quietness[sources[week]] > 0) & (published[week] < published[docs[-1]])]
        docs = np.concatenate((docs, quiet[best(published[quiet], SIZE)]))
    recent = max(week, docs, key=len)
    named = recent[sources[recent] > 0]
    pairs = np.sort(story_of[named].astype(np.int64) << 32 | sources[named])
    outlets = np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] >> 32, minlength=story_of.max(initial=0) + 1)
    articles = np.bincount(subjects_of(catalog, recent), minlength=subject_count(catalog))
    stocked = np.flatnonzero(articles)
    shares = smoothed(articles, len(stocked))
    return Shelf(docs.astype(np.int32), newest, outlets, quietness, shares, stocked, _boosted(visible, boosts))


def _latest(catalog: Catalog, visible: Array, until: float) -> Array:
    """Enough of the newest visible docs to fill a shelf and span a week, the last logged first."""
    published = catalog.published.array
    for floor, docs in catalog.latest_published.widening(published):
        shown = docs[visible[docs]]
        out = shown[published[shown] < until]  # a replay may know of articles that are yet to come
        if len(out) >= SIZE and floor <= published[out].max() - WEEK:
            break
    return out if len(out) else shown


def _boosted(visible: Array, boosts: Array | None) -> Array:
    if boosts is None:
        return np.zeros(0, np.int32)
    docs = np.flatnonzero(visible & (boosts > 1))[::-1]
    return docs[best(boosts[docs], SIZE)].astype(np.int32)
