"""Files to checked records: find the rows, name their columns, read their times, check each."""

from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import UTC
from pathlib import Path
from typing import BinaryIO, get_args

import msgspec
import xxhash

from novinka.errors import InputError, UnknownChoiceError
from novinka.formats.cells import tidy_article, tidy_event
from novinka.formats.columns import ARTICLES, EVENTS, Columns
from novinka.formats.markup import with_clean_html
from novinka.formats.rows import BadRow, Row, Rows
from novinka.formats.sources import source_rows
from novinka.formats.time_columns import read_times
from novinka.formats.times import DateOrder
from novinka.model import Article, Event, fields


def read_articles(
    source: Path | BinaryIO,
    *,
    mapping: Mapping[str, str] = {},
    date_order: DateOrder | None = None,
    timezone: str | None = None,
) -> Iterator[Article | BadRow]:
    """The articles in a file, a pipe or a folder, in order. `mapping` is from field to column.

    Iterating raises InputError if the source is unusable as a whole.
    """
    for row in _rows(source, Columns(ARTICLES, mapping), date_order, timezone):
        try:
            yield row if isinstance(row, BadRow) else with_clean_html(Article.checked(tidy_article(row.cells)))
        except InputError as error:
            yield BadRow(row.place, str(error))


def read_events(
    source: Path | BinaryIO,
    *,
    mapping: Mapping[str, str] = {},
    date_order: DateOrder | None = None,
    timezone: str | None = None,
) -> Iterator[Event | BadRow]:
    """As `read_articles`. An event with neither a time nor an id is given an id, the same at every reading.

    That id is made of the log's opening, which tells it from other logs, the event's content, and how many equal events
    came before. So rows may be mended, added or removed anywhere below the first without recording the rest again.
    """
    opening, equals = "", Counter[int]()
    for row in _rows(source, Columns(EVENTS, mapping), date_order, timezone):
        if isinstance(row, BadRow):
            yield row
            continue
        opening = opening or _subjects(row)
        try:
            event = Event.checked(tidy_event(row.cells))
        except InputError as error:
            yield BadRow(row.place, str(error))
            continue
        if event.time is None and not event.id:
            content = xxhash.xxh3_128_intdigest(msgspec.json.encode((opening, event)))
            equals[content] += 1
            event.id = f"{content:032x}-{equals[content]}"
        yield event


def _subjects(row: Row) -> str:
    """Who did something to what, if the row says both. Mending its other cells leaves this as it is."""
    subjects = row.cells.get("reader"), row.cells.get("article") or row.cells.get("shown")
    return ascii(list(map(str, subjects))) if all(subjects) else ""


def _rows(source: Path | BinaryIO, columns: Columns, order: DateOrder | None, timezone: str | None) -> Rows:
    if order is not None and order not in get_args(DateOrder):
        raise UnknownChoiceError("--date-order", order, get_args(DateOrder))
    zone = UTC if timezone is None else fields.zone("--timezone", timezone)
    rows = columns.rename(source_rows(source, columns))
    for field in columns.schema.times:
        rows = read_times(rows, field, order, zone)
    return rows
