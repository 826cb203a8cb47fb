"""One real server for the reader's tests. Each test has accounts of its own, and so its own feeds and history."""

import re
import secrets
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from types import SimpleNamespace
from xml.sax.saxutils import escape

import pytest
from servers import eventually, serving

from novinka import Engine
from novinka.demo import sample_articles


@pytest.fixture(scope="package")
def paper(tmp_path_factory):
    """The sample for everyone, with `.engine` beside the server."""
    folder = tmp_path_factory.mktemp("paper")
    (folder / "settings.toml").write_text('allow_hosts = "127.0.0.1"\npublic_url = "http://news.example/paper"')
    with Engine.open(folder / "news.db") as engine:
        engine.add_articles(sample_articles(datetime.now(UTC).replace(microsecond=0)))
        engine.add_account("owner", None)
        engine.maintain()
        with serving(folder / "news.db", folder, config=folder / "settings.toml") as server:
            yield SimpleNamespace(server=server, url=server.url, engine=engine)


class Person:
    """A signed-in account, with a client that runs no script."""

    def __init__(self, paper, password, owner):
        self.engine, self.http = paper.engine, paper.server.client()
        self.account = self.engine.add_account(secrets.token_hex(5), password, owner=owner)
        self.name, self.reader = self.account.name, self.account.reader
        self.http.get("/welcome", params={"token": self.link()})

    def link(self):
        return self.engine.issue_pass(self.name, "link").token

    def get(self, path, **query):
        return self.http.get(path, params=query or None)

    def post(self, path, files=None, **form):
        csrf = re.search(r'name="csrf" value="(\w+)"', self.get("/starred").text)[1]
        return self.http.post(path, data={"csrf": csrf, **form}, files=files)

    def follow(self, url, **form):
        answer = self.post("/add-feed", url=url, **form)
        assert answer.status_code == 303, answer.text

    def events(self, type):
        return [event for event in self.engine.history(self.reader) if event.type == type]

    def studied(self):
        """The dynamics page, once it is worked out."""
        return eventually(lambda: "data-refresh" not in (text := self.get("/dynamics").text) and text)


@pytest.fixture
def person(paper):
    made = []

    def make(password=None, owner=False):
        made.append(Person(paper, password, owner))
        return made[-1]

    yield make
    for each in made:
        each.http.close()


@pytest.fixture
def ana(person):
    return person()


@pytest.fixture
def publish(site):
    """Puts a feed of (title, HTML) items on the loopback site, an hour apart and oldest first. Returns its address."""

    def put(title, items):
        path, now = f"/{secrets.token_hex(5)}", datetime.now(UTC)
        entries = "".join(
            f"<item><title>{escape(headline)}</title><link>{site.url}{path}/{n}</link>"
            f"<pubDate>{format_datetime(now - timedelta(hours=len(items) - n))}</pubDate>"
            f"<description>{escape(html)}</description></item>"
            for n, (headline, html) in enumerate(items)
        )
        site.pages[path] = (
            "text/xml",
            f'<rss version="2.0"><channel><title>{escape(title)}</title>{entries}</channel></rss>',
        )
        return site.url + path

    return put


@pytest.fixture
def window(browser):
    """Opens a browser window. Its pages must raise no error, break no policy and ask no other host."""
    contexts, faults = [], []

    def new(url, **options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1100, "height": 700}, "base_url": url, **options}))
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(url) or faults.append(request.url))
        return page

    yield new
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def open_as(paper, window):
    def signed_in(who, **options):
        page = window(paper.url, **options)
        page.goto(f"/welcome?token={who.link()}")
        return page

    return signed_in
