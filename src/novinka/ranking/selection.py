"""From scored candidates to a list worth reading: one article per story, no repeats, and room for more than taste."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from novinka.novelty import Judgement, Knowledge
from novinka.ranking.blend import Blended
from novinka.ranking.candidates import bigness
from novinka.ranking.reasons import may_tell_of_others
from novinka.ranking.scene import Scene
from novinka.ranking.shelf import best
from novinka.ranking.signals import PLACE
from novinka.ranking.view import View

BLOCK = 10  # picks, in which each kind of room is kept once
BIG_OUTLETS, BIG_MARGIN = 3, 0.5  # a big story has this many outlets, and is within this of the biggest
RECENT = 3.3  # the signal for an age of three days; no room is kept for older articles
TRIED = 2.0  # the fatigue of six showings, after which an article has had its room
CROWD = 50  # clicks a day, below which it says nothing that nobody has opened an article
UNLIKE = 0.75  # with this share of key terms in no earlier pick, a doc is another story without further ado


class Choice(NamedTuple):
    place: int  # among the candidates
    judgement: Judgement
    room: str = ""  # why, if it was not chosen for its score


class _Room(NamedTuple):
    places: list[int]  # the candidates of its kind, best first
    words: str


def select(scene: Scene, view: View, found: Blended, pinned: list[int], limit: int) -> list[Choice]:
    """Up to `limit` of the candidates, which come best first, to follow the `pinned` docs."""
    page, rooms = _Page(scene, view, found, pinned), _rooms(scene, found)
    page.judge(range(min(limit, len(found.docs))))
    in_order = iter(range(len(found.docs)))
    chosen: list[Choice] = []
    while len(chosen) < limit:
        slot, choice = len(chosen) % BLOCK, None
        room = rooms.get(slot)
        if room and not any(earlier.place in room.places for earlier in chosen[len(chosen) - slot :]):
            choice = page.take(room.places, room.words)
        if not (choice := choice or page.take(in_order) or page.take(page.reworded, rewording=True)):
            break
        chosen.append(choice)
    return chosen


def _rooms(scene: Scene, found: Blended) -> dict[int, _Room]:
    """By the place in a block that is given up, unless an earlier pick is of that kind anyway."""
    rows = found.signals
    recent = (rows[PLACE["age"]] <= RECENT) & (rows[PLACE["fatigue"]] < TRIED)
    if scene.boosts is not None:
        recent &= scene.boosts[found.docs] >= 1
    sizes = np.where(recent & (rows[PLACE["coverage"]] > np.log(BIG_OUTLETS - 0.5)), bigness(rows), -np.inf)
    big = best(sizes, int((sizes > sizes.max(initial=-np.inf) - BIG_MARGIN).sum()))
    quiet = np.flatnonzero(recent & (rows[PLACE["quiet"]] > 0))
    rooms = {
        3: _Room(big.tolist(), "A big story, covered by {outlets} outlets"),
        6: _Room(quiet.tolist(), "From a source that seldom publishes"),
    }
    if scene.audience.trends.daily_clicks(scene.now) >= CROWD and may_tell_of_others(scene):
        unopened = scene.audience.clicks.of_article.array[scene.corpus.catalog.article.array[found.docs]] < 0
        untried = np.flatnonzero(recent & unopened & (rows[PLACE["shown_1w"]] < np.log(200)))
        rooms[9] = _Room(untried.tolist(), "New, and nobody has opened it yet")
    return rooms


class _Page:
    """The docs taken so far. Candidates are judged only when their turn comes."""

    def __init__(self, scene: Scene, view: View, found: Blended, pinned: list[int]) -> None:
        self._scene, self._view, self._docs = scene, view, found.docs
        self._story_of: list[int] = view.story_of[found.docs].tolist()
        dismissed = scene.corpus.catalog.latest.array[list(view.reader.dismissed)]  # or a copy would take its place
        self._taken = list(pinned)
        self._stories = set(view.story_of[[*pinned, *dismissed[dismissed >= 0].tolist()]].tolist())
        self._judged: dict[int, Judgement] = {}
        self.reworded: list[int] = []  # not sure enough to fold, but not worth a good place

    def judge(self, places: Iterable[int]) -> None:
        """Many at once cost less than one by one."""
        if places := [place for place in places if place not in self._judged]:
            self._judged.update(zip(places, self._view.judge(self._docs[places]), strict=True))

    def take(self, places: Iterable[int], room: str = "", *, rewording: bool = False) -> Choice | None:
        """The first of these that adds a story to the page, and something to what the reader knows."""
        for place in places:
            if self._story_of[place] in self._stories:
                continue
            self.judge([place])
            found = self._judged[place]
            if found.verdict == "repeat" or self._is_on_page(found.doc):
                continue
            if found.verdict == "update" and found.only_rewords and not (found.revises or rewording):
                self.reworded.append(place)
                continue
            self._taken.append(found.doc)
            self._stories.add(self._story_of[place])
            return Choice(place, found, room)
        return None

    def _is_on_page(self, doc: int) -> bool:
        """Whether it tells a story already taken, though it was not grouped with it."""
        if not (self._taken and self._scene.corpus.vectors.lengths.array[doc]):
            return False
        taken, docs = np.array(self._taken, np.int32), np.array([doc], np.int32)
        if self._scene.audience.profiles.signals(self._scene.stories, taken, docs)[1, 0] >= UNLIKE:
            return False
        corrections = self._view.reader.knowledge.not_same_story
        knowledge = Knowledge(np.sort(self._taken), not_same_story=corrections)
        return self._view.judge(docs, knowledge)[0].verdict != "new"
