"""CSV and its kin, as spreadsheets and people save them."""

from collections import Counter
from itertools import islice
from typing import NamedTuple

from novinka.errors import InputError
from novinka.formats import limits
from novinka.formats.cells import plain_id
from novinka.formats.columns import Columns
from novinka.formats.quoting import Layout, split_cells
from novinka.formats.rows import BadRow, Row, Rows
from novinka.formats.streams import Stream

_SEPARATORS = ",\t;|"
_TOTALS = frozenset({"Total", "TOTAL", "Totals", "Grand Total", "Grand total", "Sum"})
_ID_FIELDS = ("id", "reader", "article", "session")


class Header(NamedTuple):
    line: int
    separator: str
    names: list[str]

    def is_evident(self, columns: Columns) -> bool:
        """Whether this is more than a line of prose that happens to hold a word such as "content"."""
        known = len(columns.match(self.names))
        return known > 1 and (self.line == 1 or self.separator != "," or known == len(self.names))


def find_header(head: str, columns: Columns) -> Header | None:
    """The line and separator that name the most fields. None if there is no text."""
    lines = head.replace("\r\n", "\n").replace("\r", "\n").split("\n", limits.MAX_ROWS_ABOVE_HEADER + 1)
    candidates = [
        Header(number, separator, split_cells([line], separator, strict=False) or [])
        for number, line in enumerate(lines[: limits.MAX_ROWS_ABOVE_HEADER + 1], 1)
        for separator in _SEPARATORS
        if line.strip(_SEPARATORS + " ")
    ]

    def fit(header: Header) -> tuple[int, int, int]:
        """With no field named anywhere, the first line is the one to show in the refusal."""
        known = len(columns.match(header.names))
        return known, sum(map(bool, header.names)) if known else -header.line, len(header.names)

    return max(candidates, key=fit, default=None)


def table_rows(stream: Stream, encoding: str, header: Header, columns: Columns) -> Rows:
    if lack := columns.lack(header.names):
        raise InputError(f"{stream.name}, line {header.line}: {lack}")
    names = _distinct(f"{stream.name}, line {header.line}", header.names, columns)
    named = max(index for index, name in enumerate(header.names, 1) if name)
    ids = [column for field, column in columns.match(names).items() if field in _ID_FIELDS]
    lines = stream.lines(encoding, limits.MAX_ROW)
    # Where damage ended the stream, the last line is a fragment that could pass for a row.
    whole = (line for line in lines if line[-1] in "\r\n" or not stream.damage)
    body = islice(enumerate(whole, 1), header.line, None)
    for number, record in Layout(header.separator, named, len(names)).records(body):
        place = f"{stream.name}, line {number}"
        if isinstance(record, str):
            yield BadRow(place, record)
        elif record and record[0] in _TOTALS and "" in record and not any(map(str.isalpha, "".join(record[1:]))):
            yield BadRow(place, "looks like a spreadsheet's row of totals; remove it")
        elif any(record) and record != header.names:  # joined files repeat their header
            cells = dict(zip(names, record, strict=False))
            for column in ids:
                cells[column] = plain_id(cells[column])
            yield Row(place, cells, padded=True)


def _distinct(place: str, names: list[str], columns: Columns) -> list[str]:
    counts = Counter(names)
    for column in columns.match(names).values():
        if counts[column] > 1:
            raise InputError(f"{place}: more than one column is named {column!r}; rename or remove all but one")
    return [
        name if name and counts[name] == 1 else f"{name or 'column'} {index}" for index, name in enumerate(names, 1)
    ]
