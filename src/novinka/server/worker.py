"""One worker: Granian, from start to clean shutdown.

It is embedded, and not left to start workers of its own: those go on serving after their parent is killed.
Each worker listens on the same port, and the kernel deals the connections out.
"""

import asyncio
import os
import signal
import sys
from contextlib import suppress
from multiprocessing.connection import Connection

import uvloop
from granian.constants import Interfaces
from granian.log import LogLevels
from granian.server.embed.asyncio import Server

from novinka.api.board import Board
from novinka.api.service import Service
from novinka.engine import Engine
from novinka.server.app import create_app
from novinka.server.monitor import Monitor
from novinka.server.warming import tidy_memory, warm
from novinka.settings import Settings

LAG = 5  # seconds. The service follows before each request; the engine does so itself only if that is failing
DRAIN = 30  # seconds for requests in flight to finish at shutdown
GRACE = DRAIN + 30  # and then to close the store
CONNECTIONS = 4096
_OUR_LOG = {"loggers": {"_granian": {"propagate": True}}}


def run(settings: Settings, address: tuple[str, int], board: Board, bell: Connection, number: int) -> None:
    """Until SIGTERM."""

    def ring() -> None:
        with suppress(BlockingIOError):  # it is ringing already
            os.write(bell.fileno(), b"!")

    sys.setswitchinterval(0.001)  # a thread that is writing hands the interpreter back to the event loop sooner
    with Engine.open(settings.db, create=False, lag=LAG) as engine:
        warm(engine)
        uvloop.run(_answer(Service(engine, settings, ring, board), address, number))


async def _answer(service: Service, address: tuple[str, int], number: int) -> None:
    """Once stopped, Granian accepts no more, and waits for the requests in flight."""
    server = Server(
        create_app(service, Monitor(service, number)),
        *address,
        interface=Interfaces.ASGINL,
        websockets=False,
        backlog=CONNECTIONS,
        log_level=LogLevels.error,
        log_dictconfig=_OUR_LOG,
    )
    loop, tally = asyncio.get_running_loop(), service.board.tallies[number]
    tidy_memory()

    def stop() -> None:
        if tally.pid:
            tally.pid = 0
            patience.reschedule(loop.time() + DRAIN)
            server.stop()  # type: ignore[no-untyped-call]

    async with service.running():
        with suppress(TimeoutError):
            async with asyncio.timeout(None) as patience:
                loop.add_signal_handler(signal.SIGTERM, stop)
                tally.pid = os.getpid()
                await server.serve()
