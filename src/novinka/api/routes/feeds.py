"""The feeds that are followed."""

import asyncio
import io
from typing import Annotated

import msgspec
from litestar import Response
from litestar.params import QueryParameter

from novinka.api.call import Call
from novinka.api.endpoint import Items, endpoint
from novinka.errors import FieldError, InputError
from novinka.formats import BadRow
from novinka.formats.opml import read_opml, write_opml
from novinka.model.feed import Feed

OPML = "text/x-opml"
FeedId = Annotated[str, QueryParameter(description="A feed's id, or its address.")]


class Choices(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    title: str | None = None
    folder: str | None = None
    full_text: bool | None = None


class NewFeed(Choices):
    url: str


class Imported(msgspec.Struct):
    feeds: list[int]  # their ids


@endpoint("GET", "/v1/feeds")
async def feeds(request: Call) -> Items[Feed]:
    """Every feed, with its health"""
    return Items([feed.shown() for feed in await request.service.slow(request.engine.feeds)])


@endpoint("POST", "/v1/feeds", body=NewFeed)
async def add_feed(request: Call) -> Feed:
    """Follow a feed

    The `url` is a feed's, or that of a page which advertises one. Its articles are stored when this answers.
    """
    new = await request.parsed(NewFeed)

    def add() -> Feed:  # on a loop of its own, since a poller's work is slow work
        from novinka.feeds import FetchError, Poller

        poller = Poller(request.engine, allow_hosts=request.service.settings.allow_hosts)
        try:
            return asyncio.run(
                poller.add(new.url, folder=new.folder or "", title=new.title or "", full_text=new.full_text)
            )
        except FetchError as error:
            raise FieldError("url", str(error)) from None

    feed = await request.service.slow(add)
    request.service.announce_keys()
    return feed.shown()


@endpoint("PATCH", "/v1/feeds", body=Choices)
async def edit_feed(request: Call, id: FeedId) -> Feed:
    """Change a feed's title or folder, or whether its pages are fetched"""
    choices = msgspec.structs.asdict(await request.parsed(Choices))
    return (await request.service.slow(request.engine.edit_feed, id, **choices)).shown()


@endpoint("DELETE", "/v1/feeds")
async def remove_feed(request: Call, id: FeedId) -> Feed:
    """Stop following a feed

    Its articles stay in the store, but are no longer shown to publishable keys or accounts.
    """
    feed = await request.service.slow(request.engine.remove_feed, id)
    request.service.announce_keys()
    return feed.shown()


@endpoint("POST", "/v1/feeds/opml", body=OPML)
async def import_feeds(request: Call) -> Imported:
    """Follow the feeds in an OPML file

    They are fetched in the background. If any entry is wrong, none is followed.
    """
    file = io.BytesIO(await request.body())

    def subscribe() -> list[int]:
        try:
            rows = list(read_opml("the file", file))
        except InputError as error:
            raise FieldError("body", str(error)) from None
        wishes = [row for row in rows if not isinstance(row, BadRow)]
        if not rows or len(wishes) < len(rows):
            cause = next((str(row) for row in rows if isinstance(row, BadRow)), "lists no feeds")
            raise FieldError("body", f"{cause}. Nothing was stored")
        return request.engine.subscribe(reversed(wishes))[::-1]  # so that a feed in two folders ends up in the first

    followed = await request.service.slow(subscribe)
    request.service.announce_keys()
    return Imported(followed)


@endpoint("GET", "/v1/export/feeds", media_type=OPML)
async def export_feeds(request: Call) -> Response[bytes]:
    """Every feed, as OPML"""
    out = io.BytesIO()
    write_opml(await request.service.slow(request.engine.feeds), out)
    return Response(out.getvalue(), media_type=OPML)
