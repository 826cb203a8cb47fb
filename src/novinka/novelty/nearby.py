"""Finding docs that share a doc's key terms, at a cost that does not grow with the store.

Of each term's postings only those nearest the doc in the log are read: repeats and follow-ups arrive close together,
and a rare term, which can tie distant articles together, is read in full anyway.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from novinka.arrays import Array, inline, kernel
from novinka.corpus import Corpus
from novinka.novelty.knowledge import Knowledge
from novinka.novelty.scratch import scratch

KEY_TERMS = 10
LEAD_TERMS = 30  # a doc's first terms, from its headline and lead, count double
TERMS_READ, TERMS_READ_EACH = 150, 50  # of one doc; of each of many

# A background is the known docs that bear on a doc.
REACH = 64  # postings read on each side of the doc
SMALL_HISTORY = 2_000  # words; this little is compared whole
LEAST_SHARE, CLOSE_SHARE = 0.25, 0.5  # of the doc's key terms
LOOSE_WORDS = 300  # known docs that are not close only fill the background up to this
CLOSE_DOCS, CLOSE_WORDS, MOST_DOCS = 3, 1_000, 32  # close ones are taken whole, until there are enough by both counts


class Query(NamedTuple):
    terms: Array
    weights: Array  # they sum to 1


class Backgrounds(NamedTuple):
    """For each of some docs, the known docs that bear on it, closest first. Rows are padded with -1."""

    docs: Array
    shares: Array  # of the doc's key terms
    sentences: Array  # what is known of them: row i has sentences[bounds[i]:bounds[i + 1]]
    bounds: Array


def key_terms(corpus: Corpus, docs: Array, weights: Array, count: int = KEY_TERMS) -> Query:
    """The terms that best tell these docs, weighted so, from all others."""
    return Query(*_key_terms(docs, weights, count, _vectors(corpus), corpus.vectors.population, scratch(corpus)))


def search(corpus: Corpus, query: Query, around: int, reach: int, visible: Array, count: int) -> tuple[Array, Array]:
    """The best visible docs for the query, best first, and their scores.

    Reads `reach` postings, a power of two, on each side of the doc `around`.
    """
    vectors = corpus.vectors
    usual_length = vectors.totals.array[1] / max(vectors.population, 1)
    lengths = vectors.lengths.array
    docs, scores = _search(*query, around, reach, _postings(corpus), lengths, usual_length, visible, scratch(corpus))
    if len(docs) > count:
        best = (scores >= np.partition(scores, -count)[-count]).nonzero()[0]
        docs, scores = docs[best], scores[best]
    order = (-scores).argsort(kind="stable")[:count]
    return docs[order], scores[order]


def backgrounds(corpus: Corpus, docs: Array, knowledge: Knowledge) -> Backgrounds:
    texts = corpus.texts
    return Backgrounds(*_backgrounds(
        docs, knowledge.docs, knowledge.quoted, _vectors(corpus), corpus.vectors.population, _postings(corpus),
        texts.doc_sentences.array, texts.sentence_words.array, scratch(corpus), np.zeros(len(knowledge.docs)),
    ))  # fmt: skip


def _vectors(corpus: Corpus) -> tuple[Array, ...]:
    vectors = corpus.vectors
    return vectors.bounds.array, vectors.terms.array, vectors.counts.array, vectors.frequency.array


def _postings(corpus: Corpus) -> tuple[Array, ...]:
    postings = corpus.postings
    return (
        postings.newest.array,
        postings.earlier.array,
        postings.bounds.array,
        postings.docs.array,
        postings.counts.array,
    )


@kernel
def _place(ascending: Array, start: Any, stop: int, value: int) -> int:
    """The first place in start:stop with at least this value."""
    while start < stop:
        middle = (start + stop) // 2
        if ascending[middle] < value:
            start = middle + 1
        else:
            stop = middle
    return int(start)


@inline
def _meet(item: int, slot_of: Array, found: Array, size: int) -> tuple[np.uint32, int]:
    """The item's place in `found`, and the new size. Without a branch: whether it is met anew is a coin toss."""
    found[np.uint64(size)] = item
    slot = slot_of[np.uint32(item)]
    first = slot == 0
    slot = slot_of[np.uint32(item)] = slot + first * (size + 1)
    return np.uint32(slot - 1), size + first


@inline
def _keep_best(items: Array, values: Array, item: int, value: float) -> None:
    """Insert into a short list that is kept in descending order of value."""
    at = len(values) - 1
    if value > values[at]:
        while at and values[at - 1] < value:
            items[at], values[at] = items[at - 1], values[at - 1]
            at -= 1
        items[at], values[at] = item, value


@kernel
def _key_terms(
    docs: Array, doc_weights: Array, count: int | np.int64, vectors: tuple[Array, ...], population: int, slot_of: Array
) -> tuple[Array, Array]:
    bounds, terms, counts, frequency = vectors
    most = TERMS_READ if len(docs) == 1 else TERMS_READ_EACH
    found, totals, size = np.empty(most * len(docs) + 1, np.uint32), np.zeros(most * len(docs) + 1), 0
    for d in range(len(docs)):
        start = bounds[docs[d]]
        for i in range(start, min(bounds[docs[d] + 1], start + most)):
            slot, size = _meet(terms[i], slot_of, found, size)
            totals[slot] += doc_weights[d] * math.sqrt(counts[i]) * (1 + (i - start < LEAD_TERMS))
    best, weights = np.zeros(count, np.int64), np.zeros(count)
    for i in range(size):
        slot_of[found[i]] = 0
        holders = frequency[found[i]]
        weight = totals[i] * math.log(np.float32((population + 10) / (holders + 0.5)))
        _keep_best(best, weights, found[i], weight if holders > 1 else weight / 8)  # unique terms seldom find anything
    size, total = min(size, len(best)), 0.0
    for i in range(size):
        total += weights[i]
    for i in range(size):
        weights[i] /= total
    return best[:size], weights[:size]


@kernel
def _window(term: int, around: int, postings: tuple[Array, ...], places: Array) -> int:
    """Fill `places` with the term's postings nearest a doc, at most half on each side. Returns how many."""
    newest, earlier, bounds, docs, _ = postings
    # Runs come newest first, so the later postings go round a ring, where nearer ones replace those further off.
    run, reach, later, before = newest[term], len(places) // 2, 0, 0
    while run >= 0 and before < reach:
        start, stop = bounds[run], bounds[run + 1]
        middle = stop if before else start if docs[start] >= around else _place(docs, start, stop, around)
        for i in range(min(stop, middle + reach) - 1, middle - 1, -1):
            places[later & (reach - 1)] = i
            later += 1
        for i in range(middle - 1, max(start, middle - reach + before) - 1, -1):
            places[min(later, reach) + before] = i
            before += 1
        run = earlier[run]
    return min(later, reach) + before


@kernel
def _search(
    terms: Array, weights: Array, around: int, reach: int, postings: tuple[Array, ...], lengths: Array,
    usual_length: float, visible: Array, slot_of: Array,
) -> tuple[Array, Array]:  # fmt: skip
    docs, counts = postings[3], postings[4]
    places, size = np.empty(2 * reach, np.uint64), 0
    found, scores = np.empty(len(terms) * 2 * reach + 1, np.int64), np.zeros(len(terms) * 2 * reach + 1)
    for t in range(len(terms)):
        for i in range(_window(terms[t], around, postings, places)):
            slot, size = _meet(docs[places[i]], slot_of, found, size)
            scores[slot] += weights[t] * counts[places[i]] / (counts[places[i]] + 0.7)
    kept = 0
    for i in range(size):
        doc = found[i]
        slot_of[doc] = 0
        found[kept], scores[kept] = doc, scores[i] / math.sqrt(0.5 + 0.5 * lengths[doc] / usual_length)
        kept += visible[doc]
    return found[:kept], scores[:kept]


@kernel
def _backgrounds(
    docs: Array, known: Array, quoted: Array, vectors: tuple[Array, ...], population: int, postings: tuple[Array, ...],
    doc_sentences: Array, sentence_words: Array, slot_of: Array, shares: Array,
) -> tuple[Array, Array, Array, Array]:  # fmt: skip
    # Constants are passed as np.int64, or Numba would compile the callee again for that very value.
    queries = [
        _key_terms(docs[d : d + 1], np.ones(1), np.int64(KEY_TERMS), vectors, population, slot_of)
        for d in range(len(docs))
    ]
    history_words = 0
    for k in range(len(known)):
        slot_of[known[k]] = k + 1
        if history_words <= SMALL_HISTORY:
            history_words += sentence_words[doc_sentences[known[k] + 1]] - sentence_words[doc_sentences[known[k]]]
    small = history_words <= SMALL_HISTORY and len(known) <= MOST_DOCS

    closest, closeness = np.empty((len(docs), MOST_DOCS), np.int64), np.empty((len(docs), MOST_DOCS))
    places, met = np.empty(2 * REACH, np.uint64), np.empty(KEY_TERMS * 2 * REACH + MOST_DOCS, np.int64)
    sentences, bounds = [np.int64(0) for _ in range(0)], np.zeros(len(docs) + 1, np.int64)
    for d in range(len(docs)):
        terms, weights = queries[d]
        size = len(known) if small else 0
        for k in range(size):
            met[k] = k
        for t in range(len(terms)):
            for i in range(_window(terms[t], docs[d], postings, places) if len(known) else 0):
                k = slot_of[np.uint32(postings[3][places[i]])] - 1
                if k >= 0:
                    met[size] = k
                    size += shares[k] == 0 and not small
                    shares[k] += weights[t]
        row, row_shares, words = closest[d], closeness[d], 0
        for i in range(MOST_DOCS):
            row[i], row_shares[i] = -1, -1.0 if small else LEAST_SHARE
        for k in met[:size]:
            _keep_best(row, row_shares, known[k], shares[k] + 1e-15 * k)  # among equals, the later doc
            shares[k] = 0
        for i in range(MOST_DOCS):
            loose = not small and row_shares[i] < CLOSE_SHARE
            if row[i] < 0 or (
                words >= LOOSE_WORDS if loose else not small and i >= CLOSE_DOCS and words >= CLOSE_WORDS
            ):
                row[i], row_shares[i] = -1, 0
                continue
            start, stop = doc_sentences[row[i]], doc_sentences[row[i] + 1]
            first, last = (
                _place(quoted, np.int64(0), len(quoted), start),
                _place(quoted, np.int64(0), len(quoted), stop),
            )
            for j in range(last - first or stop - start):
                if loose and words >= LOOSE_WORDS:
                    break
                sentence = quoted[first + j] if first < last else start + j
                sentences.append(sentence)
                words += sentence_words[sentence + 1] - sentence_words[sentence]
        bounds[d + 1] = len(sentences)
    for doc in known:
        slot_of[doc] = 0
    return closest, closeness, np.array(sentences), bounds
