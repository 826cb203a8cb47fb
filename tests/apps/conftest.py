"""An account, feeds on a loopback site, and a client that speaks as the apps do."""

import asyncio
import threading
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlencode
from xml.sax.saxutils import escape

import httpx
import pytest
from servers import in_process

from novinka import Engine
from novinka.feeds import Poller
from novinka.settings import Settings

STATE = "user/-/state/com.google/"


class Outlets(ThreadingHTTPServer):
    """Each outlet has one feed, at /NAME."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.items = {}

    def url(self, outlet):
        return f"http://127.0.0.1:{self.server_port}/{outlet}"

    def publish(self, outlet, title, text, *, guid=None, date=None, link=None):
        """Publishing a `guid` again edits its item."""
        items = self.items.setdefault(outlet, {})
        guid = guid or str(len(items))
        link = link or f"https://{outlet.lower()}.example/{guid}"
        tags = {"guid": link, "link": link, "title": title, "description": text}
        tags |= {"pubDate": format_datetime(date)} if date else {}
        items[guid] = "".join(f"<{tag}>{escape(value)}</{tag}>" for tag, value in tags.items())
        return self.url(outlet)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        outlet = self.path[1:]
        items = "".join(f"<item>{item}</item>" for item in reversed(self.server.items.get(outlet, {}).values()))
        self.send_response(200 if outlet in self.server.items else 404)
        self.end_headers()
        self.wfile.write(f'<rss version="2.0"><channel><title>{outlet}</title>{items}</channel></rss>'.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def outlets():
    with Outlets() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def store(tmp_path):
    return tmp_path / "news.db"


@pytest.fixture
def engine(store):
    with Engine.open(store) as engine:
        yield engine


@pytest.fixture
def poll(engine):
    return lambda: asyncio.run(Poller(engine, allow_hosts="127.0.0.1", gap=0).refresh(force=True))


@pytest.fixture
def http(engine):
    with in_process(engine, Settings(allow_hosts="127.0.0.1")) as transport:
        yield httpx.Client(transport=transport, base_url="http://localhost")


class App:
    def __init__(self, http, name, password, base="/api/greader.php"):
        self.http, self.base = http, base
        login = http.post(f"{base}/accounts/ClientLogin", data={"Email": name, "Passwd": password})
        lines = dict(line.split("=") for line in login.raise_for_status().text.splitlines())
        assert list(lines) == ["SID", "LSID", "Auth"]
        self.headers = {"Authorization": f"GoogleLogin auth={lines['Auth']}"}

    def send(self, method, path, **options):
        return self.http.request(method, f"{self.base}/reader/api/0/{path}", headers=self.headers, **options)

    def get(self, path, **params):
        return self.send("GET", path, params=params).raise_for_status().json()

    def post(self, path, **fields):
        return self.send("POST", path, content=urlencode(fields, doseq=True))

    def write(self, path, **fields):
        answer = self.post(path, **fields)
        assert (answer.status_code, answer.text) == (200, "OK")

    def follow(self, url):
        return self.post("subscription/quickadd", quickadd=url).json()["streamId"]

    def ids(self, stream=STATE + "reading-list", **params):
        return [ref["id"] for ref in self.get("stream/items/ids", s=stream, **{"n": 10_000} | params)["itemRefs"]]

    def items(self, **params):
        """Oldest first, by "outlet/guid"."""
        found = self.get("stream/contents", n=1000, r="o", **params)["items"]
        return {item["canonical"][0]["href"].removeprefix("https://").replace(".example", ""): item for item in found}

    def unread(self):
        listed = self.items(xt=STATE + "read")
        assert [str(int(item["id"][-16:], 16)) for item in listed.values()] == self.ids(xt=STATE + "read", r="o")
        return list(listed)

    def mark(self, item, **change):
        self.write("edit-tag", i=self.items()[item]["id"], **{side: STATE + state for side, state in change.items()})

    def body(self, item):
        return self.items()[item]["summary"]["content"]


@pytest.fixture
def sign_up(engine, http):
    def app(name, **options):
        engine.add_account(name, None)
        return App(http, name, engine.issue_pass(name, "app").token, **options)

    return app


@pytest.fixture
def app(sign_up):
    return sign_up("ana")


class News:
    """One invented happening, told in several ways."""

    title = "Harbour bridge closed after barge strike"
    text = (
        "The harbour bridge in Velmar was closed on Monday after a gravel barge struck its northern pier. "
        "Police said 5 people were injured when a bus braked on the deck. "
        "Engineers will inspect the foundations before traffic may cross the river again. "
        "Commuters were told to use the ferry from the old customs quay."
    )
    rewrite = (
        "Police said 5 people were injured when a bus braked on the deck. "
        "After a gravel barge struck its northern pier, the harbour bridge in Velmar was closed on Monday. "
        "Commuters were told to use the ferry from the old customs quay."
    )
    development = "Prosecutors arrested the captain, Oren Tasker, on suspicion of steering while drunk."
    update = f"{text} {development}"
    corrected = text.replace("5 people", "12 people")
    other = "Orchard wins cider prize", "A family orchard near Dunwick took the national cider prize with a dry blend."


@pytest.fixture
def news():
    return News


@pytest.fixture
def covered(app, outlets, news):
    """The app follows a first report, a copy, a rewrite, an update and another story, which arrived in that order."""
    reports = {
        "Wire": (news.title, news.text),
        "Copy": ("Barge strike closes harbour bridge", news.text),
        "Rewrite": (news.title, news.rewrite),
        "Update": (news.title, news.update),
        "Farm": news.other,
    }
    return {outlet: app.follow(outlets.publish(outlet, *report)) for outlet, report in reports.items()}
