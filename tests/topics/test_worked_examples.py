"""The figure in Tomlein's slides, and small cases worked out from the formulas."""

from collections import Counter
from math import log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013
from scipy.spatial.distance import jensenshannon

from novinka.novelty import published
from novinka.ranking.collectors import shared_pairs
from novinka.topics.days import DayModel
from novinka.topics.ranks import history_idf, present, topic_novelty
from novinka.topics.spreading import spread
from novinka.topics.storylines import findings, join

NUMBERS = {}


def numbered(text):
    return [NUMBERS.setdefault(word, len(NUMBERS)) for word in text.split()]


def rows(*texts):
    entries = [(i, term, count) for i, text in enumerate(texts) for term, count in Counter(numbered(text)).items()]
    row, terms, counts = np.array(entries, np.int64).reshape(-1, 3).T
    return published.Rows(len(texts), row, terms, counts.astype(float))


READ, READ_MIXTURES = rows("apple phone launch", "apple phone price"), np.array([[0.9, 0, 0.1], [0.7, 0, 0.3]])
DOCS = rows("apple phone launch", "apple patent court court", "phone battery price")
MIXTURES = np.array([[0.9, 0, 0.1], [0.3, 0.6, 0.1], [0.4, 0, 0.6]])
TERMS = np.array([numbered("apple phone launch"), numbered("patent court apple"), numbered("battery price phone")])
WEIGHTS = np.array([[0.5, 0.3, 0.2], [0.4, 0.3, 0.2], [0.2, 0.1, 0.1]])


def test_the_figure_of_spreading_activation():
    edges = np.array([[0.2, 0.5, 0], [0, 0.3, 0], [0, 0.2, 0.3], [0, 0, 0.2], [0.3, 0, 0.4]])
    articles, topics = spread(edges, 0)
    assert topics == approx([302.041, 727.347, 183.673], abs=1e-3)
    assert articles == approx([0, 218.204, 175.510, 40.816, 209.524], abs=1e-3)


@given(st.integers(0, 10**6))
def test_spreading_equals_following_each_packet(seed):
    random = np.random.default_rng(seed)
    edges = present(random.dirichlet([0.3] * 4, 7))
    graph, expected = np.block([[np.zeros((7, 7)), edges], [edges.T, np.zeros((4, 4))]]), np.zeros(11)

    def send(path, packet):
        for node in np.flatnonzero(graph[path[-1]]) if len(path) <= 6 else ():
            if node not in path and (part := packet * graph[path[-1], node] / graph[path[-1]].sum()) >= 0.1:
                expected[node] += part
                send([*path, node], part)

    send([3], 1000)
    assert np.concatenate(spread(edges, 3)) == approx(expected)


def test_a_huge_topic_still_passes_activation_on():
    articles, _ = spread(np.linspace(0.5, 1, 20_000)[:, None], 0)
    assert np.flatnonzero(articles).tolist() == list(range(19_800, 20_000))


def test_relevance_by_shared_pairs():
    mixtures = np.array([[0.5, 0.3, 0.2], [0.6, 0.4, 0], [0, 0.1, 0.9], [0.95, 0.05, 0], [0.92, 0, 0.08]])
    assert shared_pairs(mixtures, 0)[1:] == approx([0.15, 0.06, 0, 0])
    assert shared_pairs(mixtures, 3) == approx([0, 0, 0, 0.95**2, 0.92**2])  # one topic pairs with itself


def test_the_strongest_topic_is_always_present():
    assert np.flatnonzero(present(np.array([[0.09] + [0.07] * 13]))).tolist() == [0]


def test_idf_and_topic_novelty():
    idf = history_idf(np.array(numbered("apple launch court")), READ.terms, 2)
    assert idf == approx([0.1823, 0.6931, 1.7918], abs=1e-4)
    assert topic_novelty(TERMS, WEIGHTS, READ.terms, 2) == approx([0.0948, 0.4302, 0.1486], abs=1e-4)
    assert topic_novelty(TERMS, WEIGHTS, rows().terms, 0) == approx([0.2310, 0.2079, 0.0924], abs=1e-4)


@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_the_five_scores(kind):
    mixtures, read = MIXTURES.astype(kind), READ_MIXTURES.astype(kind)
    assert published.inverse_cosine(DOCS, READ) == approx([0, 0.7643, 0.3333], abs=1e-4)
    assert published.idf_novelty(DOCS, READ) == approx([0.3526, 1.3894, 0.8891], abs=1e-4)
    assert published.jensen_shannon(mixtures, read) == approx([0, 0.3971, 0.0667], abs=1e-4)
    assert published.unseen_pairs(mixtures, read) == approx([0, 0.8889, 0], abs=1e-4)
    assert published.topic_rank(mixtures, TERMS, WEIGHTS, READ) == approx([0.1002, 0.3015, 0.1271], abs=1e-4)


def test_with_nothing_read():
    assert published.inverse_cosine(DOCS, rows()) == approx([1] * 3)
    assert published.idf_novelty(DOCS, rows()) == approx([log(2)] * 3)
    assert published.jensen_shannon(MIXTURES, MIXTURES[:0]) == approx([1] * 3)
    assert published.unseen_pairs(MIXTURES, MIXTURES[:0]) == approx([1] * 3)


@given(st.integers(0, 10**6))
def test_jensen_shannon_equals_scipys(seed):
    one, *read = np.random.default_rng(seed).dirichlet([0.2] * 6, 5)
    expected = min(jensenshannon(one, other, base=2) ** 2 for other in read)
    assert published.jensen_shannon(one[None], np.array(read)) == approx([expected], abs=1e-9)


def day(*topics, sizes=None):
    topic_of = np.repeat(np.arange(len(topics)), sizes or 1)
    terms, weights = np.array([numbered(words) for words, _ in topics]), np.array([weights for _, weights in topics])
    return DayModel(terms, weights, topic_of, np.ones(len(topic_of)))


USUAL = (0.5, 0.3, 0.2)
FIRST = day(("mozilla eich ceo", USUAL), ("amazon fire tv", USUAL))
SECOND = day(("mozilla eich okcupid", (0.4, 0.4, 0.2)), ("nasa russia space", USUAL), sizes=[5, 1])
THIRD = day(("mozilla eich okcupid", USUAL), sizes=[2])


def test_an_event():
    graph = join([FIRST, SECOND, THIRD], 0.5)
    assert graph.links == [(0, 2, approx(0.8652, abs=1e-4)), (2, 4, approx(0.9733, abs=1e-4))]
    assert graph.novelty == approx([np.nan, np.nan, 0.3043, 0.5973, 0.2310], abs=1e-4, nan_ok=True)
    (storyline,) = graph.storylines
    assert (storyline.topics.tolist(), storyline.sizes.tolist()) == ([0, 2, 4], [1, 5, 2])
    assert findings(graph) == (0.4, 1, None, None, approx(1))


def test_an_empty_day_breaks_the_chain():
    graph = join([FIRST, None, SECOND], 0.5)
    assert np.isnan(graph.novelty).all()
    assert findings(graph) == (1, None, None, None, None)


def test_a_split_and_a_peak_midway():
    split = day(("mozilla eich boycott", USUAL), ("mozilla eich resigns", USUAL), sizes=[3, 4])
    graph = join([THIRD, THIRD, split, day(("mozilla eich resigns", USUAL))], 0.5)
    (storyline,) = graph.storylines
    once, never = log(2 / 1.5), log(2 / 0.5)
    expected = [np.nan, once / 3, (0.8 * once + 0.2 * never) / 3, (0.8 * log(3 / 2.5) + 0.2 * log(2)) / 3]
    assert storyline.novelty == approx(expected, nan_ok=True)
    assert findings(graph) == (0, 0.5, 0.5, 1, approx(np.corrcoef(expected[1:], [2, 7, 1])[0, 1]))
