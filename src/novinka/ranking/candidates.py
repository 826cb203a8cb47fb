"""Where candidates come from: the shelf, the trend, the reader's region, and what others opened next."""

import numpy as np

from novinka.arrays import Array
from novinka.audience.covisits import NEXT, SOON, TOGETHER
from novinka.audience.steps import HOUR, WEEK
from novinka.ranking.blend import ALONE
from novinka.ranking.scene import Scene, Taste
from novinka.ranking.shelf import best
from novinka.ranking.signals import OWN, own_signals

# How many each source offers, at a depth of 1.
SHELVED, SPECIAL, TRENDING, REGIONAL, VOTED = 40, 6, 35, 8, {NEXT: 15, SOON: 20, TOGETHER: 10}
PER_STORY = 3  # the best may turn out to be a repeat


def candidates(scene: Scene, taste: Taste, known: Array, depth: int = 1) -> Array:
    """Visible docs other than the `known` ones, the last logged first."""
    allowed = np.append(scene.visible, False)  # so that an article which has not arrived, doc -1, is not
    allowed[known] = False
    latest, heat, votes = scene.corpus.catalog.latest.array, scene.audience.trends.heat.array, taste.votes

    def leading(docs: Array, values: Array, count: int) -> Array:
        kept = allowed[docs] & (values > 0)
        top: Array = docs[kept][best(values[kept], count * depth)]
        return top

    cold = (scene.audience.trends.clock(scene.now) - WEEK) / HOUR
    warm = np.flatnonzero(heat > cold)
    found = [_from_shelf(scene, taste, allowed, depth), leading(latest[warm], heat[warm] - cold, TRENDING)]
    if len(votes.articles):
        docs, table = latest[votes.articles], votes.table[votes.articles]
        found += [leading(docs, table[:, kind], count) for kind, count in VOTED.items()]
    if taste.region:
        clicks = np.bincount(*taste.regional)
        nearby = np.flatnonzero(clicks > 0)
        found.append(leading(latest[nearby], clicks[nearby], REGIONAL))
    if scene.boosts is not None:
        boosted = np.flatnonzero(scene.boosts > 1)[::-1]
        found.append(leading(boosted, scene.boosts[boosted], SPECIAL))
    return distinct(found)


def distinct(parts: list[Array]) -> Array:
    """The docs in any of these, the last logged first."""
    return np.array(sorted(set(np.concatenate(parts).tolist()), reverse=True), np.int64)


def _from_shelf(scene: Scene, taste: Taste, allowed: Array, depth: int) -> Array:
    """The best by the signals that need no crowd; and the best of the big stories and of the quiet sources."""
    docs = scene.shelf.docs[allowed[scene.shelf.docs]]
    rows = own_signals(scene, taste, docs)
    scores = (ALONE[: len(OWN), None] * rows).sum(axis=0)
    if scene.boosts is not None:
        scores += np.log(scene.boosts[docs])
    found = [_varied(scene, docs, scores, SHELVED * depth, PER_STORY * depth)]
    coverage, quiet = rows[OWN.index("coverage")], rows[OWN.index("quiet")] > 0
    if (covered := coverage > 0).any():
        found.append(_varied(scene, docs[covered], bigness(rows)[covered], 2 * SPECIAL * depth, PER_STORY * depth))
    if quiet.any():
        found.append(docs[quiet][best(scores[quiet], SPECIAL * depth)])
    return np.concatenate(found)


def bigness(rows: Array) -> Array:
    """How much a doc is today's big story, whoever the reader."""
    sizes: Array = 1.5 * rows[OWN.index("coverage")] - rows[OWN.index("age")]
    return sizes


def _varied(scene: Scene, docs: Array, scores: Array, count: int, per_story: int) -> Array:
    docs, kept = docs[best(scores, 4 * count)], []
    taken: dict[int, int] = {}
    for doc, story in zip(docs.tolist(), scene.stories.of_doc.array[docs].tolist(), strict=True):
        taken[story] = taken.get(story, 0) + 1
        if taken[story] <= per_story:
            kept.append(doc)
            if len(kept) == count:
                break
    return np.array(kept, np.int64)
