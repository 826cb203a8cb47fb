"""Search: BM25's speed against bm25s and tantivy, every model's latency, and their quality on judged collections."""

import gc
import random
import re
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from pathlib import Path

import bm25s
import numpy as np
import Stemmer
import tantivy

from benchmarks.common import Figure, command, each_seconds, news, news_file, p95_ms, rows, seconds
from novinka import Engine, Pick
from novinka.search.models import MODELS

Search = Callable[[str], list[Pick]]

WARM_UP, TIMED, TURN = 3000, 1000, 100  # queries
STRUCTURED = '"{0} {1}" OR ({0} AND {2} AND NOT {1}) -cricket after:2024-03'


def run(data: Path) -> Iterator[Figure]:
    yield from quality(data)
    yield from latency(data)
    yield from against_peers(data, 1)
    yield from against_peers(data, 10)


def quality(data: Path) -> Iterator[Figure]:
    for folder in sorted(path.parent for path in data.glob("search/*/qrels.txt")):
        gains: dict[str, dict[str, int]] = defaultdict(dict)
        for query, _, article, grade in map(str.split, (folder / "qrels.txt").read_text().splitlines()):
            if int(grade) > 0:
                gains[query][article] = int(grade)
        texts = dict(line.split("\t") for line in (folder / "queries.tsv").read_text().splitlines())
        with Engine.open(":memory:") as engine:
            engine.add_articles(rows(folder / "articles.jsonl.gz"))
            engine.maintain()
            for model in MODELS:
                measures = [
                    _measures([hit.id for hit in engine.search(texts[q], model=model, limit=1000, syntax=False)], gain)
                    for q, gain in gains.items()
                ]
                for name, value in zip(("nDCG@10", "MAP"), np.mean(measures, axis=0), strict=True):
                    yield Figure(f"{model} on {folder.name}", value, name)


def latency(data: Path) -> Iterator[Figure]:
    """With snippets, on a mix of two words, whole headlines and Boolean queries."""
    queries = _queries(news(data), 20)
    mixed = queries["short"] + queries["headline"]
    mixed += [STRUCTURED.format(*_long_words(title + " today")) for title in queries["headline"]]
    with tempfile.TemporaryDirectory() as scratch:
        store = Path(scratch) / "news.db"
        command("--db", store, "import", news_file(data))
        with Engine.open(store) as engine:
            engine.maintain()
            for model in MODELS:

                def find(query: str, model: str = model) -> object:
                    return engine.search(query, model=model, snippets=True)

                find(mixed[-1])
                most = 1000 if model in ("fuzzy", "gvsm") else 100
                yield Figure(f"{model}, p95", p95_ms(find, mixed), "ms", at_most=most)
            after_adding = []
            for number, query in enumerate(mixed):
                engine.add_articles([{"id": f"added-{number}", "title": query}])
                after_adding += each_seconds(engine.search, [query])
            yield Figure("auto, just after an addition, p95", 1000 * np.percentile(after_adding, 95), "ms", at_most=100)
        once = min(command("--db", store, "search", "central bank").seconds for _ in range(3))
        yield Figure("novinka search, the whole process", once, "s")


def against_peers(data: Path, times: int) -> Iterator[Figure]:
    """The same work on each side: from a query's text to ten Picks, one query a call, on one thread, all in memory.

    Every timed query is new to all three. The peers are spared the gate, and find their fields in a Python list.
    """
    real = news(data)
    pieces = [piece for row in real for piece in (row.get("title", ""), *_halves(row.get("text", "")))]
    # Further articles join one's title to halves of two others: exact copies would make pruning look too good.
    rng = np.random.default_rng(0)
    made_of = 3 * rng.integers(len(real), size=(times * len(real), 3)) + [0, 1, 2]
    made_of[: len(real)] = np.arange(len(pieces)).reshape(-1, 3)

    def articles() -> Iterator[dict]:
        for number, (title, start, end) in enumerate(made_of.tolist()):
            copy, row = number // len(real), real[number % len(real)]
            published = datetime.fromisoformat(row["published"]) - timedelta(days=730 * (times - 1 - copy))
            text = f"{pieces[start]} {pieces[end]}"
            yield row | {"id": f"{row['id']}-{copy}", "title": pieces[title], "text": text, "published": published}

    fields = [(a["id"], a["title"], a["url"], a["source"], a["published"], str(n)) for n, a in enumerate(articles())]
    peers = {"bm25s": (_bm25s(pieces, made_of, fields), 2), "tantivy": (_tantivy(articles(), fields), 3)}
    with Engine.open(":memory:") as engine:
        engine.add_articles(articles())
        gc.collect()
        sides = {"ours": lambda query: engine.search(query, model="bm25", syntax=False)}
        sides |= {name: search for name, (search, _) in peers.items()}
        for kind, queries in _queries(real, WARM_UP + TIMED).items():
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


def _bm25s(pieces: list[str], made_of: np.ndarray, fields: list[tuple]) -> Search:
    options = {"stopwords": "en", "stemmer": Stemmer.Stemmer("english"), "show_progress": False}
    ids, vocabulary = bm25s.tokenize(pieces, **options)
    index = bm25s.BM25(backend="numba")
    docs = [ids[title] + ids[start] + ids[end] for title, start, end in made_of.tolist()]
    index.index(bm25s.tokenization.Tokenized(docs, vocabulary), show_progress=False)

    def search(query: str) -> list[Pick]:
        found, scores = index.retrieve(bm25s.tokenize([query], return_ids=False, **options), show_progress=False)
        return [Pick(*fields[doc], score, "") for doc, score in zip(found[0].tolist(), scores[0].tolist(), strict=True)]

    return search


def _tantivy(articles: Iterator[dict], fields: list[tuple]) -> Search:
    analyser = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple()).filter(tantivy.Filter.lowercase())
    analyser = analyser.filter(tantivy.Filter.stopword("english")).filter(tantivy.Filter.stemmer("english"))
    schema = tantivy.SchemaBuilder()
    schema.add_text_field("body", tokenizer_name="news", index_option="freq")
    index = tantivy.Index(schema.build())
    index.register_tokenizer("news", analyser.build())
    writer = index.writer(2_000_000_000, 1)
    for article in articles:
        writer.add_document(tantivy.Document(body=f"{article['title']} {article['text']}"))
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    searcher = index.searcher()
    assert searcher.num_segments == 1  # so a doc's number is the article's

    def search(query: str) -> list[Pick]:
        parsed = index.parse_query(re.sub(r"\W+", " ", query.lower()), ["body"])
        return [Pick(*fields[at.doc], score, "") for score, at in searcher.search(parsed, 10, count=False).hits]

    return search


def _queries(articles: list[dict], count: int) -> dict[str, list[str]]:
    """Two words of a headline, the whole of it, and the first 40 words of its text."""
    rng = random.Random(0)
    usable = [row for row in articles if len(_long_words(row.get("title", ""))) >= 2 and row.get("text")]
    chosen = rng.sample(usable, count)
    return {
        "short": [" ".join(rng.sample(_long_words(row["title"]), 2)) for row in chosen],
        "headline": [row["title"] for row in chosen],
        "long": [" ".join(row["text"].split()[:40] + _long_words(row["title"])[:1]) for row in chosen],
    }


def _long_words(text: str) -> list[str]:
    return [word for word in re.findall("[A-Za-z]{5,}", text) if word.lower() not in bm25s.stopwords.STOPWORDS_EN_PLUS]


def _halves(text: str) -> tuple[str, str]:
    middle = text.find(". ", len(text) // 2) + 1
    return text[:middle], text[middle:]


def _measures(ranking: list[str], gains: dict[str, int]) -> tuple[float, float]:
    """nDCG@10, and average precision."""

    def dcg(values: list[int]) -> float:
        return sum(value / np.log2(rank + 2) for rank, value in enumerate(values[:10]))

    ranks = [rank for rank, id in enumerate(ranking, 1) if id in gains]
    ndcg = dcg([gains.get(id, 0) for id in ranking]) / dcg(sorted(gains.values(), reverse=True))
    return ndcg, sum(found / rank for found, rank in enumerate(ranks, 1)) / len(gains)
