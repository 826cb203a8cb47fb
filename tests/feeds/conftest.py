"""A web site on loopback, and a poller whose clock the tests move."""

import asyncio
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from xml.sax.saxutils import escape

import pytest

from novinka.feeds import Poller
from novinka.model.feed import Subscription


class Site(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pages, self.requests, self.closing = {}, [], threading.Event()

    def serve(self, path, body="", status=200, **headers):
        """`body` may be a function of the request, which then answers it."""
        self.pages[path] = body, status, {name.replace("_", "-"): value for name, value in headers.items()}
        return self.url + path

    def feed(self, path, *items, name="The Gazette", **headers):
        return self.serve(path, self.rss(*items, name=name), **headers)

    @staticmethod
    def rss(*items, name="The Gazette"):
        entries = ("".join(f"<{tag}>{escape(text)}</{tag}>" for tag, text in item.items() if text) for item in items)
        listed = "".join(f"<item>{entry}</item>" for entry in entries)
        return f'<rss version="2.0"><channel><title>{name}</title>{listed}</channel></rss>'

    @property
    def paths(self):
        return [path for path, _ in self.requests]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        body, status, headers = self.server.pages.get(self.path, ("", 404, {}))
        with suppress(ConnectionError):
            body(self) if callable(body) else self.answer(body, status, headers)

    def answer(self, body, status=200, headers=None):
        self.send_response(status)
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode() if isinstance(body, str) else body)

    def log_message(self, *_):
        pass


@contextmanager
def running_site():
    with Site() as site:
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        yield site
        site.closing.set()
        site.shutdown()


@pytest.fixture
def new_site():
    with ExitStack() as stack:
        yield lambda: stack.enter_context(running_site())


@pytest.fixture
def site(new_site):
    return new_site()


class Follower:
    """Each call is made by a new poller, as after a restart."""

    def __init__(self, engine):
        self.engine, self.now = engine, time.time()
        self.options = {"allow_hosts": "127.0.0.1", "gap": 0}

    def poller(self):
        return Poller(self.engine, clock=lambda: self.now, **self.options)

    def add(self, url, **choices):
        return asyncio.run(self.poller().add(url, **choices))

    def subscribe(self, *urls):
        return self.engine.subscribe(map(Subscription, urls))

    def refresh(self, after=None):
        """Everything; or what is due after this many seconds."""
        self.now += after or 0
        added = asyncio.run(self.poller().refresh(force=after is None))
        return added.new, added.revised

    @property
    def articles(self):
        return list(self.engine.export_articles())


@pytest.fixture
def following():
    return Follower


@pytest.fixture
def follower(engine):
    return Follower(engine)
