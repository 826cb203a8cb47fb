"""Step 1 of the published method: the cluster of docs on one doc's subject."""

import numpy as np

from novinka.arrays import Array
from novinka.novelty.published import inverse_cosine, tf_idf
from novinka.ranking.view import View
from novinka.topics import TopicModel
from novinka.topics.current import nearest_in_time
from novinka.topics.ranks import pair_weights, pairs_of, present
from novinka.topics.spreading import spread

TOPIC_COLLECTORS = ("topic-pairs", "spreading-activation")  # these need a topic model
COLLECTORS = (*TOPIC_COLLECTORS, "stories")
CLUSTER = 30  # docs at most, unless more picks are asked for


def collect(collector: str, view: View, model: TopicModel | None, doc: int, limit: int) -> Array:
    """The cluster's docs that the reader would welcome. The most relevant come first, then the newer, then by id."""
    docs, relevance = _in_story(view, doc) if collector == "stories" else _by_topics(collector, view, model, doc)
    wanted = (relevance > 0) & (docs != doc)
    wanted[wanted] = view.welcome(docs[wanted])
    docs, relevance, size, catalog = docs[wanted], relevance[wanted], max(CLUSTER, limit), view.corpus.catalog
    if len(docs) > size:
        close = relevance >= np.partition(relevance, -size)[-size]
        docs, relevance = docs[close], relevance[close]
    ids = np.array([catalog.id_of(found) for found in docs.tolist()], object)
    cluster: Array = docs[np.lexsort((ids, -catalog.published.array[docs], -relevance))[:size]]
    return cluster


def shared_pairs(mixtures: Array, start: int) -> Array:
    """Each doc's relevance: over the pairs of topics that it shares with the start, the sum of the smaller weight."""
    weights = pair_weights(mixtures, pairs_of(mixtures[start]))
    relevance: Array = np.minimum(weights, weights[start]).sum(axis=1)
    return relevance


def _by_topics(collector: str, view: View, model: TopicModel | None, doc: int) -> tuple[Array, Array]:
    corpus = view.corpus
    docs = np.union1d(nearest_in_time(corpus, view.visible, corpus.catalog.published.array[doc]), doc)
    if model is None:
        return docs, np.zeros(len(docs))
    mixtures, start = model.mixtures(corpus, docs), int(docs.searchsorted(doc))
    return docs, shared_pairs(mixtures, start) if collector == "topic-pairs" else spread(present(mixtures), start)[0]


def _in_story(view: View, doc: int) -> tuple[Array, Array]:
    """Every member is relevant, and the more so the greater its cosine with the doc."""
    docs = np.flatnonzero((view.story_of == view.story_of[doc]) & view.visible)
    return docs, 2 - inverse_cosine(tf_idf(view.corpus, docs), tf_idf(view.corpus, np.array([doc])))
