"""Requests and fetches beyond each stated limit are refused by a server whose processes have their memory capped."""

import gzip
import resource
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import repeat

import psutil
import pytest
from drills.harness import articles, flood
from servers import serving

from novinka import Engine

pytestmark = pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="only Linux can cap another process")

MEMORY, SECONDS = 1 << 29, 20  # on top of what the worker has at its start; of processor time, for one request
FORM = {"Content-Type": "application/x-www-form-urlencoded"}

# name: (path, the body's parts, the status, what the refusal says). A body is sent in chunks, with no stated length.
POSTS = {
    "bytes": ("/v1/articles", flood(b"[", b" ", 40), 413, "32,000,000 bytes"),
    "values": ("/v1/events", flood(b"[", b"1,", 31, b"1]"), 413, "2,000,000 commas"),
    "lists": ("/v1/articles", flood(b'[{"k":[', b"[" * 99 + b"]" * 99 + b",", 31, b"1]}]"), 413, "2,000,000 commas"),
    "rows": ("/v1/events", flood(b"[", b"1,", 3, b"1]"), 413, "limit of 10,000"),
    "text": ("/v1/articles", flood(b'[{"text":"', b"a", 31, b'"}]'), 400, "limit of 2,000,000"),
    "shown": ("/v1/events", flood(b'[{"reader":"a","shown":[', b"1,", 3, b"1]}]"), 400, "limit of 1,000"),
    "metadata": ("/v1/articles", flood(b'[{"id":1,"k":[', b"[],", 2, b"1]}]"), 400, "1,000,000 bytes"),
    "nesting": ("/v1/events", flood(b"", b"[", 1), 400, "nested"),
    "sign-in": ("/sign-in", flood(b"", b"a=b&", 40), 413, "<!doctype html>"),
    "apps": ("/accounts/ClientLogin", flood(b"", b"a=b&", 40), 413, "Too Large"),
}


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    """Asks a server, and checks that the answer came cheaply and that the server lives on."""

    def ask(path, **options):
        before = sum(worker.cpu_times()[:2])
        answer = api.post(path, **options)
        seconds = sum(worker.cpu_times()[:2]) - before
        print(f"\n{seconds:.1f} s: {answer.status_code} {answer.text[:100]!r}")
        assert seconds < SECONDS
        assert api.get("/v1/search?q=bridge").status_code == 200
        return answer

    folder = tmp_path_factory.mktemp("capped")
    (folder / "settings.toml").write_text('allow_hosts = "127.0.0.1"')
    with Engine.open(folder / "news.db") as engine:
        engine.add_articles(articles(0))
        key = engine.create_key().token
    with serving(folder / "news.db", folder, config=folder / "settings.toml") as server, server.client(key) as api:
        [worker] = server.children("worker")
        data = worker.memory_info().data + MEMORY
        worker.rlimit(psutil.RLIMIT_DATA, (data, data))
        yield ask


@pytest.mark.parametrize("name", POSTS)
def test_a_request(name, capped):
    path, parts, status, expected = POSTS[name]
    answer = capped(path, content=iter(parts), headers=FORM)
    assert answer.status_code == status
    assert expected in answer.text


@pytest.mark.parametrize("encoding", ["identity", "gzip"])
def test_an_endless_feed(encoding, capped):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Encoding", encoding)
            self.end_headers()
            spaces = b" " * 10_000_000
            with suppress(ConnectionError):
                self.wfile.writelines(repeat(gzip.compress(spaces) if encoding == "gzip" else spaces))

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as outlet:
        threading.Thread(target=outlet.serve_forever, daemon=True).start()
        answer = capped("/v1/feeds", json={"url": f"http://127.0.0.1:{outlet.server_port}/feed"})
        outlet.shutdown()
    assert "32,000,000 bytes" in answer.text
