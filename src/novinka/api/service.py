"""The engine as an event loop may use it: no request ever stalls the others."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from functools import partial
from itertools import count
from typing import ParamSpec, TypeVar

from novinka.api.board import Board
from novinka.api.commits import Commits
from novinka.api.rates import Proxies, Rate
from novinka.engine import Engine
from novinka.errors import StoreError
from novinka.model import Event, Recorded
from novinka.model.experiment import Experiment, ServedList
from novinka.model.key import Credential, token_digest
from novinka.settings import Settings

logger = logging.getLogger(__name__)

P = ParamSpec("P")
T = TypeVar("T")

FOLLOW_EVERY = 0.25  # seconds
REFRESH_EVERY = 8  # of those rounds follow even an unchanged log, to take up another process's checkpoint
PATIENCE = 5  # seconds that a request waits for what other processes have written


class Service:
    """What all of a worker's requests share. `wake` asks for `maintain` to run soon, somewhere else."""

    def __init__(
        self, engine: Engine, settings: Settings, wake: Callable[[], None] = lambda: None, board: Board | None = None
    ) -> None:
        self.engine, self.settings, self.wake, self.board = engine, settings, wake, board or Board.open()
        self.shared = engine.shared()  # what a publishable key sees; it is renewed with the keys
        self.proxies = Proxies(settings.trusted_proxies)
        self.visitor_rate = Rate(settings.visitor_rate, self.board)
        self.secret_rate = Rate(settings.secret_rate, self.board)
        self.origins: frozenset[str] = frozenset()  # of all publishable keys
        self.trouble = ""  # why the store cannot be followed just now
        self._credentials: dict[bytes, Credential] = {}
        self._reading_keys, self._readings_begun, self._last_good_reading = asyncio.Lock(), 0, 0
        self._keys_as_of = 0  # the board's `keys_changed`, at the last reading
        self._is_remote = "://" in settings.db  # then even the log's head is not asked for on the event loop
        self._catching_up = Commits[None, None](lambda _: self._catch_up())
        self._slow_calls = 0
        # Apart, so that writers who wait for another process's lock never use up the readers' threads.
        self._slow_threads, self._quick_threads = ThreadPoolExecutor(32, "slow"), ThreadPoolExecutor(2, "quick")
        self._events = Commits[Sequence[Event], Recorded](lambda groups: self.slow(engine.record_together, groups))
        self.lists = Commits[ServedList, None](lambda served: self.slow(engine.keep_lists, served))
        self.experiments: dict[str, Experiment] = {}  # those running, by the call they are on; renewed with the keys

    async def quick(self, call: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """For a call that reads memory for a millisecond or so, which is hardly more than a thread would cost.

        It runs right here, unless a slow call may be holding the engine's lock.
        """
        if not self._slow_calls:
            return call(*args, **kwargs)
        return await asyncio.get_running_loop().run_in_executor(self._quick_threads, partial(call, *args, **kwargs))

    async def slow(self, call: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """For a call that writes, reads the database or computes at length."""
        self._slow_calls += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._slow_threads, partial(call, *args, **kwargs))
        finally:
            self._slow_calls -= 1

    async def record(self, events: Sequence[Event]) -> Recorded:
        """Returns once these checked events are durable. All that arrive during one commit share the next."""
        return await self._events.add(events)

    async def catch_up(self, *, log: bool = True) -> None:
        """Wait for what other processes have written. If the store does not answer, what is here must do."""
        with suppress(StoreError, TimeoutError):
            if self.trouble:
                return
            if self._keys_as_of != self.board.keys_changed:
                await asyncio.wait_for(asyncio.shield(self.read_keys()), PATIENCE)
            if log and (self._is_remote or self.engine.is_behind()):
                await asyncio.wait_for(self._catching_up.add(None), PATIENCE)

    def announce_keys(self) -> None:
        """After a change to anything that `read_keys` reads. It holds for every worker's next request."""
        self.board.keys_changed = time.monotonic_ns()

    async def credential(self, token: str) -> Credential | None:
        digest = token_digest(token)
        if digest not in self._credentials:  # it may have been made a moment ago
            await self.read_keys()
        return self._credentials.get(digest)

    async def read_keys(self) -> None:
        """The keys, which feeds are shared, and which experiments are running.

        One reading at a time, or an older could bring a revoked key back. All who wait for it share the next.
        """
        needed = self._readings_begun + 1
        async with self._reading_keys:
            if self._last_good_reading >= needed:
                return
            self._readings_begun, as_of = self._readings_begun + 1, self.board.keys_changed
            found, self.shared, running = await asyncio.to_thread(
                lambda: (self.engine.credentials(), self.engine.shared(), self.engine.experiments(running=True))
            )
            self.experiments = {experiment.on: experiment for experiment in running}
            self._last_good_reading, self._keys_as_of = self._readings_begun, as_of
        self._credentials = {credential.digest: credential for credential in found}
        self.origins = frozenset(origin for credential in found for origin in credential.key.origins)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Within this block, what other processes write shows up here."""
        await self.read_keys()
        following = asyncio.create_task(self._follow())
        try:
            yield
        finally:
            following.cancel()
            for commits in (self._events, self.lists, self._catching_up):
                await commits.finish()
            for threads in (self._slow_threads, self._quick_threads):
                await asyncio.to_thread(threads.shutdown)

    async def _catch_up(self) -> None:
        if await asyncio.to_thread(self.engine.is_behind) if self._is_remote else self.engine.is_behind():
            await self.slow(self.engine.follow)

    async def _follow(self) -> None:
        for round in count(1):
            await asyncio.sleep(FOLLOW_EVERY)
            try:
                await self.read_keys()
                if self.trouble or round % REFRESH_EVERY == 0:
                    await self.slow(self.engine.follow)
                else:  # since a slow call sends every quick one to a thread meanwhile
                    await self._catch_up()
            except Exception as error:
                if repr(error) != self.trouble:
                    logger.exception("cannot follow the store")
                self.trouble = repr(error)
            else:
                if self.trouble:
                    logger.info("following the store again")
                self.trouble = ""
