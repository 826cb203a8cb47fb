import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from novinka.topics import lda
from novinka.topics.bags import Bags


def as_bags(counts):
    table = csr_array(counts)
    return Bags(table.indptr.astype(np.int64), table.indices, table.data.astype(np.uint16), table.shape[1])


def fold_in(weights, bags, docs=None):
    docs = np.arange(bags.size) if docs is None else docs
    return lda.fold_in(weights, np.arange(bags.width, dtype=np.int32), bags.bounds, bags.terms, bags.counts, docs)


@pytest.fixture(scope="module")
def drawn():
    """Docs from LDA's own generative model, with the topics and mixtures that made them."""
    random = np.random.default_rng(1)
    topics, mixtures = random.dirichlet([0.03] * 400, 6), random.dirichlet([0.1] * 6, 600)
    return as_bags(random.multinomial(120, mixtures @ topics)), topics, mixtures


def test_it_finds_the_topics_and_mixtures_that_made_the_docs(drawn):
    bags, topics, mixtures = drawn
    weights = lda.fit(bags, 6)
    distances = np.abs(topics[:, None] - weights.T).sum(axis=2) / 2
    assert distances.min(axis=1).max() < 0.06
    assert np.abs(fold_in(weights, bags)[:, distances.argmin(axis=1)] - mixtures).mean() < 0.015


def test_a_seed_gives_one_result_on_any_number_of_threads(drawn):
    alone = lda.fit(drawn[0], 20)
    with ThreadPoolExecutor(2) as pool:
        assert np.array_equal(lda.fit(drawn[0], 20, run=pool.map), alone)
    assert not np.array_equal(lda.fit(drawn[0], 20, seed=1), alone)


def test_a_mixture_does_not_depend_on_the_batch(drawn):
    bags, weights = drawn[0], lda.fit(drawn[0], 7)
    one_by_one = [fold_in(weights, bags, np.array([doc]))[0] for doc in range(bags.size)]
    assert np.array_equal(one_by_one, fold_in(weights, bags))


def test_too_many_docs_are_sampled(drawn, monkeypatch):
    def peak():
        tracemalloc.start()
        lda.fit(drawn[0], 200)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    lda.fit(drawn[0], 1)  # compiles
    whole = peak()
    monkeypatch.setattr(lda, "MEMORY", 500_000)
    assert peak() < whole / 3


@given(st.integers(0, 10**6), st.integers(1, 9), st.integers(1, 9), st.integers(1, 40), st.sampled_from([1, 65_535]))
def test_any_docs_give_distributions(seed, docs, terms, topics, most):
    random = np.random.default_rng(seed)
    counts = random.integers(0, most + 1, (docs, terms)) * random.integers(0, 2, (docs, terms))
    counts[-1, -1] = most
    weights = lda.fit(as_bags(counts), topics)
    assert (weights > 0).all()
    assert weights.sum(axis=0) == pytest.approx(1, abs=1e-4)
    assert fold_in(weights, as_bags(counts)).sum(axis=1) == pytest.approx(counts.any(axis=1) * 1.0, abs=1e-4)
