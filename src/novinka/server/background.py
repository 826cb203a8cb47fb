"""The server's child: it polls feeds and runs `maintain`, with its own engine on the same store."""

import asyncio
import logging
import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import msgspec

from novinka.server.logs import start_logging
from novinka.settings import Settings

logger = logging.getLogger("novinka.server.background")

MAINTAIN_EVERY = 30  # seconds
GRACE = 3  # seconds to finish in. A write is all or nothing, so being cut short loses only time


async def work(settings: Settings) -> None:
    stop, due, loop = asyncio.Event(), asyncio.Event(), asyncio.get_running_loop()

    def tell(event: asyncio.Event) -> None:
        with suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(event.set)

    def listen() -> None:
        while os.read(sys.stdin.fileno(), 4096):
            tell(due)
        tell(stop)
        tell(due)
        time.sleep(GRACE)
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()  # before the slow imports, in case the server dies now

    from novinka.engine import Engine
    from novinka.feeds import Poller

    start_logging()
    with Engine.open(settings.db, create=False) as engine:
        await asyncio.gather(
            Poller(engine, allow_hosts=settings.allow_hosts).run(stop), _maintain(engine.maintain, due, stop)
        )


async def _maintain(maintain: Callable[[], None], due: asyncio.Event, stop: asyncio.Event) -> None:
    while not stop.is_set():
        due.clear()
        started = time.monotonic()
        try:
            await asyncio.to_thread(maintain)
        except Exception:
            logger.exception("the background work failed, and will be tried again")
        if (seconds := time.monotonic() - started) >= 1:
            logger.info("the background work took %.1f s", seconds)
        with suppress(TimeoutError):
            await asyncio.wait_for(due.wait(), MAINTAIN_EVERY)


if __name__ == "__main__":
    asyncio.run(work(msgspec.json.decode(sys.stdin.buffer.readline(), type=Settings)))
