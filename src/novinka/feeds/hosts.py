"""Politeness: how often one host is asked, and when it is left alone."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from novinka.store.feeds import Schedule

GAP = 0.1  # seconds between two requests to a host
PATIENCE = 1.0  # how long a burst of requests waits for its first answer, which may be "go away"
_BURST = 10  # seconds without a request that end a burst
DEFAULT_PAUSE, MIN_PAUSE, MAX_PAUSE = 900, 1, 7 * 86_400


class PausedError(Exception):
    def __init__(self, host: str, until: int) -> None:
        super().__init__(f"{host} asked to be left alone until {datetime.fromtimestamp(until, UTC):%Y-%m-%d %H:%M} UTC")
        self.until = until


class _Pace:
    def __init__(self) -> None:
        self.queue = asyncio.Lock()
        self.asked = self.burst_began = float("-inf")
        self.answer = asyncio.Event()
        self.paused_until = 0


class Hosts:
    """Pauses are kept in the store, so they hold across restarts and for every process."""

    def __init__(self, schedule: Schedule, clock: Callable[[], float], gap: float = GAP) -> None:
        self._schedule, self._clock, self._gap = schedule, clock, gap
        self._paces = defaultdict[str, _Pace](_Pace)

    @asynccontextmanager
    async def turn(self, host: str) -> AsyncIterator[None]:
        """Wait until this host may be asked. Raises PausedError."""
        pace = self._paces[host]
        async with pace.queue:
            if (patience := pace.burst_began + PATIENCE - time.monotonic()) > 0:
                with suppress(TimeoutError):
                    await asyncio.wait_for(pace.answer.wait(), patience)
            await asyncio.sleep(pace.asked + self._gap - time.monotonic())
            until = max(await asyncio.to_thread(self._schedule.paused_until, host), pace.paused_until)
            if until > self._clock():
                raise PausedError(host, until)
            before, pace.asked = pace.asked, time.monotonic()
            if pace.asked - before > _BURST:
                pace.burst_began = pace.asked
                pace.answer.clear()
        try:
            yield
        finally:
            pace.answer.set()

    async def pause(self, host: str, retry_after: str) -> PausedError:
        until = self._paces[host].paused_until = int(self._clock()) + pause_asked(retry_after, self._clock())
        await asyncio.to_thread(self._schedule.pause, host, until)
        return PausedError(host, until)


def pause_asked(retry_after: str, now: float) -> int:
    """The seconds that a Retry-After header asks for, as a number or a date."""
    try:
        seconds = (
            int(retry_after) if retry_after.isdecimal() else int((http_time(retry_after) or now + DEFAULT_PAUSE) - now)
        )
    except ValueError:  # thousands of digits
        seconds = MAX_PAUSE
    return min(max(seconds, MIN_PAUSE), MAX_PAUSE)


def http_time(header: str) -> float | None:
    try:
        moment = parsedate_to_datetime(header)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None
