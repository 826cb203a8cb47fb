"""What each reader was lately shown: it tires them, and it tells which list a click came from."""

import math

import numpy as np

from novinka.arrays import SLOTS, Array, Column, Columns, kernel
from novinka.audience.samples import CLICKED, ROWS, Samples
from novinka.audience.steps import DAY, MINUTE, VISIT_GAP, WEEK

RING = 2**20
RECALLED = 1_000  # of one reader's sightings
SIGNALS = ("fatigue", "fatigue_visit", "shown_ago")

SIGHTING = np.dtype(
    [("time", np.float64), ("before", np.int64), ("sample", np.int64), ("article", np.int32), ("clicked", np.int32)]
)


class Sightings(Columns):
    """A ring like that of the clicks, linked by reader."""

    def __init__(self) -> None:
        self.ring = Column(SIGHTING, np.zeros(0, SIGHTING), mutable=True)
        self.total = Column(np.int64, [0], mutable=True)
        self.of_reader = Column(np.int64, fill=-1, mutable=True)

    def __len__(self) -> int:
        return int(self.total.array[0])

    def add(self, steps: Array, lists: Samples) -> None:
        """Also credits each click to the last list that showed the reader its article, and labels its sample."""
        ring = self.ring.reserve(min(len(steps), RING - len(self.ring)))
        self.total.array[0] = _append(steps, ring, len(self), self.of_reader.array, lists.marks.array, lists.oldest)
        self.ring.set_length(min(len(self), RING))

    def signals(self, reader: int, articles: Array, now: float) -> Array:
        """How often the reader has passed over each article, lately and in this visit, and how long ago."""
        newest = int(self.of_reader.array[reader]) if reader >= 0 else -1
        slots = SLOTS.zeros(int(articles.max(initial=0)) + 1)
        return _fatigue(self.ring.array, newest, max(len(self) - RING, 0), articles, now, slots)


@kernel
def _append(steps: Array, ring: Array, total: int, of_reader: Array, marks: Array, oldest_sample: int) -> int:
    for step in steps:
        link = of_reader[step.reader]
        if step.listed:
            seen = ring[total % RING]
            seen.time, seen.article, seen.sample, seen.clicked = step.time, step.article, step.sample, 0
            seen.before, of_reader[step.reader] = link, total
            total += 1
            continue
        for _ in range(RECALLED):
            if link < max(total - RING, 0):
                break
            seen = ring[link % RING]
            if seen.article == step.article and -MINUTE <= step.time - seen.time <= VISIT_GAP:
                step.credited, seen.clicked = not seen.clicked, 1
                if seen.sample >= oldest_sample:
                    marks[seen.sample % ROWS] |= CLICKED
                break
            link = seen.before
    return total


@kernel
def _fatigue(ring: Array, link: int, oldest: int, articles: Array, now: float, slots: Array) -> Array:
    signals = np.zeros((len(SIGNALS), len(articles)), np.float32)
    signals[2] = WEEK
    for i, article in enumerate(articles):
        slots[article] = i + 1  # an article that is given twice is counted at its last place
    for _ in range(RECALLED):
        if link < oldest:
            break
        seen = ring[link % RING]
        if 0 <= seen.article < len(slots) and slots[seen.article] and not seen.clicked:
            i, ago = int(slots[seen.article]) - 1, max(now - seen.time, 0.0)
            signals[0, i] += 0.5 ** (ago / DAY)
            signals[1, i] += ago < VISIT_GAP
            signals[2, i] = min(signals[2, i], ago)
        link = seen.before
    for row in signals:
        for i, article in enumerate(articles):
            row[i] = math.log1p(row[np.int64(slots[article]) - 1])
    for article in articles:
        slots[article] = 0
    return signals
