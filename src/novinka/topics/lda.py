"""Latent Dirichlet allocation, fitted by CVB0 (Asuncion, Welling, Smyth and Teh, 2009).

Two departures give better topics in fewer sweeps. An update leaves out all of a term's uses in its doc, not just
one, so that a repeated word cannot hold itself in place. And it overshoots, as in successive over-relaxation.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

from novinka.arrays import Array, kernel
from novinka.topics.bags import Bags

TOPICS, DOCS_PER_TOPIC = 50, 4  # unless asked otherwise
ALPHA, BETA = 0.03, 0.01
OVERSHOOTS = [0.9] * 37 + [0.0] * 3  # one per sweep; the last ones let the shares come to rest
FOLDS = 20
MEMORY = 2**29  # bytes of shares in one fit; more docs than that allows are sampled
LANES = 16  # rows are padded to whole vector registers, with topics that stay empty
WHOLE = 2**15 - 1  # a share of 1, in 16 bits

# As `kernel`, but free to reorder sums, without which no loop over the topics is vectorised.
_summing_kernel: Callable[..., Any] = partial(kernel, fastmath={"reassoc", "contract", "nsz", "nnan"})


def topics_for(docs: int) -> int:
    return min(-(-docs // DOCS_PER_TOPIC), TOPICS)


def fit(bags: Bags, topics: int, *, seed: int = 0, run: Callable[..., Iterable[None]] = map) -> Array:
    """Each term's weight in each topic: (terms, topics), with columns that sum to 1. The bags must hold some term.

    `run` may be a thread pool's `map`. The result is the same with any number of threads.
    """
    width = _padded(topics)
    bags = bags.every(-(-2 * width * len(bags.terms) // MEMORY))
    docs, terms, counts, blocks, rows = _in_blocks(bags)
    first = np.random.default_rng(seed).integers(topics, size=len(docs))
    shares = np.zeros((len(docs), width), np.int16)  # how each (doc, term) pair is divided among the topics
    shares[np.arange(len(docs)), first] = WHOLE
    by_doc, by_term = (
        np.bincount(owners * np.int64(width) + first, counts, size * width).astype(np.float32).reshape(size, width)
        for owners, size in ((docs, bags.size), (terms, bags.width))
    )
    prior = np.where(np.arange(width) < topics, ALPHA, 0).astype(np.float32)

    def sweep(overshoot: float, totals: Array, block: slice) -> None:
        pairs = docs[block], terms[block], counts[block], shares[block]
        _sweep(*pairs, by_doc, by_term, totals.copy(), prior, overshoot)

    for overshoot in OVERSHOOTS:
        for apart in ((blocks[0], blocks[3]), (blocks[1], blocks[2])):
            list(run(partial(sweep, overshoot, np.maximum(by_doc.sum(axis=0), 0) + bags.width * BETA), apart))
    weights: Array = np.maximum(by_term[rows, :topics], 0) + BETA
    weights /= weights.sum(axis=0, dtype=np.float64)
    return weights


def fold_in(weights: Array, row_of: Array, bounds: Array, terms: Array, counts: Array, docs: Array) -> Array:
    """Each doc's mixture of topics, by EM. It sums to 1, or is all 0 if the model knows none of the doc's terms.

    `row_of` gives each term's row of `weights`, or -1. A mixture does not depend on the other docs.
    """
    mixtures = np.zeros((len(docs), weights.shape[1]), np.float32)
    _fold_in(weights, row_of, bounds, terms, counts, docs.astype(np.int64), _padded(weights.shape[1]), mixtures)
    return mixtures


def _padded(topics: int) -> int:
    return -(-topics // LANES) * LANES


def _in_blocks(bags: Bags) -> tuple[Array, Array, Array, list[slice], Array]:
    """The pairs in four blocks: each half of the docs with each half of the terms. Also each term's new number.

    Opposite blocks share no doc and no term, so two threads can sweep them with no lock and no merging.
    """
    docs = np.repeat(np.arange(bags.size, dtype=np.uint32), np.diff(bags.bounds))
    half, numbers = (bags.width + 1) // 2, np.arange(bags.width, dtype=np.uint32)
    rows = numbers // 2 + numbers % 2 * half  # dealt out in turn, since they come in order of frequency
    terms = rows[bags.terms]
    block = 2 * (docs >= bags.bounds.searchsorted(len(docs) // 2)).astype(np.uint8) + (terms >= half)
    order = block.argsort(kind="stable")
    edges = block[order].searchsorted(np.arange(5))
    return docs[order], terms[order], bags.counts[order].astype(np.float32), list(map(slice, edges, edges[1:])), rows


@_summing_kernel
def _sweep(
    docs: Array, terms: Array, counts: Array, shares: Array,
    by_doc: Array, by_term: Array, totals: Array, prior: Array, overshoot: float,
) -> None:  # fmt: skip
    """Update each pair's shares in turn. The topics' totals, which one word hardly moves, are renewed once a doc."""
    width, zero, unit, beta = len(totals), np.float32(0), np.float32(1 / WHOLE), np.float32(BETA)
    weights, scale = np.empty(width, np.float32), np.empty(width, np.float32)
    i = 0
    while i < len(docs):
        doc = docs[i]
        for k in range(width):
            scale[k] = np.float32(1) / max(totals[k], beta)
            totals[k] -= by_doc[doc, k]
        while i < len(docs) and docs[i] == doc:
            term, step, total = terms[i], counts[i] * unit, zero
            for k in range(width):
                own = np.float32(shares[i, k]) * step
                in_term, in_doc = max(by_term[term, k] - own, zero), max(by_doc[doc, k] - own, zero)
                weights[k] = (in_term + beta) * (in_doc + prior[k]) * scale[k]
                total += weights[k]
            ahead, behind, total = np.float32(1 + overshoot) / total, np.float32(overshoot) * unit, zero
            for k in range(width):
                weights[k] = max(weights[k] * ahead - np.float32(shares[i, k]) * behind, zero)
                total += weights[k]
            factor = np.float32(WHOLE) / total
            for k in range(width):
                share = np.int16(weights[k] * factor)
                change = (np.float32(share) - np.float32(shares[i, k])) * step
                shares[i, k] = share
                by_term[term, k] += change
                by_doc[doc, k] += change
            i += 1
        for k in range(width):
            totals[k] += by_doc[doc, k]


@_summing_kernel
def _fold_in(
    weights: Array, row_of: Array, bounds: Array, terms: Array, counts: Array, docs: Array, width: int, mixtures: Array
) -> None:
    topics, alpha, longest = weights.shape[1], np.float32(ALPHA), 0
    for doc in docs:
        longest = max(longest, bounds[doc + 1] - bounds[doc])
    rows = np.zeros((min(longest, len(weights)), width), np.float32)
    uses, expected = np.zeros(len(rows), np.float32), np.zeros(len(rows), np.float32)
    mixture, gain = np.zeros(width, np.float32), np.zeros(width, np.float32)
    for place, doc in enumerate(docs):
        size, length = 0, np.float32(topics * ALPHA)
        for i in range(bounds[doc], bounds[doc + 1]):
            row = row_of[terms[i]] if terms[i] < len(row_of) else -1
            if row >= 0:
                for k in range(topics):
                    rows[size, k] = weights[row, k]
                uses[size] = counts[i]
                length += uses[size]
                size += 1
        if size == 0:
            continue
        mixture[:] = 1
        for _ in range(FOLDS):
            for i in range(size):
                chance = np.float32(0)
                for k in range(width):
                    chance += rows[i, k] * mixture[k]
                expected[i] = uses[i] / chance
            gain[:] = 0
            for i in range(size):
                for k in range(width):
                    gain[k] += rows[i, k] * expected[i]
            for k in range(width):
                mixture[k] = mixture[k] * gain[k] + alpha
        for k in range(topics):
            mixtures[place, k] = mixture[k] / length
