"""Rows and cards as the model sees them.

A feature, a row and a reader are each named by a 64-bit code, so vectors are sparse and need no vocabulary.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import xxhash

from novinka.arrays import Array, kernel

UNKNOWN = -1  # in place of `scrolled`: the row was too short to scroll, or nothing was reported


class Vectors(NamedTuple):
    """One sparse vector a line. No code comes twice in a line, and a value of 0 is padding."""

    codes: Array
    values: Array

    def at(self, lines: Array) -> "Vectors":
        return Vectors(self.codes[lines], self.values[lines])


class Cards(NamedTuple):
    row: Array  # ascending; within a row, cards are in the order shown
    features: Vectors  # not negative
    passed_over: Array  # earlier impressions without a click
    read_before: Array
    clicked: Array


class Rows(NamedTuple):
    """Rows that were seen, or that could be served."""

    identity: Array
    reader: Array
    visit: Array
    vector: Vectors
    scrolled: Array
    cards: Cards

    @property
    def size(self) -> int:
        return len(self.identity)

    def at(self, mask: Array) -> "Rows":
        cards, kept = self.cards, mask[self.cards.row]
        row = (mask.cumsum() - 1)[cards.row[kept]]
        cards = Cards(row, cards.features.at(kept), *(column[kept] for column in cards[2:]))
        who = self.identity[mask], self.reader[mask], self.visit[mask]
        return Rows(*who, self.vector.at(mask), self.scrolled[mask], cards)


def codes_of(names: Iterable[str]) -> Array:
    return np.fromiter((xxhash.xxh3_64_intdigest(name.encode()) for name in names), np.uint64).view(np.int64)


def starts(*columns: Array) -> Array:
    """Where a run of equal lines starts."""
    found = np.zeros(len(columns[0]), np.bool_)
    found[:1] = True
    for column in columns:
        found[1:] |= column[1:] != column[:-1]
    return found


def places(groups: Array) -> Array:
    """Each item's place in its run of equals, from 0."""
    counted = np.arange(len(groups))
    return counted - groups.searchsorted(groups)


def summed(vectors: Vectors, group: Array, groups: int, width: int) -> Vectors:
    """The sum of each group's lines, cut to its `width` largest values. `group` is ascending."""
    sums = Vectors(np.zeros((groups, width), np.int64), np.zeros((groups, width)))
    _accumulate(*vectors, group, np.empty_like(vectors.values), *sums)
    return sums


def gains(cards: Cards) -> Array:
    """What each card adds to ln(1 + the sum of a feature) in its row: less, the more the row has of it already."""
    codes, values = cards.features
    before = np.empty_like(values)
    _accumulate(codes, values, cards.row, before, codes[:0], values[:0])
    added: Array = np.log1p(values / (1 + before))
    return added


@kernel
def greedy(logits: Array, variety: Array, values: Array, slots: Array, size: int, count: int) -> tuple[Array, Array]:
    """Take the best card again and again, counting its `gains`. Returns the cards, and the logit of each when taken.

    Gains only shrink, so a card's last logit is a bound on its present one, and few need working out afresh.
    """
    count, sums, bounds = min(count, len(logits)), np.zeros(size), np.full(len(logits), np.inf)
    taken, found = np.zeros(count, np.int64), np.full(count, -np.inf)
    for turn in range(count):
        for card in range(len(logits)):
            if bounds[card] > found[turn]:
                bounds[card] = logits[card]
                for i in range(values.shape[1]):
                    bounds[card] += variety[card, i] * math.log1p(values[card, i] / (1 + sums[slots[card, i]]))
                if bounds[card] > found[turn]:
                    taken[turn], found[turn] = card, bounds[card]
        bounds[taken[turn]] = -np.inf
        for i in range(values.shape[1]):
            sums[slots[taken[turn], i]] += values[taken[turn], i]
    return taken, found


@kernel
def _accumulate(codes: Array, values: Array, group: Array, before: Array, top_codes: Array, top_sums: Array) -> None:
    """Notes each value's running sum in its group, and each group's largest sums if there is room for them."""
    start, table = 0, np.zeros(1, np.int32)  # an open hash table of places in `met`, from 1
    met, sums = np.empty(codes.size, np.int64), np.empty(codes.size)
    while start < len(group):
        stop, count, size = start, 0, 16
        while stop < len(group) and group[stop] == group[start]:
            stop += 1
        while size < 2 * (stop - start) * codes.shape[1]:
            size *= 2
        if len(table) < size:
            table = np.empty(size, np.int32)
        table[:size] = 0
        for line in range(start, stop):
            for i in range(codes.shape[1]):
                code = codes[line, i]
                slot = (code ^ code >> 32) & size - 1
                while table[slot] and met[table[slot] - 1] != code:
                    slot = slot + 1 & size - 1
                if not table[slot]:
                    met[count], sums[count], table[slot], count = code, 0, count + 1, count + 1
                before[line, i] = sums[table[slot] - 1]
                sums[table[slot] - 1] += values[line, i]
        line, last = group[start], top_sums.shape[1] - 1
        for k in range(count if len(top_sums) else 0):
            if sums[k] > top_sums[line, last]:
                place = last
                while place and sums[k] > top_sums[line, place - 1]:
                    top_sums[line, place], top_codes[line, place] = (
                        top_sums[line, place - 1],
                        top_codes[line, place - 1],
                    )
                    place -= 1
                top_sums[line, place], top_codes[line, place] = sums[k], met[k]
        start = stop
