"""Read next as published: collect a cluster of relevant docs, then order it by one novelty score."""

from dataclasses import replace

import numpy as np

from novinka.model import Pick
from novinka.novelty.published import PUBLISHED_METHODS, TOPIC_METHODS, published_novelty
from novinka.ranking import READ_NEXT_METHODS
from novinka.ranking.collectors import TOPIC_COLLECTORS, collect
from novinka.ranking.picks import to_pick
from novinka.ranking.view import View
from novinka.topics import TopicModel

NEXT_METHODS = (*READ_NEXT_METHODS, *PUBLISHED_METHODS)
USUAL_COLLECTOR = "topic-pairs"


def needs_topics(method: str, collector: str | None) -> bool:
    usual = USUAL_COLLECTOR if method in PUBLISHED_METHODS else None
    return method in TOPIC_METHODS or (collector or usual) in TOPIC_COLLECTORS


def read_next_by(
    method: str, collector: str | None, view: View, model: TopicModel | None, doc: int, limit: int
) -> list[Pick]:
    """Any method with any collector. Without one, `auto` and `more-like-this` search for themselves."""
    if method in PUBLISHED_METHODS:
        return _by_novelty(method, collector or USUAL_COLLECTOR, view, model, doc, limit)
    return READ_NEXT_METHODS[method](_within(collector, view, model, doc, limit) if collector else view, doc, limit)


def _by_novelty(method: str, collector: str, view: View, model: TopicModel | None, doc: int, limit: int) -> list[Pick]:
    """The doc itself counts as read. A repeat of what is known, or of an earlier pick, is left out."""
    view = view.after_reading(doc)
    docs = collect(collector, view, model, doc, limit)
    scores = published_novelty(method, view.corpus, model, docs, view.reader.knowledge)
    picks: list[Pick] = []
    published = view.corpus.catalog.published.array
    later = view  # as the reader will be, after the picks so far
    for i in (-scores).argsort(kind="stable").tolist():
        if len(picks) < limit and later.judge(docs[i : i + 1])[0].verdict != "repeat":
            found = view.judge(docs[i : i + 1])[0]
            picks.append(to_pick(view, found, float(scores[i]), earlier=published[found.doc] < published[doc]))
            later = later.after_reading(int(docs[i]))
    return picks


def _within(collector: str, view: View, model: TopicModel | None, doc: int, limit: int) -> View:
    """The view in which only the cluster is left to offer."""
    visible = np.zeros_like(view.visible)
    visible[collect(collector, view, model, doc, limit)] = True
    known = np.append(view.reader.knowledge.docs, doc)
    visible[known] = view.visible[known]
    return replace(view, visible=visible)
