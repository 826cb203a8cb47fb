"""Following 300 feeds of real articles on one loopback server, of which some are slow and some broken."""

import asyncio
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

from benchmarks.common import Figure, news
from novinka import Engine
from novinka.feeds import Poller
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


async def _follow(engine: Engine, server: FeedServer) -> tuple[float, float]:
    """Seconds until the first articles, and until every healthy feed's."""
    start, first, stop = time.perf_counter(), float("inf"), asyncio.Event()
    engine.subscribe(map(Subscription, server.urls))
    polling = asyncio.create_task(Poller(engine, allow_hosts="127.0.0.1").run(stop))
    read: set[str] = set()
    while read != server.healthy and time.perf_counter() - start < GIVE_UP:
        await asyncio.sleep(0.2)
        read = {feed.url for feed in await asyncio.to_thread(engine.feeds) if feed.articles}
        first = min(first, time.perf_counter() - start) if read else first
    last = time.perf_counter() - start
    stop.set()
    await polling
    return first, last


def run(data: Path) -> Iterator[Figure]:
    with Engine.open(":memory:") as engine:
        engine.add_articles(news(data)[:100])  # compiling is not what is measured
    with (
        tempfile.TemporaryDirectory() as folder,
        Engine.open(f"{folder}/news.db") as engine,
        FeedServer(news(data)) as server,
    ):
        cpu = time.process_time()
        first, last = asyncio.run(_follow(engine, server))
        cpu, stored = time.process_time() - cpu, sum(1 for _ in engine.export_articles())
    yield Figure("300 feeds on one host: first articles", first, "s", at_most=5)
    yield Figure("300 feeds on one host: all healthy feeds", last, "s", at_most=60)
    yield Figure("300 feeds: articles stored", stored, "articles", at_least=len(server.healthy) * ITEMS)
    yield Figure("300 feeds: CPU time, the feed server's included", cpu, "s")
