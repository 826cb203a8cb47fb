"""Files to checked records: find the rows, name their columns, read their times, check each."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import BinaryIO, get_args

import msgspec
import xxhash

from novinka.errors import InputError, UnknownChoiceError
from novinka.formats.cells import tidy_article, tidy_event
from novinka.formats.columns import ARTICLES, EVENTS, Columns
from novinka.formats.markup import with_clean_html
from novinka.formats.rows import BadRow, Rows
from novinka.formats.sources import source_rows
from novinka.formats.time_columns import read_times
from novinka.formats.times import DateOrder, zone_named
from novinka.model import Article, Event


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
    """As `read_articles`. An event with neither a time nor an id is given an id, the same at every reading."""
    for position, row in enumerate(_rows(source, Columns(EVENTS, mapping), date_order, timezone)):
        if isinstance(row, BadRow):
            yield row
            continue
        try:
            event = Event.checked(tidy_event(row.cells))
        except InputError as error:
            yield BadRow(row.place, str(error))
            continue
        if event.time is None and not event.id:
            # The other rows' content is left out, so that mending a bad row does not record the rest again.
            event.id = xxhash.xxh3_128_hexdigest(msgspec.json.encode((position, event)))
        yield event


def _rows(source: Path | BinaryIO, columns: Columns, order: DateOrder | None, timezone: str | None) -> Rows:
    if order is not None and order not in get_args(DateOrder):
        raise UnknownChoiceError("--date-order", order, get_args(DateOrder))
    zone = zone_named(timezone)
    rows = columns.rename(source_rows(source, columns))
    for field in columns.schema.times:
        rows = read_times(rows, field, order, zone)
    return rows
