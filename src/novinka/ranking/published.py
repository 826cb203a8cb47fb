"""Read next as published: collect a cluster of relevant docs, then order it by one novelty score."""

from dataclasses import replace

import numpy as np

from novinka.model import Pick
from novinka.novelty.published import published_novelty
from novinka.ranking.collectors import collect
from novinka.ranking.picks import to_pick
from novinka.ranking.view import View
from novinka.topics import TopicModel

USUAL_COLLECTOR = "topic-pairs"


def published_read_next(
    view: View, doc: int, limit: int, method: str, collector: str, model: TopicModel | None
) -> list[Pick]:
    """The doc itself counts as read. A repeat of what is known, or of an earlier pick, is left out."""
    view = view.after_reading(doc)
    docs = collect(collector, view, model, doc, limit)
    scores = published_novelty(method, view.corpus, model, docs, view.reader.knowledge)
    picks: list[Pick] = []
    later = view  # as the reader will be, after the picks so far
    for i in (-scores).argsort(kind="stable").tolist():
        if len(picks) < limit and later.judge(docs[i : i + 1])[0].verdict != "repeat":
            picks.append(to_pick(view, view.judge(docs[i : i + 1])[0], float(scores[i])))
            later = later.after_reading(int(docs[i]))
    return picks


def within_cluster(view: View, doc: int, limit: int, collector: str, model: TopicModel | None) -> View:
    """For any other method: the view in which only the cluster is left to offer."""
    visible = np.zeros_like(view.visible)
    visible[collect(collector, view, model, doc, limit)] = True
    known = np.append(view.reader.knowledge.docs, doc)
    visible[known] = view.visible[known]
    return replace(view, visible=visible)
