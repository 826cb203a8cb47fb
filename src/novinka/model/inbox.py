"""An account's articles as reader apps see them: numbered items that are read or unread."""

from datetime import datetime
from typing import Literal, NamedTuple

import msgspec

from novinka.errors import FieldError
from novinka.model import fields
from novinka.model.article import Article

Mark = Literal["read", "unread", "star", "unstar"]


class Stream(msgspec.Struct, frozen=True):
    """Some of an account's items. With no arguments, all those of its feeds."""

    feeds: tuple[int, ...] | None = None
    state: Literal["read", "unread", "starred"] | None = None


class Selection(msgspec.Struct, frozen=True):
    stream: Stream = Stream()
    only: tuple[Stream, ...] = ()
    without: tuple[Stream, ...] = ()
    # Inclusive bounds on the time of arrival, in Unix microseconds.
    since: int | None = None
    until: int | None = None
    others: tuple[Stream, ...] = ()  # taken together with `stream`


class ItemIds(NamedTuple):
    ids: list[int]
    more: bool


class Count(NamedTuple):
    unread: int
    newest: int  # when the last item arrived, in Unix microseconds


class Origin(NamedTuple):
    """What an item says of its feed."""

    title: str
    site: str
    folder: str


class Outlet(NamedTuple):
    source: str
    url: str


class InboxItem(msgspec.Struct):
    id: int  # permanent. Each revision of an article has its own
    article: Article
    feed: int  # the first of the account's feeds to list it; 0 if none does
    published: int  # Unix seconds
    arrived: int  # Unix microseconds
    unread: bool  # neither read nor folded
    starred: bool
    news: list[str]  # an unread update's new sentences
    news_since: Literal["revision", "reading", "reports"]  # what they are new against
    outlets: list[Outlet]  # the others that report its story


class PrivateFeed(msgspec.Struct, frozen=True):
    id: str
    kind: str  # new, folder or search
    subject: str  # the folder's name, or the query
    created: datetime
    token: str | None  # given once, when it is made

    @property
    def title(self) -> str:
        return {"new": "New to me", "folder": "Folder: ", "search": "Search: "}[self.kind] + self.subject


def private_feed_label(kind: str, subject: str) -> str:
    """How a pass says which feed it opens."""
    subject = fields.name("subject", subject)
    if kind not in ("new", "folder", "search") or (kind == "new") == bool(subject):
        raise FieldError("feed", "choose “new” alone, or “folder” with its name, or “search” with its query")
    return f"{kind}:{subject}"
