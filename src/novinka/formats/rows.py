"""What every format is read into, before its columns have a meaning."""

from collections.abc import Iterator
from typing import Any

import msgspec


class Row(msgspec.Struct, gc=False):
    place: str
    cells: dict[str, Any]
    padded: bool = False  # a table's row has a cell for every column, so an empty one says nothing


class BadRow(msgspec.Struct, frozen=True):
    """A part of a file that could not be used."""

    place: str  # such as "clicks.csv, line 12"
    cause: str

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}"


Rows = Iterator[Row | BadRow]
