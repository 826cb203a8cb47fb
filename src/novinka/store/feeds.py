"""Feeds, subscriptions, and what polling remembers. Feeds are never deleted, since the log names them by id."""

from collections.abc import Collection, Iterable, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

import msgspec
import sqlalchemy as sa
from sqlalchemy import BigInteger, Boolean, Column, Index, Integer, LargeBinary, Table, Text

from novinka.model.feed import Feed, Health, Poll, Subscription, without_login
from novinka.store.database import Database
from novinka.store.schema import metadata

feeds = Table(
    "novinka_feeds",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("url", Text, nullable=False, unique=True),
    *[
        Column(name, Text, nullable=False, default="")
        for name in ("title", "site", "etag", "modified", "digest", "error")
    ],
    *[
        Column(name, BigInteger, nullable=False, default=0)
        for name in ("interval", "due", "checked", "succeeded", "downloaded", "failures", "leased", "articles")
    ],  # `leased` is until when some process is fetching it
    Column("moved", Text),  # where it is fetched from, if that is no longer `url`
)
subscriptions = Table(
    "novinka_subscriptions",
    metadata,
    Column("feed", Integer, primary_key=True),
    Column("owner", Text, primary_key=True),  # an account, or "" for the store's own
    Column("title", Text, nullable=False, default=""),
    Column("folder", Text, nullable=False, default=""),
    Column("full_text", Boolean, nullable=False, default=False),
)
items = Table(
    "novinka_items",
    metadata,
    Column("feed", Integer, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("article", Text, nullable=False),
    Column("page_tried", Boolean, nullable=False),
    *[Column(name, BigInteger, nullable=False) for name in ("guid", "link", "title", "text", "published")],
    Column("words", LargeBinary, nullable=False),
    Index("novinka_items_link", "link"),
)
pauses = Table(
    "novinka_pauses", metadata, Column("host", Text, primary_key=True), Column("until", BigInteger, nullable=False)
)

_SUBSCRIBED = sa.exists().where(subscriptions.c.feed == feeds.c.id)
_ADDRESS = sa.func.coalesce(feeds.c.moved, feeds.c.url)
_POLLS = sa.select(
    _SUBSCRIBED.where(subscriptions.c.full_text).label("full_text"),
    _ADDRESS.label("url"),
    *[feeds.c[name] for name in Poll.__struct_fields__ if name not in ("full_text", "url")],
).order_by(feeds.c.due, feeds.c.id)
_FILED = sa.select(subscriptions.c.folder, subscriptions.c.feed).where(
    subscriptions.c.owner == sa.bindparam("owner"), subscriptions.c.folder != ""
)
_REFETCH = {"etag": "", "modified": "", "digest": "", "due": 0}


class Remembered(NamedTuple):
    """An item that a feed has listed."""

    number: int
    article: str
    page_tried: bool
    marks: tuple[Any, ...]  # guid, link, title, text, published, words


class FeedTables:
    """The tables, within the caller's connection or transaction."""

    def __init__(self, connection: sa.Connection) -> None:
        self._run = connection.execute

    def subscribe(self, owner: str, wish: Subscription) -> int:
        """Returns the feed's id."""
        feed = next(iter(self._followed_at(owner, wish.url)), None) or self._id_of(wish.url)
        feed = feed or self._run(feeds.insert().values(url=wish.url).returning(feeds.c.id)).scalar_one()
        if not self._run(subscriptions.select().where(_subscription(owner, feed))).first():
            self._run(subscriptions.insert().values(owner=owner, feed=feed))
        chosen = {name: value for name, value in msgspec.structs.asdict(wish).items() if value not in ("", None)}
        del chosen["url"]
        self.edit(owner, feed, chosen)
        return feed

    def edit(self, owner: str, feed: int, choices: dict[str, Any]) -> None:
        if choices.get("full_text") and not self.poll(feed).full_text:
            self.update(feed, **_REFETCH)
        if choices:
            self._run(subscriptions.update().where(_subscription(owner, feed)).values(choices))

    def unsubscribe(self, owner: str, feed: int) -> None:
        for each in self._followed_at(owner, self.poll(feed).url):
            self._run(subscriptions.delete().where(_subscription(owner, each)))

    def followed(self, owner: str) -> list[Feed]:
        """Feeds that have come to one address are listed once."""
        own = subscriptions.c.title.label("own_title"), subscriptions.c.folder, subscriptions.c.full_text
        rows = self._run(sa.select(feeds, *own).where(_subscription(owner, feeds.c.id)).order_by(feeds.c.id.desc()))
        distinct = {feed.url: feed for feed in map(_feed, rows)}.values()
        return sorted(distinct, key=lambda feed: (feed.folder.casefold(), feed.title.casefold(), feed.id))

    def folders(self, owner: str) -> dict[str, list[int]]:
        folders: dict[str, list[int]] = {}
        for folder, feed in sorted(
            self._run(_FILED, {"owner": owner}).all(), key=lambda row: (row[0].casefold(), row[1])
        ):
            folders.setdefault(folder, []).append(feed)
        return folders

    def labels(self, feed: int) -> tuple[str, str]:
        """The title and folder that the store's own subscription gives it. An account's are its own affair."""
        row = self._run(subscriptions.select().where(_subscription("", feed))).first()
        return (row.title, row.folder) if row else ("", "")

    def poll(self, feed: int) -> Poll:
        return self.polls(feeds.c.id == feed)[0]

    def polls(self, *conditions: sa.ColumnElement[bool]) -> list[Poll]:
        return [Poll(**row._asdict()) for row in self._run(_POLLS.where(*conditions))]

    def update(self, feed: int, **values: object) -> None:
        self._run(feeds.update().where(feeds.c.id == feed).values(values))

    def move(self, poll: Poll) -> bool:
        """Note where a fetch was redirected to. False if the feed has handed its subscribers to the one that is there.

        A feed with articles is never given to those who subscribe at its new address: they would read a lapsed paid
        feed's archive, or whatever a stranger's feed had listed before it pointed there.
        """
        row = self._run(feeds.select().where(feeds.c.id == poll.id)).one()
        if poll.url == (row.moved or row.url):
            return True
        if row.articles:
            self.update(poll.id, moved=poll.url)
            return True
        if (other := self._id_of(poll.url)) is None:
            self.update(poll.id, url=poll.url)
            return True
        moving = subscriptions.c.feed == poll.id
        already = self._run(sa.select(subscriptions.c.owner).where(subscriptions.c.feed == other)).scalars().all()
        self._run(subscriptions.delete().where(moving, subscriptions.c.owner.in_(already)))
        self._run(subscriptions.update().where(moving).values(feed=other))
        for feed in (poll.id, other):
            self.update(feed, **_REFETCH)
        return False

    def save(self, poll: Poll) -> None:
        """End a fetch, and its lease."""
        values = msgspec.structs.asdict(poll)
        del values["url"]
        if not values.pop("full_text") and self.poll(poll.id).full_text:  # switched on during the fetch
            values |= _REFETCH
        self.update(poll.id, **(values if self.move(poll) else {}), leased=0)

    def remembered(self, feed: int, listed: Sequence[Sequence[Any]]) -> list[Remembered]:
        """The feed's items that share a GUID, link, title or text with any of these, oldest first."""
        columns = items.c.guid, items.c.link, items.c.title, items.c.text
        sharing = [_among(column, {marks[at] for marks in listed} - {0}) for at, column in enumerate(columns)]
        rows = self._run(items.select().where(items.c.feed == feed, sa.or_(*sharing)).order_by(items.c.number))
        return [Remembered(row.number, row.article, row.page_tried, tuple(row[4:])) for row in rows]

    def linked(self, links: Collection[int]) -> list[tuple[int, str]]:
        """Each link and article of the items, in any feed, that have one of these links."""
        query = sa.select(items.c.link, items.c.article).where(_among(items.c.link, links))
        return [(link, article) for link, article in self._run(query.order_by(items.c.feed, items.c.number))]

    def remember(self, feed: int, changed: Sequence[Remembered], new: Sequence[Remembered]) -> None:
        """The new are given their numbers here."""
        first = self._run(sa.select(feeds.c.articles).where(feeds.c.id == feed)).scalar_one()
        self.update(feed, articles=first + len(new))
        self._run(items.delete().where(items.c.feed == feed, _among(items.c.number, [old.number for old in changed])))
        numbered = [*changed, *[item._replace(number=number) for number, item in enumerate(new, first)]]
        if rows := [dict(zip(items.c.keys(), (feed, *item[:3], *item.marks), strict=True)) for item in numbered]:
            self._run(items.insert(), rows)

    def _id_of(self, url: str) -> int | None:
        return self._run(sa.select(feeds.c.id).where(feeds.c.url == url)).scalar()

    def _followed_at(self, owner: str, url: str) -> Sequence[int]:
        query = sa.select(feeds.c.id).where(_subscription(owner, feeds.c.id), _ADDRESS.in_([url]))
        return self._run(query.order_by(feeds.c.id)).scalars().all()


class Schedule:
    """Which feeds to fetch. Each is leased to one process at a time."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def claim(self, now: int, until: int, *, force: bool = False, only: Collection[int] | None = None) -> list[Poll]:
        """Lease the feeds that are due. With `force`, all are, even those that another process has."""
        due = [_SUBSCRIBED, *([] if force else [feeds.c.due <= now, feeds.c.leased <= now])]
        due += [] if only is None else [_among(feeds.c.id, only)]
        with self._database.reading() as connection:
            if not connection.execute(sa.select(feeds.c.id).where(*due).limit(1)).first():
                return []
        with self._database.writing() as connection:
            polls = FeedTables(connection).polls(*due)
            connection.execute(feeds.update().where(*due).values(leased=until))
        return polls

    def renew(self, held: Collection[int], until: int) -> None:
        """Extend these leases; with 0, give them up."""
        with self._database.writing() as connection:
            connection.execute(feeds.update().where(_among(feeds.c.id, held), feeds.c.leased > 0).values(leased=until))

    def save(self, poll: Poll) -> None:
        with self._database.writing() as connection:
            FeedTables(connection).save(poll)

    def paused_until(self, host: str) -> int:
        with self._database.reading() as connection:
            return connection.scalar(sa.select(pauses.c.until).where(pauses.c.host == host)) or 0

    def pause(self, host: str, until: int) -> None:
        with self._database.writing() as connection:
            connection.execute(pauses.delete().where(pauses.c.host == host))
            connection.execute(pauses.insert().values(host=host, until=until))


def _subscription(owner: str, feed: object) -> sa.ColumnElement[bool]:
    return sa.and_(subscriptions.c.owner == owner, subscriptions.c.feed == feed)


def _among(column: Column[Any], numbers: Iterable[int]) -> sa.ColumnElement[bool]:
    """Written into the SQL, since a statement takes only so many parameters."""
    return column.in_(sa.bindparam(None, list(numbers), BigInteger, expanding=True, literal_execute=True))


def _feed(row: Any) -> Feed:
    health: Health = "failing" if row.failures else "ok" if row.checked else "new"
    if not row.failures and row.checked > row.succeeded:
        health = "paused"
    times = [datetime.fromtimestamp(time, UTC) if time else None for time in (row.checked, row.succeeded, row.due)]
    url = row.moved or row.url
    title = row.own_title or row.title or without_login(url)
    return Feed(
        row.id,
        url,
        title,
        row.folder,
        row.site,
        row.full_text,
        health,
        row.error,
        row.failures,
        row.articles,
        *times,
    )
