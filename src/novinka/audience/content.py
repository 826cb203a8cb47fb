"""A profile of the words in what a reader opened. It needs no crowd, and works from the first click."""

import math

import numpy as np

from novinka.arrays import Array, kernel
from novinka.stories import Stories
from novinka.stories.scratch import Scratch

SIGNALS = ("content", "novelty")
PROFILED = 200  # of the reader's last articles
HALF_WEIGHT_AT = 40  # articles back
CHANCE_LIKENESS = 0.015  # about the cosine of unrelated news


def signals(stories: Stories, opened: Array, docs: Array, scratch: Scratch) -> Array:
    """How like the docs opened (newest first) each doc is, and the share of its key terms that none of them had."""
    sketches, rarest = stories.sketches, math.log(2 + stories.population.array[0])
    return _compare(
        opened[:PROFILED], docs, sketches.bounds.array, sketches.terms.array, sketches.weights.array,
        stories.log_spread.array, rarest, scratch.zeros(len(stories.log_spread)),
    )  # fmt: skip


@kernel
def _compare(
    opened: Array, docs: Array, bounds: Array, terms: Array, weights: Array, log_spread: Array, rarest: float,
    profile: Array,
) -> Array:  # fmt: skip
    length = 0.0  # the profile's, squared
    for back, doc in enumerate(opened):
        own = 1e-9
        for i in range(bounds[doc], bounds[doc + 1]):
            own += (weights[i] * (rarest - log_spread[terms[i]])) ** 2
        scale = HALF_WEIGHT_AT / (HALF_WEIGHT_AT + back) / math.sqrt(own)
        for i in range(bounds[doc], bounds[doc + 1]):
            added = scale * weights[i] * abs(rarest - log_spread[terms[i]])
            length += added * (2 * profile[terms[i]] + added)
            profile[terms[i]] += added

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
        out[0, place] = math.log1p(shared / math.sqrt(own * length) / CHANCE_LIKENESS)
        out[1, place] = 1 - known / own
    for doc in opened:
        for i in range(bounds[doc], bounds[doc + 1]):
            profile[terms[i]] = 0
    return out
