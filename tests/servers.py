"""A real `novinka serve` on loopback, or its application in this process, for the tests of any folder."""

import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import httpx
import psutil
from anyio.from_thread import start_blocking_portal

from novinka.api.service import Service
from novinka.server.app import create_app
from novinka.server.monitor import Monitor

NOVINKA = [sys.executable, "-m", "novinka"]


class Running(NamedTuple):
    url: str
    process: subprocess.Popen
    log: Path

    def client(self, key=None, **headers):
        """Header names are written with underscores."""
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        if key:
            headers["Authorization"] = f"Bearer {key}"
        kept = httpx.Limits(keepalive_expiry=None)
        return httpx.Client(base_url=self.url, headers=headers, timeout=120, trust_env=False, limits=kept)

    def children(self, role):
        """Its live `worker` or `chores` processes."""
        found = []
        for child in psutil.Process(self.process.pid).children():
            with suppress(psutil.Error):
                found += [child] * (child.name() == f"novinka-{role}" and not has_ended(child))
        return found


class InProcess(httpx.BaseTransport):
    def __init__(self, app, portal):
        self.inner, self.portal = httpx.ASGITransport(app), portal

    def handle_request(self, request):
        async def ask():
            response = await self.inner.handle_async_request(request)
            return httpx.Response(response.status_code, headers=response.headers, content=await response.aread())

        request.read()
        return self.portal.call(ask)


@contextmanager
def in_process(engine, settings):
    """A transport for `httpx.Client`."""
    service = Service(engine, settings)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(service.running()):
        yield InProcess(create_app(service, Monitor(service)), portal)


def eventually(check, patience=120):
    """The first true result of `check`."""
    deadline = time.monotonic() + patience
    while not (result := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@contextmanager
def serving(target, folder, *flags, config=None):
    """It sees no settings of whoever runs the tests."""
    log = folder / f"server-{time.monotonic_ns()}.log"
    env = {name: value for name, value in os.environ.items() if not name.startswith("NOVINKA_")}
    env["NOVINKA_CONFIG"] = str(config or os.devnull)
    with log.open("w") as out:
        command = [*NOVINKA, "--db", str(target), "serve", "--port", "0", *flags]
        process = subprocess.Popen(command, stdout=out, stderr=out, env=env)

    def address():
        assert process.poll() is None, log.read_text()
        return re.search(r"listening on (\S+)", log.read_text())

    try:
        yield Running(eventually(address, 600)[1], process, log)  # the first start compiles
    finally:
        process.terminate()
        process.wait(60)
