"""Real stores for every test: SQLite files, and databases in a throwaway PostgreSQL cluster."""

import os
import secrets
import shutil
import subprocess
import tempfile
from pathlib import Path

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
