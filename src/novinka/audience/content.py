"""A profile of the words in what a reader opened. It needs no crowd, and works from the first click."""

import math

import numpy as np

from novinka.arrays import Array, Scratch, kernel
from novinka.stories import Stories

SIGNALS = ("content", "novelty")
PROFILED = 200  # of the reader's last articles
HALF_WEIGHT_AT = 40  # articles back
CHANCE_LIKENESS = 0.055  # a cosine that unrelated news seldom reaches


def signals(stories: Stories, opened: Array, docs: Array, scratch: Scratch) -> Array:
    """How like the docs opened (newest first) each doc is, and the share of its key terms that none of them had."""
    sketches, rarest = stories.sketches, math.log(2 + stories.population.array[0])
    terms = len(stories.log_spread)
    zeros = scratch.zeros(2 * terms)
    return _compare(
        opened[:PROFILED], docs, sketches.bounds.array, sketches.terms.array, sketches.weights.array,
        stories.log_spread.array, rarest, zeros[:terms], zeros[terms : 2 * terms],
    )  # fmt: skip


@kernel
def _compare(
    opened: Array, docs: Array, bounds: Array, terms: Array, weights: Array, log_spread: Array, rarest: float,
    profile: Array, holders: Array,
) -> Array:  # fmt: skip
    for back, doc in enumerate(opened):
        own = 1e-9
        for i in range(bounds[doc], bounds[doc + 1]):
            own += (weights[i] * (rarest - log_spread[terms[i]])) ** 2
        for i in range(bounds[doc], bounds[doc + 1]):
            profile[terms[i]] += weights[i] * HALF_WEIGHT_AT / (HALF_WEIGHT_AT + back) / math.sqrt(own)
            holders[terms[i]] += 1
    # A term that recurs among the docs names a subject, while one that does not belongs to a single story.
    length = 0.0  # the profile's, squared
    for doc in opened:
        for term in terms[bounds[doc] : bounds[doc + 1]]:
            if holders[term]:
                rarity = abs(rarest - log_spread[term])
                profile[term] *= rarity * math.sqrt(rarity * holders[term] * math.sqrt(holders[term]))
                length += profile[term] ** 2
                holders[term] = 0

    out = np.zeros((len(SIGNALS), len(docs)), np.float32)
    out[1] = 1
    for place in range(len(docs) if length else 0):
        own, shared, known = 1e-9, 0.0, 0.0
        for i in range(bounds[docs[place]], bounds[docs[place] + 1]):
            term = np.uint32(terms[i])
            weight = weights[i] * abs(rarest - log_spread[term])
            own += weight * weight
            shared += weight * profile[term]
            known += weight * weight * (profile[term] > 0)
        out[0, place] = math.log1p(shared * shared / (own * length * CHANCE_LIKENESS**2))
        out[1, place] = 1 - known / own
    for doc in opened:
        for i in range(bounds[doc], bounds[doc + 1]):
            profile[terms[i]] = 0
    return out
