"""Finding docs that share a doc's key terms, at a cost that does not grow with the store.

Of each term's postings only those nearest the doc in the log are read: repeats and follow-ups arrive close together,
and a rare term, which can tie distant articles together, is read in full anyway.
"""

import math
from typing import NamedTuple

import numpy as np

from novinka.arrays import Array, inline, kernel
from novinka.corpus import Corpus
from novinka.novelty.knowledge import Knowledge
from novinka.novelty.scratch import scratch

REACH = 256  # postings read on each side of the doc
KEY_TERMS = 16
LEAD_TERMS = 30  # a doc's first terms, from its headline and lead, count double
SMALL_HISTORY = 2_000  # words; this little is compared whole
LEAST_SHARE = 0.2  # of a doc's key terms, for a known doc to be compared with it
ENOUGH_DOCS, ENOUGH_WORDS, MOST_DOCS = 4, 2_500, 32  # a background ends when both suffice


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


def search(corpus: Corpus, query: Query, around: int, visible: Array, count: int) -> tuple[Array, Array]:
    """The best visible docs for the query, best first, and their scores."""
    vectors = corpus.vectors
    usual_length = vectors.totals.array[1] / max(vectors.population, 1)
    lengths = vectors.lengths.array
    docs, scores = _search(*query, around, _postings(corpus), lengths, usual_length, visible, scratch(corpus))
    if len(docs) > count:
        best = scores >= np.partition(scores, -count)[-count]
        docs, scores = docs[best], scores[best]
    order = np.lexsort((-docs, -scores))[:count]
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
    return tuple(c.array for c in (postings.newest, postings.earlier, postings.bounds, postings.docs, postings.counts))


@kernel
def _place(ascending: Array, start: int, stop: int, value: int) -> int:
    """The first place in start:stop with at least this value."""
    while start < stop:
        middle = (start + stop) // 2
        if ascending[middle] < value:
            start = middle + 1
        else:
            stop = middle
    return start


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
    docs: Array, doc_weights: Array, count: int, vectors: tuple[Array, ...], population: int, slot_of: Array
) -> tuple[Array, Array]:
    bounds, terms, counts, frequency = vectors
    size = 1
    for doc in docs:
        size += bounds[doc + 1] - bounds[doc]
    found, totals, size = np.empty(size, np.int64), np.zeros(size), 0
    for d in range(len(docs)):
        start = bounds[docs[d]]
        for i in range(start, bounds[docs[d] + 1]):
            if not slot_of[terms[i]]:
                found[size] = terms[i]
                size += 1
                slot_of[terms[i]] = size
            totals[slot_of[terms[i]] - 1] += doc_weights[d] * math.sqrt(counts[i]) * (1 + (i - start < LEAD_TERMS))
    best, weights = np.zeros(count, np.int64), np.zeros(count)
    for i in range(size):
        slot_of[found[i]] = 0
    for i in range(size):
        holders = frequency[found[i]]
        weight = totals[i] * math.log((population + 10) / (holders + 0.5))
        _keep_best(best, weights, found[i], weight if holders > 1 else weight / 8)  # unique terms seldom find anything
    size, total = min(size, count), 0.0
    for i in range(size):
        total += weights[i]
    for i in range(size):
        weights[i] /= total
    return best[:size], weights[:size]


@kernel
def _window(term: int, around: int, postings: tuple[Array, ...], places: Array) -> int:
    """Fill `places` with up to REACH of the term's postings on each side of a doc. Returns how many."""
    newest, earlier, bounds, docs, _ = postings
    # Runs come newest first, so the later postings go round a ring, where nearer ones replace those further off.
    run, later, before = newest[term], 0, 0
    while run >= 0 and before < REACH:
        start, stop = bounds[run], bounds[run + 1]
        middle = stop if before else _place(docs, start, stop, around)
        for i in range(min(stop, middle + REACH) - 1, middle - 1, -1):
            places[later % REACH] = i
            later += 1
        for i in range(middle - 1, max(start, middle - REACH + before) - 1, -1):
            places[min(later, REACH) + before] = i
            before += 1
        run = earlier[run]
    return min(later, REACH) + before


@kernel
def _search(
    terms: Array, weights: Array, around: int, postings: tuple[Array, ...], lengths: Array, usual_length: float,
    visible: Array, slot_of: Array,
) -> tuple[Array, Array]:  # fmt: skip
    docs, counts = postings[3], postings[4]
    places, size = np.empty(2 * REACH, np.int64), 0
    found, scores = np.empty(len(terms) * 2 * REACH + 1, np.int64), np.zeros(len(terms) * 2 * REACH + 1)
    for t in range(len(terms)):
        for i in range(_window(terms[t], around, postings, places)):
            doc, count = docs[places[i]], counts[places[i]]
            found[size] = doc  # without a branch, since whether a doc is met for the first time is a coin toss
            slot = slot_of[doc]
            size += slot == 0
            slot = slot_of[doc] = slot if slot else size
            scores[slot - 1] += weights[t] * count / (count + 0.7)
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
    places, met = np.empty(2 * REACH, np.int64), np.empty(KEY_TERMS * 2 * REACH + MOST_DOCS, np.int64)
    sentences, bounds = [np.int64(0) for _ in range(0)], np.zeros(len(docs) + 1, np.int64)
    for d in range(len(docs)):
        terms, weights = queries[d]
        size = len(known) if small else 0
        for k in range(size):
            met[k] = k
        for t in range(len(terms)):
            for i in range(_window(terms[t], docs[d], postings, places)):
                k = slot_of[postings[3][places[i]]] - 1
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
            if row[i] < 0 or (i >= ENOUGH_DOCS and words >= ENOUGH_WORDS):
                row[i], row_shares[i] = -1, 0
                continue
            start, stop = doc_sentences[row[i]], doc_sentences[row[i] + 1]
            first, last = (
                _place(quoted, np.int64(0), len(quoted), start),
                _place(quoted, np.int64(0), len(quoted), stop),
            )
            for j in range(last - first or stop - start):
                sentence = quoted[first + j] if first < last else start + j
                sentences.append(sentence)
                words += sentence_words[sentence + 1] - sentence_words[sentence]
        bounds[d + 1] = len(sentences)
    for doc in known:
        slot_of[doc] = 0
    return closest, closeness, np.array(sentences), bounds
