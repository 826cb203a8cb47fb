"""A million articles and ten million events, beside a store of 33,000. Both are simulated: see years.py."""

import os
import random
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import load, years
from benchmarks.common import Figure, anonymous_megabytes, command, each_seconds, news
from benchmarks.serving import serving
from novinka import Engine

SMALL, LARGE = 33_000, 1_000_000
WARM_UP, ARRIVALS, REQUESTS_AN_ARRIVAL = 500, 50, 10
LOAD_MINUTES = 20


def run(data: Path) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as scratch:
        stores = {count: Path(scratch) / f"{count}.db" for count in (SMALL, LARGE)}
        for count, store in stores.items():
            taken, memory = _alone(build, store, data, count)
            yield Figure(f"{count:,} articles and their events: add, record and maintain", taken, "s")
            yield Figure(
                f"{count:,}: anonymous memory while loading, highest weekly reading", memory, "MB", at_most=3000
            )
        yield from measure(stores, data)
        yield from under_load(stores[LARGE], data)


def measure(stores: dict[int, Path], data: Path) -> Iterator[Figure]:
    large = stores[LARGE]
    files = (path for path in large.parent.rglob("*") if large.name in str(path) and path.is_file())
    yield Figure(f"{LARGE:,}: disk", sum(path.stat().st_blocks for path in files) * 512 / 1e9, "GB")
    first = command("--db", large, "next", years.article_id(5), "--reader", "r1").seconds
    yield Figure(f"{LARGE:,}: first answer of a new process", first, "s", at_most=10)
    coming = list(years.articles(news(data), range(-1, -2 * ARRIVALS - 1, -1)))
    cold, _ = _alone(answer, large, LARGE, coming[:ARRIVALS], False)
    (before, _), (after, memory) = (_alone(answer, stores[n], n, coming[ARRIVALS:], True) for n in (SMALL, LARGE))
    yield Figure(f"{LARGE:,}: anonymous memory while answering", memory, "MB", at_most=3000)
    for name in before:
        yield Figure(f"{name}, p95 at {SMALL:,}", before[name], "ms")
        yield Figure(f"{name}, p95 at {LARGE:,}", after[name], "ms")
        yield Figure(f"{name}, the one against the other", after[name] / before[name], "x", at_most=2)
        yield Figure(f"{name}, p95 at {LARGE:,}, starting with the index on disk only", cold[name], "ms")


def under_load(store: Path, data: Path) -> Iterator[Figure]:
    with Engine.open(store) as engine:
        key = engine.create_key().token or ""
    start = time.perf_counter()
    with serving(str(store), idle=False) as (url, pid):
        load.endure(url, pid, key, news(data), LARGE, 0)
        yield Figure(f"{LARGE:,}: first answers of a restarted server", time.perf_counter() - start, "s", at_most=10)
        endured = load.endure(url, pid, key, news(data), LARGE, 60 * LOAD_MINUTES)
    name, quarters = f"{LOAD_MINUTES} minutes of mixed load", np.array_split(endured.megabytes, 4)
    yield Figure(name, endured.requests, "requests")
    yield Figure(f"{name}: errors", len(endured.errors), "", at_most=0)
    for number, quarter in enumerate(quarters, 1):
        yield Figure(f"{name}: anonymous memory, mean of quarter {number}", quarter.mean(), "MB")
    yield Figure(f"{name}: anonymous memory, peak", max(endured.megabytes), "MB", at_most=3000)


def _alone(work: Callable[..., Any], *arguments: object) -> Any:
    """In a new process, whose memory is its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(work, *arguments).result()


def build(store: Path, data: Path, count: int) -> tuple[float, float]:
    real, start, memory = news(data), time.perf_counter(), []
    with Engine.open(store) as engine:
        years.fill(engine, real, count, weekly=lambda: memory.append(anonymous_megabytes()))
        engine.maintain()
        return time.perf_counter() - start, max(*memory, anonymous_megabytes())


def answer(store: Path, count: int, coming: list[years.Row], cached: bool) -> tuple[dict[str, float], float]:
    """Each call's p95, with articles and events arriving all the while, so that none of our caches lasts."""
    for path in Path(f"{store}.index").glob("*"):
        if path.is_file():
            _set_cached(path, cached)
    rng, now = random.Random(0), datetime.fromtimestamp(years.END, UTC)
    reader = partial(years.reader, rng)

    def article(among: int) -> str:
        return years.article_id(rng.randrange(among))

    with Engine.open(store) as engine:
        calls = {
            "next, after a recent article": lambda _: engine.read_next(article(3000), reader=reader(), at=now),
            "next, after any article": lambda _: engine.read_next(article(count), reader=reader(), at=now),
            "recommend": lambda _: engine.recommend(reader(), at=now),
            "page": lambda _: engine.front_page(reader(), at=now),
        }
        times: dict[str, list[float]] = {name: [] for name in calls}
        for call in calls.values():
            each_seconds(call, range(WARM_UP))
        for arrival in coming:
            now, back = arrival["published"], -int(arrival["id"][1:])
            engine.add_articles([arrival])
            engine.record(years.events(range(back, back - 1, -1)))
            for name, call in calls.items():
                times[name] += each_seconds(call, range(REQUESTS_AN_ARRIVAL))
        return {name: 1000 * np.percentile(each, 95) for name, each in times.items()}, anonymous_megabytes()


def _set_cached(path: Path, cached: bool) -> None:
    """Put a file in the system's cache, or take it out."""
    with path.open("rb", buffering=0) as file:
        while cached and file.read(1 << 20):
            pass
        if not cached:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
