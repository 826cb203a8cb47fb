"""Recording clicks and recommending from them, on the Globo log.

`python -m benchmarks.recommend DATA [EVERY [FIRST_DAY]]` instead prints every method's quality on that log's last day,
for one reader in EVERY, leaving out the clicks before FIRST_DAY.
"""

import gzip
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import dropwhile, groupby, islice
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from benchmarks.common import Figure, p95_ms, rows, seconds
from novinka import Engine
from novinka.ranking.recommend import RECOMMEND_METHODS

LAST_DAY, EVERY = "2017-10-10", 160
BATCH, REQUESTS = 50_000, 1_000
LIGHT_READERS, THEIR_CLICKS = 400_000, 3
LISTS, LISTED = 10_000, 12


def run(data: Path) -> Iterator[Figure]:
    articles, log = rows(data / "clicks/globo/articles.jsonl.gz"), _clicks(data)
    with Engine.open(":memory:") as warm:
        warm.add_articles(articles)
        warm.record(islice(_clicks(data), 2_000))
    with tempfile.TemporaryDirectory() as folder, Engine.open(f"{folder}/news.db") as engine:
        engine.add_articles(articles)
        count, spent, last = 0, 0.0, []
        while batch := list(islice(log, BATCH)):
            start = time.perf_counter()
            engine.record(batch)
            count, spent, last = count + len(batch), spent + time.perf_counter() - start, batch
        yield Figure("record, durable", count / spent, "events/s", at_least=50_000)
        yield Figure("record, all duplicates", len(last) / seconds(lambda: engine.record(last)), "events/s")
        at = datetime.fromisoformat(last[-1]["time"])
        yield Figure("maintain, fitting the blend", seconds(lambda: engine.maintain(at=at)), "s")
        readers = [click["reader"] for click in last[-REQUESTS:]]
        listed = [pick.id for pick in engine.recommend(readers[0], limit=LISTED, at=at)]
        yield Figure("recommend p95", p95_ms(lambda r: engine.recommend(r, at=at), readers), "ms", at_most=3)
        yield Figure(f"rank {LISTED} p95", p95_ms(lambda r: engine.rank(r, listed, at=at), readers), "ms")
    yield _impressions(articles, last[-LISTS:])
    yield _memory(articles)


def _impressions(articles: list[dict[str, Any]], clicks: list[dict[str, Any]]) -> Figure:
    """The worst case: a young log, in which every list is sampled. Each click gets a made-up list, a minute apart."""
    start, events = datetime.fromisoformat(clicks[0]["time"]), list[dict[str, Any]]()
    for i, click in enumerate(clicks):
        shown = [other["article"] for other in clicks[i : i + LISTED]]
        visit = {"reader": click["reader"], "time": start + timedelta(minutes=i)}
        events += visit | {"shown": shown}, visit | {"article": click["article"]}
    with tempfile.TemporaryDirectory() as folder, Engine.open(f"{folder}/news.db") as engine:
        engine.add_articles(articles)
        rate = len(events) / seconds(lambda: engine.record(events))
    return Figure("record, half of them lists that are all sampled", rate, "events/s")


def _memory(articles: list[dict[str, Any]]) -> Figure:
    """The whole state of made-up readers, scaled as if its fixed rings grew with them too."""
    rng, start = np.random.default_rng(0), datetime(2017, 10, 10, tzinfo=UTC)
    chosen = (rng.zipf(1.3, LIGHT_READERS * THEIR_CLICKS) % len(articles)).tolist()
    clicks = (
        {
            "reader": f"visitor-{i // THEIR_CLICKS:012}",
            "article": articles[a]["id"],
            "time": start + timedelta(0, i / 9),
        }
        for i, a in enumerate(chosen)
    )
    with tempfile.TemporaryDirectory() as folder, Engine.open(f"{folder}/news.db") as engine:
        engine.add_articles(articles)
        engine.record(clicks)
        with engine._replica.lock:
            size = sum(column.array.nbytes for _, column in engine._replica.current().columns())
    return Figure("state per million readers of 3 clicks", size / LIGHT_READERS, "MB", at_most=400)


def _clicks(data: Path) -> Iterator[dict[str, Any]]:
    with gzip.open(data / "clicks/globo/events.jsonl.gz") as lines:
        yield from map(msgspec.json.decode, lines)


def compare(data: Path, every: int, first_day: str = "") -> None:
    """Is a returning reader's next click among ten picks? An article exists from its first click on."""
    articles = {article["id"]: article for article in rows(data / "clicks/globo/articles.jsonl.gz")}
    waiting, met, ranks, maintained = list[dict[str, Any]](), set[str](), defaultdict[str, list[float]](list), ""
    log = dropwhile(lambda click: click["time"] < first_day, _clicks(data))
    with Engine.open(":memory:") as engine:
        for second, clicks in groupby(log, lambda click: click["time"]):
            together, at = list(clicks), datetime.fromisoformat(second)
            tested = [
                c for c in together if second >= LAST_DAY and int(c["reader"]) % every == 0 and c["reader"] in met
            ]
            if tested or len(waiting) >= 5_000:
                engine.add_articles([articles.pop(c["article"]) for c in waiting if c["article"] in articles])
                engine.record(waiting)
                waiting = []
            if tested and second[:13] != maintained:
                engine.maintain(at=at)
                maintained = second[:13]
            for click in tested:
                for method in RECOMMEND_METHODS:
                    ids = [pick.id for pick in engine.recommend(click["reader"], method=method, at=at)]
                    ranks[method].append(1 / (ids.index(click["article"]) + 1) if click["article"] in ids else 0)
            waiting += together
            met.update(click["reader"] for click in together)
    print(f"{len(ranks['auto'])} clicks tested\n\n| Method | HR@10 | MRR@10 |\n|---|---|---|")
    for method, values in ranks.items():
        print(f"| `{method}` | {np.mean(np.array(values) > 0):.3f} | {np.mean(values):.3f} |")


if __name__ == "__main__":
    compare(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else EVERY, *sys.argv[3:4])
