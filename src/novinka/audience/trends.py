"""How much each article is being clicked and shown, over windows from ten minutes to a week.

A window is a half-life, so a count is one number that is brought up to date when it is touched.
"""

import math

import numpy as np

from novinka.arrays import Array, Column, Columns, Peaks, inline, kernel
from novinka.audience.steps import DAY, HOUR, MINUTE, WEEK

WINDOWS = {"10m": 10 * MINUTE, "1h": HOUR, "6h": 6 * HOUR, "1d": DAY, "1w": WEEK}
SIGNALS = (
    *(f"{count}_{window}" for count in ("clicks", "shown", "rate") for window in WINDOWS),
    *("alike_10m", "alike_1h", "pull_1h", "pull_1d", "running", "idle", "since_visit"),
)
UNSEEN = 0.3  # clicks granted to every article, so that the first real one does not count for everything
TRUST = 2.0  # expected clicks at which a window's own click rate counts as much as the next longer window's
NEWS = 30  # articles; once this many have been published since the last event, the crowd is no longer current

_HALF_LIVES, _WINDOWS = tuple(WINDOWS.values()), len(WINDOWS)
_CLICKS, _OPENERS, _CREDITED, _SHOWN, _SHARE = range(5)  # a list shares out one unit among its articles
_FIRST, _LAST, _LAST_CLICK = range(3)


class Trends(Columns):
    """Row 0 of the counts and times is for all articles together; article a has row a + 1."""

    def __init__(self) -> None:
        self.counts = Column(np.float32, mutable=True)
        self.times = Column(np.float64, fill=-np.inf, mutable=True)
        # Per article: log2 of its clicks in the 1h window, plus the hours since 1970. Time does not change the order.
        self.heat = Column(np.float64, fill=-np.inf, mutable=True)
        self.hottest = Peaks()
        self.news = Column(np.float64, np.full(NEWS, -np.inf), mutable=True)  # the latest dates, ascending
        self.make_room(0)

    def make_room(self, articles: int) -> None:
        self.counts.pad((articles + 1) * 5 * _WINDOWS)
        self.times.pad((articles + 1) * 3)
        self.heat.pad(articles)

    def add(self, steps: Array) -> None:
        _count(steps, *self._tables(), self.heat.array)
        self.hottest.note(self.heat.array, steps["article"].copy())

    def add_news(self, published: Array) -> None:
        self.news.array[:] = np.sort(np.concatenate((self.news.array, published)))[-NEWS:]

    def clock(self, now: float) -> float:
        """The crowd's time stops once both events and news do, so that an old log still says what was popular."""
        last = self.times.array.item(_LAST)
        return min(now, max(last + HOUR, self.news.array.item(0))) if last > -np.inf else now

    def cold(self, now: float) -> float:
        """The heat of one click a week ago."""
        return (self.clock(now) - WEEK) / HOUR

    def daily_clicks(self, now: float) -> float:
        silence = max(self.clock(now) - self.times.array.item(_LAST) - HOUR, 0)
        return self._daily(_CLICKS) * math.exp2(-silence / DAY) * math.log(2)

    def has_lists(self) -> bool:
        """Whether a fair part of the last day's clicks came from lists that we were told of."""
        return self._daily(_SHOWN) > 0 and self._daily(_CREDITED) >= 0.05 * self._daily(_CLICKS)

    def signals(self, articles: Array, now: float, in_visit: bool, last_visit: float) -> tuple[Array, Array]:
        """A row for each of SIGNALS; and each article's share of the clicks that are being made."""
        return _signals(*self._tables(), articles, self.clock(now), in_visit, last_visit)

    def _daily(self, kind: int) -> float:
        return float(self.counts.array[kind * _WINDOWS + _HALF_LIVES.index(DAY)])

    def _tables(self) -> tuple[Array, Array]:
        return self.counts.array.reshape(-1, 5, _WINDOWS), self.times.array.reshape(-1, 3)


@kernel
def _count(steps: Array, counts: Array, times: Array, heat: Array) -> None:
    for step in steps:
        if not (step.listed or step.counted or step.credited):
            continue
        for row in (0, step.article + 1):
            passed = step.time - times[row, _LAST]
            times[row, _FIRST] = min(times[row, _FIRST], step.time) if passed < np.inf else step.time
            times[row, _LAST] = max(times[row, _LAST], step.time)
            for window in range(_WINDOWS):
                fade = math.exp2(-abs(passed) / _HALF_LIVES[window]) if passed else 1.0
                weight = 1.0 if passed > 0 else fade  # a late event has already faded
                if passed > 0:
                    for kind in range(5):
                        counts[row, kind, window] = _flushed(counts[row, kind, window] * fade)
                if step.listed:
                    counts[row, _SHOWN, window] += weight
                    counts[row, _SHARE, window] += weight / step.listed
                else:
                    counts[row, _CLICKS, window] += weight * step.counted
                    counts[row, _OPENERS, window] += weight * step.opens_visit
                    counts[row, _CREDITED, window] += weight * step.credited
            if step.counted:
                times[row, _LAST_CLICK] = max(times[row, _LAST_CLICK], step.time)
        if step.counted:
            heat[step.article] = np.logaddexp2(heat[step.article], step.time / HOUR)


@inline
def _flushed(count: float) -> float:
    """Arithmetic on denormal numbers is very slow."""
    return count if count > 1e-20 else 0.0


@kernel
def _signals(
    counts: Array, times: Array, articles: Array, now: float, in_visit: bool, last_visit: float
) -> tuple[Array, Array]:  # fmt: skip
    out, shares = np.empty((len(SIGNALS), len(articles)), np.float32), np.empty(len(articles))
    usual = counts[0, _CREDITED, 3] / (counts[0, _SHARE, 3] + 1e-9)  # clicks per list
    all_clicks = counts[0, _CLICKS, 1] * math.exp2(-max(now - times[0, _LAST], 0.0) / HOUR)
    for i in range(len(articles)):
        row, rate, rest = articles[i] + 1, 1.0, 3 * _WINDOWS
        for window in range(_WINDOWS - 1, -1, -1):
            fade = math.exp2(-max(now - times[row, _LAST], 0.0) / _HALF_LIVES[window])
            clicks, expected = fade * counts[row, _CLICKS, window], fade * usual * counts[row, _SHARE, window]
            rate = (fade * counts[row, _CREDITED, window] + TRUST * rate) / (expected + TRUST)
            out[window, i] = 1 + clicks / UNSEEN
            out[_WINDOWS + window, i] = 1 + fade * counts[row, _SHOWN, window]
            out[2 * _WINDOWS + window, i] = max(rate, 1e-3)
            if window < 2:  # clicks made as this one will be: to open a visit, or within one
                openers = fade * counts[row, _OPENERS, window]
                out[rest + window, i] = 1 + max(clicks - openers if in_visit else openers, 0.0) / UNSEEN
            if window % 2:  # clicks from anywhere, for the room that it is given
                out[rest + 2 + window // 2, i] = (clicks + 1) / (expected + 1)
            if window == 1:
                shares[i] = (clicks + UNSEEN) / (all_clicks + 30 * UNSEEN)
        running = max(now - times[row, _FIRST], 0.0) if times[row, _LAST] > -np.inf else 0.0
        out[rest + 4, i] = 1 + running / HOUR
        out[rest + 5, i] = 1 + min(max(now - times[row, _LAST_CLICK], 0.0), WEEK) / MINUTE
        out[rest + 6, i] = (min(max(now - last_visit, 0.0), WEEK) + HOUR) / (running + HOUR)  # over 1: new to them
    return np.log(out), shares
