"""One server with two workers. Each test holds a connection to each, and so chooses who answers."""

import re
import signal
import subprocess
import sys
from contextlib import ExitStack
from datetime import UTC, datetime
from types import SimpleNamespace

import psutil
import pytest
import servers
from prometheus_client.parser import text_string_to_metric_families
from servers import NOVINKA, eventually, has_ended, serving

from novinka import Engine
from novinka.demo import FIRST_READ, sample_articles

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux deals connections out among workers")

SITE, RATE = "https://news.example", 20


@pytest.fixture(scope="module")
def two(tmp_path_factory):
    folder = tmp_path_factory.mktemp("two")
    (folder / "settings.toml").write_text(f"workers = 2\nvisitor_rate = {RATE}")
    with Engine.open(folder / "news.db") as engine:
        engine.add_articles(sample_articles(datetime.now(UTC).replace(microsecond=0)))
        with serving(folder / "news.db", folder, config=folder / "settings.toml") as server:
            yield SimpleNamespace(server=server, engine=engine, key=engine.create_key().token, db=folder / "news.db")


@pytest.fixture
def clients(two):
    """One for each worker."""

    def connected_to(worker):
        client = stack.enter_context(two.server.client(two.key))
        ours = client.get("/health").extensions["network_stream"].get_extra_info("client_addr")
        return any(connection.raddr == ours for connection in worker.net_connections()) and client

    with ExitStack() as stack:
        await_workers(two.server, two.key)
        workers = two.server.children("worker")
        yield [eventually(lambda worker=worker: connected_to(worker)) for worker in workers]


def metric(api, name, **labels):
    samples = [s for family in text_string_to_metric_families(api.get("/metrics").text) for s in family.samples]
    return [s.value for s in samples if s.name == name and labels.items() <= s.labels.items()]


def await_workers(server, key):
    with server.client(key) as api:
        eventually(lambda: metric(api, "novinka_workers") == [2], 600)


def test_a_write_shows_at_once_in_the_other_worker(clients):
    for n in range(20):
        writer, reader = clients[n % 2], clients[1 - n % 2]
        writer.post("/v1/articles", json=[{"id": f"own{n}", "text": f"Parcel {n} came to the depot on time."}])
        asked = {"article": f"own{n}", "reader": f"r{n}"}
        assert reader.get("/v1/novelty", params=asked).json()["verdict"] == "new"
        reader.post("/v1/events", json=[asked])
        assert writer.get("/v1/novelty", params=asked).json()["verdict"] == "repeat"
        writer.delete("/v1/articles", params={"id": f"own{n}"})
        assert reader.get("/v1/novelty", params=asked).status_code == 404


def test_a_visit_adapts_whichever_worker_answers(clients):
    first, second = clients
    asked = {"reader": "visiting", "rows": 1, "cards": 3, "at": datetime.now(UTC).isoformat()}
    page = first.get("/v1/page", params=asked).json()
    asked |= {"cursor": page["cursor"], "rows": 5}
    unadapted = second.get("/v1/page", params=asked).json()
    seen = {"reader": "visiting", "row": page["rows"][0]["id"], "time": asked["at"]}
    opened = unadapted["rows"][0]["picks"][0]["id"]
    first.post("/v1/events", json=[seen | {"type": "row", "scrolled": True}, seen | {"article": opened}])
    adapted = second.get("/v1/page", params=asked).json()
    assert adapted == first.get("/v1/page", params=asked).json() != unadapted


def test_keys_and_experiments_change_for_every_worker_at_once(clients):
    first, second = clients
    for n in range(5):
        key = first.post("/v1/keys", json={"origins": [f"https://{n}.example"]}).json()
        page = {"Origin": key["origins"][0]}
        assert "access-control-allow-origin" in second.options("/v1/next", headers=page).headers
        first.delete("/v1/keys", params={"id": key["id"]})
        assert second.get("/v1/next", headers=page | {"Authorization": f"Bearer {key['token']}"}).status_code == 401
    asked = {"article": FIRST_READ, "reader": "tried"}
    first.post("/v1/experiments", json={"name": "trial", "methods": ["more-like-this", "auto"]})
    assert "list" in second.get("/v1/next", params=asked).json()
    second.post("/v1/experiments/stop?name=trial")
    assert "list" not in first.get("/v1/next", params=asked).json()


def test_the_first_run_link_and_its_session_hold_in_either_worker(two, clients):
    def post(client, path, page, **form):
        return client.post(path, data=form | {"csrf": re.search(r'name="csrf" value="(\w+)"', page.text)[1]})

    first, second = clients
    second.cookies = first.cookies.jar  # one browser
    token = re.search(r"/welcome\?token=(\w+)", two.server.log.read_text())[1]
    form = first.get("/welcome", params={"token": token})
    assert post(second, "/welcome", form, token=token, name="ana", password="correct horse").status_code == 303
    key, accounts = two.engine.create_key(), first.get("/accounts")
    bearer = {"Authorization": f"Bearer {key.token}"}
    assert first.get("/v1/keys", headers=bearer).status_code == 200
    post(second, "/revoke-key", accounts, id=key.id)
    assert first.get("/v1/keys", headers=bearer).status_code == 401
    session = {"Cookie": accounts.request.headers["Cookie"]}
    post(second, "/sign-out", accounts)
    assert first.get("/accounts", headers=session).headers["location"].startswith("sign-in")


def test_a_visitor_has_one_token_and_one_allowance(two, clients):
    page = {"Authorization": f"Bearer {two.engine.create_key(origins=[SITE]).token}", "Origin": SITE}
    page["Novinka-Visitor"] = clients[0].post("/v1/visitors", headers=page).json()["token"]  # half the allowance
    events = [{"article": FIRST_READ}] * (RATE // 2 - 1)
    assert [client.post("/v1/events", json=events, headers=page).status_code for client in clients[::-1]] == [200, 429]


def test_a_dead_worker_is_restarted_and_its_requests_stay_counted(two, clients):
    def counted(api):
        return metric(api, "novinka_request_seconds_count", route="/v1/rules", status="200")

    for client in clients * 3:
        client.get("/v1/rules")
    assert counted(clients[0]) == counted(clients[1]) == [6]
    assert len(metric(clients[1], "process_resident_memory_bytes")) == 2
    two.server.children("worker")[1].kill()
    eventually(lambda: metric(clients[0], "novinka_worker_restarts") == [1])
    await_workers(two.server, two.key)
    for _ in range(20):
        with two.server.client(two.key) as api:
            api.get("/v1/rules")
    assert counted(clients[0]) == [26]
    assert (len(two.server.children("worker")), len(two.server.children("chores"))) == (2, 1)
    assert two.server.log.read_text().count("/welcome?token=") == 1


def test_a_worker_that_cannot_start_stops_the_server(two):
    start = "import novinka.cli as cli, novinka.server.worker as worker; worker.Server = None; cli.main()"
    command = [sys.executable, "-c", start, "--db", two.db, "serve", "--port", "0"]
    ended = subprocess.run(command, capture_output=True, text=True)
    assert ended.returncode == 1
    assert "a worker could not start" in ended.stderr


def test_a_second_server_is_refused(two):
    command = [*NOVINKA, "--db", two.db, "serve", "--workers", "2", "--port", two.server.url.rpartition(":")[2]]
    assert "already in use" in subprocess.run(command, capture_output=True, text=True).stderr


def test_a_signal_to_every_process_stops_them_cleanly(two, clients):
    children = psutil.Process(two.server.process.pid).children()
    logged = len(two.server.log.read_text())
    for process in (*children, two.server.process):  # as a service manager does
        process.send_signal(signal.SIGTERM)
    assert two.server.process.wait(60) == 0
    assert all(map(has_ended, children))
    assert [line.split()[-1] for line in two.server.log.read_text()[logged:].splitlines()] == ["stopping", "stopped"]


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_no_child_outlives_a_killed_server(two, tmp_path, monkeypatch, method):
    start = f"import novinka.cli as cli, novinka.server.children as c; c.START_METHOD = {method!r}; cli.main()"
    monkeypatch.setattr(servers, "NOVINKA", [sys.executable, "-c", start])
    with serving(two.db, tmp_path, "--workers", "2") as server:
        await_workers(server, two.key)
        children = psutil.Process(server.process.pid).children()
        server.process.kill()
        eventually(lambda: all(map(has_ended, children)), 30)
