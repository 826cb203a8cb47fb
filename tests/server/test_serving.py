"""The real process: its start, its child, its writes and its end."""

import json
import re
import shutil
import socket
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from os import environ
from pathlib import Path

import pytest
from servers import NOVINKA, eventually, has_ended, serving
from typer.testing import CliRunner

from novinka import Engine
from novinka.cli import app
from novinka.demo import FIRST_READ


def child_of(server):
    return eventually(lambda: server.children("chores"))[0]


@contextmanager
def locked(db):
    """As by a long import in another process."""
    with closing(sqlite3.connect(db, isolation_level=None, timeout=60)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


def in_flight(api):
    return float(re.search(r"\nnovinka_requests_in_flight (\S+)", api.get("/metrics").text)[1]) - 1


class TestFromFirstStartToStop:
    """One server, on a store that did not exist."""

    @pytest.fixture(scope="class")
    @staticmethod
    def new(tmp_path_factory):
        folder = tmp_path_factory.mktemp("new")
        with serving(folder / "new.db", folder) as server:
            yield server, folder / "new.db"

    def test_the_quick_start_in_the_docs(self, new, missing):
        shutil.which("curl") or missing("curl")
        server, db = new
        manual = (Path(__file__).parents[2] / "docs/api.md").read_text()
        start, calls = re.findall(r"```sh\n(.*?)```", manual, re.DOTALL)[:2]
        assert start.strip() == "novinka serve"
        env = environ | {"NOVINKA_DB": str(db), "no_proxy": "*"}
        env["PATH"] = f"{Path(sys.executable).parent}:{env['PATH']}"
        script = calls.replace("http://127.0.0.1:8000", server.url)
        output = subprocess.run(["bash", "-ec", script], env=env, capture_output=True, text=True, check=True).stdout
        added, recorded, picks, novelty, _, after = map(json.loads, output.replace("}{", "}\n{").splitlines())
        assert (added["new"], recorded["new"], novelty["verdict"], after["items"]) == (3, 1, "repeat", [])
        assert [(pick["id"], pick["verdict"]) for pick in picks["items"]] == [("a3", "update")]

    def test_stopping_waits_for_requests_in_flight(self, new):
        server, db = new
        with Engine.open(db) as engine, ThreadPoolExecutor(1) as pool, server.client(engine.create_key().token) as api:
            with locked(db):
                post = pool.submit(api.post, "/v1/events", json=[{"reader": "ana", "article": "a"}])
                eventually(lambda: in_flight(api) == 1)
                child = child_of(server)
                server.process.terminate()
                eventually(lambda: "stopping" in server.log.read_text())
            assert post.result().json()["new"] == 1
        assert server.process.wait(60) == 0
        assert has_ended(child)
        assert "ERROR" not in server.log.read_text()


def test_commands_beside_the_server_show_up_in_it(shared):
    def keys(*arguments):
        result = CliRunner().invoke(app, ["--db", str(shared.db), "keys", *arguments])
        assert result.exit_code == 0
        return result.stdout

    token = keys("create", "--name", "beside")
    assert re.fullmatch(r"sk_novinka_\w{64}\n", token)
    with shared.server.client(token.strip()) as api:
        assert api.get("/v1/articles?id=beside").status_code == 404
        shared.engine.add_articles([{"id": "beside"}])
        eventually(lambda: api.get("/v1/articles?id=beside").status_code == 200, patience=4)
        keys("revoke", *[key["id"] for key in json.loads(keys("list", "--json")) if key["name"] == "beside"])
        eventually(lambda: api.get("/v1/rules").status_code == 401, patience=4)


def test_a_second_server_does_not_share_the_port(shared):
    command = [*NOVINKA, "--db", shared.db, "serve", "--port", shared.url.rpartition(":")[2]]
    second = subprocess.run(command, capture_output=True, text=True)
    assert second.returncode == 1
    assert "already in use; choose another --host or --port" in second.stderr


def test_reads_go_on_while_writes_wait_and_the_writes_share_commits(shared):
    def post(n):  # it sends n events twice over
        events = [{"reader": f"waiting{n}", "article": FIRST_READ, "id": i} for i in range(n)]
        return shared.api.post("/v1/events", json=events * 2).json()

    with ThreadPoolExecutor(20) as pool:
        with locked(shared.db):
            posts = [pool.submit(post, n) for n in range(1, 21)]
            eventually(lambda: in_flight(shared.api) == 20)
            assert shared.api.get("/v1/next", params={"article": FIRST_READ}).json()["items"]
            assert not any(post.done() for post in posts)
        assert [post.result() for post in posts] == [{"new": n, "duplicates": n} for n in range(1, 21)]
    with closing(sqlite3.connect(shared.db)) as db:
        query = "SELECT count(DISTINCT logged) FROM novinka_log WHERE subject LIKE 'waiting%'"
        assert db.execute(query).fetchone()[0] <= 3


def test_a_body_of_unstated_length_is_cut_off_at_the_limit(shared, site):
    key = shared.api.post("/v1/keys", json={"origins": [site.url]}).json()["token"]
    with shared.server.client(key, Origin=site.url) as page:
        page.headers["Novinka-Visitor"] = page.post("/v1/visitors").json()["token"]
        assert page.post("/v1/events", content=iter([b" " * 40_000] * 2)).status_code == 413


@pytest.mark.parametrize("query", ["article=kôň".encode(), b"article=%ff", b"%ff=1", b"article=a&" * 3000])
def test_odd_query_strings(shared, query):
    with socket.create_connection(("127.0.0.1", int(shared.url.rpartition(":")[2]))) as connection:
        connection.sendall(
            b"GET /v1/next?%s HTTP/1.0\r\nAuthorization: Bearer %s\r\n\r\n" % (query, shared.key.encode())
        )
        assert connection.recv(100).split()[1] in (b"400", b"404")


def test_the_child_is_restarted_and_leaves_no_trace_of_an_erased_reader(shared):
    first = child_of(shared.server)
    first.kill()
    eventually(lambda: child_of(shared.server) != first)

    def traces():
        files = [path for path in shared.db.parent.rglob("*") if path.is_file()]
        found = subprocess.run(
            ["grep", "-ls", "zdenka-z", *files], capture_output=True
        )  # closing them here drops locks
        return found.stdout.decode()

    events = [{"reader": "zdenka-z", "article": FIRST_READ, "id": n} for n in range(10_000)]
    shared.api.post("/v1/events", json=events)
    shared.api.post("/v1/events", json=[event | {"reader": "stays", "note": "x" * 100} for event in events])
    shared.api.post("/v1/maintain")
    eventually(lambda: ".index" in traces())
    assert shared.api.delete("/v1/readers?id=zdenka-z").json() == {"events": 10_000}
    eventually(lambda: not traces())
    assert "novinka_background_restarts 1.0" in shared.api.get("/metrics").text


def test_a_killed_server_loses_no_acknowledged_write_and_leaves_no_child(target, tmp_path):
    with Engine.open(target) as engine, serving(target, tmp_path) as server:
        with server.client(engine.create_key().token) as api:
            assert api.post("/v1/events", json=[{"reader": "ana", "article": "a"}]).status_code == 200
        child = child_of(server)
        server.process.kill()
        eventually(lambda: has_ended(child))
        assert [event.reader for event in engine.export_events()] == ["ana"]


def test_feeds_are_added_at_once_or_polled_by_the_child(shared, site):
    def publish(name):
        item = f"<item><title>{name} news</title><link>{site.url}/{name}/1</link></item>"
        site.pages[f"/{name}.xml"] = (
            "text/xml",
            f'<rss version="2.0"><channel><title>{name}</title>{item}</channel></rss>',
        )
        return f"{site.url}/{name}.xml"

    def has_article(name):
        return shared.api.get("/v1/next", params={"url": f"{site.url}/{name}/1"}).status_code == 200

    api, opml = shared.api, '<opml><body><outline text="Far"><outline xmlUrl="{}"/>{}</outline></body></opml>'
    added = api.post("/v1/feeds", json={"url": publish("one"), "folder": "Near"}).json()
    assert (added["health"], added["articles"], has_article("one")) == ("ok", 1, True)
    assert api.post("/v1/feeds", json={"url": f"{site.url}/none.xml"}).json()["field"] == "url"
    for bad in ("", "<html>", opml.format(publish("half"), '<outline xmlUrl="http://"/>')):
        assert api.post("/v1/feeds/opml", content=bad).json()["field"] == "body"

    (imported,) = api.post("/v1/feeds/opml", content=opml.format(publish("two"), "")).json()["feeds"]
    eventually(lambda: has_article("two"))
    api.patch("/v1/feeds", params={"id": imported}, json={"title": "Second"})
    listed = [(feed["folder"], feed["title"]) for feed in api.get("/v1/feeds").json()["items"]]
    assert listed == [("Far", "Second"), ("Near", "one")]
    api.delete("/v1/feeds", params={"id": added["id"]})
    assert re.findall(r'xmlUrl="(.*?)"', api.get("/v1/export/feeds").text) == [f"{site.url}/two.xml"]
