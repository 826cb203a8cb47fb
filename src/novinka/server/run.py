"""The server's own process. It is the first worker, and keeps the others and the background process alive."""

import asyncio
import logging
import os
import socket
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial

from litestar.types import ASGIApp
from msgspec.structs import replace

from novinka.api.board import Board
from novinka.api.service import Service
from novinka.arrays.kernels import on_first_compile
from novinka.engine import Engine
from novinka.errors import InputError
from novinka.server.answering import Worker
from novinka.server.child import Child, Orders
from novinka.server.logs import start_logging
from novinka.settings import Settings
from novinka.web.site import Site, first_run_notice

logger = logging.getLogger("novinka.server")


def serve(settings: Settings, ready: Callable[[str], None] = lambda url: None) -> None:
    """Until SIGINT or SIGTERM. `ready` is told the address, once it answers."""
    if settings.db == ":memory:":
        raise InputError("the server shares its store with a background process, so it needs a path or a URL")
    _free_address(settings)  # before the slow part
    Site(settings)
    start_logging()
    with on_first_compile(lambda: logger.info("compiling for this machine; the next start will be much quicker")):
        with Engine.open(settings.db) as engine:
            engine.follow()  # closing saves whatever had to be rebuilt, for every process to map
        with ExitStack() as children:
            _First(settings, ready, children).run()
    logger.info("stopped")


class _First(Worker):
    def __init__(self, settings: Settings, ready: Callable[[str], None], children: ExitStack) -> None:
        board, (heard, rung) = Board.open(), os.pipe()
        super().__init__(Orders(settings, (settings.host, settings.port), board.descriptor, rung), board)
        self._ready, self._children, self._others = ready, children, list[Child]()
        os.set_blocking(rung, False)
        for end in (heard, rung):
            children.callback(os.close, end)
        self._start("the background process", "background", self._background_died, bell=heard)

    async def answer(self, service: Service, app: ASGIApp) -> None:
        self.orders = replace(self.orders, address=_free_address(service.settings))
        self._others = [  # only now, when the kernels are compiled and cached
            self._start(f"worker {number + 1}", "worker", partial(self._worker_died, number), worker=number)
            for number in range(1, service.settings.workers)
        ]
        announcing = asyncio.create_task(_announce(service, *self.orders.address, self._ready))
        await super().answer(service, app)
        announcing.cancel()

    def on_stopping(self) -> None:
        super().on_stopping()
        logger.info("stopping")
        for other in self._others:
            other.stop()

    def _start(self, name: str, module: str, on_death: Callable[[], None], **orders: int) -> Child:
        child = Child(name, f"novinka.server.{module}", replace(self.orders, **orders), on_death)
        return self._children.enter_context(child)

    def _background_died(self) -> None:
        self.board.background_restarts += 1

    def _worker_died(self, number: int) -> None:
        tally = self.board.tallies[number]
        tally.pid = tally.in_flight = 0
        self.board.worker_restarts += 1


def _free_address(settings: Settings) -> tuple[str, int]:
    """Granian would share a port with another server, and say nothing."""
    try:
        family, _, _, _, address = socket.getaddrinfo(settings.host, settings.port, type=socket.SOCK_STREAM)[0]
        with socket.create_server(address[:2], family=family) as probe:
            host, port = probe.getsockname()[:2]
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", str(error)).partition(" (")[0]
        raise InputError(
            f"cannot listen on {settings.host} port {settings.port}: {cause}; choose another --host or --port"
        ) from None
    return host, port


async def _announce(service: Service, host: str, port: int, ready: Callable[[str], None]) -> None:
    """Once connections are accepted, so that a script may wait for this line."""
    while True:
        with suppress(OSError):
            (await asyncio.open_connection(host, port))[1].close()
            break
        await asyncio.sleep(0.01)
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    logger.info("listening on %s (documentation at %s/docs)", url, url)
    if not await service.slow(service.engine.credentials):
        logger.info("the API is closed until you make a key: run `novinka keys create`")
    if notice := await service.slow(first_run_notice, service.engine, service.settings, url):
        logger.info("%s", notice)
    ready(url)
