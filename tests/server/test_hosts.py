"""Two servers on one PostgreSQL, each with a cache folder of its own, as on two hosts."""

import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from types import SimpleNamespace

import httpx
import psutil
import pytest
from servers import eventually, serving

from novinka import Engine
from novinka.demo import FIRST_READ, sample_articles
from novinka.model.feed import Subscription
from novinka.store import Database
from novinka.store.feeds import feeds

FEEDS, WRITERS, POLLS = 8, 3, "this server polls the feeds"


@pytest.fixture
def outlet():
    """Slow feeds on loopback, with a new item each time. It counts fetches, and those that overlap."""
    seen, fetching, lock = SimpleNamespace(fetches=Counter(), overlaps=0), Counter(), threading.Lock()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            with lock:
                seen.overlaps += fetching[self.path]
                fetching[self.path] += 1
                seen.fetches[self.path] += 1
                name = f"{self.path}/{seen.fetches[self.path]}"
            time.sleep(0.2)
            with lock:
                fetching[self.path] -= 1
            item = f"<item><guid>{name}</guid><title>Bulletin {name}</title></item>"
            with suppress(OSError):  # whoever asked has been killed
                self.send_response(200)
                self.end_headers()
                self.wfile.write(f'<rss version="2.0"><channel>{item}</channel></rss>'.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        seen.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield seen
        server.shutdown()


@pytest.mark.parametrize("new_target", ["postgresql"], indirect=True)
def test_two_servers_agree_after_one_is_killed_under_writes(target, outlet, tmp_path, monkeypatch):
    (tmp_path / "settings.toml").write_text('allow_hosts = "127.0.0.1"')
    articles = sample_articles(datetime.now(UTC).replace(microsecond=0))
    servers, acknowledged, done = {}, [], threading.Event()

    def start(host):
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / host))
        flags = ("--workers", "2") if host == "b" else ()
        servers[host] = stack.enter_context(serving(target, tmp_path, *flags, config=tmp_path / "settings.toml"))

    def write(writer):
        """To each server in turn. A batch that gets no answer is sent again, to the other."""
        with httpx.Client(headers={"Authorization": f"Bearer {key}"}, timeout=120, trust_env=False) as client:
            turns = ("ab"[n % 2] for n in count())
            for n in count():
                events = [
                    {"id": f"{writer}-{n}-{i}", "reader": f"r{n % 7}", "article": articles[(n + i) % 20].id}
                    for i in range(5)
                ]
                for host in turns:
                    with suppress(httpx.TransportError):
                        client.post(f"{servers[host].url}/v1/events", json=events).raise_for_status()
                        break
                acknowledged.extend(event["id"] for event in events)
                if done.wait(0.1):
                    return

    def keep_feeds_due():
        with closing(Database(target)) as database:
            while not done.wait(0.1):
                with database.writing() as connection:
                    connection.execute(feeds.update().values(due=0))

    def await_more():
        fetches, events = outlet.fetches.total() + 2 * FEEDS, len(acknowledged) + 100
        eventually(lambda: outlet.fetches.total() > fetches and len(acknowledged) > events)

    with Engine.open(target) as engine, ExitStack() as stack, ThreadPoolExecutor(WRITERS + 1) as pool:
        engine.add_articles(articles)
        key = engine.create_key().token
        start("a")
        eventually(lambda: POLLS in servers["a"].log.read_text())
        start("b")
        engine.subscribe([Subscription(f"{outlet.url}/{n}") for n in range(FEEDS)])
        busy = [pool.submit(keep_feeds_due), *[pool.submit(write, n) for n in range(WRITERS)]]
        try:
            await_more()
            assert POLLS not in servers["b"].log.read_text()
            killed = psutil.Process(servers["a"].process.pid)
            for process in (*killed.children(), killed):
                process.kill()
            fetched = outlet.fetches.copy()
            start("a")
            eventually(lambda: sum(POLLS in server.log.read_text() for server in servers.values()) == 1)
            eventually(lambda: all(outlet.fetches[path] > fetched[path] + 1 for path in fetched))
            await_more()
        finally:
            done.set()
        for task in busy:
            task.result()

        assert (len(outlet.fetches), outlet.overlaps) == (FEEDS, 0)
        assert sorted(event.id for event in engine.export_events()) == sorted(acknowledged)
        at = {"at": datetime.now(UTC).isoformat()}
        questions = [("/v1/stories", at), ("/v1/search", at | {"q": "bulletin OR bridge"})] + [
            (path, at | asked | {"reader": reader})
            for reader in ("r0", "r3", "stranger")
            for path, asked in (("/v1/recommend", {}), ("/v1/page", {}), ("/v1/next", {"article": FIRST_READ}))
        ]
        apis = [stack.enter_context(server.client(key)) for server in servers.values()]

        def answers():
            """Each server's, unless a last fetch or a fit was logged meanwhile."""
            facts = engine.size().facts
            found = [[api.get(path, params=q).raise_for_status().json() for path, q in questions] for api in apis]
            return engine.size().facts == facts and found

        one, other = eventually(answers)
        assert one == other
        assert one[1]["items"]
        for n in range(10):  # and with no time to catch up
            asked = {"article": FIRST_READ, "reader": f"late{n}"}
            apis[n % 2].post("/v1/events", json=[asked])
            assert apis[1 - n % 2].get("/v1/novelty", params=asked).json()["verdict"] == "repeat"
