"""Granian, from start to clean shutdown.

It is embedded, and not left to start workers of its own: those go on serving after their parent is killed.
"""

import asyncio
import gc
import logging
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress

import uvloop
from granian.constants import Interfaces
from granian.log import LogLevels
from granian.server.embed.asyncio import Server

from novinka.api.service import Service
from novinka.arrays.kernels import on_first_compile
from novinka.engine import Engine
from novinka.errors import InputError
from novinka.server.app import create_app
from novinka.server.child import Child
from novinka.server.logs import start_logging
from novinka.server.monitor import Monitor
from novinka.server.warming import warm
from novinka.settings import Settings
from novinka.web.site import Site, first_run_notice

logger = logging.getLogger("novinka.server")

LAG = 5  # seconds. The service follows far more often; a request does so itself only if that is failing
DRAIN = 30  # seconds for requests in flight to finish at shutdown
CONNECTIONS = 4096
_OUR_LOG = {"loggers": {"_granian": {"propagate": True}}}


def serve(settings: Settings, ready: Callable[[str], None] = lambda url: None) -> None:
    """Until SIGINT or SIGTERM. `ready` is told the address, once it answers."""
    if settings.db == ":memory:":
        raise InputError("the server shares its store with a background process, so it needs a path or a URL")
    _free_address(settings)  # before the slow part
    Site(settings)
    start_logging()
    sys.setswitchinterval(0.001)  # a thread that is writing hands the interpreter back to the event loop sooner
    with on_first_compile(lambda: logger.info("compiling for this machine; the next start will be much quicker")):
        with Engine.open(settings.db) as engine:
            engine.follow()  # closing saves whatever had to be rebuilt, for both processes to map
        with Child(settings) as child, Engine.open(settings.db, lag=LAG) as engine:
            warm(engine)
            uvloop.run(_serve(Service(engine, settings, child.wake), child, ready))
    logger.info("stopped")


async def _serve(service: Service, child: Child, ready: Callable[[str], None]) -> None:
    app = create_app(service, Monitor(service, lambda: child.restarts))
    host, port = _free_address(service.settings)
    server = Server(
        app,
        host,
        port,
        interface=Interfaces.ASGINL,
        websockets=False,
        backlog=CONNECTIONS,
        log_level=LogLevels.error,
        log_dictconfig=_OUR_LOG,
    )
    gc.set_threshold(10_000)  # the command line's would make one long pause out of many short ones
    gc.freeze()  # or each full collection would hold requests up while it walks Numba's objects
    async with service.running():
        announcing = asyncio.create_task(_announce(service, host, port, ready))
        await _until_signalled(server)
        announcing.cancel()


async def _until_signalled(server: Server) -> None:
    """Then Granian accepts no more, and waits for the requests in flight."""
    loop = asyncio.get_running_loop()

    def stop() -> None:
        if patience.when() is None:
            logger.info("stopping")
            patience.reschedule(loop.time() + DRAIN)
            server.stop()  # type: ignore[no-untyped-call]

    with suppress(TimeoutError):
        async with asyncio.timeout(None) as patience:
            for number in (signal.SIGINT, signal.SIGTERM):
                loop.add_signal_handler(number, stop)
            await server.serve()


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
