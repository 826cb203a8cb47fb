"""The server's one background process: it polls feeds and runs `maintain`, with its own engine on the same store."""

import asyncio
import logging
import os
import signal
import time
from collections.abc import Callable, Coroutine
from contextlib import ExitStack, closing, suppress
from functools import partial
from multiprocessing.connection import Connection
from typing import Any

from novinka.engine import Engine
from novinka.errors import StoreError
from novinka.feeds import Poller
from novinka.settings import Settings
from novinka.store import Database
from novinka.store.leases import lease

logger = logging.getLogger(__name__)

MAINTAIN_EVERY = 30  # seconds
GRACE = 3  # seconds to finish in. A write is all or nothing, so being cut short loses only time
POLLING_TERM = 15  # seconds. It lapses before the feeds' own leases, so whoever is cut off has stopped by then
LOOK_EVERY = 1  # seconds between looks at that lease


def run(settings: Settings, bell: Connection) -> None:
    """Until SIGTERM. Workers ring the `bell` when there is work that should not wait."""
    asyncio.run(_work(settings, bell.fileno()))


async def _work(settings: Settings, bell: int) -> None:
    stop, due, loop = asyncio.Event(), asyncio.Event(), asyncio.get_running_loop()

    def finish() -> None:
        stop.set()
        due.set()

    def hear_bell() -> None:
        os.read(bell, 4096)
        due.set()

    loop.add_signal_handler(signal.SIGTERM, finish)
    loop.add_reader(bell, hear_bell)
    with Engine.open(settings.db, create=False) as engine:
        poller = Poller(engine, allow_hosts=settings.allow_hosts)
        maintain = partial(engine.maintain, keep_articles=settings.keep_articles, keep_events=settings.keep_events)
        await asyncio.gather(poll_in_turn(settings.db, poller.run, stop), _maintain(maintain, due, stop))


async def poll_in_turn(
    target: str, poll: Callable[[asyncio.Event], Coroutine[Any, Any, None]], stop: asyncio.Event
) -> None:
    """Of all the servers on a store one polls, so that a host is asked no more often however many there are."""
    with closing(Database(target, create=False)) as database:
        while not stop.is_set():
            with suppress(StoreError), ExitStack() as turn:  # the workers report a store that cannot be used
                if ours := await asyncio.to_thread(turn.enter_context, lease(database, "polling", POLLING_TERM)):
                    logger.info("this server polls the feeds")
                    polling = asyncio.create_task(poll(stop))
                    while ours and not polling.done():
                        await asyncio.wait([polling], timeout=LOOK_EVERY)
                    if polling.cancel():
                        logger.warning("the lease on polling could not be renewed, so polling has stopped")
                    with suppress(asyncio.CancelledError):
                        await polling
            with suppress(TimeoutError):
                await asyncio.wait_for(stop.wait(), LOOK_EVERY)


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
