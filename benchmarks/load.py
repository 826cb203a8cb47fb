"""A mixed load on a real server, over a store that years.py has filled: reads, writes and its own background work."""

import itertools
import random
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from datetime import UTC, datetime
from typing import NamedTuple

import httpx
import msgspec
import psutil

from benchmarks import years
from benchmarks.common import anonymous_megabytes

CLIENTS, PAUSE = 4, 0.04  # seconds between a client's requests
MIX = {"next": 400, "recommend": 200, "page": 100, "search": 80, "catch-up": 50, "events": 160, "add": 9, "withdraw": 1}


class Endured(NamedTuple):
    requests: int
    errors: list[str]
    megabytes: list[float]  # anonymous memory of all the server's processes, at even intervals


def endure(url: str, pid: int, key: str, real: list[years.Row], stored: int, seconds: float) -> Endured:
    server, end, arrivals = psutil.Process(pid), time.monotonic() + seconds, itertools.count(100_000)

    def client(seed: int) -> list[str | None]:
        outcomes = []
        with httpx.Client(
            base_url=url, headers={"Authorization": f"Bearer {key}"}, timeout=30, trust_env=False
        ) as http:
            for method, path, query, body in _requests(random.Random(seed), real, stored, arrivals):
                try:
                    answer = http.request(method, path, params=query, content=body and msgspec.json.encode(body))
                    outcomes.append(None if answer.is_success else f"{method} {path}: {answer.text}")
                except httpx.HTTPError as error:
                    outcomes.append(f"{method} {path}: {error!r}")
                if time.monotonic() > end:
                    break
                time.sleep(PAUSE)
        return outcomes

    with ThreadPoolExecutor(CLIENTS) as threads:
        clients, memory = [threads.submit(client, seed) for seed in range(CLIENTS)], []
        while wait(clients, seconds / 120).not_done:
            memory.append(sum(anonymous_megabytes(each.pid) for each in (server, *server.children())))
    outcomes = [outcome for each in clients for outcome in each.result()]
    return Endured(len(outcomes), [outcome for outcome in outcomes if outcome], memory)


def _requests(
    rng: random.Random, real: list[years.Row], stored: int, arrivals: Iterator[int]
) -> Iterator[tuple[str, str, dict[str, str], object]]:
    added: list[str] = []

    def article() -> str:
        return years.article_id(rng.randrange(min(stored, 3000) if rng.random() < 0.9 else stored))

    while True:
        (kind,), reader = rng.choices(list(MIX), list(MIX.values())), {"reader": years.reader(rng)}
        if kind in ("next", "catch-up"):
            yield "GET", f"/v1/{kind}", reader | {"article": article()}, None
        elif kind in ("recommend", "page"):
            yield "GET", f"/v1/{kind}", reader, None
        elif kind == "search":
            words = [word.lower() for word in rng.choice(real).get("title", "").split() if word.isalpha()]
            yield "GET", "/v1/search", {"q": " ".join(words[:3]) or "news"}, None
        elif kind == "events":
            yield "POST", "/v1/events", {}, [{"reader": years.reader(rng), "article": article()} for _ in range(20)]
        elif kind == "add":
            back = -next(arrivals)
            (row,) = years.articles(real, range(back, back + 1))
            added.append(row["id"])
            yield "POST", "/v1/articles", {}, [row | {"published": datetime.now(UTC)}]
        elif added:
            yield "DELETE", "/v1/articles", {"id": added.pop()}, None
