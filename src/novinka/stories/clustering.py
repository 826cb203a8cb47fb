"""The kernels that join docs to stories, and stories to each other.

A story has no stored centroid: its *profile* is summed from its newest members whenever it is compared. So the state
is the same whether a merge is made in the middle of a batch, as the writer does, or after it, as a follower does.
"""

from typing import Any, NamedTuple

import numpy as np

from novinka.arrays import Array, inline, kernel
from novinka.stories.sketches import SKETCH_TERMS

THRESHOLD = 0.24
DAYS = 6.0  # a gap of this many between two stories' mean times divides their affinity by e
SERIES_DAYS, SERIES_FIGURES = 0.5, 0.12  # the same for one outlet's reports with this share of numbers, such as rates
GIANT = 1000  # docs: a story of this size has its affinity halved
SAMPLE = 16  # members in a profile
CANDIDATES = 4  # stories compared with a new doc
STRONGEST_TERM = 0.5  # what is kept of the largest shared term: one name in common is not one happening
NARROW, BROAD, BREADTH_POWER = 6, 64, 0.4  # in terms: a headline can match only a small part of a broad profile
SIZE_POWER = 1 / 3  # sums of many docs resemble each other more than single docs do
PRIOR_STORIES = 4.0  # keeps idf from being extreme in a nearly empty store


class Lists(NamedTuple):
    """Each story's members, as a linked list. `Stories` says what these arrays, and those of `State`, hold."""

    of_doc: Array
    older: Array
    newest: Array
    size: Array
    time_sum: Array
    arrivals: Array
    merged_into: Array


class State(NamedTuple):
    bounds: Array
    terms: Array
    weights: Array
    figures: Array
    times: Array
    sources: Array
    spread: Array
    log_spread: Array
    population: Array
    lists: Lists


class Profile(NamedTuple):
    breadth: int  # its number of terms
    members: int
    norm: float
    figures: float
    source: int  # -1 if there are several
    size: int  # of the whole story, as is `time`
    time: float


@kernel
def enter(state: State, doc: int, number: int) -> None:
    """Make the newest doc a member of this story."""
    lists = state.lists
    story = resolve(lists.merged_into, number)
    lists.of_doc[doc], lists.older[doc], lists.newest[story] = story, lists.newest[story], doc
    lists.size[story] += 1
    lists.time_sum[story] += state.times[doc]
    # A story's nth doc counts 1/n towards idf, or a big story would wear out the very terms that mark it.
    lists.arrivals[number] += 1
    share = 1 / lists.arrivals[number]
    state.population[0] += share
    terms, spread, log_spread = state.terms, state.spread, state.log_spread
    for i in range(state.bounds[doc], state.bounds[doc + 1]):
        spread[terms[i]] += share
        log_spread[terms[i]] = np.log(np.float32(1) + spread[terms[i]])


@kernel
def replay(state: State, first: int, numbers: Array) -> None:
    for i in range(len(numbers)):
        enter(state, first + i, _wide(numbers[i]))


@kernel
def resolve(merged_into: Array, number: int) -> int:
    while merged_into[number] >= 0:
        number = merged_into[number]
    return number


@kernel
def absorb(lists: Lists, absorbed: int, survivor: int) -> None:
    """Merge two current stories, keeping the members newest first."""
    moving, staying, last = lists.newest[absorbed], lists.newest[survivor], -1
    while moving >= 0:
        if moving > staying:
            doc, moving = moving, lists.older[moving]
        else:
            doc, staying = staying, lists.older[staying]
        lists.of_doc[doc] = survivor
        if last < 0:
            lists.newest[survivor] = doc
        else:
            lists.older[last] = doc
        last = doc
    lists.older[last] = staying
    lists.size[survivor] += lists.size[absorbed]
    lists.time_sum[survivor] += lists.time_sum[absorbed]
    lists.newest[absorbed], lists.size[absorbed], lists.time_sum[absorbed] = -1, 0, 0
    lists.merged_into[absorbed] = survivor


@kernel
def members(older: Array, doc: int, docs: Array) -> None:
    """Fill `docs`, ascending, with a story's members, given its newest."""
    for i in range(len(docs) - 1, -1, -1):
        docs[i], doc = doc, older[doc]


@kernel
def cluster(
    state: State, first: int, unused: int, revises: Array, neighbours: Array,
    ours: Array, theirs: Array, votes: Array, numbers: Array, merges: Array,
) -> tuple[int, int]:  # fmt: skip
    """Fill `numbers` and `merges` for the docs from `first` on. Returns the next unused number, and the merge count."""
    listed, candidates = np.empty((2, SAMPLE * SKETCH_TERMS + 1), np.uint32), np.empty(CANDIDATES, np.int64)
    lists, merged = state.lists, 0
    for doc in range(first, len(revises)):
        _shortlist(state, doc, neighbours[doc - first], votes, listed[0], candidates)
        if revises[doc] >= 0:
            story = _wide(lists.of_doc[revises[doc]])
        else:
            story = _closest(state, doc, candidates, ours, theirs, listed)
        if story < 0:
            story, unused, candidates[:] = unused, unused + 1, -1
        numbers[doc - first] = story
        enter(state, doc, story)
        # The doc may be the evidence that its story and a runner-up are one.
        other = story
        while other >= 0:
            for i in range(CANDIDATES):
                if candidates[i] == other:
                    candidates[i] = -1
            other = _closest(state, doc, candidates, ours, theirs, listed)
            if other >= 0:
                keeps_its_number = (lists.size[story], -story) > (lists.size[other], -other)
                absorbed, story = (other, story) if keeps_its_number else (story, other)
                absorb(lists, absorbed, story)
                merges[merged, 0], merges[merged, 1] = absorbed, story
                merged += 1
    return unused, merged


@kernel
def _shortlist(state: State, doc: int, neighbours: Array, votes: Array, voted: Array, candidates: Array) -> None:
    """Fill `candidates` with the stories whose docs share most with this one, then -1."""
    count, start, ceiling = 0, state.bounds[doc], _idf_ceiling(state.population)
    of_doc, size, time_sum = state.lists.of_doc, state.lists.size, state.lists.time_sum
    for key in range(min(len(neighbours), state.bounds[doc + 1] - start)):
        vote = state.weights[start + key] * (ceiling - state.log_spread[state.terms[start + key]]) ** 2
        for way in range(neighbours.shape[1]):
            if neighbours[key, way] < 0:
                break
            story = of_doc[neighbours[key, way]]
            voted[count] = story
            count += votes[story] == 0
            votes[story] += vote
    for i in range(count):
        story = voted[i]
        gap = time_sum[story] / size[story] - state.times[doc]
        votes[story] *= _closeness(gap, DAYS) / np.sqrt(np.sqrt(size[story]))  # or size alone would win
    for place in range(CANDIDATES):
        best, most = -1, 0.0
        for i in range(count):
            if votes[voted[i]] > most:
                best, most = voted[i], votes[voted[i]]
        candidates[place] = best
        if best >= 0:
            votes[best] = 0
    for i in range(count):
        votes[voted[i]] = 0


@kernel
def _closest(state: State, doc: int, candidates: Array, ours: Array, theirs: Array, listed: Array) -> int:
    """The candidate that belongs with this doc and the members behind it, or -1."""
    if max(candidates) < 0:
        return -1
    lists, best, highest = state.lists, -1, THRESHOLD
    us = _profile(state, doc, ours, listed[0])
    for story in candidates:
        if story < 0:
            continue
        them = _profile(state, _wide(lists.newest[story]), theirs, listed[1])
        shared, strongest = 0.0, 0.0
        for i in range(them.breadth):
            term = listed[1, i]
            product, theirs[term] = ours[term] * theirs[term], 0
            shared, strongest = shared + product, max(strongest, product)
        affinity = _affinity(us, them, shared - (1 - STRONGEST_TERM) * strongest)
        if affinity > highest:
            best, highest = story, affinity
    for i in range(us.breadth):
        ours[listed[0, i]] = 0
    return best


@kernel
def _profile(state: State, doc: int, total: Array, listed: Array) -> Profile:
    """Add the unit tf-idf vectors of this doc and the members behind it to `total`, and list their terms."""
    terms, weights, log_spread, ceiling = state.terms, state.weights, state.log_spread, _idf_ceiling(state.population)
    lists, story = state.lists, state.lists.of_doc[doc]
    size, time_sum = (lists.size[story], lists.time_sum[story]) if story >= 0 else (_wide(1), state.times[doc])
    breadth, members, figures, source = 0, 0, 0.0, _wide(state.sources[doc])
    for _ in range(SAMPLE):
        start, stop, square = np.uint64(state.bounds[doc]), np.uint64(state.bounds[doc + 1]), np.float32(0)
        for i in range(start, stop):
            square += (weights[i] * (ceiling - log_spread[np.uint32(terms[i])])) ** 2
        scale = np.float32(1) / np.sqrt(square)
        for i in range(start, stop):
            term = listed[breadth] = np.uint32(terms[i])
            breadth += total[term] == 0
            total[term] += weights[i] * (ceiling - log_spread[term]) * scale
        members += int(stop > start)
        figures += state.figures[doc]
        source = source if source == state.sources[doc] else -1
        doc = lists.older[doc]
        if doc < 0:
            break
    square = np.float32(0)
    for j in range(breadth):
        square += total[listed[j]] ** 2
    return Profile(breadth, members, float(np.sqrt(square)), figures / max(members, 1), source, size, time_sum / size)


@inline
def _affinity(us: Profile, them: Profile, shared: float) -> float:
    """A cosine, adjusted so that one threshold serves headlines and full texts, single docs and whole stories."""
    if shared == 0:
        return 0.0
    lopsided = min(max(us.breadth, NARROW), BROAD) / min(max(them.breadth, NARROW), BROAD)
    adjustment: float = max(lopsided, 1 / lopsided) ** BREADTH_POWER / min(us.members, them.members) ** SIZE_POWER
    adjustment /= 1 + (max(us.size, them.size) / GIANT) ** 2
    is_series = us.source == them.source >= 0 and min(us.figures, them.figures) >= SERIES_FIGURES
    closeness = _closeness(us.time - them.time, SERIES_DAYS if is_series else DAYS)
    return shared / (us.norm * them.norm) * adjustment * closeness


@inline
def _closeness(seconds: float, days: float) -> float:
    return float(np.exp(-((seconds / (days * 86_400)) ** 2)))


@inline
def _idf_ceiling(population: Array) -> np.float32:
    """The idf of an unseen term. Less a term's `log_spread`, it is that term's."""
    return np.float32(np.log(population[0] + PRIOR_STORIES))


@inline
def _wide(number: Any) -> Any:
    """As int64, or a kernel that is given it would be compiled a second time."""
    return np.int64(number)
