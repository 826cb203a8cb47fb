"""LDA against tomotopy, on two threads each, and the dynamics study at the scale of the thesis."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np
import tomotopy
from scipy.sparse import csr_array

from benchmarks.common import Figure, news, seconds
from novinka import Engine
from novinka.arrays import Array
from novinka.topics import lda
from novinka.topics.bags import Bags, bags_of

FITTED, HELD_OUT, THREADS = 5_000, 500, 2
PEER_SWEEPS = 200  # as in tomotopy's own benchmarks; all else is at its defaults
THESIS_ARTICLES, THESIS_DAYS = 14_500, 42


def run(data: Path) -> Iterator[Figure]:
    articles = sorted(news(data), key=lambda article: article["published"])
    with Engine.open(":memory:") as engine:
        engine.add_articles(articles[-FITTED - HELD_OUT :])
        corpus = engine._replica.current().corpus
        bags, _ = bags_of(corpus, np.random.default_rng(0).permutation(len(corpus)))
        engine.dynamics()  # compiles
    counts = csr_array((bags.counts, bags.terms, bags.bounds), (bags.size, bags.width))
    for topics in (50, 200):
        yield from _against_tomotopy(counts[:FITTED], counts[FITTED:], topics)
    yield from _at_thesis_scale(articles[:THESIS_ARTICLES])


def _against_tomotopy(fitted: Any, held_out: Any, topics: int) -> Iterator[Figure]:
    peer = tomotopy.LDAModel(k=topics, seed=1)
    for words in _as_words(fitted):
        peer.add_doc(words)
    their_time = seconds(lambda: peer.train(PEER_SWEEPS, workers=THREADS))
    theirs = np.full((fitted.shape[1], topics), 1e-7, np.float32)
    theirs[list(map(int, peer.used_vocabs))] = np.stack([peer.get_topic_word_dist(k) for k in range(topics)], axis=1)
    with ThreadPoolExecutor(THREADS) as pool:
        start = time.perf_counter()
        ours = lda.fit(_as_bags(fitted), topics, run=pool.map)
        our_time = time.perf_counter() - start

    name = f"LDA, {topics} topics"
    their_perplexity, their_coherence = _perplexity(theirs, peer.alpha, held_out), _coherence(theirs, fitted)
    yield Figure(f"{name}: fit", our_time, "s")
    yield Figure(f"{name}: fit, against tomotopy", their_time / our_time, "x", at_least=5)
    yield Figure(f"{name}: tomotopy's held-out perplexity", their_perplexity, "")
    yield Figure(f"{name}: held-out perplexity", _perplexity(ours, lda.ALPHA, held_out), "", at_most=their_perplexity)
    yield Figure(f"{name}: tomotopy's mean coherence", their_coherence, "NPMI, %")
    yield Figure(f"{name}: mean coherence", _coherence(ours, fitted), "NPMI, %", at_least=their_coherence)

    new, docs = _as_bags(held_out), [peer.make_doc(words) for words in _as_words(held_out)]
    rows = np.arange(new.width, dtype=np.int32)
    our_time = seconds(lambda: lda.fold_in(ours, rows, new.bounds, new.terms, new.counts, np.arange(new.size)), 3)
    their_time = seconds(lambda: peer.infer(docs, workers=1))
    yield Figure(f"{name}: fold-in, one thread", new.size / our_time, "articles/s")
    yield Figure(f"{name}: fold-in, against tomotopy", their_time / our_time, "x", at_least=10)


def _at_thesis_scale(articles: list[dict[str, Any]]) -> Iterator[Figure]:
    """Real articles in their real order, dated afresh so that they fall within 42 days."""
    start, step = datetime(2024, 1, 1, tzinfo=UTC), timedelta(days=THESIS_DAYS) / len(articles)
    days = start, start + timedelta(days=THESIS_DAYS - 1)
    with Engine.open(":memory:") as engine:
        engine.add_articles(article | {"published": start + i * step} for i, article in enumerate(articles))
        name = f"dynamics of {len(articles):,} articles in {THESIS_DAYS} days"
        yield Figure(name, seconds(lambda: engine.dynamics(*days)), "s", at_most=15)
        yield Figure(f"{name}, cached", seconds(lambda: engine.dynamics(*days)), "s")


def _perplexity(weights: Array, alpha: Any, docs: Any) -> float:
    """By document completion, the same for both: half of a doc's words give its mixture, and the rest are scored."""
    random, log_chance, scored = np.random.default_rng(0), 0.0, 0
    for terms, counts in _each(docs):
        given, rows, mixture = random.binomial(counts, 0.5), weights[terms], np.ones(weights.shape[1])
        for _ in range(30):
            mixture = mixture * ((given / (rows @ mixture)) @ rows) + alpha
        log_chance += (counts - given) @ np.log(rows @ mixture / mixture.sum())
        scored += (counts - given).sum()
    return round(float(np.exp(-log_chance / scored)), 1)


def _coherence(weights: Array, docs: Any) -> float:
    """The mean NPMI of each topic's top ten terms, by the docs in which they occur together."""
    has, (first, second), scores = (docs > 0).astype(np.float64).tocsc(), np.triu_indices(10, 1), []
    for top in np.argsort(-weights, axis=0)[:10].T:
        together = (has[:, top].T @ has[:, top]).toarray() / docs.shape[0] + 1e-12
        joint, alone = together[first, second], together.diagonal()
        scores.append(np.log(joint / alone[first] / alone[second]) / -np.log(joint))
    return round(100 * float(np.mean(scores)), 2)


def _each(docs: Any) -> Iterator[tuple[Array, Array]]:
    return zip(np.split(docs.indices, docs.indptr[1:-1]), np.split(docs.data, docs.indptr[1:-1]), strict=True)


def _as_words(docs: Any) -> Iterator[list[str]]:
    return (terms.repeat(counts).astype(str).tolist() for terms, counts in _each(docs) if len(terms))


def _as_bags(docs: Any) -> Bags:
    return Bags(docs.indptr.astype(np.int64), docs.indices.astype(np.int32), docs.data, docs.shape[1])
