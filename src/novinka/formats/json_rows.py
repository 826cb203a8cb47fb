"""JSON Lines, and JSON documents: an array, an object that wraps one, or single objects."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise
from typing import Any

import msgspec

from novinka.errors import InputError
from novinka.formats import limits
from novinka.formats.columns import Columns
from novinka.formats.rows import BadRow, Row, Rows
from novinka.formats.streams import Stream, first_pieces, text_fault

_OPENING = re.compile(
    r"""
    (?:\s*(?://|```).*\n)*+ \s* (?: \{ | \[\s*(?:[][{"\d]|$) )  # it starts as JSON, perhaps after comments
    | (?:.*\n){1,4} \{"\w+":.*\}\r?(?:\n|$)                    # or a whole record follows a few damaged lines
    """,
    re.VERBOSE,
)
_BETWEEN_VALUES = re.compile(r"[\s,]*")
# Unlike msgspec, this takes what Python's own writers leave (NaN), and says on which line it stopped.
_LENIENT = json.JSONDecoder(strict=False)


def is_json(head: bytes) -> bool:
    return bool(_OPENING.match(head.decode(json.detect_encoding(head), "ignore")))


def json_rows(stream: Stream, columns: Columns) -> Rows:
    pieces = stream.pieces(json.detect_encoding(stream.head), limits.MAX_ROW)
    blank, opening = 0, []
    for piece in pieces:
        if not piece.isspace():
            opening = [piece, *islice(pieces, 4)]
            break
        blank += 1
    if _is_record_per_line(opening):
        return _lines(stream.name, first_pieces(chain(opening, pieces), limits.MAX_ROW), blank + 1)
    return _document(stream.name, chain(opening, pieces), blank + 1, columns)


def _is_record_per_line(opening: list[str]) -> bool:
    cut = first_pieces(iter(opening), limits.MAX_ROW)
    lines = [line.strip() if len(line) <= limits.MAX_ROW else line[0] + "…" for line in cut if not line.isspace()]
    if len(lines) < 2 or lines[0].startswith("[") or lines[0].endswith(("[", "{")):
        return False
    # Within one document, an object can follow only one of three marks.
    return _is_object(lines[0]) or any(_is_object(line) and last[-1] not in "[,:" for last, line in pairwise(lines))


def _is_object(line: str) -> bool:
    return line.startswith("{") and line.endswith("}")


def _lines(name: str, lines: Iterable[str], first: int) -> Rows:
    decode = msgspec.json.Decoder(dict[str, Any]).decode
    for number, line in enumerate(lines, first):
        place = f"{name}, line {number}"
        try:
            row = Row(place, decode(line)) if len(line) <= limits.MAX_ROW else _odd_line(place, line)
        except (ValueError, RecursionError):
            if line.isspace():
                continue
            row = _odd_line(place, line)
        yield row


def _odd_line(place: str, line: str) -> Row | BadRow:
    if fault := text_fault(line, limits.MAX_ROW):
        return BadRow(place, fault)
    try:
        # Files joined with `cat` keep their byte-order marks.
        return _row(place, _LENIENT.decode(line.lstrip("\ufeff").rstrip()))
    except (ValueError, RecursionError) as error:
        return BadRow(place, _cause(error))


def _document(name: str, lines: Iterable[str], first: int, columns: Columns) -> Rows:
    text = _whole(name, lines)
    line, counted, end, found, in_array = first, 0, 0, 0, False
    while (start := _after_gap(text, end)) < len(text):
        if text[start] == ("]" if in_array else "["):
            in_array, end = not in_array, start + 1
            continue
        line, counted = line + text.count("\n", counted, start), start
        try:
            # One item at a time: that takes less memory, and keeps the rows before any damage.
            value, end = _LENIENT.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            at = first + error.lineno - 1 if isinstance(error, json.JSONDecodeError) else line
            if not found:
                raise InputError(f"{name}, line {at}: {_cause(error)}") from None
            yield BadRow(f"{name}, line {at}", f"{_cause(error)}; the rest was not read")
            return
        found += 1
        items = None if in_array else _wrapped(name, value, columns)
        if items is None:
            yield _row(f"{name}, item {found} (line {line})", value)
        else:
            yield from (_row(f"{name}, item {number}", item) for number, item in enumerate(items, 1))
    if in_array:
        yield BadRow(name, "the array has no closing ], so the file may be cut short")


def _after_gap(text: str, position: int) -> int:
    gap = _BETWEEN_VALUES.match(text, position)
    return gap.end() if gap else position


def _whole(name: str, lines: Iterable[str]) -> str:
    content = bytearray()  # as text, one emoji would make every character take four bytes
    for line in lines:
        try:
            content += line.encode()
        except UnicodeEncodeError:
            raise InputError(f"{name}: {text_fault(line, len(line))}") from None
        if len(content) > limits.MAX_DOCUMENT:
            limit = f"the limit of {limits.MAX_DOCUMENT:,} bytes for one JSON document"
            raise InputError(f"{name}: is over {limit}; write it as JSON Lines")
    return content.decode()


def _wrapped(name: str, value: object, columns: Columns) -> list[Any] | None:
    """The list of records that an object wraps; None if the object is itself the record."""
    if not isinstance(value, dict) or columns.schema.key in value:
        return None
    lists = dict(_lists(value, depth=2))
    if not columns.lack(value):
        # It could be a record, with a list of authors or images. It is a wrapper only if the items fit better.
        own = len(columns.match(value))
        lists = {key: items for key, items in lists.items() if items and len(columns.match(items[0])) > own}
    if len(lists) > 1:
        lists = {key: items for key, items in lists.items() if items and not columns.lack(items[0])} or lists
    if len(lists) > 1 and any(lists.values()):
        raise InputError(f"{name}: holds several lists ({', '.join(lists):.200}); save the one you want by itself")
    return next(iter(lists.values()), None)


def _lists(value: dict[str, Any], depth: int) -> Iterator[tuple[str, list[Any]]]:
    for key, inner in value.items():
        if isinstance(inner, list) and (not inner or isinstance(inner[0], dict)):
            yield key, inner
        elif isinstance(inner, dict) and depth:
            yield from ((f"{key}.{path}", items) for path, items in _lists(inner, depth - 1))


def _row(place: str, value: object) -> Row | BadRow:
    if isinstance(value, dict):
        return Row(place, value)
    return BadRow(place, f"expected an object with named fields, not {type(value).__name__}")


def _cause(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"is not valid JSON ({error.msg.removesuffix(' at')} at column {error.colno})"
    return "is nested too deeply" if isinstance(error, RecursionError) else "holds a number with too many digits"
