"""Real stores for every test: SQLite files, and databases in a throwaway PostgreSQL cluster."""

import os
import secrets
import shutil
import subprocess
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import psycopg
import pytest
from hypothesis import HealthCheck, settings

from novinka import Engine

# Seeded, and with no deadline, since a kernel's first call compiles it.
settings.register_profile("novinka", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("novinka")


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


@pytest.fixture(scope="session")
def postgresql(missing):
    """The socket folder of a cluster that lives as long as the tests."""
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not initdb:
        missing("postgresql")
    user = "postgres" if os.geteuid() == 0 else None  # the server refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [Path(initdb).resolve().with_name(program), "-D", f"{folder}/data", *arguments]
            subprocess.run(command, check=True, user=user, cwd=folder, stdout=subprocess.DEVNULL)

        run("initdb", "--auth=trust", "--username=novinka", "--encoding=UTF8", "--no-locale", "--no-sync")
        run("pg_ctl", "start", "--wait", "-l", f"{folder}/log", "-o", f"-k {folder} -c listen_addresses=''")
        yield folder
        run("pg_ctl", "stop", "--mode=immediate")


@pytest.fixture(params=["sqlite", "postgresql"])
def target(request, tmp_path):
    """Where to open a new, empty store."""
    if request.param == "sqlite":
        return str(tmp_path / "news.db")
    folder, name = request.getfixturevalue("postgresql"), f"test_{secrets.token_hex(6)}"
    with psycopg.connect(host=folder, user="novinka", dbname="postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"postgresql://novinka@/{name}?host={folder}"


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
