"""The one kernel of the models that differ only in their weights.

A doc's score is the sum, over the query's terms, of weight * count / (saturation * count + the doc's divisor).
With saturation 1 that is BM25, or mere presence if the divisor is tiny; with 0 it is a dot product over a norm.
"""

from typing import Any

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from novinka.arrays import Array, inline, kernel
from novinka.corpus.postings import SEGMENT
from novinka.search.prefetch import prefetch
from novinka.search.words import LAST_BIT

AHEAD = 512  # postings of the next segment that are prefetched
LANES = 64  # docs that are compared with the worst of the best at once; a segment has fewer, or a multiple
PUT_OFF = 0.55  # the share of the score to beat that the terms put off may add; more leaves too many docs to finish


@inline
def _gain(weight: np.float32, count: int, saturation: np.float32, divisor: np.float32) -> np.float32:
    return weight * np.float32(count) / (saturation * np.float32(count) + divisor)


@intrinsic  # type: ignore[untyped-decorator]
def _reaching(_: Any, sums: Any, start: Any, least: Any) -> Any:
    """A bit for each of LANES sums from `start`: whether it is at least this. No plain loop compiles so well."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        floats, index = ir.VectorType(ir.FloatType(), LANES), ir.IntType(32)
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        values = builder.load(builder.bitcast(builder.gep(data, [arguments[1]]), floats.as_pointer()), align=4)
        one = builder.insert_element(floats(None), arguments[2], index(0))
        every = builder.shuffle_vector(one, one, ir.VectorType(index, LANES)(None))
        return builder.bitcast(builder.fcmp_ordered(">=", values, every), ir.IntType(LANES))

    return types.uint64(sums, types.uint64, types.float32), generate


@kernel
def add_up(
    entries: Array, saturates: bool, divisors: Array, allowed: Array, wanted: int, language: Array,
    newest: Array, earlier: Array, bounds: Array, docs: Array, counts: Array, row_at: Array, rows: Array,
    segment_docs: Array, segment_runs: Array,
) -> tuple[Array, Array]:  # fmt: skip
    """The `wanted` best allowed docs that score above 0, with their scores; or, if none are wanted, every doc's score.

    One segment is summed at a time, in the CPU's nearest cache. Where counts saturate, a term adds at most its weight:
    so the entries are sorted, and the lightest, if common, are only looked up for the docs that are close.
    Either way a doc's terms are added in one order, so equal docs get equal scores, and the earlier one leads.
    """
    saturation = np.float32(saturates)
    if saturates:
        entries = _heaviest_first(entries)
    best, scores = np.empty(wanted, np.int64), np.empty(wanted or len(divisors), np.float32)
    sums, runs = np.empty(SEGMENT, np.float32), np.empty(len(entries), np.int64)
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
        for i in range(max(size, np.uint64(LANES))):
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
        for start in range(np.uint64(0), size if wanted else np.uint64(0), np.uint64(LANES)):
            close = _reaching(sums, start, (to_beat - put_off) * np.float32(0.9999))
            while close:
                place = start + np.uint64(trailing_zeros(close))
                close &= close - np.uint64(1)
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
def _heaviest_first(entries: Array) -> Array:
    """A term that is given twice is kept once, with both weights."""
    kept, count = np.empty_like(entries), 0
    for entry in entries:
        place, weight = 0, entry.weight
        while place < count and (kept[place].term != entry.term or kept[place].languages != entry.languages):
            place += 1
        if place < count:
            weight += kept[place].weight
        count = max(count, place + 1)
        while place and kept[place - 1].weight < weight:
            kept[place] = kept[place - 1]
            place -= 1
        kept[place] = entry
        kept[place].weight = weight
    return kept[:count]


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
