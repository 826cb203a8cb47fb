"""Each feature through the library, HTTP, the command line and the web reader, on stores of many sizes and kinds.

The reader has read half of the articles, or 20,000 at most. A command is a new process, so its time is the cold one.
"""

import random
import re
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import httpx

from benchmarks import web, years
from benchmarks.common import Figure, command, news, p95_ms, rows, seconds
from benchmarks.serving import serving
from novinka import Engine

REQUESTS, VISITS = 40, 10


class Feature(NamedTuple):
    call: Callable[[Engine, str, str], object]  # given an article, and words from its title
    path: str
    command: tuple[str, ...]


ANA = "--reader", "ana"
FEATURES = {
    "next": Feature(
        lambda e, id, _: e.read_next(id, reader="ana"), "next?article={0}&reader=ana", ("next", "{0}", *ANA)
    ),
    "catch-up": Feature(
        lambda e, id, _: e.catch_up(id, reader="ana"), "catch-up?article={0}&reader=ana", ("catch-up", "{0}", *ANA)
    ),
    "recommend": Feature(lambda e, *_: e.recommend("ana"), "recommend?reader=ana", ("recommend", "ana")),
    "page": Feature(lambda e, *_: e.front_page("ana"), "page?reader=ana", ("page", "ana")),
    "search": Feature(lambda e, _, words: e.search(words), "search?q={1}", ("search", "{1}")),
    "stories": Feature(lambda e, *_: e.stories(), "stories", ("stories",)),
    "topics": Feature(lambda e, *_: e.topics(), "topics", ("topics",)),
}


def run(data: Path) -> Iterator[Figure]:
    real = news(data)
    long = [real[n] | {"text": "\n".join(row.get("text", "") for row in real[n : n + 30])} for n in range(0, 9000, 30)]
    kinds = {
        "100": real[-100:],
        "7 languages": rows(data / "languages/ntrex/articles.jsonl.gz"),
        "headlines": rows(data / "stories/uci/articles.jsonl.gz"),
        "very long": long,
        "33,000": real,
    }
    for name, articles in kinds.items():
        with tempfile.TemporaryDirectory() as scratch:
            with Engine.open(store := Path(scratch) / "news.db") as engine:
                yield Figure(f"{name}: add_articles", seconds(lambda: engine.add_articles(articles)), "s")  # noqa: B023
            yield from _named(name, measure(store, [row["id"] for row in articles]))
    store, _ = years.store(data, 330_000)
    yield from _named("330,000", measure(store, [years.article_id(back) for back in range(329_999, -1, -1)]))


def _named(name: str, figures: Iterator[Figure]) -> Iterator[Figure]:
    return (figure._replace(name=f"{name}: {figure.name}") for figure in figures)


def measure(store: Path, ids: list[str]) -> Iterator[Figure]:
    """`ids` are oldest first."""
    rng = random.Random(0)
    read = rng.sample(ids, min(len(ids) // 2, 20_000))
    with Engine.open(store) as engine:
        engine.record({"reader": "ana", "article": id} for id in read)
        account = engine.add_account("ana", None)
        engine.record_as(account, [{"article": id} for id in read])
        key, session = engine.create_key().token, str(engine.issue_pass("ana", "session").token)
        yield Figure("maintain", seconds(engine.maintain), "s")
        titled = [(id, engine.article(id).title) for id in rng.sample(ids[-3000:], 2 * REQUESTS)]
        asked = [(id, " ".join(re.findall(r"\w+", title.lower())[:3]) or "news") for id, title in titled]
        for name, feature in FEATURES.items():
            yield Figure(f"{name}, library, p95", _warm(feature.call, engine, asked), "ms")
    for name, feature in FEATURES.items():
        words = [word.format(*asked[0]) for word in feature.command]
        yield Figure(f"{name}, command", command("--db", store, *words).seconds, "s")
    with serving(str(store)) as (url, _):
        options: dict[str, Any] = {"base_url": url, "timeout": 120, "trust_env": False}
        with httpx.Client(headers={"Authorization": f"Bearer {key}"}, **options) as http:
            for name, feature in FEATURES.items():
                yield Figure(f"{name}, HTTP, p95", _warm(_getting(feature.path), http, asked), "ms")
        with httpx.Client(cookies={"novinka": session}, **options) as http:
            pages = web.measure(http, titled[:VISITS], [id for id, _ in titled[-VISITS:]])
            yield from (page._replace(name=f"web {page.name}") for page in pages if page.name.endswith("median"))


def _getting(path: str) -> Callable[[httpx.Client, str, str], object]:
    return lambda http, *values: http.get(f"/v1/{path.format(*map(quote, values))}").raise_for_status()


def _warm(call: Callable[..., object], through: object, asked: list[tuple[str, str]]) -> float:
    p95_ms(lambda each: call(through, *each), asked[:REQUESTS])
    return p95_ms(lambda each: call(through, *each), asked[REQUESTS:])
