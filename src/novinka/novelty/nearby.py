"""Finding docs that share a doc's key terms, at a cost that does not grow with the store.

Of each term's postings only those nearest the doc in the log are read: repeats and follow-ups arrive close together,
and a rare term, which can tie distant articles together, is read in full anyway.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from novinka.arrays import SLOTS, Array, inline, kernel
from novinka.corpus import Corpus

KEY_TERMS = 10  # by which a doc is matched with known ones
REACH = 64  # postings of each that are read on either side of the doc
LEAD_TERMS = 30  # a doc's first terms, from its headline and lead, count double
TERMS_READ, TERMS_READ_EACH = 150, 50  # of one doc; of each of many
BINS = 128


class Query(NamedTuple):
    terms: Array
    weights: Array  # they sum to 1


class Nearby:
    """Searches in the corpus as it stands now, for one request."""

    def __init__(self, corpus: Corpus) -> None:
        vectors, postings = corpus.vectors, corpus.postings
        self._vectors = vectors.bounds.array, vectors.terms.array, vectors.counts.array, vectors.frequency.array
        runs = postings.newest.array, postings.earlier.array, postings.bounds.array, postings.docs.array
        self._postings = *runs, postings.segment_docs.array, postings.segment_runs.array
        self._counts, self._lengths = postings.counts.array, vectors.lengths.array
        self._population, all_lengths = vectors.totals.array.tolist()
        self._usual_length = all_lengths / max(self._population, 1)
        self._slots = SLOTS.zeros(max(len(self._lengths), len(vectors.frequency.array)))

    def key_terms(self, docs: Array, weights: Array, count: int) -> Query:
        """The terms that best tell these docs, weighted so, from all others."""
        return Query(*_key_terms(docs, weights, count, self._vectors, self._population, self._slots))

    def search(self, query: Query, around: int, reach: int, visible: Array, count: int) -> tuple[Array, Array]:
        """The best visible docs, best first, and their scores. Reads `reach` postings on each side of `around`."""
        return _search(
            *query, around, reach, count, self._postings, self._counts, self._lengths, self._usual_length, visible,
            self._slots,
        )  # fmt: skip

    def closest(self, docs: Array, known: Array, count: int) -> tuple[Array, Array]:
        """For each doc, a row of the known docs with most of its key terms, and one of their shares of them.

        Rows are padded with -1. If they have room for all the known docs, those that share nothing are in them too.
        """
        return _closest(docs, known, count, self._vectors, self._population, self._postings, self._slots)


@inline
def _meet(item: int, slot_of: Array, found: Array, size: int) -> tuple[np.uint32, int]:
    """The item's place in `found`, and the new size. Without a branch: whether it is met anew is a coin toss."""
    found[np.uint64(size)] = item
    slot = slot_of[np.uint32(item)]
    first = slot == 0
    slot = slot_of[np.uint32(item)] = slot + first * (size + 1)
    return np.uint32(slot - 1), size + first


@inline
def _insert(items: Array, values: Array, last: int, item: int, value: float) -> None:
    """Into a list in descending order of value, whose place `last` is free or given up."""
    at = np.uint64(last)
    while at and values[np.uint32(at - np.uint64(1))] < value:
        items[at], values[at] = items[at - np.uint64(1)], values[at - np.uint64(1)]
        at -= np.uint64(1)
    items[at], values[at] = item, value


@kernel
def _best(items: Array, values: Array, size: Any, count: Any) -> tuple[Array, Array]:
    """Of the first `size` items, the `count` with the greatest values (which are positive), in descending order."""
    # A histogram shows which values stand no chance, so that few are sorted.
    top, tally = 1e-300, np.zeros(BINS + 1, np.int32)
    for i in range(size):
        top = max(top, values[i])
    scale = BINS / top
    for i in range(size):
        tally[np.uint32(values[i] * scale)] += 1
    least, above = BINS, tally[BINS]
    while least and above < count:
        least -= 1
        above += tally[least]
    count, kept = min(count, size), 0
    best, best_values = np.empty(count, np.int64), np.zeros(count)
    for i in range(size):
        if values[i] * scale >= least and (kept < count or values[i] > best_values[count - 1]):
            kept = min(kept + 1, count)
            _insert(best, best_values, kept - 1, items[i], values[i])
    return best, best_values


@kernel
def _key_terms(
    docs: Array, doc_weights: Array, count: int | np.int64, vectors: tuple[Array, ...], population: int, slot_of: Array
) -> tuple[Array, Array]:
    bounds, terms, counts, frequency = vectors
    most = TERMS_READ if len(docs) == 1 else TERMS_READ_EACH
    found, totals, size = np.empty(most * len(docs) + 1, np.uint32), np.zeros(most * len(docs) + 1), 0
    for d in range(len(docs)):
        start = bounds[docs[d]]
        for i in range(min(bounds[docs[d] + 1] - start, most)):
            at = np.uint64(start + i)
            slot, size = _meet(terms[at], slot_of, found, size)
            totals[slot] += doc_weights[d] * math.sqrt(np.float32(counts[at])) * (1 + (i < LEAD_TERMS))
    for i in range(size):
        slot_of[found[i]] = 0
        holders = frequency[found[i]]
        totals[i] *= math.log(np.float32(population + 10) / np.float32(holders + 0.5))
        totals[i] *= 1 if holders > 1 else 1 / 8  # unique terms seldom find anything
    best, weights = _best(found, totals, size, count)
    total = 0.0
    for i in range(len(weights)):
        total += weights[i]
    for i in range(len(weights)):
        weights[i] /= total
    return best, weights


@kernel
def _window(term: int, around: int, postings: tuple[Array, ...], places: Array) -> int:
    """Fill `places` with the term's postings nearest a doc, at most half on each side. Returns how many."""
    newest, earlier, bounds, docs, segment_docs, segment_runs = postings
    segment = len(segment_docs) - 1  # the one after the doc's
    while segment_docs[segment - 1] > around:
        segment -= 1
    # Runs come newest first. Those of later segments are passed unread, and `places` remembers the last of them.
    run, reach, passed, later = newest[term], len(places) // 2, 0, 0
    while run >= segment_runs[segment]:
        places[passed % len(places)], passed, run = run, passed + 1, earlier[run]
    if run >= 0:  # count the postings from the doc on
        start, size = bounds[run], bounds[run + 1] - bounds[run]
        while size > 1:
            start += size // 2 * (docs[np.uint64(start + size // 2)] < around)
            size -= size // 2
        later = bounds[run + 1] - start - (docs[start] < around)
    while passed and later < reach:
        passed -= 1
        run = np.int32(places[passed % len(places)])
        later += bounds[run + 1] - bounds[run]
    skip, wanted, size = max(later - reach, 0), min(later, reach) + reach, 0
    while run >= 0 and size < wanted:
        length = bounds[run + 1] - bounds[run]
        last, taken = bounds[run + 1] - 1 - skip, min(max(length - skip, 0), wanted - size)
        for i in range(taken):
            places[np.uint64(size + i)] = last - i
        run, skip, size = earlier[run], max(skip - length, 0), size + taken
    return size


@kernel
def _search(
    terms: Array, weights: Array, around: int, reach: int, count: int, postings: tuple[Array, ...], counts: Array,
    lengths: Array, usual_length: float, visible: Array, slot_of: Array,
) -> tuple[Array, Array]:  # fmt: skip
    docs, places, size = postings[3], np.empty(2 * reach, np.uint64), 0
    found, scores = np.empty(len(terms) * 2 * reach + 1, np.uint32), np.zeros(len(terms) * 2 * reach + 1)
    for t in range(len(terms)):
        weight = np.float32(weights[t])
        for i in range(_window(terms[t], around, postings, places)):
            slot, size = _meet(docs[places[i]], slot_of, found, size)
            uses = np.float32(counts[places[i]])
            scores[slot] += weight * uses / (uses + np.float32(0.7))
    kept, per_term = np.int64(0), np.float32(0.5 / usual_length)
    for i in range(size):
        doc = found[i]
        slot_of[doc] = 0
        score = np.float32(scores[i]) / math.sqrt(np.float32(0.5) + per_term * np.float32(lengths[doc]))
        found[np.uint64(kept)], scores[np.uint64(kept)] = doc, score
        kept += visible[doc]
    return _best(found, scores, kept, count)


@kernel
def _closest(
    docs: Array, known: Array, count: int, vectors: tuple[Array, ...], population: int, postings: tuple[Array, ...],
    slot_of: Array,
) -> tuple[Array, Array]:  # fmt: skip
    count, all_fit = min(count, len(known)), len(known) <= count
    rows, row_shares = np.full((len(docs), max(count, 1)), -1, np.int64), np.zeros((len(docs), max(count, 1)))
    if not count:
        return rows, row_shares
    # Constants are passed as np.int64, or Numba would compile the callee again for that very value.
    queries = [
        _key_terms(docs[d : d + 1], np.ones(1), np.int64(KEY_TERMS), vectors, population, slot_of)
        for d in range(len(docs))
    ]
    # One known doc's terms are quicker to read than any postings.
    marked = vectors[1][vectors[0][known[0]] : vectors[0][known[0] + 1]]
    if len(known) == 1:
        for i in range(len(marked)):
            slot_of[marked[i]] = 1
        for d in range(len(docs)):
            rows[d, 0], (terms, weights) = known[0], queries[d]
            for t in range(len(terms)):
                row_shares[d, 0] += weights[t] * slot_of[terms[t]]
        for i in range(len(marked)):
            slot_of[marked[i]] = 0
        return rows, row_shares

    for k in range(len(known)):
        slot_of[np.uint64(known[k])] = k + 1
    holders, shares = postings[3], np.zeros(len(known))
    places, met = np.empty(2 * REACH, np.uint64), np.empty(KEY_TERMS * 2 * REACH + count, np.int64)
    for d in range(len(docs)):
        (terms, weights), size = queries[d], count if all_fit else 0
        for k in range(size):
            met[k] = k
        for t in range(len(terms)):
            for i in range(_window(terms[t], docs[d], postings, places)):
                k = slot_of[np.uint32(holders[places[i]])] - 1
                if k >= 0:
                    met[size] = k
                    size += shares[k] == 0 and not all_fit
                    shares[k] += weights[t]
        row, row_share = rows[d], row_shares[d]
        for i in range(size):
            k = met[i]
            share, shares[k] = shares[k] + 1e-15 * k, 0  # among equals, the later doc
            if i < count or share > row_share[count - 1]:
                _insert(row, row_share, min(i, count - 1), known[k], share)
    for k in range(len(known)):
        slot_of[np.uint64(known[k])] = 0
    return rows, row_shares
