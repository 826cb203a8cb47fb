"""Articles and events in bulk: the schema of a batch, and an export."""

import io
from collections.abc import AsyncIterator, Iterator
from typing import Any

from litestar.response import Stream

from novinka.api.endpoint import schema_of
from novinka.api.limits import SECRET
from novinka.api.service import Service
from novinka.formats import write_lines
from novinka.model import Article, Event

JSON_LINES = "application/x-ndjson"
_CHUNK = 1_000_000  # bytes


def batch_schema(record: type[Article | Event], example: dict[str, Any]) -> dict[str, Any]:
    """A row is flat: what is metadata to us stands beside the other fields."""
    row = schema_of(record)
    del row["properties"]["metadata"], row["required"]
    return {"type": "array", "items": row, "maxItems": SECRET.rows, "examples": [[example]]}


async def json_lines(service: Service, records: Iterator[Article] | Iterator[Event]) -> Stream:
    def chunk() -> bytes:
        out = io.BytesIO()
        while out.tell() < _CHUNK and (record := next(records, None)):
            write_lines([record], out)
        return out.getvalue()

    async def chunks(lines: bytes) -> AsyncIterator[bytes]:
        while lines:
            yield lines
            lines = await service.slow(chunk)

    return Stream(chunks(await service.slow(chunk)), media_type=JSON_LINES)  # an early failure still gets its status
