"""BM25's speed against bm25s and tantivy: on real news, and on ten times as much, simulated from it."""

import gc
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

import bm25s
import numpy as np
import Stemmer
import tantivy

from benchmarks import years
from benchmarks.common import Figure, news, seconds
from benchmarks.search import queries_about
from novinka import Engine, Pick

Search = Callable[[str], list[Pick]]

WARM_UP, TIMED, TURN = 3000, 1000, 100  # queries


def run(data: Path) -> Iterator[Figure]:
    real = news(data)
    yield from against_peers(real, real)
    yield from against_peers(list(years.articles(real, range(10 * len(real) - 1, -1, -1))), real)


def against_peers(articles: list[dict], asked_about: list[dict]) -> Iterator[Figure]:
    """The same work on each side: from a query's text to ten Picks, one query a call, on one thread, all in memory.

    Every timed query is new to all three. The peers are spared the gate, and find their fields in a Python list.
    """
    gc.disable()  # while so many objects are made
    fields = [(a["id"], a.get("title"), a["url"], a["source"], a["published"], str(n)) for n, a in enumerate(articles)]
    peers = {"bm25s": (_bm25s(articles, fields), 2), "tantivy": (_tantivy(articles, fields), 3)}
    with Engine.open(":memory:") as engine:
        engine.add_articles(articles)
        gc.enable()
        gc.collect()
        sides = {"ours": lambda query: engine.search(query, model="bm25", syntax=False)}
        sides |= {name: search for name, (search, _) in peers.items()}
        for kind, queries in queries_about(asked_about, WARM_UP + TIMED).items():
            taken = _in_turns(sides, queries)
            label = f"bm25, {len(fields):,} articles, {kind} queries"
            yield Figure(label, TURN / np.median(taken["ours"]), "queries/s")
            for name, (_, target) in peers.items():
                yield Figure(f"{label}, against {name}", np.median(taken[name] / taken["ours"]), "x", at_least=target)


def _in_turns(sides: dict[str, Search], queries: list[str]) -> dict[str, np.ndarray]:
    """Each side's seconds for each turn. Taking turns spreads any disturbance evenly."""
    for name, search in sides.items():
        for query in queries[: TURN if name == "tantivy" else WARM_UP]:  # the others remember words' stems
            search(query)
    taken = defaultdict(list)
    for start in range(WARM_UP, len(queries), TURN):
        for name, search in sides.items():
            taken[name].append(seconds(lambda: sum(map(len, map(search, queries[start : start + TURN])))))  # noqa: B023
    return {name: np.array(times) for name, times in taken.items()}


def _bm25s(articles: list[dict], fields: list[tuple]) -> Search:
    options = {"stopwords": "en", "stemmer": Stemmer.Stemmer("english"), "show_progress": False}
    # Simulated articles share most of their sentences, so each is tokenised once.
    sentences = defaultdict[str, int](lambda: len(sentences))
    made_of = [[sentences[sentence] for sentence in _body(article).split(". ")] for article in articles]
    ids, vocabulary = bm25s.tokenize(list(sentences), **options)
    docs = [list(chain.from_iterable(map(ids.__getitem__, numbers))) for numbers in made_of]
    index = bm25s.BM25(backend="numba")
    index.index(bm25s.tokenization.Tokenized(docs, vocabulary), show_progress=False)

    def search(query: str) -> list[Pick]:
        found, scores = index.retrieve(bm25s.tokenize([query], return_ids=False, **options), show_progress=False)
        return [Pick(*fields[doc], score, "") for doc, score in zip(found[0].tolist(), scores[0].tolist(), strict=True)]

    return search


def _tantivy(articles: list[dict], fields: list[tuple]) -> Search:
    analyser = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple()).filter(tantivy.Filter.lowercase())
    analyser = analyser.filter(tantivy.Filter.stopword("english")).filter(tantivy.Filter.stemmer("english"))
    schema = tantivy.SchemaBuilder()
    schema.add_text_field("body", tokenizer_name="news", index_option="freq")
    index = tantivy.Index(schema.build())
    index.register_tokenizer("news", analyser.build())
    writer = index.writer(2_000_000_000, 1)
    for article in articles:
        writer.add_document(tantivy.Document(body=_body(article)))
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    searcher = index.searcher()
    assert searcher.num_segments == 1  # so a doc's number is the article's

    def search(query: str) -> list[Pick]:
        parsed = index.parse_query(re.sub(r"\W+", " ", query.lower()), ["body"])
        return [Pick(*fields[at.doc], score, "") for score, at in searcher.search(parsed, 10, count=False).hits]

    return search


def _body(article: dict) -> str:
    return f"{article.get('title', '')} {article.get('text', '')}"
