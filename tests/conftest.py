"""Real stores for every test: SQLite files, and databases in a throwaway PostgreSQL cluster."""

import os
import secrets
import shutil
import subprocess
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import chain, count
from pathlib import Path
from types import SimpleNamespace

import psycopg
import pytest
from hypothesis import HealthCheck, settings

from novinka import Engine

# Seeded, and with no deadline, since a kernel's first call compiles it.
settings.register_profile("novinka", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("novinka")


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="run the drills at their full size")


@pytest.fixture(autouse=True)
def private_home(monkeypatch, tmp_path_factory):
    """No test sees the settings, store or cache of whoever runs it."""
    home = tmp_path_factory.mktemp("home")
    for name in ("DATA", "CONFIG", "CACHE"):
        monkeypatch.setenv(f"XDG_{name}_HOME", str(home / name.lower()))
    for name in list(os.environ):
        if name.startswith("NOVINKA_") and name != "NOVINKA_TEST_REQUIRE":
            monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def missing():
    """Skips a test that needs a program which is not installed. In CI that is a failure."""

    def give_up(program):
        stop = pytest.fail if program in os.environ.get("NOVINKA_TEST_REQUIRE", "") else pytest.skip
        stop(f"{program} is not installed, so the tests that need it were skipped")

    return give_up


class Cluster:
    """A PostgreSQL server that listens only on a socket in its folder."""

    def __init__(self, programs, folder):
        self.programs, self.folder = programs, folder
        self.user = "postgres" if os.geteuid() == 0 else None  # the server refuses to run as root
        if self.user:
            shutil.chown(folder, self.user)
        self._run("initdb", "--auth=trust", "--username=novinka", "--encoding=UTF8", "--no-locale", "--no-sync")

    def start(self):
        options = f"-k {self.folder} -c listen_addresses='' -c fsync=off"  # only a power cut could tell
        self._run("pg_ctl", "start", "--wait", "-l", "log", "-o", options)

    def stop(self, mode="immediate"):
        self._run("pg_ctl", "stop", f"--mode={mode}")

    def new_store(self):
        name = f"test_{secrets.token_hex(6)}"
        with psycopg.connect(host=self.folder, user="novinka", dbname="postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"postgresql://novinka@/{name}?host={self.folder}"

    def _run(self, program, *arguments):
        command = [self.programs / program, "-D", f"{self.folder}/data", *arguments]
        subprocess.run(command, check=True, user=self.user, cwd=self.folder, stdout=subprocess.DEVNULL)


@pytest.fixture(scope="session")
def cluster(missing):
    """It lives as long as the tests."""
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not initdb:
        missing("postgresql")
    with tempfile.TemporaryDirectory() as folder:
        cluster = Cluster(Path(initdb).resolve().parent, folder)
        cluster.start()
        yield cluster
        cluster.stop()


@pytest.fixture(scope="session")
def postgresql(cluster):
    """The cluster's socket folder."""
    return cluster.folder


@pytest.fixture(params=["sqlite", "postgresql"])
def new_target(request, tmp_path):
    """A function that says where to open another new, empty store."""
    if request.param == "postgresql":
        return request.getfixturevalue("cluster").new_store
    names = chain(["news.db"], map("news-{}.db".format, count(2)))
    return lambda: str(tmp_path / next(names))


@pytest.fixture
def target(new_target):
    """Where to open a new, empty store."""
    return new_target()


@pytest.fixture
def engine():
    with Engine.open(":memory:") as engine:
        yield engine


@pytest.fixture(scope="session")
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


@pytest.fixture(scope="module")
def browser(missing):
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or missing("chromium")
    with sync_playwright() as playwright:
        # It can resolve no name, so it reaches nothing but our own servers.
        yield playwright.chromium.launch(
            executable_path=chromium, args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        )
