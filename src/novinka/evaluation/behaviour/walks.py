"""The likelihood of a log, for any continuation function.

A reader sees rank 1, clicks what they see with one chance, and goes on with chance C(rank, clicks so far).
A log need not say where they stopped: it was at their last click or below, and those ranks are summed over.
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from scipy import sparse

from novinka.evaluation.credit import Clicks
from novinka.metrics.rankings import Array
from novinka.model.experiment import ServedList

DEEPEST = 30

# What an impression lists: the articles that the reader scrolled to, or all that were sent.
Impressions = Literal["seen", "served"]


class Walks:
    """Each reader's lists, as counts of the states that they went on from and the states that they were last in.

    A table of chances has a row for each number of clicks so far, from 0, and a column for each rank.
    """

    def __init__(self, lists: Sequence[ServedList], clicks: Sequence[Clicks], impressions: Impressions) -> None:
        self.impressions = impressions
        lengths = np.minimum([len(entry.articles) for entry in lists], DEEPEST)
        self.ranks = ranks = int(lengths.max())
        clicked = np.zeros((len(lists), ranks), bool)
        for row, (entry, articles) in enumerate(zip(lists, clicks, strict=True)):
            for article in articles.keys() & entry.articles[:ranks]:
                clicked[row, entry.articles.index(article)] = True
        if impressions == "seen":  # only those who reach the longest list's end may have wanted more
            sure, lengths = lengths, np.full(len(lists), ranks)
        else:
            sure = np.maximum((clicked * np.arange(1, ranks + 1, dtype=np.int8)).max(1), 1).astype(int)
        readers = np.unique([entry.reader for entry in lists], return_inverse=True)[1]
        found = clicked.cumsum(1, dtype=np.int8)
        self.readers = int(readers.max()) + 1
        self.rank, self.found = np.arange(1.0, ranks + 1), np.arange(ranks + 1.0)[:, None]
        self.surely_seen = np.bincount(sure - 1, minlength=ranks)[::-1].cumsum()[::-1]  # lists, by rank

        rows, columns = np.nonzero(np.arange(1, ranks + 1) < sure[:, None])
        passed = found[rows, columns].astype(int) * ranks + columns
        total = found[:, -1].astype(int)
        self._endings, ending = np.unique((total * ranks + lengths - 1) * ranks + sure - 1, return_inverse=True)
        states = (ranks + 1) * ranks
        kinds = states + len(self._endings)
        what = [passed, states + ending, np.full(len(lists), kinds), np.full(len(lists), kinds + 1)]
        times = np.concatenate([np.ones(len(rows) + len(lists)), total, sure - total])
        who = np.concatenate([readers[rows], readers, readers, readers])
        self._counts = sparse.csr_array((times, (who, np.concatenate(what))), (self.readers, kinds + 2))
        self._pooled = self._counts.sum(0)

    def pooled(self, going_on: Array, click: float) -> float:
        """The log-likelihood of the whole log."""
        return float(self._pooled @ self._logs(going_on, click))

    def by_reader(self, going_on: Array, click: float) -> Array:
        return np.asarray(self._counts @ self._logs(going_on, click))

    def reached(self, going_on: Array, click: float) -> Array:
        """The chance of seeing each rank with each number of clicks so far, that rank's included."""
        going_on, table = self._table(going_on), np.zeros((self.ranks + 1, self.ranks))
        arriving = np.eye(self.ranks + 1)[0]
        for i in range(self.ranks):
            table[:, i] = arriving * (1 - click) + np.roll(arriving, 1) * click
            arriving = table[:, i] * going_on[:, i]
        return table

    def _table(self, going_on: Array) -> Array:
        return np.broadcast_to(going_on, (self.ranks + 1, self.ranks)).clip(1e-9, 1 - 1e-9)

    def _logs(self, going_on: Array, click: float) -> Array:
        going_on = self._table(going_on)
        unnoticed = 0 if self.impressions == "seen" else 1 - click  # the chance that a rank is seen, yet not logged
        quiet = np.ones((self.ranks + 1, self.ranks, self.ranks))  # nothing more is logged: by found, length, rank
        for i in range(self.ranks - 2, -1, -1):
            chance = going_on[:, i, None]
            quiet[:, i + 1 :, i] = 1 - chance + chance * unnoticed * quiet[:, i + 1 :, i + 1]
        chances: Array = np.concatenate([going_on.ravel(), quiet.ravel()[self._endings], [click, 1 - click]])
        return np.log(chances)
