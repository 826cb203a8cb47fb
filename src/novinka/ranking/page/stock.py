"""The docs that one reader's page may be made of."""

from collections.abc import Iterable

import numpy as np

from novinka.arrays import Array
from novinka.audience.steps import DAY, WEEK
from novinka.corpus.catalog import ALWAYS, SECOND
from novinka.navigation.rows import starts
from novinka.ranking.blend import SHORTLIST, blend
from novinka.ranking.page.cursor import Cursor
from novinka.ranking.scene import Scene, Taste
from novinka.ranking.shelf import best
from novinka.ranking.view import View

RECENT = 3 * DAY
FEWEST, MOST = 200, 1_500  # articles in the window, however long or short that makes it
MOST_UPDATES = 500


def window(scene: Scene) -> int:
    """Where a new page starts. It ends at the newest article, so that an old archive has a page too."""
    times = scene.corpus.catalog.published.array[scene.shelf.docs]
    if not len(times):
        return 0
    fewest, most = times.take([FEWEST - 1, MOST - 1], mode="clip")
    return int(max(min(times[0] - RECENT, fewest), most))


class Stock:
    """Arrays are per doc. The story with the best doc comes first; in a story, the newest, unless an editor chose."""

    def __init__(self, scene: Scene, view: View, taste: Taste, cursor: Cursor, extras: Iterable[Array]) -> None:
        """`extras` are visible docs that some row wants, though they may be too old for the page."""
        catalog, shelf, story_of = scene.corpus.catalog, scene.shelf, view.story_of
        published = catalog.published.array
        quiet = (shelf.quietness[catalog.source.array[shelf.docs]] > 0) & (published[shelf.docs] >= shelf.newest - WEEK)
        due = np.concatenate((shelf.docs[quiet | (published[shelf.docs] >= cursor.since)], scene.pinned))
        known, updates = _known_stories(scene, view)
        docs = np.concatenate((due, *extras))
        docs = np.sort(np.concatenate((docs[~known[story_of[docs]]], scene.pinned, updates)))
        docs = docs[starts(docs)]

        found = blend(scene, taste, docs, SHORTLIST)
        _, firsts, story = np.unique(story_of[found.docs], return_index=True, return_inverse=True)
        pin = np.zeros(len(docs))
        for rank, doc in enumerate(scene.pinned[::-1].tolist(), 1):
            pin[found.docs == doc] = rank
        boosts = np.ones(len(docs)) if scene.boosts is None else scene.boosts[found.docs]
        order = np.lexsort((-found.docs, -published[found.docs], -boosts, -pin, firsts[story]))
        self.blended = found.taking(order)
        self.docs, self.pin, self.appeal = found.docs[order], pin[order], found.scores[firsts[story]][order]
        self.story = story_of[self.docs].astype(np.int64)
        self.known = known[self.story]
        self.due = (
            np.isin(self.docs, due, kind="table") | self.known
        )  # the page does not end while one of these is open

        gone = np.zeros(len(scene.stories), np.bool_)
        served = np.array([story for story in cursor.stories if story < len(gone)], np.int64)
        gone[served] = True
        gone[[scene.stories.resolve(story) for story in served[scene.stories.merged_into.array[served] >= 0]]] = True
        dismissed = catalog.latest.array[list(view.reader.dismissed)]
        gone[story_of[dismissed[dismissed >= 0]]] = True  # or a copy would take the place of what was dismissed
        self.open = ~gone[self.story]  # not served, and not found wanting
        self._gone, self._was_open = gone, self.open.copy()

    def leaders(self, places: Array) -> Array:
        """The first of these places that is open, in each story."""
        places = places[self.open[places]]
        return places[starts(self.story[places])]

    def close(self, places: Array) -> None:
        """With the rest of their stories."""
        self._gone[self.story[places]] = True
        self.open &= ~self._gone[self.story]

    def closed(self) -> list[int]:
        """The stories that this request has served or folded."""
        return sorted(set(self.story[self._was_open].tolist()) - set(self.story[self.open].tolist()))


def _known_stories(scene: Scene, view: View) -> tuple[Array, Array]:
    """Per story, whether the reader knows it; and the docs that have moved those stories on in the last week."""
    catalog, story_of, knowledge = scene.corpus.catalog, view.story_of, view.reader.knowledge
    published = catalog.published.array
    known_until = np.full(len(scene.stories), ALWAYS)
    np.maximum.at(known_until, story_of[knowledge.docs], published[knowledge.docs])
    known = known_until > ALWAYS
    if not len(knowledge.docs):
        return known, knowledge.docs
    later = np.flatnonzero(published >= scene.shelf.newest - WEEK)
    later = later[known[story_of[later]] & (published[later] >= known_until[story_of[later]])]
    revised = catalog.latest.array[catalog.article.array[knowledge.docs]]
    revised = revised[revised != knowledge.docs]
    revised = revised[catalog.seen.array[revised] >= catalog.seen.array[-1] - WEEK * SECOND]
    disputed = catalog.latest.array[list(knowledge.not_repeats | knowledge.not_same_story)]
    disputed = disputed[(disputed >= 0) & (published[disputed] >= scene.shelf.newest - WEEK)]
    docs = np.concatenate((later[best(published[later], MOST_UPDATES)], revised, disputed))
    docs = docs[scene.visible[docs]]
    return known, docs[view.welcome(docs)]
