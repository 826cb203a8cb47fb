"""Signals saved from the serving path, with what the reader then chose. The blend is fitted on these."""

from typing import NamedTuple

import numpy as np

from novinka.arrays import Array, Column, Columns
from novinka.audience.steps import MINUTE

ROWS = 2**19  # a ring: the oldest give way
SPELL = 10 * MINUTE
FIRST, CLICKED = 1, 2  # marks of a row


class Choices(NamedTuple):
    """Groups of articles, oldest first, in each of which the reader chose some and not others."""

    signals: Array  # a row for each article
    chosen: Array
    sizes: Array

    def split(self, groups: int) -> tuple["Choices", "Choices"]:
        rows = self.sizes[:groups].sum()
        return (
            Choices(self.signals[:rows], self.chosen[:rows], self.sizes[:groups]),
            Choices(self.signals[rows:], self.chosen[rows:], self.sizes[groups:]),
        )


class Samples(Columns):
    """Every event is as likely to be sampled while the log is young; then the chance falls, down to a floor.

    No SPELL gives more than `per_spell` samples. So however busy the site, the ring spans about a day or more.
    """

    def __init__(self, most: float, young: int, least: float, per_spell: int) -> None:
        self._chance, self._per_spell = (most, young, least), per_spell
        self.spell = Column(np.float64, [-np.inf, 0], mutable=True)  # the latest, and how many were drawn in it
        self.signals = Column(np.float16, mutable=True)
        self.marks = Column(np.uint8, mutable=True)
        self.totals = Column(np.int64, [0, 0, 0], mutable=True)  # events offered, groups saved, rows saved

    def __len__(self) -> int:
        """How many groups were ever saved."""
        return int(self.totals.array[1])

    @property
    def oldest(self) -> int:
        return max(int(self.totals.array[2]) - ROWS, 0)

    @property
    def held(self) -> int:
        """About how many groups the ring holds."""
        return len(self) * len(self.marks) // max(int(self.totals.array[2]), 1)

    def choose(self, draws: Array, times: Array) -> list[int]:
        """The places of the next events to sample, given a number from 0 to 1 that is a hash of each."""
        most, young, least = self._chance
        numbers = self.totals.array[0] + np.arange(1, len(draws) + 1)
        self.totals.array[0] += len(draws)
        drawn = (draws < (most * young / numbers).clip(least, most)).nonzero()[0]
        chosen, (latest, count) = [], self.spell.array.tolist()
        for place, spell in zip(drawn.tolist(), (times[drawn] // SPELL).tolist(), strict=True):
            latest, count = (spell, 1) if spell > latest else (latest, count + 1)
            if count <= self._per_spell:
                chosen.append(place)
        self.spell.array[:] = latest, count
        return chosen

    def save(self, signals: Array, clicked: int | None = None) -> Array:
        """Keep one group, a row for each article. Returns the rows' numbers."""
        count, width = signals.shape
        rows = int(self.totals.array[2]) + np.arange(count)
        self.totals.array[1:] += 1, count
        self.marks.pad(min(int(self.totals.array[2]), ROWS))
        self.signals.pad(width * len(self.marks))
        places = rows % ROWS
        self.signals.array.reshape(-1, width)[places] = signals
        self.marks.array[places] = 0
        self.marks.array[places[0]] = FIRST
        if clicked is not None:
            self.marks.array[places[clicked]] |= CLICKED
        return rows

    def choices(self) -> Choices:
        """A copy of the groups that have something to teach. There must be a sample."""
        places = np.arange(self.oldest, self.totals.array[2]) % ROWS
        marks = self.marks.array[places]
        group, chosen = (marks & FIRST).cumsum(dtype=np.int64), marks & CLICKED > 0
        sizes, clicks = np.bincount(group), np.bincount(group, chosen)
        telling = (clicks > 0) & (clicks < sizes)
        telling[0] = False  # rows whose group has lost its start
        kept = telling[group]
        return Choices(self.signals.array.reshape(len(places), -1)[places[kept]], chosen[kept], sizes[telling])
