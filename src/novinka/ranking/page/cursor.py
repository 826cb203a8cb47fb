"""What a page has served so far. The client keeps it, and it can only take things off the page."""

import base64
import zlib
from itertools import accumulate, pairwise
from typing import Annotated, NamedTuple

import msgspec

from novinka.errors import FieldError
from novinka.model.page import MAX_ROWS

MAX_STORIES = 1_500  # on one page
MAX_LENGTH = 8_000  # characters: more than any cursor that we make

_Small = Annotated[int, msgspec.Meta(ge=0, lt=2**32)]
_decode = msgspec.msgpack.Decoder(
    tuple[
        Annotated[int, msgspec.Meta(gt=-(2**40), lt=2**40)],
        Annotated[list[_Small], msgspec.Meta(max_length=MAX_ROWS)],
        Annotated[list[_Small], msgspec.Meta(max_length=MAX_STORIES)],
    ]
).decode


class Cursor(NamedTuple):
    since: int  # where the page's window of time starts, in Unix seconds
    rows: tuple[int, ...] = ()  # see `mark`
    stories: tuple[int, ...] = ()  # served or folded. The log numbers them, so every process agrees

    @property
    def is_full(self) -> bool:
        return len(self.rows) >= MAX_ROWS or len(self.stories) >= MAX_STORIES

    def has(self, row: str) -> bool:
        return mark(row) in self.rows

    def encode(self) -> str:
        steps = [after - before for before, after in pairwise([0, *sorted(self.stories)])]
        body = msgspec.msgpack.encode((self.since, self.rows, steps))
        return base64.urlsafe_b64encode(zlib.crc32(body).to_bytes(4) + body).decode().rstrip("=")

    @classmethod
    def decode(cls, text: object) -> "Cursor":
        try:
            if isinstance(text, str) and len(text) <= MAX_LENGTH:
                data = base64.b64decode(text + "=" * (-len(text) % 4), b"-_", validate=True)
                if zlib.crc32(data[4:]).to_bytes(4) == data[:4]:
                    since, rows, steps = _decode(data[4:])
                    return cls(since, tuple(rows), tuple(accumulate(steps)))
        except (ValueError, msgspec.DecodeError):
            pass
        raise FieldError("cursor", "is not one that a page gave; pass it on unchanged, or leave it out to start again")


def mark(row: str) -> int:
    return zlib.crc32(row.encode())
