"""MinHash clusters (Das et al.): readers meet with a chance that grows with the overlap of what they opened."""

import math

import numpy as np
import xxhash

from novinka.arrays import Array, Column, Columns, Names, kernel
from novinka.audience.clicks import ERASED, RING, Clicks
from novinka.audience.steps import HALF_LIFE

JOINED, REPEATS = 2, 10  # the paper's p and q
HASHES = JOINED * REPEATS
CLICKS_READ = 200_000
_EMPTY = 2**16 - 1


class MinHash(Columns):
    def __init__(self) -> None:
        self.codes = Column(np.uint64)  # per article: a hash of its id
        self.least = Column(np.uint16, fill=_EMPTY, mutable=True)  # per reader: the top bits of each least hash

    def make_room(self, readers: int, ids: Names) -> None:
        if len(ids) > len(self.codes):
            self.codes.extend([xxhash.xxh3_64_intdigest(id.encode()) for id in ids.since(len(self.codes))])
        self.least.pad(readers * HASHES)

    def add(self, steps: Array) -> None:
        _lower(steps, self.codes.array, self.least.array.reshape(-1, HASHES))

    def clusters(self) -> Array:
        """A row for each reader. Two readers share a cluster where they have the same number in the same column."""
        return self.least.array.view(f"u{2 * JOINED}").reshape(-1, REPEATS)

    def scores(self, clicks: Clicks, reader: int, now: float) -> Array:
        """For every article, its share of the clicks in each of the reader's clusters, summed."""
        scores = np.zeros(len(self.codes))
        if reader >= 0:
            first = max(len(clicks) - CLICKS_READ, 0)
            _score(clicks.ring.array, first, len(clicks), self.clusters(), reader, now, scores)
        return scores

    def forget(self, reader: int) -> None:
        self.least.array.reshape(-1, HASHES)[reader] = _EMPTY


@kernel
def _lower(steps: Array, codes: Array, least: Array) -> None:
    for step in steps:
        if step.counted:
            for seed in range(HASHES):  # SplitMix64
                code = codes[step.article] + np.uint64(seed + 1) * np.uint64(0x9E3779B97F4A7C15)
                code = (code ^ code >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
                code = (code ^ code >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
                least[step.reader, seed] = min(least[step.reader, seed], np.uint16(code >> np.uint64(48)))


@kernel
def _score(ring: Array, first: int, stop: int, clusters: Array, reader: int, now: float, scores: Array) -> None:
    totals, members = np.full(REPEATS, 1e-300), np.empty(stop - first, np.int64)
    count = 0
    for number in range(first, stop):
        click, shared = ring[number % RING], 0
        for repeat in range(REPEATS):
            shared += clusters[click.reader, repeat] == clusters[reader, repeat]
        members[count] = number
        count += shared > 0 and click.reader != ERASED
    # A cluster of one needs no dropping: all its clicks are on articles that the reader has opened.
    for summing in (True, False):
        for number in members[:count]:
            click = ring[number % RING]
            weight = math.exp2(min(click.time - now, 0.0) / HALF_LIFE)
            for repeat in range(REPEATS):
                if clusters[click.reader, repeat] != clusters[reader, repeat]:
                    continue
                if summing:
                    totals[repeat] += weight
                else:
                    scores[click.article] += weight / totals[repeat]
