"""One worker: Granian, from start to clean shutdown.

It is embedded, and not left to start workers of its own: those go on serving after their parent is killed.
Each worker listens on the same port, and the kernel deals the connections out.
"""

import asyncio
import gc
import os
import signal
import sys
from contextlib import suppress

import uvloop
from granian.constants import Interfaces
from granian.log import LogLevels
from granian.server.embed.asyncio import Server
from litestar.types import ASGIApp

from novinka.api.board import Board
from novinka.api.service import Service
from novinka.engine import Engine
from novinka.server.app import create_app
from novinka.server.child import Orders
from novinka.server.monitor import Monitor
from novinka.server.warming import warm

LAG = 5  # seconds. The service follows before each request; the engine does so itself only if that is failing
DRAIN = 30  # seconds for requests in flight to finish at shutdown
CONNECTIONS = 4096
_OUR_LOG = {"loggers": {"_granian": {"propagate": True}}}


class Worker:
    def __init__(self, orders: Orders, board: Board) -> None:
        self.orders, self.board = orders, board

    def run(self) -> None:
        """Until SIGINT or SIGTERM."""
        sys.setswitchinterval(0.001)  # a thread that is writing hands the interpreter back to the event loop sooner
        with Engine.open(self.orders.settings.db, create=False, lag=LAG) as engine:
            warm(engine)
            uvloop.run(self._run(Service(engine, self.orders.settings, self._ring, self.board)))

    async def answer(self, service: Service, app: ASGIApp) -> None:
        """Once stopped, Granian accepts no more, and waits for the requests in flight."""
        server = Server(
            app,
            *self.orders.address,
            interface=Interfaces.ASGINL,
            websockets=False,
            backlog=CONNECTIONS,
            log_level=LogLevels.error,
            log_dictconfig=_OUR_LOG,
        )
        loop = asyncio.get_running_loop()

        def stop() -> None:
            if patience.when() is None:
                self.on_stopping()
                patience.reschedule(loop.time() + DRAIN)
                server.stop()  # type: ignore[no-untyped-call]

        with suppress(TimeoutError):
            async with asyncio.timeout(None) as patience:
                for number in (signal.SIGINT, signal.SIGTERM):
                    loop.add_signal_handler(number, stop)
                self.board.tallies[self.orders.worker].pid = os.getpid()
                await server.serve()

    def on_stopping(self) -> None:
        self.board.tallies[self.orders.worker].pid = 0

    async def _run(self, service: Service) -> None:
        app = create_app(service, Monitor(service, self.orders.worker))
        gc.set_threshold(10_000)  # the command line's would make one long pause out of many short ones
        gc.freeze()  # or each full collection would hold requests up while it walks Numba's objects
        async with service.running():
            await self.answer(service, app)

    def _ring(self) -> None:
        with suppress(BlockingIOError, BrokenPipeError):  # it is ringing already, or the server is ending
            os.write(self.orders.bell, b"!")
