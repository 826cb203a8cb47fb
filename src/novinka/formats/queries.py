"""Files of queries, and the TREC runs that answer them."""

import csv
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote
from xml.sax.saxutils import unescape

import msgspec

from novinka.errors import InputError
from novinka.formats import limits
from novinka.formats.cells import plain_id, tabbed, unquoted
from novinka.formats.streams import Stream, joined, text_encoding, text_fault
from novinka.model import Pick

_IDS = ("id", "_id", "qid", "query_id", "queryid", "topic", "topic_id", "num", "number")
_TEXTS = ("query", "text", "title", "question", "query_text")
_TOPIC = re.compile(r"<top(?:ic)?(?=[\s>])", re.IGNORECASE)
_TOPIC_ID = re.compile(r"""(?:<num>\s*(?:Number:\s*)?|\s(?:number|id)=["'])([^<\s"']+)""", re.IGNORECASE)
_TOPIC_TEXT = re.compile(r"<(?:title|query)>\s*(?:Topic:)?([^<]*)", re.IGNORECASE)
_NUMBERED = re.compile(r"(\d+(?=[,;: ])|[Qq]-?\d+(?=[,;:])).(.*)")


class NamedQuery(NamedTuple):
    id: str
    text: str


def read_queries(path: Path) -> list[NamedQuery]:
    """Lines of an id, a tab and a query; a table with a header; JSON or JSON Lines; TREC topics; or a query a line."""
    try:
        with path.open("rb") as file:
            stream = Stream.unpacked(str(path), file)
            text = joined(stream.lines(text_encoding(stream), limits.MAX_ROW), limits.MAX_ROW) if stream.head else ""
        if fault := stream.damage or text_fault(text, limits.MAX_ROW):
            raise InputError(fault)
        queries: dict[str, str] = {}
        for id, query in _pairs(text.lstrip("\ufeff")):
            if not (id := plain_id(id.strip())):
                raise InputError(f"the query {query!r:.60} has no id")
            if not query.strip():
                raise InputError(f"the query with the id {id!r:.60} has no text; remove its line")
            if id in queries:
                raise InputError(f"two queries have the id {id!r:.60}")
            queries[id] = " ".join(query.split())
        if not queries:
            raise InputError("has no queries; write one a line, as an id, a tab and the text")
    except (OSError, InputError, csv.Error, msgspec.DecodeError, RecursionError) as error:
        cause = error.strerror if isinstance(error, OSError) else str(error).removeprefix(f"{path}: ")
        raise InputError(f"{path}: {cause}") from None
    return list(map(NamedQuery._make, queries.items()))


def run_lines(query: str, picks: Iterable[Pick], tag: str) -> Iterator[str]:
    """Scorers sort a run by score, so a score that would change the order is lowered just enough to keep it."""
    last = float("inf")
    for rank, pick in enumerate(picks, 1):
        last = min(pick.score, last - 1e-6 * max(abs(last), 1e-20)) if rank > 1 else pick.score
        yield f"{_one_field(query)} Q0 {_one_field(pick.id)} {rank} {last:.9g} {tag}\n"


def _one_field(name: str) -> str:
    return re.sub(r"\s", lambda space: quote(space[0]), name)


def _pairs(text: str) -> Iterable[tuple[str, str]]:
    if topics := _TOPIC.split(text)[1:]:
        return map(_topic, topics)
    if re.match(r"\s*(?:\[\s*)?\{", text):
        rows = msgspec.json.Decoder(dict[str, Any] | list[dict[str, Any]]).decode_lines(text)
        return [_named(row) for item in rows for row in (item if isinstance(item, list) else [item])]
    lines = [line for line in re.split("\r\n|\r|\n", text) if line.strip(",;| \t")]
    for number, line in enumerate(lines[: limits.MAX_ROWS_ABOVE_HEADER]):
        for delimiter in "\t,;|":
            header = [_plain(cell) for cell in line.split(delimiter)]
            if set(header) & set(_IDS) and set(header) & set(_TEXTS):
                return _table(lines[number + 1 :], delimiter, header)
    if any("\t" in line.strip() for line in lines):
        return _table(lines, "\t", ["id", "query"])
    if lines and all(numbered := [_NUMBERED.fullmatch(line.strip()) for line in lines]):
        return [(found[1], unquoted(found[2])) for found in numbered if found]
    if lines and _plain(lines[0]) in ("query", "query_text"):  # a table of one column
        del lines[0]
    return [(str(number), line) for number, line in enumerate(lines, 1)]


def _topic(topic: str) -> tuple[str, str]:
    id, text = _TOPIC_ID.search(topic), _TOPIC_TEXT.search(topic)
    if not (id and text):
        raise InputError(f"the topic {topic.lstrip('>').strip()!r:.80} needs a number and a title")
    return id[1], unescape(text[1])


def _table(lines: list[str], delimiter: str, header: list[str]) -> Iterator[tuple[str, str]]:
    # With tabs, a quotation mark is more likely to open a phrase than a cell.
    rows = (
        map(tabbed, lines)
        if delimiter == "\t"
        else csv.reader((f"{line}\n" for line in lines), delimiter=delimiter, skipinitialspace=True)
    )
    for cells in rows:
        if len(cells) < 2 or (delimiter != "\t" and any(cells[len(header) :])):
            raise InputError(f"the line {delimiter.join(cells)!r:.60} does not have the columns {', '.join(header)}")
        yield _named(dict(zip(header, cells, strict=False)))


def _named(row: dict[str, Any]) -> tuple[str, str]:
    cells = {_plain(name): value for name, value in row.items() if value is not None}
    id, text = (next((str(cells[name]) for name in names if name in cells), None) for names in (_IDS, _TEXTS))
    if id is None or text is None:
        raise InputError(f"the row {row!r:.80} needs an id and a query")
    return id, text


def _plain(name: str) -> str:
    return re.sub("[ -]", "_", name.strip('" ').lower())
