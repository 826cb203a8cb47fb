"""Feeds: what they list, who follows them, and how they are doing."""

from datetime import datetime
from typing import Literal
from urllib.parse import urlsplit, urlunsplit

import msgspec

from novinka.errors import FieldError
from novinka.model import fields
from novinka.model.article import Article

# new: not fetched yet. paused: its host has asked to be left alone for a while.
Health = Literal["new", "ok", "failing", "paused"]


class Subscription(msgspec.Struct, frozen=True):
    """One owner's wish to follow a feed. What is empty or None leaves an earlier choice as it is."""

    url: str
    title: str = ""
    folder: str = ""
    full_text: bool | None = None

    def checked(self) -> "Subscription":
        title, folder = fields.name("title", self.title), fields.name("folder", self.folder)
        return Subscription(feed_url(self.url), title, folder, self.full_text)


class Feed(msgspec.Struct, frozen=True):
    """A feed as one of its subscribers sees it."""

    id: int
    url: str
    title: str
    folder: str
    site: str
    full_text: bool
    health: Health
    error: str  # why the last fetch failed, or what it left out
    failures: int  # in a row
    articles: int
    checked: datetime | None
    succeeded: datetime | None
    due: datetime | None

    def shown(self) -> "Feed":
        """Without the name and password that its address may hold."""
        return msgspec.structs.replace(self, url=without_login(self.url))


class Poll(msgspec.Struct, frozen=True):
    """What one fetch of a feed leaves for the next. Times are Unix seconds, and 0 is never."""

    id: int
    url: str
    full_text: bool = False  # some subscriber wants it
    etag: str = ""
    modified: str = ""
    digest: str = ""  # of the last body
    interval: int = 0
    due: int = 0
    checked: int = 0
    succeeded: int = 0
    downloaded: int = 0  # when a whole body last came
    failures: int = 0
    error: str = ""


class Item(msgspec.Struct):
    """One entry of a feed. Its article has clean HTML, and no id yet."""

    guid: str
    article: Article
    page: str | None = None  # the text of its web page; empty if that was tried in vain


class Listing(msgspec.Struct):
    """A feed's contents at one time."""

    title: str
    site: str
    items: list[Item]
    problems: list[str] = []  # a line for each entry that was left out


def feed_url(given: object) -> str:
    """An http(s) address, from one as people paste it."""
    text = fields.name("url", given).removeprefix("feed://").removeprefix("feed:")
    try:
        parts = urlsplit(text if "://" in text else f"https://{text}")
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and " " not in parts.netloc:
            user, at, host = parts.netloc.rpartition("@")
            return urlunsplit((parts.scheme, user + at + host.lower(), parts.path or "/", parts.query, ""))
    except ValueError:
        pass
    raise FieldError("url", f"{without_login(text)!r:.200} is not an http or https address")


def without_login(url: str) -> str:
    """An address that may be shown: it has no user name or password."""
    scheme, slashes, rest = url.partition("://")
    authority, slash, path = rest.partition("/")
    return scheme + slashes + authority.rpartition("@")[2] + slash + path
