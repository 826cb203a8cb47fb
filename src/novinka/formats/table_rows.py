"""CSV and its kin, as spreadsheets and people save them."""

import csv
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from novinka.errors import InputError
from novinka.formats import limits
from novinka.formats.columns import Columns
from novinka.formats.rows import BadRow, Row, Rows
from novinka.formats.streams import Stream, line_fault

_SEPARATORS = ",\t;|"
_BAD_QUOTES = 'has unbalanced quotes; a quoted cell must end with ", and a " inside it is written ""'

_Lines = Iterator[tuple[int, str]]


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
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_ROW))  # one setting for the whole process
    candidates = [
        Header(number, separator, [name.strip() for name in next(_reader(iter([line]), separator, strict=False))])
        for number, line in enumerate(lines[: limits.MAX_ROWS_ABOVE_HEADER + 1], 1)
        for separator in _SEPARATORS
        if line.strip(_SEPARATORS + " ")
    ]

    def fit(header: Header) -> tuple[int, int, int]:
        known = len(columns.match(header.names))
        return known, sum(map(bool, header.names)) if known else -header.line, len(header.names)

    return max(candidates, key=fit, default=None)


def table_rows(stream: Stream, encoding: str, header: Header, columns: Columns) -> Rows:
    if lack := columns.lack(header.names):
        raise InputError(f"{stream.name}, line {header.line}: {lack}")
    names = _distinct(f"{stream.name}, line {header.line}", header.names, columns)
    least = max(index for index, name in enumerate(header.names, 1) if name)
    lines = stream.lines(encoding, limits.MAX_ROW)
    # Where damage ended the stream, the last line is a fragment that could pass for a row.
    whole = (line for line in lines if line[-1] in "\r\n" or not stream.damage)
    for number, cells in _records(islice(enumerate(whole, 1), header.line, None), header.separator, len(names)):
        place = f"{stream.name}, line {number}"
        if isinstance(cells, str):
            yield BadRow(place, cells)
        elif cells == header.names or not any(map(str.strip, cells)):  # joined files repeat their header
            continue
        elif len(cells) < least or any(map(str.strip, cells[len(names) :])):
            yield BadRow(
                place,
                f"has {len(cells)} cells, but the header has {least}; give every column a cell, "
                f"and quote any that holds {header.separator!r} or a line break",
            )
        else:
            yield Row(place, dict(zip(names, cells, strict=False)), padded=True)


def _distinct(place: str, names: list[str], columns: Columns) -> list[str]:
    counts = Counter(names)
    for column in columns.match(names).values():
        if counts[column] > 1:
            raise InputError(f"{place}: more than one column is named {column!r}; rename or remove all but one")
    return [
        name if name and counts[name] == 1 else f"{name or 'column'} {index}" for index, name in enumerate(names, 1)
    ]


def _records(lines: _Lines, separator: str, width: int) -> Iterator[tuple[int, list[str] | str]]:
    """Each record's first line, with its cells or with what is wrong."""
    following = next(lines, None)
    while following:
        taken = [following]
        cells = _cells(_continued(taken, lines), separator)
        if len(taken) == 1 or _is_one_record(taken, cells, separator, width):
            yield taken[0][0], _checked(taken, cells, separator, width)
            following = next(lines, None)
        else:
            # A stray quote swallowed other rows. Read each by itself, but the last may begin a longer record.
            following = taken.pop()
            for line in taken:
                yield line[0], _checked([line], _cells(iter([line[1]]), separator), separator, width)


def _continued(taken: list[tuple[int, str]], lines: _Lines) -> Iterator[str]:
    """The first line, and as many more as an open quote asks for; all are noted in `taken`."""
    size = len(taken[0][1])
    yield taken[0][1]
    while size <= limits.MAX_ROW and (line := next(lines, None)):
        taken.append(line)
        size += len(line[1])
        yield line[1]


def _is_one_record(taken: list[tuple[int, str]], cells: list[str] | None, separator: str, width: int) -> bool:
    if separator == "\t" and width > 1 and all(line.count("\t") == width - 1 for _, line in taken):
        return False
    return cells is not None and not any(cells[width:])


def _checked(taken: list[tuple[int, str]], cells: list[str] | None, separator: str, width: int) -> list[str] | str:
    first = taken[0][1]
    if fault := line_fault(first if len(taken) == 1 else "".join(line for _, line in taken)):
        return fault
    if cells is None and separator == "\t" and first.count("\t") == width - 1:
        return first.rstrip("\r\n").split("\t")  # much TSV has no quoting, so a quote is just a character
    return _BAD_QUOTES if cells is None else cells


def _cells(lines: Iterator[str], separator: str) -> list[str] | None:
    try:
        return next(_reader(lines, separator, strict=True))
    except csv.Error:
        return None


def _reader(lines: Iterator[str], separator: str, *, strict: bool) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
