"""An account's feeds. With none yet, this is where a first run leads."""

import asyncio
import io
from collections.abc import Sequence

from novinka.errors import FieldError
from novinka.formats import BadRow
from novinka.formats.opml import read_opml, write_opml
from novinka.model.feed import Feed, Subscription
from novinka.web.route import route
from novinka.web.visit import Answer, Visit, download


@route("GET", "/feeds")
def feeds(visit: Visit, error: str = "", skipped: Sequence[str] = ()) -> Answer:
    followed = visit.engine.feeds(owner=visit.account.name)
    has_news = bool(visit.engine.latest(limit=1).picks)
    shared = len(_only_shared(visit, followed)) if visit.account.is_owner else 0
    return visit.page("feeds.html", feeds=followed, shared=shared, has_news=has_news, error=error, skipped=skipped)


def _only_shared(visit: Visit, followed: list[Feed]) -> list[Feed]:
    """The store's feeds that are not the account's too. An address may hold a login, so they are for owners."""
    own = {feed.id for feed in followed}
    return [feed for feed in visit.service.engine.feeds() if feed.id not in own]


@route("GET", "/feed")
def feed(visit: Visit, error: str = "") -> Answer:
    followed = visit.engine.feeds(owner=visit.account.name)
    found = visit.engine.feed(visit.number("id"), owner=visit.account.name)
    return visit.page("feed.html", feed=found, feeds=followed, error=error)


@route("POST", "/add-feed", back=feeds)
def add_feed(visit: Visit) -> Answer:
    from novinka.feeds import FetchError, Poller

    poller = Poller(visit.service.engine, allow_hosts=visit.service.settings.allow_hosts)
    try:
        asyncio.run(poller.add(visit.get("url"), folder=visit.get("folder"), owner=visit.account.name))
    except FetchError as error:
        raise FieldError("url", str(error)) from None
    visit.service.wake()
    return visit.go("feeds", added=1)


@route("POST", "/import-feeds", back=feeds, uploads=True)
def import_feeds(visit: Visit) -> Answer:
    """The good entries are followed, and the others listed."""
    file = visit.form.get("opml")
    if not file or not isinstance(file, bytes):
        raise FieldError("file", "choose an OPML file first")
    rows = list(read_opml("the file", io.BytesIO(file)))
    wishes, skipped = [row for row in rows if not isinstance(row, BadRow)], [r for r in rows if isinstance(r, BadRow)]
    if not rows:
        raise FieldError("the file", "lists no feeds")
    visit.service.engine.subscribe(reversed(wishes), owner=visit.account.name)  # a feed in two folders gets the first
    return feeds.function(visit, skipped=list(map(str, skipped))) if skipped else visit.go("feeds", added=1)


@route("POST", "/follow-shared", who="owner", back=feeds)
def follow_shared(visit: Visit) -> Answer:
    shared = _only_shared(visit, visit.engine.feeds(owner=visit.account.name))
    wishes = [Subscription(feed.url, feed.title, feed.folder, feed.full_text) for feed in shared]
    visit.service.engine.subscribe(wishes, owner=visit.account.name)
    return visit.go("feeds", added=1)


@route("POST", "/edit-feed", back=feed)
def edit_feed(visit: Visit) -> Answer:
    title, folder, full_text = visit.get("title"), visit.get("folder"), bool(visit.get("full_text"))
    visit.engine.edit_feed(
        visit.number("id"), title=title, folder=folder, full_text=full_text, owner=visit.account.name
    )
    return visit.go("feeds")


@route("POST", "/remove-feed", back=feeds)
def remove_feed(visit: Visit) -> Answer:
    visit.engine.remove_feed(visit.number("id"), owner=visit.account.name)
    return visit.go("feeds")


@route("GET", "/export-feeds")
def export_feeds(visit: Visit) -> Answer:
    out = io.BytesIO()
    write_opml(visit.engine.feeds(owner=visit.account.name), out)
    return download(out.getvalue(), "novinka-feeds.opml", "text/x-opml")
