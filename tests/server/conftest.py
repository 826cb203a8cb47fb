import shutil
import threading
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from playwright.sync_api import sync_playwright
from servers import serving

from novinka import Engine
from novinka.demo import sample_articles


@pytest.fixture(scope="package")
def site():
    """A publisher's site on loopback. It serves `site.pages`: path -> (media type, text)."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            media_type, text = site.pages.get(self.path.partition("?")[0].rstrip("/"), (None, ""))
            self.send_response(200 if media_type else 404)
            self.send_header("Content-Type", f"{media_type or 'text/plain'}; charset=utf-8")
            self.end_headers()
            self.wfile.write(text.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        site = SimpleNamespace(url=f"http://127.0.0.1:{server.server_port}", pages={})
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield site
        server.shutdown()


@pytest.fixture(scope="package")
def shared(tmp_path_factory, site):
    """One server on the sample for the tests that leave it running, with `.engine` beside it and a secret `.key`."""
    folder = tmp_path_factory.mktemp("shared")
    (folder / "settings.toml").write_text('allow_hosts = "127.0.0.1"')
    with Engine.open(folder / "news.db") as engine:
        articles = sample_articles(datetime.now(UTC).replace(microsecond=0))
        for article in articles:
            article.url = f"{site.url}/{article.id}?utm_source=rss"
        engine.add_articles(articles)
        key = engine.create_key().token
        with serving(folder / "news.db", folder, config=folder / "settings.toml") as server, server.client(key) as api:
            yield SimpleNamespace(server=server, url=server.url, api=api, key=key, engine=engine, db=folder / "news.db")


@pytest.fixture(scope="module")
def browser(missing):
    chromium = shutil.which("chromium") or missing("chromium")
    with sync_playwright() as playwright:
        # It can resolve no name, so it reaches nothing but our own servers.
        yield playwright.chromium.launch(
            executable_path=chromium, args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        )
