"""For each term, the docs that have it.

Docs are inverted in segments of SEGMENT, which are then final. The docs after the last full segment form smaller
segments, one for each binary digit of their number, and these are rebuilt as they combine. So the layout depends on
the number of docs alone, no addition rebuilds more than one full segment, and nothing is ever merged.
"""

import numpy as np

from novinka.arrays import SLOTS, Array, Column, Columns, kernel
from novinka.corpus.vectors import Vectors

SEGMENT = 8192
COMMON = 8  # a term that is in one of this many docs of a segment also gets a row
SHORTEST_ROW = 64


class Postings(Columns):
    """A *run* is one term's docs in one segment, ascending. A term's runs are chained, newest first:

    run = newest[term]
    while run >= 0:
        for i in range(bounds[run], bounds[run + 1]):
            ...  # docs[i], counts[i]
        run = earlier[run]

    Revised docs stay listed; the gate hides them. A common term's run is also a *row*: its count in every doc of the
    segment, from rows[row_at[run]] on. Search adds up rows many docs at a time, and looks single docs up in them.
    """

    def __init__(self) -> None:
        self.newest = Column(np.int32, fill=-1, mutable=True)
        self.earlier = Column(np.int32)
        self.term = Column(np.int32)
        self.bounds = Column(np.int64, [0])
        self.docs = Column(np.int32)
        self.counts = Column(np.uint16)
        self.row_at = Column(np.int64)  # per run; -1 if it has no row
        self.rows = Column(np.uint8)
        self.segment_docs = Column(np.int64, [0])  # each segment's first doc, run and row, and the totals
        self.segment_runs = Column(np.int64, [0])
        self.segment_rows = Column(np.int64, [0])

    def __len__(self) -> int:
        return int(self.segment_docs.array[-1])

    def catch_up(self, vectors: Vectors) -> None:
        """Cover every doc."""
        self._cover(vectors, len(vectors.lengths))

    def seal(self, vectors: Vectors) -> None:
        """Cover the full segments, which a checkpoint keeps."""
        self._cover(vectors, len(vectors.lengths) // SEGMENT * SEGMENT)

    def settle(self) -> None:
        while len(self) % SEGMENT:
            self._drop_segment()

    def _cover(self, vectors: Vectors, total: int) -> None:
        if total <= len(self):
            return
        self.newest.pad(len(vectors.frequency))
        while len(self.segment_docs) > 1 and _segment_end(int(self.segment_docs.array[-2]), total) != len(self):
            self._drop_segment()
        while len(self) < total:
            self._add_segment(vectors, _segment_end(len(self), total))

    def _add_segment(self, vectors: Vectors, stop: int) -> None:
        spans = vectors.bounds.array[len(self) : stop + 1]
        size = int(spans[-1] - spans[0])
        most = min(size, len(self.newest))
        runs = _invert(
            vectors.terms.array, vectors.counts.array, spans, len(self), len(self.term), self.newest.array,
            self.earlier.reserve(most), self.term.reserve(most), self.bounds.reserve(most),
            self.docs.reserve(size), self.counts.reserve(size), SLOTS.zeros(len(self.newest)),
        )  # fmt: skip
        self._keep_runs(runs)
        self._add_rows(stop - len(self))
        self.segment_docs.append(stop)
        self.segment_runs.append(runs)
        self.segment_rows.append(len(self.rows))

    def _add_rows(self, width: int) -> None:
        bounds = self.bounds.array[len(self.row_at) :]
        row_at = self.row_at.grow(len(bounds) - 1)
        row_at[:] = -1
        if width >= SHORTEST_ROW:
            common = np.flatnonzero(COMMON * np.diff(bounds) >= width)
            row_at[common] = len(self.rows) + width * np.arange(len(common))
            self.rows.grow(width * len(common))[:] = 0
            _spread(common, bounds, self.docs.array, self.counts.array, len(self), row_at, self.rows.array)

    def _drop_segment(self) -> None:
        for column in (self.segment_docs, self.segment_runs, self.segment_rows):
            column.set_length(len(column) - 1)
        runs = int(self.segment_runs.array[-1])
        self.newest.array[self.term.array[runs:]] = self.earlier.array[runs:]
        self._keep_runs(runs)
        self.row_at.set_length(runs)
        self.rows.set_length(self.segment_rows.array[-1])

    def _keep_runs(self, runs: int) -> None:
        self.earlier.set_length(runs)
        self.term.set_length(runs)
        self.bounds.set_length(runs + 1)
        self.docs.set_length(self.bounds.array[-1])
        self.counts.set_length(self.bounds.array[-1])


def _segment_end(start: int, total: int) -> int:
    return start + min(SEGMENT, 1 << (total - start).bit_length() - 1)


@kernel
def _invert(
    terms: Array, counts: Array, spans: Array, first_doc: int, runs: int, newest: Array,
    earlier: Array, run_term: Array, bounds: Array, docs: Array, doc_counts: Array, place: Array,
) -> int:  # fmt: skip
    """Append one segment, by a counting sort. Returns the new number of runs."""
    first_run, start = runs, bounds[runs]  # `place` is first each term's size, then where its next doc goes
    for term in terms[spans[0] : spans[-1]]:
        if place[term] == 0:
            run_term[runs] = term
            runs += 1
        place[term] += 1
    for run in range(first_run, runs):
        term = run_term[run]
        bounds[run + 1] = bounds[run] + place[term]
        place[term], earlier[run], newest[term] = bounds[run] - start, newest[term], run
    for doc in range(len(spans) - 1):
        for i in range(spans[doc], spans[doc + 1]):
            at = place[terms[i]]
            docs[start + at], doc_counts[start + at], place[terms[i]] = first_doc + doc, counts[i], at + 1
    for term in run_term[first_run:runs]:
        place[term] = 0
    return runs


@kernel
def _spread(runs: Array, bounds: Array, docs: Array, counts: Array, first_doc: int, row_at: Array, rows: Array) -> None:
    """Fill the rows of these runs. One with a count too large for a byte goes without."""
    for run in runs:
        start, most = row_at[run] - first_doc, 0
        for i in range(bounds[run], bounds[run + 1]):
            rows[start + docs[i]], most = counts[i], max(most, counts[i])
        if most > 255:
            row_at[run] = -1
