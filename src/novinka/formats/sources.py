"""From a path or a pipe to rows, in whichever format the content turns out to be."""

from contextlib import nullcontext
from pathlib import Path
from typing import BinaryIO

from novinka.errors import InputError
from novinka.formats import documents
from novinka.formats.columns import ARTICLES, Columns
from novinka.formats.feed_rows import feed_rows
from novinka.formats.feeds import is_feed
from novinka.formats.json_rows import is_json, json_rows
from novinka.formats.opml import is_opml
from novinka.formats.parquet_rows import parquet_rows
from novinka.formats.rows import BadRow, Rows
from novinka.formats.streams import Stream, text_encoding
from novinka.formats.table_rows import find_header, table_rows


def source_rows(source: Path | BinaryIO, columns: Columns) -> Rows:
    path = source if isinstance(source, Path) else None
    name = str(path) if path else str(getattr(source, "name", "input")).replace("<stdin>", "standard input")
    try:
        if path and path.is_dir():
            if columns.schema is not ARTICLES:
                raise InputError(f"{name}: is a folder; name the files in it")
            yield from columns.require(name, documents.folder_rows(path))
            return
        with source.open("rb") if isinstance(source, Path) else nullcontext(source) as file:
            stream = Stream.unpacked(name, file)
            try:
                yield from columns.require(name, _stream_rows(stream, path, columns))
            except InputError:
                if stream.damage:  # the cause of whatever else looked wrong
                    raise InputError(f"{name}: {stream.damage}") from None
                raise
            if stream.damage:
                yield BadRow(name, stream.damage)
    except OSError as error:
        raise InputError(f"{name}: {error.strerror or error}") from None


def _stream_rows(stream: Stream, path: Path | None, columns: Columns) -> Rows:
    if stream.head.startswith(b"PAR1"):
        return parquet_rows(stream)
    if columns.schema is ARTICLES and is_feed(stream.head):
        return feed_rows(stream)
    if is_opml(stream.head):
        raise InputError(f"{stream.name}: is a list of feeds; follow them with `novinka feeds import`")
    if is_json(stream.head):
        return json_rows(stream, columns)
    encoding = text_encoding(stream)
    head = stream.head.decode(encoding, "ignore")
    header = find_header(head, columns)
    if header is None:
        if head.strip(",;| \t\r\n"):
            raise InputError(f"{stream.name}: has no header near its top; remove the empty rows above it")
        return iter(())
    if columns.schema is ARTICLES:
        # Spreadsheets save tables as .txt too.
        is_text = documents.suffix(stream.name) in documents.TEXT_SUFFIXES and not header.is_evident(columns)
        if is_text or documents.is_page(stream.name, head):
            id = documents.document_id(path.parent, path) if path and path.is_file() else ""
            return iter([documents.document_row(stream, encoding, id)])
    if head.lstrip().startswith("<"):
        raise InputError(f"{stream.name}: is XML or HTML, not a table or a feed; give JSON, CSV, TSV or Parquet")
    return table_rows(stream, encoding, header, columns)
