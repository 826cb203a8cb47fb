"""The latest clicks, in a ring of fixed size, each linked to its neighbours by reader, article and region."""

import numpy as np

from novinka.arrays import Array, Column, Columns, Names, kernel
from novinka.audience.steps import VISIT_GAP

RING = 2**19
RECALLED = 64  # a click on one of the reader's last so many articles does not count again
ERASED = -1  # in place of a reader

# A link is a click's number since the log began, or -1. Click n lies at n % RING until it is overwritten.
CLICK = np.dtype(
    [
        ("time", np.float64),
        ("before", np.int64),  # the same reader's clicks
        ("after", np.int64),
        ("same_article", np.int64),  # the one before it
        ("same_region", np.int64),
        ("article", np.int32),
        ("reader", np.int32),
    ]
)


class Clicks(Columns):
    def __init__(self) -> None:
        self.ring = Column(CLICK, np.zeros(0, CLICK), mutable=True)
        self.total = Column(np.int64, [0], mutable=True)
        self.regions = Names()
        self.regions.add_all([""])  # so that 0 means none
        self.region_of = Column(np.int32, mutable=True)  # per reader: the last one named
        # The newest click of each.
        self.of_reader = Column(np.int64, fill=-1, mutable=True)
        self.of_article = Column(np.int64, fill=-1, mutable=True)
        self.of_region = Column(np.int64, [-1], fill=-1, mutable=True)

    def __len__(self) -> int:
        """How many clicks were ever counted."""
        return int(self.total.array[0])

    @property
    def oldest(self) -> int:
        """A link below this leads nowhere."""
        return max(len(self) - RING, 0)

    def make_room(self, readers: int, articles: int) -> None:
        self.region_of.pad(readers)
        self.of_reader.pad(readers)
        self.of_article.pad(articles)
        self.of_region.pad(len(self.regions))

    def add(self, steps: Array) -> None:
        """Also marks the steps that count, and those that open a visit."""
        ring = self.ring.reserve(min(len(steps), RING - len(self.ring)))
        self.total.array[0] = _append(
            steps, ring, len(self), self.region_of.array, self.of_reader.array, self.of_article.array,
            self.of_region.array,
        )  # fmt: skip
        self.ring.set_length(min(len(self), RING))

    def latest(self, count: int) -> Array:
        """A copy of the last clicks, oldest first."""
        clicks: Array = self.ring.array.take(np.arange(max(len(self) - count, self.oldest), len(self)) % RING)
        return clicks.compress(clicks["reader"] != ERASED)

    def in_region(self, region: int, but_reader: int, most: int) -> tuple[Array, Array]:
        """The articles and times of other readers' last clicks in a region, newest first."""
        return _in_region(self.ring.array, int(self.of_region.array[region]), self.oldest, but_reader, most)

    def forget(self, reader: int) -> None:
        readers = self.ring.array["reader"]
        readers[readers == reader] = ERASED
        self.of_reader.array[reader], self.region_of.array[reader] = -1, 0


@kernel
def _append(
    steps: Array, ring: Array, total: int, region_of: Array, of_reader: Array, of_article: Array, of_region: Array
) -> int:  # fmt: skip
    for step in steps:
        if step.region:
            region_of[step.reader] = step.region
        if step.listed:
            continue
        oldest = max(total + 1 - RING, 0)
        last = earlier = of_reader[step.reader]
        step.counted = True
        for _ in range(RECALLED):
            if earlier < oldest or not step.counted:
                break
            step.counted = ring[earlier % RING].article != step.article
            earlier = ring[earlier % RING].before
        if not step.counted:
            continue
        step.opens_visit = last < oldest or abs(step.time - ring[last % RING].time) >= VISIT_GAP
        if last >= oldest:
            ring[last % RING].after = total
        click, region = ring[total % RING], region_of[step.reader]
        click.time, click.article, click.reader = step.time, step.article, step.reader
        click.before, click.after = last, -1
        click.same_article, click.same_region = of_article[step.article], of_region[region]
        of_reader[step.reader] = of_article[step.article] = of_region[region] = total
        total += 1
    return total


@kernel
def _in_region(ring: Array, link: int, oldest: int, but_reader: int, most: int) -> tuple[Array, Array]:
    articles, times, count = np.empty(most, np.int32), np.empty(most), 0
    for _ in range(most):
        if link < oldest:
            break
        click = ring[link % RING]
        articles[count], times[count] = click.article, click.time
        count += click.reader != but_reader and click.reader != ERASED
        link = click.same_region
    return articles[:count], times[:count]
