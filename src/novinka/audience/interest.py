"""Liu, Dolan and Pedersen's profile: a reader's lasting interest, once the trend of each period is divided out.

A *subject* is an article's category, or its source if it has none.
"""

import numpy as np

from novinka.arrays import Array, Column, Columns, Names, kernel
from novinka.audience.clicks import Clicks
from novinka.audience.steps import HOUR, WEEK
from novinka.corpus import Catalog

PERIOD = WEEK
VIRTUAL_CLICKS = 10
ENOUGH = 100  # clicks by other readers, for there to be a public
TREND_CLICKS = 5_000  # the most that the present trend is read from

_BITS = 22
_ALL = 2**_BITS - 1  # in place of a region or a subject


def subjects_of(catalog: Catalog, docs: Array) -> Array:
    return _subjects(catalog.category.array, catalog.source.array, docs.astype(np.int32, copy=False))


def subject_count(catalog: Catalog) -> int:
    """More than any subject's number."""
    return 2 * max(len(catalog.categories), len(catalog.sources))


def subject_name(catalog: Catalog, subject: int) -> str:
    return (catalog.sources if subject % 2 else catalog.categories)[subject // 2]


def lift(subjects: Array, public_shares: Array, weights: Array, count: int) -> Array:
    """For each of `count` subjects, 1 for an average reader. The arrays are per click; a weight below 1 forgets."""
    lifts: Array = np.bincount(subjects, weights / public_shares, count) + VIRTUAL_CLICKS
    return lifts / float(weights.sum() + VIRTUAL_CLICKS)


def predicted(trend: Array, lifts: Array) -> Array:
    """The distribution of the reader's next clicks."""
    shares: Array = trend * lifts / (trend @ lifts)
    return shares


def smoothed(counts: Array, subjects: int) -> Array:
    shares: Array = (counts + 1) / max(counts.sum() + subjects, 1)
    return shares


def trend(clicks: Clicks, catalog: Catalog, reader: int, region: int, now: float) -> Array | None:
    """The public's clicks on each subject: the last hour's, or else the last ENOUGH; in the region, or else all."""
    others = clicks.latest(TREND_CLICKS)[::-1]
    others = others[others["reader"] != reader]
    local = [clicks.in_region(region, reader, TREND_CLICKS)] if region else []
    for articles, times in (*local, (others["article"], others["time"])):
        docs = catalog.latest.array[articles]
        usable = (docs >= 0) & (times >= now - PERIOD)
        if usable.sum() >= ENOUGH:
            docs = docs[usable & ((times >= now - HOUR) | (usable.cumsum() <= ENOUGH))]
            return np.bincount(subjects_of(catalog, docs), minlength=subject_count(catalog))
    return None


class Public(Columns):
    """Everyone's clicks, by period, region and subject."""

    def __init__(self) -> None:
        self.cells = Names()
        self.clicks = Column(np.int64, mutable=True)

    def cells_of(self, times: Array, regions: Array, subjects: Array, *, add: bool) -> Array:
        """Four for each click: its subject and all subjects, in its region; and the same in all regions."""
        keys = _keys(*map(np.ascontiguousarray, (times, regions, subjects)))
        starts = np.arange(0, keys.nbytes, 8)
        cells = self.cells.number_spans(
            keys.ravel().view(np.uint8), starts, starts + 8, np.zeros(keys.size, np.uint16), add
        )
        self.clicks.pad(len(self.cells))
        return cells.reshape(-1, 4)

    def count(self, cells: Array) -> None:
        np.add.at(self.clicks.array, cells.ravel(), 1)

    def shares(self, times: Array, region: int, subjects: Array, published: Array, subject_total: int) -> Array:
        """For each of one reader's clicks, in time order: its subject's share of the public's clicks in its period.

        Where there was no public, that is its share of the articles `published`.
        """
        cells = self.cells_of(times, np.full(len(times), region, np.int32), subjects, add=False)
        return _shares(self.clicks.array, cells, times // PERIOD, region > 0, published[subjects], subject_total)


@kernel
def _subjects(categories: Array, sources: Array, docs: Array) -> Array:
    subjects = np.empty(len(docs), np.int32)
    for i, doc in enumerate(docs):
        subjects[i] = 2 * categories[doc] if categories[doc] else 2 * sources[doc] + 1
    return subjects


@kernel
def _keys(times: Array, regions: Array, subjects: Array) -> Array:
    keys = np.empty((len(times), 4), np.int64)
    for i in range(len(times)):
        for column in range(4):
            region, subject = regions[i] % _ALL if column < 2 else _ALL, _ALL if column % 2 else subjects[i] % _ALL
            keys[i, column] = (int(times[i] // PERIOD) << _BITS | region) << _BITS | subject
    return keys


@kernel
def _shares(clicks: Array, cells: Array, periods: Array, has_region: bool, shares: Array, subjects: int) -> Array:
    start = 0
    for stop in range(1, len(periods) + 1):
        if stop < len(periods) and periods[stop] == periods[start]:
            continue
        for column in range(0 if has_region else 2, 4, 2):
            total = clicks[cells[start, column + 1]] if cells[start, column + 1] >= 0 else 0
            if total - (stop - start) >= ENOUGH:
                for i in range(start, stop):
                    shares[i] = ((clicks[cells[i, column]] if cells[i, column] >= 0 else 0) + 1) / (total + subjects)
                break
        start = stop
    return shares
