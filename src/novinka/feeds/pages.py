"""Web pages: the feeds that they advertise, and the whole text of articles that a feed only teases."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from protego import Protego
from yarl import URL

from novinka.feeds.door import AGENT, Door, FetchError, Response
from novinka.feeds.hosts import PausedError
from novinka.formats.documents import page_cells
from novinka.formats.links import resolved, web_link
from novinka.formats.web_text import TagReader, decoded
from novinka.model.article import MAX_TEXT
from novinka.model.feed import Item

PAGE_SECONDS = 120  # for one feed's pages at one poll; the rest wait for the next
MAX_PAGE = 5_000_000  # bytes of a page that are read
_MAX_ROBOTS = 512_000
_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/feed+json", "application/rdf+xml")
_USUAL_PLACES = ("/feed", "/feed.xml", "/rss.xml", "/atom.xml", "/index.xml", "/rss")
_MAX_ADVERTISED = 5


def feeds_near(page: Response) -> tuple[list[str], list[str]]:
    """The feeds that a page advertises, and the usual places of one that it does not."""
    links = _FeedLinks()
    links.feed(decoded(page.body[:MAX_PAGE], page.charset))
    base = resolved(page.url, links.base)
    advertised = (web_link(base, link) for _, link in sorted(links.found, key=lambda found: found[0]))
    return list(filter(None, advertised))[:_MAX_ADVERTISED], [resolved(page.url, place) for place in _USUAL_PLACES]


class _FeedLinks(TagReader):
    def __init__(self) -> None:
        super().__init__()
        self.base = ""
        self.found: list[tuple[bool, str]] = []  # whether it is of comments, and its address

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        href, kind = given.get("href", ""), given.get("type", "").lower().partition(";")[0].strip()
        if tag == "base":
            self.base = self.base or href
        elif tag == "link" and href and (kind in _FEED_TYPES or (kind == "application/json" and "feed" in href)):
            self.found.append(("comments" in f"{href} {given.get('title')}".lower(), href))


class FullText:
    """Fetches the pages of one poll's items, where robots.txt lets it."""

    def __init__(self, door: Door, in_thread: Callable[..., Awaitable[Any]]) -> None:
        self._door, self._in_thread = door, in_thread
        self._robots: dict[URL, Protego] = {}

    async def fill(self, items: list[Item]) -> bool:
        """Set each item's `page`. Returns whether every one was tried."""
        try:
            async with asyncio.timeout(PAGE_SECONDS):
                for item in items:
                    item.page = await self._text(item) if item.article.url else ""
        except (TimeoutError, PausedError):
            return False
        return True

    async def _text(self, item: Item) -> str:
        try:
            page = await self._door.get(item.article.url, {"Accept": "text/html, */*;q=0.5"}, self._ask_robots)
        except FetchError:
            return ""
        text = await self._in_thread(_main_text, page) if "html" in page.headers.get("Content-Type", "html") else ""
        return text if len(item.article.text) < len(text) <= MAX_TEXT else ""

    async def _ask_robots(self, url: URL) -> None:
        site = url.origin()
        if site not in self._robots:
            try:
                rules = (
                    (await self._door.get(str(site / "robots.txt"))).body[:_MAX_ROBOTS].decode("utf-8-sig", "replace")
                )
            except FetchError as error:  # as RFC 9309 has it: no file allows everything, and no answer nothing
                rules = "" if error.status // 100 == 4 else "User-agent: *\nDisallow: /"
            self._robots[site] = Protego.parse(rules)
        if not self._robots[site].can_fetch(str(url), AGENT):
            raise FetchError("robots.txt forbids it")
        await asyncio.sleep(self._robots[site].crawl_delay(AGENT) or 0)


def _main_text(page: Response) -> str:
    lines = page_cells(decoded(page.body[:MAX_PAGE], page.charset)).get("text", "").splitlines()
    return "\n\n".join(filter(None, map(str.strip, lines)))
