"""Where candidates come from: the shelf, the trend, the reader's region, and what others opened next."""

import numpy as np

from novinka.arrays import Array, kernel
from novinka.audience.covisits import NEXT, SOON, TOGETHER
from novinka.ranking.blend import ALONE, crowdedness
from novinka.ranking.scene import Scene, Taste
from novinka.ranking.signals import OWN, PLACE, own_signals

# How many each source offers, at a depth of 1.
SHELVED, SHELVED_IN_A_CROWD, SPECIAL, TRENDING, REGIONAL = 50, 15, 6, 35, 8
VOTED = {NEXT: 15, SOON: 20, TOGETHER: 10}
PER_STORY = 3  # the best may turn out to be a repeat


def candidates(scene: Scene, taste: Taste, known: Array, depth: int = 1) -> Array:
    """Visible docs other than the `known` ones, the last logged first."""
    allowed = scene.visible, np.sort(known).astype(np.int64, copy=False), scene.stories.of_doc.array
    latest, votes, found = scene.corpus.catalog.latest.array, taste.votes, list[Array]()

    def offer(docs: Array, values: Array, count: int, above: float = 0) -> bool:
        """Were there enough?"""
        values = np.ascontiguousarray(values, np.float64)
        found.append(_leading(docs, values, float(above), *allowed, count * depth, PER_STORY * depth))
        return len(found[-1]) == count * depth

    shelved = scene.shelf.docs
    rows = own_signals(scene, taste, shelved)
    scores = np.einsum("s,sd->d", ALONE[: len(OWN)], rows)
    if scene.boosts is not None:
        scores += np.log(scene.boosts[shelved])
        offer(scene.shelf.boosted, scene.boosts[scene.shelf.boosted], SPECIAL)
    crowd = crowdedness(scene.audience, scene.now)
    offer(shelved, scores, int((1 - crowd) * SHELVED + crowd * SHELVED_IN_A_CROWD), above=-np.inf)
    for kind, values, count in (("coverage", bigness(rows), 2 * SPECIAL), ("quiet", scores, SPECIAL)):
        if (special := rows[PLACE[kind]] > 0).any():
            offer(shelved[special], values[special], count, above=-np.inf)

    trends = scene.audience.trends
    for _, hot in trends.hottest.widening(trends.heat.array, trends.cold(scene.now)):
        if offer(latest[hot], trends.heat.array[hot], TRENDING, above=-np.inf):
            break
    if len(votes.articles):
        docs = latest[votes.articles]
        for column, count in VOTED.items():
            offer(docs, votes.table[:, column], count)
    if taste.region:
        articles, places = np.unique(taste.regional[0], return_inverse=True)
        offer(latest[articles], np.bincount(places, taste.regional[1]), REGIONAL)
    return distinct(found)


def distinct(parts: list[Array]) -> Array:
    """The docs in any of these, the last logged first."""
    return np.array(sorted(set(np.concatenate(parts).tolist()), reverse=True), np.int32)


def bigness(rows: Array) -> Array:
    """How much a doc is today's big story, whoever the reader."""
    sizes: Array = 1.5 * rows[PLACE["coverage"]] - rows[PLACE["age"]]
    return sizes


@kernel
def _leading(
    docs: Array, values: Array, above: float, visible: Array, known: Array, story_of: Array, count: int, per_story: int
) -> Array:  # fmt: skip
    """The visible, unknown docs with the highest values, so many at most of one story. Of equals, the earlier wins."""
    top, size = np.empty(min(count, len(docs)) + 1, np.int64), 0
    for i in range(len(docs)):
        if values[i] <= above or docs[i] < 0 or not visible[docs[i]]:  # -1: an article yet to arrive
            continue
        at = np.searchsorted(known, docs[i])
        if at < len(known) and known[at] == docs[i]:
            continue
        place, fellows = size, 0  # the place that is given up: a spare one, or that of the story's last doc
        for j in range(size if per_story < count else 0):
            fellows += story_of[docs[top[j]]] == story_of[docs[i]]
            if fellows == per_story:
                place = j
                break
        if place < size and values[i] <= values[top[place]]:
            continue
        size = min(size + (place == size), count)
        while place > 0 and values[top[place - 1]] < values[i]:
            top[place] = top[place - 1]
            place -= 1
        top[place] = i
        if size == count:
            above = values[top[size - 1]]
    return docs[top[:size]]
