"""A file or a pipe as bytes or lines: unpacked, with its beginning open to view."""

import gzip
import io
import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, BinaryIO

from novinka.errors import InputError
from novinka.formats import limits

_HEAD = 1 << 20
_CHUNK = 1 << 16


class Stream(io.RawIOBase):
    """Damaged gzip data ends the stream early and sets `damage`, so that all before it can still be read."""

    def __init__(self, name: str, chunks: Iterator[bytes]) -> None:
        self.name = name
        self.damage = ""
        self.taken = 0
        self._chunks = chunks
        head = bytearray()
        while len(head) < _HEAD and (chunk := self._next_chunk()):
            head += chunk
        self.head = bytes(head)
        self._pending = memoryview(self.head)

    @classmethod
    def unpacked(cls, name: str, file: BinaryIO) -> "Stream":
        stream = cls(name, iter(partial(file.read, _CHUNK), b""))
        return cls(name, _inflate(stream)) if stream.head.startswith(b"\x1f\x8b") else stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        pending = self._pending or memoryview(self._next_chunk())
        size = min(len(buffer), len(pending))
        buffer[:size], self._pending = pending[:size], pending[size:]
        self.taken += size
        return size

    def lines(self, encoding: str, limit: int) -> Iterator[str]:
        """Lines with their ends. A longer one is cut at `limit` + 1 characters; undecodable bytes become surrogates."""
        return first_pieces(self.pieces(encoding, limit), limit)

    def pieces(self, encoding: str, limit: int) -> Iterator[str]:
        """As `lines`, but the rest of a longer line follows, in pieces."""
        text = io.TextIOWrapper(io.BufferedReader(self), encoding, errors="surrogateescape", newline="")
        try:
            while piece := text.readline(limit + 1):
                yield piece
        except UnicodeError:  # UTF-16 and UTF-32 cannot carry on past bad bytes
            self.damage = self.damage or f"the {encoding} text is damaged or cut short; the rest was not read"

    def whole(self, limit: int) -> bytes:
        """All the bytes, for a format that cannot be read in parts."""
        content = io.BufferedReader(self).read(limit + 1)
        if len(content) > limit:
            raise InputError(f"is over the limit of {limit:,} bytes")
        return content

    def _next_chunk(self) -> bytes:
        try:
            return next(self._chunks, b"")
        except EOFError:
            self.damage = "the gzip data is cut short, so the end is missing; copy or download the file again"
        except (gzip.BadGzipFile, zlib.error) as error:
            self.damage = f"the gzip data is damaged ({error}); copy or download the file again"
        return b""


def _inflate(packed: Stream) -> Iterator[bytes]:
    size = 0
    with gzip.GzipFile(fileobj=packed, mode="rb") as file:
        while chunk := file.read1(_CHUNK):
            size += len(chunk)
            if size > max(limits.FREE_INFLATION, limits.MAX_INFLATION * packed.taken):
                raise InputError(
                    f"{packed.name}: unpacks to over {limits.MAX_INFLATION} times its size, which is the limit; "
                    "if you trust it, unpack it first"
                )
            yield chunk


def text_encoding(stream: Stream) -> str:
    import chardet

    encoding = chardet.detect(stream.head, max_bytes=len(stream.head) or 1)["encoding"]
    if encoding is None:
        raise InputError(
            f"{stream.name}: is not text; unpack an archive first (only gzip is read), and save a workbook as CSV"
        )
    return "utf-8" if encoding == "ascii" else encoding  # only the beginning was seen


def first_pieces(pieces: Iterator[str], limit: int) -> Iterator[str]:
    """Of each line from `Stream.pieces`, the first."""
    for piece in pieces:
        yield piece
        while len(piece) > limit and piece[-1] not in "\r\n":
            piece = next(pieces, "")


def joined(lines: Iterable[str], limit: int) -> str:
    """All the lines, or enough of them to pass `limit` characters."""
    text = io.StringIO(newline="")
    for line in lines:
        text.write(line)
        if text.tell() > limit:
            break
    return text.getvalue()


def text_fault(text: str, limit: int) -> str:
    """Why text from `Stream.lines` cannot be used, if it cannot."""
    if len(text) > limit:
        return f"is over the limit of {limit:,} characters"
    try:
        text.encode()
    except UnicodeEncodeError:
        return "holds bytes that are not text in the file's encoding; save the file as UTF-8"
    return ""
