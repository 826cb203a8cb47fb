"""The one kernel of the models that differ only in their weights.

A doc's score is the sum, over the query's terms, of weight * count / (saturation * count + the doc's divisor).
With saturation 1 that is BM25, or mere presence if the divisor is tiny; with 0 it is a dot product over a norm.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from novinka.arrays import Array, inline, kernel
from novinka.corpus.postings import SEGMENT
from novinka.search.prefetch import prefetch
from novinka.search.words import LAST_BIT

AHEAD = 128  # postings of the next segment that are prefetched
STRETCH = 512  # docs that are compared with the worst of the best at once
PUT_OFF = 0.4  # the share of the score to beat that the terms put off may add; more would leave too many docs to finish


@inline
def _gain(weight: np.float32, count: int, saturation: np.float32, divisor: np.float32) -> np.float32:
    return weight * np.float32(count) / (saturation * np.float32(count) + divisor)


@kernel
def add_up(
    entries: Array, saturates: bool, divisors: Array, allowed: Array, wanted: int, language: Array,
    newest: Array, earlier: Array, bounds: Array, docs: Array, counts: Array, row_at: Array, rows: Array,
    segment_docs: Array, segment_runs: Array,
) -> tuple[Array, Array]:  # fmt: skip
    """The `wanted` best allowed docs that score above 0, with their scores; or, if none are wanted, every doc's score.

    One segment is summed at a time, in the CPU's nearest cache. Where counts saturate, a term adds at most its weight:
    so the entries are sorted in place, and the lightest, if common, are only looked up for the docs that are close.
    Either way a doc's terms are added in one order, so equal docs get equal scores, and the earlier one leads.
    """
    saturation = np.float32(saturates)
    if saturates:
        _heaviest_first(entries)
    best, scores = np.empty(wanted, np.int64), np.empty(wanted or len(divisors), np.float32)
    sums, eights = np.empty(SEGMENT, np.float32), np.empty(STRETCH // 8, np.uint64)
    runs, close = np.empty(len(entries), np.int64), eights.view(np.uint8)
    for e in range(len(entries)):
        runs[e] = newest[entries[e].term]
    found, to_beat = 0, np.float32(1e-30)
    for segment in range(len(segment_docs) - 2, -1, -1):
        # Unsigned, so that Numba adds no test for a negative index; and no slices, whose references it would count.
        first, first_run = np.uint64(segment_docs[segment]), segment_runs[segment]
        size, present = np.uint64(segment_docs[segment + 1]) - first, False
        for run in runs:
            if run >= first_run:
                present = True
                prefetch(earlier, earlier[run])
                prefetch(bounds, earlier[run])
                prefetch(row_at, earlier[run])
        if wanted and not present:
            continue
        for i in range(size):
            sums[i] = 0

        summed, put_off = len(entries), np.float32(0)
        while wanted and saturates and summed:
            entry, run = entries[summed - 1], runs[summed - 1]
            if run >= first_run:
                if row_at[run] < 0 or entry.languages != -1 or put_off + entry.weight > PUT_OFF * to_beat:
                    break
                put_off += entry.weight
            summed -= 1

        for e in range(summed):
            run, weight, languages = runs[e], entries[e].weight, entries[e].languages
            if run < first_run:
                continue
            if languages == -1 and row_at[run] >= 0:
                row = np.uint64(row_at[run])
                for i in range(size):
                    sums[i] += _gain(weight, rows[row + i], saturation, divisors[first + i])
                continue
            for at in range(np.uint64(bounds[run]), np.uint64(bounds[run + 1])):
                doc = np.uint64(docs[at])
                if languages == -1 or languages >> min(np.int64(language[doc]), LAST_BIT) & 1:
                    sums[doc - first] += _gain(weight, counts[at], saturation, divisors[doc])

        for run in runs:
            following = earlier[run] if run >= first_run else -1
            if following >= 0 and row_at[following] < 0:
                for at in range(bounds[following], min(bounds[following + 1], bounds[following] + AHEAD), 16):
                    prefetch(docs, at)
                    prefetch(counts, at)

        for i in range(np.uint64(0) if wanted else size):
            scores[first + i] = sums[i]
        for start in range(np.uint64(0), size if wanted else np.uint64(0), np.uint64(STRETCH)):
            length, least = min(np.uint64(STRETCH), size - start), (to_beat - put_off) * np.float32(0.9999)
            any_close = False
            eights[(length - np.uint64(1)) // np.uint64(8)] = 0
            for i in range(length):
                close[i] = sums[start + i] >= least
                any_close |= sums[start + i] >= least
            for eight in range((np.int64(length) + 7) // 8 if any_close else 0):
                flags = eights[eight]
                while flags:
                    place = start + np.uint64(8 * eight + (np.int64(trailing_zeros(flags)) >> 3))
                    flags &= flags - np.uint64(1)
                    score, doc = sums[place], first + place
                    for e in range(summed, len(entries)):
                        if runs[e] >= first_run:
                            count = rows[np.uint64(row_at[runs[e]]) + place]
                            score += _gain(entries[e].weight, count, saturation, divisors[doc])
                    if score >= to_beat and allowed[doc]:
                        found = _admit(best, scores, found, np.int64(doc), score)
                        to_beat = scores[wanted - 1] if found == wanted else to_beat

        for e in range(len(entries)):
            if runs[e] >= first_run:
                runs[e] = earlier[runs[e]]
    return best[:found], scores[: found if wanted else len(scores)]


@inline
def _heaviest_first(entries: Array) -> None:
    for e in range(len(entries)):
        place, term, weight, languages = e, entries[e].term, entries[e].weight, entries[e].languages
        while place and entries[place - 1].weight < weight:
            entries[place] = entries[place - 1]
            place -= 1
        entries[place].term, entries[place].weight, entries[place].languages = term, weight, languages


@inline
def _admit(best: Array, scores: Array, found: int, doc: np.int64, score: float) -> int:
    """Put a doc in its place among the best. Returns how many those now are."""
    place = found
    while place and (scores[place - 1] < score or (scores[place - 1] == score and best[place - 1] > doc)):
        if place < len(best):
            best[place], scores[place] = best[place - 1], scores[place - 1]
        place -= 1
    if place < len(best):
        best[place], scores[place] = doc, score
    return min(found + 1, len(best))
