"""The log study of Liu et al.: how interests drift, how regions differ, and how far readers follow their region."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
from scipy import sparse

from novinka.arrays import Array
from novinka.model.interests import Drift, Interests, Region

PERIODS, SUBJECTS, REGIONS = 60, 8, 8  # the latest, and the most clicked


class Log(NamedTuple):
    """Clicks. Region 0 is none."""

    reader: Array
    day: Array  # since 1970
    subject: Array
    region: Array


class _Active(NamedTuple):
    """A row for each reader and period with enough clicks."""

    counts: sparse.csr_array  # by subject
    shares: sparse.csr_array
    key: Array  # reader * 2 * PERIODS + period, ascending
    period: Array


def study(log: Log, subjects: Sequence[str], regions: Sequence[str], days: int | None, least: int) -> Interests:
    """Periods end with the last click. By default they are as long as still gives four of them: 30, 7 or 1 days."""
    if not len(log.day):
        return Interests(days or 1, [], 0, 0, [], [], [])
    last, span = int(log.day.max()), int(np.ptp(log.day)) + 1
    days = days or next(length for length in (30, 7, 1) if span >= 4 * length or length == 1)
    log = Log(*(column[(last - log.day) // days < PERIODS] for column in log))
    count = (last - int(log.day.min())) // days + 1
    period = count - 1 - (last - log.day) // days
    leading = _most(log.subject, SUBJECTS)
    largest = _most(log.region[log.region > 0], REGIONS)
    members = [np.ones(len(period), np.bool_), *(log.region == region for region in largest)]
    publics = [
        np.bincount(period[kept] * len(subjects) + log.subject[kept], minlength=count * len(subjects)).reshape(
            count, -1
        )
        for kept in members
    ]
    actives = [_active(log.reader[kept], period[kept], log.subject[kept], len(subjects), least) for kept in members]
    found = []
    for i, name in enumerate(["", *(regions[region] for region in largest)]):
        totals = publics[i].sum(axis=1).tolist()
        shares = [
            [n / t if t else None for n, t in zip(publics[i][:, s].tolist(), totals, strict=True)] for s in leading
        ]
        others = [
            _distances(actives[i], public, own=False) for j, public in enumerate(publics) if i and j not in (0, i)
        ]
        own = _distances(actives[i], publics[i], own=True)
        found.append(Region(name, sum(totals), shares, _mean([own]), _mean(others)))
    starts = [date(1970, 1, 1) + timedelta(max(last + 1 - days * (count - i), -719_162)) for i in range(count)]
    readers, names = len(np.unique(log.reader)), [subjects[subject] for subject in leading]
    return Interests(days, starts, len(period), readers, names, _drift(actives[0], count), found)


def _most(numbers: Array, count: int) -> list[int]:
    counts = np.bincount(numbers)
    return [number for number in (-counts).argsort(kind="stable")[:count].tolist() if counts[number]]


def _active(readers: Array, periods: Array, subjects: Array, width: int, least: int) -> _Active:
    keys, rows, sizes = np.unique(readers * 2 * PERIODS + periods, return_inverse=True, return_counts=True)
    enough = np.flatnonzero(sizes >= least)
    counts = sparse.csr_array((np.ones(len(rows)), (rows, subjects)), (len(keys), width))[enough]
    shares = sparse.csr_array(counts / sizes[enough, None])
    return _Active(counts, shares, keys[enough], keys[enough] % (2 * PERIODS))


def _drift(active: _Active, periods: int) -> list[Drift]:
    drifts = []
    for apart in range(1, periods):
        _, later, earlier = np.intersect1d(active.key, active.key + apart, assume_unique=True, return_indices=True)
        if len(later):
            gaps = abs(active.shares[later] - active.shares[earlier])
            d1, d_infinity = float(gaps.sum()) / len(later), float(gaps.max(axis=1).sum()) / len(later)
            drifts.append(Drift(apart, d1, d_infinity, len(later)))
    return drifts


def _distances(active: _Active, public: Array, *, own: bool) -> Array:
    """d1 from each row to the public of its period, where there is one. A reader's `own` public leaves them out."""
    cells, sizes = active.counts.tocoo(), active.counts.sum(axis=1)
    totals = public.sum(axis=1)[active.period] - own * sizes
    theirs = (public[active.period[cells.row], cells.col] - own * cells.data) / np.maximum(totals, 1)[cells.row]
    overlap = np.bincount(cells.row, np.minimum(cells.data / sizes[cells.row], theirs), len(sizes))
    distances: Array = (2 - 2 * overlap)[totals > 0]
    return distances


def _mean(parts: list[Array]) -> float | None:
    return float(np.concatenate(parts).mean()) if sum(map(len, parts)) else None
