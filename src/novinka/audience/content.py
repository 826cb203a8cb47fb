"""A profile of the words in what a reader opened. It needs no crowd, and works from the first click."""

import math

import numpy as np

from novinka.arrays import Array, Scratch, kernel
from novinka.stories import Stories

SIGNALS = ("content", "novelty")
PROFILED = 200  # of the reader's last articles
HALF_WEIGHT_AT = 40  # articles back
CHANCE_LIKENESS = 0.055  # a cosine that unrelated news seldom reaches
KEPT = 64  # profiles


class Profiles:
    """A cache. Each answer of a visit, and each list that it reports, needs the same profile."""

    def __init__(self) -> None:
        self._kept: dict[tuple[int, bytes], tuple[Array, Array]] = {}
        self._scratch = Scratch()

    def signals(self, stories: Stories, opened: Array, docs: Array) -> Array:
        """How like the docs opened (newest first) each doc is, and the share of its key terms that none of them had."""
        sketches, rarest = stories.sketches, math.log(2 + stories.population.array[0])
        index = sketches.bounds.array, sketches.terms.array, sketches.weights.array, stories.log_spread.array, rarest
        terms, opened = len(stories.log_spread), opened[:PROFILED].astype(np.int64)
        zeros, key = self._scratch.zeros(2 * terms), (len(stories.of_doc), opened.tobytes())  # each doc moves the idf
        kept = self._kept.pop(key) if key in self._kept else _profile(opened, *index, zeros[:terms], zeros[terms:])
        self._kept[key] = kept
        if len(self._kept) > KEPT:
            del self._kept[next(iter(self._kept))]
        return _compare(kept[0], kept[1], docs, *index, zeros)


@kernel
def _profile(
    opened: Array, bounds: Array, terms: Array, weights: Array, log_spread: Array, rarest: float, profile: Array,
    holders: Array,
) -> tuple[Array, Array]:  # fmt: skip
    """Its terms, and their weights."""
    size = 0
    for back, doc in enumerate(opened):
        own, size = 1e-9, size + bounds[doc + 1] - bounds[doc]
        for i in range(bounds[doc], bounds[doc + 1]):
            own += (weights[i] * (rarest - log_spread[terms[i]])) ** 2
        for i in range(bounds[doc], bounds[doc + 1]):
            profile[terms[i]] += weights[i] * HALF_WEIGHT_AT / (HALF_WEIGHT_AT + back) / math.sqrt(own)
            holders[terms[i]] += 1
    # A term that recurs among the docs names a subject, while one that does not belongs to a single story.
    found, values, size = np.empty(size, np.int32), np.empty(size, np.float32), 0
    for doc in opened:
        for term in terms[bounds[doc] : bounds[doc + 1]]:
            if holders[term]:
                rarity = abs(rarest - log_spread[term])
                found[size] = term
                values[size] = profile[term] * rarity * math.sqrt(rarity * holders[term] * math.sqrt(holders[term]))
                profile[term], holders[term], size = 0, 0, size + 1
    return found[:size], values[:size]


@kernel
def _compare(
    found: Array, values: Array, docs: Array, bounds: Array, terms: Array, weights: Array, log_spread: Array,
    rarest: float, profile: Array,
) -> Array:  # fmt: skip
    length = 0.0  # the profile's, squared
    for i in range(len(found)):
        profile[np.uint32(found[i])] = values[i]
        length += values[i] ** 2
    out = np.zeros((len(SIGNALS), len(docs)), np.float32)
    out[1] = 1
    for place in range(len(docs) if length else 0):
        own, shared, known = 1e-9, 0.0, 0.0
        for i in range(np.uint64(bounds[docs[place]]), np.uint64(bounds[docs[place] + 1])):
            term = np.uint32(terms[i])
            weight = weights[i] * abs(rarest - log_spread[term])
            own += weight * weight
            shared += weight * profile[term]
            known += weight * weight * (profile[term] > 0)
        out[0, place] = math.log1p(shared * shared / (own * length * CHANCE_LIKENESS**2))
        out[1, place] = 1 - known / own
    for i in range(len(found)):
        profile[np.uint32(found[i])] = 0
    return out
