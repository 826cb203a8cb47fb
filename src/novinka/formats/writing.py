"""Records to JSON Lines that read back as the same records."""

from collections.abc import Iterable
from typing import BinaryIO

import msgspec

from novinka.formats.columns import ARTICLES, EVENTS
from novinka.model import Article, Event, fields


def write_lines(records: Iterable[Article | Event], out: BinaryIO) -> None:
    encode = msgspec.json.Encoder().encode
    for record in records:
        row = fields.to_row(record)
        if record.metadata:
            # Metadata named "link" would be read back as the url, unless the row says that it has none.
            schema = ARTICLES if isinstance(record, Article) else EVENTS
            row |= {field: None for field in schema.usual(record.metadata) if field not in row}
        out.write(encode(row) + b"\n")
