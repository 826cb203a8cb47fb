"""A reader app's first sync against `novinka serve`, with 300 feeds and 30,000 articles."""

import random
import tempfile
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import httpx
import msgspec

from benchmarks.common import Figure, news, seconds
from benchmarks.serving import serving
from novinka import Engine
from novinka.formats.markup import html_of
from novinka.model import Article, fields
from novinka.model.feed import Item, Listing, Poll, Subscription

FEEDS, ARTICLES, ROUNDS, PER_ROUND = 300, 30_000, 10, 30
READ = 20_000  # by the end of the rounds
STATE = "user/-/state/com.google/"


def items(data: Path) -> Iterator[Item]:
    for number, row in enumerate(news(data)):
        url, title, text = f"https://news.example/{number}", row.get("title", ""), row.get("text", "")
        published = fields.moment("published", row["published"])
        yield Item(url, Article(title=title, text=text, html=html_of(text), url=url, published=published))


def deliver(engine: Engine, feed: int, listed: list[Item]) -> None:
    """As a poller would. The feed is never due, so the server fetches nothing."""
    name, now = f"Feed {feed}", int(time.time())
    for item in listed:
        item.article.source = name
    engine.deliver(Poll(feed, _url(feed), checked=now, succeeded=now, due=now + 86_400), Listing(name, "", listed))


def fill(engine: Engine, supply: Iterator[Item]) -> None:
    engine.add_account("ana", None)
    wishes = [Subscription(_url(n), folder=f"Folder {n % 12}") for n in range(1, FEEDS + 1)]
    listed = list(islice(supply, ARTICLES))
    for place, feed in enumerate(engine.subscribe(wishes, owner="ana")):
        deliver(engine, feed, listed[place::FEEDS])


def _url(feed: int) -> str:
    return f"http://127.0.0.1/{feed}"


class App:
    def __init__(self, client: httpx.Client, password: str) -> None:
        self.client = client
        token = client.post("/accounts/ClientLogin", data={"Email": "ana", "Passwd": password}).text.split("=")[-1]
        client.headers["Authorization"] = f"GoogleLogin auth={token.strip()}"

    def ask(self, path: str, **form: Any) -> Any:
        answer = self.client.post(f"/reader/api/0/{path}", data=form).raise_for_status()
        return msgspec.json.decode(answer.content) if "json" in answer.headers["content-type"] else answer.text

    def ids(self, stream: str = "reading-list", **form: Any) -> list[str]:
        ids, page = list[str](), {"continuation": ""}
        while "continuation" in page:
            page = self.ask("stream/items/ids", s=STATE + stream, c=page["continuation"], **form)
            ids += [ref["id"] for ref in page["itemRefs"]]  # type: ignore[index]
        return ids

    def unread(self, n: int = 200_000) -> list[str]:
        return self.ids(xt=STATE + "read", n=n)

    def sync_as_netnewswire(self) -> None:
        for path in ("token", "tag/list", "subscription/list"):
            self.ask(path)
        ids = self.ids(n=1000, ot=int(time.time()) - 90 * 86_400)
        self.unread(1000)
        self.ids("starred", n=1000)
        batches = (self.ask("stream/items/contents", i=ids[at : at + 150]) for at in range(0, len(ids), 150))
        assert sum(len(batch["items"]) for batch in batches) == len(ids) >= ARTICLES

    def sync_as_newsboat(self) -> None:
        for feed in self.ask("subscription/list")["subscriptions"]:
            assert len(self.ask(f"stream/contents/{feed['id']}", n=20)["items"]) == 20


def run(data: Path) -> Iterator[Figure]:
    supply = items(data)
    with tempfile.TemporaryDirectory() as folder, Engine.open(f"{folder}/news.db") as engine:
        yield Figure(
            "storing the feeds, repeats decided", ARTICLES / seconds(lambda: fill(engine, supply)), "articles/s"
        )
        engine.maintain()
        with (
            serving(f"{folder}/news.db") as (url, _),
            httpx.Client(base_url=url, timeout=60, trust_env=False) as client,
        ):
            app = App(client, str(engine.issue_pass("ana", "app").token))
            yield Figure("unread ids, a new server's first answer", 1000 * seconds(app.unread), "ms", at_most=200)
            yield Figure("first sync as NetNewsWire, every body", seconds(app.sync_as_netnewswire), "s", at_most=10)
            yield Figure("first sync as Newsboat", seconds(app.sync_as_newsboat), "s", at_most=10)
            yield Figure("unread ids, in pages of 1,000", 1000 * seconds(lambda: app.unread(1000)), "ms")
            yield Figure("unread after folding", len(app.unread()), "articles")
            arrived, marked, ids = [], [], app.ids(n=ARTICLES)
            read, step = random.Random(0).sample(ids, READ), READ // ROUNDS
            for feed in range(1, ROUNDS + 1):
                deliver(engine, feed, list(islice(supply, PER_ROUND)))
                arrived.append(seconds(app.unread))
                app.ask("edit-tag", i=read[(feed - 1) * step : feed * step], a=STATE + "read")
                marked.append(seconds(app.unread))
            yield Figure("unread ids just after articles arrive, slowest", 1000 * max(arrived), "ms", at_most=200)
            yield Figure(f"unread ids just after {step:,} are read, slowest", 1000 * max(marked), "ms", at_most=200)
            yield Figure(f"first sync as NetNewsWire, {READ:,} read", seconds(app.sync_as_netnewswire), "s", at_most=10)
