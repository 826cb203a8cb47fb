"""Every page of the web reader, on real news, through a real server: from request to last byte, over loopback."""

import html
import json
import random
import re
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import httpx
import numpy as np

from benchmarks.common import Figure, news
from benchmarks.serving import serving
from novinka import Engine

VISITS, ANSWERS = 40, 4
READ = (1_000, 20_000)  # articles; 40 of them in the last few days


def run(data: Path) -> Iterator[Figure]:
    rng, rows = random.Random(0), news(data)
    ids = [row["id"] for row in rows]
    with tempfile.TemporaryDirectory() as scratch:
        with Engine.open(db := Path(scratch) / "news.db") as engine:
            engine.add_articles(rows)
            tokens = {count: _signed_in(engine, ids, count, rng) for count in READ}
            engine.maintain()
            largest = [story.articles[-1] for story in engine.stories(limit=VISITS, days=None)]
        with serving(str(db)) as (url, _):
            for count, token in tokens.items():
                articles = [(row["id"], row["title"]) for row in rng.sample(rows[-3000:], VISITS)]
                with httpx.Client(base_url=url, cookies={"novinka": token}, timeout=120, trust_env=False) as http:
                    for figure in measure(http, articles, largest):
                        yield figure._replace(name=f"{count:,} read: {figure.name}")


def _signed_in(engine: Engine, ids: list[str], count: int, rng: random.Random) -> str:
    """The session of an account that has read so many articles, starred 50 and saved a search."""
    account = engine.add_account(f"reader{count}", None, owner=True)
    read = rng.sample(ids[:-1000], count - 40) + rng.sample(ids[-1000:], 40)
    engine.record_as(account, [{"article": id} for id in read] + [{"type": "star", "article": id} for id in read[:50]])
    engine.set_preferences(account.name, searches=["flood relief"])
    return str(engine.issue_pass(account.name, "session").token)


def measure(http: httpx.Client, articles: list[tuple[str, str]], largest: list[str]) -> Iterator[Figure]:
    times = defaultdict[str, list[float]](list)

    def timed(name: str, path: str, form: dict[str, str] | None = None, **query: str) -> str:
        start = time.perf_counter()
        answer = http.request("POST" if form else "GET", path, params=query, data=form).raise_for_status()
        times[name].append(1000 * (time.perf_counter() - start))
        return answer.text

    start = time.perf_counter()
    while "data-refresh" in http.get("/dynamics").text:
        time.sleep(0.1)
    yield Figure("dynamics, worked out in the background the first time", time.perf_counter() - start, "s")
    for (id, title), in_large_story in zip(articles, largest, strict=True):
        page = timed("front page", "/")
        csrf = re.findall(r'name="csrf" value="(\w+)"', page)[0]
        for _ in range(ANSWERS):
            if cursor := re.search(r'data-cursor="([^"]+)"', page):
                page = timed(
                    "next rows, with what was seen saved",
                    "/rows",
                    {"csrf": csrf, "cursor": cursor[1], "seen": _seen(page)},
                )
        timed("article", "/article", id=id)
        timed("story", "/story", of=id)
        timed("story, among the largest", "/story", of=in_large_story)
        timed("search", "/search", q=" ".join(re.findall(r"\w+", title)[:3]))
        for name in ("latest", "starred", "dynamics", "feeds", "profile", "accounts"):
            timed(name, f"/{name}")
    for name, each in times.items():
        yield Figure(f"{name}, median", float(np.median(each)), "ms")
        yield Figure(f"{name}, p95", float(np.percentile(each, 95)), "ms", at_most=50)


def _seen(page: str) -> str:
    """Four cards of each row, and the first row scrolled."""
    events = []
    for number, section in enumerate(page.split('data-row="')[1:]):
        row, shown = html.unescape(section.partition('"')[0]), re.findall(r'data-id="([^"]+)"', section)[:4]
        events.append({"type": "impression", "row": row, "shown": list(map(html.unescape, shown))})
        events.append({"type": "row", "row": row, "scrolled": number == 0})
    return json.dumps(events)
