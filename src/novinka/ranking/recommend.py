"""`recommend` and `rank`, by any method. Pinned articles lead, and boosts multiply the scores."""

import numpy as np

from novinka.arrays import Array
from novinka.model import Pick
from novinka.novelty import Judgement
from novinka.ranking.blend import SHORTLIST, blend
from novinka.ranking.candidates import SHELVED_IN_A_CROWD, candidates, distinct
from novinka.ranking.editorial import PINNED
from novinka.ranking.mutes import muted
from novinka.ranking.picks import to_pick
from novinka.ranking.published import METHODS, recency
from novinka.ranking.reasons import in_words, may_tell_of_others, reasons
from novinka.ranking.scene import Scene, Taste
from novinka.ranking.selection import select
from novinka.ranking.shelf import SIZE, best
from novinka.ranking.view import View

RECOMMEND_METHODS = ("auto", *METHODS)
UNSCORED = "This method has nothing on it, so it comes in order of publication"
UNTOLD = "No reason is given, since with so few readers it would tell what another has read"

_Offer = tuple[Judgement, float, str]  # with its score and its reason


def recommend(scene: Scene, view: View, taste: Taste, method: str, limit: int) -> list[Pick]:
    """Articles that the reader has not read, dismissed or muted."""
    pinned = scene.pinned[view.welcome(scene.pinned)][:limit] if len(scene.pinned) else scene.pinned
    known = view.reader.knowledge.docs
    known = np.concatenate((known[~view.welcome(known)] if len(view.reader.knowledge.quoted) else known, pinned))
    if method == "auto":
        offers = _selected(scene, view, taste, known, pinned, limit - len(pinned))
    else:
        offers = _published(scene, view, taste, method, _pool(scene, view, known), limit - len(pinned))
    return _picks(view, pinned, offers)


def rank(scene: Scene, view: View, taste: Taste, method: str, docs: Array) -> list[Pick]:
    """All of these docs. Those that the reader has dismissed or muted come last; with `auto`, copies just before."""
    pinned = scene.pinned[np.isin(scene.pinned, docs)] if len(scene.pinned) else scene.pinned
    refused = muted(scene.corpus, docs, view.reader)
    if view.reader.dismissed:
        refused |= np.isin(scene.corpus.catalog.article.array[docs], list(view.reader.dismissed))
    last = set(docs[refused].tolist())
    pinned = np.array([doc for doc in pinned.tolist() if doc not in last], np.int64)
    docs = distinct([np.setdiff1d(docs, pinned) if len(pinned) else docs])
    copies: set[int] = set()
    if method == "auto" and len(docs):
        found = blend(scene, taste, docs, len(docs))
        judged, why = view.judge(found.docs), reasons(scene, found, list(range(len(docs))))
        offers = list(zip(judged, _chances(found.scores), why, strict=True))
        repeats = np.array([judgement.doc for judgement in judged if judgement.verdict == "repeat"], np.int64)
        copies = set(repeats[~view.reader.knowledge.has(repeats)].tolist())
    else:
        offers = _published(scene, view, taste, method, docs, len(docs))
    sunk = dict.fromkeys(copies, "Repeats what you have read") | dict.fromkeys(last, "You dismissed or muted it")
    offers = [(offer[0], 0, sunk[offer[0].doc]) if offer[0].doc in sunk else offer for offer in offers]
    return _picks(view, pinned, sorted(offers, key=lambda offer: (offer[0].doc in last, offer[0].doc in copies)))


def _selected(scene: Scene, view: View, taste: Taste, known: Array, pinned: Array, limit: int) -> list[_Offer]:
    """Looks deeper for as long as mutes and repeats leave the page short."""
    depth = 1 + limit // SHELVED_IN_A_CROWD
    while True:
        offered = candidates(scene, taste, known, depth)
        found = blend(scene, taste, offered[view.welcome(offered)], SHORTLIST)
        chosen = select(scene, view, found, pinned.tolist(), limit)
        if len(chosen) == limit or SHELVED_IN_A_CROWD * depth >= len(scene.shelf.docs):
            break
        depth *= 4
    chances, why = _chances(found.scores), reasons(scene, found, [choice.place for choice in chosen])
    return [
        (judgement, chances[place], in_words(scene, judgement.doc, room) or _with_verdict(judgement, reason))
        for (place, judgement, room), reason in zip(chosen, why, strict=True)
    ]


def _pool(scene: Scene, view: View, known: Array) -> Array:
    """What a published method chooses from: the shelf, and the most read of the last week.

    These methods do not judge what is new, so no revision of a known article is among them.
    """
    trends, latest = scene.audience.trends, scene.corpus.catalog.latest.array
    known = latest[scene.corpus.catalog.article.array[known]]
    warm = trends.hottest.above(trends.heat.array, trends.cold(scene.now))[::-1]
    warm = warm[latest[warm] >= 0]
    warm = warm[scene.visible[latest[warm]] & ~np.isin(latest[warm], known)]
    docs = distinct([scene.shelf.docs, latest[warm[best(trends.heat.array[warm], SIZE)]]])
    return docs[view.welcome(docs) & ~np.isin(docs, known)]


def _published(scene: Scene, view: View, taste: Taste, name: str, docs: Array, limit: int) -> list[_Offer]:
    """Ties go to the newer article, and then to the one logged last."""
    if not (len(docs) and limit):
        return []
    method = METHODS[name]
    scores = method.score(scene, taste, docs) * (1 if scene.boosts is None else scene.boosts[docs])
    order = np.lexsort((-recency(scene, docs), -scores))[:limit]
    scored, unscored = (
        (UNTOLD,) * 2 if method.of_others and not may_tell_of_others(scene) else (method.reason, UNSCORED)
    )
    return [
        (found, score, in_words(scene, found.doc, scored) if score > 0 else unscored)
        for found, score in zip(view.judge(docs[order]), scores[order].tolist(), strict=True)
    ]


def _chances(scores: Array) -> list[float]:
    """Shares of 1."""
    odds = np.exp(scores - scores.max(initial=-np.inf))
    chances: list[float] = (odds / odds.sum()).tolist()
    return chances


def _with_verdict(judgement: Judgement, reason: str) -> str:
    if judgement.verdict != "update":
        return reason
    return f"{'Revised since you read it' if judgement.revises else 'Adds to a story that you know'}. {reason}"


def _picks(view: View, pinned: Array, offers: list[_Offer]) -> list[Pick]:
    """No score is above the one before it, so sorting by score keeps the order."""
    ceiling = max([1.0, *(score for _, score, _ in offers)])
    picks = [to_pick(view, found, ceiling, PINNED) for found in view.judge(pinned)] if len(pinned) else []
    for found, score, reason in offers:
        ceiling = min(ceiling, float(score))
        picks.append(to_pick(view, found, ceiling, reason))
    return picks
