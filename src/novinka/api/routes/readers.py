"""What readers do, and forgetting it."""

from functools import partial
from typing import Annotated

import msgspec
from litestar.params import QueryParameter
from litestar.response import Stream

from novinka.api import limits, visitors
from novinka.api.call import Call
from novinka.api.endpoint import endpoint
from novinka.api.problems import BadBatchError
from novinka.api.rows import JSON_LINES, batch_schema, json_lines
from novinka.errors import FieldError
from novinka.model import EVENT_TYPES, Event, Recorded, fields

_EVENTS = batch_schema(Event, {"reader": "ana", "type": "click", "article": "a1", "time": "2025-03-31T09:30:00Z"})
_EVENTS["items"]["properties"]["type"]["enum"] = list(EVENT_TYPES)


class Erased(msgspec.Struct):
    events: int


@endpoint("POST", "/v1/events", visitors=True, body=_EVENTS)
async def record(request: Call) -> Recorded:
    """Record events

    They are durable when this answers. If any row is wrong, none is stored.
    A retry counts once, if each event has an `id` or a `time`. With a publishable key, leave `reader` out.
    """
    if not request.is_public:
        return await request.service.record(await request.rows(visitors.publisher_event))
    events = await _of_visitor(request)
    if any(event.type == "catch_up" and not event.quotes for event in events):  # its quotes depend on what they see
        return (await request.service.slow(request.engine.record_together, [events]))[0]
    return await request.service.record(events)


@endpoint("POST", "/v1/visitors", visitors=True)
async def new_visitor(request: Call) -> visitors.Visitor:
    """A new visitor

    For a publishable key. Nothing is stored until the visitor's first event.
    """
    if not request.is_public:
        raise FieldError("Authorization", "visitors belong to a publishable key; a secret key names its own readers")
    request.spend(limits.VISITOR_COST - 1)
    return visitors.new_visitor(request.credential)


@endpoint("DELETE", "/v1/readers")
async def erase(request: Call, id: Annotated[str, QueryParameter(description="A reader's id.")]) -> Erased:
    """Erase a reader

    Their events are deleted from the log before this answers. Indexes are then rebuilt in the background.
    """
    reader = visitors.no_account("id", fields.name("id", id))
    count = await request.service.slow(request.engine.erase, reader, wait=False)
    request.service.wake()
    return Erased(count)


@endpoint("GET", "/v1/export/events", media_type=JSON_LINES)
async def export_events(request: Call) -> Stream:
    """Every event, as JSON Lines"""
    return await json_lines(request.service, request.engine.export_events())


async def _of_visitor(request: Call) -> list[Event]:
    events = await request.rows(partial(visitors.visitor_event, reader=request.required_reader(None)))
    request.spend(max(len(events) - 1, 0))
    named = [
        (row, field, id)
        for row, event in enumerate(events, 1)
        for field, ids in (
            ("article", [event.article]),
            ("shown", event.shown),
            ("quotes", [q.article for q in event.quotes]),
        )
        for id in filter(None, ids)
    ]
    await request.service.catch_up()
    # Or a stranger could fill the index with ids, and give an article a following before it is published.
    unknown = await request.service.quick(request.engine.unknown, [id for _, _, id in named])
    if wrong := {
        row: FieldError(field, f"there is no article {id!r:.200}") for row, field, id in named if id in unknown
    }:
        raise BadBatchError(list(wrong.items()))
    return events
