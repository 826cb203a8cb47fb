"""Search: every model's latency, and its quality on judged collections."""

import random
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import bm25s
import numpy as np

from benchmarks.common import Figure, command, each_seconds, news, news_file, p95_ms, rows
from novinka import Engine
from novinka.search.models import MODELS

STRUCTURED = '"{0} {1}" OR ({0} AND {2} AND NOT {1}) -cricket after:2024-03'


def run(data: Path) -> Iterator[Figure]:
    yield from quality(data)
    yield from latency(data)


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
    queries = queries_about(news(data), 20)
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


def queries_about(articles: list[dict], count: int) -> dict[str, list[str]]:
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


def _measures(ranking: list[str], gains: dict[str, int]) -> tuple[float, float]:
    """nDCG@10, and average precision."""

    def dcg(values: list[int]) -> float:
        return sum(value / np.log2(rank + 2) for rank, value in enumerate(values[:10]))

    ranks = [rank for rank, id in enumerate(ranking, 1) if id in gains]
    ndcg = dcg([gains.get(id, 0) for id in ranking]) / dcg(sorted(gains.values(), reverse=True))
    return ndcg, sum(found / rank for found, rank in enumerate(ranks, 1)) / len(gains)
