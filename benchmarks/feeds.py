"""`novinka serve` following 300 feeds of real articles on one loopback server, some slow and some broken."""

import os
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from unittest.mock import patch
from xml.sax.saxutils import escape

import httpx
import numpy as np

from benchmarks.common import Figure, news, seconds
from benchmarks.serving import serving
from novinka import Engine
from novinka.formats.markup import html_of
from novinka.model.feed import Subscription

FEEDS, ITEMS, GIVE_UP = 300, 20, 100
# Feeds take these in turn. A slow one counts as healthy.
KINDS = ["hanging", "dripping", "error", "garbage", "missing", "slow", "slow", "slow"] + ["quick"] * 22


class FeedServer(ThreadingHTTPServer):
    request_queue_size = FEEDS

    def __init__(self, articles: list[dict[str, Any]]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.bodies = [_rss(number, articles[number : FEEDS * ITEMS : FEEDS]) for number in range(FEEDS)]
        self.urls = [f"http://127.0.0.1:{self.server_port}/{number}" for number in range(FEEDS)]
        self.healthy = {url for n, url in enumerate(self.urls) if KINDS[n % len(KINDS)] in ("slow", "quick")}
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def server_close(self) -> None:
        self.closing.set()
        self.shutdown()
        super().server_close()


class _Handler(BaseHTTPRequestHandler):
    server: FeedServer

    def do_GET(self) -> None:
        number = int(self.path[1:])
        kind, closing = KINDS[number % len(KINDS)], self.server.closing
        closing.wait({"hanging": None, "slow": 5}.get(kind, 0))
        with suppress(ConnectionError):
            self.send_response({"error": 500, "missing": 404}.get(kind, 200))
            self.end_headers()
            while kind == "dripping" and not closing.wait(1):
                self.wfile.write(b" ")
            self.wfile.write(b"<html>Back soon" if kind == "garbage" else self.server.bodies[number])

    def log_message(self, *_: object) -> None:
        pass


def _rss(number: int, articles: list[dict[str, Any]]) -> bytes:
    items = "".join(
        f"<item><title>{escape(a.get('title', ''))}</title><link>https://news.example/{number}/{place}</link>"
        f"<pubDate>{a['published']}</pubDate><description>{escape(html_of(a.get('text', '')))}</description></item>"
        for place, a in enumerate(articles)
    )
    return f'<rss version="2.0"><channel><title>Feed {number}</title>{items}</channel></rss>'.encode()


def _watch(engine: Engine, server: FeedServer, ask: Callable[[], object]) -> tuple[float, float, list[float]]:
    """Seconds until the first articles and until every healthy feed's, and those that each request took meanwhile."""
    start, first, requests = time.perf_counter(), float("inf"), list[float]()
    engine.subscribe(map(Subscription, server.urls))
    read: set[str] = set()
    while read != server.healthy and time.perf_counter() - start < GIVE_UP:
        time.sleep(0.1)
        requests.append(seconds(ask))
        read = {feed.url for feed in engine.feeds() if feed.articles}
        first = min(first, time.perf_counter() - start) if read else first
    return first, time.perf_counter() - start, requests


def run(data: Path) -> Iterator[Figure]:
    archive = news(data)[-1000:]
    with (
        tempfile.TemporaryDirectory() as folder,
        Engine.open(f"{folder}/news.db") as engine,
        FeedServer(news(data)) as server,
        patch.dict(os.environ, NOVINKA_ALLOW_HOSTS="127.0.0.1"),
    ):
        engine.add_articles(archive)
        engine.maintain()
        headers = {"Authorization": f"Bearer {engine.create_key().token}"}
        with serving(f"{folder}/news.db") as (url, _), httpx.Client(headers=headers, trust_env=False) as client:

            def ask() -> None:
                client.get(f"{url}/v1/next", params={"article": archive[0]["id"]}, timeout=GIVE_UP).raise_for_status()

            ask()
            first, last, requests = _watch(engine, server, ask)
        stored = sum(1 for _ in engine.export_articles()) - len(archive)
    yield Figure("300 feeds on one host: first articles", first, "s", at_most=5)
    yield Figure("300 feeds on one host: all healthy feeds", last, "s", at_most=60)
    yield Figure("articles stored", stored, "articles", at_least=len(server.healthy) * ITEMS)
    yield Figure("GET /v1/next meanwhile, p95", 1000 * float(np.percentile(requests, 95)), "ms")
    yield Figure("GET /v1/next meanwhile, slowest", 1000 * max(requests), "ms")
