"""Bytes to records, and back. See docs/files.md."""

from novinka.formats.reading import read_articles, read_events
from novinka.formats.rows import BadRow
from novinka.formats.times import DateOrder
from novinka.formats.writing import write_lines

__all__ = ["BadRow", "DateOrder", "read_articles", "read_events", "write_lines"]
