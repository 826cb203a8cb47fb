"""The docs that one reader's page may be made of."""

from collections.abc import Iterable

import numpy as np

from novinka.arrays import SLOTS, Array, among, kernel
from novinka.audience.steps import DAY, WEEK
from novinka.corpus.catalog import SECOND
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
        wanted, week = np.concatenate((due, *extras)), catalog.since(shelf.newest - WEEK)
        last = _last_known(view, np.concatenate((wanted, week)))
        updates = _updates(scene, view, week, last[len(wanted) :])
        docs = np.sort(np.concatenate((wanted[last[: len(wanted)] < 0], scene.pinned, updates)))
        docs = docs[starts(docs)]

        found = blend(scene, taste, docs, SHORTLIST)
        stories, firsts, story = np.unique(story_of[found.docs], return_index=True, return_inverse=True)
        pin = np.zeros(len(docs))
        for rank, doc in enumerate(scene.pinned[::-1].tolist(), 1):
            pin[found.docs == doc] = rank
        boosts = np.ones(len(docs)) if scene.boosts is None else scene.boosts[found.docs]
        order = np.lexsort((-found.docs, -published[found.docs], -boosts, -pin, firsts[story]))
        self.blended = found.taking(order)
        self.docs, self.pin, self.appeal = found.docs[order], pin[order], found.scores[firsts[story]][order]
        self.story = story_of[self.docs].astype(np.int64)
        self.known = _last_known(view, self.docs) >= 0
        self.due = among(self.docs, due, len(story_of)) | self.known  # the page lasts while one of these is open

        served = np.array([story for story in cursor.stories if story < len(scene.stories)], np.int64)
        merged = [scene.stories.resolve(story) for story in served[scene.stories.merged_into.array[served] >= 0]]
        dismissed = catalog.latest.array[list(view.reader.dismissed)]  # a copy must not take the place of one
        gone = np.concatenate((served, np.array(merged, np.int64), story_of[dismissed[dismissed >= 0]]))
        self._gone, self._group = among(stories, gone, len(scene.stories)), story[order]
        self.open = ~self._gone[self._group]  # not served, and not found wanting
        self._was_open = self.open.copy()

    def leaders(self, places: Array) -> Array:
        """The first of these places that is open, in each story."""
        places = places[self.open[places]]
        return places[starts(self.story[places])]

    def close(self, places: Array) -> None:
        """With the rest of their stories."""
        self._gone[self._group[places]] = True
        self.open &= ~self._gone[self._group]

    def closed(self) -> list[int]:
        """The stories that this request has served or folded."""
        left = np.zeros_like(self._gone)
        left[self._group[self.open]] = True
        return sorted(set(self.story[self._was_open & ~left[self._group]].tolist()))


def _updates(scene: Scene, view: View, week: Array, last: Array) -> Array:
    """The docs that have moved the reader's stories on in the last `week`. `last` is `_last_known` of its docs."""
    catalog, knowledge = scene.corpus.catalog, view.reader.knowledge
    if not len(knowledge.docs):
        return knowledge.docs
    published, seen = catalog.published.array, catalog.seen.array
    later = week[(last >= 0) & (published[week] >= published[last]) & scene.visible[week]]
    revised = catalog.latest.array[catalog.article.array[knowledge.docs[~catalog.live.array[knowledge.docs]]]]
    revised = revised[seen[revised] >= seen[-1] - WEEK * SECOND]
    disputed = catalog.latest.array[list(knowledge.not_repeats | knowledge.not_same_story)]
    disputed = disputed[(disputed >= 0) & (published[disputed] >= scene.shelf.newest - WEEK)]
    docs = np.concatenate((later[best(published[later], MOST_UPDATES)], revised, disputed))
    docs = docs[scene.visible[docs]]
    welcome: Array = docs[view.welcome(docs)]
    return welcome


def _last_known(view: View, docs: Array) -> Array:
    """For each doc, the last published of those in its story that the reader knows; or -1."""
    published, slots = view.corpus.catalog.published.array, SLOTS.zeros(len(view.story_of))
    return _last_in_story(view.story_of[docs], view.reader.knowledge.docs, view.story_of, published, slots)


@kernel
def _last_in_story(stories: Array, known: Array, story_of: Array, published: Array, slots: Array) -> Array:
    for story in stories:
        slots[story] = 1  # asked about; from 2 on, a doc
    for doc in known:
        story = np.uint32(story_of[np.uint64(doc)])
        if slots[story] == 1 or (slots[story] and published[doc] > published[slots[story] - 2]):
            slots[story] = doc + 2
    last = np.empty(len(stories), np.int64)
    for i, story in enumerate(stories):
        last[i] = slots[story] - 2
    for story in stories:
        slots[story] = 0
    return last
