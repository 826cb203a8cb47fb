"""Fetches the feeds that are due, many at a time, and hands what they list to the engine."""

import asyncio
import logging
import time
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

import xxhash
from msgspec.structs import replace

from novinka.engine import Engine
from novinka.errors import InputError, StoreError
from novinka.feeds import rhythm
from novinka.feeds.addresses import AddressRule
from novinka.feeds.door import Door, FetchError, Limits, Response
from novinka.feeds.hosts import GAP, Hosts, PausedError
from novinka.feeds.pages import FullText, feeds_near
from novinka.formats.feeds import NotAFeedError, parse_feed
from novinka.model import Added
from novinka.model.feed import Feed, Listing, Poll, Subscription, feed_url, without_login

logger = logging.getLogger(__name__)
T = TypeVar("T")

TICK = 0.5  # seconds between looks at the schedule
LEASE = 30  # seconds after which a dead process's feeds pass to another


class Poller:
    """Belongs to one event loop. Any number of pollers may share a store."""

    def __init__(
        self,
        engine: Engine,
        *,
        allow_hosts: str = "",
        limits: Limits | None = None,
        gap: float = GAP,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._engine, self._schedule, self._clock = engine, engine.feed_schedule, clock
        self._door = Door(AddressRule(allow_hosts), Hosts(self._schedule, clock, gap), limits or Limits())
        # One thread parses and stores: more would only take turns at the interpreter's lock and the store's.
        self._worker = ThreadPoolExecutor(1, "feeds")
        self._fetching: dict[int, asyncio.Task[Added]] = {}
        self._renewed = 0.0

    async def run(self, stop: asyncio.Event) -> None:
        """Poll what is due until stopped, feeds added by other processes included."""
        try:
            while not stop.is_set():
                try:
                    for task in await self._start():
                        task.add_done_callback(_log_failure)
                    await self._renew()
                except StoreError as error:
                    logger.warning("feeds cannot be polled just now: %s", error)
                with suppress(TimeoutError):
                    await asyncio.wait_for(stop.wait(), TICK)
        finally:
            await self._abandon(list(self._fetching.values()))

    async def refresh(
        self,
        *,
        force: bool = False,
        only: Collection[int] | None = None,
        progress: Callable[[int, int], None] = lambda done, total: None,
    ) -> Added:
        """Poll what is due, once. With `force` every feed is due, but a host's request for a pause still holds."""
        return await self._finish(await self._start(force, only), progress)

    async def add(
        self, url: str, *, folder: str = "", title: str = "", full_text: bool | None = None, owner: str = ""
    ) -> Feed:
        """Follow a feed, or the one that a web page advertises, and store its articles. Raises FetchError."""
        wish = Subscription(url, title, folder, full_text).checked()
        try:
            found, response, listing = await self._discover(wish.url)
        except (InputError, PausedError) as error:
            raise FetchError(f"{without_login(wish.url)}: {error}") from None
        [id] = await asyncio.to_thread(self._engine.subscribe, [replace(wish, url=found)], owner=owner)
        await self._finish(await self._start(True, [id], (response, listing)))
        return await asyncio.to_thread(self._engine.feed, feed_url(response.moved_to or found), owner=owner)

    async def _discover(self, url: str) -> tuple[str, Response, Listing]:
        page = await self._door.get(url)
        try:
            return url, page, await self._parse(page)
        except NotAFeedError:
            advertised, guessed = await self._in_thread(feeds_near, page)
        cause = "is not a feed, and advertises none; give the address of the feed itself"
        for candidate in advertised or guessed:
            try:
                response = await self._door.get(candidate)
                return feed_url(candidate), response, await self._parse(response)
            except InputError as error:
                if advertised:
                    cause = f"its feed {without_login(candidate)}: {error}"
        raise FetchError(cause)

    async def _start(
        self, force: bool = False, only: Collection[int] | None = None, got: tuple[Response, Listing] | None = None
    ) -> list[asyncio.Task[Added]]:
        now, tasks = self._now(), []
        for poll in await asyncio.to_thread(self._schedule.claim, now, now + LEASE, force=force, only=only):
            if poll.id not in self._fetching:
                self._fetching[poll.id] = asyncio.create_task(self._poll(poll, got))
            tasks.append(self._fetching[poll.id])
        return tasks

    async def _finish(
        self, tasks: list[asyncio.Task[Added]], progress: Callable[[int, int], None] = lambda done, total: None
    ) -> Added:
        total, pending = Added(), set(tasks)
        try:
            while pending:
                progress(len(tasks) - len(pending), len(tasks))
                done, pending = await asyncio.wait(pending, timeout=TICK)
                for added in (task.result() for task in done):
                    total = Added(
                        total.new + added.new, total.revised + added.revised, total.unchanged + added.unchanged
                    )
                await self._renew()
        finally:
            await self._abandon(pending)
        return total

    async def _renew(self) -> None:
        if self._fetching and time.monotonic() - self._renewed > LEASE / 3:
            self._renewed = time.monotonic()
            await asyncio.to_thread(self._schedule.renew, list(self._fetching), self._now() + LEASE)

    async def _abandon(self, tasks: Collection[asyncio.Task[Added]]) -> None:
        """Leave these feeds due, for whoever polls next."""
        held = [id for id, task in self._fetching.items() if task in tasks]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        for id in held:
            self._fetching.pop(id, None)
        if held:
            await self._in_thread(self._schedule.renew, held, 0)  # and so after whatever the worker was storing

    async def _poll(self, poll: Poll, got: tuple[Response, Listing] | None) -> Added:
        try:
            try:
                return await self._fetch(poll, got)
            except StoreError:  # no fault of the feed's: it is due again when its lease ends
                raise
            except PausedError as error:
                poll = rhythm.after_pause(poll, str(error), error.until, self._now())
            except InputError as error:
                poll = rhythm.after_failure(poll, str(error), self._now())
            except Exception as error:
                logger.exception("feed %d could not be read", poll.id)
                poll = rhythm.after_failure(poll, f"could not be read ({error!r:.200})", self._now())
            logger.info("feed %d: %s", poll.id, poll.error)
            await self._in_thread(self._schedule.save, poll)
            return Added()
        finally:
            del self._fetching[poll.id]

    async def _fetch(self, poll: Poll, got: tuple[Response, Listing] | None) -> Added:
        response, listing = got or (await self._door.get(poll.url, rhythm.conditions(poll, self._now())), None)
        if response.status != 304:
            digest = xxhash.xxh3_64_hexdigest(response.body)
            if digest != poll.digest:
                listing = listing or await self._parse(response)
            poll = rhythm.after_download(poll, response.headers, digest, self._now())
            poll = replace(poll, url=feed_url(response.moved_to or poll.url))  # only now is it known to be a feed
        if listing and poll.full_text:
            teasers = await self._in_thread(self._engine.items_lacking_pages, poll.id, listing)
            if not await FullText(self._door, self._in_thread).fill(teasers):
                poll = replace(poll, etag="", modified="", digest="")  # so that the next poll goes on with them
        poll = rhythm.after_success(poll, listing, self._now())
        if listing is None:
            await self._in_thread(self._schedule.save, poll)
            return Added()
        return await self._in_thread(self._engine.deliver, poll, listing)

    async def _parse(self, response: Response) -> Listing:
        return await self._in_thread(parse_feed, response.body, response.url, response.charset)

    async def _in_thread(self, work: Callable[..., T], *arguments: Any) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._worker, work, *arguments)

    def _now(self) -> int:
        return int(self._clock())


def _log_failure(task: asyncio.Task[Added]) -> None:
    if not task.cancelled() and task.exception():
        logger.warning("a feed could not be stored, and will be fetched again: %s", task.exception())
